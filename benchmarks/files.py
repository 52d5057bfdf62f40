"""Whole processes on files, against the peers."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from harness import HERE, MILLION, Bench, Row, agree, cardrank, count, installed, peer

# cardrank's command sets this for itself, so that numpy starts no threads that would idle.
BARE_NUMPY = "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'; import numpy"


def against_peers(bench: Bench) -> Iterator[Row]:
    has_polars, has_duckdb, has_equity = map(installed, ("polars", "duckdb", "poker_equity"))
    ours_out, their_out = bench.folder / "our-result.parquet", bench.folder / "their-result.parquet"
    for rows, runs in ((bench.size(MILLION), 11), (bench.size(10 * MILLION), 7)):
        path, lines = bench.dealt("camel", rows), f"{count(rows)} lines"
        for game in ("camel", "camel-jokers") if has_polars else ():
            score = cardrank("score", path, "--game", game, "--json")
            ours, theirs = bench.in_turn(score, peer("camel_polars", path, game), runs=runs)
            agree(ours.answer["total_winnings"], theirs.answer)
            yield Row(f"{game} total, {lines}", ours, "Polars", theirs)

            others = {"Counter + sorted (one core)": "camel_counter"} | (
                {"DuckDB": "camel_duckdb"} if has_duckdb else {}
            )
            for name, script in others.items() if (game, rows) == ("camel", bench.rows) else ():
                (theirs,) = bench.in_turn(peer(script, path), runs=3)
                agree(ours.answer["total_winnings"], theirs.answer)
                yield Row(f"{game} total, {lines}", ours, name, theirs)

        if has_polars:
            ranked = cardrank("score", path, "--json", "-o", ours_out)
            ours, theirs = bench.in_turn(
                ranked, peer("camel_polars", path, "camel", their_out), runs=runs
            )
            _same_columns(ours_out, their_out, ["hand", "bid", "rank", "winnings"])
            yield Row(f"camel to ranked Parquet, {lines}", ours, "Polars", theirs)

        if has_equity:
            path = bench.dealt("poker", rows, "--seats", 2)
            jobs = cardrank("showdown", path, "--json"), peer("showdown_poker_equity", path)
            ours, theirs = bench.in_turn(*jobs, runs=runs - 2)
            agree(ours.answer["wins"][0], theirs.answer)
            yield Row(f"Euler 54 file, {lines}", ours, "poker-equity (one core)", theirs)

    if installed("pkrbot"):
        path = bench.dealt("holdem", bench.rows, suffix=".csv")
        score = cardrank("score", path, "--game", "holdem", "--json", "-o", ours_out)
        ours, theirs = bench.in_turn(score, peer("holdem_pandas_pkrbot", path, their_out), runs=5)
        _same_columns(ours_out, their_out, ["row", "hand", "board", "rank"])
        job = f"hold'em CSV to ranked Parquet, {count(bench.rows)} rows"
        yield Row(job, ours, "pandas + pkrbot (one core)", theirs)

    example = HERE.parent / "data" / "example.txt"
    jobs = [sys.executable, "-c", BARE_NUMPY], peer("camel_counter", example)
    ours, numpy, counter = bench.in_turn(cardrank("score", example, "--json"), *jobs, runs=21)
    agree(ours.answer["total_winnings"], counter.answer)
    yield Row("the five-line example", ours, "`import numpy`", numpy)
    yield Row("the five-line example", ours, "Counter + sorted", counter)


def _same_columns(ours: Path, theirs: Path, names: list[str]) -> None:
    first, second = (pq.read_table(path, columns=names) for path in (ours, theirs))
    agree(True, first.equals(second.cast(first.schema)))
