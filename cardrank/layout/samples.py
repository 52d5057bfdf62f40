"""What a table's first rows say about its columns."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from cardrank.errors import HandError, printable, shortened
from cardrank.layout.names import name_key, unique_names
from cardrank.notation.spellings import Unreadable, looks_numeric, read_cards
from cardrank.reading.blocks import Request

SAMPLE_ROWS = 64
UCI_COLUMNS = 10


class Sample(NamedTuple):
    """A table's column names and the text of its first cells, by column."""

    names: Sequence[str]
    cells: Sequence[Sequence[str]]
    file: str | None = None

    @property
    def has_names(self) -> bool:
        return any(name and not name.isdigit() for name in self.names)

    def filled(self, column: int) -> list[str]:
        return [cell for cell in self.cells[column] if cell.strip()]

    def question(self, problem: str) -> HandError:
        where = f"{self.file}: " if self.file else ""
        listed = shortened(", ".join(unique_names(self.names)), 400)
        return HandError(printable(f"{where}{problem}. The columns are: {listed}"))

    def flag(self, role: str) -> str:
        return f"--{role}" if self.file else f"{role}="


def count_cards_in(text: str, request: Request) -> int:
    """How many cards a text holds: none, if any of it is something else."""
    try:
        return len(read_cards(text, request.style())[0])
    except Unreadable:
        return 0


def mostly_holds(sample: Sample, column: int, counts: range, request: Request) -> bool:
    cells = sample.filled(column)
    return 0 < len(cells) <= 2 * sum(count_cards_in(cell, request) in counts for cell in cells)


def holds_hands(sample: Sample, request: Request) -> bool:
    columns = range(len(sample.names))
    return bool(card_columns(sample, columns, request) or uci_columns(sample, request))


def holding_cards(
    sample: Sample, groups: list[tuple[int, ...]], least: int, request: Request
) -> list[tuple[int, ...]]:
    return [
        group
        for group in groups
        if any(
            count_cards_in(cell, request) >= (least if len(group) == 1 else 1)
            for column in group
            for cell in sample.filled(column)
        )
    ]


def card_columns(sample: Sample, among: Iterable[int], request: Request) -> list[int]:
    if request.game.suited or request.notation == "ids":
        return [column for column in among if mostly_holds(sample, column, range(1, 99), request)]
    # Many a number reads as a few faces, so it takes whole hands, or five single cards.
    hands = [column for column in among if mostly_holds(sample, column, range(5, 99, 5), request)]
    if len(hands) > 1 and request.seat_size is None:
        hands = [at for at in hands if not all(map(looks_numeric, sample.filled(at)))] or hands[:1]
    singles = [column for column in among if mostly_holds(sample, column, range(1, 2), request)]
    return hands or singles[: len(singles) // 5 * 5]


def uci_columns(sample: Sample, request: Request) -> tuple[int, ...]:
    """Five pairs of suit (1 to 4) and rank (1 to 13), perhaps after an index column."""
    if not request.game.suited or request.notation not in ("auto", "uci"):
        return ()
    keys = [name_key(name) for name in sample.names]
    named: list[int] = []
    for card in count(1):
        if not {f"s{card}", f"c{card}"} <= set(keys):
            break
        named += [keys.index(f"s{card}"), keys.index(f"c{card}")]
    if len(named) >= UCI_COLUMNS:
        return tuple(named)
    allowed = [{str(number) for number in range(1, most + 1)} for most in (4, 13)] * 5
    starts = range(min(2, len(sample.names) - UCI_COLUMNS + 1))
    for start in starts:
        rows = list(zip(*sample.cells[start : start + UCI_COLUMNS], strict=True))
        fitting = sum(all(map(set.__contains__, allowed, map(str.strip, row))) for row in rows)
        if 0 < len(rows) <= 2 * fitting:
            return tuple(range(start, start + UCI_COLUMNS))
    return tuple(range(UCI_COLUMNS)) if starts and request.notation == "uci" else ()


def with_strays(sample: Sample, columns: list[int], among: Iterable[int]) -> tuple[int, ...]:
    """Add later columns that are empty so far, or look like mistyped cards: none may be missed."""
    lengths = {len(cell) for column in columns for cell in sample.filled(column)}

    def is_stray(column: int) -> bool:
        cells = sample.filled(column)
        words = [cell for cell in cells if not looks_numeric(cell)]
        return not cells or any(
            abs(len(word) - length) <= 1 for word in words for length in lengths
        )

    return tuple(sorted({*columns, *(at for at in among if at > columns[0] and is_stray(at))}))


def could_be_single_cards(sample: Sample, column: int, request: Request) -> bool:
    return not sample.filled(column) or bool(holding_cards(sample, [(column,)], 1, request))
