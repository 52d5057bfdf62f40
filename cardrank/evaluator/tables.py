"""Look-up tables, filled in on first use by classifying every distinct hand once.

A *strength* numbers a game's distinct hands from 1, the weakest, and 0 stands for no hand.
A game's *scale* is its rules for how hands rank. Games of one scale share their tables.
A *natural* hand has no wild cards.
"""

import os
from collections.abc import Callable
from functools import cache
from threading import RLock
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from cardrank.evaluator.classify import classify, weakest_first
from cardrank.evaluator.numbering import (
    BASE,
    every_number,
    four_card_number,
    in_any_order,
    multisets,
)
from cardrank.rules.cards import FACES, JOKER, Cards, Ints, face_of, look_up, spell
from cardrank.rules.games import FIVE_OF_A_KIND, Game

Strengths = NDArray[np.int32]
_JOKER_FACE = JOKER // 4
_P = ParamSpec("_P")
_T = TypeVar("_T")
_building = RLock()


def _unlock_after_fork() -> None:
    """Give a forked child a new lock. A thread that held the old one is not there to release it."""
    global _building
    _building = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


def cached_by_scale(
    build: Callable[Concatenate[Game, _P], _T],
) -> Callable[Concatenate[Game, _P], _T]:
    """Cache a table by `game.scale`, so that games which rank hands alike share it.

    Threads that want a table while it is being built wait, and do not build their own.
    """
    cached: Callable[..., _T] = cache(build)

    def table(game: Game, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with _building:
            return cached(game.scale, *args, **kwargs)

    return table


class StrengthTable(NamedTuple):
    """All that a game can tell apart among hands in which every card plays."""

    strength: Ints
    """By `as_number` of the faces, after a first digit that is 1 if the cards share a suit.

    Without suits there is no such digit, and in Badugi the index is `four_card_number`.
    """
    category: Cards
    """By strength, the category as an index into `game.order`."""
    example: Ints
    """By strength, a natural hand that has it: its index in `_distinct_hands`."""


@cached_by_scale
def scale_table(game: Game) -> StrengthTable:
    if game.is_badugi:
        return _badugi_table(game)
    return _suited_table(game) if game.suited else _unsuited_table(game)


@cached_by_scale
def examples(game: Game) -> Cards:
    """By strength, a natural hand that has it. Without suits, it is the only such hand."""
    return look_up(_distinct_hands(game), scale_table(game).example)


@cached_by_scale
def spelled_hands(game: Game) -> NDArray[np.bytes_]:
    """By strength, the text of the one hand that has it, in a game without suits. 0 has none."""
    letters = spell(_faces_weakest_first(game)[None], suited=False)[0]
    every_text = _every_five(letters).view("S5")[:, 0]  # Each row of five bytes becomes a string.
    texts = look_up(every_text, scale_table(game).example)
    texts[0] = b""
    return texts


def _every_five(values: Cards) -> Cards:
    """Every sequence of five of the values, a row each, with the last place changing fastest."""
    places = np.meshgrid(*[values] * 5, indexing="ij", copy=False)
    return np.stack(places, axis=-1).reshape(-1, 5)


def _distinct_hands(game: Game) -> Cards:
    """Every natural hand that the classifier could tell from the others, a row each.

    In poker, that is each multiset of faces in mixed suits, and then each again in one suit.
    """
    if not game.suited:
        return _every_five(_faces_weakest_first(game))
    if game.is_badugi:
        hands = multisets(sorted(set(game.deck)), game.cards_played)
        has_too_many = (hands[:, game.decks :] == hands[:, : -game.decks]).any(axis=1)
        legal: Cards = hands[~has_too_many]
        return legal
    faces = _suited_faces(game)
    mixed_suits = np.arange(game.cards_played, dtype=np.uint8) % 4
    return np.concatenate([4 * faces + mixed_suits, 4 * faces])


def _faces_weakest_first(game: Game) -> Cards:
    faces = np.array([FACES.index(face) for face in game.faces], np.uint8)
    return faces[::-1] if game.lowball else faces


def _suited_faces(game: Game) -> Cards:
    """The multisets of faces that can play in a game with suits."""
    faces = multisets(sorted(map(FACES.index, game.faces)), game.cards_played)
    if FIVE_OF_A_KIND in game.order or game.cards_played < 5:
        return faces
    is_five_of_a_kind = faces[:, 0] == faces[:, -1]  # Each multiset is in ascending order.
    possible: Cards = faces[~is_five_of_a_kind]
    return possible


def _unsuited_table(game: Game) -> StrengthTable:
    """Rank all 13 ** 5 hands, which all differ, as the order of the cards breaks ties.

    The hands are listed in the order of their tie-breakers, so of the lexsort's six keys only the
    category is left to sort by.
    """
    faces = _faces_weakest_first(game)
    category = _unsuited_categories(faces, game)
    no_tiebreakers = np.empty((len(category), 0), np.uint8)
    example = _from_one(weakest_first(category, no_tiebreakers, game))
    strength = np.zeros(BASE**5, np.int32)
    numbers_by_strength = look_up(every_number(faces, 5), example[1:])
    strength[numbers_by_strength] = np.arange(1, len(example), dtype=np.int32)
    return StrengthTable(strength, look_up(category, example), example)


def _unsuited_categories(faces: Cards, game: Game) -> Cards:
    """The category of every sequence of five faces, with the last face changing fastest.

    Order plays no part in it, so only each multiset of four is classified, with each fifth face.
    """
    fours = multisets(list(game.deck), 4)
    fives = np.vstack([fours.T.repeat(len(faces), axis=1), np.tile(faces, len(fours))]).T
    categories, _ = classify(fives, game)
    by_four_and_fifth = categories.reshape(len(fours), len(faces))
    multiset_by_number = in_any_order(fours, np.arange(len(fours)))
    first_fours = look_up(multiset_by_number, every_number(faces, 4))
    return look_up(by_four_and_fifth, first_fours).ravel()


def _suited_table(game: Game) -> StrengthTable:
    """Rank the hands of a poker game. Each is a multiset of faces, in mixed suits or in one."""
    hands = _distinct_hands(game)
    ranked = _ranked(hands, game)
    # Both halves of the hands have the same faces: the first in mixed suits, the second in one.
    faces = face_of(hands[: len(hands) // 2])
    table = np.stack([in_any_order(faces, half) for half in ranked.strength.reshape(2, -1)])
    if game.has_wilds:
        _fill_in_wilds(table.reshape(2, *[BASE] * game.cards_played), game)
    return ranked._replace(strength=table.ravel())


def _badugi_table(game: Game) -> StrengthTable:
    """Rank every hand of four cards, as each card's suit matters."""
    hands = _distinct_hands(game)
    ranked = _ranked(hands, game)
    table = np.zeros(JOKER**game.cards_played, np.uint16)
    table[four_card_number(hands.T)] = ranked.strength
    return ranked._replace(strength=table)


def _ranked(hands: Cards, game: Game) -> StrengthTable:
    """The table for these hands, in which `strength` is still by a hand's place among them."""
    category, tiebreakers = classify(hands, game)
    order = weakest_first(category, tiebreakers, game)
    keys = np.column_stack([category, tiebreakers])[order]
    beats_previous = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
    strengths = np.empty(len(hands), np.uint16)
    strengths[order] = beats_previous.cumsum()
    example = _from_one(order[beats_previous])
    return StrengthTable(strengths, category[example], example)


def _fill_in_wilds(table: Ints, game: Game) -> None:
    """Give each hand with a wild card the strength of that card's best stand-in, in place.

    The table's first axis is whether the cards share a suit. The others are their faces.
    """
    wild_faces = [_JOKER_FACE, *map(FACES.index, game.wild)]
    for card_axis in range(1, table.ndim):
        by_face = np.moveaxis(table, card_axis, 0)
        best = by_face.max(axis=0)
        best[1] = best.max(axis=0)  # A wild card may keep a flush or, if that is better, break it.
        by_face[wild_faces] = best


def _from_one(values: Ints) -> Ints:
    """Move the values up by one place, as strengths count from 1. Place 0 holds a filler."""
    return np.concatenate([values[:1], values])
