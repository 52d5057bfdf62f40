"""The strength of a hand: the best of its legal choices of cards to play, by look-up.

Hands and boards come transposed, by card and then by row. So `len(hand)` is the number of cards in
a hand, and `hand[0]` is the first card of every row.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from cardrank.evaluator.numbering import as_number, four_card_number
from cardrank.evaluator.shortcuts import flushes, group_table
from cardrank.evaluator.tables import Strengths, scale_table
from cardrank.rules.cards import FACES, JOKER, Cards, Ints, Mask, face_of, look_up, suit_of
from cardrank.rules.deals import Deals, split_by_hand_size
from cardrank.rules.games import Game

_CHOICES_AT_ONCE = 1 << 17
_EVERY_SUIT = np.uint8(0b1111)


def strengths(deals: Deals, game: Game) -> Strengths:
    """Each hand's strength, by row and seat, with 0 for an empty seat. The deals must be legal."""
    by_seat = np.zeros((len(deals.seats), len(deals.hands)), np.int32)
    for seat_strengths, cards in zip(by_seat, deals.seats, strict=True):
        for rows, hand, board in split_by_hand_size(cards, deals.board):
            seat_strengths[rows] = best_strengths(hand, board, game)
    return by_seat.T


def qualified_lows(low_strengths: Ints, game: Game) -> Ints:
    """Renumber strengths in `game.low_half`: 1 is the worst low that qualifies, and 0 is no low."""
    low = game.low_half
    # The lows that qualify are the strongest: any different faces up to the qualifier.
    qualifying_faces = low.faces.index(game.low_qualifier or "") + 1
    strongest = len(scale_table(low).category) - 1
    best_unqualified = strongest - comb(qualifying_faces, game.cards_played)
    return np.maximum(low_strengths, best_unqualified) - best_unqualified


def low_strengths(deals: Deals, game: Game) -> Ints:
    """In a hi-lo game, each hand's low, by row and seat, with 0 where none qualifies."""
    return qualified_lows(strengths(deals, game.low_half), game)


@cache
def choices(hand_size: int, board_size: int, game: Game) -> Ints:
    """A row for each legal choice of cards to play: positions in the hand and then the board."""
    every = np.array(list(combinations(range(hand_size + board_size), game.cards_played)))
    if game.hole_cards_played is None:
        return every
    legal: Ints = every[(every < hand_size).sum(axis=1) == game.hole_cards_played]
    return legal


def choice_strengths(cards: Cards, chosen: Ints, game: Game) -> Iterator[Ints]:
    """The strength of each of the `choices`, by choice and then by row, some rows at a time.

    This works for any poker game, but is slower than the shortcuts of `_best_five_of_more`.
    """
    faces = face_of(cards)
    suit_bits = _suit_bits(cards, game)
    step = _CHOICES_AT_ONCE // len(chosen)
    for start in range(0, cards.shape[1], step):
        rows = slice(start, start + step)
        yield _poker_strengths(faces[chosen.T, rows], suit_bits[chosen.T, rows], game)


def is_wild(cards: Cards, game: Game) -> Mask:
    wild: Mask = cards == JOKER
    for face in game.wild:
        wild |= face_of(cards) == FACES.index(face)
    return wild


def best_strengths(hand: Cards, board: Cards, game: Game) -> Ints:
    """The strength of each row's best hand. All rows have the same numbers of cards."""
    cards = np.concatenate([hand, board]) if len(board) else hand
    if not game.suited:
        return look_up(scale_table(game).strength, as_number(cards))
    if game.is_badugi:
        return look_up(scale_table(game).strength, four_card_number(cards))
    if len(cards) == game.cards_played:
        return _poker_strengths(face_of(cards), _suit_bits(cards, game), game)
    if game.cards_played == 5:
        return _best_five_of_more(cards, len(hand), game)
    return _best_of_every_choice(cards, len(hand), game)


def _best_of_every_choice(cards: Cards, hand_size: int, game: Game) -> Ints:
    chosen = choices(hand_size, len(cards) - hand_size, game)
    return np.hstack([each.max(axis=0) for each in choice_strengths(cards, chosen, game)])


def _best_five_of_more(cards: Cards, hand_size: int, game: Game) -> Ints:
    """Rank every row by its faces alone, and then again the few in which a flush is possible."""
    hand, board = cards[:hand_size], cards[hand_size:]
    from_hand = game.hole_cards_played
    if from_hand:
        holes = [face_of(np.array(hole)) for hole in combinations(hand, from_hand)]
        best = _best_without_flushes(face_of(board), holes, game)
        enough_in_hand = _suit_counts(hand, game) >= from_hand
        enough_on_board = _suit_counts(board, game) >= 5 - from_hand
        could_flush = enough_in_hand & enough_on_board  # By suit and row.
    else:
        faces = face_of(cards)
        left = min(len(cards) - 3, 5)  # A table for a larger group would be too large.
        best = _best_without_flushes(faces[:left], [faces[left:]], game)
        could_flush = _suit_counts(cards, game) >= 5

    rows = np.flatnonzero(could_flush.any(axis=0))
    if not len(rows):
        return best
    cards = cards.take(rows, axis=1)
    best_flush = None if from_hand else flushes(game)
    if best_flush is None:
        best[rows] = _best_of_every_choice(cards, hand_size, game)
    else:  # Of nine cards or fewer, only one suit can have five.
        flush_suit = could_flush.take(rows, axis=1).argmax(axis=0).astype(np.uint8)
        best[rows] = np.maximum(best[rows], look_up(best_flush, _faces_in_suit(cards, flush_suit)))
    return best


def _best_without_flushes(left: Cards, rights: list[Cards], game: Game) -> Ints:
    """Each row's best strength, flushes aside, from the faces `left` and any one of `rights`."""
    table = group_table(game, len(left), len(rights[0]), game.hole_cards_played)
    row_start = look_up(table.row_start, as_number(left))
    best, *others = [
        look_up(table.strength, row_start + look_up(table.column, as_number(right)))
        for right in rights
    ]
    for other in others:
        np.maximum(best, other, out=best)
    return best


def _faces_in_suit(cards: Cards, suit: Cards) -> Ints:
    """For each row, the set of faces that it holds in its `suit`, with a bit for each face."""
    in_suit = suit_of(cards) == suit
    face_sets: Ints = (in_suit.astype(np.uint16) << face_of(cards)).sum(axis=0, dtype=np.uint16)
    return face_sets


def _poker_strengths(faces: Cards, suit_bits: Cards, game: Game) -> Ints:
    """The strengths of hands in which every card plays. The cards lie along the first axis."""
    shared_bits = np.bitwise_and.reduce(suit_bits)
    # x & (x - 1) is x without its lowest bit, so it is not 0 only if x has two bits or more.
    is_flush = (shared_bits & (shared_bits - np.uint8(1))) != 0
    return look_up(scale_table(game).strength, as_number([is_flush.view(np.uint8), *faces]))


def _suit_bits(cards: Cards, game: Game) -> Cards:
    """Each card's suit as bits, such that two bits survive an AND of cards only in a flush.

    12 - 3 * suit is 1100, 1001, 0110 or 0011: each has two bits, and no two share more than one.
    A wild card has all four, so it fits any suit.
    """
    bits: Cards = np.uint8(12) - np.uint8(3) * suit_of(cards)
    return np.where(is_wild(cards, game), _EVERY_SUIT, bits) if game.has_wilds else bits


def _suit_counts(cards: Cards, game: Game) -> Cards:
    """By suit and row, how many of the cards have that suit. A wild card has them all."""
    suits = suit_of(cards)
    wild = is_wild(cards, game) if game.has_wilds else None
    counts = np.empty((4, cards.shape[1]), np.uint8)
    for suit, count in enumerate(counts):
        has_suit = suits == suit if wild is None else (suits == suit) | wild
        has_suit.view(np.uint8).sum(axis=0, out=count, dtype=np.uint8)
    return counts
