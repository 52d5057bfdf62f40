"""Random rows as Arrow tables, for `cardrank deal` and for `cardrank.deal` alike."""

from collections.abc import Iterator

import pyarrow as pa

from cardrank.engine.result_columns import ResultColumns
from cardrank.engine.threads import Threads
from cardrank.operations.operation import BID_FIELD, Field, board_fields
from cardrank.rules.dealer import Dealer


def dealt_columns(dealer: Dealer) -> ResultColumns:
    board = board_fields(dealer.game)
    bid = [BID_FIELD] if dealer.has_bids else []
    return ResultColumns([Field("hand", "cards"), *board, *bid], dealer.game, all_nullable=True)


def dealt_tables(dealer: Dealer, threads: Threads) -> Iterator[pa.Table]:
    columns = dealt_columns(dealer)

    def table(first_row: int) -> pa.Table:
        deals, bids = dealer.deal(first_row)
        return columns.table({"hand": deals.hands, "board": deals.board, "bid": bids})

    return threads.map(table, dealer.blocks())
