"""Reads what a Python caller passes as hands: a DataFrame, an Arrow or Polars table, or a list."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set, ValuesView
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.errors import HandError, NotATable, UsageError, option
from cardrank.layout.guesses import holds_hands
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample, count_cards_in
from cardrank.notation.bids import looks_numeric
from cardrank.reading.in_memory.lines import LinesReader, are_whole_lines
from cardrank.reading.readers import Reader
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.games import GAMES
from cardrank.rules.row_shape import RowShape

Hands = pd.DataFrame | Iterable[Any]
"""A DataFrame or an Arrow table; or one column, as a Series, a list or an Arrow array."""
# Other things that can be iterated, such as another library's table, may give only their names.
_COLUMNS = (
    Sequence,
    Iterator,
    Set,
    ValuesView,
    np.ndarray,
    pd.Index,
    pd.api.extensions.ExtensionArray,
)
_BYTES_PER_ROW = 8  # This turns the size of a block in bytes into rows.


def reader_of_hands(
    hands: Hands, request: Request
) -> "tuple[pd.DataFrame, FrameReader | LinesReader]":
    """The caller's hands as a DataFrame, and the reader for it."""
    frame = _as_frame(hands, request)
    # pandas numbers the columns of a matrix from 0, but a user's positions count from 1.
    is_nameless = isinstance(frame.columns, pd.RangeIndex) and frame is not hands
    names = ["" if is_nameless else str(name) for name in frame.columns]
    is_short = len(frame) <= SAMPLE_ROWS
    first_rows = [
        _as_arrow(column) for _, column in (frame if is_short else frame.iloc[:SAMPLE_ROWS]).items()
    ]
    sample = Sample(names, list(map(arrow.cell_texts, first_rows)), request, is_matrix=True)
    if len(names) == 1 and not request.column_options.hand:
        is_text = arrow.is_string(first_rows[0].type) or frame.dtypes.iloc[0] == "category"
        if is_text and are_whole_lines(sample.cells[0], request):
            return frame, LinesReader(arrow.contiguous(_as_arrow(frame.iloc[:, 0])), request)
    try:
        parser = TableParser(sample)
    except HandError:
        _require_the_right_game(sample)
        raise
    if not (parser.roles.suit_of or sample.holds_cards(parser.roles.hand)):
        _require_the_right_game(sample)
    if is_short:
        return frame, FrameReader({at: first_rows[at] for at in parser.wanted}, parser)
    return frame, FrameReader({at: _as_arrow(frame.iloc[:, at]) for at in parser.wanted}, parser)


class FrameReader(Reader):
    """The reader of a table in memory, which is given the columns that its parser wants."""

    def __init__(self, columns: dict[int, pa.Array], parser: TableParser) -> None:
        self._columns = columns
        self.parser = parser
        self.notes = parser.notes

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        columns = self._columns
        block_rows = self.parser.request.block_bytes // _BYTES_PER_ROW

        def block(rows: slice) -> Block:
            return self.parser.read_arrow(
                {index: arrow.contiguous(column[rows]) for index, column in columns.items()}
            )

        for start in range(0, max(1, *map(len, columns.values())), block_rows):
            yield partial(block, slice(start, start + block_rows))


def _require_the_right_game(sample: Sample) -> None:
    """`rank` plays Camel Cards by default. If it was given poker hands, say that first."""
    game = sample.request.game
    if game.suited or holds_hands(sample):
        return
    as_poker = sample.request._replace(shape=RowShape.of_hand(GAMES["poker"]))
    if holds_hands(sample._replace(request=as_poker)):
        raise sample.error(
            f"these cards have suits, but those of {game.name} have none: name the game, "
            f"as in {option('game', 'poker')} or {option('game', 'holdem')}"
        )


def _as_frame(hands: Hands, request: Request) -> pd.DataFrame:
    if isinstance(hands, pd.DataFrame):
        return hands
    if isinstance(hands, pd.Series):
        return hands.to_frame("hand")
    if hasattr(hands, "__dask_graph__"):
        raise NotATable("a Dask collection has no rows yet: call .compute() on it first")
    if hasattr(hands, "__arrow_c_stream__") or hasattr(hands, "__arrow_c_array__"):
        try:
            return _from_arrow(hands)
        except pa.ArrowException as error:
            raise UsageError(f"Arrow cannot carry {_column_at_fault(hands)}: {error}") from None
    if hasattr(hands, "collect_schema"):
        raise NotATable("a Polars LazyFrame has no rows yet: call .collect() on it first")
    if isinstance(hands, dict):
        return pd.DataFrame(hands)
    if isinstance(hands, np.ndarray) and (hands.ndim == 2 or hands.dtype.names):
        return pd.DataFrame(hands)
    is_text = isinstance(hands, str | bytes | bytearray)
    if is_text or not isinstance(hands, _COLUMNS) or getattr(hands, "ndim", 1) != 1:
        raise NotATable(
            "hands is a DataFrame, an Arrow table, a Series, a list or an array, and not "
            f"{type(hands).__name__}: convert a table to pandas or Arrow, "
            "put a single hand in a list, and read a file with read_hands"
        )
    return _from_list(list(hands), request)


def _from_list(items: list[Any], request: Request) -> pd.DataFrame:
    """A list's first item shows whether it is a list of rows, or of hands."""
    first = items[0] if items else None
    is_named_tuple = hasattr(first, "_fields")
    if isinstance(first, dict) or is_named_tuple:
        return pd.DataFrame(items)
    if isinstance(first, tuple) and list(map(type, first)) == [str, int]:
        return pd.DataFrame(items, columns=["hand", "bid"])
    if isinstance(first, list | tuple) and _is_a_row(first, request):
        return pd.DataFrame(items)
    return pd.Series(items, dtype=object).to_frame("hand")


def _is_a_row(items: Sequence[Any], request: Request) -> bool:
    """Whether a list is a row of cells, such as `["32T3K", 765]`, and not the cards of one row.

    A row has a whole hand in one item, and something that is not cards in another.
    """
    texts = [text for text in map(_cell_text, items) if text]
    counts = [count_cards_in(text, request) for text in texts]
    has_hand = max(counts, default=0) >= request.fewest_cards
    has_number = any(map(looks_numeric, texts)) and not request.style.ids
    # In a game with a board, a word such as `mucked` may stand for a seat.
    has_word = not all(counts) and not request.game.has_board
    return has_hand and (has_number or has_word)


def _from_arrow(given: Any) -> pd.DataFrame:
    """A DataFrame, without a copy, from anything that has Arrow's C interface."""
    table = given if isinstance(given, pa.Table) else _as_table(given)
    for index, field in enumerate(table.schema):
        # pandas takes neither view types nor dictionaries with unsigned indices, as Polars has.
        if "_view" in str(field.type) or "indices=uint" in str(field.type):
            column = arrow.reorderable(arrow.contiguous(table[index]))
            table = table.set_column(index, field.name, column)
    frame: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype)
    return frame


def _as_table(given: Any) -> pa.Table:
    """Arrow's C interface gives a table as structs. Values of any other type are a lone column."""
    values = pa.chunked_array(given if hasattr(given, "__arrow_c_stream__") else [pa.array(given)])
    if pa.types.is_struct(values.type):
        return pa.table(values.flatten(), values.type.names)
    return pa.table([values], ["hand"])


def _column_at_fault(table: Any) -> str:
    """Name the first column that fails on its own, in a table that pyarrow could not take."""
    for name in getattr(table, "column_names", None) or getattr(table, "columns", ()):
        try:
            _from_arrow(table.select([name]))
        except pa.ArrowException:
            return f"the column {name!r}, so drop it or convert it"
    return "this table"


def _as_arrow(column: "pd.Series[Any]") -> pa.Array | pa.ChunkedArray:
    """A column in Arrow. Mixed objects become text, as Arrow would force them to one type."""
    if isinstance(column.array, pd.arrays.ArrowStringArray):
        return column.array.__arrow_array__()
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        with suppress(pa.ArrowException, UnicodeError, TypeError):
            return pa.array(column, from_pandas=True)
    return arrow.from_strings(map(_cell_text, column))


def _cell_text(value: Any) -> str:
    """Any value as text for the parsers. A list is written as in JSON, and a null is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        items = (f'"{item}"' if isinstance(item, str) else _cell_text(item) for item in value)
        return f"[{','.join(items)}]"
    return "" if pd.isna(value) is True else arrow.as_text(value)
