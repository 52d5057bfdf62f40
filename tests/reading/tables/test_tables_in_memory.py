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
