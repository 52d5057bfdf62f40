"""Lists the files that a folder stands for, in the order of their names."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cardrank.errors import InputError

Partition = tuple[tuple[str, str | None], ...]
"""The columns that folder names such as `year=2026` stand for, each with its value."""
_TABLE_FORMATS = {
    "_delta_log": "a Delta",
    "metadata/*.metadata.json": "an Iceberg",
    ".hoodie": "a Hudi",
}
"""A path that marks each format whose folder cannot be read as just a set of Parquet files."""
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_MARKER = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_\d+|\..*\.crc"  # From Spark and its kin.
    r"|\.DS_Store|__MACOSX|\._.*|Thumbs\.db|desktop\.ini|\.git(keep|ignore)?"  # From the system.
    r"|~\$.*|\.~lock\..*"  # From a spreadsheet, while it has a file open.
    r"|\..*\.tmp"  # From a job of ours that is yet to finish.
)


def is_marker(name: str) -> bool:
    """Whether a file or a folder is one that programs leave for themselves, and holds no rows."""
    return bool(_MARKER.fullmatch(name))


def is_hidden(name: str) -> bool:
    return name.startswith((".", "_"))


def files_in(folder: Path, visited: set[Path], parents: tuple[Path, ...] = ()) -> Iterator[str]:
    """The path within a folder of each file in it, at any depth. Markers are left out.

    A hidden folder is listed as a file is, and not entered. Links are followed, and the real path
    of each folder that is entered is added to `visited`.
    """
    for pattern, kind in _TABLE_FORMATS.items():
        if any(folder.glob(pattern)):
            raise InputError(
                f"{folder}: this is {kind} table, whose folder also holds deleted rows: "
                "read it with its own library, and pass on the table"
            )
    real_path = folder.resolve()
    if real_path in parents:
        raise InputError(f"{folder}: this link leads back to a folder that holds it")
    visited.add(real_path)
    with os.scandir(folder) as entries:
        is_folder = {entry.name: entry.is_dir() for entry in entries if not is_marker(entry.name)}
    for name in in_name_order(is_folder):
        if is_folder[name] and not is_hidden(name):
            within = files_in(folder / name, visited, (*parents, real_path))
            yield from (f"{name}/{path}" for path in within)
        else:
            yield name


def in_name_order(paths: Iterable[str]) -> list[str]:
    """Paths sorted a folder at a time, with 2 before 10.

    >>> in_name_order(["day10.txt", "day2/b.txt", "day2.txt", "day2/a.txt"])
    ['day2/a.txt', 'day2/b.txt', 'day2.txt', 'day10.txt']
    """

    def key(path: str) -> tuple[list[list[tuple[str, int, str]]], str]:
        steps = [re.findall(r"(\D*)0*(\d*)", step) for step in re.split(r"[/\\]", path)]
        return [[(text, len(digits), digits) for text, digits in step] for step in steps], path

    return sorted(paths, key=key)


def partition_of(path: str) -> Partition:
    """The columns that the folders on a path stand for."""
    pairs = [step.split("=", 1) for step in path.split("/")[:-1] if "=" in step]
    if not pairs:
        return ()
    from urllib.parse import unquote

    return tuple(
        (unquote(key), None if value == _NULL_PARTITION else unquote(value)) for key, value in pairs
    )
