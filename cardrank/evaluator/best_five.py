"""The five cards that play, in order of importance."""

import numpy as np

from cardrank.evaluator.classify import classify
from cardrank.evaluator.search import choice_strengths, choices, is_wild
from cardrank.evaluator.tables import Strengths, examples
from cardrank.rules.cards import FACES, Cards, face_of, look_up
from cardrank.rules.deals import Deals
from cardrank.rules.games import Game


def best_fives(deals: Deals, strengths: Strengths, game: Game) -> Cards:
    """Of equal choices, the one with the highest codes: the order of the input plays no part."""
    if not game.suited:
        return deals.hands
    chosen = np.empty((5, len(strengths)), np.uint8)
    for rows, hand, board in deals.by_shape():
        groups = [hand, board] if game.hole_cards_played else [np.concatenate([hand, board])]
        cards = np.concatenate([np.sort(group, axis=0)[::-1] for group in groups])
        fives = choices(len(hand), len(board), game.hole_cards_played)
        first_best = choice_strengths(cards, fives, game).argmax(axis=0)
        chosen[:, rows] = np.take_along_axis(cards, fives[first_best].T, axis=0)
    return _by_importance(np.sort(chosen, axis=0)[::-1], strengths, game).T


def _by_importance(five: Cards, strengths: Strengths, game: Game) -> Cards:
    """Follow the tie-breakers: for each, take a card of that face, or else a wild one."""
    values = classify(examples(game), game)[1]
    faces_by_value = np.array([FACES.index(face) for face in game.faces[-1] + game.faces], np.uint8)
    wanted = look_up(faces_by_value[values], strengths).T
    faces, wild = face_of(five), is_wild(five, game)
    unused = np.ones(five.shape, np.uint8)
    ordered, hands = np.empty(five.shape, np.uint8), np.arange(five.shape[1])
    for place, face in enumerate(wanted):
        preference = unused * np.where(wild, np.uint8(1), np.uint8(2) * (faces == face))
        card = preference.argmax(axis=0)
        ordered[place], unused[card, hands] = five[card, hands], 0
    return ordered
