"""Chooses the columns that pass from an input to its result, even if that input is a result too."""

from collections.abc import Sequence
from typing import NamedTuple

from cardrank.columnar.result_fields import ABOUT_THE_ROW, INPUT_SUFFIX, generations, stem


class Carried(NamedTuple):
    """Columns by their names. Where a name has several, a row's first value among them counts."""

    earlier: dict[str, list[int]]
    """Those that cardrank made, when it wrote this input."""
    others: dict[str, list[int]]
    """The user's own."""


def carried_columns(names: Sequence[str], unused: Sequence[int], is_result: bool) -> Carried:
    """Of a result's own columns, the latest run's are kept, and older ones are dropped."""
    runs = generations(names) if is_result else []
    if not runs:
        return Carried({}, {names[column]: [column] for column in unused})
    latest, *older = runs
    earlier = {names[column]: [column] for column in sorted(set(unused).intersection(latest))}
    # No later run can tell where a row first came from, or what was wrong with it then.
    for column in (column for run in older for column in run):
        if stem(names[column]) in ABOUT_THE_ROW:
            earlier.setdefault(stem(names[column]), []).insert(0, column)

    ours = {column for run in runs for column in run}
    latest_names = {names[column] for column in latest}
    others = {}
    for column in unused:
        if column not in ours:
            # A user's column takes its own name back, to join that column of the other inputs.
            own_name = names[column].removesuffix(INPUT_SUFFIX)
            others[own_name if own_name in latest_names else names[column]] = [column]
    return Carried(earlier, others)
