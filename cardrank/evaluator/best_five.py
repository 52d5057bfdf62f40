"""The five cards that play, in order of importance."""

import numpy as np

from cardrank.evaluator.classify import classify
from cardrank.evaluator.search import best_strengths, choice_strengths, choices, is_wild
from cardrank.evaluator.tables import Strengths, examples
from cardrank.rules.cards import FACES, JOKER, Cards, face_of, look_up
from cardrank.rules.deals import by_size, no_cards
from cardrank.rules.games import Game


def cards_that_play(hands: Cards, boards: Cards, game: Game) -> Cards:
    """Of equal choices, the one with the highest codes: the order of the input plays no part."""
    chosen = no_cards(len(hands), 5).T
    for rows, hand, board in by_size(hands, boards):
        if len(hand) + len(board) == 5:
            chosen[:, rows] = np.concatenate([hand, board])
            continue
        groups = [hand, board] if game.hole_cards_played else [np.concatenate([hand, board])]
        cards = np.concatenate([np.sort(group, axis=0)[::-1] for group in groups])
        fives = choices(len(hand), len(board), game.hole_cards_played)
        first_best = choice_strengths(cards, fives, game).argmax(axis=0)
        chosen[:, rows] = np.take_along_axis(cards, fives[first_best].T, axis=0)
    return chosen.T


def with_stand_ins(five: Cards, game: Game) -> Cards:
    """For the classifier: where a card is wild, the natural hand that the five stand for."""
    if not (game.suited and game.has_wilds and len(five)):
        return five
    natural = look_up(examples(game), best_strengths(five.T, five.T[:0], game))
    return np.where(is_wild(five, game).any(axis=1, keepdims=True), natural, five)


def with_wild_fifths(five: Cards, game: Game) -> Cards:
    """Five of a kind holds one card twice, until a wild card stands in for the second."""
    if not (game.suited and game.has_wilds):
        return five
    wild = JOKER if game.jokers else 4 * FACES.index(game.wild[0])
    return np.column_stack(
        [five[:, :4], np.where(five[:, 4] == five[:, 0], np.uint8(wild), five[:, 4])]
    )


def best_fives(hands: Cards, boards: Cards, strengths: Strengths, game: Game) -> Cards:
    five = cards_that_play(hands, boards, game)
    return _by_importance(np.sort(five.T, axis=0)[::-1], strengths, game).T if game.suited else five


def tiebreaking_faces(game: Game) -> Cards:
    """By strength, the faces of the five cards in order of importance."""
    by_value = np.array([FACES.index(face) for face in game.faces[-1] + game.faces], np.uint8)
    return by_value[classify(examples(game), game)[1]]


def _by_importance(five: Cards, strengths: Strengths, game: Game) -> Cards:
    """Follow the tie-breakers: for each, take a card of that face, or else a wild one."""
    wanted = look_up(tiebreaking_faces(game), strengths).T
    faces, wild = face_of(five), is_wild(five, game)
    used = np.zeros(five.shape, np.bool_)
    ordered, hands = np.empty(five.shape, np.uint8), np.arange(five.shape[1])
    for place, face in enumerate(wanted):
        preference = np.select(
            [used, wild, faces == face], [*map(np.uint8, (0, 2, 3))], np.uint8(1)
        )
        card = preference.argmax(axis=0)
        ordered[place], used[card, hands] = five[card, hands], True
    return ordered
