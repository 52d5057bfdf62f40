"""Many rows, few kinds: work on one example of each kind, and spread the result."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def factorize_rows(
    columns: Iterable[NDArray[np.integer]], rows: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """An example row of each kind, and each row's kind. The columns hold 0 to 2 ** 32.

    >>> examples, kinds = factorize_rows(np.array([[7, 1, 7], [0, 0, 0]]), 3)
    >>> len(examples), kinds.tolist()
    (2, [1, 0, 1])
    """
    kinds, count = np.zeros(rows, np.intp), 1
    for column in columns if rows else ():
        lowest = column.min()
        if (size := int(column.max() - lowest) + 1) > 1:
            if count * size >= 2**63:
                kinds, count = _renumbered(kinds, count)
            kinds *= size
            kinds += (column - lowest).astype(np.intp, copy=False)
            count *= size
    if count == 1:
        return np.arange(min(rows, 1)), kinds
    kinds, count = _renumbered(kinds, count)
    examples = np.empty(count, np.intp)
    examples[kinds] = np.arange(rows)
    return examples, kinds


def _renumbered(kinds: NDArray[np.intp], count: int) -> tuple[NDArray[np.intp], int]:
    if count > 4 * len(kinds):
        seen, kinds = np.unique(kinds, return_inverse=True)
        return kinds, len(seen)
    numbers = np.cumsum(np.bincount(kinds) > 0)
    return numbers.take(kinds) - 1, int(numbers[-1])
