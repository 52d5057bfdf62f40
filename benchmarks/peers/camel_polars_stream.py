"""An exact Camel Cards total of standard input, from the Polars baseline's sort keys.

It checks totals that are too large for the baseline itself, and shares no code with cardrank.
"""

import sys

import numpy as np
import polars as pl
from camel_polars import with_keys

KEYS = 7 * 16**5


def main() -> None:
    counts, bids, total = np.zeros(KEYS, np.int64), np.zeros(KEYS, np.int64), 0
    schema = {"hand": pl.String, "bid": pl.Int64}
    while text := sys.stdin.buffer.read(64 << 20) + sys.stdin.buffer.readline():
        hands = pl.read_csv(text, has_header=False, separator=" ", schema=schema)
        rows = with_keys(hands.lazy(), jokers=False).select("key", "bid").collect()
        rows = rows.sort("key", maintain_order=True)
        key, bid = rows["key"].to_numpy(), rows["bid"].to_numpy()
        among_equals = counts[key] + np.arange(len(key)) - np.searchsorted(key, key) + 1
        total += int(among_equals @ bid)
        np.add.at(counts, key, 1)
        np.add.at(bids, key, bid)
    weaker = counts.cumsum() - counts
    print(total + sum(map(int.__mul__, weaker.tolist(), bids.tolist())))


if __name__ == "__main__":
    main()
