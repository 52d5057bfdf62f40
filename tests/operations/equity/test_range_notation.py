"""Ranges as solvers export them, and weights of any size."""

import numpy as np
import pandas as pd
import pytest

import cardrank
from cardrank import HandError


def weights(text, game="holdem"):
    return dict(cardrank.expand_range(text, game).values)


def test_expand_range():
    assert weights("AKs:0.5, AsKs:0, 2d2c") == {
        "Ah Kh": 0.5,
        "Ad Kd": 0.5,
        "Ac Kc": 0.5,
        "2d 2c": 1,
    }
    assert (len(weights("random")), len(weights("random", "short-deck"))) == (1326, 630)
    with pytest.raises(cardrank.UsageError, match="two-card"):
        cardrank.expand_range("AA", "omaha")


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        (" 0.285", 0.285),
        ("1e-05", 1e-5),
        ("2.5E-1", 0.25),
        ("12.5%", 0.125),
        (" 100%", 1),
        (f"0.{'3' * 40}", 1 / 3),
    ],
)
def test_weights(text, weight):
    assert weights(f"2d2c:{text},AhKh") == {"Ah Kh": 1, "2d 2c": weight}


def test_a_whole_export_in_a_cell_and_in_a_line(write):
    hands = cardrank.expand_range("random")["hand"].str.replace(" ", "")
    export = ",".join(f"{hand}: 0.285" for hand in hands) + ","
    table = pd.DataFrame({"hero": ["QsQh"] * 20, "villain": export, "board": "Jd8c3h2s7h"})
    assert cardrank.equity(table)["equity_1"].tolist() == pytest.approx([0.865151515] * 20)
    summary = cardrank.equity_file(write(f"QsQh | {export[:-1]} | Jd8c3h2s7h\n"))
    assert summary.pot_shares[0] == pytest.approx(0.865151515)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("JJ:0,55", "ambiguous"),
        ("AA,JJ: 0,5,KK", "ambiguous"),
        ("AA:1e999", "not a hand or a range"),
        ("AA:nan", "not a hand or a range"),
    ],
)
def test_bad_ranges(text, reason):
    with pytest.raises(HandError, match=reason):
        cardrank.equity([{"hand_1": "2c2d", "hand_2": text}])
    with pytest.raises(HandError, match=reason):
        cardrank.expand_range(text)


def test_a_space_makes_a_comma_plain():
    assert set(weights("JJ:0, 55")) == set(weights("55")) != set()
    assert len(weights("AA:1,99")) == 12


@pytest.mark.parametrize(("light", "heavy"), [("1e-18", "1"), ("1e-9", "1"), ("1e-300", "1e-150")])
def test_equal_ranges_have_equal_equities_however_uneven(light, heavy):
    text = f"random:{light},AsAh:{heavy}"
    found = cardrank.equity([{"hand_1": text, "hand_2": text, "board": "2c7d9hTs"}])
    assert found.loc[0, ["equity_1", "equity_2"]].tolist() == pytest.approx([0.5, 0.5], abs=1e-9)


def test_weights_too_far_apart_are_refused():
    text = "22:1e-300,AsAh"
    with pytest.raises(HandError, match="too far apart"):
        cardrank.equity([{"hand_1": text, "hand_2": text, "board": "3c7d9hTs"}])


@pytest.mark.parametrize("game", ["deuces-wild", "poker-jokers"])
def test_every_example_of_a_strength_is_legal_and_has_it(game):
    examples = cardrank.strength_table(game)["hand"].dropna()
    assert np.array_equal(cardrank.evaluate(examples, game)["strength"], examples.index)
    assert (7463 in examples.index) == (game == "poker-jokers")
    assert 7464 in examples.index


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
