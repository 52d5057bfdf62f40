"""Unknown hands: `random` seats, exactly and by sampling, and seats that are out of the pot."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import oracle
import pandas as pd
import pytest
from support import CASES, blocks_of, deck_for, read_csv

import cardrank
from cardrank import GAMES, HandError
from cardrank.operations.equity.by_opponent import can_count_by_opponent, count_by_opponent
from cardrank.operations.equity.enumeration import count_every_deal
from cardrank.operations.equity.exact import count_by_hands
from cardrank.operations.equity.spots import Spots

RIVER = 0.865151515  # QsQh on Jd8c3h2s7h, against one opponent.


@pytest.mark.parametrize("case", read_csv(CASES / "opponents.csv"), ids=lambda case: case["note"])
def test_worked_spots(case):
    game, opponents = case["game"], int(case["opponents"])
    row = {name: case[name] for name in ("hand", "board", "dead")}
    by_flag = cardrank.equity([row], game, opponents=opponents)
    assert by_flag["equity_1"][0] == pytest.approx(float(case["equity_1"]), abs=1e-9)
    assert by_flag["hand_2"][0] == "random"
    written = cardrank.equity([row | {"hand": case["hand"] + " random" * opponents}], game)
    pd.testing.assert_frame_equal(by_flag, written)


def random_spots(game, sizes, on_board, left, seed):
    """Many dead cards keep the deals few, and leave decks and boards that are rich in one suit."""
    rng, deck = np.random.default_rng(seed), np.array(game.deck, np.uint8)
    bias = (deck % 4 == 1)[:, None] * rng.uniform(-0.9, 0.9, 60)
    cards = deck[(rng.random((len(deck), 60)) + bias).argsort(axis=0)]
    board, rest = cards[:on_board], rng.permuted(cards[on_board:], axis=0)[left:]
    *seats, dead = np.split(rest, np.cumsum(sizes))
    return Spots(game, game.seat_size, seats, board, dead)


@pytest.mark.parametrize(("on_board", "left"), [(3, 13), (4, 22), (5, 24)])
@pytest.mark.parametrize("sizes", [(2, 0), (0, 2), (2, 0, 2, 2)])
@pytest.mark.parametrize(
    "game", [GAMES["holdem"], replace(GAMES["short-deck"], wheel=False)], ids=lambda game: game.name
)
def test_counting_by_opponent_agrees_with_dealing_every_hand(game, sizes, on_board, left):
    spots = random_spots(game, sizes, on_board, left, seed=on_board)
    assert can_count_by_opponent(spots)
    assert (count_by_opponent(spots) == count_every_deal(spots)).all()


@pytest.mark.parametrize(
    ("name", "sizes", "on_board"),
    [
        ("holdem", (2, 0), 0),
        ("holdem", (0, 2, 0), 4),
        ("omaha", (4, 0), 3),
        ("omaha-hi-lo", (0, 4, 4), 4),
    ],
)
def test_filling_a_seat_agrees_with_dealing_every_hand(name, sizes, on_board):
    spots = random_spots(GAMES[name], sizes, on_board, left=10, seed=1)
    assert (count_by_hands(spots, name.encode()) == count_every_deal(spots)).all()


@pytest.mark.parametrize("name", [name for name, game in GAMES.items() if game.suited])
def test_random_in_every_game_agrees_with_the_oracle(name):
    game, deck = GAMES[name], random.Random(name).sample(deck_for(name), len(deck_for(name)))
    size = max(game.hand_sizes)
    hand, board = deck[:size], deck[size:][: max(game.board_sizes)]
    left, dead = deck[-size - 2 :], deck[size + len(board) : -size - 2]
    row = {"hand": " ".join(hand), "board": " ".join(board), "dead": " ".join(dead)}
    found = cardrank.equity([row], name, opponents=1, seat_size=size)
    shares = [oracle.shares([hand, list(other)], board, name) for other in combinations(left, size)]
    assert found["equity_1"][0] == pytest.approx(np.array(shares, float)[:, 0].mean())


def test_random_is_the_range_of_every_hand():
    spots = [f"{seats} | 2s7s9d" for seats in ("AhKh {}", "QQ+,AKs {}", "{0} {0}")]
    as_seat, as_range = (
        cardrank.equity([spot.format(text) for spot in spots]).filter(regex="equity|win|tie")
        for text in ("random", "random:1")
    )
    assert as_seat.to_numpy() == pytest.approx(as_range.to_numpy(), abs=1e-12)


@pytest.mark.parametrize("copies", [1, 30])
@pytest.mark.parametrize(
    "text",
    [
        "QsQh random | Jd8c3h2s7h",
        "Qs Qh | RANDOM | Jd8c3h | 2s | 7h",
        "hero,villain,board\nQsQh,random,Jd8c3h2s7h",
        "board;Villain Range;Hero Cards\nJd8c3h2s7h;Random;QsQh",
        "hand_1,hand_2,hand_3,board\nQsQh,,random,Jd8c3h2s7h",
        '{"hand": ["QsQh", "random"], "board": "Jd8c3h2s7h"}',
    ],
)
def test_ways_to_write_random(text, copies, write):
    *header, row = text.split("\n")
    summary = cardrank.equity_file(write("\n".join(header + [row] * copies)))
    assert summary.pot_shares[0] == pytest.approx(RIVER * copies)
    assert not summary.notes


def test_opponents_follow_each_rows_last_seat(cli, write, tmp_path):
    path = write("QsQh | Jd8c3h2s7h\nQsQh KK,AA | Jd8c3h2s7h\n")
    assert (
        cli("equity", path, "--opponents", 1, "--describe", "-o", tmp_path / "out.parquet").status
        == 0
    )
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert found[["hand_2", "hand_3"]].fillna("").values.tolist() == [
        ["random", ""],
        ["KK,AA", "random"],
    ]
    assert cardrank.equity_file(tmp_path / "out.parquet") == cardrank.equity_file(path, opponents=1)


def test_opponents_with_a_seat_a_row_and_a_street():
    rows = pd.DataFrame(
        {"id": [1, 2], "hand": ["QsQh", "AhKh"], "board": ["Jd8c3h2s", "2h7h9d4h5c"]}
    )
    found = cardrank.equity(rows, by="id", opponents=1, street="turn")
    assert found["equity"][1] == pytest.approx(0.992490119)


def test_an_omaha_hand_and_a_turn_are_one_spot_with_opponents():
    found = cardrank.equity(["AhKhQdJd | 2h7h9dKs"], "omaha", opponents=1, samples=100)
    assert found[["board", "hand_2"]].values.tolist() == [["2h 7h 9d Ks", "random"]]


@pytest.mark.parametrize(
    ("row", "options", "reason"),
    [
        ("QsQh | Jd8c3h", {}, "1 seat .*opponents=1"),
        ("random | Jd8c3h", {}, "1 seat, .*opponents=1"),
        ("QsQh AsAh", {"opponents": 9}, "more than 10 seats"),
        ("QsQh", {"opponents": 3}, "limit of work"),
        ({"hand": "QsQh AsAh", "board": "2c 3c random"}, {}, "only known cards"),
        ({"hand_1": "QsQh", "hand_2": "Ah random"}, {}, "only partly known"),
        ("6c7c8c9cTcJcQc", {"game": "stud-hi-lo", "opponents": 7, "samples": 9}, "too few cards"),
    ],
)
def test_bad_spots(row, options, reason):
    with pytest.raises(HandError, match=reason):
        cardrank.equity([row], **options)


def flops(rows):
    dealt = cardrank.deal(rows, "holdem", seed=3)
    return dealt.assign(board=dealt["board"].str[:8])


def test_rows_are_sampled_independently_and_fairly():
    spots = flops(600)
    exact = cardrank.equity(spots, opponents=1)["equity_1"]
    runs = [cardrank.equity(spots, opponents=1, samples=400, seed=seed) for seed in range(20)]
    scores = np.array([(run["equity_1"] - exact) / run["std_error_1"] for run in runs])
    assert 0.9 < scores.std() < 1.1
    # Shared draws would move all rows of a run the same way.
    assert (scores.mean(axis=1) * np.sqrt(len(spots))).std() < 1.6
    assert abs(np.mean([run["equity_1"] - exact for run in runs])) < 0.001


def test_an_estimate_depends_only_on_the_rows_cards(write, tmp_path):
    spots, options = flops(300), {"opponents": 3, "samples": 50, "seed": 2**70}
    whole = cardrank.equity(spots, **options)["equity_1"]
    assert cardrank.equity(spots[::-7], **options)["equity_1"].equals(whole[::-7])
    reordered = spots.assign(hand=spots["hand"].str[3:] + spots["hand"].str[:2])
    assert cardrank.equity(reordered, **options)["equity_1"].equals(whole)
    output = tmp_path / "out.parquet"
    cardrank.equity_file(write(spots.to_csv()), output=output, memory=blocks_of(500), **options)
    assert pd.read_parquet(output)["equity_1"].equals(whole)


@pytest.mark.parametrize("other", ["random", "22-99"])
def test_a_sampled_row_never_has_no_error(other):
    found = cardrank.equity([f"AhKh {other} | QhJhTh"], samples=100)
    assert found.loc[0, ["equity_1", "std_error_1", "std_error_2"]].tolist() == [
        1,
        1 / 102,
        1 / 102,
    ]


def test_compare(cli):
    found = cli("compare", "QsQh", "--opponents", 1, "--board", "Jd8c3h2s7h", "--json").json
    assert [seat["hand"] for seat in found["seats"]] == ["Qs Qh", "random"]
    assert found["seats"][0]["equity"] == pytest.approx(RIVER)
    for unknown in ("xxxx", "????"):
        outcome = cli("compare", "AhKh", unknown, "QsQd")
        assert (outcome.status, "random" in outcome.err) == (2, True)
    assert "make 11 seats" in cli("compare", "AhKh", "--opponents", 10).err


@pytest.mark.parametrize(
    ("flag", "arguments"),
    [
        ("--no-wheel", ["Ah2d", "KsKd", "--board", "3c4c5s9dJh"]),
        (
            "--trips-beat-straight",
            ["Th7d", "6s6d", "--board", "6c8c9sKdAh", "--game", "short-deck"],
        ),
    ],
)
def test_compare_takes_house_rules(flag, arguments, cli):
    equities = [
        cli("compare", *arguments, *flags, "--json").json["seats"][0]["equity"]
        for flags in ([], [flag])
    ]
    assert equities == [1, 0]


@pytest.mark.parametrize("board", ["", "2h7h9d", "2h7h9d4s", "2h7h9d4sQc"])
@pytest.mark.parametrize("seats", ["AhKh ????", "???? AhKh QsQd", "AhKh QsQd xxxx"])
def test_an_unknown_seat_leaves_no_equity(seats, board, write, tmp_path):
    output = tmp_path / "out.parquet"
    summary = cardrank.equity_file(write(f"{seats} | {board}"), output=output)
    assert summary.notes[0].startswith("spots with null equities")
    assert pd.read_parquet(output).filter(like="equity").isna().all(axis=None)
    assert not any(cardrank.equity_file(output).pot_shares)  # The result keeps its ????.


def test_an_empty_cell_is_an_empty_seat_and_random_an_opponent(tmp_path):
    spots = pd.DataFrame(
        {"hand_1": [None, "AhKh"], "hand_2": ["AhKh", "random"], "hand_3": ["QsQd", None]}
    ).assign(board="2h7h9d4sQc")
    found = cardrank.equity(spots)
    assert (found["equity_3"][0], round(found["equity_1"][1], 4)) == (1, 0.3924)
    pd.testing.assert_frame_equal(cardrank.equity(found)[found.columns], found)
    by_seat = pd.DataFrame({"deal": [1, 1, 1, 2, 2, 2], "hand": ["AhKh", None, "QsQd"] * 2})
    by_seat.loc[4, "hand"] = "????"
    with pytest.warns(UserWarning, match="null equities"):
        found = cardrank.equity(by_seat, by="deal")["equity"]
    assert found.notna().tolist() == [True, False, True, False, False, False]
