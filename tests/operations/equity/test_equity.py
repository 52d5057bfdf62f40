"""Equity against worked spots, the oracle and plain enumeration, and its properties."""

import os
import random
import signal
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import oracle
import pandas as pd
import pytest
from support import CASES, blocks_of, deck_for, read_csv

import cardrank
from cardrank import GAMES, HandError
from cardrank.operations.equity.by_faces import can_count_by_faces, count_by_faces
from cardrank.operations.equity.enumeration import count_every_deal
from cardrank.operations.equity.spots import Spots

HOLDEM = GAMES["holdem"]


def values(result, name="equity"):
    return result.filter(regex=rf"^{name}_\d").to_numpy()


def spot(seats, board=(), dead=()):
    hands = {
        f"hand_{at}": seat if isinstance(seat, str) else " ".join(seat)
        for at, seat in enumerate(seats, 1)
    }
    return hands | {"board": " ".join(board), "dead": " ".join(dead)}


@pytest.mark.parametrize("case", read_csv(CASES / "equity.csv"), ids=lambda case: case["seats"])
def test_worked_spots(case):
    size = None if GAMES[case["game"]].has_board else 7
    found = cardrank.equity(
        pd.DataFrame([case])[["seats", "board", "dead"]], case["game"], seat_size=size
    )
    for name in filter(case.get, ("equity", "win", "tie")):
        assert values(found, name)[0] == pytest.approx([*map(float, case[name].split())], abs=1e-9)


@pytest.mark.parametrize("case", read_csv(CASES / "ranges.csv"), ids=lambda case: case["seats"])
def test_worked_ranges(case):
    seats = case["seats"].split(" | ")
    spots = [
        {"seats": case["seats"], "board": case["board"]},
        {"seats": seats, "board": case["board"]},
    ]
    for each in [*spots, spot(seats, [case["board"]])]:
        found = cardrank.equity([each], errors="coerce")
        if case["equity"]:
            assert values(found)[0] == pytest.approx(
                [*map(float, case["equity"].split())], abs=1e-9
            )
            assert found["hand_2"][0] == seats[1]
        else:
            assert case["note"][7:27] in found["error"][0]


@pytest.mark.parametrize("name", [name for name, game in GAMES.items() if game.suited])
def test_one_card_to_come_agrees_with_the_oracle(name):
    game, rng = GAMES[name], random.Random(name)
    for _ in range(4):
        deck = rng.sample(deck_for(name), len(deck_for(name)))
        most = max(game.hand_sizes)
        sizes = [game.seat_size] * 3 if game.has_board else [most - 1, most, most - 1]
        seats = [[deck.pop() for _ in range(size)] for size in sizes]
        board, left, dead = (
            (deck[:4], deck[4:14], deck[14:]) if game.has_board else ([], deck[:5], deck[5:])
        )
        if game.has_board:
            deals = [oracle.shares(seats, [*board, card], name) for card in left]
        else:
            pairs = [(left[a], left[b]) for a, b in product(range(5), repeat=2) if a != b]
            deals = [
                oracle.shares([[*seats[0], a], seats[1], [*seats[2], b]], [], name)
                for a, b in pairs
            ]
        found = cardrank.equity([spot(seats, board, dead)], name, seat_size=max(sizes))
        shares = np.array(deals, float)
        assert values(found)[0] == pytest.approx(shares.mean(axis=0))
        assert values(found, "win")[0] == pytest.approx((shares == 1).mean(axis=0))
        assert values(found, "tie")[0] == pytest.approx(((shares > 0) & (shares < 1)).mean(axis=0))


@pytest.mark.parametrize("on_board", [0, 3, 4, 5])
@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize(
    "game",
    [
        *(GAMES[name] for name in ("holdem", "short-deck", "omaha", "omaha-hi-lo")),
        replace(HOLDEM, name="holdem-hi-lo", low_qualifier="8", wheel=False),
        replace(HOLDEM, name="one plays", hole_cards_played=1, board_sizes=(4, 5)),
        replace(HOLDEM, name="one card", hand_sizes=(1,), seat_size=1, board_sizes=(4, 5)),
    ],
    ids=lambda game: game.name,
)
def test_counting_by_faces_agrees_with_dealing_every_board(game, seats, on_board):
    """Many dead cards keep the boards few, and leave decks that are rich in one suit."""
    rng, size = np.random.default_rng(on_board), game.seat_size
    keys = rng.random((len(game.deck), 25)) + rng.random(25) * (np.array(game.deck) % 4 == 1)[
        :, None
    ] * rng.choice([-1, 1], 25)
    cards = np.array(game.deck, np.uint8)[keys.argsort(axis=0)]
    known = rng.permuted(
        cards[: len(cards) - (30 if on_board and game.faces[0] == "2" else 14)], axis=0
    )
    hands, board = np.split(known[: seats * size], seats), known[seats * size :][:on_board]
    spots = Spots(game, size, hands, board, known[seats * size + on_board :])
    assert can_count_by_faces(spots)
    assert (count_by_faces(spots) == count_every_deal(spots)).all()


@pytest.mark.parametrize(
    ("name", "on_board"), [("holdem", 0), ("holdem", 3), ("omaha-hi-lo", 3), ("omaha", 0)]
)
def test_equities_sum_to_one_and_survive_renaming_and_reordering(name, on_board):
    rng, size, rows, twins = random.Random(name), GAMES[name].seat_size, [], []
    for _ in range(12):
        cards, suits = (
            rng.sample(oracle.DECK, 3 * size + 6),
            dict(zip("cdhs", rng.sample("cdhs", 4), strict=True)),
        )
        for each, found, step in (
            (cards, rows, 1),
            ([card[0] + suits[card[1]] for card in cards], twins, -1),
        ):
            seats = [each[6 + at * size :][:size] for at in range(3)]
            found.append(spot(seats[::step], each[:on_board], each[5:6]))
    found = values(cardrank.equity(rows, name))
    assert found.sum(axis=1) == pytest.approx(1)
    assert (found == values(cardrank.equity(twins, name))[:, ::-1]).all()


@pytest.mark.parametrize(
    ("name", "on_board"), [("holdem", 0), ("holdem", 3), ("omaha-hi-lo", 3), ("omaha", 4)]
)
def test_a_streets_equity_is_the_mean_of_the_next(name, on_board):
    size, cards = GAMES[name].seat_size, random.Random(name).sample(oracle.DECK, 52)
    seats, board, left = (
        [cards[:size], cards[size : 2 * size]],
        cards[2 * size :][:on_board],
        cards[2 * size + on_board :],
    )
    later = [spot(seats, [*board, *more]) for more in combinations(left, 1 if on_board else 3)]
    now = values(cardrank.equity([spot(seats, board)], name))[0]
    assert values(cardrank.equity(later, name)).mean(axis=0) == pytest.approx(now, abs=1e-12)


@pytest.mark.parametrize(("seats", "size"), [(2, 4), (2, 150), (3, 8)])
def test_ranges_are_the_weighted_mean_of_their_pairings(seats, size):
    rng = random.Random(size)
    deck = rng.sample(oracle.DECK, 30)
    board, dead = deck[:3], deck[3:4]
    ranges = [
        {hand: rng.choice([1, 0.5, 0.03]) for hand in rng.sample([*combinations(deck, 2)], size)}
        for _ in range(seats)
    ]
    pairings = [
        each for each in product(*ranges) if len({*board, *dead}.union(*each)) == 4 + 2 * seats
    ]
    weights = [
        np.prod([weight[hand] for weight, hand in zip(ranges, each, strict=True)])
        for each in pairings
    ]
    texts = [
        ", ".join(f"{''.join(hand)}:{weight}" for hand, weight in each.items()) for each in ranges
    ]
    found, apart = (
        cardrank.equity([spot(texts, board, dead)]),
        cardrank.equity([spot(each, board, dead) for each in pairings]),
    )
    for name in ("equity", "win", "tie"):
        assert values(found, name)[0] == pytest.approx(np.average(values(apart, name), 0, weights))


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("QQ+", "QQ,KK,AA"),
        ("ATs+", "ATs,AJs,AQs,AKs"),
        ("66-88", "88,77,66"),
        ("KA", "AKs,AKo"),
        ("a10s", "ATs"),
        ("T9o-87o", "T9o,98o,87o"),
        ("AA,KK,KK:0", "AA"),
        ("AA:.5,KK:25%", "AA,KK:.5"),
        ("AhKh,AdKd", "AKs,AcKc:0,AsKs:0"),
    ],
)
@pytest.mark.filterwarnings("ignore:spots with a weight above 1")
def test_ways_to_write_a_range(text, same):
    found = values(cardrank.equity([spot(["JcTd", each], ["9c2d3h"]) for each in (text, same)]))
    assert found[0] == pytest.approx(found[1])


@pytest.mark.parametrize(
    ("game", "row", "reason"),
    [
        ("holdem", spot(["AhKh", "AhQd"]), "Ah is dealt twice"),
        ("holdem", spot(["AhKh", "QsQd"], dead=["Kh"]), "Kh is dealt twice, counting the dead"),
        ("holdem", spot(["AhKh", "QsQd"], ["2c3c"]), "2 board cards"),
        (
            "holdem",
            spot(["AhKh", "QsQd"], dead=[*oracle.DECK[:40], "Ac", "Ad", "As", "Kc"]),
            "too few cards",
        ),
        ("holdem", spot(["AA", "AA", "AA"]), "no hand of a range is left"),
        ("holdem", spot(["random"] * 3), "limit of work.*samples="),
        ("short-deck", spot(["AhKh", "QQ,22"]), "22 is not in the short-deck deck"),
        ("stud-hi-lo", spot(["AhKh2c", "QsQd3c"]), "limit of work.*samples="),
        ("poker", spot(["AhKh2c3c4c5c", "QsQd3d4d5d6d"]), "up to 5.*seat_size="),
        ("holdem", {"hand": "AsKs QdQh 2s7s9d3c"}, "before the board"),
        ("omaha", {"hand": "AsKsQdJd | 2c7cJh9d | Th5h2d3c"}, "a seat or the board"),
        *(
            ("holdem", spot(["AhKh", f"QQ,{part}"]), "not a hand or a range")
            for part in (
                "AAs",
                "AKs-QTs",
                "A5s-A2o",
                "JJ:-1",
                "JJ:",
                "115%",
                "AsAs",
                "AKx",
                "A5s-AAs",
            )
        ),
    ],
)
def test_bad_spots(game, row, reason):
    with pytest.raises(HandError, match=reason):
        cardrank.equity([row], game)


@pytest.mark.parametrize("copies", [1, 30])
@pytest.mark.parametrize(
    "line",
    ["AhKh QsQd |", "AhKh QsQd", "AhKh | QsQd", "Ah Kh, Qs Qd", "AhKh,QsQd", "AhKh QsQd:1 |"],
)
def test_plain_lines_before_the_flop(line, copies, write):
    assert cardrank.equity_file(write(f"{line}\n" * copies)).pot_shares[0] == pytest.approx(
        0.462144572 * copies
    )


def test_empty_seats_and_hands_so_far():
    found = cardrank.equity(["AsKs | | QdQh | 2s7s9d", " | AsKs | QQ | 2s7s9d"], describe=True)
    assert values(found)[0] == pytest.approx(
        [Fraction(536, 990), np.nan, Fraction(454, 990)], nan_ok=True
    )
    assert found["hand_3"].tolist() == ["Qd Qh", "QQ"]
    assert found["description_3"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("game", "row"),
    [
        ("holdem", spot(["AhKh", "QsQd"])),
        ("holdem", spot(["AA,AKs", "AK,KK:0.2", "random"], ["Ad7c2h9s"])),
        ("poker-jokers", spot(["joker Ah Kh", "Qs Qd 2c"])),
        ("omaha-hi-lo", spot(["As2d3cKh", "QhQdJsTs"])),
    ],
)
def test_samples_err_as_much_as_they_say(game, row):
    exact = values(cardrank.equity([row], game))[0, 0]
    found = pd.concat([cardrank.equity([row], game, samples=2000, seed=seed) for seed in range(40)])
    scores = (found["equity_1"] - exact) / found["std_error_1"]
    assert abs(scores.mean()) < 0.5
    assert 0.7 < scores.std() < 1.3


def test_a_seeded_answer_does_not_depend_on_how_the_work_is_cut(write, tmp_path):
    path, output = (
        write("AhKh QsQd\nAsKs QdQh | 2s7s9d3c\nQQ+ random 2c2d\n" * 9),
        tmp_path / "out.parquet",
    )
    results = []
    for size, threads in ((30, 3), (1 << 20, 1)):
        summary = cardrank.equity_file(
            path,
            output=output,
            samples=999,
            seed=7,
            threads=threads,
            memory=blocks_of(size, size * 99),
        )
        results.append((dict(summary), pd.read_parquet(output).to_json()))
    assert results[0] == results[1]
    assert summary.notes == ("spots estimated from 999 samples each, with seed 7: 18",)
    assert (pd.read_parquet(output)["std_error_1"] > 0).tolist() == [True, False, True] * 9
    assert cardrank.equity_file(output, samples=999, seed=7) == summary


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
def test_ctrl_c_stops_the_work_in_hand(write):
    """One row is a single task of several minutes, which must itself notice the interruption."""
    spot = write("AhKh QsQd\n")
    flags = ["--samples", "1000000000", "--game", "stud-hi-lo", "--threads", "2"]
    command = [sys.executable, "-m", "cardrank", "equity", spot, *flags]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        time.sleep(2)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()


def test_compare(cli):
    found = cli("compare", "AsKs", "Qd Qh", "--board", "2s7s9d3c", "--dead", "Ah", "--json").json
    behind, ahead = found["seats"]
    assert (found["game"], behind["equity"], len(behind["outs"]), ahead["outs"]) == (
        "holdem",
        14 / 43,
        14,
        [],
    )
    assert ahead["description"] == "one pair, queens, nine, seven and three kickers"
    assert (
        cli("compare", "AsKsQdJd", "2c7cJh9d", "--board", "Th5h2d", "--json").json["game"]
        == "omaha"
    )
    assert cli("compare", "AsAd7c8c2h3d", "KhQhJh4h9s9d").out.startswith("poker (judged")
    assert "±" in cli("compare", "QQ+", "random", "--samples", 1000).out
    assert cli("compare", "AhKh", "AhQd")[::2] == (1, "cardrank: Ah is dealt twice\n")


@pytest.mark.parametrize("name", GAMES)
def test_no_two_strengths_read_alike(name):
    table = cardrank.strength_table(name)
    assert table["description"].is_unique
    assert table.index.tolist() == list(range(1, len(table) + 1))
    if name != "deuces-wild":  # There, no hand has the strength of one with a natural deuce.
        size = GAMES[name].cards_played
        five_cards = replace(
            GAMES[name],
            hand_sizes=(size,),
            board_sizes=(0,),
            hole_cards_played=None,
            seat_size=size,
        )
        found = cardrank.evaluate(table["hand"], five_cards, describe=True)
        assert found["strength"].tolist() == table.index.tolist()
        assert found[["category", "description"]].equals(table[["category", "description"]])


@pytest.mark.parametrize(
    ("hand", "words"),
    [
        ("Kc Kd 9h 9s Jd", "two pair, kings and nines, jack kicker"),
        ("Ac 2d 3h 4s 5d", "straight, five high"),
        ("6c 6d 6h As Ad", "full house, sixes full of aces"),
    ],
)
def test_words(hand, words):
    assert cardrank.evaluate([hand], describe=True)["description"][0] == words
