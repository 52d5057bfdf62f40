"""Random rows as Arrow tables, for `cardrank deal` and for `cardrank.deal` alike."""

import pyarrow as pa

from cardrank.columnar.batches import Batch
from cardrank.engine.results import our_table
from cardrank.operations.operation import BID, BOARD, Field
from cardrank.rules.shuffling import Dealer

_FIELDS = [Field("hand", "cards"), BOARD, BID]
DEALT_KINDS = {field.name: field.kind for field in _FIELDS}


def dealt_table(dealer: Dealer, first_row: int) -> pa.Table:
    """The block that starts at this row: `hand`, then `board` and `bid` if the game has them."""
    deals, bids = dealer.deal(first_row)
    board = deals.board if dealer.game.has_board else None
    batch = Batch(hand=deals.hands).adding(board=board, bid=bids)
    return our_table(batch, _FIELDS, dealer.game, coerces=True)
