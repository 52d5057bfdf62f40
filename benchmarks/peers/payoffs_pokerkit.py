"""Each player's net, by pokerkit's replay.

Usage: payoffs_pokerkit.py FOLDER

FOLDER has a PHH file for each hand.
"""

import json
import sys
import warnings
from collections import defaultdict
from pathlib import Path

from pokerkit import HandHistory


def main(name: str) -> None:
    warnings.simplefilter("ignore")
    nets = defaultdict(float)
    for file in Path(name).iterdir():
        hand = HandHistory.loads(file.read_text())
        *_, end = hand
        for player, payoff in zip(hand.players, end.payoffs, strict=True):
            nets[player] += float(payoff)
    print(json.dumps({player: round(net, 2) for player, net in nets.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
