"""Remembers the records of a job, in twelve bytes each, so that a copy of one is known."""

import numpy as np

from cardrank.rules.cards import Ints, Mask


class Seen:
    """Records by a 64-bit hash of what names them, each with a 32-bit hash of what it says.

    They are held in a few sorted arrays, each more than twice as long as the next.
    """

    def __init__(self) -> None:
        self._levels: list[tuple[Ints, Ints]] = []

    def __bool__(self) -> bool:
        return bool(self._levels)

    def add(self, names: Ints, contents: Ints) -> tuple[Mask, Mask]:
        """Add some records. Return which are copies of earlier ones, and which of those differ."""
        distinct, firsts, code_of = np.unique(names, return_index=True, return_inverse=True)
        is_known, originals = self._look_up(distinct)
        originals[~is_known] = contents[firsts[~is_known]]
        self._add_level(distinct[~is_known], originals[~is_known])
        is_copy = np.ones(len(names), np.bool_)
        is_copy[firsts[~is_known]] = False
        return is_copy, originals[code_of] != contents

    def take_in(self, later: "Seen") -> "Seen":
        """Add all of another's records, and return ours for those that were here already."""
        shared = Seen()
        for names, contents in later._levels:
            is_known, originals = self._look_up(names)
            shared._add_level(names[is_known], originals[is_known])
            self._add_level(names[~is_known], contents[~is_known])
        return shared

    def _look_up(self, wanted: Ints) -> tuple[Mask, Ints]:
        is_known, found = np.zeros(len(wanted), np.bool_), np.zeros(len(wanted), np.uint32)
        for names, contents in self._levels:
            places = np.minimum(np.searchsorted(names, wanted), len(names) - 1)
            is_here = names[places] == wanted
            found[is_here] = contents[places[is_here]]
            is_known |= is_here
        return is_known, found

    def _add_level(self, names: Ints, contents: Ints) -> None:
        """Add new records, whose names ascend."""
        while self._levels and len(self._levels[-1][0]) <= 2 * len(names):
            earlier_names, earlier_contents = self._levels.pop()
            places = np.searchsorted(earlier_names, names)
            names = np.insert(earlier_names, places, names)
            contents = np.insert(earlier_contents, places, contents)
        if len(names):
            self._levels.append((names, contents))
