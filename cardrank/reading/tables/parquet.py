"""A Parquet input. Its lines are its rows."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cardrank.columnar import arrow
from cardrank.errors import InputError
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.sources import Partition
from cardrank.reading.tables.parser import TableParser
from cardrank.version import RESULT_FORMAT, VERSION

LARGEST_CELL = 16 << 20
# A file gives only the mean width of a row, and all the wide rows may stand together. So a row
# group that would not fit in memory is read a few rows at a time, which are then joined by size.
_LARGE_ROW_GROUP = 64 << 20
_CAUTIOUS_ROWS = 256
_NANOSECOND_YEARS = 292  # On either side of 1970.


class ParquetReader(Reader):
    def __init__(self, name: str, file: BinaryIO, request: Request, partition: Partition) -> None:
        self._name, self._request = name, request
        self._open = partial(
            pq.ParquetFile,
            file,
            buffer_size=1 << 20,
            pre_buffer=False,
            page_checksum_verification=True,
        )
        with self._reading():
            self._file = self._open()
            self._require_one_file(file)
            self._require_known_format()
            if request.keeps_others:
                self._keep_types()
            schema = self._file.schema_arrow
            self._partition = {key: text for key, text in partition if key not in schema.names}
            self._names = [*schema.names, *self._partition]
            self._empty = pa.Table.from_batches([], schema)
            widest = self._row_bytes(0, None) if self._file.metadata.num_row_groups else 1
            batches = self._file.iter_batches(
                min(SAMPLE_ROWS, 1 + LARGEST_CELL // widest), use_threads=False
            )
            first = next(batches, self._empty)
            first.validate(full=True)
            cells = [arrow.cell_texts(column) for column in self._columns(first)]
        self._grid = TableParser(Sample(self._names, cells, request, name))
        self.notes = dict(self._grid.notes)

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        metadata, budget = self._file.metadata, self._request.block_bytes
        positions, names = list(range(len(self._names))), None
        # Arrow selects columns by dotted path, which cannot tell all names apart.
        are_paths = len(set(self._names)) == len(self._names) and "." not in "".join(self._names)
        if are_paths and not (
            self._request.keeps_others or self._request.whole_rows or self._partition
        ):
            positions = self._grid.wanted
            names = [self._names[at] for at in positions]
        held: list[pa.RecordBatch] = []
        size = missing = 0
        with self._reading():
            for group in range(metadata.num_row_groups) if shard_range is None else shard_range:
                missing += (rows := metadata.row_group(group).num_rows)
                row_bytes = self._row_bytes(group, names)
                step = 1 + 2 * budget // row_bytes
                if rows * row_bytes > _LARGE_ROW_GROUP:
                    step = min(step, _CAUTIOUS_ROWS)
                for batch in (
                    self._file.iter_batches(step, [group], names, use_threads=False) if rows else ()
                ):
                    if size >= budget:
                        yield partial(self._block, pa.Table.from_batches(held), positions)
                        held, size = [], 0
                    held.append(batch)
                    size, missing = size + max(batch.nbytes, 8 * len(batch)), missing - len(batch)
            if missing:
                raise ValueError("it has other rows than it says")
        last = pa.Table.from_batches(held) if held else self._empty
        yield partial(self._block, last, positions if held else list(range(len(self._names))))

    def shard_ranges(self, size: int) -> list[range]:
        """Ranges of row groups."""
        metadata, shard_ranges, start, held = self._file.metadata, [], 0, 0
        for group in range(metadata.num_row_groups):
            held += metadata.row_group(group).total_byte_size
            if held >= size or group + 1 == metadata.num_row_groups:
                shard_ranges.append(range(start, group + 1))
                start, held = group + 1, 0
        return shard_ranges

    def _row_bytes(self, group: int, names: list[str] | None) -> int:
        """How wide a row may unpack. The file's own sizes count a repeated value only once."""
        about = self._file.metadata.row_group(group)
        columns = [about.column(at) for at in range(about.num_columns)]
        columns = [
            each for each in columns if names is None or each.path_in_schema.split(".")[0] in names
        ]
        width = sum(
            max(each.total_uncompressed_size, 8 * each.num_values) for each in columns
        ) // max(about.num_rows, 1)
        repeated = {
            each.path_in_schema: each.num_values
            for each in columns
            if each.has_dictionary_page and each.physical_type == "BYTE_ARRAY"
        }
        if repeated and about.num_rows:
            for name, longest in self._longest_in_dictionaries(
                group, list(repeated), width
            ).items():
                # A list has many values in a row, and each may be the dictionary's longest.
                values = sum(
                    count for path, count in repeated.items() if path.startswith(f"{name}.")
                )
                width += longest * max(values / about.num_rows, 1)
        return max(int(width), 8)

    def _longest_in_dictionaries(
        self, group: int, paths: list[str], row_bytes: int
    ) -> dict[str, int]:
        """By column, the bytes of its longest value. Arrow loads a dictionary at its first use."""
        encoded = self._open(metadata=self._file.metadata, read_dictionary=paths)
        step = min(1 + self._request.block_bytes // max(row_bytes, 1), _CAUTIOUS_ROWS * 16)
        longest: dict[str, int] = {}
        for batch in encoded.iter_batches(step, [group], paths, use_threads=False):
            for name, column in zip(batch.column_names, batch.columns, strict=True):
                longest[name] = max(longest.get(name, 0), self._widest_cell(column))
            if all(len(leaf) for column in batch.columns for leaf in arrow.leaves(column)):
                break
        return longest

    def _widest_cell(self, column: pa.Array) -> int:
        if (widest := arrow.widest_cell(column)) > LARGEST_CELL:
            raise InputError(
                f"{self._name}: a cell is larger than the limit of {LARGEST_CELL >> 20} MiB"
            )
        return widest

    def _block(self, table: pa.Table, positions: list[int]) -> Block:
        with self._reading():
            table.validate(full=True)
        columns = self._columns(table)
        for column in columns if table.nbytes > LARGEST_CELL else ():
            self._widest_cell(column)
        return self._grid.read_arrow(dict(zip(positions, columns, strict=True)))

    def _columns(self, rows: Any) -> list[pa.Array]:
        constants = (
            pa.nulls(1, pa.string()) if text is None else arrow.from_strings([text])
            for text in self._partition.values()
        )
        return [
            *map(arrow.in_one_piece, rows.columns),
            *(pa.repeat(each[0], len(rows)) for each in constants),
        ]

    def _keep_types(self) -> None:
        """Open the file again if Arrow would change the user's values."""
        schema, options = self._file.schema, {}
        if any(
            b"pandas." in b"".join((field.metadata or {}).values())
            for field in self._file.schema_arrow
        ):
            import_module("pandas.core.arrays.arrow.extension_types")  # Period and Interval.
        if stamps := [column.path for column in schema if column.physical_type == "INT96"]:
            batches = self._open(coerce_int96_timestamp_unit="s").iter_batches(columns=stamps)
            seconds = (
                leaf
                for batch in batches
                for column in batch.columns
                for leaf in arrow.leaves(column)
            )
            farthest = max(
                (
                    np.abs(arrow.to_numpy(each.drop_null().cast("int64"))).max(initial=0)
                    for each in seconds
                ),
                default=0,
            )
            if farthest > _NANOSECOND_YEARS * 365.25 * 86400:
                options["coerce_int96_timestamp_unit"] = "us"
        self._file = self._open(**options)

    def _require_one_file(self, file: BinaryIO) -> None:
        """Of joined files only the last footer is read, and it accounts only for its own bytes."""
        metadata = self._file.metadata
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        packed = sum(
            each.column(at).total_compressed_size
            for each in groups
            for at in range(each.num_columns)
        )
        spare, seam = file.seek(0, 2) - metadata.serialized_size - packed, b"PAR1PAR1"
        for start in range(0, spare, 1 << 20):
            file.seek(start)
            if seam in file.read(min(spare - start, 1 << 20) + len(seam)):
                raise InputError(
                    f"{self._name}: several Parquet files are joined here: name them one by one"
                )

    def _require_known_format(self) -> None:
        if about := (self._file.schema_arrow.metadata or {}).get(b"cardrank"):
            found = json.loads(about)["format"]
            if found > RESULT_FORMAT:
                raise InputError(
                    f"{self._name}: this result has format {found}, and cardrank {VERSION} reads "
                    f"up to format {RESULT_FORMAT}: upgrade cardrank"
                )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            cause = " ".join(str(error).split())
            raise InputError(
                f"{self._name}: the Parquet file is truncated or corrupt ({cause})"
            ) from None
