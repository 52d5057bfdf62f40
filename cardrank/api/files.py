"""The commands as functions: whole files, in blocks, on threads or on a Dask cluster."""

import os
from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, Unpack, cast

from cardrank.api.file_runs import run_on_files
from cardrank.api.keywords import (
    JobKeywords,
    TableJobKeywords,
    accepted_keywords,
    checking_keywords,
    column_options,
)
from cardrank.api.stored_options import StoredInput
from cardrank.errors import Wording, as_keyword
from cardrank.layout.requests import ColumnNames, ColumnOptions, Mark
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.ranking import Ties
from cardrank.operations.score import Order, Score, ScoreSummary
from cardrank.reading.listing.inputs import Paths
from cardrank.rules.choosing import GameLike
from cardrank.storage import without_secrets

if TYPE_CHECKING:
    from cardrank.histories.accounts import PlayersSummary
    from cardrank.operations.equity.operation import EquitySummary
    from cardrank.operations.odds import OddsSummary
    from cardrank.operations.showdown import ShowdownSummary

P = ParamSpec("P")
R = TypeVar("R")
_ACCEPTED: dict[str, set[str]] = {}  # The keywords of each function, by its name.


class _PythonCall:
    """The `Caller` of a job that a Python program started."""

    def __init__(self, arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> None:
        self.wording: Wording = as_keyword
        self._given = dict(zip(("paths", "game"), arguments, strict=False)) | dict(keywords)

    def with_changes(self, command: str, options: Mapping[str, Any]) -> str | None:
        changed = self._given | dict(options)
        keywords = {name: value for name, value in changed.items() if value is not None}
        if not keywords.keys() <= _ACCEPTED[f"{command}_file"]:
            return None
        paths = _as_code(keywords.pop("paths"))
        if "storage_options" in keywords:  # They may hold secrets.
            keywords["storage_options"] = ...
        others = (f"{name}={_as_code(value)}" for name, value in keywords.items())
        return f"cardrank.{command}_file({', '.join([paths, *others])})"


def _as_code(value: Any) -> str:
    """A value as a program would write it, or `...` for an object such as an open file."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_code, value))}]"
    if isinstance(value, str | os.PathLike):
        return repr(without_secrets(os.fspath(value)))
    return repr(value) if isinstance(value, int | dict | range) else "..."


def _command(function: Callable[P, R]) -> Callable[P, R]:
    """Make a function check its keywords, and remember its call for any hint that it gives."""
    _ACCEPTED[function.__name__] = accepted_keywords(function)
    checked = checking_keywords(function)

    @wraps(function)
    def remembering(*arguments: P.args, **keywords: P.kwargs) -> R:
        keywords.setdefault("caller", _PythonCall(arguments, keywords))
        return checked(*arguments, **keywords)

    return remembering


@_command
def score_file(
    paths: Paths,
    game: GameLike | None = None,
    *,
    ties: Ties | str | None = None,
    order: Order | str = "rank",
    top: int | None = None,
    by: ColumnNames = None,
    totals: ColumnNames = None,
    bid: str | int | None = None,
    decimal: Mark | None = None,
    expected: bool = False,
    best_five: bool = False,
    describe: bool = False,
    **keywords: Unpack[TableJobKeywords],
) -> ScoreSummary:
    """Rank files with a hand in each row, as `cardrank score` does. Each flag is a keyword.

    Several paths are one input, and `-` is standard input. A bad row raises HandError, unless
    `rejects` names a file to list such rows in. Outputs appear only if the job succeeds.
    """
    columns = column_options(keywords, bid=bid, decimal=decimal, by=by, totals=totals)

    def ask(stored: StoredInput) -> tuple[Score, ColumnOptions]:
        hand_columns = HandColumns(
            *stored.game(game, "camel", keywords),
            best_five=best_five,
            describe=describe,
            street=keywords.get("street"),
        )
        rule = stored.ties() if ties is None else ties
        score = Score(
            hand_columns, reads_bids=bid != "", ties=rule, order=order, top=top, expected=expected
        )
        return score, stored.with_key(columns, by, of_score=True)

    return cast(ScoreSummary, run_on_files(ask, paths, game, keywords))


@_command
def showdown_file(
    paths: Paths,
    game: GameLike | None = None,
    *,
    seat_size: int | None = None,
    by: ColumnNames = None,
    totals: ColumnNames = None,
    best_five: bool = False,
    describe: bool = False,
    **keywords: Unpack[TableJobKeywords],
) -> "ShowdownSummary":
    """Settle files with 2 to 10 hands in each row, as `cardrank showdown` does.

    The arguments that it shares with `score_file` mean the same.
    """
    from cardrank.operations.showdown import Showdown

    columns = column_options(keywords, by=by, totals=totals)

    def ask(stored: StoredInput) -> tuple[Showdown, ColumnOptions]:
        hand_columns = HandColumns(
            *stored.game(game, "poker", keywords),
            best_five=best_five,
            describe=describe,
            street=keywords.get("street"),
        )
        return Showdown(hand_columns, seat_size), stored.with_key(columns, by, of_score=False)

    return cast("ShowdownSummary", run_on_files(ask, paths, game, keywords, about="deals"))


@_command
def equity_file(
    paths: Paths,
    game: GameLike | None = None,
    *,
    seat_size: int | None = None,
    by: ColumnNames = None,
    totals: ColumnNames = None,
    dead: ColumnNames = None,
    samples: int | None = None,
    seed: int | None = None,
    opponents: int = 0,
    best_five: bool = False,
    describe: bool = False,
    **keywords: Unpack[TableJobKeywords],
) -> "EquitySummary":
    """Find each seat's equity in files of spots, as `cardrank equity` does.

    The arguments that it shares with `showdown_file` mean the same.
    """
    from cardrank.operations.equity.operation import Equity

    columns = column_options(keywords, dead=dead, by=by, totals=totals)

    def ask(stored: StoredInput) -> tuple[Equity, ColumnOptions]:
        hand_columns = HandColumns(
            *stored.game(game, "holdem", keywords),
            best_five=best_five,
            describe=describe,
            street=keywords.get("street"),
        )
        equity = Equity(hand_columns, seat_size, samples=samples, seed=seed, opponents=opponents)
        return equity, stored.with_key(columns, by, of_score=False)

    return cast("EquitySummary", run_on_files(ask, paths, game, keywords, about="deals"))


@_command
def odds_file(
    paths: Paths,
    game: GameLike | None = None,
    *,
    seat_size: int | None = None,
    dead: ColumnNames = None,
    samples: int | None = None,
    seed: int | None = None,
    **keywords: Unpack[TableJobKeywords],
) -> "OddsSummary":
    """Find each hand's chance of each category in files, as `cardrank odds` does.

    The arguments that it shares with `equity_file` mean the same.
    """
    from cardrank.operations.odds import Odds

    columns = column_options(keywords, dead=dead)

    def ask(stored: StoredInput) -> tuple[Odds, ColumnOptions]:
        chosen = stored.game(game, "holdem", keywords)
        hand_columns = HandColumns(*chosen, street=keywords.get("street"))
        return Odds(hand_columns, seat_size, samples=samples, seed=seed), columns

    return cast("OddsSummary", run_on_files(ask, paths, game, keywords))


@_command
def players_file(
    paths: Paths,
    game: GameLike | None = None,
    *,
    player: str | None = None,
    **keywords: Unpack[JobKeywords],
) -> "PlayersSummary":
    """Total each player's net and expected net in hand histories, as `cardrank players` does.

    `plot` names a picture of the running totals of `player`, by default the one whose histories
    they are. The arguments that it shares with `score_file` mean the same.
    """
    from cardrank.histories.players import Players

    def ask(stored: StoredInput) -> tuple[Players, ColumnOptions]:
        return Players(stored.game(game, "holdem", keywords), featured=player), ColumnOptions()

    return cast("PlayersSummary", run_on_files(ask, paths, game, keywords, about="money"))
