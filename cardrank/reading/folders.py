"""The files that a folder stands for."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cardrank.errors import InputError

_TABLE_FORMATS = {
    "_delta_log": "a Delta",
    "metadata/*.metadata.json": "an Iceberg",
    ".hoodie": "a Hudi",
}
"""A path that marks each format whose folder cannot be read as just a set of Parquet files."""
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def files_in(folder: Path, visited: set[Path], parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files in a folder and those within it, in the order of their names, with 2 before 10.

    Hidden files and markers such as `_SUCCESS` are left out. Links are followed, and the real path
    of each folder that is entered is added to `visited`.
    """
    for pattern, kind in _TABLE_FORMATS.items():
        if any(folder.glob(pattern)):
            raise InputError(
                f"{folder}: this is {kind} table, whose folder also holds deleted rows: "
                "read it with its own library, and pass on the table"
            )
    if folder.resolve() in parents:
        raise InputError(f"{folder}: this link leads back to a folder that holds it")
    visited.add(folder.resolve())
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if not entry.name.startswith((".", "_"))]
    for name in sorted(names, key=_natural_order):
        if (folder / name).is_dir():
            yield from files_in(folder / name, visited, (*parents, folder.resolve()))
        else:
            yield folder / name


def _natural_order(name: str) -> list[tuple[str, int]]:
    return [(text, int(digits or 0)) for text, digits in re.findall(r"(\D*)(\d*)", name)]


def partition_of(path: Path, folder: Path) -> tuple[tuple[str, str | None], ...]:
    """The columns that folder names such as `year=2026` stand for."""
    from urllib.parse import unquote

    pairs = (step.split("=", 1) for step in path.relative_to(folder).parts[:-1] if "=" in step)
    return tuple(
        (unquote(key), None if value == _NULL_PARTITION else unquote(value)) for key, value in pairs
    )
