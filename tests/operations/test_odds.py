"""The chance of each category: worked cases, brute force, and the ways to ask."""

import json
import random
from collections import Counter
from itertools import combinations

import oracle
import pandas as pd
import pytest
from support import ROOT, blocks_of, deck_for, read_csv

import cardrank
from cardrank import HandError, UsageError


def counts(result):
    """The run-outs of each category that occurs, for each row."""
    chances = result.select_dtypes("float")
    whole = chances.mul(result["run_outs"], axis=0)
    assert (whole - whole.round()).abs().max().max() < 1e-6
    return [{name: round(n) for name, n in row.items() if n} for _, row in whole.iterrows()]


@pytest.mark.parametrize("case", read_csv(ROOT / "tests/cases/odds.csv"))
def test_worked_cases(case):
    game, hand, board, dead, run_outs, *_ = case.values()
    result = cardrank.odds(pd.DataFrame({"hand": [hand], "board": board, "dead": dead}), game)
    assert list(result)[:5] == ["row", "hand", "board", "dead", "run_outs"]
    assert list(result)[5:] == list(case)[:4:-1]
    assert result["run_outs"].tolist() == [int(run_outs)]
    assert counts(result) == [{name: int(n) for name, n in list(case.items())[5:] if int(n)}]


@pytest.mark.parametrize(
    ("game", "in_hand", "on_board", "seat_size", "to_come", "left"),
    [
        ("holdem", 2, 3, None, 2, 20),
        ("holdem", 2, 4, None, 1, 46),
        ("holdem", 2, 5, None, 0, 45),
        ("holdem", 2, 0, None, 5, 9),
        ("omaha", 4, 3, None, 2, 10),
        ("omaha", 5, 0, None, 5, 7),
        ("omaha-hi-lo", 4, 4, None, 1, 20),
        ("short-deck", 2, 3, None, 2, 16),
        ("short-deck", 2, 0, None, 5, 9),
        ("deuces-wild", 3, 0, None, 2, 16),
        ("poker-jokers", 4, 0, None, 1, 50),
        ("poker", 4, 0, 7, 3, 10),
        ("stud-hi-lo", 5, 0, None, 2, 14),
        ("ace-to-five", 5, 0, 7, 2, 12),
        ("deuce-to-seven", 3, 0, None, 2, 20),
    ],
)
def test_odds_agree_with_brute_force(game, in_hand, on_board, seat_size, to_come, left):
    """Most of the deck is dead, to keep the run-outs few. Some decks start with one whole suit."""
    shuffle, rows, expected = random.Random(game), [], []
    for row in range(12):
        deck = deck_for(game)
        deck.sort(key=lambda card: shuffle.random() + row % 3 * 0.4 * (card[1] != "h"))
        cuts = in_hand, in_hand + on_board, in_hand + on_board + left
        hand, board, live = deck[: cuts[0]], deck[cuts[0] : cuts[1]], deck[cuts[1] : cuts[2]]
        rows.append([" ".join(cards) for cards in (hand, board, deck[cuts[2] :])])
        ends = [
            (hand, [*board, *more]) if cardrank.GAMES[game].has_board else ([*hand, *more], [])
            for more in combinations(live, to_come)
        ]
        expected.append(Counter(oracle.poker_key(*end, game)[1] for end in ends))
    table = pd.DataFrame(rows, columns=["hand", "board", "dead"])
    assert counts(cardrank.odds(table, game, seat_size=seat_size)) == expected


def test_a_rows_odds_do_not_depend_on_the_rows_beside_it():
    flops = cardrank.deal(20_000, "holdem", seed=3)
    together = cardrank.odds(flops, street="flop").drop(columns="row")
    for row in range(0, len(flops), 400):
        alone = cardrank.odds(flops[row : row + 1], street="flop").drop(columns="row")
        pd.testing.assert_frame_equal(alone, together[row : row + 1])


def test_the_starting_hands_add_up_to_the_published_census():
    hands = cardrank.expand_range("random")["hand"]
    total = sum(map(Counter, counts(cardrank.odds(hands))), Counter())
    assert total["royal flush"] == 4_324 * 21
    assert total["flush"] == 4_047_644 * 21
    assert total["high card"] == 23_294_460 * 21


def test_a_lowball_game_starts_with_its_worst_category():
    assert list(cardrank.odds(["Ah2c3d"], "ace-to-five"))[3::5] == ["four of a kind", "high card"]


def test_samples():
    rows = ["AhKh", "AhKh | 2h7h9d2c"]
    exact, sampled = cardrank.odds(rows), cardrank.odds(rows, samples=20_000, seed=1)
    assert sampled["std_error"].tolist() == [pytest.approx(0.0035, abs=1e-4), 0]
    assert (sampled[exact.columns[4:]] - exact.iloc[:, 4:]).abs().max().max() < 4 * 0.0035
    assert sampled["flush"][1] == exact["flush"][1] != sampled["flush"][0] != exact["flush"][0]


@pytest.mark.parametrize(
    ("row", "game", "reason"),
    [
        ("AhAh", "holdem", "Ah is dealt twice"),
        ("AhKh | 2h7h", "holdem", "2 board cards"),
        ("AhKh | QsQd", "holdem", "2 board cards"),
        ("Ah", "holdem", "1 hole card"),
        ("QQ+", "holdem", "only equity takes"),
        ("random", "holdem", "only equity takes"),
        ("AhKhQhJhTh9h", "poker", "seat_size"),
    ],
)
def test_bad_rows(row, game, reason):
    with pytest.raises(HandError, match=reason):
        cardrank.odds([row], game)


def test_dead_cards_count():
    nearly_all = " ".join(card for card in deck_for("holdem") if card[0] != "A")
    table = pd.DataFrame({"hand": "AhAs", "dead": ["Ah", nearly_all, "Ad Ac"]})
    result = cardrank.odds(table, errors="coerce")
    assert result["error"].str.contains("dead cards|too few cards", na=False).tolist() == [1, 1, 0]
    assert result["run_outs"][2] == 1_712_304


def test_camel_cards_have_no_odds():
    with pytest.raises(UsageError, match="suits"):
        cardrank.odds(["32T3K"], "camel")


def test_a_file_with_every_output(cli, write, tmp_path):
    path = write("AhKh | 2h7h9d\nAhAh\n7c2d\nAh Kh 2h 7h 9d 2c\n")
    out, bad, plot = (tmp_path / name for name in ("odds.parquet", "bad.csv", "odds.png"))
    done = cli("odds", path, "-o", out, "--rejects", bad, "--plot", plot, "--json")
    summary, result = json.loads(done.out), pd.read_parquet(out)
    assert (summary["hands"], summary["rejected"]) == (3, 1)
    assert summary["categories"] == pytest.approx(result.iloc[:, 4:].sum().to_dict())
    assert result["flush"].tolist() == [378 / 1081, 41431 / 2118760, 9 / 46]
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "flush" in cli("odds", out).out


def test_results_do_not_depend_on_blocks_nor_pile_up_columns(write, tmp_path):
    hands = cardrank.deal(500, "omaha", seed=1)
    path = write(hands.to_csv(index=False))
    first = cardrank.odds_file(path, "omaha", street="turn", output=tmp_path / "0.csv")
    assert first == cardrank.odds_file(path, "omaha", street="turn", memory=blocks_of(500))
    for night in range(3):
        files = tmp_path / f"{night}.csv", tmp_path / f"{night + 1}.csv"
        assert cardrank.odds_file(files[0], "omaha", output=files[1]) == first
    assert list(pd.read_csv(tmp_path / "1.csv")) == list(pd.read_csv(tmp_path / "3.csv"))


def test_compare_with_one_hand(cli):
    assert "flush            34.97%" in cli("compare", "AhKh", "--board", "2h7h9d").out
    answer = json.loads(cli("compare", "AhKh", "--board", "2h7h9d", "--dead", "3h", "--json").out)
    assert (answer["run_outs"], answer["categories"]["flush"]) == (1035, 332 / 1035)
    assert "--board" in cli("compare", "AhKh2h7h9d").err
