"""Two ranges against each other on some boards, from running sums and not pair by pair."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from math import prod

import numpy as np

from cardrank.operations.equity.ranges import Range
from cardrank.rules.cards import JOKER, Floats, Ints

BLOCKED = 1 << 13
"""The strength of a hand that has a card which is elsewhere. It is above every real one."""
_ANY_CARD = JOKER  # A made-up card that every hand holds. A game with jokers takes no ranges.
_CARD_SLOTS = _ANY_CARD + 1
_FEWEST_BOARDS_TO_LOOP = 8  # From here on, adding whole levels is quicker than numpy's cumsum.
_CELLS_AT_ONCE = 1 << 17  # Strengths. So few stay near the processor's cache.


def duels(ranges: Sequence[Range], strengths: Sequence[Ints]) -> Floats:
    """The weight of the first range's wins, of the second's, and of ties, by board.

    Each range's `strengths` are by hand and board.
    """
    return np.hstack([_duels(ranges, part, summed_axis=1) for part in _in_parts(strengths)])


def duels_by_hand(ranges: Sequence[Range], strengths: Sequence[Ints]) -> Floats:
    """As `duels`, but over all the boards, and by hand of the first range."""
    return reduce(np.add, (_duels(ranges, part, summed_axis=0) for part in _in_parts(strengths)))


def _in_parts(strengths: Sequence[Ints]) -> Iterator[Ints]:
    both = np.vstack(strengths)
    step = _CELLS_AT_ONCE // max(len(both), _CARD_SLOTS * 4)
    return (both[:, start : start + step].T.copy() for start in range(0, both.shape[1], step))


def _duels(ranges: Sequence[Range], strengths: Ints, summed_axis: int) -> Floats:
    """As `duels`. `strengths` is by board and hand, with the first range's hands first.

    The result is summed along one of those axes.

    A hand's opponents are all the hands on its board, less those that hold its first card, less
    those that hold its second. That takes the hand itself off twice, so it is put back once.
    """
    first, second = ranges
    # `up_to[level, board, card]`, kept flat, is the weight of the second range's hands on that
    # board that hold that card and are no stronger than that level. A hand with the cards a and b
    # adds its weight to the three cells x. Once the levels are summed upwards, a hand of the first
    # range reads three cells on each of three levels, always as ANY - a - b:
    #
    #                 |     board 0      |     board 1      | ...
    #                 | 0 .. a .. b  ANY | 0 ..     51  ANY |
    #     top level   |      o    o   o  |                  |   all its opponents
    #     ...         |                  |                  |
    #     its level   |      x    x   x  |                  |   those that it beats or ties
    #     one below   |      o    o   o  |                  |   those that it beats
    #     ...         |                  |                  |
    #     level 0     |    all zeros     |                  |
    #                 <---------------- level_size ---------------->
    weights = (strengths != BLOCKED) * np.concatenate([first.weights, second.weights])
    own_weights, opponent_weights = np.hsplit(weights, [first.size])
    levels = _levels_on_own_board(strengths)
    level_size = len(strengths) * _CARD_SLOTS
    board_starts = np.arange(0, level_size, _CARD_SLOTS)[:, None]
    own_starts, opponent_starts = np.hsplit(levels * level_size + board_starts, [first.size])

    up_to: Floats = np.bincount(
        _cells(opponent_starts, second).ravel(),
        weights=np.tile(opponent_weights, (3, 1)).ravel(),
        minlength=(int(levels.max()) + 1) * level_size,
    ).astype(np.float64, copy=False)
    by_level = up_to.reshape(-1, level_size)
    if len(strengths) < _FEWEST_BOARDS_TO_LOOP:
        by_level.cumsum(axis=0, out=by_level)
    else:
        for below, level in pairwise(by_level):
            level += below

    def weight_of_pairings(cells_read: Floats) -> Floats:
        opponents, with_first_card, with_second_card = cells_read
        opponents -= with_first_card
        opponents -= with_second_card
        opponents *= own_weights
        sums: Floats = opponents.sum(axis=summed_axis)
        return sums

    one_below = _cells(own_starts - level_size, first)
    wins = weight_of_pairings(up_to.take(one_below))
    wins_and_ties = weight_of_pairings(up_to[level_size:].take(one_below))
    in_top_level = by_level[-1].reshape(-1, _CARD_SLOTS).take(_slots(first), axis=1)
    all_pairings = weight_of_pairings(in_top_level.swapaxes(0, 1))
    # The last two sums took each hand off twice. That cancels in the losses, but not in the ties.
    losses = all_pairings - wins_and_ties
    _, own, same = np.intersect1d(first.bits, second.bits, assume_unique=True, return_indices=True)
    against_itself = (own_weights.take(own, axis=1) * second.weights[same]).sum(axis=summed_axis)
    ties = wins_and_ties - wins
    ties[own if summed_axis == 0 else slice(None)] += against_itself
    return np.maximum([wins, losses, ties], 0)  # Rounding can leave a sum just below zero.


def _cells(starts: Ints, of_range: Range) -> Ints:
    """By cell, board and hand: the hand's three cells, given where its level and board start."""
    cells: Ints = starts + _slots(of_range)[:, None]
    return cells


def _slots(of_range: Range) -> Ints:
    return np.vstack([np.full(of_range.size, _ANY_CARD), of_range.hands])


def _levels_on_own_board(strengths: Ints) -> Ints:
    """By board and hand, its dense rank, from 1, among the strengths on that board.

    A board has few distinct strengths, so a table by level is far smaller than one by strength.
    """
    indexes = strengths.astype(np.intp)
    overall_levels = np.cumsum(np.bincount(indexes.ravel()) > 0, dtype=np.intp)
    shape = (len(strengths), int(overall_levels[-1]) + 1)
    places: Ints = overall_levels.take(indexes)
    places += np.arange(0, prod(shape), shape[1])[:, None]
    is_seen = np.zeros(shape, np.bool_)
    is_seen.ravel()[places] = True
    levels: Ints = is_seen.cumsum(axis=1).take(places)
    return levels
