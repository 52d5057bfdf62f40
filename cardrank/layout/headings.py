"""Finds what stands above a table's data: titles, a header, both or neither.

The danger is to skip a row that is really a mistyped hand. So a row is taken for a title only if
it cannot be data, and the user gets a note about every title, and about a header of unusual names.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cardrank.errors import UNCOUNTED, FileNote, HandError, Notes, shortened
from cardrank.layout.names import names_a_hand, role_in_header
from cardrank.layout.requests import Request
from cardrank.layout.samples import Sample, count_cards_in, looks_like_cards
from cardrank.layout.uci import UCI_COLUMNS
from cardrank.notation.bids import MISSING, looks_numeric
from cardrank.notation.card_pairs import PairWords, cell_key
from cardrank.notation.spellings import card_pattern
from cardrank.rules.cards import FACES

# Column names such as `c2` and `h3` also read as cards. A row with this many such cells is data.
_SINGLE_CARDS_IN_DATA = 4
# Such as `hash`, `Stack 2` or `c1`, whose letters are mostly those of cards.
_SHORT_NAME = r"([A-Za-z][a-z]{2,6}|[A-Za-z]{1,2})([ _-]?\d\d?|[ _-][A-Za-z])?"


class HeadRow(NamedTuple):
    """One of an input's first rows that is not blank."""

    line: int
    last_line: int
    """This is later than `line` if a quoted cell holds a line break."""
    text: str
    cells: Sequence[str]

    @property
    def width(self) -> int:
        """The number of cells, up to the last that is filled."""
        return max((count for count, cell in enumerate(self.cells, 1) if cell.strip()), default=0)


class Heading(NamedTuple):
    """An input's first rows, sorted into titles, the header and data."""

    titles: Sequence[HeadRow]
    header: HeadRow | None
    data: Sequence[HeadRow]

    @property
    def lines(self) -> int:
        """How many lines of the input come before the data."""
        above = [*self.titles, self.header] if self.header else self.titles
        return above[-1].last_line if above else 0

    def require_no_doubt(self, file: str) -> None:
        """Refuse a first row that is both card codes and the header of nameless columns."""
        if self.data and not self.header:
            row = self.data[0]
            cells = re.split("[,;\t]", row.text) if len(row.cells) == 1 else row.cells
            if len(cells) > 1 and _counts_from_zero(cells):
                raise HandError(
                    f"{file}, line {row.line}: 0, 1, 2 and so on may be card codes, or the header "
                    "that pandas writes: start the file with a header such as card_1,card_2"
                )

    def notes(self, file: str, request: Request) -> Notes:
        """A note for each row that is skipped on a guess."""
        skipped = [(row, "skipped as a title") for row in self.titles]
        if self.header and (names := self.header.cells):
            has_role = any(role_in_header(name, request) for name in names)
            if not (has_role or names_a_hand(names, request)):
                skipped.append((self.header, "taken for the header"))
        return {
            FileNote.of(
                f'{file}, line {row.line}: {what}: "{shortened(row.text)}"', file, what
            ): UNCOUNTED
            for row, what in skipped
        }

    def sample(self, file: str, request: Request, least_width: int = 0) -> Sample:
        """The table's names and first cells, padded to `least_width` columns if it has fewer.

        A last column with an empty name is part of the table only if most rows fill it.
        """
        widths = sorted(row.width for row in self.data) or [0]
        median_width = widths[(len(widths) - 1) // 2]
        if self.header:
            cells_over_data = min(len(self.header.cells), median_width)
            width = max(self.header.width, cells_over_data, least_width)
            names = [name.strip() for name in _resized(self.header.cells, width)]
        else:
            options = request.column_options
            given = ",".join(options.hand + options.board + options.dead).split(",")
            positions = [int(each) for each in given if re.fullmatch("[0-9]{1,5}", each)]
            longest = max((len(row.cells) for row in self.data), default=0)
            width = max(median_width, least_width, min(max(positions, default=0), longest))
            names = [""] * width
        rows = [_resized(row.cells, width) for row in self.data]
        cells = [[row[column] for row in rows] for column in range(width)]
        return Sample(names, cells, request, file)


def _resized(cells: Sequence[str], width: int) -> list[str]:
    return [*cells[:width], *[""] * (width - len(cells))]


def find_heading(rows: Sequence[HeadRow], request: Request) -> Heading:
    """Decide which of an input's first rows are titles, which is the header, and which are data."""
    if not request.may_have_titles:
        has_header = rows and _has_usual_names(rows[0], request)
        return _with_header(rows, 0) if has_header else Heading([], None, rows)
    header = None  # The index of the last row so far that has usual column names.
    first_hand = None
    for index, row in enumerate(rows):
        if header is not None and _is_data_under(row, rows[header]):
            break
        if _has_usual_names(row, request) or _numbers_columns(row, request):
            if header is not None and row.cells == rows[header].cells:
                break  # A repeated header does not make the first one a title.
            header = index
        elif _holds_cards(row, request):
            first_hand = index
            break
    if header is not None:
        return _with_header(rows, header)
    if first_hand is None:
        is_header = len(rows) > 1 and _is_names(rows[0], request) and rows[1].width > 1
        return _with_header(rows, 0) if is_header else Heading([], None, rows)

    # No row has usual names. The data starts at the first hand, or at a bad row above it.
    hand_row = rows[first_hand]
    bad_rows = (index for index in range(first_hand) if _is_bad_row(rows[index], hand_row, request))
    start = next(bad_rows, first_hand)
    header = _unusual_header(rows[:start], hand_row, request)
    if header is not None:
        return _with_header(rows, header)
    with_gaps = (index for index in range(start) if _has_missing_values(rows[index], hand_row))
    start = next(with_gaps, start)
    return Heading(rows[:start], None, rows[start:])


def _with_header(rows: Sequence[HeadRow], header: int) -> Heading:
    data = [row for row in rows[header + 1 :] if row.cells != rows[header].cells]
    return Heading(titles=rows[:header], header=rows[header], data=data)


def _has_usual_names(row: HeadRow, request: Request) -> bool:
    return names_a_hand(row.cells, request) and not _has_whole_hand(row, request)


def _is_names(row: HeadRow, request: Request) -> bool:
    """Whether a row is several different words, of which none is a number or is meant as cards."""
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    are_words = all(re.match(r"[^\W\d]", cell) and cell.lower() not in MISSING for cell in cells)
    has_long_word = any(re.search(r"[^\W\d_]{3}", cell) and not cell.isupper() for cell in cells)
    has_cards = any(
        (looks_like_cards(cell, request) and count_cards_in(cell, request) != 1)
        or (_is_mostly_cards(cell, request) and not re.fullmatch(_SHORT_NAME, cell))
        for cell in cells
    )
    return 1 < len(cells) == len(set(cells)) and are_words and has_long_word and not has_cards


def _unusual_header(above: Sequence[HeadRow], hand_row: HeadRow, request: Request) -> int | None:
    """Among the rows above the data, the index of a header whose names are not the usual ones.

    A header's last filled cell is at least as far right as that of the first hand's row. The search
    goes upward and takes the highest such row. It stops at a name that gives a column a role, and
    at the table's top edge: an empty line, or a row with another number of cells.
    """
    header = None
    for index, row in reversed(list(enumerate(above))):
        if row.width >= max(hand_row.width, 2) and not _has_missing_values(row, hand_row):
            header = index
            if any(role_in_header(name, request) for name in row.cells):
                break
        touches_row_above = index > 0 and above[index - 1].last_line + 1 == row.line
        if len(row.cells) != len(hand_row.cells) or not touches_row_above:
            break
    return header


def _has_missing_values(row: HeadRow, hand_row: HeadRow) -> bool:
    """Whether a row has the table's width and a cell such as `NA`, which shows it to be data."""
    if len(row.cells) != len(hand_row.cells) or len(row.cells) < 2:
        return False
    return any(cell.strip().lower() in MISSING for cell in row.cells)


def _is_data_under(row: HeadRow, header: HeadRow) -> bool:
    """Whether a row has the header's width and a number. It is then data, whatever its words.

    Two cells are too few to tell by, since a title such as `Hands,2026` has those.
    """
    return header.width > 2 and row.width == header.width and any(map(looks_numeric, row.cells))


def _numbers_columns(row: HeadRow, request: Request) -> bool:
    """Whether a row is the header 0, 1, 2 and so on, which pandas gives to nameless columns."""
    has_index = not row.cells[0]  # pandas leaves the cell above its index empty.
    if len(row.cells) < 2 or (request.column_options.notation == "ids" and not has_index):
        return False  # As card codes, 0, 1, 2, 3, 4 is a hand.
    return _counts_from_zero(row.cells[1:] if has_index else row.cells)


def _counts_from_zero(cells: Sequence[str]) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells))


def _has_whole_hand(row: HeadRow, request: Request) -> bool:
    return any(count_cards_in(cell, request) >= request.fewest_cards for cell in row.cells)


def _holds_cards(row: HeadRow, request: Request) -> bool:
    """Whether a row has a hand: in one cell, as a card in each cell, or as faces and suits."""
    words, keys = PairWords.of(request.style), list(map(cell_key, row.cells))
    pairs = min(sum(key in each for key in keys) for each in (words.faces, words.suits))
    single_cards = sum(count_cards_in(cell, request) == 1 for cell in row.cells)
    numbers = sum(map(looks_numeric, row.cells))
    return (
        _has_whole_hand(row, request)
        or single_cards >= _SINGLE_CARDS_IN_DATA
        or numbers >= UCI_COLUMNS
        or (request.game.suited and pairs >= _SINGLE_CARDS_IN_DATA)
    )


def _is_bad_row(row: HeadRow, hand_row: HeadRow, request: Request) -> bool:
    """Whether a row above the first hand is more like a bad row than like a title."""
    if all(looks_numeric(cell) for cell in row.cells if cell.strip()):
        return True
    for cell in row.cells:  # Mistyped cards count, but a single card may be a name such as `c2`.
        if looks_like_cards(cell, request) and count_cards_in(cell, request) != 1:
            return True
    has_nameless_index = not row.cells[0] and hand_row.cells[0].isdigit() and row.width > 1
    if has_nameless_index and not any(map(looks_numeric, row.cells)):
        return False  # pandas writes such a header.
    if _is_names(row, request) and row.width >= hand_row.width:
        return False
    if any(_is_mostly_cards(text, request) for text in (" ".join(row.cells), *row.cells)):
        return True

    # The row has nothing like cards. It is a bad row only if it has the shape of the hand's row.
    if row.width != hand_row.width:
        return False
    # Prose has a capitalised word, or a word in lower case with more text after it.
    first_cell_is_prose = re.search(r"[A-Z][a-z]{2}|[a-z]{3} ", row.cells[0])
    if first_cell_is_prose and count_cards_in(hand_row.cells[0], request):
        return False  # "Round 1" has the shape of a hand and a bid, but is neither.
    if row.width == 1:
        return " " in row.text and _masked(row.text) == _masked(hand_row.text)
    pairs = zip(row.cells, hand_row.cells, strict=False)
    return any(looks_numeric(cell) and looks_numeric(below) for cell, below in pairs)


def _masked(text: str) -> str:
    """The text with an x for each letter and digit, which leaves only its shape."""
    return re.sub(r"\w", "x", text)


def _is_mostly_cards(text: str, request: Request) -> bool:
    """Whether more than half of a text's letters and digits belong to cards."""
    if not request.game.suited and _is_ordinary_words(text):
        return False
    text = re.sub(r"\b[^\W_]{3,}+_\w++", lambda name: "z" * len(name[0]), text)  # As `cash_stats`.
    characters = re.sub(r"[\W_]", "", text)
    if len(characters) < 2 or looks_numeric(text):
        return False
    without_cards = card_pattern(request.style).sub("", text.lower())
    return 2 * len(re.sub(r"[\W_]", "", without_cards)) < len(characters)


def _is_ordinary_words(text: str) -> bool:
    """Whether a text has two words that are not just faces, or is one such word, capitalised.

    Without suits, each of the letters A, K, Q, J and T is a card. So "Date" and "Stake" are largely
    cards, and might pass for a mistyped hand.
    """
    words = [
        word for word in text.split() if word.isalpha() and not set(word.upper()) <= set(FACES)
    ]
    return len(words) > 1 or (words == [text.strip()] and text.istitle())
