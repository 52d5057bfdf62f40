"""What a message must know of the shell: how an option is written, and how wide a line may be."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from cardrank.errors import Wording
from cardrank.storage import without_secrets


def terminal_width() -> int:
    """As shutil tells it, whose import would load three compression libraries for every job."""
    with suppress(KeyError, ValueError):
        return int(os.environ["COLUMNS"]) or 80
    with suppress(OSError):
        return os.get_terminal_size().columns or 80
    return 80


def as_flag(name: str, value: str) -> str:
    """Write an option as a flag, for a message. `value` is the repr of its value, or is empty.

    The quotes are dropped from a value that a shell does not need them for.

    >>> as_flag("seat_size", "5"), as_flag("notation", "'ids'"), as_flag("bid", "''")
    ('--seat-size 5', '--notation ids', "--bid ''")
    """
    flag = "--" + name.replace("_", "-")
    if value == "True":
        return flag
    unquoted = value.strip("'")
    without_hyphens = unquoted.replace("-", "")
    is_word = without_hyphens != "" and all(
        character.isalnum() or character in ".,_/=" for character in without_hyphens
    )
    return f"{flag} {unquoted if is_word else value}".rstrip()


class CommandLine:
    """The `Caller` of a job that the command line started."""

    def __init__(self, words: Sequence[str], flags_of: Callable[[str], set[str]]) -> None:
        """`words` start with the command. `flags_of` gives the flags that a command takes."""
        self.wording: Wording = as_flag
        self._words = words
        self._flags_of = flags_of

    def with_changes(self, command: str, options: Mapping[str, Any]) -> str | None:
        from shlex import join

        new = {as_flag(name, ""): value for name, value in options.items()}
        old = iter(self._words[1:])
        kept = []
        for word in old:
            if word in new:
                next(old)  # Its value goes too.
            elif word.partition("=")[0] not in new:
                kept.append(word)
        flags = {word.partition("=")[0] for word in kept if word.startswith("--")}
        if not flags <= self._flags_of(command):
            return None
        added = [word for flag, value in new.items() if value for word in (flag, str(value))]
        return join(["cardrank", command, *map(without_secrets, kept), *added])


class WrongArguments(SystemExit):
    """argparse has printed its error. The message is kept for `--json`."""

    def __init__(self, message: str) -> None:
        super().__init__(2)
        self.message = message
