"""Tables of pandas, Polars, Arrow, DuckDB and numpy as input."""

from collections import namedtuple

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import (
    EXAMPLE,
    EXAMPLE_TEXT,
    FRAME,
)

import cardrank


@pytest.mark.parametrize("bid", [pd.Timedelta(765), np.timedelta64(765, "ns"), pd.Timestamp(765)])
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_a_time_is_no_bid(bid, dtype):
    with pytest.raises(cardrank.HandError, match="whole number"):
        cardrank.rank(pd.DataFrame({"hand": ["23456"], "bid": pd.Series([bid], dtype=dtype)}))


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


def test_what_is_no_table_is_a_type_error():
    import dask.dataframe

    class Names:
        def __iter__(self):
            return iter(["hand", "bid"])

    with pytest.raises(TypeError, match=r"\.compute\(\)"):
        cardrank.rank(dask.dataframe.from_pandas(FRAME))
    for other in (Names(), FRAME.groupby("hand"), 7, None, "32T3K", np.zeros((2, 2, 2))):
        with pytest.raises(TypeError, match="hands is a DataFrame"):
            cardrank.rank(other, errors="coerce")


@pytest.mark.parametrize("kind", [np.array, list])
def test_the_positions_of_a_matrix_count_from_one(kind):
    rows = kind([["32T3K", "KK677", "765"], ["T55J5", "23456", "684"]])
    assert cardrank.total_winnings(rows, hand=1, bid=3) == 765 + 2 * 684
    assert cardrank.total_winnings(rows, hand=2, bid=3) == 2 * 765 + 684


@pytest.mark.parametrize(
    "lines",
    [
        EXAMPLE_TEXT.splitlines(),
        EXAMPLE_TEXT.splitlines(keepends=True),
        ["hand,bid", *EXAMPLE_TEXT.replace(" ", ",").split("\n")],
        pd.Series(EXAMPLE_TEXT.lower().splitlines(), index=list("vwxyz")),
        pd.DataFrame({0: EXAMPLE_TEXT.replace(" ", "\t").splitlines()}),
    ],
)
def test_a_column_of_whole_lines(lines):
    assert cardrank.total_winnings(lines) == 6440
    assert cardrank.total_winnings(lines, "camel-jokers") == 5905
    best = cardrank.rank(lines).index[-1]
    assert "QQQJA" in str(pd.DataFrame(lines).loc[best].iloc[0]).upper()


def test_a_bad_line_in_a_column_is_named():
    with pytest.raises(cardrank.HandError) as caught:
        cardrank.rank(["32T3K 765", "T55J5", None])
    assert caught.value.rows == [2, 3]
    assert cardrank.total_winnings(["AhKd | 2c3c4c 5", "2h2d | 2c3c4c 7"], "holdem") == 19


@pytest.mark.parametrize("first", [None, "Hands of March", "mucked"])
def test_no_element_of_a_list_of_lines_is_a_title(first):
    with pytest.raises(cardrank.HandError) as caught:
        cardrank.rank([first, "32T3K 765", "T55J5 684"])
    assert caught.value.rows == [1]
