"""The first rows of a table, and what they suggest that each of its columns holds."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cardrank.errors import HandError, option, printable, shortened
from cardrank.layout.names import unique_names
from cardrank.layout.requests import Request
from cardrank.notation.bids import MISSING, looks_numeric
from cardrank.notation.spellings import MOST_CARDS, CardStyle, number_of_cards
from cardrank.rules.cards import NO_CARD
from cardrank.rules.games import STREETS

SAMPLE_ROWS = 64
Columns = tuple[int, ...]
"""The indexes of some columns."""

# These are numbers of cards that a cell may hold.
ONE_CARD = range(1, 2)
ANY_CARDS = range(1, MOST_CARDS + 1)
_WHOLE_HANDS = range(5, MOST_CARDS + 1, 5)  # In a game without suits, every hand has five cards.

_PADDING = (str(NO_CARD), "-1")  # -1 is refused later, but its column must not pass for another.
_LONGEST_CELL = 20_000  # Enough for a range that names every hand.
_EMPTY = {"", "[]", *MISSING}
_SHORT_CARD = r"(?i)(10|[2-9TJQKA])[cdhs♣♦♥♠]"
# Two or more cards whose faces or whose suits are all unknown to us, as in `Dh Ds` or `Ap Kp`.
_CARDS_IN_FOREIGN_LETTERS = (
    r"([A-Z0-9][cdhs♣♦♥♠] ?){2,}|[A-Za-z0-9][cdhsCDHS♣♦♥♠]( [A-Za-z0-9][cdhsCDHS♣♦♥♠])+"
    r"|[2-9TJQKA][a-z]( [2-9TJQKA][a-z])+"
)


def at_least_half(findings: Iterable[bool]) -> bool:
    """Whether half or more are true, and there are any. A guess that needs this allows bad rows."""
    found = list(findings)
    return bool(found) and 2 * sum(found) >= len(found)


def count_cards_in(text: str, request: Request) -> int:
    """How many cards a text holds, or 0 if any part of it is not a card."""
    return _count_cards(text, request.style)


def _count_cards(text: str, style: CardStyle) -> int:
    if style.ranges and re.fullmatch(r"[0-9.]+%?", text.strip()):
        return 0  # `99` and `15%` may be ranges, but a column of them far more likely has numbers.
    return number_of_cards(shortened(text, _LONGEST_CELL), style)


def looks_like_cards(text: str, request: Request) -> bool:
    """Whether a text is meant as cards, even if one is mistyped or it names a range."""
    cards = count_cards_in(text, request)
    if request.style.ids:
        return cards >= STREETS["flop"]  # Fewer card codes look like any other numbers.
    if not request.game.suited:
        return cards in _WHOLE_HANDS and not looks_numeric(text)
    if cards:
        return True
    from cardrank.notation.ranges import is_range, without_weights

    words = re.findall(r"[^\s,;|'\"[\]]+", without_weights(shortened(text, 200)))
    if any(map(is_range, words)):
        return all(
            is_range(word) or word.isdigit() or count_cards_in(word, request) for word in words
        )
    if re.fullmatch(_CARDS_IN_FOREIGN_LETTERS, " ".join(words)):
        return True

    # What is left is cards with a typo, such as `AhKx`: pairs of characters, half of them cards.
    # An ordinary word may pass that test, but it has no digit and at most one capital.
    is_in_pairs = all(len(word.replace("10", "T")) % 2 == 0 for word in words)
    is_unlike_a_word = re.search("[A-Z].*[A-Z]|[0-9]", text)
    if not (is_in_pairs and is_unlike_a_word):
        return False
    pairs = re.findall(r"(?:10|.).?", "".join(words))
    return at_least_half(bool(re.fullmatch(_SHORT_CARD, pair)) for pair in pairs)


class Sample(NamedTuple):
    """A table's column names and the text of its first rows. Methods take columns by index."""

    names: Sequence[str]
    """A column without a name has "" here."""
    cells: Sequence[Sequence[str]]
    """Indexed by column and then by row."""
    request: Request
    file: str | None = None
    is_matrix: bool = False
    """Whether it comes from memory or from an array, where numbers may well be card codes."""

    def renamed(self) -> "Sample":
        """The same table under the names that the user gave."""
        names = self.request.column_options.renamed(self.names)
        for old, new in zip(self.names, names, strict=True):
            if old != new and [name.lower() for name in names].count(new.lower()) > 1:
                raise self.error(f"{option('rename')} would give two columns the name {new}")
        return self._replace(names=names)

    @property
    def has_names(self) -> bool:
        """Whether any column has a real name. pandas numbers the columns that have none."""
        return any(name and not name.isdigit() for name in self.names)

    def error(self, problem: str) -> HandError:
        """An error about the table's layout, which lists the columns to choose from."""
        where = f"{self.file}: " if self.file else ""
        columns = shortened(", ".join(unique_names(self.names)), 400)
        if "\ufffd" in columns:
            columns += f" (for text that is not UTF-8, use {option('encoding', 'windows-1252')})"
        return HandError(printable(f"{where}{problem}. The columns are: {columns}"))

    def only_choice(self, choices: Sequence[Columns], role: str) -> Columns:
        """The one choice of columns for a role, or () if there is none. Several are an error."""
        if len(choices) > 1:
            noun = "" if self.has_names else "column "
            listed = " or ".join(noun + self.listed(choice) for choice in choices)
            raise self.error(f"the {role} could be {listed}: choose with {option(role)}")
        return choices[0] if choices else ()

    def listed(self, columns: Iterable[int]) -> str:
        """Some columns as the user would give them to an option: by name, or else by number."""
        names = unique_names(self.names)
        return ",".join(
            names[column] if self.names[column] else str(column + 1) for column in columns
        )

    def filled(self, column: int) -> list[str]:
        """The cells of a column that hold a value, and not a blank, a dash, `NA` or padding."""
        cells = [cell for cell in self.cells[column] if cell.strip(" \t-").lower() not in _EMPTY]
        if self.request.style.ids:
            return [cell for cell in cells if cell.strip().removesuffix(".0") not in _PADDING]
        return cells

    def card_counts(self, column: int) -> list[int]:
        """The number of cards in each filled cell."""
        style = self.request.style
        return [_count_cards(cell, style) for cell in self.filled(column)]

    def most_cards(self, columns: Iterable[int]) -> int:
        """The cards in the fullest cell of each of these columns, added up."""
        return sum(max(self.card_counts(column), default=0) for column in columns)

    def mostly_holds(self, column: int, sizes: range) -> bool:
        """Whether at least half of the filled cells hold one of these numbers of cards."""
        return at_least_half(cards in sizes for cards in self.card_counts(column))

    def looks_like_cards(self, column: int) -> bool:
        return at_least_half(looks_like_cards(cell, self.request) for cell in self.filled(column))

    def holds_cards(self, columns: Sequence[int], least: int = 1) -> bool:
        """Whether any cell has `least` cards. Of several columns, one card in any is enough."""
        style, least = self.request.style, least if len(columns) == 1 else 1
        cells = (cell for column in columns for cell in self.cells[column])
        return any(_count_cards(cell, style) >= least for cell in cells)

    def numbers_its_rows(self) -> bool:
        """Whether the first column counts the rows, from 0 or from 1."""
        cells = list(self.cells[0])
        numbers = [str(number) for number in range(len(cells) + 1)]
        return cells in (numbers[:-1], numbers[1:])

    def card_columns(self, candidates: Iterable[int]) -> list[int]:
        """Those of the candidates whose content says that they hold cards."""
        if self.request.game.suited or self.request.style.ids:
            return [
                column
                for column in candidates
                if self.mostly_holds(column, ANY_CARDS) or self.looks_like_cards(column)
            ]
        # Without suits, a number such as 765 reads as three cards. So a column counts only if it
        # holds whole hands, or is one of five that hold a card each.
        hands = [column for column in candidates if self.mostly_holds(column, _WHOLE_HANDS)]
        if len(hands) > 1 and self.request.row_shape.seat_size is None:
            # A row has only one hand, so the others are numbers of five digits.
            with_letters = [
                column for column in hands if not all(map(looks_numeric, self.filled(column)))
            ]
            hands = with_letters or hands[:1]
        singles = [column for column in candidates if self.mostly_holds(column, ONE_CARD)]
        return hands or singles[: len(singles) // 5 * 5]

    def with_likely_cards(self, columns: list[int], candidates: Iterable[int]) -> tuple[int, ...]:
        """Some columns of cards, with those later candidates that may well be cards too.

        Those are empty so far, or hold words about as long as the cards, which may be mistyped.
        Reading them as cards gives a bad row at worst, where leaving them out would lose a card.
        """
        card_lengths = {len(cell) for column in columns for cell in self.filled(column)}

        def may_hold_cards(column: int) -> bool:
            cells = self.filled(column)
            words = [cell for cell in cells if not looks_numeric(cell)]
            return not cells or any(
                abs(len(word) - length) <= 1 for word in words for length in card_lengths
            )

        later = [column for column in candidates if column > columns[0]]
        return tuple(sorted({*columns, *filter(may_hold_cards, later)}))
