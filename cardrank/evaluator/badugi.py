"""Which cards of a Badugi hand play: the most that differ in face and suit, and then the lowest."""

from itertools import combinations

import numpy as np

from cardrank.rules.cards import FACES, SUITS, Cards, Mask, look_up, suit_of

_CARDS = range(4)
_SUBSETS = [list(subset) for size in (1, 2, 3, 4) for subset in combinations(_CARDS, size)]
_IS_IN_SUBSET = np.array([[card in subset for card in _CARDS] for subset in _SUBSETS])
_BITS = len(SUITS) + len(FACES) + 1  # One for each suit, and above those one for each value.


def which_play(cards: Cards, values: Cards) -> Mask:
    """By hand and card, whether the card plays. `values` has each card's value, from 1.

    Of equally good subsets, the first is taken.
    """
    value_bits = 1 << (len(SUITS) + values.T.astype(np.int32))
    card_bits = value_bits | 1 << suit_of(cards.T)
    worth = []
    for subset in _SUBSETS:
        held = np.bitwise_or.reduce(card_bits[subset])
        all_differ = np.bitwise_count(held) == 2 * len(subset)
        # More cards are better. In subsets of one size, lower cards make a smaller bitmask.
        worth.append(all_differ * ((len(subset) << _BITS) - (held >> len(SUITS))))
    return look_up(_IS_IN_SUBSET, np.argmax(worth, axis=0))
