"""How a text is laid out, judged from its first lines: plain, delimited or JSON Lines."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cardrank.errors import HandError, InputError
from cardrank.layout.headings import Heading, HeadRow, find_heading
from cardrank.layout.names import names_a_hand, role_by_name
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, UCI_COLUMNS, Sample, count_cards_in, most
from cardrank.notation.bids import looks_numeric, split_bid
from cardrank.notation.spans import TextBuffer, split_lines

MOST_COLUMNS = 16_384
BLANK = re.compile(r'[\s,;"\ufeff\x1a]*')  # \x1a ends a DOS file.
_LINES_BEFORE_JSON = 2  # So many may be damaged, and the file still be known.
_NO_HEADING = Heading([], None, [])


class Plain(NamedTuple):
    heading: Heading
    has_bids: bool


class Delimited(NamedTuple):
    heading: Heading
    sample: Sample
    separator: str
    """A space stands for any run of white space."""
    usual_fields: int
    padded: bool
    """A space follows every separator, and is no part of the value."""


class JsonLines(NamedTuple):
    heading: Heading
    head: Sequence[str]


Dialect = Plain | Delimited | JsonLines


class Head:
    """An input's first lines, and the ways in which they can be read."""

    def __init__(self, lines: Sequence[str], file: str, request: Request) -> None:
        self.lines, self.file, self.request = list(lines), file, request
        self.filled = [line for line in lines if not BLANK.fullmatch(line)]
        self._tables: dict[str, Heading | None] = {}
        self.separators, self.declaration = ",;\t| ", None
        if declared := re.fullmatch(r'(?i)"?sep=([\t -~])"?[,;\s]*', "".join(self.filled[:1])):
            line = lines.index(declared[0]) + 1
            self.separators, self.lines[line - 1] = declared[1] + " ", ""
            self.declaration = HeadRow(line, line, declared[0], [])

    def table(self, separator: str) -> Heading | None:
        """The lines as a table, if this separator parts most of them."""
        if separator not in self._tables:
            is_present = separator in self.separators and separator in " ".join([*self.lines, ""])
            found = find_heading(self._rows(separator), self.request) if is_present else None
            self._tables[separator] = found if found and _has_columns(found) else None
        return self._tables[separator]

    def tables(self, but: str = "") -> dict[str, Heading]:
        """By separator, each way in which the lines make a table."""
        return {
            separator: table
            for separator in self.separators
            if separator != but and (table := self.table(separator))
        }

    @cached_property
    def plain(self) -> Plain:
        request = self.request
        filled = ((at, line) for at, line in enumerate(self.lines, 1) if not BLANK.fullmatch(line))
        rows = [
            HeadRow(at, at, line, self._plain_cells(line))
            for at, line in islice(filled, SAMPLE_ROWS)
        ]
        titles, header, data = find_heading(rows, request)
        if header and not names_a_hand(header.cells, request):
            titles, header = [*titles, header], None
        named = header and any(role_by_name(name, request) == "bid" for name in header.cells)
        given = most(sum(len(row.cells) == 2 for row in data), len(data))
        has_bids = request.shape.reads_bids and bool(request.shape.needs_bids or named or given)
        return Plain(Heading(titles, header, data), has_bids)

    @cached_property
    def may_be_plain(self) -> bool:
        """A header over plain lines names the hand, the board and the bid in that order."""
        header, named = self.plain.heading.header, self.request.column_options
        names = header.cells if header else []
        roles = [role_by_name(name, self.request) for name in names]
        asked = {name.lower() for name in named.hand + named.board + named.bid}
        if (
            "dead" in roles
            or named.dead
            or named.by
            or named.notation == "uci"
            or not asked <= {name.lower() for name in names}
        ):
            return False
        first = (self.table(" ") or _NO_HEADING).data[:1] if "board" in roles else []
        if first and "|" not in first[0].text and first[0].width == len(names):
            return False
        return roles == sorted(roles, key=["hand", "board", "bid", None].index)

    def delimited(self, separator: str) -> Delimited:
        table = self.tables()[separator]
        sample = table.sample(self.file, self.request)
        counts = [len(row.cells) for row in table.data] or [len(sample.names)]
        later_cells = [cell for row in table.data for cell in row.cells[1:] if cell]
        padded = bool(later_cells) and all(cell.startswith(" ") for cell in later_cells)
        if padded:
            sample = sample._replace(names=[name.strip('"') for name in sample.names])
        return Delimited(table, sample, separator, max(counts, key=counts.count), padded)

    def _rows(self, separator: str) -> list[HeadRow]:
        from cardrank.layout.records import field_quotes, split_records

        lines = split_lines(TextBuffer.of("\n".join(self.lines).encode()))
        records = split_records(
            lines, separator, False, field_quotes(lines.spans.data, separator, False)
        )
        rows: list[HeadRow] = []
        for at, line in enumerate(map(int, records.lines)):
            if records.firsts[at + 1] - records.firsts[at] > MOST_COLUMNS:
                raise InputError(f"{self.file}, line {line}: more than {MOST_COLUMNS:,} fields")
            if not BLANK.fullmatch(text := records.spans.text(at)):
                rows.append(HeadRow(line, line + text.count("\n"), text, records.texts(at)))
            if len(rows) == SAMPLE_ROWS:
                break
        return rows

    def _plain_cells(self, line: str) -> Sequence[str]:
        words = re.findall(r'[^\s,;|"]+', line)
        if words and all(role_by_name(word, self.request) for word in words):
            return words
        hand, last = split_bid(line)
        return [hand, last] if looks_numeric(last) and not self.request.style.ids else [line]


def _has_columns(table: Heading) -> bool:
    split = sum(len(row.cells) > 1 for row in table.data)
    if table.header:
        return len(table.header.cells) > 1 and (not table.data or most(split, len(table.data)))
    return most(split, len(table.data))


def _nothing(head: Head) -> Dialect | None:
    return None if head.filled else Plain(_NO_HEADING, head.request.shape.needs_bids)


def _json_objects(head: Head) -> Dialect | None:
    first = head.filled[: _LINES_BEFORE_JSON + 1]
    if re.match(r'\s*\{\s*\n\s*"', "\n".join(first)):
        raise InputError(f"{head.file}: this is one JSON document, and not an array of records")
    if any(re.match(r'\s*\{\s*"[^"]*"\s*:', line) for line in first):
        return JsonLines(_NO_HEADING, head.filled[:SAMPLE_ROWS])
    return None


def _table_with_a_header(head: Head) -> Dialect | None:
    headers = {mark: each.header for mark, each in head.tables(but=" ").items() if each.header}
    usual = [mark for mark, header in headers.items() if names_a_hand(header.cells, head.request)]
    return head.delimited([*usual, *headers][0]) if headers else None


def _plain_lines(head: Head) -> Dialect | None:
    """Some line is just cards and, after white space, a bid."""
    heading, has_bids = head.plain

    def is_plain(row: HeadRow) -> bool:
        after_separator = len(row.cells) == 2 and re.search(r'[,;]"?[\d.]+"?[,;]*$', row.text)
        if has_bids and after_separator and not re.search(r"\s[\d,]+$", row.text):
            return False
        count = count_cards_in(split_bid(row.text)[0] if has_bids else row.text, head.request)
        return count > 0 and (head.request.game.suited or count % 5 == 0)

    fits = head.may_be_plain and (not heading.data or any(map(is_plain, heading.data)))
    has_margin = any(row.text.startswith((",", ";")) for row in heading.data[:1]) and head.tables()
    return head.plain if fits and not has_margin else None


def _table_of_hands(head: Head) -> Dialect | None:
    """Spaces and bars also stand between cards, so they part columns only around whole hands."""

    def holds_hands(separator: str, table: Heading) -> bool:
        sample = table.sample(head.file, head.request)
        if separator in " |" and not table.header and len(sample.names) < UCI_COLUMNS:
            counts = [max(sample.card_counts(at), default=0) for at in range(len(sample.names))]
            meant = [count or sample.looks_like_cards(at) for at, count in enumerate(counts)]
            is_board = (
                separator == "|"
                and head.request.game.has_board
                and max(counts) == 5
                and counts[0] < 5
            )
            parted = is_board or (head.request.game.suited and sum(map(bool, meant)) > 1)
            if parted or max(counts, default=0) < 5:
                return False
        return sample.holds_hands()

    fits = (
        each
        for each, table in head.tables().items()
        if not head.may_be_plain or holds_hands(each, table)
    )
    return next(map(head.delimited, fits), None)


def _bad_plain_lines(head: Head) -> Dialect | None:
    return head.plain if head.may_be_plain else None


DIALECT_RULES: list[Callable[[Head], Dialect | None]] = [
    _nothing,
    _json_objects,
    _table_with_a_header,
    _plain_lines,
    _table_of_hands,
    _bad_plain_lines,
]


def sniff(lines: Sequence[str], file: str, request: Request) -> Dialect:
    head = Head(lines, file, request)
    for rule in DIALECT_RULES:
        if dialect := rule(head):
            if head.declaration and dialect.heading.lines < head.declaration.line:
                return dialect._replace(heading=dialect.heading._replace(header=head.declaration))
            return dialect
    raise HandError(f"{file}: these are plain lines, with no columns to choose from")
