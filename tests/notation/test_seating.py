"""A seat keeps its number, and each group that the input makes is one whole seat."""

import random

import oracle
import pandas as pd
import pytest
from support import CASES

import cardrank

BOARD = "3cQhKdKh2s"


def winners(deals, game="holdem", **options):
    return cardrank.showdown(deals, game, **options)["winner"].tolist()


@pytest.mark.parametrize(
    ("name", "expected", "wins"),
    [("empty_seat.csv", [3, 2], [0, 1, 1]), ("unknown_seat.txt", [1, 2], [1, 1, 0])],
)
def test_worked_seats(name, expected, wins):
    path = CASES / "deals" / name
    assert cardrank.showdown_file(path, "holdem").wins == wins
    assert winners(cardrank.read_hands(path, "holdem")) == expected


@pytest.mark.parametrize("copies", [1, 40])
@pytest.mark.parametrize(
    "seats",
    [
        {"hand": "AsAd | | JdKc"},
        {"hand": "As Ad ?? ?? Jd Kc"},
        {"hand": "AsAd XXXX JdKc"},
        {"hand": ["AsAd", None, "JdKc"]},
        {"hand": "['AsAd', '', 'JdKc']"},
        {"hand": [["As", "Ad"], [], ["Jd", "Kc"]]},
        {"hand": ["As", "Ad", None, None, "Jd", "Kc"]},
        {"hand_1": "AsAd", "hand_3": "JdKc"},
        {"hand": "AsAd,,JdKc"},
        {"hand": ("AsAd", "", "JdKc")},
        {"hand": "[['As', 'Ad'], None, ['Jd', 'Kc']]"},
        {"hand": "[('As', 'Ad'), (), ('Jd', 'Kc')]"},
        {"hand_1_1": "As", "hand_1_2": "Ad", "hand_3_1": "Jd", "hand_3_2": "Kc"},
        {"hole_1": "AsAd", "hole_2": "NA", "hole_3": "JdKc"},
        {
            "p1_card1": "As",
            "p1_card2": "Ad",
            "p2_card1": "",
            "p2_card2": "",
            "p3_card1": "Jd",
            "p3_card2": "Kc",
        },
        {f"card_{at}": card for at, card in enumerate(["As", "Ad", "", "", "Jd", "Kc"])},
    ],
    ids=str,
)
def test_an_empty_seat_keeps_its_place(seats, copies, tmp_path):
    frame = pd.DataFrame([seats | {"board": BOARD}] * copies)
    found = cardrank.showdown(frame, "holdem")
    assert found["winner"].tolist() == [3] * copies
    assert found.filter(like="_2").isna().all(axis=None)
    frame.to_parquet(tmp_path / "deals.parquet")
    assert cardrank.showdown_file(tmp_path / "deals.parquet", "holdem").wins == [0, 0, copies]


@pytest.mark.parametrize(
    ("game", "seats", "reason"),
    [
        ("holdem", {"hand": "As | Kd | QsQc"}, "seat 1 has 1 card"),
        ("holdem", {"hand": ["As", "Ks", "QsQc"]}, "seat 1 has 1 card"),
        ("holdem", {"hand": "AsAd QsQc | JdKc"}, "seat 1 has 4 cards"),
        ("holdem", {"hand": "As?? JdKc"}, "partly known"),
        ("holdem", {"hand": "???? xxxx"}, "no seat is known"),
        ("holdem", {"hand_1": "AsAd", "hand_2": ""}, "1 seat"),
        ("holdem", {"c1": "As", "c2": "", "c3": "Jd", "c4": "Kc", "c5": "9c"}, "empty cells"),
        (
            "omaha",
            {"hand_1": "AsAd", "hand_2": "JdKc", "hand_3": "9c9d", "hand_4": "8s7s"},
            "seat 1 has 2 cards",
        ),
        ("omaha", {"hand": "AsAd,JdKc,9c9d,8s7s"}, "seat 1 has 2 cards"),
        ("omaha", {"hand": "AsAdJdKc | 9c9d8s7s6s"}, "seat 2 has 5 cards"),
    ],
)
def test_groups_are_never_joined_or_cut(game, seats, reason):
    with pytest.raises(cardrank.HandError, match=reason):
        winners([seats | {"board": BOARD}], game)


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda seats: " | ".join(map("".join, seats)),
        lambda seats: str(list(map("".join, seats))),
        list,
    ],
)
def test_many_empty_seats(spell):
    rng, rows, expected = random.Random(0), [], []
    for _ in range(300):
        cards, seats = rng.sample(oracle.DECK, 13), [[] for _ in range(9)]
        taken = rng.sample(range(9), rng.randint(2, 4))
        for at, seat in enumerate(taken):
            seats[seat] = cards[5 + 2 * at : 7 + 2 * at]
        shares = oracle.shares([seats[seat] for seat in taken], cards[:5], "holdem")
        expected.append(taken[shares.index(1)] + 1 if 1 in shares else pd.NA)
        rows.append({"hand": spell(seats), "board": " ".join(cards[:5])})
    assert winners(rows) == expected


@pytest.mark.parametrize(
    "seats",
    [
        "[['As' 'Ad']\n ['Jd' 'Kc']]",
        "['As', 'Ad'] ['Jd', 'Kc']",
        "[As][Ad][Jd][Kc]",
        "As,Ad Jd,Kc",
        "AsAd JdKc |",
    ],
)
def test_two_seats_in_other_spellings(seats, write):
    assert cardrank.showdown_file(write(f'hand,board\n"{seats}",{BOARD}'), "holdem").wins == [0, 1]


def test_a_margin_is_no_seat_but_an_empty_cell_is(write):
    first, second = "8C TS KC 9H 4S", "7D 2S 5D 3S AC"
    assert cardrank.showdown_file(write(f",{first},{second}")).wins == [0, 1]
    assert cardrank.showdown_file(write(f"{first},,{second}\n,{first},{second}")).wins == [0, 0, 2]


def test_an_unknown_seat_counts_toward_two_in_any_game_and_reads_back(write, tmp_path):
    assert winners([f"???? AsAdJdKc | {BOARD}"], "omaha") == [2]
    path, output = write(f"???? AsAd | {BOARD}\nAsAd ???? | {BOARD}\n"), tmp_path / "out.parquet"
    assert cardrank.showdown_file(path, "holdem", output=output).wins == [1, 1]
    assert cardrank.showdown_file(output, "holdem").wins == [1, 1]


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".parquet"])
@pytest.mark.parametrize(
    ("game", "size"), [("omaha", 5), ("omaha", 6), ("poker", 7), ("stud-hi-lo", 5)]
)
def test_seats_of_another_size_read_back(game, size, suffix, cli, tmp_path):
    path, output = tmp_path / f"deals{suffix}", tmp_path / "out.parquet"
    cli(
        "deal",
        "--game",
        game,
        "--rows",
        50,
        "--seats",
        4,
        "--seat-size",
        size,
        "--seed",
        1,
        "-o",
        path,
    )
    expected = cardrank.showdown_file(path, game, seat_size=size, output=output)
    assert len(expected.wins) == 4
    assert cardrank.showdown_file(path, game) == cardrank.showdown_file(output, game) == expected
    assert winners(cardrank.read_hands(output, game), game) == winners(
        pd.read_parquet(output), game
    )


@pytest.mark.parametrize(
    "board",
    [
        {"flop": "2s7s9d", "turn": None, "river": "3c"},
        {"board_1": "2s", "board_2": "", "board_3": "7s", "board_4": "9d", "board_5": "3c"},
        {"board_1": "", "board_2": "2s", "board_3": "7s", "board_4": "9d"},
        {"board": "2s7s9d | | 3c"},
        {"board": ["2s", "7s", "9d", None, "3c"]},
    ],
)
def test_a_gap_in_the_board_makes_a_bad_row(board):
    whole = dict.fromkeys(board, "") | {next(iter(board)): "2s7s9d"}
    rows = [{"hand_1": "AhKh", "hand_2": "QsQd"} | each for each in (whole, board)]
    with pytest.raises(cardrank.HandError, match="the board has a gap") as caught:
        cardrank.equity(rows)
    assert caught.value.rows == [2]


def test_gaps_among_dead_cards_do_not_matter():
    spot = {"hand_1": "AhKh", "hand_2": "QsQd", "board": "2s7s9d", "dead_1": "", "dead_2": "Ac"}
    assert cardrank.equity([spot])["dead"].tolist() == ["Ac"]


@pytest.mark.parametrize("size", [22, 26, 45])
def test_an_overlong_seat_condemns_no_other_row(size):
    ten_seats = " | ".join("".join(oracle.DECK[at : at + 2]) for at in range(32, 52, 2))
    overlong = "".join(oracle.DECK[7 : 7 + size]) + " | 2c2d"
    rows = pd.DataFrame({"seats": [ten_seats, overlong, "AcAd | KcKd"], "board": "2h2s3c3d3h"})
    found = cardrank.showdown(rows, "holdem", errors="coerce")
    assert found["error"].notna().tolist() == [False, True, False]
