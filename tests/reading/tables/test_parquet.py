"""Parquet keeps the types of the user's columns, and is read whole, in bounded memory."""

import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import (
    DEFAULTS,
    EXAMPLE,
    FRAME,
    blocks_of,
    carried,
    read_csv,
    sources_of,
    workbook,
)

import cardrank
from cardrank.columnar.arrow import reorderable
from cardrank.layout.requests import Request
from cardrank.reading.pending import read_all_blocks
from cardrank.rules.row_shape import RowShape

SCORE = [sys.executable, "-m", "cardrank", "score", "--json"]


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


@pytest.mark.parametrize("sizes", [(5, 5), (1, 5), (5, 1), (0, 5)])
def test_joined_parquet_files_are_refused(sizes, write):
    with pytest.raises(OSError, match="several Parquet files"):
        cardrank.score_file(write(b"".join(FRAME[:size].to_parquet() for size in sizes)))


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
    sources = sources_of(tmp_path / "in.parquet")
    assert max(each.read().batch.nbytes for each in read_all_blocks(sources, request)) < 16 << 20


def test_a_named_range_index_is_a_column(cli, write, tmp_path):
    path = DEFAULTS / "named_range_index.parquet"
    assert cardrank.read_hands(path)["id"].tolist() == [100, 101, 102, 103, 104]
    many = cardrank.deal(300_000, seed=1).set_axis(pd.RangeIndex(7, -599_993, -2, name="id"))
    many.to_parquet(tmp_path / "many.parquet", row_group_size=70_000)
    assert cardrank.read_hands(tmp_path / "many.parquet")["id"].tolist() == many.index.tolist()
    assert list(cardrank.read_hands(write(FRAME.to_parquet()))) == ["hand", "bid"]
