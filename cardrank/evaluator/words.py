"""Strengths in words. No two strengths of a game have the same description."""

import numpy as np
from numpy.typing import NDArray

from cardrank.evaluator.best_five import tiebreaking_faces
from cardrank.evaluator.tables import by_scale, scale_table, spelled_hands
from cardrank.rules import games
from cardrank.rules.cards import FACE_WORDS
from cardrank.rules.games import Game

# The five faces in order of importance are a to e, and their plurals A to E.
_FIVE_FACES = "{a}, {b}, {c}, {d} and {e}"
_DETAILS = {
    games.HIGH_CARD: _FIVE_FACES,
    games.ONE_PAIR: "{A}, {c}, {d} and {e} kickers",
    games.TWO_PAIR: "{A} and {C}, {e} kicker",
    games.THREE_OF_A_KIND: "{A}, {d} and {e} kickers",
    games.STRAIGHT: "{a} high",
    games.FLUSH: _FIVE_FACES,
    games.FULL_HOUSE: "{A} full of {D}",
    games.FOUR_OF_A_KIND: "{A}, {e} kicker",
    games.STRAIGHT_FLUSH: "{a} high",
    games.FIVE_OF_A_KIND: "{A}",
}
_PLURALS = [f"{word}es" if word == "six" else f"{word}s" for word in FACE_WORDS]


@by_scale
def descriptions(game: Game) -> NDArray[np.bytes_]:
    """The description of each strength. That of strength 0, which is no hand, is empty.

    >>> descriptions(games.GAMES["poker"])[4797].decode()
    'two pair, kings and nines, jack kicker'
    """
    categories = scale_table(game).category
    if not game.suited:
        names = np.array([f"{name}, dealt " for name in game.order], np.bytes_)
        words = np.strings.add(names[categories], spelled_hands(game))
        words[0] = b""
        return words
    hands = zip(categories[1:].tolist(), tiebreaking_faces(game)[1:].tolist(), strict=True)
    texts = [describe(game.order[category], faces) for category, faces in hands]
    return np.array(["", *texts], np.bytes_)


def describe(category: str, faces: list[int]) -> str:
    """Put one hand in words, given its five faces in order of importance."""
    if category not in _DETAILS:
        return category
    singulars = [FACE_WORDS[face] for face in faces]
    plurals = [_PLURALS[face] for face in faces]
    words = dict(zip("abcdeABCDE", singulars + plurals, strict=True))
    return f"{category}, {_DETAILS[category].format_map(words)}"
