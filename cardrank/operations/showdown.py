"""Showdown: who takes how much of each pot?"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, Column
from cardrank.columnar.result_fields import FIELDS, Field, present
from cardrank.columnar.schema import Schema
from cardrank.errors import Notes, counted_notes
from cardrank.evaluator.tables import scale_table
from cardrank.operations.hand_columns import LOW_STRENGTH, STRENGTH, HandColumns
from cardrank.operations.operation import Operation, Values
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Ints
from cardrank.rules.deals import count_cards
from cardrank.rules.games import MOST_SEATS
from cardrank.rules.pots import POT, divide_pots
from cardrank.rules.row_shape import RowShape

CHIPS: Column[Ints] = Column("chips", "seat")


@dataclass(frozen=True, eq=False)
class ShowdownSummary(Summary):
    _KEYS = ("game", "deals", "rejected", "wins", "ties", "pot_shares")

    deals: int
    wins: list[int]
    """Whole pots, by seat."""
    ties: int
    """Split pots."""
    pot_shares: list[float]
    categories: dict[str, int]
    """Over the hands of all seats."""

    def answer(self) -> str | None:
        wins = ", ".join(map(str, self.wins))
        return f"Wins by seat: {wins}; split pots: {self.ties}" if wins else None

    def by_seat(self) -> dict[str, float]:
        wins: dict[str, float] = {f"seat {seat}": won for seat, won in enumerate(self.wins, 1)}
        return wins | {"split": self.ties} if wins else {}


class PotTally(NamedTuple):
    deals: int
    split_pots: int
    seats: int
    """The highest seat that any of the deals used."""
    wins: Ints
    """By seat, the pots that it took whole."""
    chips: Ints
    """By seat, all that it took, where a pot is POT chips."""
    counts: Ints
    """By strength, the number of hands that have it."""


class Showdown(Operation[PotTally]):
    pot = POT

    def __init__(self, hand_columns: HandColumns, seat_size: int | None = None) -> None:
        self.hand_columns = hand_columns
        self.shape = hand_columns.fitted(RowShape.of_deal(hand_columns.game, seat_size))

    def evaluate(self, batch: Batch) -> Batch:
        batch = self.hand_columns.evaluate(batch)
        lows = batch[LOW_STRENGTH].T if self.shape.game.low_qualifier else None
        return batch.adding({CHIPS: divide_pots(batch[STRENGTH].T, lows).T})

    def notes(self, evaluated: Batch) -> Notes:
        if self.shape.street:
            return super().notes(evaluated)
        whole_board = max(self.shape.board_sizes)
        unfinished = np.count_nonzero(count_cards(evaluated[BOARD]) < whole_board)
        note = "deals settled as they stand, with board cards still to come"
        return counted_notes({note: unfinished})

    def tally(self, evaluated: Batch) -> PotTally:
        wins, chips = np.zeros((2, MOST_SEATS), np.int64)
        for seat, taken in enumerate(evaluated[CHIPS].T):
            wins[seat] = np.count_nonzero(taken == POT)
            chips[seat] = taken.sum(dtype=np.int64)
        size = len(scale_table(self.shape.game).category)
        counts = np.bincount(evaluated[STRENGTH].ravel("K"), minlength=size)
        counts[0] = 0  # Those are the empty seats.
        split_pots = int(chips.sum() // POT - wins.sum())
        seats = evaluated.deals.seats_in_use()
        return PotTally(evaluated.length, split_pots, seats, wins, chips, counts)

    def merge(self, earlier: PotTally, later: PotTally) -> PotTally:
        return PotTally(
            deals=earlier.deals + later.deals,
            split_pots=earlier.split_pots + later.split_pots,
            seats=max(earlier.seats, later.seats),
            wins=earlier.wins + later.wins,
            chips=earlier.chips + later.chips,
            counts=earlier.counts + later.counts,
        )

    def summary(self, total: PotTally) -> ShowdownSummary:
        return ShowdownSummary(
            self.shape.game.name,
            deals=total.deals,
            wins=total.wins[: total.seats].tolist(),
            ties=total.split_pots,
            pot_shares=[chips / POT for chips in total.chips[: total.seats].tolist()],
            categories=self.hand_columns.count_categories(total.counts),
        )

    def shares_of_pots(self, evaluated: Batch) -> Ints:
        return evaluated[CHIPS]

    def finish(self, batch: Batch) -> Values:
        takes_all = batch[CHIPS] == POT
        winner = np.where(takes_all.any(axis=1), takes_all.argmax(axis=1) + 1, 0).astype(np.int32)
        share = np.where(batch[STRENGTH] > 0, batch[CHIPS] / POT, np.nan)
        return self.hand_columns.finish(batch) | {"share": share, "winner": winner}

    def fields(self, schema: Schema, verdict: str = "winner") -> list[Field]:
        optional = self.optional_columns(schema) | self.hand_columns.optional | {verdict}
        return present(FIELDS["showdown"], optional)

    def seats(self, total: PotTally) -> int:
        return max(total.seats, 2)
