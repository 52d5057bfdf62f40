"""Scrambles arrays of 64-bit words, with the constants of the SplitMix64 generator."""

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2 ** 64 over the golden ratio. To multiply by it mixes a word's bits upward."""


def mixed(words: Words) -> Words:
    """Scramble each word in place, so that consecutive inputs give unrelated outputs."""
    words ^= words >> np.uint64(30)
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> np.uint64(27)
    words *= np.uint64(0x94D049BB133111EB)
    words ^= words >> np.uint64(31)
    return words
