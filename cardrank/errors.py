"""What can go wrong, and how it reads."""

from collections.abc import Sequence
from typing import NamedTuple

SHOWN_ROWS = 10
SHOWN_CHARACTERS = 120


class BadRow(NamedTuple):
    """A row that cannot be scored. Rows and lines count from 1."""

    row: int
    text: str
    reason: str
    file: str | None = None
    line: int | None = None

    def shifted(self, rows: int, lines: int) -> "BadRow":
        """The same row, counted from so many rows and lines earlier."""
        return self._replace(row=self.row + rows, line=self.line and self.line + lines)

    def __str__(self) -> str:
        place = f"row {self.row}" if self.file is None else f"{self.file}, line {self.line}"
        return printable(f'{place}: "{shortened(self.text)}": {self.reason}')


class HandError(ValueError):
    """The input holds bad rows, or it is not clear which of its columns to read."""

    def __init__(self, message: str, bad_rows: Sequence[BadRow] = ()) -> None:
        super().__init__(message)
        self.bad_rows = list(bad_rows)

    @classmethod
    def listing(cls, bad_rows: Sequence[BadRow], advice: str = "") -> "HandError":
        lines = [str(bad) for bad in bad_rows[:SHOWN_ROWS]]
        if len(bad_rows) > SHOWN_ROWS:
            lines.append(f"and at least {len(bad_rows) - SHOWN_ROWS:,} more")
        return cls("\n".join(lines) + advice, bad_rows)

    @property
    def rows(self) -> list[int]:
        return [bad.row for bad in self.bad_rows]

    @property
    def reasons(self) -> list[str]:
        return [bad.reason for bad in self.bad_rows]


class InputError(OSError):
    """A file cannot be read at all: it is corrupt, binary or past a limit."""


class UsageError(ValueError):
    """The arguments make no sense, whatever the data."""


def require_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} is one of {', '.join(choices)}, not {value!r}")


def shortened(text: str, most: int = SHOWN_CHARACTERS) -> str:
    return text if len(text) <= most else text[:most] + "..."


def printable(text: str) -> str:
    r"""Escape control characters, so that quoted input cannot drive a terminal.

    >>> print(printable("A♠\x1b[2J"))
    A♠\x1b[2J
    """
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
