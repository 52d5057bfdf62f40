"""An operation's fields as Arrow columns."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.result_fields import INPUT_SUFFIX, Field
from cardrank.operations.operation import Values
from cardrank.rules.cards import NO_CARD
from cardrank.rules.games import Game
from cardrank.writing.lines import spell_seats

_ARROW_TYPES = {
    "int32": pa.int32(),
    "int64": pa.int64(),
    "fraction": pa.float64(),
    "cards": pa.string(),
    "text": pa.string(),
    "timestamp": pa.timestamp("us"),
    "bool": pa.bool_(),
    "category": pa.dictionary(pa.int8(), pa.string(), ordered=True),
}
_EMPTY_SEAT = {"u": NO_CARD, "i": 0, "f": np.nan, "S": b"", "O": None}
"""By the kind of numpy type, the value that becomes null."""


class ResultColumn(NamedTuple):
    name: str
    field: Field
    seat: int | None = None
    """The seat whose values it has, from 0, if it is one of a numbered series."""


class ResultColumns:
    """The Arrow columns of some fields. With `seats`, a field by seat has a column for each."""

    def __init__(
        self,
        fields: Sequence[Field],
        game: Game,
        *,
        seats: int | None = None,
        all_nullable: bool = False,
    ) -> None:
        self._game = game
        self.columns: list[ResultColumn] = []
        for by_seat, alike in groupby(fields, lambda field: field.by_seat):
            these = list(alike)
            if by_seat and seats:  # The columns of one seat stand together.
                self.columns += [
                    ResultColumn(f"{field.name}_{seat + 1}", field, seat)
                    for seat in range(seats)
                    for field in these
                ]
            else:
                self.columns += [ResultColumn(field.name, field) for field in these]
        self.schema = pa.schema(
            _arrow_field(column, all_nullable, game.order) for column in self.columns
        )

    @property
    def kinds(self) -> dict[str, str]:
        """Each column's kind of field, by which a writer chooses its encoding."""
        return {column.name: column.field.kind for column in self.columns}

    def arrays(self, finished: Values) -> list[pa.Array]:
        return [self._array(finished, column) for column in self.columns]

    def table(self, finished: Values) -> pa.Table:
        return pa.Table.from_arrays(self.arrays(finished), schema=self.schema)

    def _array(self, finished: Values, column: ResultColumn) -> pa.Array:
        array = _as_arrow(_of_seat(finished[column.field.name], column), column.field, self._game)
        # A seat that holds a range has no cards to spell, and equity gives its text as `hand_text`.
        given = finished.get(f"{column.field.name}_text")
        if given is None:
            return array
        import pyarrow.compute as pc

        return pc.coalesce(arrow.texts_or_nulls(_of_seat(given, column)[:, 0]), array)


def carried_names(
    earlier: Sequence[Hashable], others: Sequence[Hashable], taken: Iterable[str]
) -> list[Hashable]:
    """The result's names for the columns of an earlier result, and then for the user's own.

    A name that is `taken` gets the suffix `_input`. The user's columns have the first choice.

    >>> carried_names(["rank"], ["id", "rank"], taken=["hand", "rank"])
    ['rank_input_input', 'id', 'rank_input']
    """
    ours = set(taken)
    used: set[Hashable] = {*ours, *others}

    def free(name: Hashable) -> Hashable:
        while name in used:
            name = f"{name}{INPUT_SUFFIX}"
        used.add(name)
        return name

    for_others = [free(name) if name in ours else name for name in others]
    return [*map(free, earlier), *for_others]


@lru_cache(256)
def _arrow_field(column: ResultColumn, all_nullable: bool, categories: Sequence[str]) -> pa.Field:
    """A column's Arrow field. It is not nullable unless it must be, which is quicker to write."""
    field = column.field
    nullable = all_nullable or field.by_seat or field.nullable
    metadata = _polars_enum(categories) if field.kind == "category" else None
    return pa.field(column.name, _ARROW_TYPES[field.kind], nullable, metadata)


@lru_cache(16)
def _labels(names: Sequence[str]) -> pa.Array:
    return arrow.from_strings(names)


def _polars_enum(labels: Sequence[str]) -> dict[str, str]:
    """Polars compares a dictionary's values by spelling, unless this key gives it their order."""
    return {"_PL_ENUM_VALUES2": "".join(f"{len(label)};{label}" for label in labels)}


def _of_seat(values: Any, column: ResultColumn) -> Any:
    """The values of the column's seat. A chunk may have fewer seats than the whole result has."""
    if column.seat is None:
        return values
    if column.seat < values.shape[1]:
        return values[:, column.seat : column.seat + 1]
    empty = -1 if column.field.kind == "category" else _EMPTY_SEAT[values.dtype.kind]
    return np.full((len(values), 1, *values.shape[2:]), empty, values.dtype)


def _as_arrow(values: Any, field: Field, game: Game) -> pa.Array:
    if not isinstance(values, np.ndarray):
        return values
    if field.kind == "cards" and values.dtype == np.uint8:
        seats = values if values.ndim == 3 else values[:, None]
        return arrow.from_text_rows(spell_seats(seats, game))
    values = values.reshape(len(values))
    if field.kind in ("text", "cards"):  # Cards without suits come ready spelled.
        return arrow.from_text_rows(np.ascontiguousarray(values)[:, None].view(np.uint8))
    if field.kind == "fraction":
        return arrow.from_numpy(values, ~np.isnan(values))
    if field.kind == "category":
        indexes, labels = arrow.from_numpy(values, values >= 0), _labels(game.order)
        return pa.DictionaryArray.from_arrays(indexes, labels, ordered=True, safe=False)
    is_given = values > 0 if field.nullable or field.by_seat else None
    return arrow.from_numpy(values.astype(field.kind, copy=False), is_given)
