"""The numpy API for equity: card codes in, each seat's equity out."""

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
from cardrank.rules.cards import NO_CARD, Floats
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
    seats = list(codes.transpose(1, 0, 2))
    boards = for_each_row(board, "board", len(codes), of="hands")
    dead_cards = for_each_row(dead, "dead", len(codes), of="hands")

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

    result = np.empty((len(codes), len(seats) + operation.shape.opponents))

    def fill(rows: slice) -> None:
        found = operation.evaluate(batch.take(rows))
        result[rows] = np.where(found[HANDS][:, :, 0] == NO_CARD, np.nan, found[EQUITY])

    edges = edges_of_even_work(operation.cost(batch)) if len(codes) > 1 else range(len(codes) + 1)
    blocks = [slice(*pair) for pair in pairwise(edges)]
    with Threads(None if len(blocks) > 1 else 1) as threads:
        list(threads.map(fill, blocks))
    return result
