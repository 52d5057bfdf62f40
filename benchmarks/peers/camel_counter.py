"""Camel Cards as most people solve it: a Counter and one call to sorted.

Usage: camel_counter.py FILE
"""

import gc
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

SORTABLE = str.maketrans("TJQKA", "abcde")


def key(row: tuple[str, int]) -> tuple[list[int], str]:
    return sorted(Counter(row[0]).values(), reverse=True), row[0].translate(SORTABLE)


def total_winnings(rows: Iterable[tuple[str, int]]) -> int:
    return sum(rank * bid for rank, (_, bid) in enumerate(sorted(rows, key=key), 1))


if __name__ == "__main__":
    gc.disable()
    with Path(sys.argv[1]).open() as file:
        print(total_winnings((hand, int(bid)) for hand, bid in map(str.split, file)))
