"""Guesses a text's dialect from its first lines: plain lines, a delimited table or JSON Lines.

`sniff` tries `DIALECT_RULES` in order, and the first rule that fits decides.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cardrank.errors import HandError, InputError, option
from cardrank.layout.guesses import holds_hands
from cardrank.layout.headings import Heading, HeadRow, find_heading
from cardrank.layout.names import names_a_hand, role_in_header
from cardrank.layout.requests import MOST_COLUMNS, Request, name_key
from cardrank.layout.samples import SAMPLE_ROWS, Sample, at_least_half, count_cards_in
from cardrank.layout.uci import UCI_COLUMNS
from cardrank.notation.bids import looks_numeric, split_bid
from cardrank.notation.spans import TextBuffer, split_lines
from cardrank.reading.readers import BLANK
from cardrank.reading.text.records import field_quotes, split_records

_SEPARATORS = ",;\t| "
_DAMAGED_JSON_LINES = 2  # JSON Lines is still recognised if this many first lines are damaged.
_NO_HEADING = Heading([], None, [])


class Plain(NamedTuple):
    """Lines of cards without columns, each perhaps ending in a bid: `32T3K 765`."""

    heading: Heading
    has_bids: bool


class Delimited(NamedTuple):
    """A table whose cells are separated by one character, such as CSV."""

    heading: Heading
    sample: Sample
    separator: str
    """A space stands for any run of white space."""
    usual_fields: int
    """The commonest number of fields in a row."""
    padded: bool
    """Whether a space follows every separator, and is no part of the value."""


class JsonLines(NamedTuple):
    """A JSON object on each line."""

    heading: Heading
    first_lines: Sequence[str]


Dialect = Plain | Delimited | JsonLines


class Head:
    """An input's first lines, which the rules try to read as plain lines and as tables."""

    def __init__(self, lines: Sequence[str], file: str, request: Request) -> None:
        self.lines = list(lines)
        self.file = file
        self.request = request
        self.filled = [line for line in lines if not BLANK.fullmatch(line)]
        self._tables: dict[str, Heading | None] = {}

        # Excel lets a file's first line declare its separator, as in `sep=;`.
        self.separators = _SEPARATORS
        self.declaration: HeadRow | None = None
        first_line = self.filled[0] if self.filled else ""
        if declared := re.fullmatch(r'(?i)"?sep=([\t -~])"?[,;\s]*', first_line):
            index = lines.index(first_line)
            self.separators = declared[1] + " "
            self.declaration = HeadRow(index + 1, index + 1, first_line, cells=[])
            self.lines[index] = ""

    def table(self, separator: str) -> Heading | None:
        """The lines as a table, or None unless this separator separates most of them."""
        if separator not in self._tables:
            self._tables[separator] = None
            # A space stands for any white space, so it is always worth a try.
            occurs = separator == " " or any(separator in line for line in self.lines)
            if separator in self.separators and occurs:
                table = find_heading(self._rows(separator), self.request)
                if _has_columns(table):
                    self._tables[separator] = table
        return self._tables[separator]

    def tables(self, leaving_out: str = "") -> dict[str, Heading]:
        """Each table that the lines can be read as, by its separator."""
        return {
            separator: table
            for separator in self.separators
            if separator != leaving_out and (table := self.table(separator))
        }

    @cached_property
    def plain(self) -> Plain:
        """The lines read as plain lines, whether or not that suits them."""
        request = self.request
        rows = (
            HeadRow(number, number, line, _plain_cells(line, request))
            for number, line in enumerate(self.lines, 1)
            if not BLANK.fullmatch(line)
        )
        titles, header, data = find_heading(list(islice(rows, SAMPLE_ROWS)), request)
        if header and not names_a_hand(header.cells, request):
            titles = [*titles, header]
            header = None
        names_a_bid = header and any(
            role_in_header(name, request) == "bid" for name in header.cells
        )
        end_in_numbers = at_least_half(len(row.cells) == 2 for row in data)
        expects_bids = bool(request.shape.needs_bids or names_a_bid or end_in_numbers)
        return Plain(Heading(titles, header, data), request.shape.reads_bids and expects_bids)

    @cached_property
    def may_be_plain(self) -> bool:
        """Whether the user's options, and any header, allow the lines to be plain.

        Plain lines hold only a hand, a board and a bid, in that order.
        """
        options = self.request.column_options
        header = self.plain.heading.header
        names = header.cells if header else []
        roles = [role_in_header(name, self.request) for name in names]
        from_path = set(map(name_key, self.request.path_columns.values))
        needs_key = not from_path.issuperset(map(name_key, options.all_key_names))
        if "dead" in roles or options.dead or needs_key or options.notation == "uci":
            return False
        names_in_options = {name.lower() for name in options.hand + options.board + options.bid}
        if not names_in_options <= {name.lower() for name in options.renamed(names)}:
            return False
        if "board" in roles and (by_spaces := self.table(" ")) and by_spaces.data:
            # A word under each name, with no bar before the board, makes a table and not lines.
            first_row = by_spaces.data[0]
            if "|" not in first_row.text and first_row.width == len(names):
                return False
        return roles == sorted(roles, key=["hand", "board", "bid", None].index)

    def delimited(self, separator: str) -> Delimited:
        """The lines read as a table, by one of the separators in `tables`."""
        table = self.tables()[separator]
        sample = table.sample(self.file, self.request)
        field_counts = [len(row.cells) for row in table.data] or [len(sample.names)]
        usual_fields = max(field_counts, key=field_counts.count)
        later_cells = [cell for row in table.data for cell in row.cells[1:] if cell]
        padded = bool(later_cells) and all(cell.startswith(" ") for cell in later_cells)
        if padded:  # The spaces hid the quotes around the names, when they were split.
            sample = sample._replace(names=[name.strip('"') for name in sample.names])
        return Delimited(table, sample, separator, usual_fields, padded)

    def _rows(self, separator: str) -> list[HeadRow]:
        """The first rows that are not blank, split by the same code that will split the data."""
        lines = split_lines(TextBuffer.of("\n".join(self.lines).encode()))
        quotes = field_quotes(lines.spans.data, separator, padded=False)
        records = split_records(lines, separator, padded=False, quotes=quotes)
        field_counts = records.field_counts
        rows: list[HeadRow] = []
        for index, line in enumerate(map(int, records.lines)):
            if field_counts[index] > MOST_COLUMNS:
                raise InputError(f"{self.file}, line {line}: more than {MOST_COLUMNS:,} fields")
            text = records.spans.text(index)
            if not BLANK.fullmatch(text):
                rows.append(HeadRow(line, line + text.count("\n"), text, records.texts(index)))
            if len(rows) == SAMPLE_ROWS:
                break
        return rows


def _plain_cells(line: str, request: Request) -> Sequence[str]:
    """A plain line as cells: the names of a header, or cards and a bid, or else all of it."""
    words = re.findall(r'[^\s,;|"]+', line)
    if words and all(role_in_header(word, request) for word in words):
        return words
    hand, last_word = split_bid(line)
    ends_in_a_card = request.game.suited and count_cards_in(line, request)  # `H 10`.
    if looks_numeric(last_word) and not (request.style.ids or ends_in_a_card):
        return [hand, last_word]
    return [line]


def with_other_titles(dialect: Dialect, texts: Sequence[str], request: Request) -> Heading | None:
    """A heading with these texts in place of its titles, or None unless they are titles too."""
    heading = dialect.heading
    titles = []
    for old, text in zip(heading.titles, texts, strict=True):
        if (
            BLANK.fullmatch(text)
            or '"' in text
            or old.last_line > old.line
            or "sep=" in text.lower()
        ):
            return None
        cells = _plain_cells(text, request)
        if isinstance(dialect, Delimited):
            cells = text.split(dialect.separator.strip(" ") or None)
        if names_a_hand(cells, request):
            return None
        titles.append(old._replace(text=text, cells=cells))
    below = [heading.header] if heading.header else []
    found = find_heading([*titles, *below, *heading.data[:2]], request)
    is_same = found.lines == heading.lines and (
        isinstance(dialect, Plain) or found.header == heading.header
    )
    return heading._replace(titles=titles) if is_same else None


def _has_columns(table: Heading) -> bool:
    """Whether the separator that made this table separates its header, and half of its rows."""
    parts_rows = at_least_half(len(row.cells) > 1 for row in table.data)
    if table.header:
        return len(table.header.cells) > 1 and (parts_rows or not table.data)
    return parts_rows


def _nothing(head: Head) -> Dialect | None:
    """An empty input is plain lines, of which it has none."""
    return None if head.filled else Plain(_NO_HEADING, head.request.shape.needs_bids)


def _json_objects(head: Head) -> Dialect | None:
    """One of the first lines starts as a JSON object does."""
    first_lines = head.filled[: _DAMAGED_JSON_LINES + 1]
    if re.match(r'\s*\{\s*\n\s*"', "\n".join(first_lines)):
        raise InputError(f"{head.file}: this is one JSON document, and not an array of records")
    if any(re.match(r'\s*\{\s*"[^"]*"\s*:', line) for line in first_lines):
        return JsonLines(_NO_HEADING, head.filled[:SAMPLE_ROWS])
    return None


def _table_with_a_header(head: Head) -> Dialect | None:
    """A separator other than the space gives a header. One that gives usual names is preferred."""
    tables = head.tables(leaving_out=" ")
    headers = {separator: table.header for separator, table in tables.items() if table.header}
    for separator, header in headers.items():
        if names_a_hand(header.cells, head.request):
            return head.delimited(separator)
    return head.delimited(next(iter(headers))) if headers else None


def _plain_lines(head: Head) -> Dialect | None:
    """Some line is just cards and, if there are bids, white space and a bid."""
    heading, has_bids = head.plain

    def is_plain(row: HeadRow) -> bool:
        # `32T3K,765` is a row of a table, but in `32T3K 1,000` the comma groups thousands.
        ends_in_a_field = len(row.cells) == 2 and re.search(r'[,;]"?[\d.]+"?[,;]*$', row.text)
        if has_bids and ends_in_a_field and not re.search(r"\s[\d,]+$", row.text):
            return False
        cards = count_cards_in(split_bid(row.text)[0] if has_bids else row.text, head.request)
        # Without suits, many words and numbers read as a few cards, so it takes whole hands.
        return cards > 0 and (head.request.game.suited or cards % 5 == 0)

    if not head.may_be_plain:
        return None
    if not heading.data:
        return head.plain
    has_empty_first_column = heading.data[0].text.startswith((",", ";")) and head.tables()
    return head.plain if any(map(is_plain, heading.data)) and not has_empty_first_column else None


def _table_of_hands(head: Head) -> Dialect | None:
    """Some separator gives a column of cards. If the lines cannot be plain, any table will do."""
    for separator, table in head.tables().items():
        if not head.may_be_plain or _has_hand_columns(head, separator, table):
            return head.delimited(separator)
    return None


def _has_hand_columns(head: Head, separator: str, table: Heading) -> bool:
    sample = table.sample(head.file, head.request)
    columns = range(len(sample.names))
    if separator in " |" and not table.header and len(columns) < UCI_COLUMNS:
        # Spaces and bars also stand between the cards of plain lines, as in `Ah Kd | 2c 3c 4c`. So
        # the text is a table only if one column holds a whole hand, and no other has any.
        game = head.request.game
        sizes = [sample.most_cards([column]) for column in columns]
        if max(sizes, default=0) < game.cards_played:
            return False
        # Five cards after a bar, with fewer before it, are a board even if the hand is unreadable.
        is_hand_and_board = separator == "|" and game.has_board and max(sizes) == 5 and sizes[0] < 5
        with_cards = [
            column for column in columns if sizes[column] or sample.looks_like_cards(column)
        ]
        if is_hand_and_board or (game.suited and len(with_cards) > 1):
            return False
    return holds_hands(sample)


def _bad_plain_lines(head: Head) -> Dialect | None:
    """Nothing else fits. Read as plain lines, each gets its own reason for being bad."""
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
    """The dialect of a text that starts with these lines."""
    head = Head(lines, file, request)
    for rule in DIALECT_RULES:
        if dialect := rule(head):
            if head.declaration and dialect.heading.lines < head.declaration.line:
                # The `sep=` line must be skipped, and this text has no title or header after
                # it to do that. So the line itself stands as a header, with no names.
                return dialect._replace(heading=dialect.heading._replace(header=head.declaration))
            return dialect
    advice = (
        f" ({option('origin')} adds one)" if "file" in request.column_options.all_key_names else ""
    )
    raise HandError(f"{file}: these are plain lines, with no columns to choose from{advice}")
