"""What a message must know of the shell: how an option is written, and how wide a line may be."""

import os
from contextlib import suppress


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
    unquoted = value.strip("'")
    without_hyphens = unquoted.replace("-", "")
    is_word = without_hyphens != "" and all(
        character.isalnum() or character in ".,_" for character in without_hyphens
    )
    return f"{flag} {unquoted if is_word else value}".rstrip()
