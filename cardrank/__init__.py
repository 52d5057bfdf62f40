"""A vectorised batch scorer for card hands: a table in, a ranked table out."""

from importlib import import_module
from typing import TYPE_CHECKING

from cardrank.version import VERSION

if TYPE_CHECKING:
    from cardrank.api.equity_array import equity_array
    from cardrank.api.files import equity_file, odds_file, players_file, score_file, showdown_file
    from cardrank.api.frames import (
        deal,
        decode,
        encode,
        equity,
        evaluate,
        expand_range,
        odds,
        players,
        rank,
        read_hands,
        showdown,
        strength_table,
        total_winnings,
    )
    from cardrank.api.matrices import strength
    from cardrank.errors import HandError, UsageError
    from cardrank.operations.accounts import PlayersSummary
    from cardrank.operations.equity.operation import EquitySummary
    from cardrank.operations.odds import OddsSummary
    from cardrank.operations.score import ScoreSummary
    from cardrank.operations.showdown import ShowdownSummary
    from cardrank.rules.cards import NO_CARD
    from cardrank.rules.games import GAMES, Game

__version__ = VERSION
__all__ = [
    "GAMES",
    "NO_CARD",
    "EquitySummary",
    "Game",
    "HandError",
    "OddsSummary",
    "PlayersSummary",
    "ScoreSummary",
    "ShowdownSummary",
    "UsageError",
    "deal",
    "decode",
    "encode",
    "equity",
    "equity_array",
    "equity_file",
    "evaluate",
    "expand_range",
    "odds",
    "odds_file",
    "players",
    "players_file",
    "rank",
    "read_hands",
    "score_file",
    "showdown",
    "showdown_file",
    "strength",
    "strength_table",
    "total_winnings",
]

# Importing pandas takes longer than scoring a million hands, so each name loads on first use.
# lazy_loader would do this, but its own imports would be paid for by every command.
_MODULES = {
    "errors": ["HandError", "UsageError"],
    "rules.cards": ["NO_CARD"],
    "rules.games": ["GAMES", "Game"],
    "operations.score": ["ScoreSummary"],
    "operations.showdown": ["ShowdownSummary"],
    "operations.equity.operation": ["EquitySummary"],
    "operations.accounts": ["PlayersSummary"],
    "operations.odds": ["OddsSummary"],
    "api.equity_array": ["equity_array"],
    "api.matrices": ["strength"],
    "api.files": ["equity_file", "odds_file", "players_file", "score_file", "showdown_file"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'cardrank' has no attribute {name!r}")
        module = next((each for each, names in _MODULES.items() if name in names), "api.frames")
        globals()[name] = getattr(import_module(f"cardrank.{module}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
