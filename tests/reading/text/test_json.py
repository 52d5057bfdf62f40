"""JSON Lines and JSON arrays keep their values, their keys and their line numbers."""

import json
import random

import pandas as pd
import pyarrow.parquet as pq
import pytest
from support import (
    FRAME,
    blocks_of,
    carried,
)

import cardrank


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


def test_many_columns_ask_for_the_memory_that_they_need(write):
    path = write("hand,bid" + "".join(f",x{at}" for at in range(2000)) + "\n23456,1" + ",y" * 2000)
    with pytest.raises(OSError, match="memory='500MB'"):
        carried(path, "x1999", memory="64MB")
    assert carried(path, "x1999", memory="500MB") == ["y"]
