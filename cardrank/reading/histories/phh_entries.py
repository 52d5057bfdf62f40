"""Where the hands begin in PHH: a TOML document is one hand, or has a table for each.

A file may be far larger than memory, so it is cut at its table headers, and tomllib reads each
section. A line that only looks like a header, inside a string or an array, leaves the section
before it unfinished, and then the two are read as one.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, NoReturn

from cardrank.errors import Unreadable
from cardrank.reading.histories.entries import LONGEST_HAND, Entry, Wanted, whole_lines
from cardrank.reading.histories.phh import replay_fields
from cardrank.reading.streams import Stream

Table = dict[str, Any]
TablePath = tuple[str, ...]
_KEY = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_MOST_KEY_PARTS = 32
# tomllib takes quadratic memory for a dotted key, and Python cannot print a vast number.
_PAST_A_LIMIT = re.compile(
    rf"\.{_KEY}(?:\.{_KEY}){{{_MOST_KEY_PARTS - 1}}}|0[xob][0-9a-fA-F_]{{200}}"
)
_HEADER = re.compile(rf"^[ \t]*\[\[?{_KEY}(?:\.{_KEY})*+\]\]?[ \t]*(?:#.*)?$", re.MULTILINE)
_FIELDS_OF_A_HAND = {"variant", "actions"}
_MOST_JOINS = 200  # Each join parses the text again, so an open string must not go on for ever.


class Section(NamedTuple):
    """The text from one possible header to the next."""

    line: int
    text: str


def phh_entries(stream: Stream, file: str) -> Iterator[Entry]:
    """Every hand, whole or damaged. Its name is that of its table, or else 1."""
    last_hand: TablePath | None = None
    empty: tuple[TablePath, Entry] | None = None  # A header alone: a parent, or a hand cut off.
    repeats: dict[TablePath, int] = {}
    for section, document in _documents(_sections(stream)):
        entry = partial(Entry, file, section.line, section.text)
        if len(section.text) > LONGEST_HAND:
            yield entry(None, None)
            return
        if isinstance(document, str):
            yield entry(_name_by_header(section, file), partial(_refuse, document))
            continue
        for path, table in _tables(document, (), repeats):
            if empty and path[: len(empty[0])] != empty[0]:
                yield empty[1]
            empty = None
            name = _name(file, path)
            hand = entry(name, partial(replay_fields, table, name))
            is_part_of_last_hand = last_hand is not None and path[: len(last_hand)] == last_hand
            if table.keys() & _FIELDS_OF_A_HAND and not (
                last_hand and is_part_of_last_hand and path != last_hand
            ):
                last_hand = path
                yield hand
            elif is_part_of_last_hand or _is_the_users_own(path, table):
                continue
            elif table:
                yield hand
            else:
                empty = path, hand
    if empty:
        yield empty[1]


def _name(file: str, path: TablePath) -> str:
    return f"{file}#{'.'.join(path) or 1}"


def _name_by_header(section: Section, file: str) -> str:
    """The name of a hand that is not TOML, though its first line may be."""
    header = _parsed(section.text.partition("\n")[0])
    path, _ = next(_tables(header if isinstance(header, dict) else {}, (), {}))
    return _name(file, path)


def _refuse(reason: str, wanted: Wanted) -> NoReturn:
    raise Unreadable(reason)


def _is_the_users_own(path: TablePath, table: Table) -> bool:
    """PHH leaves the names that start with an underscore to its users."""
    names = path or tuple(table) or ("_",)
    return any(name.startswith("_") for name in names)


def _tables(
    table: Table, path: TablePath, repeats: dict[TablePath, int]
) -> Iterator[tuple[TablePath, Table]]:
    """The hands within a table, and any innermost tables that are not hands.

    The tables of an array, such as `[[hand]]`, are numbered from 1. `repeats` counts them.
    """
    inner = {} if table.keys() & _FIELDS_OF_A_HAND or len(path) > _MOST_KEY_PARTS else table
    has_inner = False
    for key, value in inner.items():
        if isinstance(value, dict):
            has_inner = True
            yield from _tables(value, (*path, key), repeats)
        elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            has_inner = True
            for each in value:
                number = repeats[*path, key] = repeats.get((*path, key), 0) + 1
                yield from _tables(each, (*path, key, str(number)), repeats)
    if not has_inner:
        yield path, table


def _documents(sections: Iterator[Section]) -> Iterator[tuple[Section, Table | str]]:
    """Parse each section, joined to those after it if it is unfinished. Damage gives its reason."""
    ahead: list[Section] = []
    while section := (ahead.pop(0) if ahead else next(sections, None)):
        document = first_try = _parsed(section.text)
        joined, joins = section, 0
        while _is_unfinished(document) and joins < _MOST_JOINS and len(joined.text) <= LONGEST_HAND:
            if joins == len(ahead):
                if not (following := next(sections, None)):
                    break
                ahead.append(following)
            joined = joined._replace(text=joined.text + ahead[joins].text)
            joins += 1
            document = _parsed(joined.text)
        if isinstance(document, str):
            yield section, first_try
        else:
            del ahead[:joins]
            yield joined, document


def _parsed(text: str) -> Table | str:
    if _PAST_A_LIMIT.search(text):
        return f"a key has more than {_MOST_KEY_PARTS} parts, or a number is too long"
    try:
        return tomllib.loads(text)
    except (RecursionError, ValueError) as error:
        return f"the hand is not TOML ({error})".replace("at line", "at its line")


def _is_unfinished(document: Table | str) -> bool:
    """tomllib gives the place of an error in its message, and in Python 3.11 nowhere else."""
    return isinstance(document, str) and "at end of document" in document


def _sections(stream: Stream) -> Iterator[Section]:
    held, line = "", 1
    for more in whole_lines(stream):
        searched = len(held) or 1
        held += more
        start = 0
        for header in _HEADER.finditer(held, searched) if "\n[" in held or " [" in held else ():
            yield Section(line, held[start : header.start()])
            line += held.count("\n", start, header.start())
            start = header.start()
        held = held[start:]
        if len(held) > LONGEST_HAND:
            break
    yield Section(line, held)
