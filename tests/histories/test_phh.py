"""PHH files, whole and damaged."""

import io
import re
import tomllib

import pytest
from sample_hands import (
    DEALT,
    HISTORIES,
    PHH,
    THREE_SEATS,
    amounts,
    phh,
)

import cardrank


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


@pytest.mark.parametrize(
    ("fields", "actions", "expected"),
    [
        ("blinds_or_straddles = [1, 2, -4]", ["p1 f", "p2 f"], [-1, -2, 3]),
        (
            "blinds_or_straddles = [1, 2, 0]\nwinnings = [0, 0, 13]",
            ["p3 cbr 10", "p1 f", "p2 f"],
            [-1, -2, 3],
        ),
        (
            "blinds_or_straddles = [1, 2, 0]\nwinnings = [0, 0, 5]\nvenue = 'PartyPoker'",
            ["p3 cbr 2.5", "p1 f", "p2 f"],
            [-1, -2, 2.5],
        ),
        ("blinds_or_straddles = [1, 2, 0]", ["p3 f", "p1 f", "p2 sm"], [-1, 1, 0]),
    ],
)
def test_phh_as_converters_write_it(fields, actions, expected):
    seats = cardrank.players(io.StringIO(f"{THREE_SEATS}{fields}\nactions = {DEALT + actions}\n"))
    assert (seats["net"].tolist(), seats["big_blind"][0]) == (expected, 2)


def test_a_phh_file_cut_inside_a_header_keeps_the_hand_before():
    text = (HISTORIES / "table_names.phhs").read_text()
    last = text.rindex("\n[") + 1
    for end in range(last + 1, text.index("]", last) + 2):
        summary = cardrank.players_file(io.StringIO(text[:end]), errors="coerce")
        assert (summary.hands, summary.rejected) == (2, 1)


def test_a_phh_hand_that_lost_the_first_bet_of_a_street():
    preflop, turn = ["p3 f", "p1 cc", "p2 cc"], ["d db Js", "p1 cbr 9", "p2 f"]
    actions = [*DEALT, *preflop, "d db 2c7d9h", "p2 cc", *turn]
    with pytest.raises(cardrank.HandError, match="yet to act"):
        amounts(f"{THREE_SEATS}blinds_or_straddles = [1, 2, 0]\nactions = {actions}\n")


@pytest.mark.parametrize("field", ["antes", "blinds_or_straddles", "starting_stacks"])
@pytest.mark.parametrize("instead", ["", "{} = []\n"])
def test_money_needs_the_fields_that_the_specification_requires(field, instead):
    text = re.sub(f"{field} = .*\n", instead.format(field), PHH)
    with pytest.raises(cardrank.HandError, match=f"no `{field}`"):
        amounts(text)
    assert cardrank.showdown_file(io.StringIO(text)).wins == [0, 1]
