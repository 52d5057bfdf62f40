"""Who is paid what in a hand of text, and whether that adds up."""

import io
import random
import re

import pytest
from sample_hands import (
    ALL_IN,
    ANN_ALL_IN,
    CALLED,
    HISTORIES,
    amounts,
)

import cardrank


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("insurance.txt", ANN_ALL_IN | {"Ann": [100, 194, 6.4954]}),
        ("pot_after_rake.txt", ANN_ALL_IN),
        ("deposit.txt", ANN_ALL_IN),
        ("board_in_summary.txt", ANN_ALL_IN),
        ("named_seat_1.txt", {"Ann": [10, 20, 10], "Seat 1": [10, 0, -10]}),
    ],
)
def test_worked_hands(name, expected):
    assert amounts(HISTORIES / name) == expected


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("cut_amount.txt", "2 was collected and 0 raked, of a pot of 20"),
        ("misspelt_antes.phh", "no `antes`"),
        ("copies_disagree", "has this number"),
        ("lost_turn_line.txt", "a line is lost"),
        ("unanswered_bet.phh", "yet to act"),
    ],
)
def test_worked_bad_rows(name, reason):
    with pytest.raises(cardrank.HandError, match=reason):
        cardrank.players(HISTORIES / name)


RUN_TWICE = ALL_IN.replace(
    "Ann collected $198 from pot", "Ann collected $99 from pot\nBob collected $99 from pot"
)
WITHOUT_STREETS = re.compile(r"\*\*\* (FLOP|TURN|RIVER).*\n")


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (ALL_IN.replace("Board [2c 7d 9h", "Board [9h 2c 7d"), {}),
        (ALL_IN.replace("TURN *** [2c 7d 9h]", "TURN *** [9h 7d 2c]"), {}),
        (ALL_IN.replace("TURN *** [2c 7d 9h]", "TURN ***"), {}),
        (re.sub(r"\*\*\* RIVER.*\n", "", ALL_IN), {}),
        (ALL_IN.replace("$", "Rs."), {}),
        (ALL_IN.replace(":  Hold'em", ": Tournament #5, Daily - 20K Hold'em"), {}),
        (ALL_IN.replace("from pot\n", "from pot\nBob: mucks hand\nAnn: mucks hand\n"), {}),
        (ALL_IN.replace("from pot\n", "from pot\nBob: folds\n"), {}),
        (ALL_IN.replace("*** FLOP", "Big$1 joins the table at seat #3\n*** FLOP"), {}),
        (
            WITHOUT_STREETS.sub("", RUN_TWICE).replace(
                "Board [", "FIRST Board [As 3d 4d 8h 9s]\nSECOND Board ["
            ),
            {"Ann": [100, 99, 6.4954], "Bob": [100, 99, -8.4954]},
        ),
        (
            ALL_IN.replace("*** HOLE", "STP added: $10\n*** HOLE")
            .replace("$198", "$208")
            .replace("$200", "$210"),
            {"Ann": [100, 208, 11.8739], "Bob": [100, 0, -3.8739]},
        ),
        (
            ALL_IN.replace(
                "*** SHOW DOWN", "Bob: get compensation of all-in insurance ($20)\n*** SHOW DOWN"
            ),
            {"Bob": [100, 20, -8.4954]},
        ),
        (
            ALL_IN.replace(
                "*** SHOW DOWN",
                "Ann: Pays Cashout Risk ($90)\nBob: Receives Cashout ($80)\n*** SHOW DOWN",
            ),
            {"Ann": [100, 108, 6.4954], "Bob": [100, 80, -8.4954]},
        ),
    ],
    ids=range(13),
)
def test_hands_as_other_rooms_write_them(text, changes):
    assert amounts(text) == ANN_ALL_IN | changes


def test_a_muck_that_stands_for_a_fold():
    start = CALLED[: CALLED.index("Bob: calls")]
    end = "Ann collected $4 from pot\nBob: mucks hand\n*** SUMMARY ***\nTotal pot $4 | Rake $0\n"
    assert amounts(start + end) == {"Ann": [2, 4, 2], "Bob": [2, 0, -2]}


def test_ggpokers_straddle_is_the_seats_total():
    text = ALL_IN.replace("*** HOLE", "Ann: straddle $4\n*** HOLE").replace(
        "Ann: raises $98 to $100", "Ann: bets $96"
    )
    assert amounts(text) == ANN_ALL_IN


def test_money_that_is_not_understood_and_rooms_that_are_not_read():
    odd = CALLED.replace("*** SUMMARY", "Ann: pays a side bet of $5\n*** SUMMARY")
    with pytest.raises(cardrank.HandError, match="a line about money is not understood"):
        amounts(odd)
    foreign = CALLED.replace("PokerStars", "Luckyroom").replace("calls $48", "calls $50")
    with pytest.raises(cardrank.HandError, match=r"a bet of \d+ stands.*from Luckyroom"):
        amounts(foreign)


GOOD_HANDS = """side_pots dead_blind cash_out short_all_in called_down insurance pot_after_rake
    board_in_summary named_seat_1 converted unseen_muck tax_not_deducted two_equal_cash_outs deposit
    second_small_blind"""


@pytest.mark.parametrize("name", GOOD_HANDS.split())
def test_a_line_that_is_lost_cut_or_repeated_never_gives_another_number(name):
    lines = (HISTORIES / f"{name}.txt").read_text().strip().split("\n")
    rng, versions = random.Random(name), [lines]
    for at, line in enumerate(lines):
        cuts = [[line[: rng.randrange(len(line) + 1)]] for _ in range(6)] + [[line[:-1]]]
        versions += [
            lines[:at] + instead + lines[at + 1 :] for instead in ([], [line, line], *cuts)
        ]
    texts = [
        re.sub(r"#\w+", f"#{number}", "\n".join(each), count=1)
        for number, each in enumerate(versions)
    ]
    whole = [
        f"{texts[0].replace('#0', f'#x{at}', 1)}\n\n{text}\n\n" for at, text in enumerate(texts)
    ]
    seats = cardrank.players(io.StringIO("".join(whole)), errors="coerce", origin=True)

    numbers = ["seat", "player", "stake", "winnings", "net", "expected_net", "currency", "folded"]
    good = {number: hand[numbers].values.tolist() for number, hand in seats.groupby("hand_id")}
    for number in range(len(texts)):
        assert good.get(str(number), good["0"]) == good["0"], texts[number]
    lost = [number for number in range(len(texts)) if str(number) not in good]
    assert 0 < len(lost) <= seats["error"].notna().sum()


@pytest.mark.parametrize("line", ["Bob cashed out the hand for", "Bob: Receives Cashout"])
def test_a_cash_out_without_its_amount_is_a_bad_row(line):
    with pytest.raises(cardrank.HandError, match="not understood"):
        amounts(ALL_IN.replace("*** SUMMARY", f"{line}\n*** SUMMARY"))


TAXED = (HISTORIES / "tax_not_deducted.txt").read_text()
CASHED_OUT = (HISTORIES / "two_equal_cash_outs.txt").read_text()
LATE_BLIND = (HISTORIES / "second_small_blind.txt").read_text()


def net_of_each(text):
    return cardrank.players(io.StringIO(text))["net"].tolist()


@pytest.mark.parametrize(
    ("fees", "won"),
    [
        ("Tax $0.01", 1.9),
        ("Tax $0.01", 1.89),
        ("Bingo $0.05 | Tax $0.01", 1.85),
        ("Bingo $0.05 | Tax $0.01", 1.89),
        ("Promo Fund $0.02", 1.9),
    ],
)
def test_a_fee_may_or_may_not_be_out_of_the_pot(fees, won):
    text = re.sub("Jackpot.*", fees, TAXED).replace("$1.9", f"${won}")
    for each in (text, re.sub("Uncalled.*\n", "", text)):
        assert net_of_each(each) == [pytest.approx(won - 1), -1]


def test_a_lost_digit_does_not_pass_for_one_more_fee():
    text = TAXED.replace("Rake $0.1", "Rake $0.09").replace("$1.9", "$1.91")
    assert net_of_each(text) == [0.91, -1]
    with pytest.raises(cardrank.HandError, match="the summary has another amount"):
        net_of_each(text.replace("collected $1.91", "collected $1.9"))


def test_a_cash_out_may_rightly_come_twice():
    assert net_of_each(CASHED_OUT) == [8, -10]
    assert net_of_each(CASHED_OUT.replace(", Cashout Risk ($1)", "")) == [8, -10]
    received = CASHED_OUT.replace("Ann: Pays Cashout Risk", "Hero: Receives Cashout")
    received = received.replace(", Cashout Risk ($1)", "").replace("King high", "EV Cashout ($1)")
    assert net_of_each(received) == [9, -9]


@pytest.mark.parametrize(
    "line",
    [
        "Bob adds $50 in chips",
        "Bob: added $50 to his stack",
        "Ann receives a reward of $2.50",
        "Ann wins a Bad Beat Jackpot of $500",
        "Cy paid $3 for a gift",
    ],
)
@pytest.mark.parametrize("before", ["*** HOLE", "*** TURN", "*** SUMMARY"])
def test_amounts_that_are_no_part_of_the_hand(line, before):
    assert amounts(ALL_IN.replace(before, f"{line}\n{before}")) == ANN_ALL_IN


def test_the_pot_tells_whether_a_late_blind_is_live():
    assert net_of_each(LATE_BLIND) == [-1, 3, -2]
    missed = LATE_BLIND.replace("Cat: posts small", "Cat: posts missed")
    assert net_of_each(missed) == [-1, 3, -2]
    dead = LATE_BLIND.replace("Cat: calls $1", "Cat: calls $2").replace("$5", "$6")
    assert net_of_each(dead) == [-1, 4, -3]


def test_runs_named_above_their_boards_and_half_shown_hands():
    boards = "FIRST\nBoard [As 3d 4d 8h 9s]\nSECOND\nBoard ["
    text = WITHOUT_STREETS.sub("", RUN_TWICE).replace("Board [", boards)
    assert cardrank.read_hands(io.StringIO(text))["run"].tolist() == [1, 1, 2, 2]
    half = TAXED.replace("*** SUMMARY", "Ann: shows [XX Qs]\n*** SUMMARY")
    assert net_of_each(half) == [0.9, -1]
