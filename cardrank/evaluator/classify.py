"""How the cards that play rank: the only rule logic. Every table is filled in from here.

    hand        group sizes   category      tie-breakers
    3 2 T 3 K   2 1 1 2 1     one pair      3 2 T 3 K   (Camel Cards: as dealt)
    3c2dTh3sKd  2 1 1 2 1     one pair      3 3 K T 2   (poker: groups, then kickers)
    3c2dThKd                  three cards   T 3 2 -     (Badugi: those that play, highest first)

In a game with suits, the caller replaces wild cards with their stand-ins first.

Cards, face values, group sizes and tie-breakers are all by hand and then by card.
"""

import numpy as np

from cardrank.evaluator import badugi
from cardrank.rules import games
from cardrank.rules.cards import FACES, Cards, Ints, Mask, face_of, look_up, look_up_cards, suit_of
from cardrank.rules.games import Game

# A match is an ordered pair of cards with one face, so a group of n cards has n * (n - 1).
_CATEGORY_BY_MATCHES = {
    0: games.HIGH_CARD,
    2 * 1: games.ONE_PAIR,
    2 * 1 + 2 * 1: games.TWO_PAIR,
    3 * 2: games.THREE_OF_A_KIND,
    3 * 2 + 2 * 1: games.FULL_HOUSE,
    4 * 3: games.FOUR_OF_A_KIND,
    5 * 4: games.FIVE_OF_A_KIND,
}
_COUNTED_ROWS = 2048  # The counts of this many hands stay in the processor's cache.
_VALUE_BITS = 4  # A face's value is at most 13, so it fits the low half of a byte.
_VALUE_MASK = np.uint8((1 << _VALUE_BITS) - 1)


def classify(cards: Cards, game: Game) -> tuple[Cards, Cards]:
    """Each hand's category, as an index into `game.order`, and a tie-breaker for each card.

    A tie-breaker is a face's place in `game.faces`, from 1. It is 0 for the ace of a wheel, and
    for a card that does not play in Badugi.
    """
    values = face_values(cards, game)
    if game.is_badugi:
        plays = badugi.which_play(cards, values)
        return plays.sum(axis=1, dtype=np.uint8) - 1, _descending(values * plays)
    sizes = _group_sizes(values)
    if not game.suited:
        return _group_category(_join_wilds(sizes, values, game), game), values
    category = _group_category(sizes, game)
    tiebreakers = _descending(_group_keys(sizes, values)) & _VALUE_MASK
    _promote_straights_and_flushes(category, tiebreakers, _are_flushes(cards, sizes, game), game)
    return category, tiebreakers


def weakest_first(category: Cards, tiebreakers: Cards, game: Game) -> Ints:
    """The order of hands by (category, card 1 .. card 5). Equal hands keep their order."""
    # Inverting a key's bits reverses its order, and lexsort takes its most important key last.
    first_key = ~category if game.lowball else category
    later_keys = ~tiebreakers if game.lowball or game.is_badugi else tiebreakers
    return np.lexsort([*later_keys.T[::-1], first_key])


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


def _descending(keys: Cards) -> Cards:
    return np.sort(keys, axis=1)[:, ::-1]


def _group_keys(sizes: Cards, values: Cards) -> Cards:
    """A byte for each card, which orders cards by the size of their group and then by face."""
    return (sizes << _VALUE_BITS | values).astype(np.uint8, copy=False)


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
    category_of = np.zeros(max(_CATEGORY_BY_MATCHES) + 1, np.uint8)
    for matches, name in _CATEGORY_BY_MATCHES.items():
        if name in game.order:
            category_of[matches] = game.order.index(name)
    return look_up(category_of, sizes.sum(axis=1, dtype=np.uint8) - game.cards_played)


def _are_flushes(cards: Cards, sizes: Cards, game: Game) -> Mask:
    """Which hands are of one suit. A flush has no more copies of a card than there are decks."""
    suits = suit_of(cards.T)
    flush: Mask = (suits == suits[0]).all(axis=0) & (game.decks >= sizes.T).all(axis=0)
    return flush


def _promote_straights_and_flushes(
    category: Cards, tiebreakers: Cards, flush: Mask, game: Game
) -> None:
    """Give the hands that make a straight or a flush their category and tie-breakers, in place."""
    ace, span = len(game.faces), game.cards_played - 1
    unpaired = category == game.order.index(games.HIGH_CARD)
    if game.wheel and games.STRAIGHT in game.order:
        # Of five different values, if the second highest is 4, the rest are 3, 2 and 1.
        wheel = unpaired & (tiebreakers[:, 0] == ace) & (tiebreakers[:, 1] == span)
        tiebreakers[wheel] = range(span, -1, -1)
    top, bottom = tiebreakers[:, 0], tiebreakers[:, -1]
    straight = unpaired & (top - bottom == span)
    made = {
        games.STRAIGHT: straight,
        games.FLUSH: flush,
        games.STRAIGHT_FLUSH: straight & flush,
        games.ROYAL_FLUSH: straight & flush & (top == ace),
    }
    for index, name in enumerate(game.order):  # Lowest first, so a hand keeps its highest.
        if name in made:
            category[made[name] & (unpaired | (category < index))] = index
    if game.decks > 1 and games.FLUSH in game.order:
        # Flushes compare by their highest cards, even if they hold a pair.
        flushes = category == game.order.index(games.FLUSH)
        tiebreakers[flushes] = _descending(tiebreakers[flushes])
