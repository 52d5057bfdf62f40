"""How a shell user writes an option."""


def as_flag(name: str, value: str) -> str:
    """A `Wording`.

    >>> as_flag("seat_size", "5"), as_flag("notation", "'ids'"), as_flag("bid", "''")
    ('--seat-size 5', '--notation ids', "--bid ''")
    """
    is_word = value.strip("'").replace("-", "").replace(".", "a").replace(",", "a").isalnum()
    return f"--{name.replace('_', '-')} {value.strip(chr(39)) if is_word else value}".rstrip()
