"""A range: the two-card hands that a seat may hold, each with a weight."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cardrank.errors import Unreadable
from cardrank.notation.ranges import hands_named, read_range
from cardrank.operations.equity.spots import card_sets
from cardrank.rules.cards import JOKER, Cards, Floats, Ints, Mask
from cardrank.rules.games import Game

_DECK_SIZE = JOKER  # The other cards' codes are those below the joker's.


class Range(NamedTuple):
    text: str
    hands: Cards
    """By card and then by hand. The lower card comes first."""
    weights: Floats
    bits: Ints
    """Each hand as an integer with a bit for each card. Hands that share a card share a bit."""

    @property
    def size(self) -> int:
        return len(self.weights)

    def fits(self, taken: Ints) -> Mask:
        """By spot and hand, whether the hand is free of the spot's set of taken cards."""
        fits: Mask = (taken[:, None] & self.bits) == 0
        return fits

    def without(self, taken: Ints) -> "Range":
        """The hands that one spot's taken cards leave, scaled so that the highest weight is 1."""
        (is_left,) = self.fits(taken)
        weights = self.weights[is_left]
        weights /= weights.max(initial=0)
        return Range(self.text, self.hands[:, is_left], weights, self.bits[is_left])


@lru_cache(1024)
def parse_range(text: str, game: Game) -> Range:
    """Read a range, such as `QQ+,AKs`. A hand that is named twice has its last weight."""
    if game.jokers:
        raise Unreadable("a game with jokers takes no ranges")
    if game.decks > 1:
        raise Unreadable("a game with several decks takes no ranges")
    by_cards = np.zeros(_DECK_SIZE**2)
    for name, part in read_range(text).items():
        if part.is_percentage and len(game.deck) != _DECK_SIZE:
            raise Unreadable(f"{part.text} needs a deck of 52 cards, which {game.name} lacks")
        cells = _cells(name, game)
        if not len(cells):
            raise Unreadable(f"{part.text} is not in the {game.name} deck")
        by_cards[cells] = part.weight
    cells = np.flatnonzero(by_cards > 0)
    hands = np.array(np.divmod(cells, _DECK_SIZE), np.uint8)
    return Range(text, hands, by_cards[cells], card_sets(hands))


@lru_cache(4096)
def _cells(name: str, game: Game) -> Ints:
    """The hands of a part that the deck has, as places in a flat table by first and second card."""
    deck = set(game.deck)
    hands = filter(deck.issuperset, hands_named(name))
    return np.array([first * _DECK_SIZE + second for first, second in hands], np.intp)
