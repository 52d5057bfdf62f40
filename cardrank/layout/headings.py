"""What stands above the data: titles, a header, both or neither."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cardrank.errors import Notes, printable, shortened
from cardrank.layout.names import names_a_hand, role_by_name
from cardrank.layout.requests import Request
from cardrank.layout.samples import UCI_COLUMNS, Sample, count_cards_in, looks_like_cards
from cardrank.notation.bids import MISSING, looks_numeric
from cardrank.notation.spellings import card_pattern
from cardrank.rules.cards import FACES

_SINGLE_CARDS_IN_A_ROW = 4  # Fewer may be names, as c2 and h3 are.


class HeadRow(NamedTuple):
    """One of an input's first rows. Blank rows are left out."""

    line: int
    last_line: int
    text: str
    cells: Sequence[str]

    @property
    def width(self) -> int:
        """The number of cells, up to the last that is filled."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell.strip()), default=0)


class Heading(NamedTuple):
    titles: Sequence[HeadRow]
    header: HeadRow | None
    data: Sequence[HeadRow]

    @property
    def lines(self) -> int:
        """How many physical lines to skip."""
        above = [*self.titles, self.header] if self.header else self.titles
        return above[-1].last_line if above else 0

    def notes(self, file: str, request: Request) -> Notes:
        skipped = [(row, "skipped as a title") for row in self.titles]
        names = self.header.cells if self.header else []
        if (
            self.header
            and names
            and not (
                names_a_hand(names, request) or any(role_by_name(name, request) for name in names)
            )
        ):
            skipped.append((self.header, "taken for the header"))
        return {
            printable(f'{file}, line {row.line}: {what}: "{shortened(row.text)}"'): 0
            for row, what in skipped
        }

    def sample(self, file: str, request: Request, least_width: int = 0) -> Sample:
        """The table under the heading. A nameless last column counts if most rows fill it."""
        widths = sorted(row.width for row in self.data) or [0]
        usual = widths[(len(widths) - 1) // 2]
        if self.header:
            width = max(self.header.width, min(len(self.header.cells), usual), least_width)
            names = [name.strip() for name in [*self.header.cells, *[""] * width][:width]]
        else:
            width = max(usual, least_width)
            names = [""] * width
        rows = [[*row.cells, *[""] * width][:width] for row in self.data]
        cells = [[row[column] for row in rows] for column in range(width)]
        return Sample(names, cells, request, file)


def find_heading(rows: Sequence[HeadRow], request: Request) -> Heading:
    """Skip only what cannot be a hand: a mistyped first hand must be reported as one."""
    header, first = None, None
    for index, row in enumerate(rows):
        is_named = names_a_hand(row.cells, request) and not _has_whole_hand(row, request)
        if header is not None and _is_under(row, rows[header]):
            break
        if is_named or _numbers_columns(row, request):
            if header is not None and row.cells == rows[header].cells:
                break
            header = index
        elif _holds_cards(row, request):
            first = index
            break
    if header is not None:
        return Heading(rows[:header], rows[header], rows[header + 1 :])
    if first is None:
        return Heading([], None, rows)
    start = next((at for at in range(first) if _resembles(rows[at], rows[first], request)), first)
    header = _unusual_header(rows[:start], rows[first], request)
    if header is not None:
        return Heading(rows[:header], rows[header], rows[header + 1 :])
    start = next((at for at in range(start) if _has_gaps(rows[at], rows[first])), start)
    return Heading(rows[:start], None, rows[start:])


def _unusual_header(above: Sequence[HeadRow], data: HeadRow, request: Request) -> int | None:
    """The first row that names every column, with only rows of the table under it."""
    found = None
    for at, row in reversed(list(enumerate(above))):
        if row.width >= max(data.width, 2) and not _has_gaps(row, data):
            found = at
            if any(role_by_name(name, request) for name in row.cells):
                break
        follows_on = at and above[at - 1].last_line + 1 == row.line
        if len(row.cells) != len(data.cells) or not follows_on:
            break
    return found


def _has_gaps(row: HeadRow, data: HeadRow) -> bool:
    """A row of the table's width that says a value is missing is data."""
    return len(row.cells) == len(data.cells) > 1 and any(
        cell.strip().lower() in MISSING for cell in row.cells
    )


def _is_under(row: HeadRow, header: HeadRow) -> bool:
    """A row of the header's width with a number in it is data, even if it has the word "card"."""
    return row.width == header.width > 2 and any(map(looks_numeric, row.cells))


def _numbers_columns(row: HeadRow, request: Request) -> bool:
    """pandas heads nameless columns 0, 1, 2 and so on, after an empty cell for the index."""
    indexed = not row.cells[0]
    numbers = list(row.cells[1:] if indexed else row.cells)
    is_count = numbers == [str(number) for number in range(len(numbers))]
    return is_count and len(row.cells) > 1 and (indexed or request.column_options.notation != "ids")


def _has_whole_hand(row: HeadRow, request: Request) -> bool:
    return any(count_cards_in(cell, request) >= request.fewest_cards for cell in row.cells)


def _holds_cards(row: HeadRow, request: Request) -> bool:
    single_cards = sum(count_cards_in(cell, request) == 1 for cell in row.cells)
    uci = sum(map(looks_numeric, row.cells)) >= UCI_COLUMNS
    return _has_whole_hand(row, request) or single_cards >= _SINGLE_CARDS_IN_A_ROW or uci


def _resembles(row: HeadRow, data: HeadRow, request: Request) -> bool:
    """Whether a row above the first good one is more like a bad row than like a title."""
    if all(map(looks_numeric, filter(str.strip, row.cells))):
        return True
    if any(
        looks_like_cards(cell, request) and count_cards_in(cell, request) != 1 for cell in row.cells
    ):
        return True
    if any(_is_mostly_cards(text, request) for text in (" ".join(row.cells), *row.cells)):
        return True
    is_prose = re.search(r"[A-Z][a-z]{2}|[a-z]{3} ", row.cells[0])
    if row.width != data.width or (is_prose and count_cards_in(data.cells[0], request)):
        return False  # "Round 1" has the shape of a hand and a bid, but is neither.
    if row.width == 1:
        return " " in row.text and re.sub(r"\w", "x", row.text) == re.sub(r"\w", "x", data.text)
    pairs = zip(row.cells, data.cells, strict=False)
    return any(looks_numeric(cell) and looks_numeric(below) for cell, below in pairs)


def _is_mostly_cards(text: str, request: Request) -> bool:
    if not request.game.suited:  # Many a word is mostly faces: "Date", "Stake".
        words = [word for word in text.split() if word.isalpha() and word.upper().strip(FACES)]
        if len(words) > 1 or (words == [text.strip()] and text.istitle()):
            return False
    characters = re.sub(r"[\W_]", "", text)
    others = re.sub(r"[\W_]", "", card_pattern(request.style).sub("", text.lower()))
    return 2 * len(others) < len(characters) > 1 and not looks_numeric(text)
