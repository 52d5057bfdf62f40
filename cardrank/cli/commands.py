"""What each command does with its arguments."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cardrank.api.files import net_plot, require_plotting, run_on_files
from cardrank.api.game_options import GameOptions
from cardrank.cli import report
from cardrank.cli.flags import as_flag
from cardrank.cli.progress import ProgressBar
from cardrank.engine.file_jobs import Plot, RunOptions
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming
from cardrank.layout.requests import ColumnOptions
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import Operation
from cardrank.operations.score import Score
from cardrank.rules.games import ChosenGame, find_game
from cardrank.writing.descriptors import STANDARD_OUTPUT, open_output
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import Staging, misnamed

_NOT_DEALT = (".gz", ".bz2", ".zst", ".xlsx", ".json", ".jsonl")


def games(arguments: Namespace) -> None:
    print(report.games())


def score(arguments: Namespace) -> None:
    ask = partial(
        Score,
        reads_bids=arguments.bid != "",
        ties=arguments.ties,
        order=arguments.order,
        top=arguments.top,
    )
    _job(ask, arguments, bid=arguments.bid, decimal=arguments.decimal)


def showdown(arguments: Namespace) -> None:
    from cardrank.operations.showdown import Showdown

    _job(partial(Showdown, seat_size=arguments.seat_size), arguments)


def equity(arguments: Namespace) -> None:
    from cardrank.operations.equity.operation import Equity

    ask = partial(
        Equity,
        seat_size=arguments.seat_size,
        samples=arguments.samples,
        seed=arguments.seed,
        opponents=arguments.opponents,
    )
    _job(ask, arguments, dead=arguments.dead)


def odds(arguments: Namespace) -> None:
    from cardrank.operations.odds import Odds

    ask = partial(
        Odds, seat_size=arguments.seat_size, samples=arguments.samples, seed=arguments.seed
    )
    _job(ask, arguments, dead=arguments.dead)


def players(arguments: Namespace) -> None:
    from cardrank.operations.players import Players

    plot = net_plot(Path(arguments.plot)) if arguments.plot else None
    _run(lambda chosen: Players(chosen, arguments.player), ColumnOptions(), plot, arguments)


def compare(arguments: Namespace) -> None:
    from cardrank.cli.compare import compare

    compare(arguments)


def _job(
    ask: Callable[[HandColumns], Operation[Any]], arguments: Namespace, **more_columns: Any
) -> None:
    """Run a command that reads tables, with the columns that its flags name."""
    columns = ColumnOptions.of(
        arguments.notation,
        sheet=arguments.sheet,
        by=arguments.by,
        hand=arguments.hand,
        board=arguments.board,
        **more_columns,
    )
    plot = _summary_plot(Path(arguments.plot)) if arguments.plot else None
    extras = {"best_five": arguments.best_five, "describe": arguments.describe}
    has_rows = arguments.output or getattr(arguments, "top", None)
    notes = [
        f"{as_flag(name, '')} adds a column, which has nowhere to go without -o"
        for name, is_wanted in extras.items()
        if is_wanted and not has_rows
    ]

    def operation(chosen: ChosenGame) -> Operation[Any]:
        return ask(HandColumns(*chosen, street=arguments.street, **extras))

    _run(operation, columns, plot, arguments, notes)


def _run(
    ask: Callable[[ChosenGame], Operation[Any]],
    columns: ColumnOptions,
    plot: Plot | None,
    arguments: Namespace,
    notes: Sequence[str] = (),
) -> None:
    """Run a job on files, and print its notes and its summary."""
    outputs = [name for name in (arguments.output, arguments.rejects, arguments.plot) if name]
    with ProgressBar() as bar:
        options = RunOptions.of(
            arguments.output,
            arguments.rejects,
            arguments.threads,
            arguments.scheduler,
            bar.show,
            arguments.origin,
            getattr(arguments, "top", None),
        )
        try:
            summary = run_on_files(
                ask,
                GameOptions(
                    arguments.game,
                    arguments.default_game,
                    arguments.no_wheel,
                    arguments.trips_beat_straight,
                ),
                arguments.paths,
                columns,
                options._replace(plot=plot),
                memory=arguments.memory,
                errors=arguments.errors,
                wording=as_flag,
            )
        except BrokenPipeError:  # The reader may leave early without harm, if nothing else is lost.
            if arguments.output == "-" and len(outputs) == 1:
                raise
            raise OSError("an output's pipe was closed before the job was done") from None
    summary = replace(summary, notes=(*notes, *summary.notes))
    for note in summary.notes:
        print(f"cardrank: {note}", file=sys.stderr)
    with redirect_stdout(sys.stderr) if "-" in outputs else nullcontext():
        if arguments.json:
            print(report.as_json(summary))
        else:
            print(report.summary(summary, arguments.output, arguments.rejects))


def _summary_plot(name: Path) -> Plot:
    picture_format = require_plotting(name)
    from cardrank.cli.plot import draw

    return Plot(name, lambda summary, _, path: draw(summary).savefig(path, format=picture_format))


def deal(arguments: Namespace) -> None:
    from cardrank.rules.dealer import Dealer

    game = find_game(arguments.game)
    dealer = Dealer(game, arguments.rows, arguments.seats, arguments.seat_size, arguments.seed)
    name = STANDARD_OUTPUT if arguments.output in (None, "-") else Path(arguments.output)
    suffix = name.suffix.lower()
    if suffix in _NOT_DEALT:
        raise UsageError(f"deal writes .parquet, .csv or plain text, not {suffix}")
    with exiting_on_termination(), Staging() as staging, Threads() as threads:
        if suffix in (".parquet", ".csv"):
            from cardrank.api.dealing import dealt_columns, dealt_tables
            from cardrank.writing.table_files import TableWriter

            columns = dealt_columns(dealer)
            with TableWriter(staging.output(name), name, columns.schema, columns.kinds) as writer:
                for table in dealt_tables(dealer, threads):
                    writer.write(table)
        else:
            from cardrank.writing.lines import plain_lines

            for note in misnamed(name, "text"):
                print(f"cardrank: {note}", file=sys.stderr)
            blocks = threads.map(lambda at: plain_lines(*dealer.deal(at), game), dealer.blocks())
            shown_name = "standard output" if name == STANDARD_OUTPUT else name
            with naming(shown_name), open_output(staging.output(name)) as file:
                file.writelines(blocks)
