"""Holds all the replayed hands of a job, compressed, until they can be scored.

No hand can be scored before the last is read: a later one may be a better copy of it, or of another
game. Replaying is the slow part of a job, and a pipe cannot be read twice, so the hands are kept.
"""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cardrank.columnar.blocks import Block, PendingBlock
from cardrank.engine.spool import Spool
from cardrank.histories.columns import GAME_NAMES
from cardrank.histories.copies import USED, judge_copies, without_copies
from cardrank.histories.reader import About, Wanted, read_seats
from cardrank.reading.files.sources import Source
from cardrank.rules.cards import Ints

_MOST_IN_MEMORY = 32 << 20  # In compressed bytes, which is about 300,000 hands.


class Packed(NamedTuple):
    """A block as compressed bytes, which are small to keep and to send to a worker."""

    data: bytes
    unpacked_size: int

    @classmethod
    def of(cls, block: Block) -> "Packed":
        data = pickle.dumps(block, pickle.HIGHEST_PROTOCOL)
        return cls(pa.compress(data, "zstd", asbytes=True), len(data))

    def unpacked(self) -> Block:
        block: Block = pickle.loads(pa.decompress(self.data, self.unpacked_size, "zstd"))
        return block


def replay_files(sources: Sequence[Source], wanted: Wanted) -> Iterator[tuple[Packed, About]]:
    return ((Packed.of(block), about) for block, about in read_seats(sources, wanted))


class ReplayedHands:
    """Call `add` for each block, then `find_copies`, and only then the other methods."""

    def __init__(self) -> None:
        self._blocks: Spool[Packed] = Spool(_MOST_IN_MEMORY)
        self.about: list[About] = []
        self._verdicts: list[Ints] = []

    def close(self) -> None:
        self._blocks.close()

    def add(self, packed: Packed, about: About) -> None:
        self._blocks.append(packed, len(packed.data))
        self.about.append(about)

    def find_copies(self) -> None:
        numbers = [about.numbers for about in self.about]
        self._verdicts = judge_copies(numbers, (packed.unpacked for packed in self._blocks))

    def hands_by_game(self) -> Counter[str]:
        """How many hands each game has, without copies and hands that could not be replayed."""
        pairs = zip(self.about, self._verdicts, strict=True)
        games = np.concatenate([about.games[verdicts == USED] for about, verdicts in pairs])
        counts = np.bincount(games[games >= 0]).tolist()
        return +Counter(dict(zip(GAME_NAMES, counts, strict=False)))

    def blocks(self, select: Callable[[Block], Block]) -> Iterator[PendingBlock]:
        """What `select` makes of each block without its copies, on any thread or worker."""
        for packed, verdicts, about in zip(self._blocks, self._verdicts, self.about, strict=True):
            yield PendingBlock(partial(_selected, packed, verdicts, select), about.size)


def _selected(packed: Packed, verdicts: Ints, select: Callable[[Block], Block]) -> Block:
    return select(without_copies(packed.unpacked(), verdicts))
