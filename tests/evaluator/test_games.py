"""Each game against the brute-force oracle, pokerkit, and the worked cases."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import oracle
import pandas as pd
import pytest
from support import CASES, deck_for, read_csv

import cardrank
from cardrank import GAMES, Game, HandError
from cardrank.evaluator.search import choice_strengths, choices

SUITED = [name for name, game in GAMES.items() if game.suited]


def random_deals(name, count, seats=(1,), seat_size=None):
    """Seats and a board. Half come from a thinned deck, rich in flushes, lows and groups."""
    game, rng, deals = GAMES[name], random.Random(name), []
    while len(deals) < count:
        deck = deck_for(name)
        if rng.random() < 0.5:
            keep = rng.choice(["cd", "A2345678", "26TJQKA"])
            deck = [card for card in deck if card == "joker" or set(card) & set(keep)]
        size, on_board = seat_size or rng.choice(game.hand_sizes), rng.choice(game.board_sizes)
        needed = size * rng.choice(seats) + on_board
        if needed <= len(deck):
            cards = rng.sample(deck, needed)
            hands = [cards[at : at + size] for at in range(on_board, needed, size)]
            deals.append((hands, cards[:on_board]))
    return deals


def as_frame(deals):
    hands = [" ".join(card for seat in seats for card in seat) for seats, _ in deals]
    return pd.DataFrame({"hand": hands, "board": [" ".join(board) for _, board in deals]})


def dense(values):
    return oracle.ranks(list(values), "dense")


@pytest.mark.parametrize(
    ("name", "house"),
    [(name, {}) for name in SUITED]
    + [(name, {"wheel": False}) for name in ("poker", "short-deck", "deuces-wild")]
    + [(name, {"trips_beat_straight": True}) for name in ("short-deck", "poker-jokers")],
)
def test_random_hands_agree_with_the_oracle(name, house):
    deals, game = random_deals(name, 1200), replace(GAMES[name], **house)
    expected = [oracle.poker_key(seats[0], board, name, **house) for seats, board in deals]
    found = cardrank.rank(as_frame(deals), game, best_five=True).sort_index()

    assert found["category"].tolist() == [category for _, category in expected]
    assert dense(found["strength"]) == dense(key for key, _ in expected)
    assert found["rank"].tolist() == oracle.ranks([key for key, _ in expected])
    for ([hand], board), five, best in zip(deals, found["best_five"], expected, strict=True):
        five = five.split()
        assert all(five.count(card) <= (hand + board).count(card) for card in five)
        assert oracle.poker_key(five, [], name.replace("omaha", "poker"), **house) == best
        assert not name.startswith("omaha") or len(set(five) & set(hand)) == 2
    if game.low_qualifier:
        lows = [oracle.low_key(seats[0], board, name) or (-99,) for seats, board in deals]
        assert dense(found["low_strength"].fillna(0)) == dense(lows)


@pytest.mark.parametrize("name", SUITED)
def test_random_showdowns_agree_with_the_oracle(name):
    deals = random_deals(name, 300, range(2, 11), GAMES[name].seat_size)
    found = cardrank.showdown(as_frame(deals), name)
    all_shares = found.filter(like="share_").to_numpy()
    for (seats, board), shares, winner in zip(deals, all_shares, found["winner"], strict=True):
        expected = oracle.shares(seats, board, name)
        assert shares[: len(seats)].tolist() == list(map(float, expected))
        assert np.isnan(shares[len(seats) :]).all()
        assert winner == expected.index(1) + 1 if 1 in expected else winner is pd.NA
    if name == "omaha-hi-lo":
        assert (all_shares == 0.25).any()


@pytest.mark.parametrize(
    ("name", "kind", "column"),
    [
        ("poker", "StandardHighHand", "strength"),
        ("holdem", "StandardHighHand", "strength"),
        ("omaha", "OmahaHoldemHand", "strength"),
        ("short-deck", "ShortDeckHoldemHand", "strength"),
        ("ace-to-five", "RegularLowHand", "strength"),
        ("deuce-to-seven", "StandardLowHand", "strength"),
        ("omaha-hi-lo", "OmahaEightOrBetterLowHand", "low_strength"),
        ("stud-hi-lo", "EightOrBetterLowHand", "low_strength"),
    ],
)
def test_random_hands_agree_with_pokerkit(name, kind, column):
    import pokerkit

    deals = random_deals(name, 250)
    evaluate = getattr(pokerkit, kind).from_game_or_none
    theirs = [evaluate("".join(seats[0]), "".join(board)) for seats, board in deals]
    ours = cardrank.evaluate(as_frame(deals), name)[column]
    assert ours.isna().tolist() == [hand is None for hand in theirs]
    assert dense(ours.dropna()) == dense(hand for hand in theirs if hand is not None)


@pytest.mark.parametrize("name", [name for name in SUITED if name != "badugi"])
def test_the_no_flush_shortcut_agrees_with_the_general_path(name):
    game = GAMES[name]
    decks = np.random.default_rng(1).permuted(np.tile(np.uint8(game.deck), (20_000, 1)), axis=1)
    for size in game.hand_sizes:
        for on_board in game.board_sizes:
            cards = decks[:, : size + on_board]
            fives = choices(size, on_board, game)
            general = np.hstack(list(choice_strengths(cards.T, fives, game))).max(axis=0)
            found = cardrank.strength(cards[:, :size], game, board=cards[:, size:])
            assert (found == general).all()


@pytest.mark.parametrize("case", read_csv(CASES / "hands.csv"), ids=lambda case: case["why"])
def test_worked_hands(case):
    frame = pd.DataFrame([case])[["hand", "board"]]
    found = cardrank.evaluate(frame, case["game"], best_five=True).iloc[0]
    assert found["category"] == case["category"]
    if case["best_five_ranks"]:
        assert found["best_five"][::3] == case["best_five_ranks"]


@pytest.mark.parametrize("case", read_csv(CASES / "showdowns.csv"), ids=lambda case: case["why"])
def test_worked_showdowns(case):
    found = cardrank.showdown(pd.DataFrame([case])[["seats", "board"]], case["game"])
    shares = found.filter(like="share_").iloc[0]
    assert [name[-1] for name in shares.index[shares > 0]] == case["winners"].split()


def test_wild_games_share_the_poker_scale():
    def strength(hand, game):
        return cardrank.evaluate([hand], game)["strength"][0]

    assert strength("joker Ac Kc 7c 4c", "poker-jokers") == strength("Ac Kc Qc 7c 4c", "poker")
    assert strength("joker 2c 2d 2h 2s", "poker-jokers") == 7463
    assert strength("Ac 2c 2d 2h 2s", "deuces-wild") == 7475


@pytest.mark.parametrize(
    ("game", "hand", "five"),
    [
        ("poker", "Ad 2c 3h 4s 5d 5c", "5d 4s 3h 2c Ad"),
        ("poker-jokers", "joker Ac Kc 7c 4c 2d", "Ac Kc joker 7c 4c"),
        ("deuces-wild", "2c 9h 9d Ks 4c 3d", "9h 9d 2c Ks 4c"),
    ],
)
def test_best_five_does_not_depend_on_the_order_of_the_cards(game, hand, five):
    hands = [" ".join(cards) for cards in permutations(hand.split())]
    assert set(cardrank.evaluate(hands, game, best_five=True)["best_five"]) == {five}


def test_a_house_game_needs_no_new_evaluator():
    greek = Game("greek", hand_sizes=(2,), board_sizes=(3, 4, 5), hole_cards_played=2, seat_size=2)
    assert cardrank.evaluate(["2c 7d | Ah Kh Qh Jh Th"], greek)["category"][0] == "high card"
    sevens = Game("sevens wild", wild="7")
    assert cardrank.evaluate(["7c 7d Ah Kh Qh"], sevens)["category"][0] == "royal flush"


@pytest.mark.parametrize(
    "fields",
    [
        {"faces": "234"},
        {"wild": "X"},
        {"hand_sizes": (10,), "seat_size": 10},
        {"categories": ("flush",)},
        {"suited": False},
        {"hole_cards_played": 2},
    ],
)
def test_rules_that_the_tables_cannot_hold_are_refused(fields):
    with pytest.raises(ValueError, match="game 'odd'"):
        Game("odd", **fields)


def test_a_seat_size_that_is_not_allowed_is_told_what_is():
    with pytest.raises(ValueError, match="seat_size is 5, but hand_sizes allows only 6 cards"):
        Game("six", hand_sizes=(6,))


@pytest.mark.parametrize(
    ("game", "cards", "board", "reason"),
    [
        ("poker", [0, 1, 2, 3, 3], None, "2s is dealt twice"),
        ("poker", [0, 1, 2, 3], None, "4 cards, too few"),
        ("poker", [0, 1, 2, 3, 52], None, "joker is not in the poker deck"),
        ("poker", [0, 1, 2, 3, 53], None, "53 is not a card code"),
        ("poker", [0, 1, 2, 3, 4, 5, 255], None, "255 is not a card code"),
        ("poker", [0, 1, 2, 3, 260], None, "260 is not a card code"),
        ("poker", [0, 1, 2, 3, 4, -1], None, "-1 is not a card code"),
        ("poker", [0, 1, 63, 2, 3, 4], None, "may only pad"),
        ("camel", [0, 0, 0, 0, 13], None, "13 is not a card code"),
        ("poker-jokers", [52, 52, 52, 0, 1], None, "3 jokers"),
        ("holdem", [0, 1], [1, 2, 3], "2d is dealt twice"),
        ("holdem", [0, 1], [2, 3], "2 board cards, too few"),
        ("holdem", [0, 1], None, "no board"),
        ("holdem", [0, 1, 2], [3, 4, 5], "3 hole cards"),
        ("omaha", [0, 1, 2, 3, 4, 5, 6, 7, 8], None, "no board"),
        ("short-deck", [16, 17], [18, 19, 15], "5s is not in the short-deck deck"),
    ],
)
def test_strength_validates(game, cards, board, reason):
    with pytest.raises(HandError, match=reason) as caught:
        cardrank.strength([cards], game, board=board and [board])
    assert caught.value.rows == [1]


def test_strength_names_bad_rows_in_any_block():
    cards = np.tile(np.uint8([0, 5, 10, 15, 20]), (300_000, 1))
    cards[[7, 299_999], 0] = 5
    with pytest.raises(HandError) as caught:
        cardrank.strength(cards)
    assert caught.value.rows == [8, 300_000]


def test_strength_takes_padded_rows_a_shared_board_and_nothing():
    holes = cardrank.encode(["Ah Kh", "8c 8d"], "holdem")
    boards = cardrank.encode(["Qh Jh Th", "8h 8s Ac 2d"], "holdem")
    assert cardrank.strength(holes, "holdem", board=boards).tolist() == [7462, 7380]
    assert cardrank.strength(holes, "holdem", board=boards[0, :3])[0] == 7462
    assert cardrank.strength(cardrank.encode([])).shape == (0,)
    with pytest.raises(HandError, match="integer card codes"):
        cardrank.strength([[0.5, 1, 2, 3, 4]])
