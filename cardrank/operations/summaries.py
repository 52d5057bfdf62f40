"""What a job found. As a mapping, a summary is the object that `--json` prints."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import floor, log10
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

if TYPE_CHECKING:
    from cardrank.operations.totals import Leaderboard

LEADERS = 10
"""How many keys of a leaderboard are printed or drawn."""


class Table(NamedTuple):
    """A table for a person to read. Its first columns are names, and the rest are numbers."""

    rows: list[list[str] | str]
    """The cells of each row, with the header first. A text stands for rows that are left out."""
    name_columns: int = 1


@dataclass(frozen=True, eq=False)
class Summary(Mapping[str, Any]):
    """The base of each operation's summary. Its methods give what the command line shows."""

    _KEYS: ClassVar[tuple[str, ...]] = ()
    """The attributes that the mapping holds, before `notes` and `files`.

    The second counts what was scored, such as `hands`.
    """
    _OPTIONAL_KEYS: ClassVar[tuple[str, ...]] = ()
    """More such attributes, which the mapping holds only if they are not None."""
    game: str | None
    rejected: int = field(default=0, kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    """What was skipped or assumed."""
    rows: int = field(default=0, kw_only=True, repr=False)
    """How many rows were read. If a deal spans several, this exceeds scored plus rejected."""
    files: list[dict[str, Any]] = field(default_factory=list, kw_only=True, repr=False)
    """Each `file` of the input, with its `rows` and how many of those were `rejected`."""

    top: list[dict[str, Any]] | None = field(default=None, kw_only=True, repr=False)
    """The strongest rows, if they were asked for and have no file to go to."""
    leaderboard: "Leaderboard | None" = field(default=None, kw_only=True, repr=False)

    @cached_property
    def totals(self) -> list[dict[str, Any]] | None:
        """The totals of every key, with the leaders first, if they were asked for."""
        return None if self.leaderboard is None else self.leaderboard.rows()

    def scored(self) -> tuple[int, str]:
        """How many things were scored, and the noun for one of them, such as `(5, "hand")`."""
        plural = self._KEYS[1]
        return self[plural], plural.removesuffix("s")

    def answer(self) -> str | None:
        """The headline, if any. Its numbers lack thousands separators, so they can be pasted."""
        return None

    def by_seat(self) -> dict[str, float]:
        """The pots to chart, by a label such as `seat 1`. Empty if there are no seats."""
        return {}

    def tables(self) -> list[Table]:
        """Any tables that the report shows under its charts."""
        if not self.leaderboard:
            return []
        leaders = self.leaderboard.rows(LEADERS)
        table = Table([list(leaders[0])], name_columns=len(self.leaderboard.key_names))
        table.rows.extend(list(map(as_cell, row.values())) for row in leaders)
        if others := len(self.leaderboard) - len(leaders):
            table.rows.append(f"... and {others:,} more, which --json lists")
        return [table]

    def by_category(self) -> dict[str, float]:
        """How many hands fell in each category. Empty if the summary does not count them."""
        return dict(getattr(self, "categories", {}))

    def __eq__(self, other: object) -> bool:
        """Two summaries are equal if their answers are, whichever files those came from."""
        if not isinstance(other, Summary):
            return super().__eq__(other)
        return (
            all(self[key] == other.get(key) for key in self._KEYS) and self.totals == other.totals
        )

    def __getitem__(self, key: str) -> Any:
        if key not in self._keys():
            raise KeyError(key)
        return list(self.notes) if key == "notes" else getattr(self, key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def _keys(self) -> list[str]:
        optional = [key for key in (*self._OPTIONAL_KEYS, "top") if getattr(self, key) is not None]
        totals = [] if self.leaderboard is None else ["totals"]
        return [*self._KEYS, *optional, *totals, "notes", "files"]


def as_cell(value: str | float | None) -> str:
    """A key or a total of a leaderboard, as a person reads it."""
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    return value or "(empty)"


def share(count: float, total: float) -> str:
    """A percentage that never rounds a rare category down to nothing.

    >>> share(1, 2), share(4, 2598960), share(0, 5)
    ('50.00%', '0.00015%', '0.00%')
    """
    percent = 100 * count / total
    decimals = 2
    if count:
        for_two_significant_digits = 1 - floor(log10(percent))
        decimals = max(decimals, for_two_significant_digits)
    return f"{percent:.{decimals}f}%"
