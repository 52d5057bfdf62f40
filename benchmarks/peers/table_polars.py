"""A table of Camel Cards with ids, players and days, in Polars. It validates nothing.

Usage: table_polars.py FILE.csv|FILE.parquet OUT.parquet|--totals

It writes the ranked table, or prints the ten players with the most winnings.
"""

import json
import sys

import polars as pl
from camel_polars import with_keys

CATEGORIES = pl.Enum(
    [
        *("high card", "one pair", "two pair", "three of a kind"),
        *("full house", "four of a kind", "five of a kind"),
    ]
)


def ranked(table: pl.LazyFrame, columns: list[str]) -> pl.DataFrame:
    """Sorting one packed integer, and then gathering, is quicker than sorting the frame."""
    keyed = with_keys(table, jokers=False).select(*columns, strength="key").collect()
    packed = pl.col("strength").cast(pl.UInt64) * 2**32 + pl.int_range(pl.len(), dtype=pl.UInt64)
    rows = keyed.select((packed.sort() & (2**32 - 1)).cast(pl.UInt32)).to_series()
    rank = pl.int_range(1, pl.len() + 1, dtype=pl.Int64)
    return keyed[rows].with_columns(
        row=rows.cast(pl.Int64) + 1, rank=rank, winnings=rank * pl.col("bid")
    )


def main(path: str, output: str) -> None:
    is_csv = path.endswith(".csv")
    table = (
        pl.scan_csv(path, schema_overrides={"hand": pl.String}) if is_csv else pl.scan_parquet(path)
    )
    if output == "--totals":
        by_player = ranked(table, ["player", "bid"]).group_by("player")
        totals = by_player.agg(
            hands=pl.len(),
            bids=pl.sum("bid"),
            winnings=pl.sum("winnings"),
            best_rank=pl.max("rank"),
        )
        print(json.dumps(totals.sort("winnings", descending=True).head(10).to_dicts()))
        return
    result = ranked(table, ["hand", "bid", "type", "id", "player", "day"])
    names = pl.Series(CATEGORIES.categories, dtype=CATEGORIES)
    result = result.with_columns(category=names.gather(result["type"])).drop("type")
    result.write_parquet(output, compression="snappy")


if __name__ == "__main__":
    main(*sys.argv[1:])
