"""Random rows as Arrow tables, for `cardrank deal` and for `cardrank.deal` alike."""

from collections.abc import Iterator

import pyarrow as pa

from cardrank.columnar.result_fields import BID, BOARD, HAND
from cardrank.engine.result_columns import ResultColumns
from cardrank.engine.threads import Threads
from cardrank.rules.dealer import Dealer


def dealt_columns(dealer: Dealer) -> ResultColumns:
    board = [BOARD] if dealer.game.has_board else []
    bid = [BID] if dealer.has_bids else []
    return ResultColumns([HAND, *board, *bid], dealer.game, all_nullable=True)


def dealt_tables(dealer: Dealer, threads: Threads) -> Iterator[pa.Table]:
    columns = dealt_columns(dealer)

    def table(first_row: int) -> pa.Table:
        deals, bids = dealer.deal(first_row)
        return columns.table({"hand": deals.hands, "board": deals.board, "bid": bids})

    return threads.map(table, dealer.blocks())
