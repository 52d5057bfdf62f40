"""Totals by key, which make a leaderboard. They are exact at any size.

Each block gives the subtotals of its own keys, and those are combined. So the memory that they take
depends on the number of distinct keys, and not on the number of rows.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.columns import KEY_SEPARATOR
from cardrank.columnar.result_fields import INPUT_SUFFIX
from cardrank.operations.ranking import INT64_MAX
from cardrank.rules.cards import Ints

BEST_RANK = "best_rank"
"""The one measure that is a maximum. All the others are sums."""
_FEWEST_KEYS_TO_COMBINE = 1 << 17


class Totals(NamedTuple):
    """Some measures for each of some keys. One key may stand in several places."""

    keys: pa.Array
    measures: dict[str, Ints]
    """By name, in the order in which they are shown. Vast numbers are Python's integers."""

    @classmethod
    def of(cls, keys: pa.Array, measures: dict[str, Ints | None]) -> "Totals":
        """The totals of some rows. The first measure is a count, and None counts each row once."""
        distinct, codes = arrow.factorize(keys)
        codes = codes.astype(np.intp)
        rows = np.bincount(codes, minlength=len(distinct))
        totals = {
            name: rows if values is None else _reduced(name, values, codes, len(distinct))
            for name, values in measures.items()
        }
        if rows.all():
            return cls(distinct, totals)
        used = np.flatnonzero(rows)  # A dictionary also has the keys of bad rows.
        return cls(arrow.take(distinct, used), {name: each[used] for name, each in totals.items()})

    @property
    def nbytes(self) -> int:
        return int(self.keys.nbytes) + sum(each.nbytes for each in self.measures.values())


def of_ranked_rows(keys: pa.Array, bids: Ints | None, ranks: Ints) -> Totals:
    if bids is None:
        return Totals.of(keys, {"hands": None, BEST_RANK: ranks})
    fits = int(bids.max(initial=0)) * int(ranks.max(initial=0)) <= INT64_MAX
    bids = bids.astype(np.int64)
    winnings = bids * ranks if fits else bids.astype(object) * ranks.astype(object)
    return Totals.of(keys, {"hands": None, "bids": bids, "winnings": winnings, BEST_RANK: ranks})


def _reduced(name: str, values: Ints, codes: Ints, size: int) -> Ints:
    """For each of `size` codes, the sum or the maximum of its values, which are not negative."""
    fits = name == BEST_RANK or int(values.max(initial=0)) * len(values) <= INT64_MAX
    reduced = np.zeros(size, np.int64 if fits else object)
    values = values.astype(reduced.dtype, copy=False)
    (np.maximum if name == BEST_RANK else np.add).at(reduced, codes, values)
    return reduced


def combined(subtotals: Iterable[Totals]) -> Totals:
    """The totals of all the parts, with each key once. There must be at least one part."""
    held: list[Totals] = []
    new_keys = 0
    for part in subtotals:
        if held and not len(held[0].keys):  # An empty input need not have the measures of the rest.
            held.pop()
        if len(part.keys) or not held:
            held.append(part)
        new_keys += len(part.keys)
        # Waiting until the new keys outnumber the old ones keeps the time linear.
        if new_keys > max(len(held[0].keys), _FEWEST_KEYS_TO_COMBINE):
            held, new_keys = [_joined(held)], 0
    return _joined(held)


def _joined(parts: Sequence[Totals]) -> Totals:
    keys = pa.concat_arrays([part.keys for part in parts])
    by_name = parts[0].measures
    return Totals.of(
        keys, {name: np.concatenate([p.measures[name] for p in parts]) for name in by_name}
    )


class Leaderboard:
    """A job's totals, with the leaders first. A row becomes a dict only when it is asked for."""

    def __init__(self, totals: Totals, key_names: Sequence[str], pot: int = 1) -> None:
        """`pot` is the amount in the measure `pot_shares` that stands for one whole pot."""
        measures = totals.measures
        self.key_names = [name + INPUT_SUFFIX * (name in measures) for name in key_names]
        self.ranked_by = next(
            each for each in ("winnings", "pot_shares", BEST_RANK) if each in measures
        )
        self._totals = totals
        self._pot = pot
        by_key = arrow.to_numpy(arrow.compute("sort_indices", totals.keys)).astype(np.intp)
        self._order = by_key[np.argsort(-measures[self.ranked_by][by_key], kind="stable")]

    def __len__(self) -> int:
        return len(self._order)

    def rows(self, most: int | None = None) -> list[dict[str, Any]]:
        """For each of the leaders, its key as text, or None where that is empty, and its totals."""
        order, names = self._order[:most], self.key_names
        keys = [
            key.split(KEY_SEPARATOR, len(names) - 1)
            for key in arrow.take(self._totals.keys, order).to_pylist()
        ]
        columns: dict[str, list[Any]] = {
            name: [key[at] or None for key in keys] for at, name in enumerate(names)
        }
        columns |= {name: each[order].tolist() for name, each in self._totals.measures.items()}
        if "pot_shares" in columns:
            columns["pot_shares"] = [amount / self._pot for amount in columns["pot_shares"]]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
