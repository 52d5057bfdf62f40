"""Showdown: who takes how much of each pot?"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lcm
from operator import add
from typing import NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch, padded
from cardrank.errors import Notes
from cardrank.evaluator.tables import strength_table
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import BOARD, ROW, Field, Operation
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.deals import count_cards
from cardrank.rules.games import MOST_SEATS
from cardrank.rules.legality import Shape

POT = 2 * lcm(*range(1, MOST_SEATS + 1))
"""A pot in whole chips: either half divides among any number of seats, so sums are exact."""
_CHIPS_EACH = np.array([0, *(POT // 2 // seats for seats in range(1, MOST_SEATS + 1))], np.int16)


def divide_pots(high: Ints, low: Ints | None) -> Ints:
    """The chips that each seat takes. Strengths are by seat first, and 0 for no hand or no low."""
    high_half = _half_pot(high)
    return high_half + (
        high_half if low is None else np.where(low.any(axis=0), _half_pot(low), high_half)
    )


def _half_pot(strengths: Ints) -> Ints:
    best = (strengths == strengths.max(axis=0)).view(np.uint8)
    chips: Ints = best * look_up(_CHIPS_EACH, best.sum(axis=0, dtype=np.uint8))
    return chips


def with_seats(batch: Batch, seats: int, *names: str) -> Batch:
    """Give these columns, where the batch has them, the seats of the whole result."""
    seats = 1 if "group" in batch else max(seats, 2)
    columns = {name: batch[name] for name in names if name in batch}
    return batch.adding(
        **{name: padded(each, (seats, *each.shape[2:])) for name, each in columns.items()}
    )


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
    unfinished: int
    seats: int
    wins: Ints
    chips: Ints
    counts: Ints
    """The number of hands of each strength."""


class Showdown(Operation[PotTally]):
    def __init__(self, hand_columns: HandColumns, seat_size: int | None = None) -> None:
        self.hand_columns = hand_columns
        self.seat_size = seat_size

    @property
    def shape(self) -> Shape:
        return self.hand_columns.require_street(
            Shape.of_deal(self.hand_columns.game, self.seat_size)
        )

    @property
    def fields(self) -> Sequence[Field]:
        hand, share = Field("hand", "cards", by_seat=True), Field("share", "fraction", by_seat=True)
        place = Field("place", "integer", by_seat=True)
        winner = Field("winner", "integer", nullable=True)
        return [ROW, BOARD, hand, *self.hand_columns.fields(by_seat=True), share, place, winner]

    def evaluate(self, batch: Batch) -> Batch:
        batch = self.hand_columns.evaluate(batch)
        lows = batch["low_strength"].T if "low_strength" in batch else None
        if "group" in batch:
            high = batch["strength"].T
            better = sum((seat > high).astype(np.int32) for seat in high)
            batch = batch.adding(place=np.where(high > 0, better + 1, 0).T)
        return batch.adding(chips=divide_pots(batch["strength"].T, lows).T)

    def tally(self, batch: Batch) -> PotTally:
        wins, chips = np.zeros((2, MOST_SEATS), np.int64)
        for seat, taken in enumerate(batch["chips"].T):
            wins[seat], chips[seat] = np.count_nonzero(taken == POT), taken.sum(dtype=np.int64)
        size = len(strength_table(self.hand_columns.game).category)
        counts = np.bincount(batch["strength"].ravel("K"), minlength=size)
        counts[0] = 0
        boards = count_cards(batch["board"])
        unfinished = np.count_nonzero(boards < max(self.hand_columns.game.board_sizes))
        return PotTally(
            batch.length, int(unfinished), batch.deals.seats_in_use(), wins, chips, counts
        )

    def merge(self, earlier: PotTally, later: PotTally) -> PotTally:
        sums = PotTally(*map(add, earlier, later))
        return sums._replace(seats=max(earlier.seats, later.seats))

    def finish(self, batch: Batch, standing: PotTally, rows_before: int) -> Batch:
        batch = with_seats(batch, standing.seats, "hands", "strength", "low_strength", "chips")
        whole = batch["chips"] == POT
        winner = np.where(whole.any(axis=1), whole.argmax(axis=1) + 1, 0).astype(np.int32)
        share = np.where(batch["strength"] > 0, batch["chips"] / POT, np.nan)
        return self.hand_columns.finish(batch).adding(
            share=share, winner=None if "group" in batch else winner
        )

    def notes(self, total: PotTally) -> Notes:
        note = "deals settled as they stand, with board cards still to come"
        return {note: total.unfinished} if total.unfinished and not self.hand_columns.street else {}

    def summary(self, total: PotTally, rejected: int, notes: tuple[str, ...]) -> ShowdownSummary:
        wins = total.wins[: total.seats].tolist()
        shares = [chips / POT for chips in total.chips[: total.seats].tolist()]
        game, ties = self.hand_columns.game.name, total.deals - sum(wins)
        categories = self.hand_columns.count_categories(total.counts)
        return ShowdownSummary(game, rejected, notes, total.deals, wins, ties, shares, categories)
