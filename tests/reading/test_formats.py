"""Every format is known by its content, packed or not, and a broken file gets one clear line."""

import bz2
import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import (
    EXAMPLE,
    EXAMPLE_TEXT,
    FRAME,
    camel_rows,
    camel_text,
    camel_total,
    workbook,
)

import cardrank

PACKERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def written(save):
    save(file := io.BytesIO())
    return file.getvalue()


FORMATS = {
    "text": EXAMPLE_TEXT.encode(),
    "csv": FRAME.to_csv().encode(),
    "jsonl": FRAME.to_json(orient="records", lines=True).encode(),
    "json": FRAME.to_json(orient="records", indent=2).encode(),
    "parquet": FRAME.to_parquet(),
    "feather": written(FRAME.to_feather),
    "arrow stream": written(lambda file: pl.from_pandas(FRAME).write_ipc_stream(file)),
    "npy": written(lambda file: np.save(file, np.array(EXAMPLE, [("hand", "U5"), ("bid", ">i4")]))),
    "npy matrix": written(lambda file: np.save(file, np.asfortranarray(np.array(EXAMPLE, "S5")))),
    "xlsx": workbook(hands=[["hand", "bid"], *EXAMPLE]),
}


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("kind", FORMATS)
def test_formats_are_known_by_content_in_files_and_pipes(kind, packer, cli, write, monkeypatch):
    data = PACKERS[packer](FORMATS[kind])
    assert cli("score", write(data, "no-suffix"), "--json").json["total_winnings"] == 6440
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert cli("score", "-", "--json").json["total_winnings"] == 6440


@pytest.mark.parametrize("packer", PACKERS)
def test_archives_joined_end_to_end(packer, write):
    assert cardrank.score_file(write(PACKERS[packer](FORMATS["text"]) * 3)).hands == 15


def test_several_files_are_one_input(write, tmp_path):
    paths = [write(data, kind) for kind, data in FORMATS.items()] + [write("", "empty")]
    summary = cardrank.score_file(paths, output=tmp_path / "out.parquet", order="input")
    assert summary.total_winnings == camel_total(EXAMPLE * len(FORMATS))
    result = pd.read_parquet(tmp_path / "out.parquet")
    assert result["row"].tolist() == list(range(1, 5 * len(FORMATS) + 1))
    assert result["column_1"].dropna().to_dict() == {5 + at: str(at) for at in range(5)}


def test_files_with_and_without_bids_do_not_mix(write):
    paths = [write("Ah Kh Qh Jh Th 5", "a"), write("Ah Kh Qh Jh Th", "b")]
    with pytest.raises(cardrank.HandError, match="b has no bids"):
        cardrank.score_file(paths, "poker")


def test_a_folder_of_parts(tmp_path):
    for number in range(12):
        folder = tmp_path / "year=2026"
        folder.mkdir(exist_ok=True)
        FRAME.assign(part=number).to_parquet(folder / f"part.{number}.parquet")
    (tmp_path / "_SUCCESS").touch()
    frame = cardrank.read_hands(tmp_path)
    assert frame["part"].unique().tolist() == list(range(12))
    assert set(frame["year"]) == {"2026"}


@pytest.mark.parametrize(
    "data",
    [b"", b"\n \n", b"hand,bid\n", gzip.compress(b""), FRAME[:0].to_parquet(), workbook(a=[])],
    ids=range(6),
)
def test_an_empty_input_scores_no_hands_and_says_so(data, cli, write, tmp_path):
    outcome = cli("score", write(data), "-o", tmp_path / "out.parquet")
    assert outcome.out.startswith("Total winnings: 0\n0 camel hands scored: the input has no rows")
    assert pd.read_parquet(tmp_path / "out.parquet").shape == (0, 7)


def zipped(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


def corner_workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "23456"
    book.save(file)
    return file.getvalue()


LONG = camel_text(camel_rows(5000)).encode()


BROKEN = {
    **{f"the {kind} data": PACKERS[kind](LONG)[:-9] for kind in ("gzip", "bzip2", "zstd")},
    "Parquet file is truncated": FORMATS["parquet"][:-9],
    "Parquet file is truncated or corrupt": b"PAR1" + b"\xff" * 40 + FORMATS["parquet"][44:],
    "Arrow file is truncated": FORMATS["feather"][:-9],
    "Arrow file is truncated or": FORMATS["arrow stream"][:-30],
    "several tables are joined": FORMATS["arrow stream"] * 2,
    "npy file is truncated": FORMATS["npy"][:-9],
    "several tables": FORMATS["npy"] * 2,
    "pickled objects": written(lambda file: np.save(file, np.array(EXAMPLE, object))),
    "has the shape": written(lambda file: np.save(file, np.zeros((2, 2, 2)))),
    "zip file is truncated": FORMATS["xlsx"][:-99],
    "utf-16 text is truncated": EXAMPLE_TEXT.encode("utf-16")[:-1],
    "binary file": random.Random(0).randbytes(999),
    "one JSON document": FRAME.to_json(indent=2).encode(),
    "JSON array is damaged": FRAME.to_json(orient="records").encode()[:-9],
    "line 1: the line is longer": gzip.compress(b"A" * (20 << 20)),
    "longer than the limit of 1 MiB": gzip.compress(LONG + b"A" * (20 << 20)),
    "line 2: .* longer": b"hand,bid\n" + b"A" * (1 << 20) + b"A\n23456,1\n",
    "more than 16,384 fields": b"," * 20_000 + b"x",
    "spans more than the limit": corner_workbook(),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_file_gets_one_clear_line(message, cli, write, tmp_path):
    outcome = cli("score", write(BROKEN[message]), "--rejects", tmp_path / "bad.csv")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert pd.Series([outcome.err]).str.contains(f"hands.txt.*{message}").all()


def test_nothing_to_read(cli, tmp_path):
    assert cli("score", tmp_path / "gone") == (
        1,
        "",
        f"cardrank: {tmp_path / 'gone'}: No such file or directory\n",
    )
    assert "it holds no file to read" in cli("score", tmp_path).err


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    FRAME.to_parquet(tmp_path / "in" / "a.parquet")
    return tmp_path / "in"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"])
@pytest.mark.parametrize(
    "text",
    [
        "Ah Kh Qh Jh Th\n",
        "A♥ K♥ Q♥ J♥ 10♥\n",
        "id,hand\n1,Ah Kh Qh Jh Th\n",
        f"{'x' * 31}😀,hand\n1,Ah Kh Qh Jh Th\n",
        f"id{'名' * 40},hand\n1,Ah Kh Qh Jh Th\n",
    ],
)
def test_wide_text_is_read_whatever_it_starts_with(text, encoding, write):
    summary = cardrank.score_file(write(text.encode(encoding)), "poker")
    assert summary.categories == {"royal flush": 1}


def test_a_file_that_only_starts_as_wide_text_is_never_taken_for_empty(cli, write):
    data = b"3\0" + EXAMPLE_TEXT.encode()[1:]
    outcome = cli("score", write(data + b"\n" * (1 - len(data) % 2), "hands.dat"))
    assert (outcome.status, outcome.out) == (1, "")


def test_one_zero_byte_does_not_make_a_file_utf_16(cli, write):
    outcome = cli("score", write("hand,bid\n32T3K\0,765\nT55J5,684\nKK677,28\nKTJJT,220\n"))
    assert outcome.status == 1
    assert outcome.err.isascii()
