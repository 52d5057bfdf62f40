"""Finds the hand by the values in a table's first rows, where no option and no name tells it."""

from collections.abc import Iterable, Sequence

from cardrank.errors import option
from cardrank.layout.names import named_pairs, role_by_name
from cardrank.layout.samples import ONE_CARD, Columns, Sample
from cardrank.layout.uci import is_small_numbers, uci_columns
from cardrank.notation.bids import looks_numeric
from cardrank.notation.card_pairs import PairWords, cell_key

Pairs = dict[int, int]
"""For each column that holds only faces, the column that holds their suits."""


def guess_hand(sample: Sample, candidates: Sequence[int]) -> tuple[Columns, Pairs]:
    """The columns of the hand, among those that have no role yet. Raises if that is not clear."""
    request = sample.request
    columns = sample.card_columns(candidates)
    if len(columns) == 1:
        _require_hole_cards(sample, columns[0], candidates)
        return tuple(columns), {}
    if columns and not sample.has_names:  # Without a header, all cards are taken, from the left.
        return sample.with_likely_cards(columns, candidates), {}
    # Any small number reads as a card code, so under a header, codes need a name or an option.
    if columns and not request.style.ids and all(sample.mostly_holds(c, ONE_CARD) for c in columns):
        empty = [column for column in candidates if not sample.filled(column)]
        return sample.with_likely_cards(columns, empty), {}
    if not columns and (pairs := _run_of_pairs(sample, candidates)):
        return tuple(pairs), pairs
    if len(sample.names) == 1:
        return (0,), {}
    if is_small_numbers(sample):
        raise sample.error(
            f"these {len(sample.names)} numbers are not a row of the UCI layout, which is five "
            "pairs of a suit and a rank, and perhaps a class. For such pairs in other columns, "
            f"use {option('notation', 'uci')}, and name each suit and rank with {option('hand')}. "
            f"For other numbers, use {option('faces')} and {option('suits')}. "
            f"For card codes, use {option('notation', 'ids')}"
        )
    unknown_header = "the header has no usual name for a hand, so " if sample.has_names else ""
    raise sample.error(
        f"{unknown_header}cardrank cannot tell which columns hold the hand: use {option('hand')}"
    )


def holds_hands(sample: Sample) -> bool:
    """Whether a table has cards anywhere, in any of the layouts that are read."""
    columns = range(len(sample.names))
    if sample.card_columns(columns) or uci_columns(sample) or is_small_numbers(sample):
        return True
    has_named_pairs = len(named_pairs(sample.names)) > 1 and any(sample.cells)
    return has_named_pairs or max(map(len, _runs_of_pairs(sample, columns)), default=0) > 1


def may_be_the_board(sample: Sample, columns: Columns) -> bool:
    """Whether these columns hold five cards, in a table that has no other board.

    Five cards may be two hole cards and a flop, or a board whose hole cards cannot be read.
    """
    request = sample.request
    has_board_column = request.column_options.board or any(
        role_by_name(name, request) == "board" for name in sample.names
    )
    if has_board_column or not request.game.has_board:
        return False
    return sample.most_cards(columns) == 5 and "|" not in "".join(sample.cells[columns[0]])


def _require_hole_cards(sample: Sample, column: int, candidates: Iterable[int]) -> None:
    others = (cell for each in candidates if each != column for cell in sample.filled(each))
    if may_be_the_board(sample, (column,)) and not all(map(looks_numeric, others)):
        hand = sample.listed([column])
        raise sample.error(
            f"the five cards of {hand} may be a board whose hole cards cannot be read. "
            f"If they are hole cards and a flop, use {option('hand', hand)}"
        )


def listed_pairs(sample: Sample, columns: Columns) -> Pairs:
    """Some columns as pairs of a face and a suit, if their values show them to be such pairs."""
    in_turn = list(zip(columns[::2], columns[1::2], strict=False))
    orders = [dict(in_turn), {face: suit for suit, face in in_turn}]
    fitting = [
        pairs
        for pairs in orders
        if _cards_in(sample, pairs) and all(_is_a_pair(sample, *pair) for pair in pairs.items())
    ]
    return {} if len(columns) % 2 else _best_of(sample, fitting)


def _run_of_pairs(sample: Sample, candidates: Sequence[int]) -> Pairs:
    return _best_of(sample, [run for run in _runs_of_pairs(sample, candidates) if len(run) > 1])


def _runs_of_pairs(sample: Sample, columns: Sequence[int]) -> list[Pairs]:
    """Each longest run of neighbouring pairs, with the face first or with the suit first."""
    runs: list[Pairs] = []
    for start, face_first in ((0, True), (0, False), (1, True), (1, False)):
        run: Pairs = {}
        for left, right in zip(columns[start::2], columns[start + 1 :: 2], strict=False):
            face, suit = (left, right) if face_first else (right, left)
            if _is_a_pair(sample, face, suit) and (run or sample.filled(face)):
                run[face] = suit
            elif run:
                runs.append(run)
                run = {}
        runs += [run] if run else []
    return runs


def _best_of(sample: Sample, readings: list[Pairs]) -> Pairs:
    """The reading that makes the most cards."""
    counts = [_cards_in(sample, pairs) for pairs in readings]
    if counts.count(max(counts, default=0)) > 1:
        raise sample.error(
            "these faces and suits could be paired in two ways: "
            "give the columns a header such as rank_1,suit_1,rank_2,suit_2"
        )
    return readings[counts.index(max(counts))] if readings else {}


def _is_a_pair(sample: Sample, face: int, suit: int) -> bool:
    """Whether two columns make a card in at least half of the rows that fill either."""
    filled = max(len(sample.filled(face)), len(sample.filled(suit)))
    return 2 * _cards_in(sample, {face: suit}) >= filled


def _cards_in(sample: Sample, pairs: Pairs) -> int:
    style = sample.request.style
    if not style.suited or style.ids:
        return 0
    words = PairWords.of(style)
    # A face such as 12 counts too, so that the parser gets to say what option it needs.
    faces = words.faces.keys() | (() if style.faces else map(str, range(15)))
    return sum(
        cell_key(suit_cell) in words.suits and cell_key(face_cell) in faces
        for face, suit in pairs.items()
        for face_cell, suit_cell in zip(sample.cells[face], sample.cells[suit], strict=True)
    )
