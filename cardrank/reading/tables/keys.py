"""Reads and hashes the keys that bring rows together, under the options `by` and `totals`.

A key is kept as text, so that 7 in a Parquet file and "7" in a CSV file are the same key.
Likewise, a date is the same key as its own midnight.
"""

import zlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.columns import KEY_SEPARATOR
from cardrank.columnar.common_types import converted, without_empty_times
from cardrank.errors import Fault, Faults
from cardrank.factorize import factorize_rows
from cardrank.hashing import GOLDEN
from cardrank.layout.requests import Request
from cardrank.notation.arrow_cells import texts_in
from cardrank.rules.cards import Ints

_LONGEST_HASHED_BY_ARRAY = 256


def read_keys(columns: Sequence[pa.Array], name: str) -> tuple[pa.Array, Faults]:
    """Each row's key as one text, and the faults of the rows that lack a part of theirs."""
    texts = list(map(_as_text, columns))
    is_empty = np.any([texts_in(part).lengths == 0 for part in texts], axis=0)
    fault = Fault(f"the key {name} is empty, in whole or in part")
    return _joined(texts), dict.fromkeys(np.flatnonzero(is_empty).tolist(), fault)


def read_totals_keys(columns: Sequence[pa.Array], request: Request) -> pa.Array:
    """Each row's key for totals. An empty one is a key too, as a bad row would change the ranks."""
    encoded = [arrow.factorize(_hashable(column)) for column in columns]
    codes = encoded[0][1]
    texts = [_as_text(values) for values, _ in encoded]
    if len(columns) > 1:
        examples, codes = factorize_rows((each for _, each in encoded), len(codes))
        texts = [
            arrow.take(text, each[examples]) for text, (_, each) in zip(texts, encoded, strict=True)
        ]
    keys = _joined(texts)
    if request.column_options.by:  # Such rows are regrouped, and each slice would carry all keys.
        return arrow.take(keys, codes)
    indexes = arrow.from_numpy(codes.astype(np.int32, copy=False))
    return pa.DictionaryArray.from_arrays(indexes, keys, safe=False)


def _hashable(column: pa.Array) -> pa.Array:
    """A column in a type whose distinct values Arrow can find."""
    data_type = column.type
    if pa.types.is_dictionary(data_type):
        data_type = data_type.value_type
    is_hashable = pa.types.is_primitive(data_type) and not pa.types.is_floating(data_type)
    if (is_hashable and not pa.types.is_null(data_type)) or arrow.is_string(data_type):
        return column
    return _as_text(column)


def _joined(texts: Sequence[pa.Array]) -> pa.Array:
    """The parts of each key as one text, in which a null is empty."""
    if len(texts) == 1 and not texts[0].null_count:
        return texts[0]
    import pyarrow.compute as pc

    separator = arrow.from_strings([KEY_SEPARATOR])[0]
    return pc.binary_join_element_wise(*texts, separator, null_handling="replace")


def _as_text(column: pa.Array) -> pa.Array:
    """A column of keys as text. NaN becomes null, as it does in pandas but not Arrow or Polars."""
    column = arrow.reorderable(column)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):
        values = arrow.to_numpy(column)
        column = arrow.from_numpy(values, arrow.is_valid(column) & ~np.isnan(values))
    texts = converted(column, len(column), pa.field("", pa.string()))
    return without_empty_times(texts) if _may_have_times(texts) else texts


def _may_have_times(texts: pa.Array) -> bool:
    """Whether any text has its dash and its colon where `2026-12-01 00:00` has them."""
    spans = texts_in(texts)
    starts = spans.starts[spans.lengths >= len("2026-12-01 00:00")]
    return bool(
        ((spans.data[starts + 4] == ord("-")) & (spans.data[starts + 13] == ord(":"))).any()
    )


def buckets(keys: pa.Array) -> Ints:
    """A hash of each key, from 0 to 65,535. Every byte counts, as keys may differ in just one."""
    spans = texts_in(keys)
    lengths = spans.lengths
    is_long = lengths > _LONGEST_HASHED_BY_ARRAY
    # `words[i]` is the eight bytes that start at byte `i`, as one number.
    words = np.ndarray(len(spans.data) - 7, "<u8", spans.data, strides=(1,))
    hashes = np.zeros(len(lengths), np.uint64)
    longest = int(lengths[~is_long].max(initial=0))
    # Mix in eight bytes at a time, from the end. The last word may start before its key does, and
    # the shift drops the bytes that are not the key's.
    for from_end in range(8, longest + 8, 8):
        foreign_bits = (8 * np.clip(from_end - lengths, 0, 7)).astype(np.uint64)
        word = words[spans.ends - from_end] >> foreign_bits
        has_bytes_left = lengths > from_end - 8
        hashes = np.where(has_bytes_left, (hashes + word) * GOLDEN, hashes)
    top_bits = (hashes >> np.uint64(48)).astype(np.int32)
    for row in np.flatnonzero(is_long).tolist():
        top_bits[row] = zlib.crc32(spans.data[spans.starts[row] : spans.ends[row]].data) & 0xFFFF
    return top_bits
