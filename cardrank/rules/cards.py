"""Card codes, and the one way in which cardrank writes them.

A *face* is 0 (deuce) to 12 (ace) and a *suit* is 0 to 3 (`cdhs`). A card's *code* is
4 * face + suit, or the face alone in a game without suits. A *card matrix* has a hand in
each row, and short rows end in NO_CARD.
"""

from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Cards = NDArray[np.uint8]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

FACES = "23456789TJQKA"
FACE_WORDS = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "jack",
    "queen",
    "king",
    "ace",
]
SUITS = "cdhs"
JOKER = 52
RANDOM = 60  # The only card of a seat that is `random`: all of its cards are still to come.
RANGE = 61  # One of the two cards of a seat that holds a range.
UNKNOWN = 62  # A card that was dealt, but not shown.
NO_CARD = 63  # Not 255, which is what a stray -1 becomes in a uint8.


def face_of(cards: Cards) -> Cards:
    """In a game with suits. A joker gets the face after the ace."""
    return cards >> np.uint8(2)


def suit_of(cards: Cards) -> Cards:
    return cards & np.uint8(3)


def card_names(suited: bool) -> list[str]:
    """Every card's name, by code."""
    return [face + suit for face in FACES for suit in SUITS] + ["joker"] if suited else [*FACES]


def spell(cards: Cards, suited: bool) -> Bytes:
    """Write each row's known cards in ASCII, as `Ah Kd joker`, with zero bytes as filler."""
    has_words = suited and bool(((cards == JOKER) | (cards == RANDOM)).any())
    names = _name_table(suited, has_words)
    text = look_up_cards(names, cards, order="C").view(np.uint8)
    return text[:, 1:] if suited else text


@cache
def _name_table(suited: bool, has_words: bool) -> NDArray[np.bytes_]:
    """Each code's name, after a space if there are suits. `joker` and `random` widen them all."""
    names = dict(enumerate(card_names(suited)[:JOKER]))
    if has_words:
        names |= {JOKER: "joker", RANDOM: "random"}
    gap = " " if suited else ""
    texts = [gap + names[code] if code in names else "" for code in range(NO_CARD + 1)]
    return np.array(texts, dtype=np.bytes_)


def look_up_cards(
    table: NDArray[Any], cards: Cards, order: Literal["C", "F"] = "F"
) -> NDArray[Any]:
    """`table[cards]`, a column at a time: numpy first widens its indexes to eight bytes each."""
    if order == "C" and cards.flags.c_contiguous:
        return look_up(table, cards)
    values = np.empty(cards.shape, table.dtype, order)
    for column in range(cards.shape[1]):
        values[:, column] = look_up(table, cards[:, column])
    return values


def look_up(table: NDArray[Any], indexes: Ints) -> NDArray[Any]:
    """`table[indexes]`, by the quickest of numpy's ways to say it."""
    return table.take(indexes, axis=0)
