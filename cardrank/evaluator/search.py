"""The strength of a hand: the best of its legal choices of five cards, by look-up.

Hands and boards come transposed, as `by_size` gives them.
"""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from cardrank.evaluator.tables import Strengths, as_number, flushes, pairing, strength_table
from cardrank.rules.cards import FACES, JOKER, Cards, Ints, Mask, face_of, look_up, suit_of
from cardrank.rules.deals import Deals, by_size
from cardrank.rules.games import Game

_CHOICES_AT_ONCE = 1 << 17


def strengths(deals: Deals, game: Game) -> Strengths:
    """By row and seat, with 0 for an empty seat. The deals must be legal."""
    result = np.zeros((len(deals.seats), len(deals.hands)), np.int32)
    for of_seat, cards in zip(result, deals.seats, strict=True):
        for rows, hand, board in by_size(cards, deals.board):
            of_seat[rows] = best_strengths(hand, board, game)
    return result.T


def qualified_lows(low_strengths: Ints, game: Game) -> Ints:
    """Renumber strengths in `game.low_half` from the worst low that qualifies; 0 if none does."""
    low = game.low_half
    unqualified = (
        len(strength_table(low).category)
        - 1
        - comb(low.faces.index(game.low_qualifier or "") + 1, 5)
    )
    return np.maximum(low_strengths, unqualified) - unqualified


def low_strengths(deals: Deals, game: Game) -> Ints:
    return qualified_lows(strengths(deals, game.low_half), game)


@cache
def choices(hand_size: int, board_size: int, hole_cards_played: int | None) -> Ints:
    """Each legal choice of five, as positions among the hand's cards and then the board's."""
    fives = np.array(list(combinations(range(hand_size + board_size), 5)))
    legal = (fives < hand_size).sum(axis=1) == hole_cards_played
    return fives if hole_cards_played is None else fives[legal]


def choice_strengths(cards: Cards, fives: Ints, game: Game) -> Ints:
    """The general path: the strength of every choice, by choice and then by row."""
    step = _CHOICES_AT_ONCE // len(fives)
    faces, suits = face_of(cards), _suit_bits(cards, game)
    blocks = (slice(start, start + step) for start in range(0, cards.shape[1], step))
    return np.hstack([_five(faces[fives.T, rows], suits[fives.T, rows], game) for rows in blocks])


def is_wild(cards: Cards, game: Game) -> Mask:
    wild: Mask = cards == JOKER
    for face in game.wild:
        wild |= face_of(cards) == FACES.index(face)
    return wild


def best_strengths(hand: Cards, board: Cards, game: Game) -> Ints:
    cards = np.concatenate([hand, board]) if len(board) else hand
    if not game.suited:
        return look_up(strength_table(game).strength, as_number(cards))
    if len(cards) == 5:
        return _five(face_of(cards), _suit_bits(cards, game), game)

    # Suits matter only where five cards could share one. Those few rows are looked at again.
    if played := game.hole_cards_played:
        groups = [face_of(np.array(hole)) for hole in combinations(hand, played)]
        best = _best_without_flushes(face_of(board), groups, game)
        in_hand, on_board = _suit_counts(hand, game), _suit_counts(board, game)
        could_flush = (in_hand >= played) & (on_board >= 5 - played)
    else:
        faces = face_of(cards)
        best = _best_without_flushes(faces[:-3], [faces[-3:]], game)
        could_flush = _suit_counts(cards, game) >= 5
    rows = np.flatnonzero(could_flush.any(axis=0))
    if not len(rows):
        return best
    cards = cards.take(rows, axis=1)
    if not played and (best_flush := flushes(game)) is not None:
        in_suit = suit_of(cards) == could_flush.take(rows, axis=1).argmax(axis=0).astype(np.uint8)
        face_sets = (in_suit.astype(np.uint16) << face_of(cards)).sum(axis=0, dtype=np.uint16)
        best[rows] = np.maximum(best[rows], look_up(best_flush, face_sets))
    else:
        best[rows] = choice_strengths(cards, choices(len(hand), len(board), played), game).max(
            axis=0
        )
    return best


def _best_without_flushes(left: Cards, rights: list[Cards], game: Game) -> Ints:
    table = pairing(game, len(left), len(rights[0]), game.hole_cards_played)
    row_start = look_up(table.row_start, as_number(left))
    first, *others = (
        look_up(table.strength, row_start + look_up(table.column, as_number(right)))
        for right in rights
    )
    for other in others:
        np.maximum(first, other, out=first)
    return first


def _five(faces: Cards, suits: Cards, game: Game) -> Ints:
    shared = np.bitwise_and.reduce(suits)
    is_flush = shared & (shared - np.uint8(1)) != 0  # x & (x - 1) is x without its lowest bit.
    return look_up(strength_table(game).strength, as_number([is_flush.view(np.uint8), *faces]))


def _suit_bits(cards: Cards, game: Game) -> Cards:
    """1100, 1001, 0110 or 0011 by suit, or 1111 if wild: two bits survive AND only in a flush."""
    bits: Cards = np.uint8(12) - np.uint8(3) * suit_of(cards)
    return np.where(is_wild(cards, game), np.uint8(0b1111), bits) if game.has_wilds else bits


def _suit_counts(cards: Cards, game: Game) -> Cards:
    """For each suit, how many of the cards have it. A wild card has them all."""
    suits, counts = suit_of(cards), np.empty((4, cards.shape[1]), np.uint8)
    wild = is_wild(cards, game) if game.has_wilds else None
    for suit, count in enumerate(counts):
        has_suit = suits == suit if wild is None else (suits == suit) | wild
        has_suit.view(np.uint8).sum(axis=0, out=count, dtype=np.uint8)
    return counts
