"""The file jobs on a user's own hands, beside each peer that gets the same answer from them."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from files import result_files, same_columns
from harness import Bench, Command, Failed, Row, cardrank, count, installed, peer, process

RUNS = 9
SLOW_SECONDS = 3
"""A job that takes longer than this gets a third of the runs."""


class Peer(NamedTuple):
    name: str
    needs: str
    command: Command


def score(file: str, game: str | None, *flags: Any) -> Command:
    return cardrank("score", "--json", *(["--game", game] if game else []), *flags, "--", file)


def against_peers(bench: Bench, file: str, game: str | None) -> Iterator[Row]:
    """The file is passed as text and never as a Path, so `process` cannot take it for a result."""
    summary = process(score(file, game)).answer  # If cardrank refuses, the run ends in its words.
    played, total = summary["game"], summary["total_winnings"]
    size = f"{count(summary['hands'])} hands"
    ours, theirs = result_files(bench)
    total_peers, ranking_peers = _peers(file, played, theirs)

    job = f"{played} {'categories' if total is None else 'total'}, {size}"
    yield from _beside(bench, job, score(file, game), total_peers, lambda answer: answer == total)

    def ranks_alike(_: Any) -> bool:
        # Not the hands, which a peer leaves as they were spelled.
        names = ["bid", "rank", "winnings"] if played.startswith("camel") else ["row", "rank"]
        try:
            return same_columns(ours, theirs, names)
        except (OSError, pa.ArrowException):
            return False

    job = f"{played} to ranked Parquet, {size}"
    yield from _beside(bench, job, score(file, game, "-o", ours), ranking_peers, ranks_alike)


def _peers(file: str, game: str, output: Path) -> tuple[list[Peer], list[Peer]]:
    """Those that total this game, and those that rank it."""
    if game in ("poker", "holdem"):
        ranked = peer("holdem_pandas_pkrbot", file, output)
        return [], [Peer("pandas + pkrbot (one core)", "pkrbot", ranked)]
    if game not in ("camel", "camel-jokers"):
        return [], []
    totals = [Peer("Polars", "polars", peer("camel_polars", file, game))]
    if game == "camel":
        totals += [
            Peer("Counter + sorted (one core)", "collections", peer("camel_counter", file)),
            Peer("DuckDB", "duckdb", peer("camel_duckdb", file)),
        ]
    return totals, [Peer("Polars", "polars", peer("camel_polars", file, game, output))]


def _beside(
    bench: Bench, job: str, ours: Command, peers: list[Peer], is_right: Callable[[Any], bool]
) -> Iterator[Row]:
    """A first run of each, which is not counted, finds who can do the job."""
    first = process(ours)
    fast, slow, notes = [], [], [] if peers else ["no peer does this job"]
    for each in peers:
        if not installed(each.needs):
            continue
        try:
            trial = process(each.command)
        except Failed as failure:
            notes.append(f"{each.name} is left out, as it cannot read this: {_cause(failure)}")
            continue
        if not is_right(trial.answer):
            notes.append(f"{each.name} is left out, as it gives another answer")
        else:
            (slow if trial.seconds > max(SLOW_SECONDS, 2 * first.seconds) else fast).append(each)

    runs = RUNS // 3 if first.seconds > SLOW_SECONDS else RUNS
    timing, *others = bench.in_turn(ours, *(each.command for each in fast), runs=runs)
    others += bench.in_turn(*(each.command for each in slow), runs=RUNS // 3)
    if not others:
        yield Row(job, timing)
    for each, theirs in zip(fast + slow, others, strict=True):
        yield Row(job, timing, each.name, theirs)
    for note in notes:
        print(f"      {note}", flush=True)


def _cause(failure: Failed) -> str:
    """The line of a traceback that names the exception, safe to print whatever the file holds."""
    text = str(failure).strip()
    named = re.findall(r"^[\w.]+(?:Error|Exception|Invalid)\b.*", text, re.MULTILINE)
    line = named[-1] if named else text.splitlines()[-1]
    return "".join(char if char.isprintable() else "?" for char in line[:120])
