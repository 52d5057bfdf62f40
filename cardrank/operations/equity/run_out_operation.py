"""What the questions about unfinished deals share: dead cards, and the choice to sample."""

import os
from typing import Any

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import Column
from cardrank.columnar.schema import Schema
from cardrank.errors import (
    Fault,
    Faults,
    Notes,
    UsageError,
    counted_notes,
    option,
    require_whole_number,
)
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import Operation, Tally
from cardrank.rules.cards import Mask
from cardrank.rules.deals import all_cards
from cardrank.rules.legality import deck_faults

MOST_SAMPLES = 10**9
MOST_WORK = 600_000_000
"""The most that one exact answer may cost, in evaluations of a seven-card hand."""
IS_SAMPLED: Column[Mask] = Column("is_sampled", "deal")
TOO_FEW_LEFT = Fault("too few cards are left to finish the deal")
TOO_MUCH_WORK = Fault(
    f"an exact answer is past the limit of work: estimate it with {option('samples', 100_000)}"
)


class RunOutOperation(Operation[Tally]):
    """A question about cards that are still to come, which is answered exactly or from samples."""

    is_expensive = True
    noun: str
    """What a note calls its rows."""

    def __init__(self, hand_columns: HandColumns, samples: int | None, seed: int | None) -> None:
        if not (game := hand_columns.game).suited:
            raise UsageError(f"equity and odds need a deck with suits, which {game.name} lacks")
        self.hand_columns = hand_columns
        self.samples = 0
        """0 asks for exact answers."""
        if samples is not None:
            self.samples = require_whole_number("samples", samples, 2, MOST_SAMPLES)
        self.seed = require_whole_number("seed", seed or 0)
        self._job = os.urandom(8)  # Names this job's cache of counted spots, on any worker.

    def check(self, batch: Batch) -> Faults:
        """The rows that are illegal, or become so when their dead cards are counted."""
        faults = super().check(batch)
        if not batch.dead.size:
            return faults
        with_dead = deck_faults(all_cards(*batch.deals, batch.dead).T, self.shape.game)
        return {
            row: Fault(f"{why.text}, counting the dead cards") for row, why in with_dead.items()
        } | faults

    def notes(self, evaluated: Batch) -> Notes:
        note = f"{self.noun} estimated from {self.samples:,} samples each, with seed {self.seed}"
        return super().notes(evaluated) | counted_notes({note: evaluated[IS_SAMPLED].sum()})

    def optional_columns(self, schema: Schema) -> set[str]:
        return super().optional_columns(schema) | ({"std_error"} if self.samples else set())

    def metadata(self) -> dict[str, Any]:
        sampling = {"samples": self.samples or None, "seed": self.seed if self.samples else None}
        return super().metadata() | sampling
