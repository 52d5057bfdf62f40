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
