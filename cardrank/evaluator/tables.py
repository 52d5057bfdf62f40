"""Look-up tables, filled in on first use by classifying every distinct hand once.

A table is indexed by faces read as the digits of a number. There are 14 digits: the 13
faces and the joker, whose code gives it the face after the ace.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import chain, combinations, combinations_with_replacement, permutations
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
_WILD = JOKER >> 2
_P = ParamSpec("_P")
_T = TypeVar("_T")
_building = RLock()


def _unlock_after_fork() -> None:
    """The thread that held the lock does not exist in the child, and would never release it."""
    global _building
    _building = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


def by_scale(build: Callable[Concatenate[Game, _P], _T]) -> Callable[Concatenate[Game, _P], _T]:
    """Build a table once for each scale. Threads that want it wait, and do not build their own."""
    cached: Callable[..., _T] = cache(build)

    def table(game: Game, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with _building:
            return cached(game.scale, *args, **kwargs)

    return table


class StrengthTable(NamedTuple):
    """All that a game can tell apart among hands of five cards."""

    strength: Ints
    """By `as_number` of the faces; in a game with suits, plus BASE ** 5 if they share one."""
    category: Cards
    """By strength. Strength 0 stands for no hand."""
    example: Ints
    """By strength, a natural hand that has it: its index in `_distinct_hands`."""


def as_number(faces: Cards | Sequence[Cards]) -> Ints:
    """Read the faces along the first axis as the digits of a number.

    Two digits fit a byte and four fit 16 bits: the narrower the type, the faster the sums.
    """
    if len(faces) == 1:
        return faces[0]
    low = 1 if len(faces) == 2 else 2
    kind = (np.uint8, np.uint16, np.uint32)[(len(faces) - 1) // 2]
    number: Ints = as_number(faces[:-low]).astype(kind)
    number *= BASE**low
    number += as_number(faces[-low:])
    return number


@by_scale
def strength_table(game: Game) -> StrengthTable:
    return _suited_table(game) if game.suited else _unsuited_table(game)


@by_scale
def examples(game: Game) -> Cards:
    """By strength, five natural cards that have it. Without suits, no other hand does."""
    return look_up(_distinct_hands(game), strength_table(game).example)


@by_scale
def spelled_hands(game: Game) -> NDArray[np.bytes_]:
    """By strength, the text of the one hand that has it, in a game without suits. 0 has none."""
    letters = spell(_faces_weakest_first(game)[None], suited=False)[0]
    texts = look_up(_every_five(letters).view("S5")[:, 0], strength_table(game).example)
    texts[0] = b""
    return texts


def _every_five(values: Cards) -> Cards:
    """Every sequence of five of the values, a row each, with the last place changing fastest."""
    places = np.meshgrid(*[values] * 5, indexing="ij", copy=False)
    return np.stack(places, axis=-1).reshape(-1, 5)


def _distinct_hands(game: Game) -> Cards:
    """Every natural hand of five that the classifier could tell from the others."""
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
    return faces if FIVE_OF_A_KIND in game.order else faces[faces[:, 0] != faces[:, 4]]


def _unsuited_table(game: Game) -> StrengthTable:
    """Rank all 13 ** 5 hands, which all differ, as the order of the cards breaks ties.

    The hands are listed in the order of their tie-breakers, so of the lexsort's six keys only the
    category is left to sort by.
    """
    faces = _faces_weakest_first(game)
    first_four = _every_number(faces, 4)

    # Order plays no part in the category, so classify each multiset of four with each fifth face.
    fours = multisets(list(game.deck), 4)
    fives = np.vstack([fours.T.repeat(len(faces), axis=1), np.tile(faces, len(fours))]).T
    by_multiset = classify(fives, game)[0].reshape(len(fours), len(faces))
    multiset_of = _in_any_order(fours, np.arange(len(fours)))
    category = look_up(by_multiset, look_up(multiset_of, first_four)).ravel()

    no_tiebreakers = np.empty((len(category), 0), np.uint8)
    order = _from_one(weakest_first(category, no_tiebreakers, game))
    strength = np.zeros(BASE**5, np.int32)
    strength[look_up(_every_number(faces, 5), order[1:])] = np.arange(1, len(order), dtype=np.int32)
    return StrengthTable(strength, look_up(category, order), order)


def _every_number(faces: Cards, size: int) -> Ints:
    """The `as_number` of every sequence of `size` faces, with the last face changing fastest."""
    digits = faces.astype(np.intp)
    return reduce(lambda number, digit: np.add.outer(number * BASE, digit), [digits] * size).ravel()


def _suited_table(game: Game) -> StrengthTable:
    """A hand is its multiset of faces, in mixed suits or all in one."""
    hands = _distinct_hands(game)
    faces = face_of(hands[: len(hands) // 2])
    category, tiebreakers = classify(hands, game)
    order = weakest_first(category, tiebreakers, game)
    keys = np.column_stack([category, tiebreakers])[order]
    stronger = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
    strengths = np.empty(len(hands), np.uint16)
    strengths[order] = stronger.cumsum()

    table = np.stack([_in_any_order(faces, half) for half in strengths.reshape(2, -1)])
    if game.has_wilds:
        _fill_in_wilds(table.reshape(2, *[BASE] * 5), game)
    firsts = _from_one(order[stronger])
    return StrengthTable(table.ravel(), category[firsts], firsts)


def _fill_in_wilds(table: Ints, game: Game) -> None:
    """A wild card is the best of its stand-ins, and it may keep a flush or break it."""
    wilds = [_WILD, *map(FACES.index, game.wild)]
    for card in range(1, 6):
        by_face = np.moveaxis(table, card, 0)
        best = by_face.max(axis=0)
        best[1] = best.max(axis=0)
        by_face[wilds] = best


@by_scale
def flushes(game: Game) -> Ints | None:
    """The best flush among some faces of one suit, by the sum of 2 ** face.

    None where that does not settle a hand: with wild cards, or where a flush can count against it.
    """
    mixed, suited = strength_table(game).strength.reshape(2, -1)
    if game.has_wilds or (suited < mixed).any():
        return None
    return _best_of_subsets(suited.reshape(1, -1), 5).ravel()


@by_scale
def flushes_with(game: Game, played: int) -> Ints:
    """As `flushes`, for the board's faces with so many from the hand: by 1 + their `as_number`."""
    suited = strength_table(game).strength[BASE**5 :].reshape(BASE**played, -1)
    return _best_of_subsets(np.vstack([np.zeros_like(suited[0]), suited]), 5 - played)


def _best_of_subsets(grid: Ints, size: int) -> Ints:
    """From columns by `as_number` of so many faces, to columns by any set of faces."""
    best = np.zeros((len(grid), 2 ** len(FACES)), np.uint16)
    subsets = np.array(list(combinations(range(len(FACES)), size)), np.uint8).T
    best[:, (1 << subsets.astype(np.intp)).sum(axis=0)] = grid[:, as_number(subsets)]
    for face in range(len(FACES)):  # A set is at least as good as itself less any one face.
        halves = best.reshape(len(grid), -1, 2, 1 << face)
        np.maximum(halves[:, :, 1], halves[:, :, 0], out=halves[:, :, 1])
    return best


class Pairing(NamedTuple):
    """The best hand, flushes aside, that two groups of cards make together."""

    row_start: Ints
    """By `as_number` of the left group's faces."""
    column: Ints
    """By `as_number` of the right group's faces."""
    strength: Ints


@by_scale
def pairing(game: Game, left_size: int, right_size: int, played: int | None) -> Pairing:
    """Maxima over the five-card table, for every multiset on the left and on the right.

    `played` is how many of the five must come from the right, if the game says.
    """
    faces = sorted({code >> 2 for code in game.deck})
    left, right = multisets(faces, left_size), multisets(faces, right_size)
    mixed_suits = strength_table(game).strength[: BASE**5]
    best = np.zeros((len(left), len(right)), np.uint16)
    for from_right in range(5 - left_size, right_size + 1):
        if not from_right and not played:
            best[:] = mixed_suits[as_number(left.T)][:, None]
        if from_right and played in (None, from_right):
            np.maximum(best, _best_split(mixed_suits, left, right, from_right), out=best)
    return Pairing(
        _in_any_order(left, np.arange(len(left)) * len(right)),
        _in_any_order(right, np.arange(len(right))),
        best.ravel(),
    )


def _best_split(fives: Ints, left: Cards, right: Cards, from_right: int) -> Ints:
    """By left and right group, the best hand that takes `from_right` faces from the right."""
    if from_right < 3:  # The side that gives more faces goes first, as it leaves less to do.
        return _best_split(fives, right, left, 5 - from_right).T
    by_right = _best_choice(fives.reshape(BASE**from_right, -1), right, from_right)
    return _best_choice(np.ascontiguousarray(by_right.T), left, 5 - from_right)


def _best_choice(grid: Ints, groups: Cards, count: int) -> Ints:
    """For each group, the maximum over the rows of `grid` that `count` of its faces select."""
    best = np.zeros((len(groups), grid.shape[1]), grid.dtype)
    for choice in combinations(groups.T, count):
        np.maximum(best, look_up(grid, as_number(choice)), out=best)
    return best


def multisets(faces: list[int], size: int) -> Cards:
    """Every choice of `size` faces, repeats allowed, each in ascending order."""
    chosen = chain.from_iterable(combinations_with_replacement(faces, size))
    return np.frombuffer(bytes(chosen), np.uint8).reshape(comb(len(faces) + size - 1, size), size)


def _in_any_order(groups: Cards, values: Ints) -> Ints:
    """A table that gives a multiset's value for its faces in any order."""
    size = groups.shape[1]
    table = np.zeros(BASE**size, values.dtype)
    orders = np.array(list(permutations(range(size))))
    table[as_number(np.ascontiguousarray(groups.T)[orders.T]).astype(np.intp)] = values
    return table


def _from_one(values: Ints) -> Ints:
    """Strengths count from 1, so anything will do at 0."""
    return np.concatenate([values[:1], values])
