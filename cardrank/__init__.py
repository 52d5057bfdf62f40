"""A vectorised batch scorer for card hands: a table in, a ranked table out."""

from importlib import import_module
from typing import TYPE_CHECKING

from cardrank.version import VERSION

if TYPE_CHECKING:
    from cardrank.cards import NO_CARD
    from cardrank.errors import HandError
    from cardrank.frames import encode, evaluate, rank, read_hands, showdown, total_winnings
    from cardrank.games import GAMES, Game
    from cardrank.jobs import score_file, showdown_file
    from cardrank.matrices import strength

__version__ = VERSION
__all__ = [
    "GAMES",
    "NO_CARD",
    "Game",
    "HandError",
    "encode",
    "evaluate",
    "rank",
    "read_hands",
    "score_file",
    "showdown",
    "showdown_file",
    "strength",
    "total_winnings",
]

# Importing pandas takes longer than scoring a million hands, so names load on first use.
_HOMES = {
    "GAMES": "games",
    "Game": "games",
    "NO_CARD": "cards",
    "HandError": "errors",
    "strength": "matrices",
    "score_file": "jobs",
    "showdown_file": "jobs",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'cardrank' has no attribute {name!r}")
        return getattr(import_module(f"cardrank.{_HOMES.get(name, 'frames')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
