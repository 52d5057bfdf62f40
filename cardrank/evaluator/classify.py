"""How five cards rank: the only rule logic. Every table is filled in from here.

    hand        group sizes   category    tie-breakers
    3 2 T 3 K   2 1 1 2 1     one pair    3 2 T 3 K   (Camel Cards: as dealt)
    3c2dTh3sKd  2 1 1 2 1     one pair    3 3 K T 2   (poker: groups, then kickers)

In a game with suits, the caller replaces wild cards with their stand-ins first.

Cards, face values, group sizes and tie-breakers are all by hand and then by card.
"""

import numpy as np

from cardrank.rules import games
from cardrank.rules.cards import FACES, Cards, Ints, face_of, look_up, look_up_cards, suit_of
from cardrank.rules.games import Game

# A group of n cards adds n * n to the sum of a hand's group sizes, and no two patterns agree.
_PATTERNS = {
    1 + 1 + 1 + 1 + 1: games.HIGH_CARD,
    4 + 1 + 1 + 1: games.ONE_PAIR,
    4 + 4 + 1: games.TWO_PAIR,
    9 + 1 + 1: games.THREE_OF_A_KIND,
    9 + 4: games.FULL_HOUSE,
    16 + 1: games.FOUR_OF_A_KIND,
    25: games.FIVE_OF_A_KIND,
}
_COUNTED_ROWS = 2048  # The counts of this many hands stay in the processor's cache.
_VALUE_BITS = 4  # A face's value is at most 13, so it fits the low half of a byte.
_VALUE_MASK = np.uint8((1 << _VALUE_BITS) - 1)
_WHEEL = (4, 3, 2, 1, 0)  # The tie-breakers of 5-4-3-2-A.


def classify(cards: Cards, game: Game) -> tuple[Cards, Cards]:
    """Each hand's category, as an index into `game.order`, and its five tie-breakers.

    A tie-breaker is a face's place in `game.faces`, from 1, or 0 for the ace of a wheel.
    """
    values = face_values(cards, game)
    sizes = _group_sizes(values)
    if not game.suited:
        return _group_category(_join_wilds(sizes, values, game), game), values
    descending = np.sort(_group_keys(sizes, values), axis=1)[:, ::-1]
    tiebreakers = descending.astype(np.uint8) & _VALUE_MASK
    return _add_straights_and_flushes(_group_category(sizes, game), tiebreakers, cards, game)


def weakest_first(category: Cards, tiebreakers: Cards, game: Game) -> Ints:
    """The order of hands by (category, card 1 .. card 5). Equal hands keep their order."""
    keys = [category, *tiebreakers.T]
    # lexsort takes its most important key last. Inverting a key's bits reverses its order.
    return np.lexsort([~key if game.lowball else key for key in reversed(keys)])


def face_values(cards: Cards, game: Game) -> Cards:
    """Each card's place in `game.faces`. In a game without suits, these are the tie-breakers."""
    value_of = np.array([game.faces.find(face) + 1 for face in FACES], np.uint8)
    return look_up_cards(value_of, face_of(cards) if game.suited else cards)


def _group_sizes(values: Cards) -> Cards:
    """For each card, how many cards of its hand have its face: a bincount over rows."""
    sizes = np.empty_like(values)
    bins_per_hand = len(FACES) + 1  # Each hand gets bins of its own, so one bincount does for all.
    row_starts = np.arange(_COUNTED_ROWS)[:, None] * bins_per_hand
    for start in range(0, len(values), _COUNTED_ROWS):
        rows = slice(start, start + _COUNTED_ROWS)
        bins = values[rows].T + row_starts[: len(values) - start].T
        sizes[rows] = look_up(np.bincount(bins.ravel()), bins).T
    return sizes


def _group_keys(sizes: Cards, values: Cards) -> Ints:
    """A byte for each card, which orders cards by the size of their group and then by face."""
    return sizes << _VALUE_BITS | values


def _join_wilds(sizes: Cards, values: Cards, game: Game) -> Cards:
    """The group sizes once wild cards have joined the largest group.

    Without straights and flushes, that is always the best use of them.
    """
    if not game.wild:
        return sizes
    wild_values = [game.faces.index(face) + 1 for face in game.wild]
    is_wild = np.logical_or.reduce([value == values.T for value in wild_values]).T
    natural_keys = np.where(is_wild, np.uint8(0), _group_keys(sizes, values))
    largest_key = natural_keys.max(axis=1, keepdims=True)
    wild_count = is_wild.sum(axis=1, keepdims=True, dtype=np.uint8)
    joined_size = (largest_key >> _VALUE_BITS) + wild_count
    return np.where(is_wild | (natural_keys == largest_key), joined_size, sizes)


def _group_category(sizes: Cards, game: Game) -> Cards:
    """The category that each hand's groups give it, straights and flushes aside."""
    category_of = np.zeros(max(_PATTERNS) + 1, np.uint8)
    for pattern, name in _PATTERNS.items():
        if name in game.order:
            category_of[pattern] = game.order.index(name)
    return look_up(category_of, sizes.sum(axis=1, dtype=np.uint8))


def _add_straights_and_flushes(
    category: Cards, tiebreakers: Cards, cards: Cards, game: Game
) -> tuple[Cards, Cards]:
    """Promote the hands that make a straight or a flush. Both arrays are changed in place."""
    ace = len(game.faces)
    suits = suit_of(cards.T)
    unpaired = category == game.order.index(games.HIGH_CARD)
    if game.wheel and games.STRAIGHT in game.order:
        # If the second highest of five different values is 4, the rest are 3, 2 and 1.
        wheel = unpaired & (tiebreakers[:, 0] == ace) & (tiebreakers[:, 1] == 4)
        tiebreakers[wheel] = _WHEEL
    straight = unpaired & (tiebreakers[:, 0] - tiebreakers[:, 4] == 4)
    flush = unpaired & (suits == suits[0]).all(axis=0)
    made = {
        games.STRAIGHT: straight,
        games.FLUSH: flush,
        games.STRAIGHT_FLUSH: straight & flush,
        games.ROYAL_FLUSH: straight & flush & (tiebreakers[:, 0] == ace),
    }
    for index, name in enumerate(game.order):  # Lowest first, so a hand keeps its highest.
        if name in made:
            category[made[name]] = index
    return category, tiebreakers
