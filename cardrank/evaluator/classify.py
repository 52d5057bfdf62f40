"""How the cards that play rank. Every table is filled in from here.

    hand        group sizes   category      tie-breakers
    3 2 T 3 K   2 1 1 2 1     one pair      3 2 T 3 K   (Camel Cards: as dealt)
    3c2dTh3sKd  2 1 1 2 1     one pair      3 3 K T 2   (poker: groups, then kickers)
    3c2dThKd                  three cards   T 3 2 -     (Badugi: those that play, highest first)

In a game with suits, the caller replaces wild cards with their stand-ins first. `tables` finds
those, and `search` says which lows qualify.

Cards, face values, group sizes and tie-breakers are all by hand and then by card.
"""

from functools import cache
from itertools import combinations

import numpy as np

from cardrank.evaluator import badugi
from cardrank.rules import games
from cardrank.rules.cards import FACES, Cards, Ints, Mask, face_of, look_up, look_up_cards, suit_of
from cardrank.rules.games import Game

_GROUPS = {
    games.HIGH_CARD: "abcde",
    games.ONE_PAIR: "aabcd",
    games.TWO_PAIR: "aabbc",
    games.THREE_OF_A_KIND: "aaabc",
    games.FULL_HOUSE: "aaabb",
    games.FOUR_OF_A_KIND: "aaaab",
    games.FIVE_OF_A_KIND: "aaaaa",
}
_MOST_MATCHES = 20  # In five of a kind, each card matches four others.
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
        return _group_category(sizes, values, game), values
    category = _group_category(sizes, values, game)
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


def _group_category(sizes: Cards, values: Cards, game: Game) -> Cards:
    """The category that each hand's groups give it, straights and flushes aside.

    Each card *matches* the others of its group. No two categories have the same total of matches.
    """
    category_of = _categories_by_matches(game)
    matches = sizes - np.uint8(1)
    if game.suited or not game.wild:
        return look_up(category_of[0], matches.sum(axis=1, dtype=np.uint8))
    wild_values = [game.faces.index(face) + 1 for face in game.wild]
    is_wild = np.logical_or.reduce([value == values.T for value in wild_values]).T
    wilds = is_wild.sum(axis=1, dtype=np.uint8)
    category: Cards = category_of[wilds, (matches * ~is_wild).sum(axis=1, dtype=np.uint8)]
    return category


@cache
def _categories_by_matches(game: Game) -> Cards:
    """The best category, by the number of wild cards and by the matches among the other cards."""
    best = np.zeros((6, _MOST_MATCHES + 1), np.uint8)
    for name in game.order[::-1] if game.lowball else game.order:  # A better one overwrites.
        for wilds in range(6) if name in _GROUPS else ():
            for others in combinations(_GROUPS[name], 5 - wilds):
                matches = sum(others.count(card) - 1 for card in others)
                best[wilds, matches] = game.order.index(name)
    return best


def _are_flushes(cards: Cards, sizes: Cards, game: Game) -> Mask:
    """Which hands are of one suit, with no more copies of a card than there are decks.

    The tables also list hands that cannot be dealt, which a wild card must not reach as a flush.
    """
    suits = suit_of(cards.T)
    flush: Mask = (suits == suits[0]).all(axis=0) & (game.decks >= sizes.T).all(axis=0)
    return flush


def _promote_straights_and_flushes(
    category: Cards, tiebreakers: Cards, flush: Mask, game: Game
) -> None:
    """Give the hands that make a straight or a flush their category and tie-breakers, in place."""
    ace, span = len(game.faces), game.cards_played - 1
    top, second, bottom = tiebreakers[:, 0], tiebreakers[:, 1], tiebreakers[:, -1]
    unpaired = category == game.order.index(games.HIGH_CARD)
    in_a_row = unpaired & (top - bottom == span)
    # Of five different values, if the second highest is 4, the rest are 3, 2 and 1.
    wheel = unpaired & (top == ace) & (second == span) & game.wheel
    made = {
        games.STRAIGHT: in_a_row | wheel,
        games.FLUSH: flush,
        games.STRAIGHT_FLUSH: (in_a_row | wheel) & flush,
        games.ROYAL_FLUSH: in_a_row & flush & (top == ace),
    }
    # These always replace high card. A flush with a pair, from several decks, must rank higher.
    for index, name in enumerate(game.order):  # Lowest first, so a hand keeps its highest.
        if name in made:
            category[made[name] & (unpaired | (category < index))] = index

    for index, name in enumerate(game.order):
        if name in (games.STRAIGHT, games.STRAIGHT_FLUSH):  # Only here does the ace play low.
            tiebreakers[wheel & (category == index)] = range(span, -1, -1)
        elif name == games.FLUSH and game.decks > 1:  # It goes by its highest cards, pair or not.
            tiebreakers[category == index] = _descending(tiebreakers[category == index])
