"""The columns of a job's rows, settled from all of its blocks.

Blocks may disagree: one file has dead cards and another has none, or a user's column holds numbers
here and text there. A job's schema has every column of every block, in a type that holds all of
its values, and batches are only ever joined by a schema.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardrank.columnar.batches import Batch, not_given, padded
from cardrank.columnar.columns import CARRIED, Column
from cardrank.rules.deals import rows_first


class Schema:
    def __init__(
        self, arrays: dict[Column[Any], NDArray[Any]], arrow_types: dict[Column[Any], Any]
    ) -> None:
        self._arrays = arrays
        """For each numpy column, an empty array of its type."""
        self._arrow_types = arrow_types

    @classmethod
    def of(cls, *batches: Batch) -> "Schema":
        return reduce(cls.merged, map(cls._of_one, batches), cls({}, {}))

    @classmethod
    def _of_one(cls, batch: Batch) -> "Schema":
        arrays, arrow_types = {}, {}
        for key, column in batch.items():
            if isinstance(column, np.ndarray):
                arrays[key] = np.empty((0, *column.shape[1:]), column.dtype)
            else:
                arrow_types[key] = column.type
        return cls(arrays, arrow_types)

    def has(self, key: Column[Any]) -> bool:
        return key in self._arrays or key in self._arrow_types

    def dtype(self, key: Column[Any]) -> np.dtype[Any]:
        return self._arrays[key].dtype

    def fields_of(self, key: Column[Any]) -> list[Any]:
        """The Arrow fields of a column that is a struct, or none if there is no such column."""
        return list(self._arrow_types.get(key, ()))

    @property
    def carried_types(self) -> list[Any]:
        """The struct types of the columns that pass from the input to the result."""
        return [self._arrow_types.get(key, ()) for key in CARRIED]

    @property
    def carried_columns(self) -> int:
        return sum(map(len, self.carried_types))

    def with_field_types(self, key: Column[Any], types: dict[int, Any]) -> "Schema":
        """The same schema with other types for some fields of a struct, by their indexes."""
        if not types:
            return self
        import pyarrow as pa

        fields = [
            each.with_type(types.get(at, each.type)) for at, each in enumerate(self.fields_of(key))
        ]
        return Schema(self._arrays, self._arrow_types | {key: pa.struct(fields)})

    def arrow_columns(self) -> "Schema":
        """The same schema without its numpy columns."""
        return Schema({}, self._arrow_types)

    def merged(self, other: "Schema") -> "Schema":
        """A schema that holds the rows of both."""
        arrow_types = dict(self._arrow_types)
        for key, kind in other._arrow_types.items():
            from cardrank.columnar.common_types import common_columns

            arrow_types[key] = common_columns(arrow_types.get(key, kind), kind)
        wider = {
            key: empty
            for key, empty in other._arrays.items()
            if key not in self._arrays or empty.itemsize > self._arrays[key].itemsize
        }
        return Schema(self._arrays | wider, arrow_types)

    def concatenate(self, batches: Sequence[Batch]) -> Batch:
        """Join batches, or none. What one of them lacks is filled in as not given."""
        joined, lengths = Batch(), [batch.length for batch in batches]
        for key, empty in self._arrays.items():
            joined[key] = _stacked([batch.get(key) for batch in batches], lengths, empty)
        for key, kind in self._arrow_types.items():
            from cardrank.columnar.common_types import joined_as

            joined[key] = joined_as(kind, [batch.get(key) for batch in batches], lengths)
        return joined


def concatenate(batches: Sequence[Batch]) -> Batch:
    """Join batches by the schema that holds them all."""
    return Schema.of(*batches).concatenate(batches)


def _stacked(
    columns: list[NDArray[Any] | None], lengths: list[int], empty: NDArray[Any]
) -> NDArray[Any]:
    """One array, with as many seats and cards as the widest of these has."""
    given = [column for column in columns if column is not None] or [empty]
    shape = [max(sizes) for sizes in zip(*{each.shape[1:] for each in given}, strict=True)]
    dtype = np.result_type(*{each.dtype for each in given})
    parts = [
        not_given(rows, shape, dtype) if column is None else padded(column, shape)
        for column, rows in zip(columns, lengths, strict=True)
    ]
    rows_fastest = rows_first(np.empty((*shape, sum(lengths)), dtype))
    return np.concatenate(parts or [empty], out=rows_fastest)
