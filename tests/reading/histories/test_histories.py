"""Hand histories as they are really saved, whole and damaged."""

import gzip
import re
import tomllib

import pandas as pd
import pytest
from support import CASES, ROOT, blocks_of, copies, read_csv, sources_of

import cardrank
from cardrank.layout.requests import Request
from cardrank.reading.pending import read_all_blocks
from cardrank.rules.row_shape import RowShape

TEXT = (CASES / "deals" / "history.txt").read_text()
HANDS = TEXT.split("\n\n\n\n")
PHH = (ROOT / "data" / "histories" / "saturday.phh").read_text()
WINNERS = [("1", 1, 2), ("3", 1, 5), ("4", 1, 5), ("4", 2, 2)]
pytestmark = pytest.mark.filterwarnings("ignore:.*left out")


@pytest.fixture
def settle(write, tmp_path):
    def settle(text, game="holdem", size=1 << 20):
        output, rejects = tmp_path / "out.parquet", tmp_path / "bad.csv"
        summary = cardrank.showdown_file(
            write(text), game, output=output, rejects=rejects, memory=blocks_of(size)
        )
        rows = pd.read_parquet(output)
        winners = list(rows[rows["share"] == 1][["hand_id", "run", "seat"]].itertuples(False, None))
        return winners, rows, read_csv(rejects), summary.notes

    return settle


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


OTHER_LAYOUTS = [
    "Full Tilt Poker Game #123: Table A - $1/$2\nSeat 1: a ($100)\nSeat 2: b ($90)\na posts $1\n",
    "#Game No : 123\nTable A\nSeat 1: a ( $100 )\nSeat 2: b ( $90 )\n",
    "Mano n.º 2345678 de PokerStars: Hold'em No Limit (1 €/2 €)\nAsiento 1: a (100 € en fichas)\n",
    "PokerStars Hand #23: Hold'em - 2020\nTisch 'A'\nPlatz 1: a (100 in Chips)\n"
    "Platz 2: b (90 in Chips)\na: setzt Small Blind 1\nb: setzt Big Blind 2\n",
    'entry,at,order\n"""a @ x"" calls 100",2021-01-01T00:00:00.000Z,100\n',
    '{"ohh": {"spec_version": "1.4.6"}}\n',
]


@pytest.mark.parametrize("command", ["showdown", "players"])
@pytest.mark.parametrize("text", OTHER_LAYOUTS)
def test_another_layout_gets_one_line(text, command, cli, write, tmp_path):
    for path in (write(text), tmp_path):
        outcome = cli(command, path, "--game", "holdem")
        assert (outcome.status, outcome.err.count("\n")) == (1, 1)
        assert "another site" in outcome.err


def phh(variant, *actions):
    return f"variant = '{variant}'\nactions = {list(actions)}\n"


@pytest.mark.parametrize(
    ("game", "text", "hands", "shares"),
    [
        (
            "holdem",
            PHH.replace("sm AhKh", "sm -  # As dealt").replace(
                "'p3 f',", "'', '# A pause', 'p3  f',"
            ),
            ["Ah Kh", "Qs Qd"],
            [0, 1],
        ),
        (
            "holdem",
            PHH.replace("dh p1 AhKh", "dh p1 ????").replace("sm AhKh", "sm ??Kh"),
            [None, "Qs Qd"],
            [None, None],
        ),
        (
            "holdem",
            PHH.replace("'d db 5s',", "'d db 5s', 'd db Ac2c3d4h9s',"),
            ["Ah Kh", "Qs Qd"] * 2,
            [0, 1, 1, 0],
        ),
        (
            "deuce-to-seven",
            phh(
                "N2L1D",
                "d dh p1 KsQd7h4c2d",
                "d dh p2 ??????????",
                "p1 sd KsQd",
                "p2 sd ??",
                "d dh p1 5s3h",
                "d dh p2 ??",
                "p1 sm -",
                "p2 sm 8c6d5c3c2c",
            ),
            ["7h 4c 2d 5s 3h", "8c 6d 5c 3c 2c"],
            [1, 0],
        ),
        (
            "ace-to-five",
            phh(
                "FR",
                "d dh p1 ????2c",
                "d dh p2 KsKdKh",
                "p1 pb",
                "d dh p1 3c4c5cJd",
                "d dh p2 QsQdQhJs",
                "p1 sm Ac9d2c3c4c5cJd",
                "p2 sm",
            ),
            ["2c 3c 4c 5c Jd Ac 9d", "Ks Kd Kh Qs Qd Qh Js"],
            [1, 0],
        ),
    ],
    ids=range(5),
)
def test_phh(game, text, hands, shares, settle):
    _, rows, bad, _ = settle(text, game)
    assert not bad
    assert rows[["hand", "share"]].astype(object).where(rows.notna(), None).T.values.tolist() == [
        hands,
        shares,
    ]


@pytest.mark.parametrize("size", [50, 1 << 20])
@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("]\nplayers", "\nplayers", "not TOML"),
        ("'d db 5s',", "", "cut off"),
        ("p2 cc", "p7 cc", "not an action"),
        ("sm AhKh", "sm AhKd", "without being dealt"),
        ("Jc6d", "Jc6", "is not cards"),
        (", 'Cy'", "", "`players`"),
    ],
)
def test_a_damaged_phh_hand(old, new, reason, size, settle):
    text = f"# Three hands\n[1]\n{PHH}\n[2]\n{PHH.replace(old, new)}\n[3]\n{PHH}"
    text += "seats = [4, 9, 1]\nhand = 7654321\n"
    winners, _, [bad], _ = settle(text, size=size)
    assert [(name[-11:], seat) for name, _, seat in winners] == [("hands.txt#1", 2), ("7654321", 9)]
    assert (int(bad["line"]), reason in bad["reason"]) == (text.splitlines().index("[2]") + 1, True)


def test_a_history_needs_a_game_with_seats_and_mixes_with_no_table(cli, write):
    assert "for showdown, equity or players" in cli("score", write(TEXT)).err
    outcome = cli("showdown", write(TEXT), write("AhKh QsQd | 2c3c4c", "b"), "--game", "holdem")
    assert "cannot be one input" in outcome.err


def test_street_outranks_the_street_of_a_history(write, tmp_path):
    path, output = write(HANDS[0]), tmp_path / "out.parquet"
    boards = {}
    for street in (None, "preflop", "turn"):
        cardrank.equity_file(path, street=street, output=output)
        boards[street] = len((pd.read_parquet(output)["board"].fillna("")[0]).split())
    assert boards == {None: 3, "preflop": 0, "turn": 4}
    cardrank.showdown_file(path, "holdem", street="flop", output=output)
    assert pd.read_parquet(output)["board"][0] == "2s 7s 9d"


def test_six_plus_is_short_deck(write):
    path = write(HANDS[0].replace("Hold'em", "6+ Hold'em"))
    with pytest.raises(cardrank.HandError, match="they are of short-deck"):
        cardrank.showdown_file(path, "holdem")
    with pytest.raises(cardrank.HandError, match="2s is not in the short-deck deck"):
        cardrank.showdown_file(path, "short-deck")


HISTORIES = CASES / "histories"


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


INLINE = ", ".join(f"{key} = {value!r}" for key, value in tomllib.loads(PHH).items())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"['a b']\n{PHH}\n [ 3.phh ] # x\n{PHH}", ["a b", "3.phh"]),
        (f"[[hand]]\n{PHH}\n[[hand]]\n{PHH}", ["hand.1", "hand.2"]),
        (f"_by = 'x'\n[day]\n[day.1]\n{PHH}\n[day.1._notes]\nx = 1\n[_about]\ny = 2\n", ["day.1"]),
        (f"[1]\n_note = '''\n[2]\nvariant = 'NT'\n[3]\n'''\n{PHH}\n[4]\n{PHH}", ["1", "4"]),
        (f"[1]\n_grid = [\n[1],\n[2]\n]\n{PHH}\n[2]\n{PHH}", ["1", "2"]),
        (f"a = {{{INLINE}}}\nb = {{{INLINE}}}\n", ["a", "b"]),
        (f"{PHH}\n[_notes]\nx = 1\n", ["1"]),
    ],
    ids=range(7),
)
def test_any_valid_toml(text, names, settle):
    tomllib.loads(text)
    winners, _, bad, _ = settle(text)
    assert ([name.partition("#")[2] for name, _, _ in winners], bad) == (names, [])


@pytest.mark.parametrize(
    "end", ["[2]\n", "[2]\nantes = [0, 0]\n", "[2]\n_note = '''never closed\n"]
)
def test_a_table_that_is_cut_off_is_a_bad_row(end, settle):
    for text, good in ((f"[1]\n{PHH}\n{end}", 1), (f"[1]\n{PHH}\n{end}[3]\n{PHH}", 2)):
        winners, _, bad, _ = settle(text)
        assert (len(winners), len(bad)) == (good, 1)


def test_seats_numbered_from_zero(settle):
    assert settle(PHH + "seats = [2, 0, 1]\n")[1]["seat"].tolist() == [2, 0]
    assert settle(HANDS[2].replace("Seat 5", "Seat 0"))[0] == [("3", 1, 0)]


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


def test_small_files_share_a_block_and_keep_their_own_lines(tmp_path):
    (folder := tmp_path / "hands").mkdir()
    for number in range(30):
        text = PHH if number % 2 else "\n" * number + HANDS[0].replace("#", f"#{number}", 1)
        (folder / f"{number}.txt").write_text(text.replace("Qh", "Qx") if number == 20 else text)
    request = Request(RowShape.of_deal(cardrank.GAMES["holdem"], None), select=lambda block: block)
    assert len(list(read_all_blocks(sources_of(folder), request))) == 1
    for paths in (folder, [folder / f"{number}.txt" for number in range(30)]):
        summary = cardrank.showdown_file(paths, "holdem", rejects=tmp_path / "bad.csv")
        bad = {(row["file"], row["line"]) for row in read_csv(tmp_path / "bad.csv")}
        assert (summary.deals, bad) == (29, {(str(folder / "20.txt"), "21")})


def test_hands_of_another_game_are_left_out_only_on_request(cli):
    history = CASES / "histories" / "called_down.txt"
    assert "--game holdem" in cli("showdown", history).err
    outcome = cli("showdown", history, "--game", "omaha")
    assert (outcome.status, "nothing was scored" in outcome.err) == (1, True)
