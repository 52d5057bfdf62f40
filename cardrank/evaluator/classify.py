"""How five cards rank: the only rule logic. Every table is filled in from here.

    hand        group sizes   category    tie-breakers
    3 2 T 3 K   2 1 1 2 1     one pair    3 2 T 3 K   (Camel Cards: as dealt)
    3c2dTh3sKd  2 1 1 2 1     one pair    3 3 K T 2   (poker: groups, then kickers)

In a game with suits, the caller replaces wild cards with their stand-ins first.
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


def classify(cards: Cards, game: Game) -> tuple[Cards, Cards]:
    """Each hand's category, as an index into `game.order`, and its five tie-breakers.

    A tie-breaker is a face's place in `game.faces`, from 1, or 0 for the ace of a wheel.
    """
    values = face_values(cards, game)
    sizes = _group_sizes(values)
    if not game.suited:
        return _group_category(_join_wilds(sizes, values, game), game), values
    # With the group's size in the high four bits, one sort orders by size and then by face.
    tiebreakers = np.sort(sizes << 4 | values, axis=1)[:, ::-1].astype(np.uint8) & np.uint8(15)
    return _add_straights_and_flushes(_group_category(sizes, game), tiebreakers, cards, game)


def weakest_first(category: Cards, tiebreakers: Cards, game: Game) -> Ints:
    """The order of hands by (category, card 1 .. card 5). Equal hands keep their order."""
    keys = [category, *tiebreakers.T]
    return np.lexsort([~key if game.lowball else key for key in reversed(keys)])


def face_values(cards: Cards, game: Game) -> Cards:
    """Each card's place in `game.faces`. In a game without suits, these are the tie-breakers."""
    value_of = np.array([game.faces.find(face) + 1 for face in FACES], np.uint8)
    return look_up_cards(value_of, face_of(cards) if game.suited else cards)


def _group_sizes(values: Cards) -> Cards:
    """For each card, how many cards of its hand have its face: a bincount over rows."""
    sizes = np.empty_like(values)
    row_starts = np.arange(_COUNTED_ROWS)[:, None] * (len(FACES) + 1)
    for start in range(0, len(values), _COUNTED_ROWS):
        rows = slice(start, start + _COUNTED_ROWS)
        bins = values[rows].T + row_starts[: len(values) - start].T
        sizes[rows] = look_up(np.bincount(bins.ravel()), bins).T
    return sizes


def _join_wilds(sizes: Cards, values: Cards, game: Game) -> Cards:
    """Without straights and flushes, wild cards do best to join the largest group."""
    if not game.wild:
        return sizes
    wild = np.logical_or.reduce([game.faces.index(face) + 1 == values.T for face in game.wild]).T
    groups = np.where(wild, np.uint8(0), sizes << 4 | values)
    largest = groups.max(axis=1, keepdims=True)
    joined = (largest >> 4) + wild.sum(axis=1, keepdims=True, dtype=np.uint8)
    return np.where(wild | (groups == largest), joined, sizes)


def _group_category(sizes: Cards, game: Game) -> Cards:
    category_of = np.zeros(max(_PATTERNS) + 1, np.uint8)
    for pattern, name in _PATTERNS.items():
        if name in game.order:
            category_of[pattern] = game.order.index(name)
    return look_up(category_of, sizes.sum(axis=1, dtype=np.uint8))


def _add_straights_and_flushes(
    category: Cards, tiebreakers: Cards, cards: Cards, game: Game
) -> tuple[Cards, Cards]:
    ace, suits = len(game.faces), suit_of(cards.T)
    unpaired = category == game.order.index(games.HIGH_CARD)
    if game.wheel and games.STRAIGHT in game.order:
        wheel = unpaired & (tiebreakers[:, 0] == ace) & (tiebreakers[:, 1] == 4)
        tiebreakers[wheel] = 4, 3, 2, 1, 0
    straight = unpaired & (tiebreakers[:, 0] - tiebreakers[:, 4] == 4)
    flush = unpaired & (suits == suits[0]).all(axis=0)
    made = {
        games.STRAIGHT: straight,
        games.FLUSH: flush,
        games.STRAIGHT_FLUSH: straight & flush,
        games.ROYAL_FLUSH: straight & flush & (tiebreakers[:, 0] == ace),
    }
    for index, name in enumerate(game.order):
        if name in made:
            category[made[name]] = index
    return category, tiebreakers
