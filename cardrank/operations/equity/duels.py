"""Two ranges against each other on some boards, from running sums and not pair by pair."""

from itertools import pairwise
from math import prod

import numpy as np

from cardrank.rules.cards import JOKER, Cards, Floats, Ints

_ANY_CARD = JOKER  # A made-up card that every hand holds. A game with jokers takes no ranges.
_CARD_SLOTS = _ANY_CARD + 1


def duels(board: Ints, strengths: Ints, hands: Cards, weights: Floats) -> Floats:
    """The weight of the first seat's wins, of the second's, and of ties, over some boards.

    The last axis of each argument is the entry: one hand on one board. `board` numbers the boards
    in ascending order. The first axis of `hands` is the card, and that of `weights` the seat.

    A hand's opponents are all the hands on its board, less those that hold its first card, less
    those that hold its second. That takes the hand itself off twice, so it is put back once.
    """
    # `up_to[level, board, card]`, kept flat, is the weight of the second seat's hands on that
    # board that hold that card and are no stronger than that level. An entry with the cards a and
    # b adds its weight to the three cells x. Once the levels are summed upwards, it reads three
    # cells on each of three levels, always as ANY - a - b:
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
    board_count = int(board[-1]) + 1
    level_size = board_count * _CARD_SLOTS
    levels = _levels_on_own_board(board, strengths, board_count)
    top_level = int(levels.max())
    first_cell = (levels * board_count + board) * _CARD_SLOTS
    cells = np.array([first_cell + _ANY_CARD, *(first_cell + hands)])  # By cell and entry.

    table_size = (top_level + 1) * level_size
    up_to = np.bincount(cells.ravel(), weights=np.tile(weights[1], 3), minlength=table_size)
    for below, level in pairwise(up_to.reshape(-1, level_size)):
        level += below

    def weight_of_pairings(cells_to_read: Ints) -> float:
        by_cell = np.einsum("ch,h->c", up_to.take(cells_to_read), weights[0])
        return float(by_cell @ [1, -1, -1])

    wins = weight_of_pairings(cells - level_size)
    wins_and_ties = weight_of_pairings(cells)
    all_pairings = weight_of_pairings(cells + (top_level - levels) * level_size)
    # The last two sums took each hand off twice. That cancels in the losses, but not in the ties.
    losses = all_pairings - wins_and_ties
    against_itself = np.einsum("h,h", weights[0], weights[1])
    ties = wins_and_ties - wins + against_itself
    return np.maximum([wins, losses, ties], 0)  # Rounding can leave a sum just below zero.


def _levels_on_own_board(board: Ints, strengths: Ints, board_count: int) -> Ints:
    """Each entry's dense rank, from 1, among the strengths on its board.

    A board has few distinct strengths, so a table by level is far smaller than one by strength.
    """
    overall_levels = np.cumsum(np.bincount(strengths) > 0).take(strengths)
    shape = (int(overall_levels.max()) + 1, board_count)
    places = overall_levels * board_count + board
    is_seen = np.bincount(places, minlength=prod(shape)).reshape(shape) > 0
    levels: Ints = is_seen.cumsum(axis=0).ravel().take(places)
    return levels
