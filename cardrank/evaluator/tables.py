"""Look-up tables, filled in on first use by classifying every distinct hand once.

A table is indexed by faces read as the digits of a number. There are 14 digits: the 13
faces and the joker, whose code gives it the face after the ace.

A *strength* numbers a game's distinct hands from 1, the weakest, and 0 stands for no hand.
A *natural* hand has no wild cards. A *multiset* is some faces in no order, repeats allowed.
A *face set* is an integer with the bit 2 ** face set for each face in it.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, combinations, combinations_with_replacement
from math import comb
from threading import RLock
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from cardrank.evaluator.classify import classify, weakest_first
from cardrank.rules.cards import FACES, JOKER, Cards, Ints, face_of, look_up, spell
from cardrank.rules.games import FIVE_OF_A_KIND, Game

Strengths = NDArray[np.int32]
BASE = len(FACES) + 1
_JOKER_FACE = JOKER // 4
_P = ParamSpec("_P")
_T = TypeVar("_T")
_building = RLock()


def _unlock_after_fork() -> None:
    """Give a forked child a new lock. A thread that held the old one is not there to release it."""
    global _building
    _building = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


def by_scale(build: Callable[Concatenate[Game, _P], _T]) -> Callable[Concatenate[Game, _P], _T]:
    """Cache a table by `game.scale`, so that games which rank five cards alike share it.

    Threads that want a table while it is being built wait, and do not build their own.
    """
    cached: Callable[..., _T] = cache(build)

    def table(game: Game, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with _building:
            return cached(game.scale, *args, **kwargs)

    return table


class StrengthTable(NamedTuple):
    """All that a game can tell apart among hands of five cards."""

    strength: Ints
    """By `as_number` of the five faces. For five cards of one suit, add BASE ** 5 to the index."""
    category: Cards
    """By strength, the category as an index into `game.order`."""
    example: Ints
    """By strength, a natural hand that has it: its index in `_distinct_hands`."""


def as_number(faces: Cards | Sequence[Cards]) -> Ints:
    """Read the faces along the first axis as the digits of a number.

    Two digits fit a byte and four fit 16 bits: the narrower the type, the faster the sums.
    """
    if len(faces) == 1:
        return faces[0]
    low_digits = 1 if len(faces) == 2 else 2
    narrowest_type = (np.uint8, np.uint16, np.uint32)[(len(faces) - 1) // 2]
    number: Ints = as_number(faces[:-low_digits]).astype(narrowest_type)
    number *= BASE**low_digits
    number += as_number(faces[-low_digits:])
    return number


@by_scale
def scale_table(game: Game) -> StrengthTable:
    return _suited_table(game) if game.suited else _unsuited_table(game)


@by_scale
def examples(game: Game) -> Cards:
    """By strength, five natural cards that have it. Without suits, no other hand does."""
    return look_up(_distinct_hands(game), scale_table(game).example)


@by_scale
def spelled_hands(game: Game) -> NDArray[np.bytes_]:
    """By strength, the text of the one hand that has it, in a game without suits. 0 has none."""
    letters = spell(_faces_weakest_first(game)[None], suited=False)[0]
    every_text = _every_five(letters).view("S5")[:, 0]  # Each row of five bytes becomes a string.
    texts = look_up(every_text, scale_table(game).example)
    texts[0] = b""
    return texts


def _every_five(values: Cards) -> Cards:
    """Every sequence of five of the values, a row each, with the last place changing fastest."""
    places = np.meshgrid(*[values] * 5, indexing="ij", copy=False)
    return np.stack(places, axis=-1).reshape(-1, 5)


def _distinct_hands(game: Game) -> Cards:
    """Every natural hand of five that the classifier could tell from the others, a row each.

    With suits, that is each multiset of faces in mixed suits, and then each again in one suit.
    """
    if not game.suited:
        return _every_five(_faces_weakest_first(game))
    faces = _suited_faces(game)
    mixed_suits = np.array([0, 1, 2, 3, 0], np.uint8)
    return np.concatenate([4 * faces + mixed_suits, 4 * faces])


def _faces_weakest_first(game: Game) -> Cards:
    faces = np.array([FACES.index(face) for face in game.faces], np.uint8)
    return faces[::-1] if game.lowball else faces


def _suited_faces(game: Game) -> Cards:
    """The multisets of five faces that a game with suits can deal."""
    faces = multisets(sorted(map(FACES.index, game.faces)), 5)
    if FIVE_OF_A_KIND in game.order:
        return faces
    is_five_of_a_kind = faces[:, 0] == faces[:, 4]  # Each multiset is in ascending order.
    possible: Cards = faces[~is_five_of_a_kind]
    return possible


def _unsuited_table(game: Game) -> StrengthTable:
    """Rank all 13 ** 5 hands, which all differ, as the order of the cards breaks ties.

    The hands are listed in the order of their tie-breakers, so of the lexsort's six keys only the
    category is left to sort by.
    """
    faces = _faces_weakest_first(game)
    category = _unsuited_categories(faces, game)
    no_tiebreakers = np.empty((len(category), 0), np.uint8)
    example = _from_one(weakest_first(category, no_tiebreakers, game))
    strength = np.zeros(BASE**5, np.int32)
    numbers_by_strength = look_up(_every_number(faces, 5), example[1:])
    strength[numbers_by_strength] = np.arange(1, len(example), dtype=np.int32)
    return StrengthTable(strength, look_up(category, example), example)


def _unsuited_categories(faces: Cards, game: Game) -> Cards:
    """The category of every sequence of five faces, with the last face changing fastest.

    Order plays no part in it, so only each multiset of four is classified, with each fifth face.
    """
    fours = multisets(list(game.deck), 4)
    fives = np.vstack([fours.T.repeat(len(faces), axis=1), np.tile(faces, len(fours))]).T
    categories, _ = classify(fives, game)
    by_four_and_fifth = categories.reshape(len(fours), len(faces))
    multiset_by_number = _in_any_order(fours, np.arange(len(fours)))
    first_fours = look_up(multiset_by_number, _every_number(faces, 4))
    return look_up(by_four_and_fifth, first_fours).ravel()


def _every_number(faces: Cards, size: int) -> Ints:
    """The `as_number` of every sequence of `size` faces, with the last face changing fastest."""
    digits = faces.astype(np.intp)
    numbers = digits
    for _ in range(size - 1):
        numbers = np.add.outer(numbers * BASE, digits)
    return numbers.ravel()


def _suited_table(game: Game) -> StrengthTable:
    """Rank the hands of a game with suits. Each is a multiset of faces, in mixed suits or one."""
    hands = _distinct_hands(game)
    category, tiebreakers = classify(hands, game)
    order = weakest_first(category, tiebreakers, game)
    keys = np.column_stack([category, tiebreakers])[order]
    beats_previous = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
    strengths = np.empty(len(hands), np.uint16)
    strengths[order] = beats_previous.cumsum()

    # Both halves of the hands have the same faces: the first in mixed suits, the second in one.
    faces = face_of(hands[: len(hands) // 2])
    table = np.stack([_in_any_order(faces, half) for half in strengths.reshape(2, -1)])
    if game.has_wilds:
        _fill_in_wilds(table.reshape(2, *[BASE] * 5), game)
    example = _from_one(order[beats_previous])
    return StrengthTable(table.ravel(), category[example], example)


def _fill_in_wilds(table: Ints, game: Game) -> None:
    """Give each hand with a wild card the strength of that card's best stand-in, in place.

    The table's first axis is whether the cards share a suit. The other five are their faces.
    """
    wild_faces = [_JOKER_FACE, *map(FACES.index, game.wild)]
    for card_axis in range(1, 6):
        by_face = np.moveaxis(table, card_axis, 0)
        best = by_face.max(axis=0)
        best[1] = best.max(axis=0)  # A wild card may keep a flush or, if that is better, break it.
        by_face[wild_faces] = best


@by_scale
def flushes(game: Game) -> Ints | None:
    """By the face set of some cards of one suit, the best flush among them, or 0 if they are few.

    None where that does not settle a hand: with wild cards, or where a flush can count against it.
    """
    mixed, suited = scale_table(game).strength.reshape(2, -1)
    if game.has_wilds or (suited < mixed).any():
        return None
    return _best_of_subsets(suited.reshape(1, -1), 5).ravel()


@by_scale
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


class Pairing(NamedTuple):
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


@by_scale
def pairing(game: Game, left_size: int, right_size: int, played: int | None) -> Pairing:
    """Build the `Pairing` for groups of these sizes, from the table of five cards.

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
    return Pairing(
        row_start=_in_any_order(left, np.arange(len(left)) * len(right)),
        column=_in_any_order(right, np.arange(len(right))),
        strength=best.ravel(),
        width=len(right),
    )


def _best_split(strength: Ints, left: Cards, right: Cards, from_right: int) -> Ints:
    """By left and right group, the best hand that takes `from_right` faces from the right.

    `strength` is by `as_number` of five faces. `left` and `right` have a group in each row.
    """
    from_left = 5 - from_right
    if from_right < from_left:  # The side that gives more faces goes first: it leaves less to do.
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


def multisets(faces: list[int], size: int) -> Cards:
    """Every choice of `size` faces, repeats allowed: a row each, in ascending order."""
    chosen = chain.from_iterable(combinations_with_replacement(faces, size))
    count = comb(len(faces) + size - 1, size)
    return np.frombuffer(bytes(chosen), np.uint8).reshape(count, size)


def _in_any_order(groups: Cards, values: Ints) -> Ints:
    """A table that gives each multiset's value, by `as_number` of its faces in any order.

    `groups` has a multiset in each row, in ascending order.
    """
    size = groups.shape[1]
    by_rest_and_last = np.zeros((BASE ** (size - 1), BASE), values.dtype)
    if size == 1:
        by_rest_and_last[0, groups[:, 0]] = values
        return by_rest_and_last.ravel()

    # Any face may come last. First fill in the rows in which the rest are in ascending order.
    for last in range(size):
        rest = np.delete(groups.T, last, axis=0)
        by_rest_and_last[as_number(rest), groups[:, last]] = values
    # Every other order of the rest then gets a copy of that row.
    every_rest = multisets(list(range(BASE)), size - 1)
    ascending_row = _in_any_order(every_rest, as_number(every_rest.T))
    return look_up(by_rest_and_last, ascending_row).ravel()


def _from_one(values: Ints) -> Ints:
    """Move the values up by one place, as strengths count from 1. Place 0 holds a filler."""
    return np.concatenate([values[:1], values])
