"""What can go wrong, and how it reads."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import NamedTuple

SHOWN_ROWS = 10
SHOWN_CHARACTERS = 120
Faults = dict[int, str]
"""The reason why each bad row is bad, by its index. A reason's class is the kind of fault."""
Notes = dict[str, int]
"""What was skipped or assumed, each with the number of times, or 0 if that is beside the point."""
Wording = Callable[[str, str], str]
"""Writes an option's name, and the repr of its value if it has one, as its user would."""

_MARK = "\ufdd0"  # A noncharacter, which Unicode keeps for a program's own use.


class BidFault(str):
    """The reason why a bid is bad. Any fault in the row's cards is reported in its place."""


class NoBoardFault(str):
    """The reason why a row that needs a board, and has none, is bad."""


class SeatSizeFault(str):
    """The reason why a row with a seat of the wrong size is bad."""


class UnusedCardsNote(str):
    """A note that a column looks like cards, and was not read as cards."""


def option(name: str, value: object = None) -> str:
    """An option inside a message, to be `worded` once it is known who reads it."""
    return f"{_MARK}{name}={'' if value is None else repr(value)}{_MARK}"


def as_keyword(name: str, value: str) -> str:
    return f"{name}={value}"


def worded(message: str, wording: Wording = as_keyword) -> str:
    """Spell out the options in a message.

    >>> worded(f"use {option('board')} or {option('notation', 'ids')}")
    "use board= or notation='ids'"
    """
    return re.sub(rf"{_MARK}(\w+)=(.*?){_MARK}", lambda found: wording(*found.groups()), message)


def worded_notes(notes: Notes, wording: Wording = as_keyword) -> tuple[str, ...]:
    """Each note as the user reads it, followed by its count if it has one."""
    counted = (f"{note}: {count:,}" if count else note for note, count in notes.items())
    return tuple(worded(note, wording) for note in counted)


class BadRow(NamedTuple):
    """A row that cannot be scored. Rows and lines count from 1."""

    row: int
    text: str
    reason: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"row {self.row}" if self.file is None else f"{self.file}, line {self.line}"
        return printable(f'{place}: "{shortened(self.text)}": {self.reason}')


class Refusal(Exception):
    """`message` may hold options. The exception's own text words them for Python."""

    def __init__(self, message: str) -> None:
        super().__init__(worded(message))
        self.message = message


class HandError(Refusal, ValueError):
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


class InputError(Refusal, OSError):
    """A file cannot be read at all: it is corrupt, binary or past a limit."""


class UsageError(Refusal, ValueError):
    """The arguments make no sense, whatever the data."""


def require_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} is one of {', '.join(choices)}, not {value!r}")


def require_whole_number(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    """The value of an option as a plain int. numpy's integers are taken too."""
    if isinstance(value, Integral) and least <= int(value) and (most is None or int(value) <= most):
        return int(value)
    upper_end = "up" if most is None else f"to {most:,}"
    raise UsageError(f"{option(name)} is a whole number from {least} {upper_end}")


@contextmanager
def naming(name: object) -> Iterator[None]:
    """An error speaks of the user's file, not of its hidden stand-in or of none."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(name)) from None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def shortened(text: str, most: int = SHOWN_CHARACTERS) -> str:
    return text if len(text) <= most else text[:most] + "..."


def printable(text: str) -> str:
    r"""Escape control characters, so that quoted input cannot drive a terminal.

    >>> print(printable("A♠\x1b[2J"))
    A♠\x1b[2J
    """
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == _MARK else ascii(c)[1:-1] for c in text)
