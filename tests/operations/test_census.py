"""A game's census, and a file's counts beside it."""

import json
from collections import Counter
from dataclasses import replace
from itertools import combinations
from math import comb, sqrt

import numpy as np
import oracle
import pytest
from support import CASES

import cardrank
from cardrank import GAMES

PUBLISHED = json.loads((CASES / "census.json").read_text())["census"]


@pytest.mark.parametrize(
    ("name", "game", "options"),
    [
        ("poker, 5 cards", "poker", {}),
        ("poker, 6 cards", "poker", {"seat_size": 6}),
        ("poker, 7 cards", "stud", {}),
        ("poker, 7 cards", "holdem", {}),
        ("poker, 7 cards", "stud-hi-lo", {}),
        ("short-deck, 5 cards", replace(GAMES["short-deck"], board_sizes=(3,)), {}),
        ("poker-jokers, 5 cards from 54", "poker-jokers", {}),
        ("deuces-wild, 5 cards", "deuces-wild", {}),
        ("three-card", "three-card", {}),
        ("badugi", "badugi", {}),
        ("poker, 5 cards from two decks", "poker", {"decks": 2}),
    ],
)
def test_published_counts(name, game, options):
    found = cardrank.census(game, **options)
    hands = found["hands"].to_dict()
    if "includes royal" in PUBLISHED[name]["source"]:
        hands["straight flush"] += hands.pop("royal flush")
    assert list(hands.items()) == list(PUBLISHED[name]["hands"].items())
    assert found["chance"].tolist() == pytest.approx(found["hands"] / found["hands"].sum())


@pytest.mark.parametrize("jokers", [False, True])
def test_camel_cards(jokers):
    expected = Counter()
    for faces in oracle.combinations_with_replacement(oracle.FACES, 5):
        orders = 120 // np.prod([[1, 1, 2, 6, 24, 120][size] for size in oracle.shape(faces)])
        expected[oracle.camel_key("".join(faces), jokers)[1]] += orders
    assert cardrank.census("camel-jokers" if jokers else "camel")["hands"].to_dict() == expected


SMALL_DECK = {"faces": "9TJQKA"}


@pytest.mark.parametrize(
    ("game", "size"),
    [
        (replace(GAMES["deuce-to-seven"], faces="2345678"), 7),
        (replace(GAMES["razz"], faces="A23456"), 7),
        (replace(GAMES["poker"], hand_sizes=(5, 9), **SMALL_DECK), 9),
        (replace(GAMES["poker"], decks=2, **SMALL_DECK), 5),
        (replace(GAMES["three-card"], hand_sizes=(3, 5), decks=2, **SMALL_DECK), 5),
        (replace(GAMES["three-card"], hand_sizes=(3, 6), **SMALL_DECK), 6),
        (replace(GAMES["badugi"], decks=2, **SMALL_DECK), 4),
    ],
)
def test_a_small_deck_hand_by_hand(game, size):
    hands = np.frombuffer(b"".join(map(bytes, combinations(game.deck, size))), np.uint8)
    strengths = cardrank.strength(hands.reshape(-1, size), game)
    categories = cardrank.strength_table(game)["category"]
    expected = Counter(dict.fromkeys(game.order, 0))
    for strength, count in zip(*np.unique(strengths, return_counts=True), strict=True):
        expected[categories[strength]] += count
    found = cardrank.census(game, size)["hands"]
    assert found.to_dict() == expected
    assert found.index[-1] == categories.iloc[-1]


def test_omaha_counts_each_seat_with_each_board():
    game = replace(GAMES["omaha"], hand_sizes=(2,), seat_size=2, **SMALL_DECK)
    seats = [" ".join(two) for two in combinations(oracle.DECK[28:], 2)]
    boards = list(combinations(game.deck, 5))
    found = cardrank.census(game)["hands"]
    assert found.sum() == len(seats) * comb(22, 5)
    # A board makes a royal flush with one seat for each three of a suit's five cards that it has.
    held = (Counter(card % 4 for card in board if card >= 32) for board in boards)
    assert found["royal flush"] == sum(list(each.values()).count(3) for each in held)


def test_past_the_limit_it_offers_samples():
    with pytest.raises(cardrank.UsageError, match=r"past the limit of work.*samples="):
        cardrank.census("omaha", 6)
    estimate = cardrank.census("stud", samples=100_000, seed=3)
    assert estimate["hands"].sum() == 100_000
    errors = (estimate["chance"] - cardrank.census("stud")["chance"]).abs()
    assert (errors < 5 * estimate["std_error"]).all()
    assert cardrank.census("three-card", samples=10**6).equals(cardrank.census("three-card"))


def lines_of(path, *frames):
    path.write_text("".join(f"{hand}\n" for frame in frames for hand in frame["hand"]))
    return path


def test_rows_of_each_size_count_by_their_own_census(tmp_path):
    fives, sevens = cardrank.deal(3000, "poker", seed=1), cardrank.deal(2000, "stud", seed=2)
    found = cardrank.score_file(lines_of(tmp_path / "a.txt", fives, sevens), "poker", expected=True)
    chances = [
        (rows, PUBLISHED[name]["hands"]["two pair"] / comb(52, size))
        for rows, name, size in [(3000, "poker, 5 cards", 5), (2000, "poker, 7 cards", 7)]
    ]
    mean = sum(rows * chance for rows, chance in chances)
    deviation = sqrt(sum(rows * chance * (1 - chance) for rows, chance in chances))
    assert found["expected"]["two pair"] == pytest.approx(mean)
    assert found["deviations"]["two pair"] == pytest.approx(
        (found["categories"]["two pair"] - mean) / deviation
    )
    assert sum(found["expected"].values()) == pytest.approx(5000)
    assert found.fairness.verdict() == "This fits a fair deal."


def test_the_verdict(tmp_path):
    dealt = cardrank.deal(2000, "poker", seed=4)

    def verdict(royal_flushes):
        path = lines_of(tmp_path / "a.txt", dealt, {"hand": ["AhKhQhJhTh"] * royal_flushes})
        return cardrank.score_file(path, "poker", expected=True).fairness.verdict()

    assert verdict(1) == "This fits a fair deal."
    assert verdict(4) == "Not a fair deal: too many of royal flush."


@pytest.mark.parametrize(
    "options", [{"by": "day"}, {"top": 3}, {"totals": "day"}, {"errors": "coerce"}]
)
def test_expected_with_other_options(tmp_path, options):
    dealt = cardrank.deal(500, "holdem", seed=5).assign(day=np.arange(500) % 3)
    dealt.to_csv(path := tmp_path / "a.csv", index=False)
    found = cardrank.score_file(path, "holdem", expected=True, street="flop", **options)
    assert found["expected"]["flush"] == pytest.approx(500 * 5108 / comb(52, 5))


def test_expected_is_refused_past_the_limit_and_nothing_is_written(tmp_path):
    cardrank.deal(5, "omaha", seat_size=6, seed=1).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(cardrank.UsageError, match="6 cards and a board of 5 is past the limit"):
        cardrank.score_file(tmp_path / "a.csv", "omaha", expected=True, output=tmp_path / "r.csv")
    assert not (tmp_path / "r.csv").exists()
