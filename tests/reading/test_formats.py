"""Parquet, JSON Lines, xlsx, archives and folders, whole and broken, and the limits."""

import bz2
import datetime
import gzip
import io
import json
import random
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import EXAMPLE, EXAMPLE_TEXT, blocks_of, camel_rows, camel_text, camel_total, workbook

import cardrank
from cardrank.columnar.arrow import reorderable

FRAME = pd.DataFrame(EXAMPLE, columns=["hand", "bid"])
PACKERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
}


FORMATS = {
    "text": EXAMPLE_TEXT.encode(),
    "csv": FRAME.to_csv().encode(),
    "jsonl": FRAME.to_json(orient="records", lines=True).encode(),
    "json": FRAME.to_json(orient="records", indent=2).encode(),
    "parquet": FRAME.to_parquet(),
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
    assert summary.total_winnings == camel_total(EXAMPLE * 6)
    result = pd.read_parquet(tmp_path / "out.parquet")
    assert result["row"].tolist() == list(range(1, 31))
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


@pytest.mark.parametrize("memory", [10**9, 1000])
def test_typed_columns_come_through(memory, tmp_path):
    memory = blocks_of(30, memory)
    others = {
        "big": pa.array([2**63 - 1, None, 1, 2, 3]),
        "when": pa.array(range(5), pa.timestamp("ns", "UTC")),
        "tags": [["a"], [], None, ["b", "c"], ["d"]],
        "nested": [{"x": at} for at in range(5)],
        "kind": pa.array(list("abcab")).dictionary_encode(),
        "raw": [b"\xff"] * 5,
    }
    bids = [Decimal(bid).quantize(Decimal("0.001")) for _, bid in EXAMPLE]
    table = pa.table({"hand": [list(hand) for hand, _ in EXAMPLE], "bid": bids, **others})
    path, output = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(table, path, row_group_size=2)
    assert cardrank.score_file(path, output=output, memory=memory).total_winnings == 6440
    found = pq.read_table(output).sort_by("row").select(list(others))
    assert found.to_pylist() == table.select(list(others)).to_pylist()
    assert found.schema.types == pq.read_table(path).schema.types[2:]
    assert cardrank.score_file(path, output=tmp_path / "out.csv").hands == 5
    assert cardrank.read_hands(path)["big"][0] == 2**63 - 1


def test_views_and_large_dictionaries_become_plain_strings():
    for array in (
        pa.array(["a", None], pa.string_view()),
        pa.array([["a"], None], pa.list_(pa.string_view())),
        pa.array(map(str, range(5000))).dictionary_encode(),
    ):
        plain = reorderable(array)
        assert plain.take([1, 0]).to_pylist() == array.to_pylist()[1::-1]
        assert not pa.types.is_dictionary(plain.type)


@pytest.mark.parametrize("size", [1, 1 << 20])
def test_json_values_stay_as_they_are(size, write, tmp_path):
    records = [
        {"day": "2026-01-02", "id": 7, "big": 2**64 + 1, "meta": {}},
        {"day": "2026-01-03", "id": "007", "late": [1, 2]},
    ]
    text = "\n".join(json.dumps({"hand": 23456, "bid": "1", **record}) for record in records)
    cardrank.score_file(write(text), output=tmp_path / "out.parquet", memory=blocks_of(size))
    assert (
        pq.read_table(tmp_path / "out.parquet").drop_columns(["row"]).to_pydict().items()
        >= {
            "day": ["2026-01-02", "2026-01-03"],
            "id": ["7", "007"],
            "big": [str(2**64 + 1), None],
            "late": [None, [1, 2]],
            "meta": ["{}", None],
        }.items()
    )


def test_a_json_key_that_first_appears_late_still_counts(write):
    flop = '{"hole": "Ah Kh", "flop": "Qh Jh 2c"'
    summary = cardrank.score_file(write(f"{flop}}}\n" * 500 + f'{flop}, "turn": "Th"}}'), "holdem")
    assert summary.categories == {"high card": 500, "royal flush": 1}


def test_a_workbook_as_people_make_it(write, tmp_path):
    day = datetime.date(2026, 1, 2)
    table = [[None, "Friday"], [], [None, "Hand", "Bid", "Id", "Day", "Seat"]]
    table += [[None, 23456, 10, "007", day, 1], [], [None, 22222, "5", "x", None, 2]]
    path = write(workbook(notes=[["Read me"]], game=table), "game.xlsx")
    summary = cardrank.score_file(path, output=tmp_path / "out.parquet")
    assert summary.total_winnings == 20
    assert [note.split(": ")[-1] for note in summary.notes] == [
        '"Friday"',
        'read the sheet "game", and not "notes" (sheet=\'notes\' would)',
    ]
    found = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert list(found.items())[7:] == [("Id", ["007", "x"]), ("Day", [day, None]), ("Seat", [1, 2])]
    with pytest.raises(cardrank.HandError, match="line 7"):
        cardrank.score_file(write(workbook(game=[*table, [None, "2345", 1]]), "game.xlsx"))


def test_error_cells_and_uncomputed_formulas_are_not_blanks(write):
    rows = [["hand", "bid", "note"], ["23456", 1, "#N/A"], ["#REF!", "#REF!"], ["=A2", "=B2"]]
    frame = cardrank.read_hands(write(workbook(game=rows)), errors="coerce")
    assert frame["error"].notna().tolist() == [False, True, True]
    assert frame["note"][0] == "#N/A"


def test_the_longer_rows_of_a_sheet_keep_their_cards(write):
    flop = ["Ah", "Kh", "Qh", "Jh", "2c"]
    path = write(workbook(game=[flop] * 99 + [[*flop, "3d", "Th"]]))
    assert cardrank.score_file(path, "holdem").categories == {"high card": 99, "royal flush": 1}


@pytest.mark.parametrize(
    "rows", [EXAMPLE, [[None, *row] for row in EXAMPLE], [[x] for x in EXAMPLE_TEXT.split("\n")]]
)
def test_a_workbook_without_a_header(rows, write):
    assert cardrank.score_file(write(workbook(game=rows))).total_winnings == 6440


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
    "xlsx file is truncated": FORMATS["xlsx"][:-99],
    "utf-16 text is truncated": EXAMPLE_TEXT.encode("utf-16")[:-1],
    "binary file": random.Random(0).randbytes(999),
    "zip archive": zipped("hands.txt", EXAMPLE_TEXT),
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


def test_a_workbook_that_unpacks_past_the_limit(cli, tmp_path):
    with (
        zipfile.ZipFile(
            tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        part.writelines([b" " * (1 << 20)] * 513)
    assert "unpacks to more than the limit of 512 MiB" in cli("score", tmp_path / "bomb.xlsx").err


def test_nothing_to_read(cli, tmp_path):
    assert cli("score", tmp_path / "gone") == (
        1,
        "",
        f"cardrank: {tmp_path / 'gone'}: No such file or directory\n",
    )
    assert "the folder has no Parquet parts" in cli("score", tmp_path).err
