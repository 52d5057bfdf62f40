"""A finished batch as an Arrow table, the same for a file as for a DataFrame."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.engine.ledger import Job, as_bad_rows
from cardrank.operations.operation import Field
from cardrank.rules.games import Game
from cardrank.writing.lines import spell_seats


def result_table(finished: Batch, bad: Batch | None, job: Job, in_place: bool = False) -> pa.Table:
    """Rows that were coerced come last, unless they are to be `in_place` among the others."""
    operation, coerces = job.operation, job.errors == "coerce"
    table = our_table(finished, operation.fields, operation.shape.game, coerces)
    others = finished.get("others")
    if coerces:
        table = table.append_column("error", pa.nulls(len(table), pa.string()))
    if bad is not None:
        errors = (str(each) if each.file else each.reason for each in as_bad_rows(bad))
        known = {"row": arrow.from_numpy(bad["row"]), "error": arrow.from_strings(errors)}
        nulls = pa.nulls(bad.length, pa.int64())
        columns = [known.get(name, table[name].take(nulls)) for name in table.column_names]
        table = pa.concat_tables([table, pa.Table.from_arrays(columns, schema=table.schema)])
        others = None if others is None else pa.concat_arrays([others, bad["others"]])
    if others is not None:
        fields = map(
            pa.field,
            free_names(others.type.names, table.column_names),
            (each.type for each in others.type),
        )
        table = pa.Table.from_arrays(
            [*table.columns, *others.flatten()], schema=pa.schema([*table.schema, *fields])
        )
    if bad is not None and in_place:
        order = np.argsort(np.append(*map(operation.position, (finished, bad))), kind="stable")
        table = table.take(arrow.from_numpy(order))
    return table


def our_table(
    finished: Batch, fields: Sequence[Field], game: Game, coerces: bool = False
) -> pa.Table:
    """Parquet is quicker to write where it need not record that each value is present."""
    schema, columns = [], []
    for name, field, seat in column_names(finished, fields):
        values = finished[field.name]
        columns.append(
            _as_arrow(values if seat is None else values[:, seat : seat + 1], field, game)
        )
        if (given := finished.get(f"{field.name}_text")) is not None:
            import pyarrow.compute as pc

            columns[-1] = pc.coalesce(arrow.texts_or_nulls(given[:, seat or 0]), columns[-1])
        nullable = coerces or field.by_seat or field.nullable or name == "board"
        metadata = _polars_enum(field.labels) if field.kind == "category" else None
        schema.append(pa.field(name, columns[-1].type, nullable, metadata))
    return pa.Table.from_arrays(columns, schema=pa.schema(schema))


def _polars_enum(labels: Sequence[str]) -> dict[str, str]:
    """Polars compares a dictionary's values by spelling, unless this key gives it their order."""
    return {"_PL_ENUM_VALUES2": "".join(f"{len(label)};{label}" for label in labels)}


def column_names(finished: Batch, fields: Sequence[Field]) -> list[tuple[str, Field, int | None]]:
    """Each column's name, field and seat. The fields of one seat stand together."""
    columns: list[tuple[str, Field, int | None]] = []
    for by_seat, group in groupby(
        (each for each in fields if each.name in finished), lambda each: each.by_seat
    ):
        these = list(group)
        for seat in range(finished[these[0].name].shape[1]) if by_seat else [None]:
            columns += [
                (
                    each.name if seat is None or "group" in finished else f"{each.name}_{seat + 1}",
                    each,
                    seat,
                )
                for each in these
            ]
    return columns


def _as_arrow(values: Any, field: Field, game: Game) -> pa.Array:
    if field.kind == "cards" and values.dtype == np.uint8:
        return arrow.from_text_rows(
            spell_seats(values if values.ndim == 3 else values[:, None], game)
        )
    values = values.reshape(len(values))
    if field.kind in ("text", "cards"):  # Cards without suits may come ready spelled.
        return arrow.from_text_rows(np.ascontiguousarray(values)[:, None].view(np.uint8))
    if field.kind == "integer":
        return arrow.from_numpy(values, values > 0 if field.nullable or field.by_seat else None)
    if field.kind == "fraction":
        return arrow.from_numpy(values, ~np.isnan(values))
    indexes, labels = arrow.from_numpy(values, values >= 0), arrow.from_strings(field.labels)
    return pa.DictionaryArray.from_arrays(indexes, labels, ordered=True, safe=False)


def free_names(names: Sequence[Hashable], taken: Iterable[str]) -> list[Hashable]:
    """Names for the input's other columns: one that a result column has gets a suffix.

    >>> free_names(["id", "rank", "rank_input"], ["hand", "rank"])
    ['id', 'rank_input_input', 'rank_input']
    """
    ours = set(taken)
    used: set[Hashable] = {*ours, *names}
    free = []
    for name in names:
        if name in ours:
            while name in used:
                name = f"{name}_input"
            used.add(name)
        free.append(name)
    return free
