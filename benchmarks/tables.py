"""The nightly job on a table with an id, a player and a day, against Polars."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from files import result_files, same_columns
from harness import MILLION, Bench, Row, agree, cardrank, count, peer

PLAYERS, DAYS = 5000, 30


def against_polars(bench: Bench) -> Iterator[Row]:
    for rows, runs in ((bench.size(MILLION), 15), (bench.size(10 * MILLION), 5)):
        for name, path in tables_of(bench, rows).items():
            yield _ranked(bench, path, f"{name} table to ranked Parquet, {count(rows)} rows", runs)
            yield _totals(bench, path, f"`--totals player`, {name}, {count(rows)} rows", runs)


def tables_of(bench: Bench, rows: int) -> dict[str, Path]:
    """The table `id, player, day, hand, bid`, by the name of its format."""
    paths = {
        "CSV": bench.folder / f"table-{rows}.csv",
        "Parquet": bench.folder / f"table-{rows}.parquet",
    }
    if not paths["CSV"].exists():
        dealt = pq.read_table(bench.dealt("camel", rows, suffix=".parquet"))
        random = np.random.default_rng(1)
        players = pa.array([f"player_{number}" for number in range(PLAYERS)])
        days = pa.array([f"2026-12-{day + 1:02}" for day in range(DAYS)])
        numbers = pc.utf8_lpad(pa.array(np.arange(rows)).cast("string"), 9, "0")
        table = pa.table(
            {
                "id": pc.binary_join_element_wise("h", numbers, ""),
                "player": players.take(random.integers(PLAYERS, size=rows)),
                "day": days.take(random.integers(DAYS, size=rows)),
                "hand": dealt["hand"],
                "bid": dealt["bid"],
            }
        )
        pyarrow.csv.write_csv(table, paths["CSV"], pyarrow.csv.WriteOptions(quoting_style="none"))
        pq.write_table(table, paths["Parquet"])
    return paths


def _ranked(bench: Bench, path: Path, job: str, runs: int) -> Row:
    our_file, their_file = result_files(bench)
    score = cardrank("score", path, "--json", "-o", our_file)
    ours, theirs = bench.against("polars", score, peer("table_polars", path, their_file), runs)
    if theirs:
        names = ["row", "hand", "bid", "rank", "winnings", "id", "player", "day"]
        agree(True, same_columns(our_file, their_file, names))
    return Row(job, ours, "Polars", theirs)


def _totals(bench: Bench, path: Path, job: str, runs: int) -> Row:
    score = cardrank("score", path, "--totals", "player", "--json")
    ours, theirs = bench.against("polars", score, peer("table_polars", path, "--totals"), runs)
    if theirs:
        agree(ours.answer["totals"][:10], theirs.answer)
    return Row(job, ours, "Polars", theirs)
