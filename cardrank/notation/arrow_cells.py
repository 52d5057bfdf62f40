"""Reads the cells of an Arrow column, whatever its type, as texts or as bids."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cardrank.columnar import arrow
from cardrank.errors import Faults
from cardrank.notation.bid_arrays import read_bids, reread_bids
from cardrank.notation.bids import DecimalMark
from cardrank.notation.spans import MARGIN, Spans, with_margins
from cardrank.notation.spellings import FACE_NAMES, SUIT_NAME
from cardrank.rules.cards import Ints
from cardrank.rules.games import HIGHEST_BID

_LISTS = pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray


def bids_in(column: pa.Array, decimal: DecimalMark) -> tuple[Ints, Faults]:
    """The bid in each cell, and the reason for each cell that holds no valid bid."""
    if pa.types.is_decimal(column.type):
        # Arrow would print a decimal as 765.000, which is ambiguous. `cell_texts` gives 765.
        column = arrow.from_strings(arrow.cell_texts(column))
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return read_bids(texts_in(arrow.as_strings(column)), decimal)

    numbers = arrow.to_numpy(column)
    with np.errstate(invalid="ignore", over="ignore"):
        bids = numbers.astype(np.int64)
        is_read = arrow.is_valid(column) & (bids == numbers) & (bids >= 0)
    unread = np.flatnonzero(~is_read | (bids > HIGHEST_BID))
    if not len(unread):
        return bids, {}
    unread_cells = column.take(arrow.from_numpy(unread)).to_pylist()
    return reread_bids(bids, unread, Spans.of(map(arrow.as_parser_text, unread_cells)))


def texts_in(column: pa.Array) -> Spans:
    """The text of each cell. A null gives an empty text."""
    strings = _printed(column)
    if not len(strings):
        return Spans.of([])
    _, offset_buffer, data_buffer = strings.buffers()
    offset_type = np.int64 if pa.types.is_large_string(strings.type) else np.int32
    offsets = np.frombuffer(offset_buffer, offset_type, strings.offset + len(strings) + 1)
    offsets = offsets[strings.offset :].astype(np.intp)
    data = with_margins(np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]])
    offsets += MARGIN - offsets[0]
    starts, ends = offsets[:-1], offsets[1:]
    if strings.null_count:
        ends = np.where(arrow.is_valid(strings), ends, starts)
    return Spans(data, starts, ends)


def distinct_texts_in(column: pa.Array) -> tuple[Spans, NDArray[np.intp], NDArray[np.intp]]:
    """Some texts, the indexes of the distinct ones, and for each cell which of those it has."""
    if not pa.types.is_primitive(column.type):
        texts = texts_in(column)
        return texts, *texts.factorize()
    numbers, codes = arrow.factorize(column)  # Each distinct number is printed only once.
    return texts_in(numbers), np.arange(len(numbers)), codes.astype(np.intp)


def _printed(column: pa.Array) -> pa.Array:
    """A column of any type as strings that the card parser can read."""
    column = arrow.reorderable(column)
    if pa.types.is_dictionary(column.type):
        return _printed(column.dictionary_decode())
    if isinstance(column, _LISTS):
        return _printed_lists(column)
    if pa.types.is_struct(column.type):
        return _printed_card_objects(column)
    return arrow.as_strings(column)


def _printed_card_objects(column: pa.Array) -> pa.Array:
    """A column of objects such as `{"suit": "spades", "rank": 3}` as `3 of spades`."""
    import pyarrow.compute as pc

    fields = dict(zip(map(str.lower, column.type.names), column.flatten(), strict=True))
    face = next((name for name in FACE_NAMES if name in fields), None)
    if not face or SUIT_NAME not in fields:
        return arrow.as_strings(column)
    parts = [_printed(fields[name]).cast(pa.large_string()) for name in (face, SUIT_NAME)]
    of, nothing = arrow.from_strings([" of ", ""]).cast(pa.large_string())
    words = pc.binary_join_element_wise(*parts, of, null_handling="replace")
    return pc.if_else(pc.equal(words, of), nothing, words)


def _printed_lists(column: pa.Array) -> pa.Array:
    """A column of lists as strings, such as `["Ah","Kd"]` or `[["Ah","Kd"],["Qs","Qc"]]`."""
    import pyarrow.compute as pc

    quote = "" if isinstance(column.flatten(), _LISTS) else '"'
    punctuation = arrow.from_strings(["", f"{quote},{quote}", f"[{quote}", f"{quote}]"])
    empty, comma, opening, closing = punctuation.cast(pa.large_string())

    lengths = pc.list_value_length(column)
    ends = np.cumsum(np.where(arrow.is_valid(lengths), arrow.to_numpy(lengths), 0))
    items = pc.coalesce(_printed(column.flatten()).cast(pa.large_string()), empty)
    lists = pa.LargeListArray.from_arrays(arrow.from_numpy(np.append(0, ends)), items)
    return pc.binary_join_element_wise(opening, pc.binary_join(lists, comma), closing, empty)
