"""Where the hands begin in PHH: a TOML document is one hand, or has a table for each.

A file may be far larger than memory, so it is cut at its table headers, and tomllib reads each
section. A line may only look like a header: in a string of several lines, or as an array's last.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple, NoReturn

from cardrank.errors import Unreadable
from cardrank.histories.entries import LONGEST_HAND, Entry, too_long, whole_lines
from cardrank.histories.phh.hand import replay_fields
from cardrank.reading.files.streams import Stream

Table = dict[str, Any]
TablePath = tuple[str, ...]
_KEY = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_MOST_KEY_PARTS = 32
# tomllib takes quadratic memory for a dotted key, and Python cannot print a vast number.
_PAST_A_LIMIT = re.compile(
    rf"\.{_KEY}(?:\.{_KEY}){{{_MOST_KEY_PARTS - 1}}}|0[xob][0-9a-fA-F_]{{200}}"
)
_HEADER = rf"(?P<header>^[ \t]*+\[\[?{_KEY}(?:\.{_KEY})*+\]\]?[ \t]*+(?:#.*)?$(?!\s*+[],]))"
_CUT_HEADER = r"""(?P<cut>^\[\[?[\w.'" -]*+$)"""
_LONG_STRING = r"=[ \t]*+(?P<quotes>\"\"\"|''')(?s:.*?)(?:(?P=quotes)|(?P<open_string>\Z))"
_BOUNDARY = re.compile(f"{_HEADER}|{_CUT_HEADER}|{_LONG_STRING}", re.MULTILINE)
_FIELDS_OF_A_HAND = {"variant", "actions"}


class Section(NamedTuple):
    """The text from one possible header to the next."""

    line: int
    text: str


def phh_entries(stream: Stream, file: str) -> Iterator[Entry]:
    """Every hand, whole or damaged. Its name is that of its table, or else 1."""
    last_hand: TablePath | None = None
    empty: tuple[TablePath, Entry] | None = None  # A header alone: a parent, or a hand cut off.
    repeats: dict[TablePath, int] = {}
    for section in _sections(stream):
        document = _parsed(section.text)
        entry = partial(Entry, file, section.line, section.text)
        if len(section.text) > LONGEST_HAND:
            raise too_long(file, section.line)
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


def _refuse(reason: str) -> NoReturn:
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


def _parsed(text: str) -> Table | str:
    if _PAST_A_LIMIT.search(text):
        return f"a key has more than {_MOST_KEY_PARTS} parts, or a number is too long"
    try:
        return tomllib.loads(text)
    except (RecursionError, ValueError) as error:
        return f"the hand is not TOML ({error}, counting from the hand's first line)"


def _sections(stream: Stream) -> Iterator[Section]:
    held, line = "", 1
    for more, following in pairwise(chain(whole_lines(stream), [None])):
        held += more or ""
        start = 0
        for header in _headers(held, is_whole=following is None):
            yield Section(line, held[start:header])
            line += held.count("\n", start, header)
            start = header
        held = held[start:]
        if len(held) > LONGEST_HAND:
            break
    yield Section(line, held)


def _headers(text: str, is_whole: bool) -> Iterator[int]:
    """Where each header starts, after the first byte. A string that never ends hides none."""
    position = 1
    has_headers = "\n[" in text or "\n " in text or "\n\t" in text
    while has_headers and (found := _BOUNDARY.search(text, position)):
        position = found.end()
        if found["header"] or found["cut"]:
            yield found.start()
        elif found["open_string"] is not None and (is_whole or len(text) > LONGEST_HAND):
            position = found.end("quotes")
