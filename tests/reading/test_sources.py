"""No part of an input is lost, the user's columns keep their values, and nothing runs away."""

import bz2
import datetime
import gzip
import io
import json
import os
import random
import re
import subprocess
import sys
import time
import warnings
import zipfile
from collections import namedtuple

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from support import EXAMPLE, EXAMPLE_TEXT, blocks_of, read_csv, workbook

import cardrank
from cardrank.engine.threads import cpu_quota
from cardrank.layout.requests import Request
from cardrank.reading.pending import read_blocks
from cardrank.reading.sources import find_sources
from cardrank.rules.row_shape import RowShape

FRAME = pd.DataFrame(EXAMPLE, columns=["hand", "bid"])
SCORE = [sys.executable, "-m", "cardrank", "score", "--json"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses links, pipes or terminals")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    FRAME.to_parquet(tmp_path / "in" / "a.parquet")
    return tmp_path / "in"


@posix_only
def test_a_folder_loses_no_part(folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    FRAME.to_parquet(tmp_path / "elsewhere" / "b.parquet")
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "c.gz").write_bytes(gzip.compress(FRAME.to_parquet()))
    (folder / "d.csv").write_text("hand,bid\n")
    found = cardrank.score_file(folder)
    assert found.hands == 15
    assert found.notes == (f"{folder}: 1 file of another kind, not read: d.csv",)


@posix_only
@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("gone.parquet", "nowhere", "gone.parquet: No such file"),
        ("loop", ".", "leads back"),
        ("_delta_log", None, "Delta table"),
        ("metadata/v1.metadata.json", None, "Iceberg table"),
    ],
)
def test_a_folder_that_cannot_be_read_whole_is_refused(name, target, message, folder, cli):
    (folder / name).symlink_to(target) if target else (folder / name).mkdir(parents=True)
    assert message in cli("score", folder).err


def test_an_output_inside_the_input_folder_is_refused(folder, cli):
    assert "inside an input folder" in cli("score", folder, "-o", folder / "out.parquet").err


@pytest.mark.parametrize("sizes", [(5, 5), (1, 5), (5, 1), (0, 5)])
def test_joined_parquet_files_are_refused(sizes, write):
    with pytest.raises(OSError, match="several Parquet files"):
        cardrank.score_file(write(b"".join(FRAME[:size].to_parquet() for size in sizes)))


@pytest.mark.parametrize("compress", [bz2.compress, gzip.compress])
@pytest.mark.parametrize("at", [0, 1, 5, 12])
def test_damage_early_in_a_later_stream(compress, at, write):
    second = bytearray(first := compress(EXAMPLE_TEXT.encode()))
    second[at if compress is bz2.compress or at != 5 else 2] ^= 0x55
    with pytest.raises(OSError, match="corrupt"):
        cardrank.score_file(write(first + second))


@posix_only
@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_pause_is_not_the_end_and_one_ctrl_d_is(is_terminal):
    reader, writer = os.openpty()[::-1] if is_terminal else os.pipe()
    os.set_blocking(reader, is_terminal)
    with subprocess.Popen([*SCORE, "-"], stdin=reader, stdout=subprocess.PIPE) as process:
        try:
            os.write(writer, EXAMPLE_TEXT[:20].encode())
            time.sleep(1)
            os.write(writer, EXAMPLE_TEXT[20:].encode())
            os.write(writer, b"\x04") if is_terminal else os.close(writer)
            assert json.loads(process.communicate(timeout=30)[0])["total_winnings"] == 6440
        finally:
            process.kill()


def written(fill):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        fill(book, book.add_worksheet())
    return file.getvalue()


def test_a_formula_counts_only_if_it_was_computed(write):
    def fill(book, sheet):
        for row, values in enumerate([["hand", "bid"], ["23456"], ["32T3K"]]):
            sheet.write_row(row, 0, values)
        sheet.write_formula("B2", "=3+4", value=7)
        sheet.write_formula("B3", "=B2*2", book.add_format({"bold": True}))

    with pytest.warns(UserWarning, match="never computed"):
        frame = cardrank.read_hands(write(written(fill)), errors="coerce")
    assert frame["bid"][0] == 7
    assert "not =B2*2" in frame["error"][1]


@pytest.mark.parametrize("bid", [pd.Timedelta(765), np.timedelta64(765, "ns"), pd.Timestamp(765)])
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_a_time_is_no_bid(bid, dtype):
    with pytest.raises(cardrank.HandError, match="whole number"):
        cardrank.rank(pd.DataFrame({"hand": ["23456"], "bid": pd.Series([bid], dtype=dtype)}))


def carried(path, name, output="out.parquet", **options):
    output = path.parent / output
    cardrank.score_file(path, output=output, order="input", **options)
    return (
        pq.read_table(output)[name].to_pylist()
        if output.suffix == ".parquet"
        else [row[name] for row in read_csv(output)]
    )


@pytest.mark.parametrize(
    "stamp", [pa.array([datetime.datetime(9999, 12, 31)]), pa.array([1], pa.timestamp("ns"))]
)
def test_int96_times(stamp, tmp_path):
    table = pa.table({"hand": ["23456"], "bid": [1], "when": stamp})
    pq.write_table(table, tmp_path / "in", use_deprecated_int96_timestamps=True)
    assert carried(tmp_path / "in", "when") == stamp.to_pylist()


def test_periods_in_a_process_without_pandas(tmp_path):
    frame = FRAME.assign(month=pd.period_range("2026-01", periods=5, freq="M"))
    frame.to_parquet(tmp_path / "in")
    for name in ("out.parquet", "out.csv"):
        subprocess.run([*SCORE, "in", "-o", name, "--order", "input"], cwd=tmp_path, check=True)
    assert pd.read_parquet(tmp_path / "out.parquet")["month"].equals(frame["month"])
    assert read_csv(tmp_path / "out.csv")[0]["month"] == "2026-01"


def test_the_null_partition_and_a_midnight(tmp_path, write):
    pq.write_to_dataset(
        pa.table(FRAME.assign(who=["a", None, "a", "a", "a"])), tmp_path / "in", ["who"]
    )
    assert carried(tmp_path / "in", "who") == [None, *"aaaa"]
    times = [datetime.datetime(2026, 1, 2), datetime.datetime(2026, 1, 2, 9, 30)]
    assert (
        carried(
            write(workbook(a=[["hand", "bid", "at"], *(["23456", 1, at] for at in times)])), "at"
        )
        == times
    )


def test_json_values_do_not_depend_on_the_blocks(write):
    rng = random.Random(0)
    pool = [
        1,
        2.5,
        1e-7,
        True,
        "x",
        None,
        [1],
        [2.5],
        ["a"],
        [],
        {"a": 1},
        {"b": 2},
        {"a": 1.5},
        {"a": "x"},
        {},
    ]
    for _ in range(60):
        values = rng.choices(rng.sample(pool, rng.randint(1, 3)), k=30)
        path = write(
            "".join(json.dumps({"hand": "23456", "bid": 1, "x": value}) + "\n" for value in values)
        )
        found = carried(path, "x")
        assert found == carried(path, "x", memory=blocks_of(rng.choice([1, 200])))
        assert all(
            each == value or json.loads(each) == value
            for each, value in zip(found, values, strict=True)
        )


def test_json_keys_that_vary(write):
    def rows(extra):
        return write(
            "".join(
                json.dumps({"hand": "23456", "bid": 1, **extra(at)}) + "\n" for at in range(20_000)
            )
        )

    assert carried(rows(lambda at: {"x": {f"k{at}": at}}), "x")[-1] == '{"k19999": 19999}'
    with pytest.raises(OSError, match="different keys, past the limit"):
        cardrank.score_file(rows(lambda at: {f"k{at}": at}))


@pytest.mark.parametrize("depth", [24, 500, 100_000])
def test_json_nesting(depth, write):
    def line(depth):
        return '{"hand": "23456", "bid": 1, "x": ' + "[" * depth + "1" + "]" * depth + "}\n"

    assert len(carried(write(line(23)), "x")) == 1
    with pytest.raises(cardrank.HandError, match=r"line 100.*nested past the limit"):
        cardrank.score_file(write(line(1) * 99 + line(depth)))


def test_a_json_array_keeps_its_lines(write):
    text = FRAME.assign(bid=[1, 2, -3, 4, 5]).to_json(orient="records", indent=1)
    with pytest.raises(cardrank.HandError, match="line 10:"):
        cardrank.score_file(write(text))
    assert (
        cardrank.score_file(write(pd.concat([FRAME] * 30_000).to_json(orient="records"))).hands
        == 150_000
    )
    assert cardrank.score_file(write("[]")).hands == 0


def test_wide_parquet_cells_make_short_blocks(tmp_path):
    def write_notes(notes):
        pq.write_table(
            pa.table({"hand": ["23456"] * len(notes), "bid": [1] * len(notes), "note": notes}),
            tmp_path / "in",
        )
        return tmp_path / "in"

    seen = []
    path = write_notes([""] * 100 + ["x" * 20_000] * 2000)
    cardrank.score_file(
        path, output=tmp_path / "out.parquet", progress=lambda *now: seen.append(now[1])
    )
    assert np.diff([0, *seen]).max() < 1000
    with pytest.raises(OSError, match="larger than the limit of 16 MiB"):
        carried(write_notes(["x" * (17 << 20)]), "note")


def test_many_columns_ask_for_the_memory_that_they_need(write):
    path = write("hand,bid" + "".join(f",x{at}" for at in range(2000)) + "\n23456,1" + ",y" * 2000)
    with pytest.raises(OSError, match="memory='500MB'"):
        carried(path, "x1999", memory="64MB")
    assert carried(path, "x1999", memory="500MB") == ["y"]


@pytest.mark.parametrize("value", [" ", None])
@pytest.mark.parametrize("corner", ["S1048576", "XFD1048576"])
def test_a_stray_blank_far_out_in_a_sheet(value, corner, write):
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=EXAMPLE)))
    book.active[corner] = value
    book.active[corner].font = openpyxl.styles.Font(bold=True)
    book.save(file := io.BytesIO())
    assert cardrank.score_file(write(file.getvalue())).total_winnings == 6440


def test_a_shared_string_counts_each_time_that_it_is_used(write):
    data = written(lambda _, sheet: sheet.write_column(0, 0, ["x" * 32_000] * 9000))
    with pytest.raises(OSError, match="limit of 256 MiB of text"):
        cardrank.score_file(write(data))


def test_a_named_sheet(write):
    path = write(workbook(first=EXAMPLE[:1], Later=EXAMPLE))
    assert cardrank.score_file(path, sheet="later").total_winnings == 6440
    with pytest.raises(OSError, match="The sheets are: first, Later"):
        cardrank.score_file(path, sheet="third")


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "max 100000"}, None),
        ({}, None),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_a_containers_cpu_quota(files, cores, tmp_path):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(tmp_path) == cores


TABLES = {
    "polars": lambda: pl.from_pandas(FRAME.assign(who="x")),
    "categorical": lambda: pl.from_pandas(FRAME.assign(who="x")).cast(
        {"hand": pl.Categorical, "who": pl.Enum(["x"])}
    ),
    "polars lists": lambda: pl.DataFrame(
        {"hand": [list(hand) for hand in FRAME["hand"]], "bid": FRAME["bid"].tolist()}
    ),
    "duckdb": lambda: duckdb.from_df(FRAME),
    "reader": lambda: pa.table(FRAME).to_reader(2),
    "batch": lambda: pa.record_batch(FRAME),
    "records": lambda: FRAME.to_records(index=False),
    "lists": lambda: [list(row) for row in EXAMPLE],
    "split lines": lambda: [line.split() for line in EXAMPLE_TEXT.splitlines()],
    "with names": lambda: [("Ann", *row) for row in EXAMPLE],
    "named tuples": lambda: [namedtuple("Row", "bid hand")(bid, hand) for hand, bid in EXAMPLE],
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables_of_other_libraries(kind):
    assert cardrank.rank(TABLES[kind]())["winnings"].sum() == 6440


@pytest.mark.parametrize(
    ("cell", "river"),
    [
        ('<c r="C2" t="str"><f>D1</f></c>', "=D1"),
        ("<c r='C2' t='str'>\n <f>D1</f>\n</c>", "=D1"),
        ('<x:c xmlns:x="x" r="C2"><x:f>D1</x:f></x:c>', "=D1"),
        ('<x:c xmlns:x="x" r="C2" t="str"><x:f>D1</x:f><x:v>3c</x:v></x:c>', "3c"),
        ('<c r="C2" t="str"><f>D1</f><v></v></c>', ""),
    ],
)
def test_formula_cells_as_other_writers_store_them(cell, river, write):
    book = zipfile.ZipFile(
        io.BytesIO(workbook(a=[["hand", "board", "river"], ["AhKh", "2s7s9dTc", 0]]))
    )
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as patched:
        for name in book.namelist():
            patched.writestr(name, re.sub('<c r="C2".*?</c>', cell, book.read(name).decode()))
    with warnings.catch_warnings(action="ignore"):
        found = cardrank.read_hands(
            write(copy.getvalue()), "holdem", board="board,river", errors="coerce"
        )
    if river.startswith("="):
        assert river in found["error"][0]
    else:
        assert found["board"][0] == f"2s 7s 9d Tc {river}".strip()


@pytest.mark.parametrize("wide", [["x" * 1000] * 20, list(range(2500))])
def test_wide_parquet_rows_after_empty_ones_come_in_small_blocks(wide, tmp_path):
    cells = pa.concat_arrays(
        [pa.array([wide[:0]] * 200_000, pa.array([wide]).type), pa.array([wide] * 4000)]
    )
    table = pa.table(
        {"hand": pa.repeat("23456", len(cells)), "bid": pa.repeat(1, len(cells)), "more": cells}
    )
    pq.write_table(table, tmp_path / "in.parquet")
    request = Request(RowShape.of_hand(cardrank.GAMES["camel"], bids=True), keeps_others=True)
    (source,) = find_sources(tmp_path / "in.parquet")
    assert max(each.read().batch.nbytes for each in read_blocks(source, request)) < 16 << 20
