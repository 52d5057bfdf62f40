"""Showdowns and equity in deals that were really played."""

import pandas as pd
import pytest
from sample_hands import (
    HANDS,
    HISTORIES,
    TEXT,
    phh,
)

import cardrank


def test_the_worked_history(write):
    seats = cardrank.read_hands(write(TEXT), "holdem")
    assert list(seats) == ["hand_id", "run", "seat", "player", "hand", "board", "street"]
    assert seats["player"].tolist()[:4] == ["a: [Ah Ad]", "b b", "b b", "c"]
    assert seats["hand"].isna().tolist() == [False, False, True, *[False] * 5]
    equities = cardrank.equity(seats)["equity"]
    assert equities[[0, 5, 7]].tolist() == pytest.approx([536 / 990, 0.462144572, 0.462144572])
    as_any_table = cardrank.equity(seats.drop(columns="player"), by=["hand_id", "run"])
    assert as_any_table["equity"].equals(equities.mask(equities == 1))  # It cannot know of a muck.
    summary = cardrank.equity_file(write(TEXT))
    assert (summary.spots, summary.pot_shares[0]) == (4, pytest.approx(536 / 990))
    assert summary.notes == ("hands left out, as they ended in a fold: 1",)


def test_street_outranks_the_street_of_a_history(write, tmp_path):
    path, output = write(HANDS[0]), tmp_path / "out.parquet"
    boards = {}
    for street in (None, "preflop", "turn"):
        cardrank.equity_file(path, street=street, output=output)
        boards[street] = len((pd.read_parquet(output)["board"].fillna("")[0]).split())
    assert boards == {None: 3, "preflop": 0, "turn": 4}
    cardrank.showdown_file(path, "holdem", street="flop", output=output)
    assert pd.read_parquet(output)["board"][0] == "2s 7s 9d"


@pytest.mark.parametrize(
    ("name", "wins"),
    [
        ("called_down.txt", 1),
        ("converted.txt", 1),
        ("indented.txt", 1),
        ("table_names.phhs", 3),
        ("no_show.phhs", 1),
    ],
)
def test_whole_hands_that_take_shortcuts(name, wins):
    summary = cardrank.showdown_file(HISTORIES / name, "holdem")
    assert (summary.deals, summary.wins, summary.notes) == (wins, [wins, 0], ())


def test_equity_needs_every_live_hand_but_no_show():
    assert cardrank.equity_file(HISTORIES / "no_show.phhs").pot_shares[0] == pytest.approx(
        0.537855428
    )
    for name in ("unseen_muck.txt", "unknown_all_in.phhs"):
        summary = cardrank.equity_file(HISTORIES / name)
        assert (summary.pot_shares, len(summary.notes)) == ([0, 0], 1)
        with pytest.warns(UserWarning, match="null equities"):
            assert (
                cardrank.equity(cardrank.read_hands(HISTORIES / name, "holdem"))["equity"]
                .isna()
                .all()
            )


def test_a_seat_that_stays_in_unseen(settle):
    _, rows, _, notes = settle((HISTORIES / "muck_first.phh").read_text())
    assert (rows["share"].tolist(), rows["place"].tolist(), notes) == ([0, 1], [2, 1], ())
    winner_does_not_show = (
        HANDS[2].replace("c collected", "b b collected").replace("mucks hand", "doesn't show hand")
    )
    assert settle(winner_does_not_show.replace("(big blind) mucked", "collected ($4)"))[0] == [
        ("3", 1, 2)
    ]

    path = HISTORIES / "unknown_all_in.phhs"
    summary = cardrank.showdown_file(path, "holdem")
    assert (summary.wins, summary.ties) == ([0, 0], 0)
    assert summary.notes == ("hands with null shares, as a seat neither showed nor mucked: 1",)
    seats = cardrank.read_hands(path, "holdem")
    assert seats["hand"].tolist() == ["Qs Qh", "????"]
    with pytest.warns(UserWarning, match="null shares"):
        assert cardrank.showdown(seats, "holdem")["share"].isna().all()


@pytest.mark.parametrize(("variant", "game"), [("F7S", "poker"), ("F7S/8", "stud-hi-lo")])
def test_a_common_card_in_stud(variant, game, settle, write):
    text = phh(
        variant, "d dh p1 KsKdKh9c9sJd", "d dh p2 AsAdAhTcTdQs", "d db Kc", "p1 sm -", "p2 sm -"
    )
    _, rows, bad, _ = settle(text, game)
    assert (rows["category"].tolist(), bad) == (["four of a kind", "full house"], [])
    assert cardrank.equity(cardrank.read_hands(write(text), game), game)["equity"].tolist() == [
        1,
        0,
    ]
    with pytest.raises(cardrank.HandError, match="Ks is dealt twice"):
        settle(text.replace("Qs", "Ks"), game)


@pytest.mark.filterwarnings("ignore:hands left out")
def test_an_unknown_seat_of_a_history_was_still_in():
    seats = pd.DataFrame({"hand_id": "1", "run": 1, "seat": [1, 2, 3], "player": [*"abc"]})
    seats = seats.assign(hand=["AsKs", "QdQh", None], board="2s7s9d3c4c", street="flop")
    with pytest.warns(UserWarning, match=r"null equities.*: 1$"):
        assert cardrank.equity(seats)["equity"].isna().all()
    assert cardrank.equity(seats.assign(street="river"))["equity"][:2].tolist() == [0, 1]
