"""Strengths in words. No two strengths of a game have the same description."""

import numpy as np
from numpy.typing import NDArray

from cardrank.evaluator.best_five import tiebreaking_faces
from cardrank.evaluator.tables import cached_by_scale, scale_table, spelled_hands
from cardrank.rules import games
from cardrank.rules.cards import FACE_WORDS
from cardrank.rules.games import Game

# How each category starts to name its faces, and how many of its cards that accounts for. Any
# others are its kickers. `a` to `e` are the faces in order of importance, and `A` to `E` plurals.
_DETAILS = {
    games.ONE_PAIR: ("{A}", 2),
    games.TWO_PAIR: ("{A} and {C}", 4),
    games.THREE_OF_A_KIND: ("{A}", 3),
    games.STRAIGHT: ("{a} high", 5),
    games.FULL_HOUSE: ("{A} full of {D}", 5),
    games.FOUR_OF_A_KIND: ("{A}", 4),
    games.STRAIGHT_FLUSH: ("{a} high", 5),
    games.FIVE_OF_A_KIND: ("{A}", 5),
}
_PLURALS = [f"{word}es" if word == "six" else f"{word}s" for word in FACE_WORDS]


@cached_by_scale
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
    """Put one hand in words, given its faces in order of importance."""
    singulars = [FACE_WORDS[face] for face in faces]
    if category == games.ROYAL_FLUSH:
        return category
    if category in games.BADUGI_ORDER:
        return f"{category}, {_listed(singulars[: games.BADUGI_ORDER.index(category) + 1])}"
    if category not in _DETAILS:
        return f"{category}, {_listed(singulars)}"
    template, accounted_for = _DETAILS[category]
    words = dict(zip("abcde", singulars, strict=False))
    words |= {letter: _PLURALS[face] for letter, face in zip("ABCDE", faces, strict=False)}
    parts = [category, template.format_map(words)]
    if kickers := singulars[accounted_for:]:
        parts.append(f"{_listed(kickers)} kicker{'s' * (len(kickers) > 1)}")
    return ", ".join(parts)


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
