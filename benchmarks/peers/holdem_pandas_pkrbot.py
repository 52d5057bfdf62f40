"""Hold'em or poker hands to ranked Parquet, with pandas and pkrbot.

Usage: holdem_pandas_pkrbot.py FILE OUT.parquet
"""

import sys

import pandas as pd
import pkrbot

DECK = {face + suit: pkrbot.Card(face + suit) for face in "23456789TJQKA" for suit in "cdhs"}


def read(path: str) -> pd.DataFrame:
    """Parquet or CSV with a `hand` and perhaps a `board`, or else lines of `hand | board`."""
    if path.endswith(".parquet"):
        return pd.read_parquet(path)
    if path.endswith((".csv", ".csv.gz")):
        return pd.read_csv(path, engine="pyarrow")
    hands = pd.read_csv(path, engine="pyarrow", sep="|", header=None)
    return hands.rename(columns={0: "hand", 1: "board"})


def main(path: str, output: str) -> None:
    hands = read(path)
    cards = hands["hand"] + " " + hands["board"] if "board" in hands else hands["hand"]
    texts, card = cards.tolist(), DECK.__getitem__
    hands["strength"] = [pkrbot.evaluate(list(map(card, text.split()))) for text in texts]
    names = {value: pkrbot.handtype(value) for value in hands["strength"].unique().tolist()}
    hands["category"] = hands["strength"].map(names)
    ranked = hands.assign(row=hands.index + 1).sort_values("strength", kind="stable")
    ranked.assign(rank=range(1, len(ranked) + 1)).to_parquet(output, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
