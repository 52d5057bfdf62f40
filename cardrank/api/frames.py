"""The pandas API: a table in, a table out. Nothing here changes its argument."""

from typing import get_args

import numpy as np
import pandas as pd

from cardrank.api.loading import read_hands
from cardrank.api.parsed import Errors, Hands, Parsed
from cardrank.engine.results import (
    bid_times_rank,
    evaluation_columns,
    score_columns,
    showdown_columns,
)
from cardrank.errors import require_choice
from cardrank.evaluator.classify import classify, weakest_first
from cardrank.evaluator.search import natural_five, strengths
from cardrank.operations.ranking import Ties, ranks_in_order, total_of
from cardrank.reading.blocks import ColumnNames, Notation, Request
from cardrank.rules.cards import Cards
from cardrank.rules.deals import side_by_side
from cardrank.rules.games import Game, find_seat_size

__all__ = ["encode", "evaluate", "rank", "read_hands", "showdown", "total_winnings"]


def rank(
    hands: Hands,
    game: str | Game = "camel",
    *,
    ties: Ties = "first",
    hand: ColumnNames = None,
    board: ColumnNames = None,
    bid: str | int | None = None,
    notation: Notation = "auto",
    best_five: bool = False,
    errors: Errors = "raise",
) -> pd.DataFrame:
    """A new DataFrame in rank order, weakest first, with the index labels kept.

    A bad row raises HandError. With `errors="coerce"` it comes last, with nulls and an `error`.
    """
    require_choice("ties", ties, get_args(Ties))

    # 1. The DataFrame becomes an integer card matrix.
    table = Parsed(hands, Request.of(game, hand, board, bid, notation), errors)
    game, strength = table.game, strengths(table.deals, table.game)
    cards = natural_five(table.deals, strength, game)

    # 2. bincount and sort over its rows give each hand's type and tie-breakers.
    category, tiebreakers = classify(cards, game)

    # 3. A lexsort on (type, card 1 .. card 5) orders the hands.
    order = weakest_first(category, tiebreakers, game)
    rows, deals, bids = table.in_order(order)
    strength = strength[order]

    # 4. A hand's place in that order is its rank.
    ranks = ranks_in_order(strength, ties)

    # 5. It wins its bid times its rank.
    winnings = None if bids is None else bid_times_rank(bids, ranks, rows, deals, game)

    columns = score_columns(rows, deals, bids, strength, ranks, winnings, game, best_five)
    return table.result(columns, order)


def total_winnings(
    hands: Hands,
    game: str | Game = "camel",
    *,
    ties: Ties = "first",
    hand: ColumnNames = None,
    board: ColumnNames = None,
    bid: str | int | None = None,
    notation: Notation = "auto",
    errors: Errors = "raise",
) -> int:
    """The sum of bid * rank, exact at any size. `errors="coerce"` leaves bad rows out.

    >>> total_winnings(pd.DataFrame({"hand": ["KK677", "32T3K"], "bid": [28, 765]}))
    821
    """
    require_choice("ties", ties, get_args(Ties))
    table = Parsed(hands, Request.of(game, hand, board, bid, notation), errors, needs_bids=True)
    assert table.bids is not None
    return total_of(strengths(table.deals, table.game), table.bids, ties)


def evaluate(
    hands: Hands,
    game: str | Game = "poker",
    *,
    hand: ColumnNames = None,
    board: ColumnNames = None,
    notation: Notation = "auto",
    best_five: bool = False,
    errors: Errors = "raise",
) -> pd.DataFrame:
    """Each hand's `category` and `strength`, on the same index.

    >>> evaluate(["Ah Kh Qh Jh Th"])
          category  strength
    0  royal flush      7462
    """
    request = Request.of(game, hand, board, None, notation)._replace(reads_bids=False)
    table = Parsed(hands, request, errors)
    found = strengths(table.deals, table.game)
    columns = evaluation_columns(table.deals, found, table.game, best_five)
    return table.result(columns, with_others=False)


def showdown(
    deals: Hands,
    game: str | Game = "poker",
    *,
    seat_size: int | None = None,
    hand: ColumnNames = None,
    board: ColumnNames = None,
    notation: Notation = "auto",
    best_five: bool = False,
    errors: Errors = "raise",
) -> pd.DataFrame:
    """Each seat's hand and share of the pot, and the `winner`, on the same index."""
    request = Request.of(game, hand, board, None, notation)
    size = find_seat_size(request.game, seat_size)
    table = Parsed(deals, request.for_showdown(size), errors)
    seats = table.deals.hands.shape[1] // size if len(table.rows) else 2
    return table.result(
        showdown_columns(table.rows, table.deals, table.game, size, seats, best_five)
    )


def encode(
    hands: Hands,
    game: str | Game = "poker",
    *,
    hand: ColumnNames = None,
    notation: Notation = "auto",
) -> Cards:
    """A uint8 matrix of card codes, a hand a row. Short rows end in NO_CARD.

    In a game with a board, encode the hole cards and the boards separately, for `strength`.

    >>> encode(["Ah Kd Tc 5s 5d"]).tolist()
    [[50, 45, 32, 15, 13]]
    """
    request = Request.of(game, hand, None, None, notation)
    request = request._replace(reads_bids=False, whole_hands=not request.game.has_board)
    return np.ascontiguousarray(side_by_side(Parsed(hands, request, "raise").deals))
