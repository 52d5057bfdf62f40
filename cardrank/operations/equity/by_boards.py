"""A hand or a range against a range, with each hand of a range ranked once on each whole board.

The strengths come as a table by hand and board. It is built a row at a time, for hands share their
rows: flushes aside, a hand is one of 91 pairs of faces, and one card of a suit or two make a flush
that depends only on their faces.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cardrank.evaluator.numbering import as_number
from cardrank.evaluator.search import best_strengths
from cardrank.evaluator.shortcuts import flushes, group_table
from cardrank.operations.equity.by_opponent import goes_by_faces
from cardrank.operations.equity.duels import BLOCKED, duels, duels_by_hand
from cardrank.operations.equity.enumeration import every_draw
from cardrank.operations.equity.ranges import Range
from cardrank.operations.equity.spots import Spots, by_face, face_sets
from cardrank.rules.cards import FACES, Floats, Ints, Mask, face_of, look_up, suit_of
from cardrank.rules.games import WHOLE_BOARD

_CELLS_AT_ONCE = 1 << 22  # Of a table of strengths.
_BOARD_OVERHEAD = 300  # A board takes about the time and the memory of this many more hands.
# The cost of one cell, in evaluations of a seven-card hand, by the number of ranges.
_WORK_PER_CELL = {1: 0.04, 2: 0.8}
_WORK_TO_RANK_A_CELL = 2  # Where the game allows no shortcut.
_FACE_BITS = (1 << np.arange(len(FACES))).astype(np.uint16)


def boards_work(known: Spots, ranges: Sequence[Range]) -> int:
    """The cost of `weigh_by_boards` for one spot, in evaluations of a seven-card hand."""
    per_cell = _WORK_PER_CELL[len(ranges)] + _WORK_TO_RANK_A_CELL * (not goes_by_faces(known.game))
    return int(known.run_outs * _cells_per_board(ranges) * per_cell)


def _cells_per_board(ranges: Sequence[Range]) -> int:
    return sum(each.size for each in ranges) + _BOARD_OVERHEAD


def weigh_by_boards(known: Spots, ranges: Sequence[Range]) -> Floats:
    """The weight of the first seat's wins, of the second's, and of ties, by spot.

    The seats are either the one that `known` has and then a range, or two ranges.
    """
    sums = np.zeros((3, known.rows))
    for rows, whole, tables in _ranked_on_every_board(known, ranges):
        spots = known.take(rows).rows
        if len(ranges) == 2:
            sums[:, rows] += duels(ranges, tables).reshape(3, spots, -1).sum(axis=2)
        else:
            counts = _against_a_hand(ranges[0], tables[0], whole, spots)
            sums[:, rows] += [(each * ranges[0].weights).sum(axis=1) for each in counts]
    return sums


def weigh_each_hand(known: Spots, ranges: Sequence[Range]) -> Floats:
    """In one spot, the weight of the wins, losses and ties of each hand of the first range."""
    sums = np.zeros((3, ranges[0].size))
    for _, whole, tables in _ranked_on_every_board(known, ranges):
        if len(ranges) == 2:
            sums += duels_by_hand(ranges, tables)
        else:
            worse, better, equal = _against_a_hand(ranges[0], tables[0], whole, spots=1)
            sums += np.vstack([better, worse, equal]) * ranges[0].weights
    return sums


def _ranked_on_every_board(
    known: Spots, ranges: Sequence[Range]
) -> Iterator[tuple[slice, Spots, list[Ints]]]:
    """Some spots at a time: which they are, their whole boards, and each range's strengths."""
    at_once = _CELLS_AT_ONCE // _cells_per_board(ranges)
    for rows, drawn in every_draw(known, known.to_come[-1:], at_once):
        whole = known.take(rows).finished(drawn)
        yield rows, whole, [_strengths(each, whole) for each in ranges]


def _against_a_hand(opponent: Range, strengths: Ints, whole: Spots, spots: int) -> list[Ints]:
    """By spot and hand of the range, the boards on which it is worse, better, and as good.

    `strengths` are the range's, on all the `whole` boards of each spot.
    """
    own = best_strengths(whole.seats[0], whole.board, whole.game).astype(np.uint16)

    def count_boards(flags: Mask) -> Ints:
        """By spot and hand. These are whole numbers, so weights are needed only at the end."""
        ones = flags.view(np.uint8).reshape(opponent.size, spots, -1)
        # einsum is quicker on short rows, but it adds in bytes.
        is_short = ones.shape[2] < 256
        counts = np.einsum("hsb->hs", ones) if is_short else ones.sum(axis=2, dtype=np.uint16)
        return np.ascontiguousarray(counts.T)

    worse = count_boards(strengths < own)
    equal = count_boards(strengths == own)
    better = count_boards(strengths < BLOCKED) - worse - equal
    return [worse, better, equal]


def _strengths(of_range: Range, whole: Spots) -> Ints:
    """By hand and board, the hand's strength, or BLOCKED if one of its cards is elsewhere."""
    game, (first, second) = whole.game, of_range.hands
    if not goes_by_faces(game):
        return _strengths_one_by_one(of_range, whole)
    best_flush = flushes(game)
    assert best_flush is not None

    table = group_table(game, left_size=WHOLE_BOARD, right_size=2, played=None)
    column = look_up(table.column, as_number(face_of(of_range.hands)))
    strengths = look_up(table.columns(as_number(face_of(whole.board))), column)

    # At most one suit has the three cards on the board that a flush needs.
    on_board = face_sets(whole.board)
    is_flush_suit = (np.bitwise_count(on_board) >= 3).astype(np.uint16)  # By suit and board.
    in_suit = (on_board * is_flush_suit).sum(axis=0, dtype=np.uint16)

    # What a single card makes of a hand: perhaps a flush, or BLOCKED. By face, suit and board.
    with_one = look_up(best_flush, _FACE_BITS[:, None] | in_suit)[:, None] * is_flush_suit
    is_taken = by_face(face_sets(np.concatenate(whole.groups)))
    with_one = np.maximum(with_one, is_taken.view(np.uint8) * np.uint16(BLOCKED))
    by_card = np.maximum(with_one, look_up(best_flush, in_suit)).reshape(-1, whole.rows)
    np.maximum(strengths, look_up(by_card, first), out=strengths)
    np.maximum(strengths, look_up(by_card, second), out=strengths)

    suited = np.flatnonzero(suit_of(first) == suit_of(second))
    held = _FACE_BITS[face_of(first[suited])] | _FACE_BITS[face_of(second[suited])]
    distinct, index = np.unique(held, return_inverse=True)
    with_two = look_up(look_up(best_flush, distinct[:, None] | in_suit), index)
    with_two *= look_up(is_flush_suit, suit_of(first[suited]))
    strengths[suited] = np.maximum(with_two, look_up(strengths, suited), out=with_two)
    return strengths


def _strengths_one_by_one(of_range: Range, whole: Spots) -> Ints:
    board, hand = np.nonzero(of_range.fits(whole.taken_cards()))
    strengths = np.full((of_range.size, whole.rows), BLOCKED, np.uint16)
    if len(hand):
        cards = of_range.hands.take(hand, axis=1), whole.board.take(board, axis=1)
        strengths[hand, board] = best_strengths(*cards, whole.game)
    return strengths
