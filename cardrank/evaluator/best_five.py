"""The cards that play, in order of importance. Results call them `best_five`, even if fewer.

The public functions take and give card matrices, which have a hand in each row.
"""

import numpy as np

from cardrank.evaluator import badugi
from cardrank.evaluator.classify import classify, face_values
from cardrank.evaluator.search import best_strengths, choice_strengths, choices, is_wild
from cardrank.evaluator.tables import Strengths, examples
from cardrank.rules.cards import FACES, JOKER, NO_CARD, Cards, face_of, look_up
from cardrank.rules.deals import no_cards, split_by_hand_size
from cardrank.rules.games import Game

# How well a card suits a place in the order of importance. The highest score takes the place.
_ALREADY_PLACED = np.uint8(0)
_OTHER_FACE = np.uint8(1)
_WILD_CARD = np.uint8(2)
_WANTED_FACE = np.uint8(3)


def cards_that_play(hands: Cards, boards: Cards, game: Game) -> Cards:
    """The cards of each row that make its best hand, not yet in order of importance.

    Of equally strong choices, the one with the highest card codes is taken, so that the choice
    does not depend on the order of the input.
    """
    chosen = no_cards(len(hands), game.cards_played).T  # By card and then by row.
    for rows, hand, board in split_by_hand_size(hands, boards):
        if len(hand) + len(board) == game.cards_played:
            chosen[:, rows] = np.concatenate([hand, board])
            continue
        # Where the game says how many hole cards play, they must stay ahead of the board's.
        groups = [hand, board] if game.hole_cards_played else [np.concatenate([hand, board])]
        cards = np.concatenate([_highest_first(group) for group in groups])
        legal = choices(len(hand), len(board), game)
        first_best = np.hstack(
            [each.argmax(axis=0) for each in choice_strengths(cards, legal, game)]
        )
        chosen[:, rows] = np.take_along_axis(cards, legal[first_best].T, axis=0)
    return chosen.T


def with_stand_ins(played: Cards, game: Game) -> Cards:
    """Replace each hand that has a wild card with a natural hand of the same strength.

    The classifier needs this, as it knows nothing of wild cards in a game with suits.
    """
    if not (game.suited and game.has_wilds and len(played)):
        return played
    no_board = played.T[:0]
    natural = look_up(examples(game), best_strengths(played.T, no_board, game))
    has_wild = is_wild(played, game).any(axis=1, keepdims=True)
    return np.where(has_wild, natural, played)


def with_wild_fifths(played: Cards, game: Game) -> Cards:
    """Make a game's example hands of five of a kind legal, by ending them in a wild card.

    There are only four suits, so the fifth card of such an example repeats its first.
    """
    if not (game.suited and game.has_wilds and game.cards_played == 5 and game.decks == 1):
        return played
    wild_card = JOKER if game.jokers else 4 * FACES.index(game.wild[0])
    repeats_first = played[:, 4] == played[:, 0]
    fifth = np.where(repeats_first, np.uint8(wild_card), played[:, 4])
    return np.column_stack([played[:, :4], fifth])


def best_fives(hands: Cards, boards: Cards, strengths: Strengths, game: Game) -> Cards:
    """The cards of each row that play, in order of importance, such as 3 3 K T 2."""
    played = cards_that_play(hands, boards, game)
    if not game.suited:
        return played  # Ties go card by card, so the order as dealt is the order of importance.
    if game.is_badugi:
        return _badugi_cards(_highest_first(played.T).T, game)
    return _by_importance(_highest_first(played.T), strengths, game).T


def tiebreaking_faces(game: Game) -> Cards:
    """By strength, the faces of the cards in order of importance."""
    # Tie-breakers count the game's faces from 1, and 0 is its highest face playing low in a wheel.
    letters = game.faces[-1] + game.faces
    face_by_tiebreaker = np.array([FACES.index(letter) for letter in letters], np.uint8)
    _, tiebreakers = classify(examples(game), game)
    return face_by_tiebreaker[tiebreakers]


def _highest_first(cards: Cards) -> Cards:
    """Sort each hand by descending code. The cards are by card and then by hand."""
    return np.sort(cards, axis=0)[::-1]


def _badugi_cards(hands: Cards, game: Game) -> Cards:
    """The cards that play, highest first and padded with NO_CARD. An empty seat stays empty."""
    played = no_cards(*hands.shape)
    rows = np.flatnonzero(hands[:, 0] != NO_CARD)
    cards = hands[rows]
    values = face_values(cards, game)
    plays = badugi.which_play(cards, values)
    highest_first = np.argsort(~(values * plays), axis=1)
    played[rows] = np.take_along_axis(np.where(plays, cards, NO_CARD), highest_first, axis=1)
    return played


def _by_importance(played: Cards, strengths: Strengths, game: Game) -> Cards:
    """Order each hand by its tie-breakers: for each, take a card of that face, or else a wild one.

    `played` and the result are by card and then by hand.
    """
    wanted_faces = look_up(tiebreaking_faces(game), strengths).T
    faces = face_of(played)
    wild = is_wild(played, game)
    placed = np.zeros(played.shape, np.bool_)
    ordered = np.empty(played.shape, np.uint8)
    every_hand = np.arange(played.shape[1])
    for place, wanted in enumerate(wanted_faces):
        preference = np.select(
            [placed, wild, faces == wanted],
            [_ALREADY_PLACED, _WILD_CARD, _WANTED_FACE],
            default=_OTHER_FACE,
        )
        card = preference.argmax(axis=0)
        ordered[place] = played[card, every_hand]
        placed[card, every_hand] = True
    return ordered
