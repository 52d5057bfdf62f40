"""What a job found. As a mapping, a summary is the object that `--json` prints."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from cardrank.evaluator.tables import ladder
from cardrank.rules.cards import Ints
from cardrank.rules.games import Game


class _AsJson(Mapping[str, Any]):
    _KEYS: ClassVar[tuple[str, ...]]

    def __getitem__(self, key: str) -> Any:
        return {name: getattr(self, name) for name in self._KEYS}[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._KEYS)

    def __len__(self) -> int:
        return len(self._KEYS)


@dataclass(frozen=True, eq=False)
class ScoreSummary(_AsJson):
    _KEYS = ("game", "hands", "rejected", "total_winnings", "categories")

    game: str
    hands: int
    rejected: int
    total_winnings: int | None
    """None without bids."""
    categories: dict[str, int]
    """The number of hands in each category that occurs, lowest first."""
    notes: tuple[str, ...]
    """What was skipped: titles, and other sheets."""


@dataclass(frozen=True, eq=False)
class ShowdownSummary(_AsJson):
    _KEYS = ("game", "deals", "rejected", "wins", "ties", "pot_shares")

    game: str
    deals: int
    rejected: int
    wins: list[int]
    """Whole pots, by seat."""
    ties: int
    """Split pots."""
    pot_shares: list[float]
    categories: dict[str, int]
    """Over the hands of all seats."""
    notes: tuple[str, ...]


Summary = ScoreSummary | ShowdownSummary


def category_counts(counts_by_strength: Ints, game: Game) -> dict[str, int]:
    category = ladder(game).category
    starts = np.append(0, np.flatnonzero(category[1:] != category[:-1]) + 1)
    counts = dict(zip(category[starts], np.add.reduceat(counts_by_strength, starts), strict=True))
    return {game.order[index]: int(counts[index]) for index in sorted(counts) if counts[index]}
