"""`odds_array`, and the messages that lead to it."""

import numpy as np
import pandas as pd
import pytest

import cardrank


@pytest.mark.parametrize("game", ["holdem", "omaha", "razz", "badugi"])
def test_it_gives_what_odds_does(game):
    deals = cardrank.deal(50, game, seed=1)
    if "board" in deals:
        deals["board"] = [board[: 8 + 3 * (row % 3)] for row, board in enumerate(deals["board"])]
        hands, boards = (cardrank.encode(deals[name].tolist(), game) for name in ("hand", "board"))
    else:
        hands, boards = cardrank.encode(deals, game)[:, :-1], None
        deals["hand"] = deals["hand"].str[:-3]
    found = cardrank.odds_array(hands, game, board=boards)
    categories = list(cardrank.GAMES[game].order)[:: -1 if game == "razz" else 1]
    assert found.dtype == np.float64
    assert (found == cardrank.odds(deals, game)[categories].to_numpy()).all()


def test_dead_cards_no_rows_and_bad_rows():
    flush = cardrank.odds_array([[50, 46]], board=[2, 22, 29, 4], dead=[6, 10])[0, 5]
    assert flush == 7 / 44
    assert cardrank.odds_array(np.empty((0, 2), int)).shape == (0, 10)
    with pytest.raises(cardrank.HandError, match=r"row 2.*Ah is dealt twice"):
        cardrank.odds_array([[50, 46], [50, 50]])


@pytest.mark.parametrize("function", [cardrank.odds, cardrank.equity])
@pytest.mark.parametrize(
    "hands", [np.array([[50, 46]]), ["AhKh"], pd.DataFrame({"hand": ["AhKh"]})]
)
@pytest.mark.parametrize("board", [[2, 22, 29], np.array([2, 22, 29]), np.array([[0, 1, 2]])])
def test_card_codes_as_a_board_name_the_array_functions(function, hands, board):
    with pytest.raises(cardrank.UsageError, match=r"equity_array or cardrank\.odds_array"):
        function(hands, board=board)


def test_numbers_still_name_columns():
    table = pd.DataFrame([["Ah", "Kh", "2h", "7h", "9d"]])
    assert cardrank.odds(table, hand=[0, 1], board=[2, 3, 4])["run_outs"][0] == 1081


def test_padding_of_minus_one_names_no_card():
    with pytest.raises(cardrank.HandError, match="NO_CARD"):
        cardrank.odds_array([[50, 46]], board=[2, 22, 29, -1, -1])
    with pytest.raises(cardrank.HandError, match="NO_CARD"):
        cardrank.evaluate(
            np.array([[50, 46, 2, 22, 29, -1], [50, 46, 2, 22, 29, 0]]), notation="ids"
        )


@pytest.mark.parametrize("step", [1, -1])
def test_a_column_of_codes_that_is_mostly_padding_is_still_read(step):
    def hands(padding):
        return np.array([[50, 46, 2, 22, 29, padding]] * 200 + [[50, 46, 2, 22, 29, 51]])[::step]

    found = cardrank.evaluate(hands(cardrank.NO_CARD), notation="ids")["category"]
    assert (found == "one pair").sum() == 1
    with pytest.raises(cardrank.HandError, match="NO_CARD"):
        cardrank.evaluate(hands(-1), notation="ids")
