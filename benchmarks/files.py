"""Whole processes on files: against the peers, and against our own time on clean text."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from harness import HERE, MILLION, Bench, Row, agree, cardrank, peer

TARGETS = {1: ("≤ 0.8", "≤ 0.9", "≥ 4"), 10: ("≤ 0.5", "≤ 0.7", "≥ 20")}


def against_peers(bench: Bench) -> Iterator[Row]:
    ours_out, their_out = bench.folder / "our-result.parquet", bench.folder / "their-result.parquet"
    for millions, (for_total, for_parquet, for_showdown) in TARGETS.items():
        path, runs = bench.dealt("camel", millions * MILLION), 11 if millions == 1 else 7
        for game in ("camel", "camel-jokers"):
            score = cardrank("score", path, "--game", game, "--json")
            ours, theirs = bench.in_turn(score, peer("camel_polars", path, game), runs=runs)
            agree(ours.answer["total_winnings"], theirs.answer)
            yield Row(f"{game} total, {millions}M lines", ours, "Polars", theirs, for_total)

        score = cardrank("score", path, "--json")
        others = {"DuckDB": "camel_duckdb", "Counter + sorted": "camel_counter"}
        for name, script in list(others.items())[: 2 if millions == 1 else 1]:
            ours, theirs = bench.in_turn(score, peer(script, path), runs=3)
            agree(ours.answer["total_winnings"], theirs.answer)
            yield Row(f"camel total, {millions}M lines", ours, name, theirs)

        polars = peer("camel_polars", path, "camel", their_out)
        ours, theirs = bench.in_turn([*score, "-o", ours_out], polars, runs=runs)
        _same_columns(ours_out, their_out, ["hand", "bid", "rank", "winnings"])
        yield Row(
            f"camel to ranked Parquet, {millions}M lines", ours, "Polars", theirs, for_parquet
        )

        path = bench.dealt("poker", millions * MILLION, "--seats", 2)
        showdown = cardrank("showdown", path, "--json")
        ours, theirs = bench.in_turn(showdown, peer("showdown_poker_equity", path), runs=runs - 2)
        agree(ours.answer["wins"][0], theirs.answer)
        yield Row(f"Euler 54 file, {millions}M lines", ours, "poker-equity", theirs, for_showdown)

    path = bench.dealt("holdem", MILLION, suffix=".csv")
    score = cardrank("score", path, "--game", "holdem", "--json", "-o", ours_out)
    ours, theirs = bench.in_turn(score, peer("holdem_pandas_pkrbot", path, their_out), runs=5)
    _same_columns(ours_out, their_out, ["row", "hand", "board", "rank"])
    yield Row("hold'em CSV to ranked Parquet, 1M rows", ours, "pandas + pkrbot", theirs, "≥ 3")


def ordinary_input(bench: Bench) -> Iterator[Row]:
    camel, poker = bench.dealt("camel", MILLION), bench.dealt("poker", MILLION)
    text, symbols = camel.read_text(), poker.read_text().replace("T", "10")
    middle = text.index("\n", len(text) // 2) + 1
    odd = text[:middle] + "  " + text[middle:].replace(" ", " \t ", 1)
    symbols = symbols.translate(str.maketrans("cdhs", "♣♦♥♠"))
    inputs = [
        ("lower case with CRLF", camel, text.lower().replace("\n", "\r\n"), "≤ 1.5"),
        ("one oddly spaced line", camel, odd, "≤ 1.3"),
        ("CSV with a header", camel, "hand,bid\n" + text.replace(" ", ","), "≤ 2"),
        ("Parquet", camel, bench.dealt("camel", MILLION, suffix=".parquet"), "≤ 2"),
        ("poker written `10♥ J♠`", poker, symbols, "≤ 6"),
    ]
    for name, clean, messy, target in inputs:
        if isinstance(messy, str):
            (bench.folder / "messy").write_bytes(messy.encode())
        path = bench.folder / "messy" if isinstance(messy, str) else messy
        flags = ["--json", "--game", "camel" if clean == camel else "poker"]
        ours, base = bench.in_turn(*(cardrank("score", each, *flags) for each in (path, clean)))
        agree(ours.answer, base.answer)
        yield Row(name, ours, "clean text", base, target, is_peer=False)

    example = HERE.parent / "data" / "example.txt"
    jobs = [sys.executable, "-c", "import numpy"], peer("camel_counter", example)
    ours, numpy, counter = bench.in_turn(cardrank("score", example, "--json"), *jobs, runs=21)
    agree(ours.answer["total_winnings"], counter.answer)
    yield Row("the five-line example", ours, "`import numpy`", numpy, "+ 0.1", is_peer=False)
    yield Row("the five-line example", ours, "Counter + sorted", counter)


def _same_columns(ours: Path, theirs: Path, names: list[str]) -> None:
    first, second = (pq.read_table(path, columns=names) for path in (ours, theirs))
    agree(True, first.equals(second.cast(first.schema)))
