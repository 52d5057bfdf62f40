"""How the cards of a row are cut into seats and a board. Two readings stop the job."""

import numpy as np
import pandas as pd
import pytest
from support import DEFAULTS

import cardrank


def equities(cli, tmp_path, *arguments):
    outcome = cli("equity", *arguments, "-o", tmp_path / "out.parquet")
    assert outcome.status == 0, outcome.err
    return pd.read_parquet(tmp_path / "out.parquet")["equity_1"].round(5).tolist()


@pytest.mark.parametrize(
    ("file", "command", "words"),
    [
        ("hand_then_board.txt", "equity --opponents 1", ["put a | before the board"]),
        ("hand_then_board.txt", "equity --opponents 1 --game holdem", ["put a | before"]),
        ("four_cards_unbroken.csv", "equity", ["--game", "--seat-size", "|"]),
        ("board_under_another_name.csv", "equity", ["--board public_cards"]),
        ("board_under_another_name.csv", "equity --hand hand_1,hand_2", ["--board ''"]),
        ("weight_of_fifty.csv", "equity", ["line 2", "JJ:50%", "divide"]),
        ("connectors_plus.csv", "equity", ["line 2", "write 76s ", "AKs-76s"]),
        ("rank_then_suit.csv", "score --game poker", ["15 numbers", "--notation uci"]),
    ],
)
def test_two_readings_stop_the_job(cli, file, command, words):
    verb, *flags = command.split()
    outcome = cli(verb, DEFAULTS / file, *flags)
    assert outcome.status == 1
    assert all(word in outcome.err for word in words), outcome.err
    assert "This would read it" not in outcome.err


def test_what_a_stop_asks_for_settles_it(cli, write, tmp_path):
    def answer(*arguments):
        return equities(cli, tmp_path, *arguments)

    assert answer(write("Ah Kh | 2h 7h 9d 4h"), "--opponents", 1) == [0.99249]
    assert answer(write("Ah Kh 2h 7h 9d 4h |"), "--game", "holdem") == answer(
        write("AhKh 2h7h 9d4h")
    )
    unusual = DEFAULTS / "board_under_another_name.csv"
    assert answer(unusual, "--board", "public_cards") == [round(536 / 990, 5)]
    assert answer(unusual, "--hand", "hand_1,hand_2", "--board", "") == [0.46214]
    assert answer(write("KsKd AA,JJ:50% | 2s7s9d")) == pytest.approx([0.3724], abs=1e-4)
    unbroken = DEFAULTS / "four_cards_unbroken.csv"
    assert answer(unbroken, "--game", "holdem") == answer(unbroken, "--seat-size", 2)


@pytest.mark.parametrize(
    ("spots", "options"),
    [
        (["Ah Kh 2h 7h 9d 4h"], {"game": "holdem", "opponents": 1}),
        (["AhKh2h7h9d4h"], {"game": "holdem", "opponents": 2}),
        (["Ah Kh Qs Qd 2h 7h 9d 4h"], {"game": "holdem"}),
        (["Ah Kh 6h 7h 9d Th"], {"game": "short-deck", "opponents": 1}),
        (["AhKhQdJd 2h7h9dKs"], {"game": "omaha", "opponents": 1}),
        ([["Ah", "Kh", "2h", "7h", "9d", "4h"]], {"game": "holdem", "opponents": 1}),
        (
            np.array([[50, 46, 2, 22, 29, 10]]),
            {"notation": "ids", "opponents": 1, "hand": range(1, 7)},
        ),
        (["50 46 2 22 29 10"], {"game": "holdem", "notation": "ids", "opponents": 1}),
        (["Ah Kh Qd Jd | 2h 7h 9d"], {"opponents": 1}),
        (["Ah Kh Qd Jd As Ks Qs Js | 2h 7h 9d"], {}),
    ],
)
def test_cards_that_could_be_cut_in_two_ways(spots, options):
    with pytest.raises(cardrank.HandError, match=r"put a \|"):
        cardrank.equity(spots, **options)


@pytest.mark.parametrize(
    "spot", ["AhKh QsQd", "Ah Kh, Qs Qd", "Ah,Kh Qs,Qd", "Ah Kh | Qs Qd", "AhKh,QsQd |"]
)
def test_cards_that_are_written_as_seats_need_no_flag(spot):
    assert cardrank.equity([spot])["equity_1"][0] == pytest.approx(0.462144572)


def test_thirty_five_cards_may_be_stud():
    deal = cardrank.deal(1, "poker", seats=7, seed=1)
    with pytest.raises(cardrank.HandError, match="seat_size="):
        cardrank.showdown(deal)
    assert "hand_7" in cardrank.showdown(deal, "poker")
    assert "hand_6" not in cardrank.showdown(deal, seat_size=7)


def test_files_with_one_sensible_reading_just_work(cli, write, tmp_path):
    assert equities(cli, tmp_path, DEFAULTS / "nameless_index.csv", "--opponents", 1) == [
        0.86515,
        0.99249,
    ]
    unusual = write(",cash_stats,dash\n0,QsQh QdQc,a\n1,AhKh AdKd,b\n")
    assert equities(cli, tmp_path, unusual) == [0.5, 0.5]
    assert cli("score", DEFAULTS / "seat_column.csv", "--json").json["total_winnings"] == 2133
    with_stacks = write("Table #1\nSeat 1: Ann (100),32T3K,765\nSeat 2: Bob (90),T55J5,684\n")
    assert cardrank.score_file(with_stacks).total_winnings == 2133
