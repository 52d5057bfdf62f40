"""A Parquet input. Its lines are its rows."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from cardrank.columnar import arrow
from cardrank.errors import InputError, Notes
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.grids import Grid
from cardrank.version import RESULT_FORMAT, VERSION


class ParquetReader(Reader):
    def __init__(
        self, name: str, file: BinaryIO, request: Request, partition: dict[str, str]
    ) -> None:
        """`partition` holds the columns that folder names such as `year=2026` stand for."""
        self._name, self._request = name, request
        self.notes: Notes = {}
        with self._reading():
            self._file = pq.ParquetFile(
                file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
            schema = self._file.schema_arrow
            self._require_known_format(schema.metadata or {})
            self._partition = {
                key: text for key, text in partition.items() if key not in schema.names
            }
            self._names = [*schema.names, *self._partition]
            self._empty = pa.RecordBatch.from_arrays(
                [pa.nulls(0, field.type) for field in schema], schema.names
            )
            first = next(self._file.iter_batches(SAMPLE_ROWS, use_threads=False), self._empty)
            first.validate(full=True)
            # The file's own sizes are of encoded values, which may be far smaller.
            self._row_size = sum(
                each.nbytes for each in first.columns if not pa.types.is_dictionary(each.type)
            ) // max(len(first), 1)
            cells = [arrow.cell_texts(column) for column in self._columns(first)]
        self._grid = Grid(Sample(self._names, cells, request, name))

    def blocks(self, extent: range | None) -> Iterator[Callable[[], Block]]:
        metadata = self._file.metadata
        groups = range(metadata.num_row_groups) if extent is None else extent
        positions = list(range(len(self._names)))
        names = None
        if not (self._request.keeps_others or self._partition) and self._names_are_paths():
            positions = self._grid.wanted
            names = [self._names[at] for at in positions]
        empty = True
        with self._reading():
            size = sum(metadata.row_group(group).total_byte_size for group in groups)
            total = sum(metadata.row_group(group).num_rows for group in groups)
            rows = 1 + self._request.block_bytes * total // max(
                size, max(self._row_size // 2, 8) * total, 1
            )
            for batch in (
                self._file.iter_batches(rows, groups, names, use_threads=False) if total else ()
            ):
                empty = False
                yield partial(self._block, batch, positions)
        if empty:
            yield partial(self._block, self._empty, list(range(len(self._names))))

    def extents(self, size: int) -> list[range]:
        """Ranges of row groups that unpack to about `size` bytes."""
        metadata, spans, start, held = self._file.metadata, [], 0, 0
        for group in range(metadata.num_row_groups):
            held += metadata.row_group(group).total_byte_size
            if held >= size or group + 1 == metadata.num_row_groups:
                spans.append(range(start, group + 1))
                start, held = group + 1, 0
        return spans

    def _block(self, batch: pa.RecordBatch, positions: list[int]) -> Block:
        with self._reading():
            batch.validate(full=True)
        columns = dict(zip(positions, self._columns(batch), strict=True))
        return self._grid.block(columns)

    def _columns(self, batch: pa.RecordBatch) -> list[pa.Array]:
        constants = arrow.from_strings(self._partition.values())
        return [*batch.columns, *(pa.repeat(value, len(batch)) for value in constants)]

    def _names_are_paths(self) -> bool:
        """Arrow selects columns by dotted path, which cannot tell all names apart."""
        return len(set(self._names)) == len(self._names) and "." not in "".join(self._names)

    def _require_known_format(self, metadata: dict[bytes, bytes]) -> None:
        if b"cardrank" in metadata:
            found = json.loads(metadata[b"cardrank"])["format"]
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
