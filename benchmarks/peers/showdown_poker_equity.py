"""The fastest public Python route found for a Project Euler 54 file: poker-equity's batch call.

Usage: showdown_poker_equity.py FILE

It prints player 1's wins, and assumes 30-byte lines.
"""

import sys
from pathlib import Path

from poker_equity import score_batch

COMPACT = str.maketrans("CDHS", "cdhs", " ")


def main(path: str) -> None:
    wins = 0
    with Path(path).open() as file:
        while text := file.read(30 * 20_000):
            deals = text.translate(COMPACT).split()
            first = score_batch("high", [deal[:10] for deal in deals])
            second = score_batch("high", [deal[10:] for deal in deals])
            wins += sum(map(int.__lt__, first, second))  # its lower score is the better hand
    print(wins)


if __name__ == "__main__":
    main(*sys.argv[1:])
