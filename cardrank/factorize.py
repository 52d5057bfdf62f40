"""Finds the distinct rows of a table, so that slow work is done once for each and then shared."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_INT64_LIMIT = 2**63
_MOST_COUNTERS_PER_ROW = 4  # With more possible codes than this, sorting is cheaper than counting.


def factorize_rows(
    columns: Iterable[NDArray[np.integer]], rows: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give equal rows the same code, from 0 up. The columns hold integers from 0 to 2 ** 32.

    Returns the index of one representative row for each code, and the code of each row.

    >>> representatives, codes = factorize_rows(np.array([[7, 1, 7], [0, 0, 0]]), 3)
    >>> len(representatives), codes.tolist()
    (2, [1, 0, 1])
    """
    codes = np.zeros(rows, np.intp)
    if not rows:
        return np.arange(0), codes

    # A row's code starts as a mixed-radix number, with a digit for each column that varies.
    code_limit = 1  # Every code is below this.
    for column in columns:
        lowest = column.min()
        radix = int(column.max() - lowest) + 1
        if radix > 1:
            if code_limit * radix >= _INT64_LIMIT:
                codes, code_limit = _compacted(codes, code_limit)
            codes *= radix
            codes += (column - lowest).astype(np.intp, copy=False)
            code_limit *= radix
    if code_limit == 1:  # All rows are equal.
        return np.arange(1), codes

    codes, distinct = _compacted(codes, code_limit)
    representatives = np.empty(distinct, np.intp)
    representatives[codes] = np.arange(rows)
    return representatives, codes


def _compacted(codes: NDArray[np.intp], code_limit: int) -> tuple[NDArray[np.intp], int]:
    """The codes renumbered from 0 with no gaps, and how many distinct ones there are."""
    if code_limit > _MOST_COUNTERS_PER_ROW * len(codes):
        distinct_codes, codes = np.unique(codes, return_inverse=True)
        return codes, len(distinct_codes)
    distinct_so_far = np.cumsum(np.bincount(codes) > 0)
    return distinct_so_far.take(codes) - 1, int(distinct_so_far[-1])
