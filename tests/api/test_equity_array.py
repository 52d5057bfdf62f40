"""Equity of card codes: the same numbers as of text, and the same refusals as `strength`."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cardrank
from cardrank import NO_CARD, HandError, UsageError


def dealt(game, rows, *sizes):
    deck = np.tile(cardrank.GAMES[game].deck, (rows, 1))
    return np.hsplit(np.random.default_rng(0).permuted(deck, axis=1), np.cumsum(sizes))[:-1]


@pytest.mark.parametrize(
    ("game", "rows", "seats", "size", "on_board", "options"),
    [
        ("holdem", 150_000, 2, 2, 3, {}),
        ("holdem", 5, 3, 2, 0, {}),
        ("holdem", 30, 1, 2, 4, {"opponents": 1}),
        ("holdem", 30, 2, 2, 3, {"opponents": 2, "samples": 200, "seed": 7}),
        ("omaha-hi-lo", 30, 3, 5, 4, {}),
        ("short-deck", 30, 2, 2, 5, {}),
        ("poker", 5, 2, 6, 0, {"seat_size": 7}),
    ],
)
def test_codes_give_what_text_gives(game, rows, seats, size, on_board, options):
    *hands, board, dead = dealt(game, rows, *[size] * seats, on_board, 2)
    columns = {f"hand_{seat}": hand for seat, hand in enumerate(hands, 1)} | {"dead": dead}
    columns |= {"board": board} if on_board else {}
    table = pd.DataFrame({name: cardrank.decode(cards, game) for name, cards in columns.items()})
    expected = cardrank.equity(table, game, **options).filter(like="equity").to_numpy()
    found = cardrank.equity_array(np.stack(hands, axis=1), game, board, dead, **options)
    assert found.dtype == np.float64
    assert np.array_equal(found, expected)


def test_shared_boards_padding_and_empty_seats():
    ace_king, queens, empty = [51, 47], [41, 42], [NO_CARD] * 2
    hands = [[ace_king, queens, empty], [queens, empty, ace_king]]
    found = cardrank.equity_array(hands, board=[3, 23, 29, NO_CARD], dead=[])
    assert np.array_equal(found * 990, [[536, 454, np.nan], [454, np.nan, 536]], equal_nan=True)
    assert cardrank.equity_array([ace_king], board=[3, 23, 29], opponents=1).shape == (1, 2)
    assert cardrank.equity_array(np.empty((0, 3, 2), int)).shape == (0, 3)


@pytest.mark.parametrize(
    ("hands", "options", "reason"),
    [
        ([[[0, 1], [2, 1]]], {}, "2d is dealt twice"),
        ([[[0, 1], [2, 259]]], {}, "259 is not a card code"),
        ([[[0, 1], [61, 61]]], {}, "61 is not a card code"),
        ([[[0, 1], [2, 3]]], {"dead": [3]}, "counting the dead cards"),
        ([[[0, 1], [2, 3]]], {"board": [-1, 8, 9]}, "-1 is not a card code"),
        ([[[0, 1], [2, 3]]], {"board": [8, 9]}, "2 board cards"),
        ([[[0.0, 1.0], [2.0, 3.0]]], {}, "integer card codes"),
        ([[0, 1]], {}, "opponents=1"),
        ([[50, 46, 2, 22, 29, 10]], {"opponents": 1}, "seat 1 has 6 cards"),
        ([[0, 1]], {"opponents": 3}, "samples"),
        (np.arange(22).reshape(1, 11, 2), {}, "more than 10 seats"),
    ],
)
def test_bad_rows(hands, options, reason):
    with pytest.raises(HandError, match=reason):
        cardrank.equity_array(hands, **options)


def test_boards_must_match_the_rows():
    with pytest.raises(UsageError, match="hands has 1 rows, but board has 2"):
        cardrank.equity_array([[[0, 1], [2, 3]]], board=[[8, 9, 10]] * 2)


def test_it_loads_only_numpy():
    program = (
        "import sys, cardrank; cardrank.equity_array([[[0, 1], [2, 3]]] * 2, board=[8, 9, 10]); "
        "print({'pandas', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
