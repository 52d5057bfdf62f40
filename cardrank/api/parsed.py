"""A caller's table as card codes and bids, and the way back to a DataFrame."""

from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.engine.results import Columns, free_names
from cardrank.engine.threads import map_rows
from cardrank.errors import BadRow, HandError, UsageError, require_choice
from cardrank.layout.roles import find_roles
from cardrank.layout.samples import SAMPLE_ROWS, Sample
from cardrank.notation.cells import cell_texts, table_block
from cardrank.reading.blocks import Block, Request
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.deals import Deals

Hands = pd.DataFrame | Iterable[Any]
"""A DataFrame or an Arrow table; or one column, as a Series, a list or an Arrow array."""
Errors = Literal["raise", "coerce"]

_NULLABLE = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype()}


class Parsed:
    """`rows`, `deals` and `bids` are those of the good rows."""

    def __init__(
        self, hands: Hands, request: Request, errors: Errors, needs_bids: bool = False
    ) -> None:
        require_choice("errors", errors, get_args(Errors))
        self.game, self._coerces = request.game, errors == "coerce"
        self._frame = frame = _as_frame(hands)
        names = [str(name) for name in frame.columns]
        head = [_as_arrow(frame.iloc[:SAMPLE_ROWS, at]) for at in range(len(names))]
        sample = Sample(names, [cell_texts(column) for column in head])
        self._roles = roles = find_roles(sample, request)
        if needs_bids and roles.bid is None:
            raise sample.question("winnings need a bid for each hand: name the column with bid=")
        columns = {at: _as_arrow(frame.iloc[:, at]) for at in roles.used}

        def parse(rows: slice) -> tuple[Block, list[BadRow]]:
            cells = {at: arrow.in_one_piece(column[rows]) for at, column in columns.items()}
            block = table_block(cells, names, roles, request)
            bad_rows = [bad.shifted(rows.start, 0) for bad in block.bad_rows(None)]
            return block.take(block.good_rows()) if bad_rows else block, bad_rows

        blocks, found = zip(*map_rows(parse, len(frame)), strict=True)
        self._bad_rows = [bad for bad_rows in found for bad in bad_rows]
        if self._bad_rows and not self._coerces:
            raise HandError.listing(self._bad_rows)
        self._bad = np.array([bad.row - 1 for bad in self._bad_rows], np.int64)
        self.rows: Ints = np.delete(np.arange(1, len(frame) + 1), self._bad)
        self.deals = Deals.concatenate(
            [block.deals for block in blocks if len(block)] or [blocks[0].deals]
        )
        self.bids = None if roles.bid is None else np.concatenate([block.bids for block in blocks])

    def in_order(self, order: Ints) -> tuple[Ints, Deals, Ints | None]:
        bids = None if self.bids is None else look_up(self.bids, order)
        return look_up(self.rows, order), self.deals.take(order), bids

    def result(
        self, columns: Columns, order: Ints | None = None, with_others: bool = True
    ) -> pd.DataFrame:
        """Make a DataFrame of columns that have the good rows: as they came, or in `order`."""
        positions = self.rows - 1 if order is None else look_up(self.rows, order) - 1
        if self._coerces:
            positions = np.append(positions, self._bad)
            columns = with_bad_rows(columns, self._bad_rows)
            if order is None:
                as_they_came = np.argsort(positions)
                positions = positions[as_they_came]
                columns = {name: column.take(as_they_came) for name, column in columns.items()}
        kept = self._roles.others(self._frame.shape[1]) if with_others else []
        others = self._frame.iloc[:, kept]
        if order is not None:
            others = others.take(positions)
        result = to_frame(columns, self._coerces)
        if kept:
            renamed = others.set_axis(free_names(list(others.columns), columns), axis=1)
            result = pd.concat([result, renamed.reset_index(drop=True)], axis=1)
        result.index = others.index.copy()
        return result


def with_bad_rows(columns: Columns, bad_rows: list[BadRow]) -> Columns:
    """Append the bad rows. They have their `row`, an `error` and nulls."""
    good = len(next(iter(columns.values())))
    known = {
        "row": [bad.row for bad in bad_rows],
        "error": [str(bad) if bad.file else bad.reason for bad in bad_rows],
    }
    columns = columns | {"error": pa.nulls(good, pa.string())}
    return {
        name: pa.concat_arrays(
            [
                column,
                pa.array(known[name], column.type)
                if name in known
                else column.take(pa.nulls(len(bad_rows), pa.int64())),
            ]
        )
        for name, column in columns.items()
    }


def to_frame(columns: Columns, nullable: bool) -> pd.DataFrame:
    """Integers stay integers among nulls."""

    def convert(name: str, column: pa.Array) -> Any:
        may_be_null = nullable or column.null_count or name.startswith(("winner", "low_strength"))
        if pa.types.is_integer(column.type) and not may_be_null:
            return arrow.to_numpy(column).copy()
        series = column.to_pandas(types_mapper=_NULLABLE.get)
        return series.copy()  # What Arrow lends is read-only.

    return pd.DataFrame(
        {name: convert(name, column) for name, column in columns.items()}, copy=False
    )


def _as_frame(hands: Hands) -> pd.DataFrame:
    if isinstance(hands, pd.DataFrame):
        return hands
    if isinstance(hands, pd.Series):
        return hands.to_frame("hand")
    if hasattr(hands, "__arrow_c_stream__") and not isinstance(hands, pa.ChunkedArray):
        hands = pa.table(hands) if hasattr(hands, "columns") else pa.chunked_array(hands)
    if isinstance(hands, pa.Table):
        frame: pd.DataFrame = hands.to_pandas(types_mapper=pd.ArrowDtype)
        return frame
    if isinstance(hands, pa.Array | pa.ChunkedArray):
        return pd.DataFrame({"hand": pd.arrays.ArrowExtensionArray(hands)})
    if isinstance(hands, dict) or (isinstance(hands, np.ndarray) and hands.ndim == 2):
        return pd.DataFrame(hands)
    if isinstance(hands, str | bytes | PathLike) or not isinstance(hands, Iterable):
        raise UsageError(
            "hands is a DataFrame, a Series, a list or an Arrow array: "
            "put a single hand in a list, and read a file with read_hands"
        )
    rows = list(hands)
    if rows and isinstance(rows[0], dict):
        return pd.DataFrame(rows)
    if rows and isinstance(rows[0], tuple) and list(map(type, rows[0])) == [str, int]:
        return pd.DataFrame(rows, columns=["hand", "bid"])
    return pd.Series(rows, dtype=object).to_frame("hand")


def _as_arrow(column: "pd.Series[Any]") -> pa.Array | pa.ChunkedArray:
    """Objects of mixed types become text, rather than be coerced to the first one's type."""
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        with suppress(pa.ArrowException, UnicodeError, TypeError):
            return pa.array(column, from_pandas=True)
    return arrow.from_strings(map(_cell_text, column))


def _cell_text(value: Any) -> str:
    """Lists are joined as Arrow's are: by spaces, or by bars if their items are lists too."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | np.ndarray):
        nested = any(isinstance(item, list | tuple | np.ndarray) for item in value)
        return f"[{('|' if nested else ' ').join(map(_cell_text, value))}]"
    return "" if pd.isna(value) else arrow.as_text(value)
