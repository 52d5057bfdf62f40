"""The exceptions and the faults of bad rows, and the helpers that word their messages.

A message may name an option, which is `board=` in Python and `--board` on the command line. So
`option` puts a placeholder in the message, and `worded` fills it in once the reader is known.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Literal, NamedTuple, Self, SupportsInt

SHOWN_ROWS = 10
"""The most bad rows that one error message lists."""
SHOWN_CHARACTERS = 120
"""The most characters of the input that a message quotes, by default."""
FaultKind = Literal["other", "bid", "no board", "seat size", "ambiguous", "numbers"]
"""The kinds that some code treats apart.

A fault in the cards is reported in place of one in the "bid". A face or a suit in "numbers" that
the user has not explained stops the job. The rest decide which hint a message may end in.
"""
Notes = dict[str, int]
"""Messages about what was skipped or assumed, each with a count, or with `UNCOUNTED`."""
UNCOUNTED = 0
Wording = Callable[[str, str], str]
"""Writes an option as a user would type it, given its name and the repr of its value, or ""."""

# A placeholder is `name=value` between two of these marks. The mark is a noncharacter, which
# Unicode keeps for a program's own use.
_OPTION_MARK = "\ufdd0"
_OPTION_PLACEHOLDER = rf"{_OPTION_MARK}(?P<name>\w+)=(?P<value>.*?){_OPTION_MARK}"


class Fault(NamedTuple):
    """The reason why a row is bad."""

    text: str
    kind: FaultKind = "other"


Faults = dict[int, Fault]
"""The fault of each bad row, by row index."""


def option(name: str, value: object = None) -> str:
    """A placeholder for an option inside a message, which `worded` fills in."""
    shown_value = "" if value is None else repr(value)
    return f"{_OPTION_MARK}{name}={shown_value}{_OPTION_MARK}"


def as_keyword(name: str, value: str) -> str:
    """The `Wording` for Python, where an option is a keyword argument."""
    return f"{name}={value}"


def worded(message: str, wording: Wording = as_keyword) -> str:
    """Fill in the placeholders for options in a message.

    >>> worded(f"use {option('board')} or {option('notation', 'ids')}")
    "use board= or notation='ids'"
    """
    return re.sub(_OPTION_PLACEHOLDER, lambda found: wording(*found.groups()), message)


class FileNote(str):
    """A note about one file. If many files get the same kind of note, only the first is shown."""

    file: str
    kind: str

    @classmethod
    def of(cls, text: str, file: str, kind: str) -> "FileNote":
        note = cls(printable(text))
        note.file, note.kind = file, kind
        return note


def counted_notes(counts: Mapping[str, SupportsInt]) -> Notes:
    """Notes on how often some things occurred, without those that never did."""
    return {note: int(count) for note, count in counts.items() if count}


def worded_notes(notes: Notes, wording: Wording = as_keyword) -> tuple[str, ...]:
    """Each note as the user reads it, followed by its count if it has one."""
    files: dict[str, dict[str, None]] = {}  # By the kind of note.
    for note in notes:
        if isinstance(note, FileNote):
            files.setdefault(note.kind, {})[note.file] = None
    texts = []
    for note, count in notes.items():
        text = f"{note}: {count:,}" if count else str(note)
        if isinstance(note, FileNote):
            if note.file != next(iter(files[note.kind])):
                continue
            if more := len(files[note.kind]) - 1:
                text += f" (and likewise in {counted(more, 'more file')})"
        texts.append(worded(text, wording))
    return tuple(texts)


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
    """The base of cardrank's errors.

    `message` keeps its placeholders for options, so that the command line can word them as flags.
    The exception's own text words them for Python.
    """

    def __init__(self, message: str) -> None:
        super().__init__(worded(message))
        self.message = message

    def followed_by(self, advice: str) -> Self:
        """The same error, with more words at the end of its message."""
        self.message += advice
        self.args = (worded(self.message),)
        return self


class HandError(Refusal, ValueError):
    """The input holds bad rows, or it is not clear which of its columns to read."""

    def __init__(self, message: str, bad_rows: Sequence[BadRow] = ()) -> None:
        super().__init__(message)
        self.bad_rows = list(bad_rows)

    @classmethod
    def listing(cls, bad_rows: Sequence[BadRow], advice: str = "") -> "HandError":
        """An error whose message lists the first few bad rows, followed by `advice`."""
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


class NotATable(UsageError, TypeError):
    """What was passed as hands is no table or column that cardrank takes."""


class Unreadable(Exception):
    """One text or row cannot be read. That becomes its fault, and reading goes on."""

    def __init__(self, text: str, kind: FaultKind = "other") -> None:
        super().__init__(text, kind)
        self.fault = Fault(text, kind)

    def __str__(self) -> str:
        return self.fault.text


def require_choice(name: str, value: str, choices: Sequence[str]) -> None:
    """Raise `UsageError` unless the value of the option `name` is one of `choices`."""
    if value not in choices:
        raise UsageError(f"{name} is one of {', '.join(choices)}, not {value!r}")


def require_whole_number(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    """An option's value, which may be a numpy integer, as an int. Raises if it is out of range."""
    if isinstance(value, Integral):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    upper_end = "up" if most is None else f"to {most:,}"
    raise UsageError(f"{option(name)} is a whole number from {least} {upper_end}")


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Make a system error name this file, where it would name a temporary file or none at all."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(name)) from None


def is_about_access(error: BaseException | None) -> bool:
    """Whether an error says that a file could not be reached, and not that it is damaged."""
    return isinstance(error, OSError) and error.filename is not None


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 row" or "1,000 rows"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def shortened(text: str, most: int = SHOWN_CHARACTERS) -> str:
    """The text, cut to `most` characters and followed by "..." if it is longer."""
    return text if len(text) <= most else text[:most] + "..."


def printable(text: str) -> str:
    r"""Escape control characters, so that quoted input cannot drive a terminal.

    >>> print(printable("A♠\x1b[2J"))
    A♠\x1b[2J
    """
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() or character == _OPTION_MARK else _escaped(character)
        for character in text
    )


def _escaped(character: str) -> str:
    return ascii(character)[1:-1]  # The slice drops the quotes.
