"""What each command does with its arguments."""

import json
import sys
from argparse import Namespace
from contextlib import ExitStack, nullcontext, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from cardrank.api.files import run_on_files
from cardrank.cli import report
from cardrank.cli.flags import as_flag
from cardrank.cli.progress import ProgressBar
from cardrank.engine.file_jobs import Drawing, RunOptions
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming
from cardrank.layout.requests import ColumnOptions
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import Operation
from cardrank.operations.score import Score, ScoreWithin
from cardrank.rules.games import Game, find_game
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import Staging, misnamed, open_output

_NOT_DEALT = (".gz", ".bz2", ".zst", ".xlsx", ".json", ".jsonl")


def games(arguments: Namespace) -> None:
    print(report.games())


def score(arguments: Namespace) -> None:
    operation = (ScoreWithin if arguments.by else Score)(
        _hand_columns(arguments), arguments.bid != "", arguments.ties, arguments.order
    )
    _job(operation, arguments, bid=arguments.bid, decimal=arguments.decimal)


def showdown(arguments: Namespace) -> None:
    from cardrank.operations.showdown import Showdown

    _job(Showdown(_hand_columns(arguments), arguments.seat_size), arguments)


def equity(arguments: Namespace) -> None:
    from cardrank.operations.chances import Equity

    operation = Equity(
        _hand_columns(arguments), arguments.seat_size, arguments.samples, arguments.seed
    )
    _job(operation, arguments, dead=arguments.dead)


def compare(arguments: Namespace) -> None:
    from cardrank.cli import comparison

    comparison.compare(arguments)


def _job(operation: Operation[Any], arguments: Namespace, **named_too: Any) -> None:
    named = ColumnOptions.of(
        arguments.notation,
        sheet=arguments.sheet,
        by=arguments.by,
        hand=arguments.hand,
        board=arguments.board,
        **named_too,
    )
    drawing = _drawing(Path(arguments.plot)) if arguments.plot else None
    with ProgressBar() as bar:
        setting = RunOptions.of(
            arguments.output,
            arguments.rejects,
            arguments.threads,
            arguments.scheduler,
            bar.show,
            drawing,
        )
        try:
            summary = run_on_files(
                operation,
                arguments.paths,
                named,
                setting,
                arguments.memory,
                arguments.errors,
                as_flag,
            )
        except BrokenPipeError:  # Only a reader of standard output may leave early without harm.
            if arguments.output == "-" and not (arguments.rejects or arguments.plot):
                raise
            raise OSError("an output's pipe was closed before the job was done") from None
    for note in summary.notes:
        print(f"cardrank: {note}", file=sys.stderr)
    with redirect_stdout(sys.stderr) if arguments.output == "-" else nullcontext():
        output = None if arguments.output == "-" else arguments.output
        print(
            json.dumps(dict(summary))
            if arguments.json
            else report.summary(summary, output, arguments.rejects)
        )


def _hand_columns(arguments: Namespace) -> HandColumns:
    for name in ("best_five", "describe"):
        if getattr(arguments, name) and not arguments.output:
            note = f"{as_flag(name, '')} adds a column, which has nowhere to go without -o"
            print(f"cardrank: {note}", file=sys.stderr)
    return HandColumns(_game(arguments), arguments.best_five, arguments.describe, arguments.street)


def _game(arguments: Namespace) -> Game:
    game = find_game(arguments.game)
    return replace(
        game,
        wheel=game.wheel and not arguments.no_wheel,
        trips_beat_straight=game.trips_beat_straight or arguments.trips_beat_straight,
    )


def _drawing(name: Path) -> Drawing:
    if name.suffix.lower() not in (".png", ".svg"):
        raise UsageError(f"the plot's name must end in .png or .svg, and {name} does not")
    try:
        from cardrank.cli.plot import draw
    except ImportError as error:
        raise UsageError(f"--plot needs the extra cardrank[plot] ({error})") from None
    return name, lambda summary, path: draw(summary).savefig(path, format=name.suffix[1:].lower())


def deal(arguments: Namespace) -> None:
    from cardrank.rules.shuffling import Dealer
    from cardrank.writing.lines import plain_lines

    game = find_game(arguments.game)
    dealer = Dealer(game, arguments.rows, arguments.seats, arguments.seat_size, arguments.seed)
    blocks = dealer.blocks()
    name = None if arguments.output in (None, "-") else Path(arguments.output)
    suffix = name.suffix.lower() if name else ""
    if suffix in _NOT_DEALT:
        raise UsageError(f"deal writes .parquet, .csv or plain text, not {suffix}")
    with exiting_on_termination(), Staging() as staging, Threads() as threads, ExitStack() as stack:
        if name and suffix in (".parquet", ".csv"):
            from cardrank.api.dealing import DEALT_KINDS, dealt_table
            from cardrank.writing.table_files import TableWriter

            writer = stack.enter_context(TableWriter(staging.output(name), name, DEALT_KINDS))
            for table in threads.map(lambda at: dealt_table(dealer, at), blocks):
                writer.write(table)
        else:
            for note in misnamed(name, "text"):
                print(f"cardrank: {note}", file=sys.stderr)
            stack.enter_context(naming(name or "standard output"))
            file = (
                stack.enter_context(open_output(staging.output(name)))
                if name
                else sys.stdout.buffer
            )
            file.writelines(threads.map(lambda at: plain_lines(*dealer.deal(at), game), blocks))
