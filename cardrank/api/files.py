"""Whole files, in blocks: on threads, or the same functions on a Dask cluster."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from cardrank.engine.run import Progress, run
from cardrank.engine.scan import Job
from cardrank.errors import HandError, UsageError, require_choice
from cardrank.operations.ranking import Ties
from cardrank.operations.summaries import ScoreSummary, ShowdownSummary, Summary
from cardrank.reading.blocks import ColumnNames, Notation, Request
from cardrank.reading.sources import PathLike, Paths, find_sources
from cardrank.rules.games import Game, find_seat_size

if TYPE_CHECKING:
    from distributed import Client

Order = Literal["rank", "input"]
DEFAULT_MEMORY = "1GB"


def score_file(
    paths: Paths,
    game: str | Game = "camel",
    *,
    output: PathLike | None = None,
    ties: Ties = "first",
    order: Order = "rank",
    hand: ColumnNames = None,
    board: ColumnNames = None,
    bid: str | int | None = None,
    notation: Notation = "auto",
    best_five: bool = False,
    rejects: PathLike | None = None,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    scheduler: "str | Client | None" = None,
    progress: Progress | None = None,
) -> ScoreSummary:
    """Rank files with a hand in each row, as `cardrank score` does.

    Several paths are one input, and `-` is standard input. A bad row raises HandError, unless
    `rejects` names a file to list such rows in. Outputs appear only if the job succeeds.
    """
    require_choice("ties", ties, get_args(Ties))
    require_choice("order", order, get_args(Order))
    job = _job(Request.of(game, hand, board, bid, notation), output, rejects, best_five, memory)
    job = job._replace(ties=ties, by_rank=order == "rank")
    summary = _run_with_hint(job, paths, threads, scheduler, progress)
    assert isinstance(summary, ScoreSummary)
    return summary


def showdown_file(
    paths: Paths,
    game: str | Game = "poker",
    *,
    output: PathLike | None = None,
    seat_size: int | None = None,
    hand: ColumnNames = None,
    board: ColumnNames = None,
    notation: Notation = "auto",
    best_five: bool = False,
    rejects: PathLike | None = None,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    scheduler: "str | Client | None" = None,
    progress: Progress | None = None,
) -> ShowdownSummary:
    """Settle files with 2 to 10 hands in each row, as `cardrank showdown` does.

    The arguments that it shares with `score_file` mean the same.
    """
    request = Request.of(game, hand, board, None, notation)
    request = request.for_showdown(find_seat_size(request.game, seat_size))
    job = _job(request, output, rejects, best_five, memory)
    summary = _run_with_hint(job, paths, threads, scheduler, progress)
    assert isinstance(summary, ShowdownSummary)
    return summary


def _job(
    request: Request,
    output: PathLike | None,
    rejects: PathLike | None,
    best_five: bool,
    memory: int | str,
) -> Job:
    result, bad_rows = (None if name is None else Path(name) for name in (output, rejects))
    if result and result.suffix.lower() not in (".parquet", ".csv"):
        raise UsageError(f"the output's name must end in .parquet or .csv, and {output} does not")
    request = request._replace(keeps_others=bool(result or bad_rows))
    return Job(request, result, bad_rows, best_five, _bytes_in(memory))


def _run_with_hint(
    job: Job,
    paths: Paths,
    threads: int | None,
    scheduler: "str | Client | None",
    progress: Progress | None,
) -> Summary:
    sources = find_sources(paths)
    try:
        return run(job, sources, threads, scheduler, progress)
    except HandError as error:
        from cardrank.api.hints import with_hint

        raise with_hint(error, sources, job.request) from None


def _bytes_in(size: int | str) -> int:
    """Read a size.

    >>> _bytes_in("256MB"), _bytes_in("1.5 GiB"), _bytes_in(4096)
    (256000000, 1610612736, 4096)
    """
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if not found or not float(found[1]):
        raise UsageError(f"memory is a size such as 256MB or 2GiB, not {size!r}")
    power = " kmgt".index(found[2] or " ")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)
