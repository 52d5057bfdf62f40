"""Whole files, in blocks: on threads, or the same functions on a Dask cluster."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from cardrank.api.game_options import GameOptions
from cardrank.engine.driver import Scan
from cardrank.engine.file_jobs import Plot, Progress, RunOptions, execute_job
from cardrank.engine.job import Errors, Job
from cardrank.engine.store import Budget
from cardrank.errors import HandError, UsageError, Wording, as_keyword, option, require_choice
from cardrank.layout.requests import ColumnNames, ColumnOptions, Mark, Notation
from cardrank.operations.hand_columns import HandColumns, Street
from cardrank.operations.operation import Operation
from cardrank.operations.ranking import Ties
from cardrank.operations.score import Order, Score, ScoreSummary
from cardrank.operations.summaries import Summary
from cardrank.reading.listing.inputs import PathLike, Paths, found_input
from cardrank.rules.games import ChosenGame, Game
from cardrank.writing.signals import exiting_on_termination

if TYPE_CHECKING:
    from distributed import Client

    from cardrank.operations.accounts import PlayersSummary
    from cardrank.operations.equity.operation import EquitySummary
    from cardrank.operations.odds import OddsSummary
    from cardrank.operations.showdown import ShowdownSummary

DEFAULT_MEMORY = "1GB"
_MEMORY_FOR_HISTORIES = 200_000_000


def score_file(
    paths: Paths,
    game: str | Game | None = None,
    *,
    output: PathLike | None = None,
    ties: Ties | str = "first",
    order: Order | str = "rank",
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
    decimal: Mark | None = None,
    sheet: str | None = None,
    describe: bool = False,
    by: ColumnNames = None,
    street: Street | None = None,
    errors: Errors = "raise",
    origin: bool = False,
    top: int | None = None,
) -> ScoreSummary:
    """Rank files with a hand in each row, as `cardrank score` does.

    Several paths are one input, and `-` is standard input. A bad row raises HandError, unless
    `rejects` names a file to list such rows in. Outputs appear only if the job succeeds.
    """
    columns = ColumnOptions.of(
        notation, hand=hand, board=board, bid=bid, decimal=decimal, sheet=sheet, by=by
    )

    def ask(chosen: ChosenGame) -> Score:
        hand_columns = HandColumns(*chosen, best_five=best_five, describe=describe, street=street)
        return Score(hand_columns, reads_bids=bid != "", ties=ties, order=order, top=top)

    options = RunOptions.of(output, rejects, threads, scheduler, progress, origin, top)
    summary = run_on_files(ask, GameOptions(game, "camel"), paths, columns, options, memory, errors)
    return cast(ScoreSummary, summary)


def showdown_file(
    paths: Paths,
    game: str | Game | None = None,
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
    sheet: str | None = None,
    describe: bool = False,
    by: ColumnNames = None,
    street: Street | None = None,
    errors: Errors = "raise",
    origin: bool = False,
) -> "ShowdownSummary":
    """Settle files with 2 to 10 hands in each row, as `cardrank showdown` does.

    The arguments that it shares with `score_file` mean the same.
    """
    from cardrank.operations.showdown import Showdown

    def ask(chosen: ChosenGame) -> Showdown:
        hand_columns = HandColumns(*chosen, best_five=best_five, describe=describe, street=street)
        return Showdown(hand_columns, seat_size)

    columns = ColumnOptions.of(notation, hand=hand, board=board, sheet=sheet, by=by)
    options = RunOptions.of(output, rejects, threads, scheduler, progress, origin)
    summary = run_on_files(ask, GameOptions(game, "poker"), paths, columns, options, memory, errors)
    return cast("ShowdownSummary", summary)


def equity_file(
    paths: Paths,
    game: str | Game | None = None,
    *,
    output: PathLike | None = None,
    seat_size: int | None = None,
    hand: ColumnNames = None,
    board: ColumnNames = None,
    dead: ColumnNames = None,
    samples: int | None = None,
    seed: int | None = None,
    notation: Notation = "auto",
    best_five: bool = False,
    rejects: PathLike | None = None,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    scheduler: "str | Client | None" = None,
    progress: Progress | None = None,
    sheet: str | None = None,
    describe: bool = False,
    by: ColumnNames = None,
    street: Street | None = None,
    errors: Errors = "raise",
    opponents: int = 0,
    origin: bool = False,
) -> "EquitySummary":
    """Find each seat's equity in files of spots, as `cardrank equity` does.

    The arguments that it shares with `showdown_file` mean the same.
    """
    from cardrank.operations.equity.operation import Equity

    def ask(chosen: ChosenGame) -> Equity:
        hand_columns = HandColumns(*chosen, best_five=best_five, describe=describe, street=street)
        return Equity(hand_columns, seat_size, samples=samples, seed=seed, opponents=opponents)

    columns = ColumnOptions.of(notation, hand=hand, board=board, dead=dead, sheet=sheet, by=by)
    options = RunOptions.of(output, rejects, threads, scheduler, progress, origin)
    summary = run_on_files(
        ask, GameOptions(game, "holdem"), paths, columns, options, memory, errors
    )
    return cast("EquitySummary", summary)


def odds_file(
    paths: Paths,
    game: str | Game | None = None,
    *,
    output: PathLike | None = None,
    seat_size: int | None = None,
    hand: ColumnNames = None,
    board: ColumnNames = None,
    dead: ColumnNames = None,
    samples: int | None = None,
    seed: int | None = None,
    notation: Notation = "auto",
    rejects: PathLike | None = None,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    scheduler: "str | Client | None" = None,
    progress: Progress | None = None,
    sheet: str | None = None,
    street: Street | None = None,
    errors: Errors = "raise",
    origin: bool = False,
) -> "OddsSummary":
    """Find each hand's chance of each category in files, as `cardrank odds` does.

    The arguments that it shares with `equity_file` mean the same.
    """
    from cardrank.operations.odds import Odds

    def ask(chosen: ChosenGame) -> Odds:
        return Odds(HandColumns(*chosen, street=street), seat_size, samples=samples, seed=seed)

    columns = ColumnOptions.of(notation, hand=hand, board=board, dead=dead, sheet=sheet)
    options = RunOptions.of(output, rejects, threads, scheduler, progress, origin)
    summary = run_on_files(
        ask, GameOptions(game, "holdem"), paths, columns, options, memory, errors
    )
    return cast("OddsSummary", summary)


def players_file(
    paths: Paths,
    game: str | Game | None = None,
    *,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    player: str | None = None,
    rejects: PathLike | None = None,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    scheduler: "str | Client | None" = None,
    progress: Progress | None = None,
    errors: Errors = "raise",
    origin: bool = False,
) -> "PlayersSummary":
    """Total each player's net and expected net in hand histories, as `cardrank players` does.

    `plot` names a picture of the running totals of `player`, by default the one whose histories
    they are. The arguments that it shares with `score_file` mean the same.
    """
    from cardrank.operations.players import Players

    options = RunOptions.of(output, rejects, threads, scheduler, progress, origin)
    options = options._replace(plot=None if plot is None else net_plot(Path(plot)))
    summary = run_on_files(
        lambda chosen: Players(chosen, featured=player),
        GameOptions(game, "holdem"),
        paths,
        ColumnOptions(),
        options,
        memory,
        errors,
    )
    return cast("PlayersSummary", summary)


def net_plot(name: Path) -> Plot:
    """The picture of a player's running net, which is drawn from the rows and not the summary."""
    picture_format = require_plotting(name)
    from cardrank.api.net_plot import draw_net

    def draw(summary: Summary, scan: Scan, path: Path) -> None:
        draw_net(cast("PlayersSummary", summary).featured, scan, path, picture_format)

    return Plot(name, draw, needs_rows=True)


def require_plotting(name: Path) -> str:
    """Check that a picture of this name can be drawn, and return its format."""
    if name.suffix.lower() not in (".png", ".svg"):
        raise UsageError(f"the plot's name must end in .png or .svg, and {name} does not")
    try:
        import_module("matplotlib")
    except ImportError as error:
        raise UsageError(f"{option('plot')} needs the extra cardrank[plot] ({error})") from None
    return name.suffix[1:].lower()


def run_on_files(
    ask: Callable[[ChosenGame], Operation[Any]],
    game: GameOptions,
    paths: Paths,
    columns: ColumnOptions,
    options: RunOptions,
    memory: int | str | Budget,
    errors: Errors = "raise",
    wording: Wording = as_keyword,
) -> Summary:
    """Run any operation on files. `ask` makes it, once a look at them has settled the game.

    `wording` spells the options that a message names.
    """
    require_choice("errors", errors, get_args(Errors))
    budget = memory if isinstance(memory, Budget) else Budget(_bytes_in(memory))
    writes = bool(options.output) or options.lists_rows
    if game.given is not None:
        ask(game.settled())  # A mistake in the options need not wait for a pipe to fill.
    with exiting_on_termination(), found_input(paths) as found:
        operation = ask(game.settled(found.sources))
        comes_in_groups = operation.needs_groups or found.comes_in_groups
        if comes_in_groups:  # Beside the time that a replay takes, spilling early costs nothing.
            budget = budget._replace(memory=min(budget.memory, _MEMORY_FOR_HISTORIES))
        job = Job(
            operation,
            columns.with_file_as_a_column() if options.adds_origin else columns,
            "reject" if options.rejects and errors == "raise" else errors,
            keeps_rows=writes or bool(options.plot and options.plot.needs_rows),
            keeps_others=writes,
            adds_origin=options.adds_origin,
            comes_in_groups=comes_in_groups,
            budget=budget,
            wording=wording,
        )
        try:
            return execute_job(job, found, options)
        except HandError as error:
            from cardrank.api.hints import with_hint

            raise with_hint(error, found.sources, job) from None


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
