"""Reads a Parquet file in bounded memory. Where a message names a line, that is a row's number.

Parquet packs values so well that a small file may unpack to gigabytes. So the width of a row is
estimated before any is read, and that decides how many are read at once.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.columnar.stored import kind_of_parquet, stored_options
from cardrank.errors import InputError, option
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample
from cardrank.reading.files.sources import Source
from cardrank.reading.readers import Reader
from cardrank.reading.tables.arrow_files import (
    index_columns,
    named_range_index,
    register_pandas_types,
    reporting_damage,
)
from cardrank.reading.tables.parser import TableParser

LARGEST_CELL = 16 << 20
# A file gives only the mean width of a row, and all the wide rows may stand together. So a row
# group that would not fit in memory is read a few rows at a time, which are then joined by size.
_LARGE_ROW_GROUP = 64 << 20
_CAUTIOUS_ROWS = 256
_SAMPLE_ROWS_AT_ONCE = 8
_LEAST_VALUE_BYTES = 8  # What a value is taken to need in memory, however well it packs.
_NANOSECOND_RANGE_SECONDS = 292 * 365.25 * 86400  # How far from 1970 a time in nanoseconds reaches.
_PLAIN_TEXT_BYTES = 4  # Parquet takes this much for a text besides its letters, unless it repeats.
_SEARCH_BYTES = 1 << 20


def with_metadata(source: Source, file: BinaryIO) -> Source:
    """A source with what its footer says: whether it is an output of ours, and how it was made."""
    with _reading(source.name):
        schema = pq.ParquetFile(file).schema_arrow
        stored = stored_options(schema, source.name)
    return source._replace(output=kind_of_parquet(schema), stored=stored)


_reading = partial(reporting_damage, kind="Parquet")


class ParquetReader(Reader):
    def __init__(self, source: Source, file: BinaryIO, request: Request) -> None:
        self._name = name = source.name
        self._request = request
        self._dictionary_types: dict[int, pa.DataType] = {}
        self._open = partial(
            pq.ParquetFile,
            file,
            buffer_size=1 << 20,
            pre_buffer=False,
            page_checksum_verification=True,
        )
        with _reading(name):
            self._file = self._open()
            self._require_one_file(file)
            self._require_options_known(source)
            if request.keeps_others:
                self._keep_types()
            schema = self._file.schema_arrow
            self._index = named_range_index(schema, self._file.metadata.num_rows)
            self._names = [*schema.names, *self._index]
            self._empty = pa.Table.from_batches([], schema)
            self._is_plain = not any(
                column.max_repetition_level or column.physical_type == "INT96"
                for column in self._file.schema
            )
            cells = [arrow.cell_texts(column) for column in self._columns(self._first_rows(), 0)]
        self.parser = TableParser(Sample(self._names, cells, request, name))
        self.notes = dict(self.parser.notes)

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        all_columns = list(range(len(self._names)))
        if self._may_skip_columns():
            columns = self.parser.wanted
            names = [self._names[column] for column in columns]
        else:
            columns = all_columns
            names = None
        if self._request.vocabularies or self.parser.roles.totals:
            self._read_repeated_text_as_dictionaries()
        groups = range(self._file.metadata.num_row_groups) if shard_range is None else shard_range

        batches: list[pa.RecordBatch] = []
        size = 0
        first_row = sum(self._file.metadata.row_group(at).num_rows for at in range(groups.start))
        with _reading(self._name):
            for batch in self._batches(groups, names):
                if size >= self._request.block_bytes:
                    yield partial(self._block, pa.Table.from_batches(batches), columns, first_row)
                    first_row += sum(map(len, batches))
                    batches = []
                    size = 0
                batches.append(batch)
                size += max(batch.nbytes, _LEAST_VALUE_BYTES * len(batch))
        if batches:
            yield partial(self._block, pa.Table.from_batches(batches), columns, first_row)
        else:
            yield partial(self._block, self._empty, all_columns, first_row)

    def read_if_same_schema(self, source: Source, content: bytes) -> pa.Table | None:
        """All rows of another file, if it has this one's columns and is surely small unpacked."""
        if self._index or b"PAR1PAR1" in content:
            return None
        with _reading(source.name):
            other = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
            schema, metadata = other.schema_arrow, other.metadata
            groups = map(metadata.row_group, range(metadata.num_row_groups))
            most_bytes = metadata.num_rows * sum(group.total_byte_size for group in groups)
            if schema != self._empty.schema or most_bytes > _LARGE_ROW_GROUP or not self._is_plain:
                return None
            if named_range_index(schema, metadata.num_rows):
                return None
            table = other.read(use_threads=False)
            return table if len(table) == metadata.num_rows else None

    def block_of(self, tables: list[pa.Table]) -> Block:
        """The block of some such tables."""
        return self._block(pa.concat_tables(tables), list(range(len(self._names))), 0)

    def shard_ranges(self, size: int) -> list[range]:
        """Ranges of row groups."""
        metadata = self._file.metadata
        ranges = []
        start = 0
        range_bytes = 0
        for group in range(metadata.num_row_groups):
            range_bytes += metadata.row_group(group).total_byte_size
            if range_bytes >= size or group + 1 == metadata.num_row_groups:
                ranges.append(range(start, group + 1))
                start = group + 1
                range_bytes = 0
        return ranges

    def _first_rows(self) -> pa.Table:
        """The sample. It is read a few rows at a time, since each row may be vast."""
        batches, size = [], 0
        for batch in self._file.iter_batches(_SAMPLE_ROWS_AT_ONCE, use_threads=False):
            batches.append(batch)
            size += batch.get_total_buffer_size()
            if size > LARGEST_CELL or sum(map(len, batches)) >= SAMPLE_ROWS:
                break
        first_rows = pa.Table.from_batches(batches)[:SAMPLE_ROWS] if batches else self._empty
        first_rows.validate(full=True)
        return first_rows

    def _may_skip_columns(self) -> bool:
        """Whether only the columns that the parser wants need to be read."""
        if self._request.keeps_others or self._request.whole_rows or self._index:
            return False
        # Arrow selects columns by dotted path, so a repeated name or a dot would confuse it.
        return len(set(self._names)) == len(self._names) and "." not in "".join(self._names)

    def _batches(self, groups: range, names: list[str] | None) -> Iterator[pa.RecordBatch]:
        """The rows of some row groups, in small batches. `names` are the columns; None is all."""
        stated_rows = 0
        found_rows = 0
        for group in groups:
            rows = self._file.metadata.row_group(group).num_rows
            if not rows:
                continue
            stated_rows += rows
            row_bytes = self._row_bytes(group, names)
            batch_rows = 1 + 2 * self._request.block_bytes // row_bytes
            if self._bytes_of_uneven_columns(group) > _LARGE_ROW_GROUP:
                batch_rows = min(batch_rows, _CAUTIOUS_ROWS)
            for batch in self._file.iter_batches(batch_rows, [group], names, use_threads=False):
                found_rows += len(batch)
                yield batch
        if found_rows != stated_rows:
            raise ValueError("it has other rows than it says")

    def _bytes_of_uneven_columns(self, group: int) -> int:
        """The most that a few rows of a row group may take beyond their estimate.

        Numbers have one width, and the estimate allows for the longest text of each dictionary.
        """
        metadata, schema = self._file.metadata.row_group(group), self._file.schema
        size = 0
        for index in range(metadata.num_columns):
            leaf = metadata.column(index)
            if schema.column(index).max_repetition_level:  # One list may hold all the values.
                return int(metadata.num_rows * self._row_bytes(group, None))
            size += leaf.total_uncompressed_size * (leaf.physical_type == "BYTE_ARRAY")
        return size

    def _read_repeated_text_as_dictionaries(self) -> None:
        """The file has such text as a dictionary already, so there is no need to spell it out."""
        parser, metadata, schema = self.parser, self._file.metadata, self._empty.schema
        if not (self._is_plain and metadata.num_row_groups and metadata.num_columns == len(schema)):
            return
        candidates = set(parser.roles.totals).difference(*parser.carried.earlier.values())
        if self._request.vocabularies:
            candidates.update(*parser.carried.others.values())
        first = metadata.row_group(0)
        columns = [
            column
            for column in sorted(candidates.difference(parser.roles.used))
            if column < len(schema)
            and schema.field(column).type in (pa.string(), pa.large_string())
            and first.column(column).total_uncompressed_size < _PLAIN_TEXT_BYTES * first.num_rows
        ]
        if columns:
            self._file = self._open(metadata=metadata, read_dictionary=columns)
            self._dictionary_types = {column: schema.field(column).type for column in columns}
            parser.read_as_dictionaries = set(columns)

    def _row_bytes(self, group: int, names: list[str] | None) -> int:
        """An estimate of the bytes that one row of a row group takes, once it is unpacked."""
        metadata = self._file.metadata.row_group(group)
        leaves = [metadata.column(index) for index in range(metadata.num_columns)]
        if names is not None:
            wanted = set(names)
            leaves = [leaf for leaf in leaves if leaf.path_in_schema.split(".")[0] in wanted]
        stated_bytes = sum(
            max(leaf.total_uncompressed_size, _LEAST_VALUE_BYTES * leaf.num_values)
            for leaf in leaves
        )
        row_bytes = stated_bytes // max(metadata.num_rows, 1)

        # The stated size of a dictionary counts each text once, however many rows repeat it.
        value_counts = {
            leaf.path_in_schema: leaf.num_values
            for leaf in leaves
            if leaf.has_dictionary_page and leaf.physical_type == "BYTE_ARRAY"
        }
        if value_counts and metadata.num_rows:
            longest_texts = self._longest_in_dictionaries(group, list(value_counts), row_bytes)
            nested = [(path, count) for path, count in value_counts.items() if "." in path]
            for name, longest in longest_texts.items():
                # A list has many values in a row, and each may be the dictionary's longest.
                in_lists = [count for path, count in nested if path.startswith(f"{name}.")]
                row_bytes += longest * max(sum(in_lists) / metadata.num_rows, 1)
        return max(int(row_bytes), _LEAST_VALUE_BYTES)

    def _longest_in_dictionaries(
        self, group: int, paths: list[str], row_bytes: int
    ) -> dict[str, int]:
        """The bytes of the longest value in each column's dictionary, by the column's name.

        Arrow loads a dictionary when a row first uses it, so rows are read until all are loaded.
        Nothing plainer bounds the memory: no metadata tells this, and a row may repeat 16 MiB.
        """
        encoded = self._open(metadata=self._file.metadata, read_dictionary=paths)
        batch_rows = min(1 + self._request.block_bytes // max(row_bytes, 1), _CAUTIOUS_ROWS * 16)
        longest: dict[str, int] = {}
        for batch in encoded.iter_batches(batch_rows, [group], paths, use_threads=False):
            for name, column in zip(batch.column_names, batch.columns, strict=True):
                longest[name] = max(longest.get(name, 0), self._widest_cell(column))
            if all(len(leaf) for column in batch.columns for leaf in arrow.leaves(column)):
                break
        return longest

    def _widest_cell(self, column: pa.Array) -> int:
        """The bytes of a column's largest value. Raises if that is past the limit."""
        if (widest := arrow.widest_cell(column)) > LARGEST_CELL:
            raise InputError(
                f"{self._name}: a cell is larger than the limit of {LARGEST_CELL >> 20} MiB"
            )
        return widest

    def _block(self, table: pa.Table, indexes: list[int], first_row: int) -> Block:
        """Parse some rows. `indexes` has the place of each of their columns in the whole file."""
        with _reading(self._name):
            table.validate(full=True)
        columns = self._columns(table, first_row)
        if table.nbytes > LARGEST_CELL:
            for column in columns:
                self._widest_cell(column)
        by_index = dict(zip(indexes, columns, strict=True))
        for index, text_type in self._dictionary_types.items():
            by_index[index] = _as_dictionary_of(text_type, by_index[index])
        return self.parser.read_arrow(by_index)

    def _columns(self, rows: pa.RecordBatch | pa.Table, first_row: int) -> list[pa.Array]:
        """The columns of some rows, followed by any that the index stands for."""
        columns = [arrow.contiguous(column) for column in rows.columns]
        return columns + index_columns(self._index, first_row, len(rows))

    def _keep_types(self) -> None:
        """Open the file again, so that Arrow reads the user's other columns unchanged."""
        register_pandas_types(self._file.schema_arrow)
        # Arrow reads old INT96 timestamps as nanoseconds, which overflow without a word.
        # Always to read microseconds would lose digits, so the file's own range must decide.
        unit = "us" if self._farthest_int96_seconds() > _NANOSECOND_RANGE_SECONDS else None
        self._file = self._open(coerce_int96_timestamp_unit=unit)

    def _farthest_int96_seconds(self) -> int:
        """How far from 1970 the file's INT96 timestamps reach, or 0 if it has none."""
        paths = [column.path for column in self._file.schema if column.physical_type == "INT96"]
        if not paths:
            return 0
        farthest = 0
        for batch in self._open(coerce_int96_timestamp_unit="s").iter_batches(columns=paths):
            for leaf in (leaf for column in batch.columns for leaf in arrow.leaves(column)):
                seconds = arrow.to_numpy(leaf.drop_null().cast("int64"))
                farthest = max(farthest, int(np.abs(seconds).max(initial=0)))
        return farthest

    def _require_one_file(self, file: BinaryIO) -> None:
        """Refuse Parquet files that were joined end to end, of which Arrow would read only one.

        Arrow reads the last footer. Bytes that this does not account for may be earlier files.
        """
        metadata = self._file.metadata
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        data_bytes = sum(
            group.column(index).total_compressed_size
            for group in groups
            for index in range(group.num_columns)
        )
        spare_bytes = file.seek(0, os.SEEK_END) - metadata.serialized_size - data_bytes
        seam = b"PAR1PAR1"  # The end of one file, and the start of the next.
        for start in range(0, spare_bytes, _SEARCH_BYTES):
            file.seek(start)
            if seam in file.read(min(spare_bytes - start, _SEARCH_BYTES) + len(seam)):
                raise InputError(
                    f"{self._name}: several Parquet files are joined here: name them one by one"
                )

    def _require_options_known(self, source: Source) -> None:
        """A result in a pipe may come to light only after the job has settled its options."""
        stored = None if source.stored else stored_options(self._file.schema_arrow, self._name)
        if not stored:
            return
        needs_its_game = stored.game and self._request.shape.game_is_assumed
        if needs_its_game or stored.ties not in (None, "first") or stored.by or stored.top:
            raise InputError(
                f"{self._name}: this is a result, whose {option('game')} and other options must be "
                "known from the start: put it before the other pipes"
            )


def _as_dictionary_of(text_type: pa.DataType, column: pa.Array) -> pa.Array:
    """Arrow reads a dictionary of any text as `string`, even if the file's type is another."""
    if not pa.types.is_dictionary(column.type):  # The empty table of a shard without rows.
        return arrow.compute("dictionary_encode", column)
    texts = arrow.with_text_type(column.dictionary, text_type)
    return pa.DictionaryArray.from_arrays(column.indices, texts, safe=False)
