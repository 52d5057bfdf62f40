"""How a shell user writes an option."""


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
