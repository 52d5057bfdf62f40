"""Knows the layout of the UCI Poker Hand data set: five pairs of numbers, a suit and a rank."""

import re
from collections.abc import Iterable, Sequence

from cardrank.errors import UNCOUNTED, FileNote, Notes, option
from cardrank.layout.names import BID, named_pairs
from cardrank.layout.requests import name_key
from cardrank.layout.samples import Columns, Sample, at_least_half
from cardrank.notation.card_pairs import UCI
from cardrank.rules.cards import FACES

UCI_COLUMNS = 10


def uci_columns(sample: Sample) -> Columns:
    """The columns of cards, if the table has this layout: suit, rank, suit and so on.

    They are named `S1`, `C1` or `R1`, `S2` and so on. Otherwise the numbers might be in another
    order, so the row must be just the data set's: five such pairs, and perhaps a class from 0 to 9.
    """
    request, names = sample.request, sample.names
    notation = request.column_options.notation
    if not request.game.suited or notation not in ("auto", "uci") or request.style.has_own_words:
        return ()
    pairs = sorted(named_pairs(names).items(), key=lambda pair: (len(pair[1][1]), pair[1][1]))
    by_name = tuple(column for face, (suit, _) in pairs for column in (suit, face))
    has_its_header = all(re.fullmatch(r"[scr]\d+", name_key(names[each])) for each in by_name)
    if len(by_name) >= UCI_COLUMNS and (has_its_header or notation == "uci"):
        return by_name

    width = len(names)
    first_ten, next_ten = tuple(range(UCI_COLUMNS)), tuple(range(1, UCI_COLUMNS + 1))
    if notation == "uci" and width >= UCI_COLUMNS:
        has_index = width > UCI_COLUMNS and not _has_uci_cards(sample, first_ten)
        has_index = has_index and len(set(sample.cells[0])) == len(sample.cells[0])
        return next_ten if has_index and _has_uci_cards(sample, next_ten) else first_ten
    has_class = width == UCI_COLUMNS + 1 and at_least_half(
        bool(re.fullmatch(r"\s*\d\s*", cell)) for cell in sample.cells[-1]
    )
    if width != UCI_COLUMNS and not has_class:
        return ()
    # A header may say that the numbers are in another order, or that the last is no class.
    is_named_otherwise = by_name not in ((), first_ten) or re.fullmatch(BID, name_key(names[-1]))
    is_named_otherwise = is_named_otherwise or re.match("rank|face|value", name_key(names[0]))
    return first_ten if _has_uci_cards(sample, first_ten) and not is_named_otherwise else ()


def require_no_more_cards(sample: Sample, columns: Columns) -> None:
    after = range(max(columns) + 1, len(sample.names))
    if len(after) > 1 and _has_uci_cards(sample, after[:2]):
        raise sample.error(
            f"more than five pairs of numbers may be cards: name them with {option('hand')}"
        )


def is_small_numbers(sample: Sample) -> bool:
    """Whether the rows are so many small numbers that they may well be suits and ranks."""
    numbers = set(map(str, range(len(FACES) + 2)))
    small = [cells for cells in sample.cells if at_least_half(map(numbers.__contains__, cells))]
    return sample.request.game.suited and len(small) >= UCI_COLUMNS


def note_on_numbers(sample: Sample, suit_column: int) -> Notes:
    """A note on what the numbers mean, unless the user asked for this layout."""
    has_numbers = any(cell.strip().isdigit() for cell in sample.cells[suit_column])
    if sample.request.column_options.notation == "uci" or not has_numbers:
        return {}
    file = f"{sample.file}: " if sample.file else ""
    note = (
        f"{file}numbers are read as UCI codes: "
        "suits 1 to 4 are hearts, spades, diamonds and clubs, "
        f"and rank 1 is the ace and 13 the king ({option('notation', 'uci')} confirms it)"
    )
    return {FileNote.of(note, sample.file or "", "UCI codes"): UNCOUNTED}


def _has_uci_cards(sample: Sample, columns: Iterable[int]) -> bool:
    """Whether these columns are in turn suits from 1 to 4 and ranks from 1 to 13."""
    rows = zip(*(sample.cells[column] for column in columns), strict=True)
    return at_least_half(map(_is_uci_hand, rows))


def _is_uci_hand(cells: Sequence[str]) -> bool:
    suits = {cell.strip() for cell in cells[::2]}
    ranks = {cell.strip() for cell in cells[1::2]}
    return suits <= set(UCI.suits) and ranks <= set(UCI.faces)
