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
# The codes from here up mark something other than a known card.
RANDOM = 60  # The only card of a seat that is `random`: all of its cards are still to come.
RANGE = 61  # One of the two cards of a seat that holds a range.
UNKNOWN = 62  # A card that was dealt, but not shown.
NO_CARD = 63  # Not 255, which is what a stray -1 becomes in a uint8.


def face_of(cards: Cards) -> Cards:
    """Each card's face, in a game with suits. A joker gets the face after the ace."""
    return cards >> np.uint8(2)


def suit_of(cards: Cards) -> Cards:
    return cards & np.uint8(3)


def card_names(suited: bool) -> list[str]:
    """Every card's name, indexed by its code."""
    if not suited:
        return list(FACES)
    return [face + suit for face in FACES for suit in SUITS] + ["joker"]


def spell(cards: Cards, suited: bool) -> Bytes:
    """Write each row's known cards in ASCII, as `Ah Kd joker`, with zero bytes as filler."""
    has_words = suited and bool(((cards == JOKER) | (cards == RANDOM)).any())
    names = _name_table(suited, has_words)
    text = look_up_cards(names, cards, order="C").view(np.uint8)
    return text[:, 1:] if suited else text  # The slice drops the space before the first card.


@cache
def _name_table(suited: bool, has_words: bool) -> NDArray[np.bytes_]:
    """Each code's name, after a space if there are suits.

    Every entry is as wide as the longest, so the words `joker` and `random` are left out of the
    table unless `has_words` says that they are needed.
    """
    names = dict(enumerate(card_names(suited)[:JOKER]))
    if has_words:
        names |= {JOKER: "joker", RANDOM: "random"}
    gap = " " if suited else ""
    texts = [gap + names[code] if code in names else "" for code in range(NO_CARD + 1)]
    return np.array(texts, dtype=np.bytes_)


def look_up_cards(
    table: NDArray[Any], cards: Cards, order: Literal["C", "F"] = "F"
) -> NDArray[Any]:
    """`table[cards]` for a card matrix, with the result in the memory order `order`.

    numpy widens each index to eight bytes before it looks up. Going a column at a time keeps that
    temporary array small.
    """
    if order == "C" and cards.flags.c_contiguous:
        return look_up(table, cards)
    values = np.empty(cards.shape, table.dtype, order)
    for column in range(cards.shape[1]):
        values[:, column] = look_up(table, cards[:, column])
    return values


def look_up(table: NDArray[Any], indexes: Ints) -> NDArray[Any]:
    """`table[indexes]`. `take` gives the same result as indexing, and is quicker."""
    return table.take(indexes, axis=0)
