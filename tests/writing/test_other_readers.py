"""A Parquet result has the same values in every library that people read it with."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import cardrank
from cardrank.storage import Locator
from cardrank.writing.table_files import SMALL_INTEGER, TableWriter

pytestmark = pytest.mark.filterwarnings("ignore:.*fastparquet")
READERS = {
    "pyarrow": lambda path: pd.read_parquet(path, engine="pyarrow"),
    "fastparquet": lambda path: pd.read_parquet(path, engine="fastparquet"),
    "polars": lambda path: pl.read_parquet(path).to_pandas(),
    "duckdb": lambda path: duckdb.read_parquet(str(path)).df(),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("highest_bid", "errors"), [(1000, "raise"), (10**12, "raise"), (9, "coerce")]
)
def test_a_ranked_file_is_right_in_every_reader(reader, highest_bid, errors, tmp_path):
    hands = cardrank.deal(150_000, seed=1)
    hands.loc[100_000:, "bid"] = np.random.default_rng(1).integers(highest_bid, size=50_000)
    hands.to_parquet(tmp_path / "in.parquet")
    cardrank.score_file(tmp_path / "in.parquet", output=tmp_path / "out.parquet", errors=errors)
    found, expected = READERS[reader](tmp_path / "out.parquet"), cardrank.rank(hands)
    for name in expected:
        assert found[name].tolist() == expected[name].tolist(), name


@pytest.mark.parametrize("reader", READERS)
def test_a_result_with_nulls_is_right_in_every_reader(reader, tmp_path):
    deals = pd.concat([cardrank.deal(9000, "omaha", seats=seats, seed=1) for seats in (2, 3)])
    deals.to_parquet(tmp_path / "in.parquet", index=False)
    cardrank.showdown_file(tmp_path / "in.parquet", "omaha-hi-lo", output=tmp_path / "out.parquet")
    found = READERS[reader](tmp_path / "out.parquet")
    for name, column in cardrank.showdown(deals, "omaha-hi-lo").items():
        assert found[name].isna().tolist() == column.isna().tolist(), name
        assert found[name].dropna().tolist() == column.dropna().tolist(), name


def test_fastparquet_reads_the_widest_differences_that_are_written(tmp_path):
    values = np.random.default_rng(1).choice([0, SMALL_INTEGER - 1], 5000)
    schema, path = pa.schema([pa.field("row", "int64", False)]), tmp_path / "out.parquet"
    with TableWriter(path.open("wb"), Locator()(path), schema, {"row": "int32"}) as writer:
        writer.write(pa.table([values], schema=schema))
    assert READERS["fastparquet"](path)["row"].tolist() == values.tolist()
