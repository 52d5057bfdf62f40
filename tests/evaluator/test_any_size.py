"""Games of three to nine cards, Badugi, and several decks, against the oracle and pokerkit."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import oracle
import pokerkit
import pytest

import cardrank
from cardrank import GAMES, Game

FOUR_CARD_ORDER = [*oracle.ORDER[:3], "straight", "flush", "three of a kind", "straight flush"]
FOUR_CARD_ORDER.append("four of a kind")
FLUSH_OVER_FULL_HOUSE = [*oracle.ORDER[:5], "full house", "flush", *oracle.ORDER[7:]]
NO_STRAIGHT = [name for name in oracle.ORDER[:10] if name != "straight"]
THREE = GAMES["three-card"]


def sized(game, hand, board=0, **rules):
    return replace(game, hand_sizes=(hand,), seat_size=hand, board_sizes=(board,), **rules)


FOUR = sized(GAMES["poker"], 4, cards_played=4, categories=FOUR_CARD_ORDER)
OWN_GAMES = {
    "three of six": (sized(THREE, 6), oracle.THREE_CARD_ORDER),
    "three of two and a board": (sized(THREE, 2, 3), oracle.THREE_CARD_ORDER),
    "three, one from the hand": (sized(THREE, 3, 4, hole_cards_played=1), oracle.THREE_CARD_ORDER),
    "three, lowest wins": (sized(THREE, 4, lowball=True), oracle.THREE_CARD_ORDER),
    "three with a joker": (sized(THREE, 3, jokers=1), oracle.THREE_CARD_ORDER),
    "three from six decks": (replace(THREE, decks=6), oracle.THREE_CARD_ORDER),
    "three in poker's order": (sized(GAMES["poker"], 3, cards_played=3), oracle.ORDER),
    "four": (FOUR, FOUR_CARD_ORDER),
    "four of nine": (sized(FOUR, 9), FOUR_CARD_ORDER),
    "eight": (sized(GAMES["poker"], 3, 5), oracle.ORDER),
    "nine": (sized(GAMES["poker"], 9), oracle.ORDER),
    "nine, lowest wins": (sized(GAMES["poker"], 9, lowball=True), oracle.ORDER),
    "two decks": (replace(GAMES["poker"], decks=2), oracle.ORDER),
    "two decks with jokers": (replace(GAMES["poker"], decks=2, jokers=1), oracle.ORDER),
    "nine from eight decks": (sized(GAMES["poker"], 9, decks=8), oracle.ORDER),
    "hold'em from three decks": (replace(GAMES["holdem"], decks=3), oracle.ORDER),
    "omaha from four decks": (replace(GAMES["omaha"], decks=4), oracle.ORDER),
    "no straight flush": (replace(GAMES["poker"], categories=oracle.ORDER[:8]), oracle.ORDER[:8]),
    "no plain straight": (replace(GAMES["poker"], categories=NO_STRAIGHT), NO_STRAIGHT),
    "a flush over a full house": (
        replace(GAMES["poker"], decks=5, categories=FLUSH_OVER_FULL_HOUSE),
        FLUSH_OVER_FULL_HOUSE,
    ),
}


def lumpy_rows(game, count, seed=0):
    """Hands and boards from a few faces and suits at a time, so that rare categories are common."""
    rng = random.Random(seed)
    size, rows = game.seat_size + max(game.board_sizes), []
    while len(rows) < count:
        start, suits = rng.randrange(13), rng.sample("cdhs", rng.randint(1, 4))
        faces = (oracle.FACES * 2)[start : start + rng.choice([2, 3, 5, 7, 13])]
        deck = [face + suit for face in faces for suit in suits] * game.decks
        deck += ["joker"] * game.jokers
        if len(deck) >= size:
            cards = rng.sample(deck, size)
            rows.append((cards[: game.seat_size], cards[game.seat_size :]))
    return rows


def text_of(hand, board):
    return " ".join(hand) + (" | " + " ".join(board) if board else "")


def assert_ranks_as(texts, game, keys_and_names):
    keys, names = zip(*keys_and_names, strict=True)
    found = cardrank.evaluate(texts, game)
    assert found["category"].tolist() == list(names)
    assert oracle.ranks(found["strength"].tolist(), "dense") == oracle.ranks(keys, "dense")
    assert cardrank.rank(texts, game).sort_index()["rank"].tolist() == oracle.ranks(keys)
    return found


def test_every_three_card_hand():
    hands = list(combinations(oracle.DECK, 3))
    keys = (oracle.any_size_key(hand, oracle.THREE_CARD_ORDER) for hand in hands)
    found = assert_ranks_as(list(map(" ".join, hands)), "three-card", keys)
    assert set(found["strength"]) == set(range(1, 742))


def test_every_badugi_hand():
    hands = list(combinations(oracle.DECK, 4))
    found = assert_ranks_as(list(map(" ".join, hands)), "badugi", map(oracle.badugi_key, hands))
    assert set(found["strength"]) == set(range(1, 1093))


@pytest.mark.parametrize("decks", [1, 2, 8])
def test_badugi_in_any_order_and_the_cards_that_play(decks):
    game = replace(GAMES["badugi"], decks=decks)
    hands = [hand for hand, _ in lumpy_rows(game, 2000)]
    texts = list(map(" ".join, hands))
    assert_ranks_as(texts, game, map(oracle.badugi_key, hands))
    played = cardrank.evaluate(texts, game, best_five=True)["best_five"].str.split()
    for hand, cards in zip(hands, played, strict=True):
        (size, *values), _ = oracle.badugi_key(hand)
        assert set(cards) <= set(hand) and len({card[1] for card in cards}) == size
        assert [-"A23456789TJQK".index(card[0]) for card in cards] == values
    backwards = [" ".join(reversed(hand)) for hand in hands]
    assert (
        cardrank.evaluate(backwards, game, best_five=True)["best_five"].str.split().equals(played)
    )


@pytest.mark.parametrize("name", OWN_GAMES)
def test_a_game_of_ones_own(name):
    game, order = OWN_GAMES[name]
    rows = lumpy_rows(game, 150 if game.jokers or game.seat_size > 7 else 500)
    rules = game.cards_played, order, game.hole_cards_played, game.decks, game.lowball
    keys = [oracle.best_key(hand, board, *rules) for hand, board in rows]
    texts = [text_of(*row) for row in rows]
    assert_ranks_as(texts, game, keys)

    played = cardrank.evaluate(texts, game, best_five=True)["best_five"].str.split()
    alone = [oracle.best_key(cards, [], *rules[:2], None, *rules[3:]) for cards in played]
    assert alone == keys


@pytest.mark.parametrize("name", ["three-card", "badugi", "four", "two decks with jokers"])
def test_the_table_of_strengths(name):
    game = GAMES.get(name) or OWN_GAMES[name][0]
    table = cardrank.strength_table(game)
    assert table["description"].is_unique
    assert cardrank.evaluate(table["hand"], game)["strength"].tolist() == table.index.tolist()


def test_badugi_and_nine_cards_agree_with_pokerkit():
    nine = OWN_GAMES["nine"][0]
    for game, peer in [(GAMES["badugi"], pokerkit.BadugiHand), (nine, pokerkit.StandardHighHand)]:
        hands = ["".join(hand) for hand, _ in lumpy_rows(game, 200, seed=1)]
        ours = cardrank.evaluate(hands, game)["strength"].tolist()
        theirs = [peer.from_game(hand) for hand in hands]
        assert oracle.ranks(ours, "dense") == oracle.ranks(theirs, "dense")


@pytest.mark.parametrize(
    ("game", "hand", "description", "played"),
    [
        ("three-card", "2c Ah 3d", "straight, three high", "3d 2c Ah"),
        ("three-card", "9c Kh 9d", "one pair, nines, king kicker", "9d 9c Kh"),
        ("three-card", "9c 9h 9d", "three of a kind, nines", "9h 9d 9c"),
        ("three-card", "Ac Kc Qc", "straight flush, ace high", "Ac Kc Qc"),
        ("badugi", "Ac 2d 3h 4s", "badugi, four, three, two and ace", "4s 3h 2d Ac"),
        ("badugi", "Ac Kc 5d 7d", "two cards, five and ace", "5d Ac"),
        ("badugi", "Kc Qc Jc Tc", "one card, ten", "Tc"),
        (
            OWN_GAMES["two decks"][0],
            "2h 2h Ah 9h 5h",
            "flush, ace, nine, five, two and two",
            "Ah 9h 5h 2h 2h",
        ),
    ],
)
def test_in_words(game, hand, description, played):
    found = cardrank.evaluate([hand], game, describe=True, best_five=True).iloc[0]
    assert (found["description"], found["best_five"]) == (description, played)


@pytest.mark.parametrize("decks", [2, 3, 8])
def test_a_card_occurs_as_often_as_there_are_decks(decks):
    def deal_with(copies):
        cards = (["Ah"] * copies + oracle.DECK)[:10]
        return " ".join(cards[::2]) + " | " + " ".join(cards[1::2])

    found = cardrank.showdown(map(deal_with, [decks, decks + 1]), decks=decks, errors="coerce")
    assert found["error"].isna().tolist() == [True, False]
    assert f"Ah is dealt {decks + 1} times, but {decks} decks have {decks}" in found["error"][1]
    dealt = cardrank.deal(3000, "poker", seats=10, seed=1, decks=decks)["hand"]
    most = max(max(map(text.count, oracle.DECK)) for text in dealt)
    assert 2 <= most <= decks


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"cards_played": 2}, "cards_played must be from 3 to 5"),
        ({"decks": 9}, "decks must be from 1 to 8"),
        ({"decks": 2.0}, "decks must be from 1 to 8"),
        ({"hand_sizes": (5, 10)}, "5 to 9 cards"),
        ({"hand_sizes": (4, 5)}, "5 to 9 cards"),
        ({"cards_played": 3, "hole_cards_played": 3, "board_sizes": (3,)}, "1 to 2"),
        ({"categories": GAMES["badugi"].categories}, "like badugi"),
        ({"categories": (*GAMES["poker"].categories, "badugi")}, "like badugi"),
        ({"cards_played": 4, "categories": THREE.categories}, "include .* two pair"),
    ],
)
def test_rules_that_the_tables_cannot_hold(rules, message):
    with pytest.raises(ValueError, match=message):
        Game("odd", **rules)


def test_rules_that_do_not_suit_a_game():
    for rules in [{"jokers": 1}, {"wild": "2"}, {"lowball": True}, {"hand_sizes": (4, 5)}]:
        with pytest.raises(ValueError, match="like badugi"):
            replace(GAMES["badugi"], **rules)
    with pytest.raises(ValueError, match="decks need suits"):
        cardrank.rank(["32T3K 1"], decks=2)


def brute_force_equity(seats, board, game, key):
    deck = oracle.DECK * game.decks
    for card in [*board, *(card for seat in seats for card in seat)]:
        deck.remove(card)
    shares, run_outs = np.zeros(2), 0
    for first in combinations(range(len(deck)), game.seat_size - len(seats[0])):
        rest = [card for at, card in enumerate(deck) if at not in first]
        to_come = game.seat_size - len(seats[1]) + max(game.board_sizes) - len(board)
        for more in combinations(rest, to_come):
            if game.has_board:
                keys = [key(seat, [*board, *more]) for seat in seats]
            else:
                keys = [
                    key([*seats[0], *(deck[at] for at in first)], []),
                    key([*seats[1], *more], []),
                ]
            is_best = np.array([each == max(keys) for each in keys])
            shares, run_outs = shares + is_best / is_best.sum(), run_outs + 1
    return shares / run_outs


@pytest.mark.parametrize(
    ("game", "spot"),
    [
        (GAMES["badugi"], "Ac 2d 3h | 4c 5d 9s"),
        (THREE, "Ah Kh | 2c 2d"),
        (replace(THREE, decks=8), "Ah Kh Kh | 2c 2c"),
        (replace(GAMES["holdem"], decks=6), "Ah Ah | Ah Ks | 2h 7h Ks Kd"),
        (sized(GAMES["holdem"], 2, 5, cards_played=4), "Ah Kh | Qs Qd | 2h 7c 5s Kd"),
    ],
)
def test_equity(game, spot):
    first, second, *board = (part.split() for part in spot.split("|"))
    if board:
        game = replace(game, board_sizes=(4, 5))

    def key(hand, board):
        if game.is_badugi:
            return oracle.badugi_key(hand)
        return oracle.best_key(hand, board, game.cards_played, game.order, decks=game.decks)

    expected = brute_force_equity([first, second], board[0] if board else [], game, key)
    assert cardrank.equity([spot], game).filter(like="equity").iloc[0].tolist() == pytest.approx(
        expected
    )


def test_samples_from_many_decks_are_near_the_exact_answer():
    spot, game = ["Ah Kh | Qs Qd | 2h 7h 9c"], replace(GAMES["holdem"], decks=8)
    exact = cardrank.equity(spot, game)["equity_1"][0]
    sampled = cardrank.equity(spot, game, samples=50_000).iloc[0]
    assert sampled["std_error_1"] > 0 and abs(sampled["equity_1"] - exact) < 0.01


def test_what_is_past_the_limit_is_refused_at_once():
    with pytest.raises(cardrank.HandError, match="past the limit of work"):
        cardrank.odds(["Ah"], OWN_GAMES["nine"][0])
    with pytest.raises(cardrank.HandError, match="several decks takes no ranges"):
        cardrank.equity(["AhKh | QQ+ | 2c3c4c"], decks=2)


def test_the_ace_of_a_suited_wheel_plays_low_only_in_a_straight():
    hands = ["Ah 2h 3h 4h 5h", "Ks Qs Js Ts 8s", "2h 3h 4h 5h 6h"]
    as_a_flush, king_high, _ = cardrank.evaluate(hands, OWN_GAMES["no straight flush"][0])[
        "strength"
    ]
    assert as_a_flush > king_high
    wheel, flush, six_high = cardrank.evaluate(hands, OWN_GAMES["no plain straight"][0])["strength"]
    assert flush < wheel < six_high


def test_trips_beat_straight_never_promotes_the_straight():
    order = ("high card", "one pair", "straight", "flush", "three of a kind", "straight flush")
    assert replace(THREE, categories=order, trips_beat_straight=True).order == order


@pytest.mark.parametrize("lowball", [False, True])
@pytest.mark.parametrize(
    "top", [("full house", "four of a kind"), ("four of a kind", "full house")]
)
def test_without_suits_wild_cards_make_the_best_category(lowball, top):
    game = replace(GAMES["camel-jokers"], categories=(*oracle.ORDER[:4], *top), lowball=lowball)
    hands = list(map("".join, oracle.combinations_with_replacement("J23456", 5)))

    def best(hand):
        stand_ins = oracle.combinations_with_replacement("23456", hand.count("J"))
        names = {oracle.SHAPES[oracle.shape([*hand.replace("J", ""), *each])] for each in stand_ins}
        return (min if lowball else max)(names, key=game.order.index)

    assert cardrank.evaluate(hands, game)["category"].tolist() == list(map(best, hands))
    assert cardrank.rank({"hand": hands, "bid": 1}, game)["strength"].is_monotonic_increasing
