"""Hand histories as they are really saved, whole and damaged."""

import gzip
import io
import re

import pandas as pd
import pytest
from sample_hands import (
    ALL_IN,
    ANN_ALL_IN,
    CALLED,
    HANDS,
    PHH,
    TEXT,
    amounts,
    copies,
)
from support import read_csv

import cardrank

WINNERS = [("1", 1, 2), ("3", 1, 5), ("4", 1, 5), ("4", 2, 2)]


@pytest.mark.parametrize("size", [50, 1 << 20])
@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + "\n\ufeff".join(HANDS).replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
        TEXT.replace("Stars Hand #1", "Stars Game #1").replace(
            "Stars Hand #3", "Stars Zoom Hand #3"
        ),
        TEXT.replace("SHOW DOWN", "SHOWDOWN"),
        TEXT.replace(":  Hold'em", ": Tournament #9, $1+$0.10 USD Hold'em").replace(
            " in chips", " in chips, $5 bounty"
        ),
        TEXT.replace("Hand #4: ", "Home Game Hand #4: {Club Omaha}"),
        TEXT.replace(
            "Seat 5: c ($", "Seat 3: nap ($9 in chips) is sitting out\nSeat 5: c ($"
        ).replace("\n*** HOLE", "\nnap: sits out\n*** HOLE"),
        TEXT.replace(
            "*** SHOW DOWN ***",
            'c said, "PokerStars Hand #9: *** RIVER *** [As]"\n'
            'x [observer] said, "b b: folds"\n*** SHOW DOWN ***',
        ),
        TEXT.replace("b b: mucks hand", "b b: shows [Ac]"),
        TEXT.replace("b b", "c: folds"),
        TEXT.replace("b b", "posts daily"),
        TEXT.replace("b b", "(b) [Kd] said"),
        "Your hands, as requested\n\n"
        + TEXT.replace("PokerStars", "*********** # 1 **************\nPokerStars"),
        " " + TEXT.replace("\n", "\n "),
        TEXT.replace("PokerStars Hand", "POKERSTARS HAND").replace("Hold'em", "HOLD'EM"),
        TEXT.replace("PokerStars Hand", "Poker Hand"),
        TEXT.replace("PokerStars Hand", "Some Room Home Game"),
        TEXT.replace("in chips", "in Chips"),
        TEXT.replace(" in chips", ""),
        TEXT.replace("c: folds", "c: folds (disconnect)"),
        TEXT.replace("b b: mucks hand\n", "").replace("Seat 2: b b (big blind) mucked\n", ""),
        TEXT.replace("folded before Flop\n\n\n\n", "folded before Flop"),
    ],
    ids=range(25),
)
def test_histories_as_they_are_saved(text, size, settle):
    winners, rows, bad, _ = settle(text, size=size)
    assert (winners, len(rows), bad) == (WINNERS, 8, [])


def test_a_mucked_hand_that_was_seen_and_names_that_stay_text(settle, write, tmp_path):
    text = TEXT.replace("(big blind) mucked", "(big blind) mucked [3c 3d]").replace("b b", "=007")
    assert settle(text)[1].loc[2, ["hand", "share", "player"]].tolist() == ["3c 3d", 0, "=007"]
    cardrank.showdown_file(write(text), "holdem", output=tmp_path / "out.csv")
    assert read_csv(tmp_path / "out.csv")[2]["player"] == "'=007"


@pytest.mark.parametrize(
    ("title", "game", "shares"),
    [("Omaha", "omaha", [0, 1]), ("Mixed Omaha H/L (Omaha Hi/Lo", "omaha-hi-lo", [0.5, 0.5])],
)
def test_omaha(title, game, shares, settle):
    text = (
        HANDS[0]
        .replace("Hold'em", title)
        .replace("[As Ks]", "[As Ks 8c Jd]")
        .replace("[Qd Qh]", "[Qd Qh Jc Th]")
    )
    _, rows, _, notes = settle(text + "\n" + HANDS[2], game)
    assert rows["share"].tolist() == shares
    assert notes == ("hands left out, as they are of holdem (game='holdem' reads them): 1",)


@pytest.mark.parametrize("size", [50, 1 << 20])
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda hand: hand[: hand.index("*** TURN")], "cut off"),
        (lambda hand: hand[: hand.index("Total pot")], "cut off"),
        (lambda hand: hand.replace("Stars Hand", ""), "title is missing"),
        (lambda hand: hand.replace("Hand #3", "Hand 3"), "title is missing"),
        (lambda hand: hand.replace("(big blind) mucked", "(big blind) mucked [3c"), "cut off"),
        (lambda hand: hand + "\nSECOND Board [2h 3h 4h 6h 7h]", "another board"),
        (lambda hand: hand.replace("9c", "9x"), "9x is not a card"),
        (lambda hand: hand.replace("shows [Tc 9c]", "shows [Tc 8c]"), "do not agree"),
        (lambda hand: hand.replace("[Td 5h 5s] [Kd]", "[Td 5h 6s] [Kd]"), "board changes"),
        (lambda hand: re.sub(r"\*\*\* RIVER.*\n|Board.*\n", "", hand), "out of turn"),
        (lambda hand: re.sub("Seat 2: b b .\\$.*\n", "", hand), "has no seat"),
        (lambda hand: hand.replace("Tc", "Td"), "Td is dealt twice"),
    ],
)
def test_a_damaged_hand_is_a_bad_row_and_the_others_are_kept(damage, reason, size, settle):
    before = "\n\n".join(HANDS[:2]) + "\n\n"
    winners, _, bad, _ = settle(before + damage(HANDS[2]) + "\n\n" + HANDS[3], size=size)
    assert winners == [WINNERS[0], *WINNERS[2:]]
    assert {int(row["line"]) for row in bad} == {before.count("\n") + 1}
    assert all(reason in row["reason"] for row in bad)


def test_hands_cut_off_in_mid_line_at_either_end_or_cancelled(settle):
    cancelled = HANDS[1][: HANDS[1].index("*** HOLE")] + "Hand cancelled\n*** SUMMARY ***\n"
    winners, _, bad, notes = settle(HANDS[0][200:] + "\n" + cancelled + HANDS[0][:300] + HANDS[2])
    assert winners == [WINNERS[1]]
    assert [row["reason"] for row in bad] == [
        "a hand whose title is missing or damaged",
        "the hand is cut off",
    ]
    assert notes == ("hands left out, as they were cancelled: 1",)


def test_six_plus_is_short_deck(write):
    path = write(HANDS[0].replace("Hold'em", "6+ Hold'em"))
    with pytest.raises(cardrank.HandError, match="they are of short-deck"):
        cardrank.showdown_file(path, "holdem")
    with pytest.raises(cardrank.HandError, match="2s is not in the short-deck deck"):
        cardrank.showdown_file(path, "short-deck")


@pytest.mark.parametrize("filler", ["x" * 70 + "\n", "x" * 70 + "\r\n", "é" * 70 + "\n", "x"])
def test_no_hand_is_lost_after_a_long_text_without_titles(filler, write):
    hand, junk = HANDS[0] + "\n\n", filler * (2_500_000 // len(filler)) + "\n"
    assert (
        cardrank.showdown_file(
            write(copies(hand, 10) + junk + copies(copies(hand, 10), 10)), "holdem"
        ).deals
        == 110
    )
    endless = HANDS[0].replace("*** TURN", junk + "*** TURN")
    with pytest.raises(cardrank.HandError, match="longer than the limit"):
        cardrank.showdown_file(write(hand + endless + "\n" + hand), "holdem", errors="coerce")


def test_each_hand_with_a_damaged_title_is_a_bad_row(settle):
    hand = HANDS[0] + "\n\n"
    winners, _, bad, _ = settle(hand + hand.replace("Hand #", "Hnd ") * 2000 + copies(hand, 1))
    assert len(winners) == 2
    assert [int(row["line"]) for row in bad] == [1 + at * hand.count("\n") for at in range(1, 2001)]


def test_seats_numbered_from_zero(settle):
    assert settle(PHH + "seats = [2, 0, 1]\n")[1]["seat"].tolist() == [2, 0]
    assert settle(HANDS[2].replace("Seat 5", "Seat 0"))[0] == [("3", 1, 0)]


@pytest.mark.parametrize(
    ("when", "time"),
    [
        (" - 2024/03/01 9:55:00 ET", "2024-03-01 09:55"),
        (" - 2024/03/02 2:00:00 CET [2024/03/01 20:00:00 ET]", "2024-03-01 20:00"),
        (" - 2024/03/01 20:00:00 ET [2024/03/02 2:00:00 CET]", "2024-03-01 20:00"),
        (" - 2024-03-01 20:00:07", "2024-03-01 20:00:07"),
        ("", None),
    ],
)
def test_times(when, time):
    found = cardrank.players(io.StringIO(CALLED.replace(" - 2024/03/01 20:00:00 ET", when)))["time"]
    assert found[0] == pd.Timestamp(time) if time else found.isna().all()


def test_five_cards_under_the_title_omaha():
    text = (
        CALLED.replace("Hold'em", "Omaha")
        .replace("Qs Qh", "Qs Qh 2d 3d 4d")
        .replace("Ad Kd", "Ad Kd 5h 6h 8h")
    )
    assert cardrank.players(io.StringIO(text))["hand"].tolist() == [
        "Qs Qh 2d 3d 4d",
        "Ad Kd 5h 6h 8h",
    ]


def test_a_ticket_and_a_date_in_a_name_change_nothing():
    text = ALL_IN.replace("*** SUMMARY", "Ann wins a '$11 Satellite' ticket\n*** SUMMARY")
    text = text.replace("Hold'em", "Sat to Main 2030/03/05 18:00:00 Hold'em")
    pd.testing.assert_frame_equal(*(cardrank.players(io.StringIO(each)) for each in (text, ALL_IN)))


def test_a_repeated_call_is_a_bad_row_even_for_a_showdown():
    call = re.search(r".*: calls .*\n", ALL_IN)[0]
    with pytest.raises(cardrank.HandError, match="out of turn"):
        cardrank.showdown_file(io.StringIO(ALL_IN.replace(call, 2 * call)), "holdem")


def test_words_after_a_heading_do_not_join_the_line_above():
    assert amounts(ALL_IN.replace("CARDS ***", "CARDS *** [no ante]")) == ANN_ALL_IN
