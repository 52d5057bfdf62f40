"""The columns that a file's path gives to its rows: those of folders such as `day=2026-12-01`."""

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.columns import KEY, OTHERS, TOTALS_KEY
from cardrank.errors import Faults
from cardrank.layout.requests import PathColumns, Request, name_key
from cardrank.reading.tables.keys import read_keys, read_totals_keys
from cardrank.rules.cards import Ints


def path_column(columns: PathColumns, name: str, lines: Ints | range) -> pa.Array:
    """One column, for the rows that start on these lines."""
    files = np.zeros(len(lines), np.intp)
    if len(columns.first_lines) > 1:
        files = np.searchsorted(columns.first_lines, lines, "right") - 1
    return take_rows(arrow.texts_or_nulls(columns.values[name]), files)


def only_path_columns(request: Request, lines: Ints | range) -> tuple[Batch, Faults]:
    """The other columns and the keys of rows that have no columns of their own, as plain lines."""
    columns = request.path_columns
    arrays = {name: path_column(columns, name, lines) for name in columns.values}
    batch, faults = Batch(), Faults()
    others = {name: array for name, array in arrays.items() if name not in columns.only_keys}
    if others and request.keeps_others:
        batch[OTHERS] = arrow.as_struct(others)
    by_key = {name_key(name): array for name, array in arrays.items()}
    if total_names := request.column_options.total_names:
        parts = [by_key[name_key(name)] for name in total_names]
        batch[TOTALS_KEY] = read_totals_keys(parts, request)
    if key_names := request.column_options.key_names:
        parts = [by_key[name_key(name)] for name in key_names]
        batch[KEY], faults = read_keys(parts, ",".join(key_names))
    return batch, faults
