"""How some cards become the index of a table: their faces are read as the digits of a number.

There are 14 digits: the 13 faces, and the joker, whose code gives it the face after the ace.
A *multiset* is some faces in no order, with repeats allowed.
"""

from collections.abc import Sequence
from itertools import chain, combinations_with_replacement
from math import comb

import numpy as np

from cardrank.rules.cards import FACES, JOKER, Cards, Ints, look_up

BASE = len(FACES) + 1
_SORTING_NETWORK = [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)]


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


def four_card_number(cards: Cards) -> Ints:
    """A number for four cards along the first axis, suits and all, whatever their order.

    It is below JOKER ** 4. The cards are sorted by five swaps, which is far quicker than np.sort.
    """
    ordered = list(cards)
    for low, high in _SORTING_NETWORK:
        pair = ordered[low], ordered[high]
        ordered[low], ordered[high] = np.minimum(*pair), np.maximum(*pair)
    number: Ints = ordered[0].astype(np.uint32)
    for card in ordered[1:]:
        number *= JOKER
        number += card
    return number


def every_number(faces: Cards, size: int) -> Ints:
    """The `as_number` of every sequence of `size` faces, with the last face changing fastest."""
    digits = faces.astype(np.intp)
    numbers = digits
    for _ in range(size - 1):
        numbers = np.add.outer(numbers * BASE, digits)
    return numbers.ravel()


def multisets(faces: list[int], size: int) -> Cards:
    """Every choice of `size` faces, repeats allowed: a row each, in ascending order."""
    chosen = chain.from_iterable(combinations_with_replacement(faces, size))
    count = comb(len(faces) + size - 1, size)
    return np.frombuffer(bytes(chosen), np.uint8).reshape(count, size)


def in_any_order(groups: Cards, values: Ints) -> Ints:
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
    ascending_row = in_any_order(every_rest, as_number(every_rest.T))
    return look_up(by_rest_and_last, ascending_row).ravel()
