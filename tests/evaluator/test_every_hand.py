"""Every hand of five, against the oracle and against published counts."""

import json
from collections import Counter
from itertools import chain, combinations, combinations_with_replacement, product

import numpy as np
import oracle
import pytest
from support import CASES

import cardrank
from cardrank.evaluator.classify import classify
from cardrank.evaluator.tables import scale_table
from cardrank.operations.hand_columns import HandColumns

CENSUS = json.loads((CASES / "census.json").read_text())


def every_hand(deck, size=5):
    picks = np.fromiter(chain.from_iterable(combinations(range(len(deck)), size)), np.uint8)
    return np.array(deck, np.uint8)[picks.reshape(-1, size)]


@pytest.fixture(scope="module")
def fives():
    return every_hand(range(52))


def census(cards, game):
    rules = cardrank.GAMES[game]
    counts = np.bincount(cardrank.strength(cards, game), minlength=len(scale_table(rules).category))
    return HandColumns(rules).count_categories(counts), np.count_nonzero(counts)


@pytest.mark.parametrize("game", ["camel", "camel-jokers"])
def test_every_camel_hand_agrees_with_the_oracle(game):
    hands = ["".join(faces) for faces in product(oracle.FACES, repeat=5)]
    keys, names = zip(*(oracle.camel_key(h, game == "camel-jokers") for h in hands), strict=True)
    expected = oracle.ranks(keys)

    looked_up = cardrank.evaluate(hands, game)
    assert looked_up["strength"].tolist() == expected
    assert looked_up["category"].tolist() == list(names)
    assert max(expected) == CENSUS["distinct strengths"]["camel"]
    ranked = cardrank.rank({"hand": hands, "bid": 1}, game).sort_index()
    assert ranked["rank"].tolist() == expected


def test_every_poker_hand(fives):
    expected = CENSUS["census"]["poker, 5 cards"]
    assert census(fives, "poker") == (expected["hands"], expected["strengths"])
    game = cardrank.GAMES["poker"]
    classified = np.bincount(classify(fives, game)[0])
    assert dict(zip(game.order, classified, strict=True)) == expected["hands"]


def test_every_six_card_hand(fives):
    counts = 0
    for lowest in range(47):
        rest = fives[np.searchsorted(fives[:, 0], lowest + 1) :]
        sixes = np.column_stack([np.full(len(rest), lowest, np.uint8), rest])
        counts += np.bincount(cardrank.strength(sixes), minlength=7463)
    expected = CENSUS["census"]["poker, 6 cards"]
    assert HandColumns(cardrank.GAMES["poker"]).count_categories(counts) == expected["hands"]
    assert np.count_nonzero(counts) == expected["strengths"]


def test_seven_cards_reach_the_published_number_of_strengths():
    """A hand is a multiset of faces, or has a flush that no other card can beat."""
    faces = [m for m in combinations_with_replacement(range(13), 7) if max(Counter(m).values()) < 5]
    hands = [[4 * face + at % 4 for at, face in enumerate(multiset)] for multiset in faces]
    for size in (5, 6, 7):
        for flush in combinations(range(13), size):
            hands.append([4 * face for face in flush] + [1, 6][: 7 - size])
    expected = CENSUS["census"]["poker, 7 cards"]["strengths"]
    assert len(set(cardrank.strength(hands))) == expected


def test_every_short_deck_hand():
    expected = CENSUS["census"]["short-deck, 5 cards"]
    found = census(every_hand(range(16, 52)), "short-deck")
    assert found == (expected["hands"], expected["strengths"])


@pytest.mark.parametrize(
    ("name", "jokers"),
    [
        ("poker-jokers, 5 cards from 53", 1),
        ("poker-jokers, 5 cards from 54", 2),
        ("deuces-wild, 5 cards", 0),
    ],
)
def test_every_hand_with_wild_cards(name, jokers):
    found, _ = census(every_hand([*range(52), *[52] * jokers]), name.split(",")[0])
    found["straight flush"] += found.pop("royal flush")
    assert found == CENSUS["census"][name]["hands"]


@pytest.mark.parametrize("game", ["ace-to-five", "deuce-to-seven"])
def test_lowball_strengths(fives, game):
    count = CENSUS["distinct strengths"][game]
    assert np.unique(cardrank.strength(fives, game)).tolist() == list(range(1, count + 1))


def test_eight_or_better_lows():
    lows = [" ".join(face + "c" for face in five) for five in combinations("A23456789", 5)]
    found = cardrank.evaluate(lows, "stud-hi-lo")["low_strength"]
    assert found.isna().tolist() == ["9" in low for low in lows]
    count = CENSUS["distinct strengths"]["eight-or-better low"]
    assert sorted(found.dropna()) == list(range(1, count + 1))
    assert found[0] == count  # 5-4-3-2-A
