"""Ranges, a block of rows at a time: against known hands one by one, and against a peer."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import blocks_of, deck_for
from xiapl.card import Card
from xiapl.range import Range
from xiapl.simulation import SimulationOptions, calculate_range_equity

import cardrank
from cardrank.operations.equity.range_spots import RangeSpots
from cardrank.operations.equity.spots import Spots
from cardrank.rules.cards import RANGE

HOLDEM = cardrank.GAMES["holdem"]
TIGHT = "22+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,A9o+,KTo+,QTo+,JTo"
WIDE = "22+,A2s+,K2s+,Q5s+,J7s+,T7s+,96s+,86s+,75s+,65s,54s,A2o+,K8o+,Q9o+,J9o+,T9o"
WEIGHTED = ["66+:0.3,A6s+,KQo:0.07,AhKd,8h7h:0.5", "TT+,AT+:0.6,K9s+,7h6h,9h8c:0.01"]


def spots(rows, on_board, ranges, seed=0):
    """Each seat is a known hand where `ranges` has None, or else one of some ranges."""
    choose, table = random.Random(seed), []
    for _ in range(rows):
        cards = choose.sample(deck_for("holdem"), 4 + on_board)
        hands = ["".join(cards[:2]), "".join(cards[2:4])]
        seats = [choose.choice(each) if each else hands.pop() for each in ranges]
        table.append([*seats, "".join(cards[4:])])
    return pd.DataFrame(table, columns=[*(f"hand_{n + 1}" for n in range(len(ranges))), "board"])


@pytest.mark.parametrize("on_board", [3, 4, 5])
@pytest.mark.parametrize("ranges", [(None, [TIGHT, WIDE]), ([WIDE], None), ([TIGHT, WIDE], [WIDE])])
def test_a_peer_agrees(on_board, ranges):
    table = spots(4 if on_board == 3 else 40, on_board, ranges)
    expected = []
    for *seats, board in table.to_numpy():
        mask = sum(1 << Card.from_string(board[at : at + 2]).id for at in range(0, len(board), 2))
        found = calculate_range_equity(
            *map(Range.from_string, seats), mask, SimulationOptions.exact()
        )
        expected.append(found.hero_aggregate_equity)
    assert cardrank.equity(table)["equity_1"].tolist() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("on_board", [3, 4, 5])
@pytest.mark.parametrize("are_ranges", [(0, 1), (1, 0), (1, 1)])
@pytest.mark.parametrize(
    "game",
    [
        HOLDEM,
        cardrank.GAMES["short-deck"],
        replace(HOLDEM, wild="7"),
        replace(HOLDEM, hole_cards_played=2),
    ],
)
def test_going_by_boards_agrees_with_going_by_pairings(game, are_ranges, on_board):
    """Hearts come early in most decks, so that boards have three, four and five of them."""
    generator, deck = np.random.default_rng(on_board), np.array(game.deck, np.uint8)
    rows = 2 if on_board == 3 else 12
    keys = (
        generator.random((rows, len(deck))) - (deck % 4 == 2) * np.linspace(0, 0.8, rows)[:, None]
    )
    cards = deck[keys.argsort()].T
    placeholders = np.full((2, rows), RANGE, np.uint8)
    seats = [placeholders if is_range else cards[5:7] for is_range in are_ranges]
    dead = cards[-12:] if on_board == 3 else cards[-1:]
    both = RangeSpots.of(Spots(game, 2, seats, cards[:on_board], dead), WEIGHTED)
    assert both._by_boards() == pytest.approx(both._by_pairings(b"job"), abs=1e-12)


@pytest.mark.parametrize("ranges", [(None, WEIGHTED), (WEIGHTED, WEIGHTED), (None, WEIGHTED, None)])
def test_a_rows_bits_do_not_depend_on_the_rows_beside_it(ranges, write, tmp_path):
    table = pd.concat([spots(40, on_board, ranges, seed=on_board) for on_board in (4, 5)])
    path = write(table.sample(frac=1, random_state=1).to_csv(index=False))
    for name, memory in [("whole", "1GB"), ("cut", blocks_of(100))]:
        cardrank.equity_file(path, output=tmp_path / f"{name}.parquet", memory=memory)
    whole, cut = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("whole", "cut"))
    pd.testing.assert_frame_equal(whole, cut, check_exact=True)


def test_only_the_rows_whose_cards_leave_no_deal_are_bad():
    boards = ["2c3d4h", "AcAdAh", "AcAd4h", "KcKdKh"]
    table = pd.DataFrame({"hand_1": "AA", "hand_2": "AA:1e-20,KK", "board": boards})
    result = cardrank.equity(table, errors="coerce")
    assert result["error"].fillna("").tolist() == ["", "no hand of the range AA is left", "", ""]
    assert result["tie_1"][3] == pytest.approx(1, abs=0.1)
    table["hand_2"] = "AA"
    assert "beside the other ranges" in cardrank.equity(table, errors="coerce")["error"][2]


def test_a_range_may_stand_in_either_seat_of_one_table():
    table = pd.DataFrame({"hand_1": ["AhKh", WIDE] * 20, "hand_2": [WIDE, "AhKh"] * 20})
    result = cardrank.equity(table.assign(board="2h7h9dTc"))
    assert result["equity_1"][::2].tolist() == result["equity_2"][1::2].tolist()
    assert result["hand_1"][:2].tolist() == ["Ah Kh", WIDE]


@pytest.mark.parametrize(
    "form",
    [
        "{0} {1} | {2}",
        "{0} | {1} | {2}",
        "{1} {0}|{2}",
        "{0} 55, {1}, 3c3d | {2}",
        "{0} | 4c4d , {1} | {2}",
        "{0} | {1},  4c4d | {2}",
        "{0} | 4c4d: 0.5, {1} | {2}",
        "{0} {1} 10h2C | {2}",
        "{0} {1} QX | {2}",
    ],
)
def test_many_lines_with_ranges_read_as_each_does_alone(form):
    table = spots(30, 5, (None, [*WEIGHTED, 3 * f"{WIDE}," + "AA:0.5", "QQ+", "AhKh,2c2d"]))
    lines = [form.format(*row) for row in table.to_numpy()]
    together = cardrank.equity(lines, "holdem", errors="coerce")
    for row, line in enumerate(lines):
        alone = cardrank.equity([line], "holdem", errors="coerce").iloc[0].drop("row").dropna()
        assert together.iloc[row].drop("row").dropna().to_dict() == alone.to_dict()
