"""What the questions about unfinished deals share: dead cards, and the options of sampling."""

from typing import Any, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import Column
from cardrank.errors import Fault, Faults, Notes, require_whole_number
from cardrank.operations.operation import Field
from cardrank.rules.cards import Mask
from cardrank.rules.deals import all_cards
from cardrank.rules.legality import deck_faults, find_faults
from cardrank.rules.row_shape import RowShape

MOST_SAMPLES = 10**9
IS_SAMPLED: Column[Mask] = Column("is_sampled", "deal")
DEAD_FIELD = Field("dead", "cards", nullable=True)
TOO_FEW_LEFT = Fault("too few cards are left to finish the deal")


class Sampling(NamedTuple):
    samples: int
    """0 asks for exact answers."""
    seed: int

    @classmethod
    def of(cls, samples: int | None, seed: int | None) -> "Sampling":
        count = 0 if samples is None else require_whole_number("samples", samples, 2, MOST_SAMPLES)
        return cls(count, require_whole_number("seed", seed or 0))

    def describe(self) -> str:
        return f"estimated from {self.samples:,} samples, with seed {self.seed}"

    def notes(self, evaluated: Batch, noun: str) -> Notes:
        note = f"{noun} estimated from {self.samples:,} samples each, with seed {self.seed}"
        count = int(np.count_nonzero(evaluated[IS_SAMPLED]))
        return {note: count} if count else {}

    def metadata(self) -> dict[str, Any]:
        return {"samples": self.samples or None, "seed": self.seed if self.samples else None}


def faults_with_dead(batch: Batch, shape: RowShape) -> Faults:
    """The rows that are illegal, or become so when their dead cards are counted."""
    faults = find_faults(batch.deals, shape)
    if not batch.dead.size:
        return faults
    with_dead = deck_faults(all_cards(*batch.deals, batch.dead).T, shape.game)
    return {
        row: Fault(f"{why.text}, counting the dead cards") for row, why in with_dead.items()
    } | faults
