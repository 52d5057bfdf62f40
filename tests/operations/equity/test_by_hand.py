"""The equity of each hand of a range, its table of classes and its grid."""

import json
from dataclasses import replace
from itertools import combinations, product
from math import prod

import numpy as np
import oracle
import pytest

import cardrank
from cardrank.api.grid_plot import grid_figure
from cardrank.operations.equity.by_hand import ClassEquity


def weighted_hands(text, game):
    listed = cardrank.expand_range(text, game)
    return [
        (hand.split(), weight)
        for hand, weight in zip(listed["hand"], listed["weight"], strict=True)
    ]


def brute_force(ranges, board, dead, game):
    """For each hand of the first range, the weight of its deals and its equity."""
    board, dead, sums = board.split(), dead.split(), {}
    deck = oracle.DECK[16 if game == "short-deck" else 0 :]
    for pairing in product(*(weighted_hands(text, game) for text in ranges)):
        seats, weights = zip(*pairing, strict=True)
        taken = [*board, *dead, *(card for seat in seats for card in seat)]
        if len(set(taken)) == len(taken):
            for more in combinations([card for card in deck if card not in taken], 5 - len(board)):
                share = oracle.shares(seats, [*board, *more], game)[0]
                key = " ".join(seats[0])
                sums[key] = sums.get(key, 0) + prod(weights) * np.array([1, float(share)])
    total = sum(weight for weight, _ in sums.values())
    return {hand: (weight / total, won / weight) for hand, (weight, won) in sums.items()}


@pytest.mark.parametrize(
    ("ranges", "board", "dead", "game"),
    [
        (["QQ+ AKs@50 76s", "AsKs"], "Kd 7s 2c 9s", "", "holdem"),
        (["15%", "77+ ATs+ [25]KQs AJo+[/25]"], "Kd 7s 2c 9s Ts", "Ah", "holdem"),
        (["AA,AKs", "AsAh,AsAd,KK:1e-9"], "Kd 7s 2c 9s Ts", "", "holdem"),
        (["30%", "AsAh,AsAd,AsAc,AsKs,AsQs,AsJs"], "Kd 7s 2c 9s Ts", "", "holdem"),
        (["JJ,AQs:0.3", "AKs,QQ", "AhQh,TT"], "Qd 7s 2c 9s", "", "holdem"),
        (["AhKh", "QQ,76s"], "Kd 7s 2c 9s", "", "holdem"),
        (["random", "AhKh"], "Kd 7s 2c 9s Ts", "2d 3d", "holdem"),
        (["AKs,77", "random"], "Kd 7s 2c 9s Ts", "", "holdem"),
        (["TT+,A9s+", "KQs,88"], "Kd 7s 6c 9s", "", "short-deck"),
    ],
)
def test_against_brute_force(ranges, board, dead, game):
    found = cardrank.equity_by_hand(ranges[0], ranges[1:], game, board=board, dead=dead)
    expected = brute_force(ranges, board, dead, game)
    assert found["hand"].tolist() == list(expected)
    assert found[["weight", "equity"]].to_numpy() == pytest.approx(
        np.array([*expected.values()]), rel=1e-9
    )


@pytest.mark.parametrize("board", ["Kd7s2c", "Ah9h4h2c"])
def test_against_xiapl(board):
    simulation = pytest.importorskip("xiapl.simulation")
    from xiapl.card import Card
    from xiapl.range import Range

    def mask(cards):
        return sum(1 << Card.from_string(cards[at : at + 2]).id for at in range(0, len(cards), 2))

    ranges = "55+,A5s+,K9s+,QJs,A9o+,KJo+", "77+,ATs+,KQs,AJo+"
    theirs = simulation.calculate_range_equity(
        *map(Range.from_string, ranges), mask(board), simulation.SimulationOptions.exact()
    )
    ours = cardrank.equity_by_hand("15%", ranges[1], board=board)
    by_mask = {
        mask(hand.replace(" ", "")): equity
        for hand, equity in zip(ours["hand"], ours["equity"], strict=True)
    }
    assert by_mask == pytest.approx({each.combo_mask: each.equity for each in theirs.hero})
    assert ours["weight"] @ ours["equity"] == pytest.approx(theirs.hero_aggregate_equity)


@pytest.mark.parametrize(
    ("seats", "board", "game"),
    [
        (["QQ+,AK", "JJ,AQs"], "", "holdem"),
        (["40%", "25%"], "Kd7s2c", "holdem"),
        (["10%", "random", "AhKh"], "Kd7s2c3d", "holdem"),
        (["10%", "A2s,A3s"], "Kd7s4c3d", replace(cardrank.GAMES["holdem"], low_qualifier="8")),
        (["10%", "20%"], "Kd7s2c3d", replace(cardrank.GAMES["holdem"], wild="2")),
    ],
)
def test_the_hands_add_up_to_the_range(seats, board, game):
    found = cardrank.equity_by_hand(seats[0], seats[1:], game, board=board)
    table = {f"hand_{at}": [seat] for at, seat in enumerate(seats, 1)} | {"board": [board]}
    assert found["weight"].sum() == pytest.approx(1)
    assert found["weight"] @ found["equity"] == pytest.approx(
        cardrank.equity(table, game)["equity_1"][0]
    )


def test_samples():
    arguments = "QQ+,AKs,72o:0.001", ["JJ+,AK", "10%"]
    exact = cardrank.equity_by_hand(*arguments, board="Kd7s2c")
    found = cardrank.equity_by_hand(*arguments, board="Kd7s2c", samples=60_000, seed=1)
    assert found["hand"].equals(exact["hand"])
    assert ((found["equity"] - exact["equity"]).abs() < 5 * found["std_error"]).all()
    assert found["weight"].to_numpy() == pytest.approx(exact["weight"].to_numpy(), rel=0.15)
    assert found.equals(cardrank.equity_by_hand(*arguments, board="Kd7s2c", samples=60_000, seed=1))


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (("AA", "AA,AsAh", "omaha"), {}, "ranges are not read in omaha"),
        (("AA", []), {}, "against must be 1 to 9"),
        (("AA", "KK"), {"board": [1, 2, 3]}, "board is text"),
        (("AA", "KK"), {"board": "AsAhAd"}, "no hand of the range AA is left"),
        (("AA", ["AA", "AA"]), {}, "no hand of a range is left"),
        (("", ["AA", "KK"]), {}, "the range is empty"),
        (("AA", "KX"), {}, "KX is not a hand or a range"),
        (("50%", ["50%", "50%"]), {}, "past the limit of work: estimate it with samples="),
        (("AhKh", "QsQd", "holdem-with-jokers"), {}, "takes no ranges"),
    ],
)
def test_refusals(arguments, keywords, message):
    with_jokers = replace(cardrank.GAMES["holdem"], jokers=1)
    arguments = [with_jokers if each == "holdem-with-jokers" else each for each in arguments]
    with pytest.raises(ValueError, match=message):
        cardrank.equity_by_hand(*arguments, **keywords)


def test_compare_prints_the_classes_of_the_first_range(cli, tmp_path):
    words = ["compare", "JcTc", "QQ+ AKs", "--board", "Qd9c2s", "--by-hand"]
    found = json.loads(cli(*words, "--json", "--plot", tmp_path / "grid.svg").out)
    classes = found["by_hand"]
    assert {each["class"]: each["hands"] for each in classes} == {
        "QQ": 3,
        "AA": 6,
        "KK": 6,
        "AKs": 4,
    }
    assert classes == sorted(classes, key=lambda each: -each["equity"])
    mean = sum(each["weight"] * each["equity"] for each in classes)
    assert mean == pytest.approx(found["seats"][1]["equity"])
    assert "QQ+ AKs vs JcTc" in (tmp_path / "grid.svg").read_text()
    assert cli(*words).out.splitlines()[-5].split() == ["class", "hands", "weight", "equity"]
    for without_a_range in (
        ["AhKh", "QsQd"],
        ["AhKh"],
        ["random", "random", "--game", "badugi", "--samples", 9],
    ):
        assert "show a range" in cli("compare", *without_a_range, "--by-hand").err


def test_where_a_class_stands_in_the_grid():
    classes = [ClassEquity(name, 1, 0.25, 0.5) for name in ("AA", "AQs", "AQo", "32o")]
    axes = grid_figure(classes, ["a", "b"], []).axes[0]
    cells = {text.get_text(): tuple(map(int, text.get_position())) for text in axes.texts}
    assert len(axes.texts) == 8 and "50.0%" in cells and axes.yaxis_inverted()
    assert [cells[name] for name, *_ in classes] == [(0, 0), (2, 0), (0, 2), (11, 12)]
