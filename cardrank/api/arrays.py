"""The numpy API for equity and odds: card codes in, chances out."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from cardrank.api.matrices import as_cards, as_matrix, for_each_row, require_no_faults
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, DEAD, HANDS
from cardrank.engine.stages import edges_of_even_work
from cardrank.engine.threads import Threads
from cardrank.errors import Faults
from cardrank.operations.equity.operation import EQUITY, Equity
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.odds import Odds
from cardrank.rules.cards import NO_CARD, Floats, Ints
from cardrank.rules.choosing import GameLike, find_game


def equity_array(
    hands: ArrayLike,
    game: GameLike = "holdem",
    board: ArrayLike | None = None,
    dead: ArrayLike | None = None,
    opponents: int = 0,
    samples: int | None = None,
    seed: int = 0,
    *,
    seat_size: int | None = None,
) -> Floats:
    """The equity of each seat, by row and seat, from card codes by row, seat and card.

    `hands` may lack the axis of seats, if it has only one. `board` and `dead` have a row for each
    spot, or one that all share. The `opponents` follow a row's last seat, and an empty seat is NaN.
    Bad rows raise HandError.

    >>> equity_array([[[51, 47], [41, 42]]], board=[3, 23, 29]).round(4).tolist()
    [[0.5414, 0.4586]]
    """
    operation = Equity(
        HandColumns(find_game(game)), seat_size, samples=samples, seed=seed, opponents=opponents
    )
    codes = as_matrix(hands, "hands", by_seat=True)

    def equities(found: Batch) -> Floats:
        return np.where(found[HANDS][:, :, 0] == NO_CARD, np.nan, found[EQUITY])

    seats = codes.shape[1] + operation.shape.opponents
    return _answers(operation, _legal_rows(operation, codes, board, dead), equities, width=seats)


def odds_array(
    hands: ArrayLike,
    game: GameLike = "holdem",
    board: ArrayLike | None = None,
    dead: ArrayLike | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
    seat_size: int | None = None,
) -> Floats:
    """The chance of each category, by row and category, weakest first, from a hand in each row.

    The arguments are as for `equity_array`. The categories are the index of `census(game)`.

    >>> odds_array([[50, 46]], board=[2, 22, 29]).round(2).tolist()
    [[0.23, 0.33, 0.07, 0.01, 0.0, 0.35, 0.0, 0.0, 0.0, 0.0]]
    """
    operation = Odds(HandColumns(find_game(game)), seat_size, samples=samples, seed=seed)
    codes = as_matrix(as_matrix(hands, "hands"), "hands", by_seat=True)
    rows = _legal_rows(operation, codes, board, dead)
    return _answers(operation, rows, operation.chances, width=len(operation.categories))


def _legal_rows(
    operation: Equity | Odds, hands: Ints, board: ArrayLike | None, dead: ArrayLike | None
) -> Batch:
    """`hands` is by row, seat and card. Bad rows raise HandError."""
    seats = list(hands.transpose(1, 0, 2))
    boards = for_each_row(board, "board", len(hands), of="hands")
    dead_cards = for_each_row(dead, "dead", len(hands), of="hands")

    bad_codes: Faults = {}
    by_seat_and_card = np.array([as_cards(seat, bad_codes).T for seat in seats])
    batch = Batch(
        {
            HANDS: by_seat_and_card.transpose(2, 0, 1),
            BOARD: as_cards(boards, bad_codes),
            DEAD: as_cards(dead_cards, bad_codes),
        }
    )
    require_no_faults(operation.faults(batch, bad_codes), *seats, boards, dead_cards)
    return batch


def _answers(
    operation: Equity | Odds, batch: Batch, answer: Callable[[Batch], Floats], width: int
) -> Floats:
    """Evaluate the rows on threads, and gather the `answer` of each block."""
    count = batch.length
    result = np.empty((count, width))

    def fill(rows: slice) -> None:
        result[rows] = answer(operation.evaluate(batch.take(rows)))

    edges = edges_of_even_work(operation.cost(batch)) if count > 1 else range(count + 1)
    blocks = [slice(*pair) for pair in pairwise(edges)]
    with Threads(None if len(blocks) > 1 else 1) as threads:
        list(threads.map(fill, blocks))
    return result
