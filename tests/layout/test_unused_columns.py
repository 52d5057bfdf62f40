"""Cards in a column without a role stop the job only if the row has room for them."""

import pandas as pd
import pytest

import cardrank


def test_an_unused_column_of_card_codes():
    spots = pd.DataFrame({"hand": ["50 46"], "public": ["2 22 29"]})
    with pytest.raises(cardrank.HandError, match="board='public'"):
        cardrank.equity(spots, notation="ids", opponents=1)


@pytest.mark.parametrize("empty_rows", [0, 70])
@pytest.mark.parametrize(
    ("function", "columns", "other", "stops"),
    [
        (cardrank.evaluate, {"hand": "Ah Kh", "board": "2h 7h 9d"}, "Qs Qd", False),
        (cardrank.evaluate, {"hand": "Ah Kh", "board": "2h 7h 9d"}, "JC", False),
        (cardrank.evaluate, {"hand": "Ah Kh", "flop": "2h 7h 9d"}, "3c", True),
        (cardrank.odds, {"hand": "Ah Kh"}, "2h 7h 9d", True),
        (cardrank.odds, {"hand": "Ah Kh"}, "JC", False),
        (cardrank.odds, {"hand": "Ah Kh"}, "AKs", False),
        (cardrank.showdown, {"seats": "AhKh QsQd", "board": "2h7h9d3c4c"}, "8c 8d", True),
        (cardrank.showdown, {"seats": "AhKh QsQd", "board": "2h7h9d3c4c"}, "Qd Qs", False),
        (cardrank.showdown, {"seats": "AhKh QsQd", "board": "2h7h9d3c4c"}, "JC", False),
    ],
)
def test_an_unused_column_of_cards(function, columns, other, stops, empty_rows):
    hands = pd.DataFrame(columns | {"x": [None] * empty_rows + [other]})
    expected = function(hands.drop(columns="x"), "holdem")
    if stops:
        with pytest.raises(cardrank.HandError, match=r"\bx\b.*(hand|board)="):
            function(hands, "holdem")
    else:
        pd.testing.assert_frame_equal(function(hands, "holdem")[expected.columns], expected)
