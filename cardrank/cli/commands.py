"""What each command does with its arguments."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from cardrank.api.files import score_file, showdown_file
from cardrank.cli import report
from cardrank.cli.progress import ProgressBar
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError
from cardrank.operations.summaries import Summary
from cardrank.reading.sources import find_sources
from cardrank.rules.games import Game, find_game, find_seat_size
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import Staging

_NOT_DEALT = (".gz", ".bz2", ".zst", ".xlsx", ".json", ".jsonl")


def run(arguments: Namespace) -> None:
    if arguments.command == "games":
        print(report.games())
        return
    with exiting_on_termination():
        _deal(arguments) if arguments.command == "deal" else _job(arguments)


def _job(arguments: Namespace) -> None:
    options = vars(arguments).copy()
    for own in ("command", "json", "plot", "no_wheel", "trips_beat_straight"):
        del options[own]
    options["game"] = _game(arguments)
    job = score_file if arguments.command == "score" else showdown_file
    with ExitStack() as stack:
        plot = _prepare_plot(arguments, stack) if arguments.plot else None
        try:
            summary: Summary = job(**options, progress=stack.enter_context(ProgressBar()).show)
        except BrokenPipeError:  # Only a reader of the summary may leave early without harm.
            raise OSError("an output's pipe was closed before the job was done") from None
        if plot:
            plot(summary)
    for note in summary.notes:
        print(f"cardrank: {note}", file=sys.stderr)
    if arguments.json:
        import json

        print(json.dumps(dict(summary)))
    else:
        print(report.summary(summary, arguments.output, arguments.rejects))


def _game(arguments: Namespace) -> Game:
    game = find_game(arguments.game)
    return replace(
        game,
        wheel=game.wheel and not arguments.no_wheel,
        trips_beat_straight=game.trips_beat_straight or arguments.trips_beat_straight,
    )


def _prepare_plot(arguments: Namespace, stack: ExitStack) -> Callable[[Summary], None]:
    """Find out before the job, not after it, whether the picture can be written."""
    name = Path(arguments.plot)
    if name.suffix.lower() not in (".png", ".svg"):
        raise UsageError(f"the plot's name must end in .png or .svg, and {name} does not")
    try:
        from cardrank.cli.plot import draw
    except ImportError as error:
        raise UsageError(f"--plot needs the extra cardrank[plot] ({error})") from None
    staging = stack.enter_context(Staging(source.path for source in find_sources(arguments.paths)))
    staged = staging.output(name)
    return lambda summary: draw(summary).savefig(staged, format=name.suffix[1:].lower())


def _deal(arguments: Namespace) -> None:
    from cardrank.rules.shuffling import Dealer
    from cardrank.writing.lines import plain_lines

    game = find_game(arguments.game)
    seed = int.from_bytes(os.urandom(16)) if arguments.seed is None else arguments.seed
    seat_size = find_seat_size(game, arguments.seat_size)
    dealer = Dealer(game, arguments.rows, arguments.seats, seat_size, seed)
    blocks = dealer.blocks()
    name = None if arguments.output in (None, "-") else Path(arguments.output)
    suffix = name.suffix.lower() if name else ""
    if suffix in _NOT_DEALT:
        raise UsageError(f"deal writes .parquet, .csv or plain text, not {suffix}")
    with Staging() as staging, Threads() as threads, ExitStack() as stack:
        if name and suffix in (".parquet", ".csv"):
            import pyarrow as pa

            from cardrank.engine.results import input_columns
            from cardrank.writing.table_files import TableWriter

            writer = stack.enter_context(TableWriter(staging.output(name), suffix))
            for columns in threads.map(lambda at: input_columns(*dealer.deal(at), game), blocks):
                writer.write(pa.Table.from_arrays(list(columns.values()), list(columns)))
        else:
            file = (
                stack.enter_context(staging.output(name).open("wb")) if name else sys.stdout.buffer
            )
            for lines in threads.map(lambda at: plain_lines(*dealer.deal(at), game.suited), blocks):
                file.write(lines)
