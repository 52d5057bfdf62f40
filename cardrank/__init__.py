"""A vectorised batch scorer for card hands: a table in, a ranked table out."""

from importlib import import_module
from typing import TYPE_CHECKING

from cardrank.version import VERSION

if TYPE_CHECKING:
    from cardrank.api.files import score_file, showdown_file
    from cardrank.api.frames import encode, evaluate, rank, read_hands, showdown, total_winnings
    from cardrank.api.matrices import strength
    from cardrank.errors import HandError
    from cardrank.rules.cards import NO_CARD
    from cardrank.rules.games import GAMES, Game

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
    "GAMES": "rules.games",
    "Game": "rules.games",
    "NO_CARD": "rules.cards",
    "HandError": "errors",
    "strength": "api.matrices",
    "score_file": "api.files",
    "showdown_file": "api.files",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'cardrank' has no attribute {name!r}")
        return getattr(import_module(f"cardrank.{_HOMES.get(name, 'api.frames')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
