"""Arrow columns of any sensible type, as texts or as bids."""

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import Faults
from cardrank.notation.bid_arrays import mend_bids, read_bids
from cardrank.notation.bids import DecimalMark
from cardrank.notation.spans import MARGIN, Spans, with_margins
from cardrank.rules.cards import Ints
from cardrank.rules.games import HIGHEST_BID


def bids_in(column: pa.Array, decimal: DecimalMark, by_array: bool) -> tuple[Ints, Faults]:
    if pa.types.is_decimal(column.type):  # In text, a Decimal's 765.000 would be ambiguous.
        column = arrow.from_strings(arrow.cell_texts(column))
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return read_bids(texts_in(arrow.as_strings(column)), decimal, by_array)
    given = arrow.to_numpy(column)
    with np.errstate(invalid="ignore", over="ignore"):
        values = given.astype(np.int64)
        read = arrow.is_valid(column) & (values == given) & (values >= 0) & by_array
    odd = np.flatnonzero(~read | (values > HIGHEST_BID))
    if not len(odd):
        return values, {}
    return mend_bids(
        values, odd, Spans.of(map(arrow.as_typed, column.take(arrow.from_numpy(odd)).to_pylist()))
    )


def texts_in(column: pa.Array) -> Spans:
    """The text of each cell. A null is empty."""
    strings = _printed(column)
    if not len(strings):
        return Spans.of([])
    _, offset_buffer, data = strings.buffers()
    kind = np.int64 if pa.types.is_large_string(strings.type) else np.int32
    offsets = np.frombuffer(offset_buffer, kind, strings.offset + len(strings) + 1)
    offsets = offsets[strings.offset :].astype(np.intp)
    data = with_margins(np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]])
    offsets += MARGIN - offsets[0]
    starts, ends = offsets[:-1], offsets[1:]
    if strings.null_count:
        ends = np.where(arrow.is_valid(strings), ends, starts)
    return Spans(data, starts, ends)


def _printed(column: pa.Array) -> pa.Array:
    """A column as strings, with a list as `["Ah","Kd"]`."""
    column = arrow.reorderable(column)
    if pa.types.is_dictionary(column.type):
        return _printed(column.dictionary_decode())
    if not isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return arrow.as_strings(column)
    import pyarrow.compute as pc

    marks = ",[]" if pa.types.is_nested(column.type.value_type) else ['","', '["', '"]']
    empty, comma, opening, closing = arrow.from_strings(["", *marks]).cast(pa.large_string())
    lengths = pc.list_value_length(column)
    offsets = np.cumsum(np.where(arrow.is_valid(lengths), arrow.to_numpy(lengths), 0))
    items = pc.coalesce(_printed(column.flatten()).cast(pa.large_string()), empty)
    lists = pa.LargeListArray.from_arrays(arrow.from_numpy(np.append(0, offsets)), items)
    return pc.binary_join_element_wise(opening, pc.binary_join(lists, comma), closing, empty)
