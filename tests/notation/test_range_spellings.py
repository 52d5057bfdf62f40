"""Ranges as players write them: percentages, exported weights and spaces."""

import pandas as pd
import pytest

import cardrank
from cardrank.notation.starting_hands import CLASSES, best_classes

SAME = [
    ("15%", "55+,A5s+,K9s+,QJs,A9o+,KJo+"),
    ("100%", "random"),
    ("0.1%", "AA"),
    ("10%", "10.0%"),
    ("1.5%@50, AKs", "QQ+:0.5,AKs"),
    ("22+ 1.5%:25%", "22+,QQ+:0.25"),
    ("JJ@50", "JJ:0.5"),
    ("JJ @ 12.5%,A10s@100", "JJ:0.125,ATs"),
    ("[50]AKs,JJ[/50]", "AKs:0.5,JJ:0.5"),
    ("QQ+,[50.00]AKs, JJ[/50.00],[25]AhQh[/25]", "QQ+,AKs:0.5,JJ:0.5,AhQh:0.25"),
    ("[50] AKs JJ [/50][25]TT[/25] 99", "AKs:0.5,JJ:0.5,TT:0.25,99"),
    ("22+ A2s+ KTs+", "22+,A2s+,KTs+"),
    ("AhKh QQ, JJ: 50%  tt", "AhKh,QQ,JJ:0.5,TT"),
]


@pytest.mark.parametrize(("written", "plain"), SAME)
def test_a_spelling_means_its_plain_form(written, plain):
    assert cardrank.expand_range(written).equals(cardrank.expand_range(plain))


def test_in_tables_and_their_results(tmp_path):
    boards = cardrank.deal(40 * len(SAME), "holdem", seed=1)
    written, plain = (boards.assign(villain=list(each) * 40) for each in zip(*SAME, strict=True))
    expected = cardrank.equity(plain.rename(columns={"hand": "hero"}), errors="coerce")["equity_1"]
    written.rename(columns={"hand": "hero"}).to_csv(tmp_path / "in.csv", index=False)
    cardrank.equity_file(tmp_path / "in.csv", output=tmp_path / "r.csv", errors="coerce")
    found = pd.read_csv(tmp_path / "r.csv")
    assert found["equity_1"].tolist() == pytest.approx(expected.tolist(), nan_ok=True)
    good = found.dropna(subset="equity_1")
    assert len(good) > 500
    assert cardrank.equity(good)["equity_1"].tolist() == pytest.approx(good["equity_1"].tolist())


@pytest.mark.parametrize("text", ["15%", "JJ@50,AKs", "[50]AKs,JJ[/50],QQ"])
def test_on_a_line_and_alone_in_a_column(tmp_path, text):
    deals = cardrank.deal(100, "holdem", seed=2)
    table = {"hand_1": deals["hand"], "hand_2": text, "board": deals["board"]}
    lines = [
        f"{hand} {text} | {board}"
        for hand, board in zip(deals["hand"], deals["board"], strict=True)
    ]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    assert cardrank.equity_file(tmp_path / "lines.txt")["pot_shares"][0] == pytest.approx(
        cardrank.equity(table)["equity_1"].sum()
    )
    (tmp_path / "alone.txt").write_text(f"{text} | 2c7d9hTs\n" * 3)
    assert cardrank.equity_file(tmp_path / "alone.txt", opponents=1)["spots"] == 3


def test_a_column_named_as_one_seat_takes_spaces():
    found = cardrank.equity({"hero": ["QQ+ AKs"], "board": ["2c7d9h"]}, opponents=1)
    assert found.filter(like="hand_").iloc[0].tolist() == ["QQ+ AKs", "random"]


def test_other_columns_of_percentages_are_not_ranges():
    table = {"hand_1": ["AhKh"], "hand_2": ["QsQd"], "board": ["2c7d9h"], "rake": ["5%"]}
    assert cardrank.equity(table)["rake"].tolist() == ["5%"]


def test_fifteen_percent():
    assert len(cardrank.expand_range("15%")) == 200
    assert (len(best_classes(15)), best_classes(15)[-1]) == (31, "A6s")


@pytest.mark.parametrize("first", ["AKs", "A5s", "K8o", "72s", "42o"])
def test_neighbours_in_the_order_by_exact_equity(first):
    assert len(set(CLASSES)) == 169
    pair = CLASSES[CLASSES.index(first) :][:2]
    hands = [cardrank.expand_range(name)["hand"][0] for name in pair]
    better, worse = cardrank.equity({"hand": hands}, opponents=1)["equity_1"]
    assert better > worse


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0%", "not a hand or a range"),
        ("101%", "not a hand or a range"),
        ("JJ@101", "above 100 percent"),
        ("JJ@", "not a hand or a range"),
        ("JJ:0.5@50", "not a hand or a range"),
        ("[50]JJ@20[/50]", "two weights"),
        ("[50]JJ", r"\[50] is unmatched"),
        ("JJ[/50]", r"\[/50] is unmatched"),
        ("[50]JJ,[25]TT[/25][/50]", r"\[25] is unmatched"),
        ("[150]JJ[/150]", "above 100 percent"),
        ("JJ 50%", "ambiguous: write JJ:50% for a weight"),
        ("22,5%", "ambiguous"),
        ("99 - 66", "- is not a hand or a range"),
    ],
)
def test_bad_ranges(text, message):
    with pytest.raises(cardrank.HandError, match=message):
        cardrank.expand_range(text)
    with pytest.raises(cardrank.HandError, match=message):
        cardrank.equity({"hero": ["AhKh"], "villain": [text]})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["15%"], "a range needs an opponent"),
        (["22+ A2s+", "--board", "2c3c4d"], "a range needs an opponent"),
        (["random"], "a range needs an opponent"),
        (["AAxx", "KsKdQsQd"], "ranges are not read in omaha"),
        (["AhAdKhKd", "QQ+"], "ranges are not read in omaha"),
        (["AhAdKhKd", "15%", "--game", "omaha"], "ranges are not read in omaha"),
        (["15%", "AA", "--game", "short-deck"], "15% needs a deck of 52 cards"),
        (["AhKh", "QsQd", "--board", "QQ+"], "only a seat may hold"),
        (["Ah Kx", "QQ"], "Kx is not"),
    ],
)
def test_messages_name_the_cause(cli, words, message):
    found = cli("compare", *words)
    assert found.status and message in found.err
