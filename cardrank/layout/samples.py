"""What a table's first rows say about its columns."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from cardrank.errors import HandError, printable, shortened
from cardrank.layout.names import name_key, unique_names
from cardrank.layout.requests import Request
from cardrank.notation.bids import MISSING, looks_numeric
from cardrank.notation.spellings import MOST_CARDS, number_of_cards

SAMPLE_ROWS = 64
UCI_COLUMNS = 10
ONE_CARD, ANY_CARDS = range(1, 2), range(1, MOST_CARDS + 1)
_LONGEST_CELL = 20_000  # Enough for a range that names every hand.
_EMPTY = {"", "[]", *MISSING}
_SHORT_CARD = r"(?i)(10|[2-9TJQKA])[cdhs♣♦♥♠]"
# Two or more cards whose faces or whose suits are all unknown to us, as in `Dh Ds` or `Ap Kp`.
_CARDS_IN_FOREIGN_LETTERS = (
    r"([A-Z0-9][cdhs♣♦♥♠] ?){2,}|[A-Za-z0-9][cdhsCDHS♣♦♥♠]( [A-Za-z0-9][cdhsCDHS♣♦♥♠])+"
    r"|[2-9TJQKA][a-z]( [2-9TJQKA][a-z])+"
)
_WHOLE_FIVES = ANY_CARDS[4::5]


def most(hits: int, total: int) -> bool:
    """The threshold of every guess that allows for bad rows: half, or more."""
    return 0 < total <= 2 * hits


def count_cards_in(text: str, request: Request) -> int:
    """How many cards a text holds: none, if any of it is something else."""
    if request.style.ranges and text.strip().isdigit():
        return 0  # Most are numbers, and few are ranges.
    return number_of_cards(shortened(text, _LONGEST_CELL), request.style)


def looks_like_cards(text: str, request: Request) -> bool:
    """Whether a text is meant as cards, even if one is mistyped or it names a range."""
    count = count_cards_in(text, request)
    if request.style.ids or not request.game.suited:
        return not request.style.ids and count in _WHOLE_FIVES and not looks_numeric(text)
    from cardrank.notation.ranges import is_range

    words = re.findall(r"[^\s,;|'\"[\]]+", shortened(text, 200))
    if count or any(map(is_range, words)):
        return count > 0 or all(
            is_range(word) or word.isdigit() or count_cards_in(word, request) for word in words
        )
    if re.fullmatch(_CARDS_IN_FOREIGN_LETTERS, " ".join(words)):
        return True
    pairs = re.findall(r"(?:10|.).?", "".join(words))
    is_short = all(len(word.replace("10", "T")) % 2 == 0 for word in words) and re.search(
        "[A-Z0-9].*[A-Z0-9]|[0-9]", text
    )
    return bool(is_short) and most(
        sum(bool(re.fullmatch(_SHORT_CARD, pair)) for pair in pairs), len(pairs)
    )


class Sample(NamedTuple):
    """A table's column names and the text of its first cells, by column."""

    names: Sequence[str]
    cells: Sequence[Sequence[str]]
    request: Request
    file: str | None = None

    @property
    def has_names(self) -> bool:
        return any(name and not name.isdigit() for name in self.names)

    def question(self, problem: str) -> HandError:
        where = f"{self.file}: " if self.file else ""
        listed = shortened(", ".join(unique_names(self.names)), 400)
        return HandError(printable(f"{where}{problem}. The columns are: {listed}"))

    def filled(self, column: int) -> list[str]:
        return [cell for cell in self.cells[column] if cell.strip(" \t-").lower() not in _EMPTY]

    def card_counts(self, column: int) -> list[int]:
        return [count_cards_in(cell, self.request) for cell in self.filled(column)]

    def mostly_holds(self, column: int, counts: range) -> bool:
        found = self.card_counts(column)
        return most(sum(each in counts for each in found), len(found))

    def looks_like_cards(self, column: int) -> bool:
        cells = self.filled(column)
        return most(sum(looks_like_cards(cell, self.request) for cell in cells), len(cells))

    def listed(self, columns: Iterable[int]) -> str:
        """As the user would name them."""
        names = unique_names(self.names)
        return ",".join(names[at] if self.names[at] else str(at + 1) for at in columns)

    def holds_cards(self, group: Sequence[int], least: int = 1) -> bool:
        """Whether any cell has `least` cards or, in a series of columns, one."""
        counts = (each for column in group for each in self.card_counts(column))
        return max(counts, default=0) >= (least if len(group) == 1 else 1)

    def holds_hands(self) -> bool:
        return bool(self.card_columns(range(len(self.names))) or self.uci_columns())

    def card_columns(self, among: Iterable[int]) -> list[int]:
        if self.request.game.suited or self.request.style.ids:
            return [
                at for at in among if self.mostly_holds(at, ANY_CARDS) or self.looks_like_cards(at)
            ]
        # Many a number reads as a few faces, so it takes whole hands, or five single cards.
        hands = [column for column in among if self.mostly_holds(column, _WHOLE_FIVES)]
        if len(hands) > 1 and self.request.row_shape.seat_size is None:
            hands = [at for at in hands if not all(map(looks_numeric, self.filled(at)))] or hands[
                :1
            ]
        singles = [column for column in among if self.mostly_holds(column, ONE_CARD)]
        return hands or singles[: len(singles) // 5 * 5]

    def uci_columns(self) -> tuple[int, ...]:
        """Five pairs of suit (1 to 4) and rank (1 to 13), perhaps after an index column."""
        notation = self.request.column_options.notation
        if not self.request.game.suited or notation not in ("auto", "uci"):
            return ()
        keys = [name_key(name) for name in self.names]
        named: list[int] = []
        for card in count(1):
            if not {f"s{card}", f"c{card}"} <= set(keys):
                break
            named += [keys.index(f"s{card}"), keys.index(f"c{card}")]
        if len(named) >= UCI_COLUMNS:
            return tuple(named)
        allowed = [{str(number) for number in range(1, highest + 1)} for highest in (4, 13)] * 5
        starts = range(min(2, len(self.names) - UCI_COLUMNS + 1))
        for start in starts:
            rows = list(zip(*self.cells[start : start + UCI_COLUMNS], strict=True))
            fitting = sum(all(map(set.__contains__, allowed, map(str.strip, row))) for row in rows)
            if most(fitting, len(rows)):
                return tuple(range(start, start + UCI_COLUMNS))
        return tuple(range(UCI_COLUMNS)) if starts and notation == "uci" else ()

    def with_strays(self, columns: list[int], among: Iterable[int]) -> tuple[int, ...]:
        """Add later columns that are empty so far, or look like mistyped cards: miss none."""
        lengths = {len(cell) for column in columns for cell in self.filled(column)}

        def is_stray(column: int) -> bool:
            cells = self.filled(column)
            words = [cell for cell in cells if not looks_numeric(cell)]
            return not cells or any(
                abs(len(word) - size) <= 1 for word in words for size in lengths
            )

        return tuple(sorted({*columns, *(at for at in among if at > columns[0] and is_stray(at))}))
