"""Runs any operation on files: checks the shared keywords, finds the input and starts the job."""

import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, BinaryIO, Literal, get_args

from cardrank.api.history_input import (
    for_saved_seats,
    has_histories,
    header_with_hand_id,
    labelled_input,
)
from cardrank.api.stored_options import StoredInput
from cardrank.engine.driver import Scan
from cardrank.engine.file_jobs import Plot, RunOptions, execute_job
from cardrank.engine.job import Errors, Job, RejectLimit
from cardrank.engine.store import Budget
from cardrank.errors import HandError, InputError, UsageError, option, require_choice
from cardrank.layout.requests import ColumnOptions
from cardrank.operations.operation import Operation
from cardrank.operations.summaries import Summary
from cardrank.reading.listing.inputs import Paths
from cardrank.rules.choosing import GameLike, find_game
from cardrank.storage import Locator
from cardrank.storage.locations import Location
from cardrank.writing.descriptors import STANDARD_OUTPUT
from cardrank.writing.signals import exiting_on_termination

DEFAULT_MEMORY = "1GB"


def run_on_files(
    ask: Callable[[StoredInput], tuple[Operation[Any], ColumnOptions]],
    paths: Paths,
    game: GameLike | None,
    keywords: Mapping[str, Any],
    about: Literal["hands", "deals", "money"] = "hands",
) -> Summary:
    """`ask` makes the operation, once it is known what the input says about its own game."""
    errors = keywords.get("errors", "raise")
    require_choice("errors", errors, get_args(Errors))
    memory = keywords.get("memory", DEFAULT_MEMORY)
    budget = memory if isinstance(memory, Budget) else Budget(_bytes_in(memory))
    options = _run_options(keywords)
    on_bad_rows: Any = "reject" if options.rejects and errors == "raise" else errors
    max_rejects = _reject_limit(keywords.get("max_rejects"), stops_at_first=on_bad_rows == "raise")

    def job_for(stored: StoredInput) -> Job:
        operation, columns = ask(stored)
        writes = bool(options.output) or operation.lists_rows
        return Job(
            operation,
            columns,
            on_bad_rows,
            keeps_rows=writes,
            keeps_others=writes,
            adds_origin=keywords.get("origin", False),
            max_rejects=max_rejects,
            budget=budget,
            wording=keywords["caller"].wording,
        )

    if game is not None:
        ask(StoredInput())  # A mistake in the options need not wait for a pipe to fill.
    with exiting_on_termination(), labelled_input(paths, keywords) as found:
        if about == "money" or has_histories(found, game, is_about_deals=about == "deals"):
            from cardrank.histories.jobs import Question, run_on_histories

            question = Question(
                lambda played: job_for(StoredInput(game_played=played)),
                game=None if game is None else find_game(game).name,
                is_about_money=about == "money",
                stops_at_bad_rows=on_bad_rows == "raise",
                budget=budget,
            )
            with found.advising_to_exclude():
                return run_on_histories(question, found, options)
        stored = StoredInput(found.sources)
        job = job_for(stored)
        if about == "deals":
            job = for_saved_seats(job, header_with_hand_id(found.sources[0], job)) or job
        try:
            return execute_job(job, found, options)
        except (HandError, InputError) as error:
            from cardrank.api.hints import with_advice

            raise with_advice(stored.explaining(error), found, job, keywords["caller"]) from None


def _reject_limit(given: object, stops_at_first: bool) -> RejectLimit | None:
    if given is not None and stops_at_first:
        needs = f"{option('rejects', 'bad.csv')} or {option('errors', 'coerce')}"
        raise UsageError(
            f"{option('max_rejects')} needs {needs}, or the first bad row stops the job"
        )
    return None if given is None else RejectLimit.of(given)


def _run_options(keywords: Mapping[str, Any]) -> RunOptions:
    output, rejects, plot = map(keywords.get, ("output", "rejects", "plot"))
    if output == rejects == "-":
        raise UsageError("standard output takes the result or the rejected rows, but not both")
    locate = Locator(keywords.get("storage_options"))
    result, rejected = (
        None if name is None else locate(STANDARD_OUTPUT if name == "-" else name)
        for name in (output, rejects)
    )
    if result and output != "-" and result.suffix not in (".parquet", ".csv"):
        raise UsageError(f"the output's name must end in .parquet or .csv, and {result} does not")
    return RunOptions(
        output=result,
        rejects=rejected,
        threads=keywords.get("threads"),
        scheduler=keywords.get("scheduler"),
        progress=keywords.get("progress"),
        plot=None if plot is None else _summary_plot(locate(plot)),
        force=keywords.get("force", False),
    )


def require_plottable(location: Location) -> None:
    if location.suffix not in (".png", ".svg"):
        raise UsageError(f"the plot's name must end in .png or .svg, and {location} does not")
    try:
        import_module("matplotlib")
    except ImportError as error:
        raise UsageError(f"{option('plot')} needs the extra cardrank[plot] ({error})") from None


def _summary_plot(location: Location) -> Plot:
    require_plottable(location)

    def draw(summary: Summary, _: Scan, file: BinaryIO) -> None:
        from cardrank.api.plot import figure_of

        figure_of(summary).savefig(file, format=location.suffix[1:])

    return Plot(location, draw)


def _bytes_in(size: int | str) -> int:
    """The bytes in a size such as the `memory` option takes.

    >>> _bytes_in("256MB"), _bytes_in("1.5 GiB"), _bytes_in(4096)
    (256000000, 1610612736, 4096)
    """
    found = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if not found or not float(found[1]):
        raise UsageError(f"memory is a size such as 256MB or 2GiB, not {size!r}")
    number, prefix, is_binary = found.groups()
    power = " kmgt".index(prefix or " ")
    return int(float(number) * (1024 if is_binary else 1000) ** power)
