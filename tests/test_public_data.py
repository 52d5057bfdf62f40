"""Other people's files, with their own answers. These skip where the files are absent."""

import json

import pandas as pd
import pytest

import cardrank


@pytest.mark.parametrize(
    "name", ["p054_poker.txt", "p054_bom_crlf_header.csv", "p054_trailing_commas.txt"]
)
def test_project_euler_54(public, name):
    summary = cardrank.showdown_file(public / name)
    assert (summary.wins, summary.ties) == ([376, 624], 0)
    assert (
        cardrank.showdown(cardrank.read_hands(public / name, "poker"))["winner"] == 1
    ).sum() == 376


def test_uci_poker_hands(public):
    hands = cardrank.read_hands(public / "poker-hand-training-true.data", "poker")
    assert len(hands) == 25_010
    assert (cardrank.evaluate(hands)["category"].cat.codes == hands["class"].astype(int)).all()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("phevaluator_seven.csv", {"game": "poker"}),
        ("phevaluator_seven.csv", {"game": "holdem"}),
        ("phevaluator_omaha.csv", {"game": "omaha", "board": [f"card_{n}" for n in range(1, 6)]}),
    ],
)
def test_phevaluator(public, name, options, tmp_path):
    cardrank.score_file(public / name, output=tmp_path / "out.parquet", **options)
    result = pd.read_parquet(tmp_path / "out.parquet")
    assert len(result) >= 1000
    assert (result["strength"] == 7463 - result["rank_input"].astype(int)).all()


def test_pluribus(public, tmp_path):
    output = tmp_path / "out.parquet"
    summary = cardrank.showdown_file(public / "pluribus_showdowns.csv", "holdem", output=output)
    assert (summary.deals, summary.ties) == (1673, 85)
    result = pd.read_parquet(output)
    for shares, winners in zip(result.filter(like="share_").values, result["winners"], strict=True):
        assert [str(seat) for seat, share in enumerate(shares) if share > 0] == winners.split()


def test_exercism(public):
    cases = json.loads((public / "exercism_poker.json").read_text())["cases"]
    assert len(cases) > 30
    for case in cases:
        hands = pd.Series(case["input"]["hands"])
        strengths = cardrank.evaluate(hands)["strength"]
        assert hands[strengths == strengths.max()].tolist() == case["expected"]
