"""How a text is laid out, judged from its first lines: plain, delimited or JSON Lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cardrank.errors import HandError, InputError
from cardrank.layout.headings import Heading, Row, find_heading
from cardrank.layout.names import names_a_hand, role_by_name
from cardrank.layout.roles import Roles, find_roles
from cardrank.layout.samples import SAMPLE_ROWS, UCI_COLUMNS, count_cards_in, holds_hands
from cardrank.notation.spellings import looks_numeric, split_bid
from cardrank.reading.blocks import BLANK, Request
from cardrank.reading.streams import LONGEST_LINE

MOST_COLUMNS = 16_384


class Plain(NamedTuple):
    has_bids: bool


class Delimited(NamedTuple):
    separator: str
    """A space stands for any run of white space."""
    names: Sequence[str]
    roles: Roles
    has_header: bool
    usual_fields: int
    padded: bool
    """A space follows every separator, and is no part of the value."""


class JsonLines(NamedTuple):
    head: Sequence[str]


Layout = Plain | Delimited | JsonLines


def sniff(lines: Sequence[str], file: str, request: Request) -> tuple[Layout, Heading]:
    """Try the layouts from the most evident to the least."""
    filled = [line for line in lines if not BLANK.fullmatch(line)]
    if not filled:
        return Plain(request.needs_bids), Heading([], None, [])
    if re.match(r'\s*\[\s*\{\s*"|\s*\{\s*\n\s*"', "\n".join(filled[:3])):
        raise InputError(f"{file}: this is one JSON document; write JSON Lines, an object a line")
    if any(re.match(r'\s*\{\s*"[^"]*"\s*:', line) for line in filled[:3]):
        return JsonLines(filled[:SAMPLE_ROWS]), Heading([], None, [])

    separators = ",;\t|"
    if declared := re.fullmatch(r'"?sep=([\t -~])"?[,;\s]*', filled[0], re.IGNORECASE):
        separators = declared[1]
    skip = lines.index(filled[0]) + 1 if declared else 0
    layout, heading = _choose([""] * skip + list(lines[skip:]), separators, file, request)
    if heading.lines < skip:
        heading = heading._replace(header=Row(skip, skip, filled[0], []))
    return layout, heading


def _choose(
    lines: Sequence[str], separators: str, file: str, request: Request
) -> tuple[Layout, Heading]:
    text = "".join(lines)
    tables = {
        separator: find_heading(_rows(lines, separator, file), request)
        for separator in separators + " "
        if separator in text or separator == " "
    }
    tables = {separator: table for separator, table in tables.items() if _has_columns(table)}
    headed = [
        (not names_a_hand(table.header.cells, request), separators.index(separator), separator)
        for separator, table in tables.items()
        if table.header and separator != " "
    ]
    if headed:
        separator = min(headed)[-1]
        return _delimited(separator, tables[separator], file, request), tables[separator]

    plain = _plain_heading(lines, request)
    may_be_plain = _may_be_plain(plain, tables.get(" "), request)
    with_bids = _has_bids(plain, request)
    if not (may_be_plain and _reads_as_plain(plain, with_bids, request)):
        for separator, table in tables.items():
            if not may_be_plain or _is_table_of_hands(separator, table, file, request):
                return _delimited(separator, table, file, request), table
    if not may_be_plain:
        raise HandError(f"{file}: these are plain lines, with no columns to choose from")
    return Plain(with_bids), plain


def _may_be_plain(plain: Heading, by_spaces: Heading | None, request: Request) -> bool:
    """A header over plain lines names the hand, the board and the bid in that order."""
    names = plain.header.cells if plain.header else []
    roles = [role_by_name(name, request) for name in names]
    asked = {name.lower() for name in request.hand + request.board + request.bid}
    if request.notation == "uci" or not asked <= {name.lower() for name in names}:
        return False
    if (
        "board" in roles
        and by_spaces
        and by_spaces.data
        and "|" not in by_spaces.data[0].text
        and by_spaces.data[0].width == len(names)
    ):
        return False
    return roles == sorted(roles, key=["hand", "board", "bid", None].index)


def read_fields(
    lines: Sequence[str], separator: str, padded: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each record's last line, counted from 1, and its fields. The lines keep their ends.

    Where a quote is never properly closed, its line stands alone and has no fields.
    """
    if separator == " ":
        yield from enumerate(map(str.split, lines), 1)
        return
    if csv.field_size_limit() < 4 * LONGEST_LINE:
        csv.field_size_limit(4 * LONGEST_LINE)

    def reader(start: int, strict: bool) -> Iterator[list[str]]:
        rest = (lines[at] if at < len(lines) else "" for at in range(start, len(lines) + 1))
        return csv.reader(rest, delimiter=separator, skipinitialspace=padded, strict=strict)

    start = 0
    while start < len(lines):
        records = reader(start, strict=False)
        fields = next(records)
        spanned: int = records.line_num  # type: ignore[attr-defined]
        if spanned > 1:
            try:
                next(reader(start, strict=True))
            except csv.Error:
                fields, spanned = [], 1
        start += spanned
        yield start, fields


def _rows(lines: Sequence[str], separator: str, file: str) -> list[Row]:
    rows: list[Row] = []
    line = 0
    for last, fields in read_fields([text + "\n" for text in lines], separator, padded=False):
        if len(fields) > MOST_COLUMNS:
            raise InputError(f"{file}, line {line + 1}: more than {MOST_COLUMNS:,} fields")
        if not BLANK.fullmatch(lines[line]):
            rows.append(Row(line + 1, last, lines[line], fields or [lines[line]]))
        line = last
        if len(rows) == SAMPLE_ROWS:
            break
    return rows


def _has_columns(table: Heading) -> bool:
    split = sum(len(row.cells) > 1 for row in table.data)
    return 2 * split >= len(table.data) and (
        len(table.header.cells) > 1 if table.header else split > 0
    )


def _is_table_of_hands(separator: str, table: Heading, file: str, request: Request) -> bool:
    """Spaces and bars also stand between cards, so they part columns only around whole hands."""
    sample = table.sample(file)
    if separator in " |" and not table.header and len(sample.names) < UCI_COLUMNS:
        counts = [max(count_cards_in(cell, request) for cell in cells) for cells in sample.cells]
        if max(counts, default=0) < 5 or (request.game.suited and sum(map(bool, counts)) > 1):
            return False
    return holds_hands(sample, request)


def _delimited(separator: str, table: Heading, file: str, request: Request) -> Delimited:
    sample = table.sample(file)
    roles = find_roles(sample, request)
    names = list(sample.names)
    if roles.uci and not table.header and len(names) == UCI_COLUMNS + 1 == max(roles.hand) + 2:
        names[-1] = "class"
    counts = [len(row.cells) for row in table.data] or [len(names)]
    usual = max(counts, key=counts.count)
    later_cells = [cell for row in table.data for cell in row.cells[1:] if cell]
    padded = bool(later_cells) and all(cell.startswith(" ") for cell in later_cells)
    if padded:
        names = [name.strip('"') for name in names]
    return Delimited(separator, names, roles, table.header is not None, usual, padded)


def _plain_heading(lines: Sequence[str], request: Request) -> Heading:
    def cells(line: str) -> Sequence[str]:
        words = re.findall(r'[^\s,;|"]+', line)
        if all(role_by_name(word, request) for word in words):
            return words
        hand, last = split_bid(line)
        return [hand, last] if looks_numeric(last) and request.notation != "ids" else [line]

    filled = ((at, line) for at, line in enumerate(lines, 1) if not BLANK.fullmatch(line))
    rows = [Row(at, at, line, cells(line)) for at, line in islice(filled, SAMPLE_ROWS)]
    titles, header, data = find_heading(rows, request)
    if header and not names_a_hand(header.cells, request):
        return Heading([*titles, header], None, data)
    return Heading(titles, header, data)


def _has_bids(plain: Heading, request: Request) -> bool:
    named = plain.header is not None and any(
        role_by_name(name, request) == "bid" for name in plain.header.cells
    )
    given = 0 < len(plain.data) <= 2 * sum(len(row.cells) == 2 for row in plain.data)
    return request.reads_bids and (request.needs_bids or named or given)


def _reads_as_plain(plain: Heading, with_bids: bool, request: Request) -> bool:
    """Whether any line is just cards and, after white space, a bid."""
    for row in plain.data:
        hand = split_bid(row.text)[0] if with_bids else row.text
        count = count_cards_in(hand, request)
        after_separator = len(row.cells) == 2 and re.search(r'[,;]"?[\d.]+"?[,;]*$', row.text)
        if with_bids and after_separator and not re.search(r"\s[\d,]+$", row.text):
            continue
        if count and (request.game.suited or count % 5 == 0):
            return True
    return not plain.data
