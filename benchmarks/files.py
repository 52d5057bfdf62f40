"""Whole processes on files, against the peers."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from harness import HERE, MILLION, Bench, Row, agree, cardrank, count, installed, peer

# cardrank's command sets this for itself, so that numpy starts no threads that would idle.
BARE_NUMPY = "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'; import numpy"


def against_peers(bench: Bench) -> Iterator[Row]:
    for rows, runs in ((bench.size(MILLION), 15), (bench.size(10 * MILLION), 5)):
        yield from _camel_totals(bench, rows, runs)
        yield _camel_ranked(bench, rows, runs)
        yield _euler(bench, rows, runs)
    yield _holdem_ranked(bench)
    yield from _tiny_file(bench)


def _camel_totals(bench: Bench, rows: int, runs: int) -> Iterator[Row]:
    path = bench.dealt("camel", rows)
    for game in ("camel", "camel-jokers"):
        job = f"{game} total, {count(rows)} lines"
        score = cardrank("score", path, "--game", game, "--json")
        ours, theirs = bench.against("polars", score, peer("camel_polars", path, game), runs)
        if theirs:
            agree(ours.answer["total_winnings"], theirs.answer)
        yield Row(job, ours, "Polars", theirs)

        if (game, rows) != ("camel", bench.rows):
            continue
        slow_peers = {"Counter + sorted (one core)": "camel_counter"}
        if installed("duckdb"):
            slow_peers["DuckDB"] = "camel_duckdb"
        for name, script in slow_peers.items():
            (theirs,) = bench.in_turn(peer(script, path), runs=3)
            agree(ours.answer["total_winnings"], theirs.answer)
            yield Row(job, ours, name, theirs)


def _camel_ranked(bench: Bench, rows: int, runs: int) -> Row:
    path, (our_file, their_file) = bench.dealt("camel", rows), result_files(bench)
    ranked = cardrank("score", path, "--json", "-o", our_file)
    ours, theirs = bench.against(
        "polars", ranked, peer("camel_polars", path, "camel", their_file), runs
    )
    if theirs:
        agree(True, same_columns(our_file, their_file, ["hand", "bid", "rank", "winnings"]))
    return Row(f"camel to ranked Parquet, {count(rows)} lines", ours, "Polars", theirs)


def _euler(bench: Bench, rows: int, runs: int) -> Row:
    path = bench.dealt("poker", rows, "--seats", 2)
    showdown = cardrank("showdown", path, "--json")
    ours, theirs = bench.against(
        "poker_equity", showdown, peer("showdown_poker_equity", path), runs
    )
    if theirs:
        agree(ours.answer["wins"][0], theirs.answer)
    return Row(f"Euler 54 file, {count(rows)} lines", ours, "poker-equity (one core)", theirs)


def _holdem_ranked(bench: Bench) -> Row:
    path, (our_file, their_file) = (
        bench.dealt("holdem", bench.rows, suffix=".csv"),
        result_files(bench),
    )
    score = cardrank("score", path, "--game", "holdem", "--json", "-o", our_file)
    ours, theirs = bench.against("pkrbot", score, peer("holdem_pandas_pkrbot", path, their_file), 5)
    if theirs:
        agree(True, same_columns(our_file, their_file, ["row", "hand", "board", "rank"]))
    job = f"hold'em CSV to ranked Parquet, {count(bench.rows)} rows"
    return Row(job, ours, "pandas + pkrbot (one core)", theirs)


def result_files(bench: Bench) -> tuple[Path, Path]:
    return bench.folder / "our-result.parquet", bench.folder / "their-result.parquet"


def _tiny_file(bench: Bench) -> Iterator[Row]:
    example = HERE.parent / "data" / "example.txt"
    jobs = [sys.executable, "-c", BARE_NUMPY], peer("camel_counter", example)
    ours, numpy, counter = bench.in_turn(cardrank("score", example, "--json"), *jobs, runs=21)
    agree(ours.answer["total_winnings"], counter.answer)
    yield Row("the five-line example", ours, "`import numpy`", numpy)
    yield Row("the five-line example", ours, "Counter + sorted", counter)


def same_columns(ours: Path, theirs: Path, names: list[str]) -> bool:
    first, second = (pq.read_table(path, columns=names) for path in (ours, theirs))
    return first.equals(second.cast(first.schema))
