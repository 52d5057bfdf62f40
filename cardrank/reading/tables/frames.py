"""A caller's table as one more input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import UsageError, option
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample, count_cards_in
from cardrank.notation.bids import looks_numeric
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.games import GAMES
from cardrank.rules.row_shape import RowShape

Hands = pd.DataFrame | Iterable[Any]
"""A DataFrame or an Arrow table; or one column, as a Series, a list or an Arrow array."""


class FrameReader(Reader):
    """The other columns stay in `frame`, in their own types."""

    def __init__(self, hands: Hands, request: Request) -> None:
        self.frame = frame = _as_frame(hands, request)
        names = [str(name) for name in frame.columns]
        head = [_as_arrow(frame.iloc[:SAMPLE_ROWS, at]) for at in range(len(names))]
        self.sample = Sample(names, [arrow.cell_texts(column) for column in head], request)
        _require_the_right_game(self.sample)
        self.grid = TableParser(self.sample)
        self.notes = self.grid.notes

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        columns = {at: _as_arrow(self.frame.iloc[:, at]) for at in self.grid.wanted}
        size = self.grid.request.block_bytes // 8

        def block(rows: slice) -> Block:
            return self.grid.read_arrow(
                {at: arrow.in_one_piece(each[rows]) for at, each in columns.items()}
            )

        for start in range(0, max(len(self.frame), 1), size):
            yield partial(block, slice(start, start + size))


def _require_the_right_game(sample: Sample) -> None:
    """`rank` plays Camel Cards by default. If it was given poker hands, say that first."""
    game = sample.request.game
    if game.suited or sample.holds_hands():
        return
    as_poker = sample.request._replace(shape=RowShape.of_hand(GAMES["poker"]))
    if sample._replace(request=as_poker).holds_hands():
        raise sample.error(
            f"these cards have suits, but those of {game.name} have none: name the game, "
            f"as in {option('game', 'poker')} or {option('game', 'holdem')}"
        )


def _as_frame(hands: Hands, request: Request) -> pd.DataFrame:
    if isinstance(hands, pd.DataFrame):
        return hands
    if isinstance(hands, pd.Series):
        return hands.to_frame("hand")
    if hasattr(hands, "__arrow_c_stream__") or hasattr(hands, "__arrow_c_array__"):
        try:
            return _from_arrow(hands)
        except pa.ArrowException as error:
            raise UsageError(f"Arrow cannot carry {_column_at_fault(hands)}: {error}") from None
    if hasattr(hands, "collect_schema"):
        raise UsageError("a Polars LazyFrame has no rows yet: call .collect() on it first")
    if isinstance(hands, dict) or (
        isinstance(hands, np.ndarray) and (hands.ndim == 2 or hands.dtype.names)
    ):
        return pd.DataFrame(hands)
    if isinstance(hands, str | bytes | PathLike) or not isinstance(hands, Iterable):
        raise UsageError(
            "hands is a DataFrame, a Series, a list or an Arrow array: "
            "put a single hand in a list, and read a file with read_hands"
        )
    rows = list(hands)
    if rows and (isinstance(rows[0], dict) or hasattr(rows[0], "_fields")):
        return pd.DataFrame(rows)
    if rows and isinstance(rows[0], tuple) and list(map(type, rows[0])) == [str, int]:
        return pd.DataFrame(rows, columns=["hand", "bid"])
    if rows and isinstance(rows[0], list | tuple) and _is_a_row(rows[0], request):
        return pd.DataFrame(rows)
    return pd.Series(rows, dtype=object).to_frame("hand")


def _is_a_row(items: Sequence[Any], request: Request) -> bool:
    """A whole hand beside something else, as in `["32T3K", 765]`, is no list of cards."""
    texts = [text for text in map(_cell_text, items) if text]
    counts = [count_cards_in(text, request) for text in texts]
    has_number = any(map(looks_numeric, texts)) and not request.style.ids
    has_other = has_number or not (all(counts) or request.game.has_board)  # As `mucked` is not.
    return max(counts, default=0) >= request.fewest_cards and has_other


def _from_arrow(given: Any) -> pd.DataFrame:
    """A stream of structs is a table, and any other is a column."""
    if not isinstance(given, pa.Table):
        whole = pa.chunked_array(
            given if hasattr(given, "__arrow_c_stream__") else [pa.array(given)]
        )
        is_table = pa.types.is_struct(whole.type)
        given = (
            pa.table(whole.flatten(), whole.type.names) if is_table else pa.table([whole], ["hand"])
        )
    for at, field in enumerate(given.schema):
        if "_view" in str(field.type) or "indices=uint" in str(field.type):  # pandas takes neither.
            given = given.set_column(
                at, field.name, arrow.reorderable(arrow.in_one_piece(given[at]))
            )
    frame: pd.DataFrame = given.to_pandas(types_mapper=pd.ArrowDtype)
    return frame


def _column_at_fault(table: Any) -> str:
    """Name the first column that fails on its own, in a table that pyarrow could not take."""
    for name in getattr(table, "column_names", None) or getattr(table, "columns", ()):
        try:
            _from_arrow(table.select([name]))
        except pa.ArrowException:
            return f"the column {name!r}, so drop it or convert it"
    return "this table"


def _as_arrow(column: "pd.Series[Any]") -> pa.Array | pa.ChunkedArray:
    """Objects of mixed types become text, rather than be coerced to the first one's type."""
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        with suppress(pa.ArrowException, UnicodeError, TypeError):
            return pa.array(column, from_pandas=True)
    return arrow.from_strings(map(_cell_text, column))


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        items = (f'"{item}"' if isinstance(item, str) else _cell_text(item) for item in value)
        return f"[{','.join(items)}]"
    return "" if pd.isna(value) is True else arrow.as_text(value)
