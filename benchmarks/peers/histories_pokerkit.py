"""PokerStars hands through pokerkit, which also replays the betting.

Usage: histories_pokerkit.py FILE

It prints the name and the board of each player who did not fold.
"""

import json
import sys
import warnings
from pathlib import Path

from pokerkit import HandHistory


def main(path: str) -> None:
    warnings.simplefilter("ignore")
    seats = []
    for hand in HandHistory.from_pokerstars(Path(path).read_text(), error_status=True):
        board = "".join(action[5:] for action in hand.actions if action.startswith("d db "))
        players = sorted(zip(hand.seats, range(1, 11), hand.players, strict=False))
        seats += [[name, board] for _, at, name in players if f"p{at} f" not in hand.actions]
    print(json.dumps(seats))


if __name__ == "__main__":
    main(*sys.argv[1:])
