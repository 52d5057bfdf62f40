"""A caller's table as one more input."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import Notes, UsageError
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.grids import Grid

Hands = pd.DataFrame | Iterable[Any]
"""A DataFrame or an Arrow table; or one column, as a Series, a list or an Arrow array."""


class FrameReader(Reader):
    """The other columns stay in `frame`, in their own types."""

    def __init__(self, hands: Hands, request: Request) -> None:
        self.frame = frame = _as_frame(hands)
        self.notes: Notes = {}
        names = [str(name) for name in frame.columns]
        head = [_as_arrow(frame.iloc[:SAMPLE_ROWS, at]) for at in range(len(names))]
        self.sample = Sample(names, [arrow.cell_texts(column) for column in head], request)
        self.grid = Grid(self.sample)

    def blocks(self, extent: range | None) -> Iterator[Callable[[], Block]]:
        columns = {at: _as_arrow(self.frame.iloc[:, at]) for at in self.grid.wanted}
        size = self.grid.request.block_bytes // 8

        def block(rows: slice) -> Block:
            return self.grid.block(
                {at: arrow.in_one_piece(each[rows]) for at, each in columns.items()}
            )

        for start in range(0, max(len(self.frame), 1), size):
            yield partial(block, slice(start, start + size))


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
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{','.join(map(_cell_text, value))}]"
    return "" if pd.isna(value) else arrow.as_text(value)
