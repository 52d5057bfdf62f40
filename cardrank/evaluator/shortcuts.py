"""Tables that give the best five of more cards in a look-up or two, and not one for each choice.

Flushes aside, only faces count. So the cards are cut into a left and a right group, and a
`GroupTable` has the best hand for each two groups of faces. A flush is looked up by its *face
set*: an integer with the bit 2 ** face set for each face that the hand has in the flush's suit.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from cardrank.evaluator.numbering import BASE, as_number, in_any_order, multisets
from cardrank.evaluator.tables import cached_by_scale, scale_table
from cardrank.rules.cards import FACES, Cards, Ints, look_up
from cardrank.rules.games import Game


@cached_by_scale
def flushes(game: Game) -> Ints | None:
    """By the face set of some cards of one suit, their best flush, or 0 if fewer than five.

    None where a face set does not settle a flush: where it may have a wild card or a pair, is not
    of five cards, or can count against a hand.
    """
    if game.has_wilds or game.decks > 1 or game.cards_played != 5:
        return None
    mixed, suited = scale_table(game).strength.reshape(2, -1)
    if (suited < mixed).any():
        return None
    return _best_of_subsets(suited.reshape(1, -1), 5).ravel()


@cached_by_scale
def flushes_with(game: Game, played: int) -> Ints:
    """The best flush that takes exactly `played` hole cards, and the rest from the board.

    The row is 1 + `as_number` of the hole cards' faces, and the column is the board's face set in
    their suit. Row 0 is all zeros, for hole cards that are not all of that suit.
    """
    suited = scale_table(game).strength[BASE**5 :].reshape(BASE**played, -1)
    no_flush = np.zeros_like(suited[0])
    return _best_of_subsets(np.vstack([no_flush, suited]), 5 - played)


def _best_of_subsets(grid: Ints, size: int) -> Ints:
    """By row of `grid` and by face set, the best that any `size` faces of the set give.

    The columns of `grid` are by `as_number` of `size` faces.
    """
    best = np.zeros((len(grid), 2 ** len(FACES)), np.uint16)
    subsets = np.array(list(combinations(range(len(FACES)), size)), np.uint8).T
    face_sets = (1 << subsets.astype(np.intp)).sum(axis=0)
    best[:, face_sets] = grid[:, as_number(subsets)]
    for face in range(len(FACES)):  # A set is at least as good as itself less any one face.
        # The axes are the row, the bits above this face's, its own bit, and the bits below.
        by_bit = best.reshape(len(grid), -1, 2, 1 << face)
        without_face, with_face = by_bit[:, :, 0], by_bit[:, :, 1]
        np.maximum(with_face, without_face, out=with_face)
    return best


class GroupTable(NamedTuple):
    """The best hand, flushes aside, that a left and a right group of cards make together.

    It is `strength[row_start[as_number(left)] + column[as_number(right)]]`. All orders of a
    group's faces share one row or column, which keeps the table small.
    """

    row_start: Ints
    """By `as_number` of the left group's faces."""
    column: Ints
    """By `as_number` of the right group's faces."""
    strength: Ints
    """A flattened grid, by left multiset and then by right multiset."""
    width: int
    """The number of right multisets."""

    def columns(self, left_numbers: Ints) -> Ints:
        """The strength of every right multiset with some left groups, by column and left group."""
        rows = look_up(self.row_start, left_numbers) // self.width
        return look_up(self.strength.reshape(-1, self.width), rows).T.copy()


@cached_by_scale
def group_table(game: Game, left_size: int, right_size: int, played: int | None) -> GroupTable:
    """Build the `GroupTable` for groups of these sizes, from the table of five cards.

    `played` is how many of the five must come from the right, if the game says.
    """
    faces = sorted({code // 4 for code in game.deck})
    left, right = multisets(faces, left_size), multisets(faces, right_size)
    mixed_suits = scale_table(game).strength[: BASE**5]
    best = np.zeros((len(left), len(right)), np.uint16)
    for from_right in range(5 - left_size, right_size + 1):
        if not from_right and not played:  # The five cards on the left play alone.
            best[:] = mixed_suits[as_number(left.T)][:, None]
        if from_right and played in (None, from_right):
            np.maximum(best, _best_split(mixed_suits, left, right, from_right), out=best)
    return GroupTable(
        row_start=in_any_order(left, np.arange(len(left)) * len(right)),
        column=in_any_order(right, np.arange(len(right))),
        strength=best.ravel(),
        width=len(right),
    )


def _best_split(strength: Ints, left: Cards, right: Cards, from_right: int) -> Ints:
    """By left and right group, the best hand that takes `from_right` faces from the right.

    `strength` is by `as_number` of five faces. `left` and `right` have a group in each row.
    """
    from_left = 5 - from_right
    if from_right < from_left:  # Reducing the side that gives more first keeps the grid small.
        return _best_split(strength, left=right, right=left, from_right=from_left).T
    by_right = _best_choice(strength.reshape(BASE**from_right, -1), right, from_right)
    return _best_choice(np.ascontiguousarray(by_right.T), left, from_left)


def _best_choice(grid: Ints, groups: Cards, count: int) -> Ints:
    """By group and column of `grid`, the best that any `count` of the group's faces give.

    The rows of `grid` are by `as_number` of `count` faces.
    """
    best = np.zeros((len(groups), grid.shape[1]), grid.dtype)
    for choice in combinations(groups.T, count):
        np.maximum(best, look_up(grid, as_number(choice)), out=best)
    return best
