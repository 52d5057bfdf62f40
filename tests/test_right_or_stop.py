"""No default gives a wrong answer: where a file has two readings, the job names the flag."""

import json

import numpy as np
import pandas as pd
import pytest
from support import CASES, EXAMPLE_TEXT, FRAME, read_csv, workbook

import cardrank

DEFAULTS = CASES / "defaults"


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


@pytest.mark.parametrize("text", ["76s+", "KQo+", "T9+", "22+,JTs+:0.5", "AA:1.5", "KK:150%"])
def test_a_range_with_two_meanings_is_refused(text):
    with pytest.raises(cardrank.HandError, match=r"two meanings|above 1"):
        cardrank.expand_range(text)


@pytest.mark.parametrize(
    ("text", "hands"),
    [("AKs+", 4), ("AQs+,KQs+", 12), ("T8s+", 8), ("QJs+,KQs,AKs", 12), ("AA:1", 6)],
)
def test_a_range_with_one_meaning_is_not(text, hands):
    assert len(cardrank.expand_range(text)) == hands


@pytest.mark.parametrize(
    ("other", "stops"),
    [("Qs Qd", True), ("3c", True), ("Ah Kh 9d 7h 2h", False), ("AKs", False), ("QQ", True)],
)
@pytest.mark.parametrize("empty_rows", [0, 70])
def test_an_unused_column_of_cards(other, stops, empty_rows):
    hands = pd.DataFrame({"hand": "Ah Kh", "board": "2h 7h 9d", "x": [None] * empty_rows + [other]})
    expected = cardrank.evaluate(hands, "holdem", hand="hand", board="board")
    if stops:
        with pytest.raises(cardrank.HandError, match=r"\bx\b.*(hand|board)="):
            cardrank.evaluate(hands, "holdem")
    else:
        pd.testing.assert_frame_equal(cardrank.evaluate(hands, "holdem"), expected)


def test_an_unused_column_of_card_codes():
    spots = pd.DataFrame({"hand": ["50 46"], "public": ["2 22 29"]})
    with pytest.raises(cardrank.HandError, match="board='public'"):
        cardrank.equity(spots, notation="ids", opponents=1)


@pytest.mark.parametrize(
    ("row", "is_uci"),
    [
        ("1,10,1,11,1,13,1,12,1,1", True),
        ("1,10,1,11,1,13,1,12,1,1,9", True),
        ("7,1,10,1,11,1,13,1,12,1,1", False),
        ("1,10,1,11,1,13,1,12,1,1,12", False),
        ("1,10,1,11,1,13,1,12,1,1,2,5,3,6", False),
        ("10,1,11,1,13,1,12,1,1,1", False),
    ],
)
def test_numbers_are_uci_codes_only_as_the_data_set_has_them(cli, write, row, is_uci):
    outcome = cli("score", write(row), "--game", "poker")
    assert ("royal flush" in outcome.out) == is_uci
    assert is_uci or "--notation uci" in outcome.err


def test_uci_codes_on_request_lose_no_card(cli, write):
    flags = ["--game", "poker", "--notation", "uci"]
    assert "royal flush" in cli("score", write("7,1,10,1,11,1,13,1,12,1,1"), *flags).out
    assert "--hand" in cli("score", write("1,10,1,11,1,13,1,12,2,5,1,1,3,6"), *flags).err


def test_other_doubts_that_stop(cli, write):
    codes = write("0,1,2,3,4\n50,46,42,38,34\n")
    assert "header" in cli("score", codes, "--game", "poker", "--notation", "ids").err
    sheets = write(workbook(jan=[["32T3K", 765]], feb=[["T55J5", 684]]), "book.xlsx")
    assert "--sheet. They are: jan, feb" in cli("score", sheets).err
    assert cli("score", sheets, "--sheet", "feb", "--json").json["total_winnings"] == 684
    foreign = write("mine,shared\nAs de coeur,2h 7h 9d 4s Qc\n")
    assert "--hand shared" in cli("score", foreign, "--game", "holdem").err
    streets = write("deal,hand,board,street\n1,AhKh,2h7h9d4s,flop\n1,QsQd,2h7h9d4s,flop\n")
    assert "--street river" in cli("equity", streets, "--by", "deal").err
    assert cli("equity", streets, "--by", "deal", "--street", "flop").status == 0


def test_hands_of_another_game_are_left_out_only_on_request(cli):
    history = CASES / "histories" / "called_down.txt"
    assert "--game holdem" in cli("showdown", history).err
    outcome = cli("showdown", history, "--game", "omaha")
    assert (outcome.status, "nothing was scored" in outcome.err) == (1, True)


class TestAResultAsInput:
    @pytest.fixture
    def jokers(self, write, tmp_path):
        cardrank.score_file(write(EXAMPLE_TEXT), "camel-jokers", output=tmp_path / "jokers.parquet")
        return tmp_path / "jokers.parquet"

    def test_its_game_applies_unless_another_is_given(self, cli, jokers, write):
        assert cli("score", jokers, "--json").json["total_winnings"] == 5905
        assert cli("score", jokers, "--game", "camel", "--json").json["total_winnings"] == 6440
        assert cardrank.score_file([write("JJJJJ 1"), jokers]).game == "camel-jokers"
        with jokers.open("rb") as file:
            assert cardrank.score_file(file).total_winnings == 5905

    def test_its_house_rules_apply(self, cli, write, tmp_path):
        result = tmp_path / "out.parquet"
        cli("score", write("Ah 2c 3d 4s 5h"), "--game", "poker", "--no-wheel", "-o", result)
        assert cardrank.score_file(result).categories == {"high card": 1}
        assert cardrank.score_file(result, "poker").categories == {"straight": 1}
        sevens = cardrank.Game("sevens", wild="7")
        cardrank.score_file(write("Ah Ac Ad As 7h"), sevens, output=result)
        assert cardrank.score_file(result).categories == {"five of a kind": 1}

    def test_results_of_different_games_stop(self, cli, jokers, write, tmp_path):
        cardrank.score_file(write(EXAMPLE_TEXT), output=tmp_path / "plain.parquet")
        both = [jokers, tmp_path / "plain.parquet"]
        outcome = cli("score", *both)
        assert outcome.status == 2
        assert all(word in outcome.err for word in ("plain.parquet", "camel-jokers", "--game"))
        assert cli("score", *both, "--game", "camel", "--json").json["hands"] == 10

    def test_one_that_cannot_store_its_game_is_known_by_its_strengths(self, cli, jokers, tmp_path):
        cardrank.score_file(jokers, output=tmp_path / "jokers.csv")
        assert "--game" in cli("score", tmp_path / "jokers.csv").err
        with pytest.raises(cardrank.HandError, match="game="):
            cardrank.total_winnings(cardrank.read_hands(jokers))
        assert cardrank.total_winnings(pd.read_parquet(jokers), "camel-jokers") == 5905
        assert cardrank.total_winnings(cardrank.rank(FRAME)) == 6440


class TestOutputs:
    @pytest.mark.parametrize("flag", ["-o", "--rejects"])
    @pytest.mark.parametrize("name", ["jan.csv", "jan.parquet"])
    def test_a_file_of_the_users_is_never_replaced(self, cli, write, flag, name):
        theirs = FRAME.to_csv().encode() if name.endswith("csv") else FRAME.to_parquet()
        path = write(theirs, name)
        outcome = cli("score", flag, path, write(EXAMPLE_TEXT))
        assert (outcome.status, name in outcome.err, path.read_bytes()) == (2, True, theirs)

    @pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
    @pytest.mark.parametrize(("flag", "other"), [("-o", "--rejects"), ("--rejects", "-o")])
    @pytest.mark.parametrize(
        "command",
        [
            ["score", CASES / "files" / "windows.txt"],
            ["showdown", CASES / "deals" / "long_form.csv", "--game", "holdem", "--by", "hand_id"],
            ["equity", DEFAULTS / "unknown_on_the_river.txt"],
            ["players", CASES / "histories" / "called_down.txt"],
        ],
        ids=lambda command: command[0],
    )
    def test_an_empty_file_or_an_earlier_output_is(self, cli, write, name, flag, other, command):
        path = write("", name)
        assert [cli(*command, each, path).status for each in (flag, flag, other)] == [0, 0, 2]

    def test_a_folder_of_the_users_parts_is_not(self, cli, write, tmp_path):
        (tmp_path / "out.parquet").mkdir()
        write(FRAME.to_parquet(), "out.parquet/part-0.parquet")
        assert cli("score", write(EXAMPLE_TEXT), "-o", tmp_path / "out.parquet").status == 2

    @pytest.mark.parametrize("errors", ["raise", "coerce"])
    def test_a_run_that_scores_nothing_keeps_the_last_result(self, cli, write, tmp_path, errors):
        result, rejects = tmp_path / "out.parquet", tmp_path / "bad.csv"
        flags = ["-o", result, "--rejects", rejects, "--errors", errors]
        assert cli("score", write(EXAMPLE_TEXT), *flags).status == 0
        outcome = cli("score", write("32X3K 765\nKK677\n"), *flags, "--plot", tmp_path / "a.png")
        assert (outcome.status, outcome.out, "X is not a card" in outcome.err) == (1, "", True)
        assert len(read_csv(rejects)) == 2
        assert len(pd.read_parquet(result)) == 5
        assert {path.name for path in tmp_path.iterdir()} == {"bad.csv", "hands.txt", "out.parquet"}

    def test_nothing_scored_is_an_error_in_python(self, write, tmp_path):
        with pytest.raises(cardrank.HandError, match="nothing was scored"):
            cardrank.score_file(write("32X3K 765\n"), rejects=tmp_path / "bad.csv")
        with pytest.raises(cardrank.HandError, match="nothing was scored"):
            cardrank.total_winnings([("32X3K", 765)], errors="coerce")


@pytest.mark.parametrize("flags", [[], ["--by", "day"]])
def test_json_has_the_notes_and_each_files_rows(cli, write, tmp_path, flags):
    paths = [
        write("March\nhand,bid,day\n32T3K,765,1\nT55JX,684,1\n", "a.csv"),
        write("", "b.csv"),
        write("hand,bid,day\nKK677,28,1\n", "c.csv"),
    ]
    found = json.loads(cli("score", *paths, *flags, "--errors", "coerce", "--json").out)
    assert found["notes"] == [f'{paths[0]}, line 1: skipped as a title: "March"']
    assert found["files"] == [
        {"file": str(path), "rows": rows, "rejected": rejected}
        for path, rows, rejected in zip(paths, [2, 0, 1], [1, 0, 0], strict=True)
    ]


def test_a_named_range_index_is_a_column(cli, write, tmp_path):
    path = DEFAULTS / "named_range_index.parquet"
    assert cardrank.read_hands(path)["id"].tolist() == [100, 101, 102, 103, 104]
    many = cardrank.deal(300_000, seed=1).set_axis(pd.RangeIndex(7, -599_993, -2, name="id"))
    many.to_parquet(tmp_path / "many.parquet", row_group_size=70_000)
    assert cardrank.read_hands(tmp_path / "many.parquet")["id"].tolist() == many.index.tolist()
    assert list(cardrank.read_hands(write(FRAME.to_parquet()))) == ["hand", "bid"]


def test_what_is_no_table_is_a_type_error():
    import dask.dataframe

    class Names:
        def __iter__(self):
            return iter(["hand", "bid"])

    with pytest.raises(TypeError, match=r"\.compute\(\)"):
        cardrank.rank(dask.dataframe.from_pandas(FRAME))
    for other in (Names(), FRAME.groupby("hand"), 7, None, "32T3K", np.zeros((2, 2, 2))):
        with pytest.raises(TypeError, match="hands is a DataFrame"):
            cardrank.rank(other, errors="coerce")


@pytest.mark.parametrize("kind", [np.array, list])
def test_the_positions_of_a_matrix_count_from_one(kind):
    rows = kind([["32T3K", "KK677", "765"], ["T55J5", "23456", "684"]])
    assert cardrank.total_winnings(rows, hand=1, bid=3) == 765 + 2 * 684
    assert cardrank.total_winnings(rows, hand=2, bid=3) == 2 * 765 + 684


def test_a_header_that_puts_the_rank_first_is_not_read_as_uci(cli, write):
    header = ",".join(f"rank{card},suit{card}" for card in range(1, 6))
    assert cli("score", write(f"{header}\n1,1,2,1,3,1,4,1,4,2\n"), "--game", "poker").status == 1


def test_one_zero_byte_does_not_make_a_file_utf_16(cli, write):
    outcome = cli("score", write("hand,bid\n32T3K\0,765\nT55J5,684\nKK677,28\nKTJJT,220\n"))
    assert outcome.status == 1
    assert outcome.err.isascii()
