"""What a job found. As a mapping, a summary is the object that `--json` prints."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar


@dataclass(frozen=True, eq=False)
class Summary(Mapping[str, Any]):
    """The methods are what the command line shows of it."""

    _KEYS: ClassVar[tuple[str, ...]] = ()
    game: str
    rejected: int
    notes: tuple[str, ...]
    """What was skipped or assumed."""
    rows: int = field(default=0, kw_only=True, repr=False)
    """All that were read. Where a deal has several, more than those scored and rejected."""

    def scored(self) -> tuple[int, str]:
        """How many, and of what."""
        return self[self._KEYS[1]], self._KEYS[1].removesuffix("s")

    def answer(self) -> str | None:
        """Without thousands separators, so that it can be pasted."""
        return None

    def by_seat(self) -> dict[str, float]:
        return {}

    def by_category(self) -> dict[str, int]:
        return dict(getattr(self, "categories", {}))

    def __getitem__(self, key: str) -> Any:
        return {name: getattr(self, name) for name in self._KEYS}[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._KEYS)

    def __len__(self) -> int:
        return len(self._KEYS)


@dataclass(frozen=True, eq=False)
class ScoreSummary(Summary):
    _KEYS = ("game", "hands", "rejected", "total_winnings", "categories")

    hands: int
    total_winnings: int | None
    """None without bids."""
    categories: dict[str, int]
    """The number of hands in each category that occurs, lowest first."""

    def answer(self) -> str | None:
        return None if self.total_winnings is None else f"Total winnings: {self.total_winnings}"


@dataclass(frozen=True, eq=False)
class ShowdownSummary(Summary):
    _KEYS = ("game", "deals", "rejected", "wins", "ties", "pot_shares")

    deals: int
    wins: list[int]
    """Whole pots, by seat."""
    ties: int
    """Split pots."""
    pot_shares: list[float]
    categories: dict[str, int]
    """Over the hands of all seats."""

    def answer(self) -> str | None:
        wins = ", ".join(map(str, self.wins))
        return f"Wins by seat: {wins}; split pots: {self.ties}" if wins else None

    def by_seat(self) -> dict[str, float]:
        wins: dict[str, float] = {f"seat {seat}": won for seat, won in enumerate(self.wins, 1)}
        return wins | {"split": self.ties} if wins else {}


@dataclass(frozen=True, eq=False)
class EquitySummary(Summary):
    _KEYS = ("game", "spots", "rejected", "pot_shares")

    spots: int
    pot_shares: list[float]
    """The sum of each seat's equities."""

    def answer(self) -> str | None:
        shares = ", ".join(f"{share:.4f}" for share in self.pot_shares)
        return f"Expected pots by seat: {shares}" if shares else None

    def by_seat(self) -> dict[str, float]:
        return {f"seat {seat}": share for seat, share in enumerate(self.pot_shares, 1)}
