"""Equity: what is each seat's mean share of the pot, over all the cards still to come?"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import stable_order
from cardrank.columnar.schema import Schema
from cardrank.errors import Faults, Notes, UsageError, option, require_whole_number, shortened
from cardrank.factorize import factorize_rows
from cardrank.operations.equity.enumeration import showdown_work
from cardrank.operations.equity.exact import count_exactly, exact_work
from cardrank.operations.equity.ranges import Range, RangeSpot, parse_range
from cardrank.operations.equity.sampling import can_be_sampled, estimate
from cardrank.operations.equity.spots import WHOLES, Spots
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import ROW, Field, Operation
from cardrank.operations.ranking import exact_dot
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import NO_CARD, RANGE, Cards, Ints
from cardrank.rules.deals import all_cards, count_cards
from cardrank.rules.legality import RowShape, deck_faults, find_faults
from cardrank.rules.seating import Unreadable

MOST_WORK = 600_000_000
"""For one row to be exact, in rankings of a seven-card hand or their like."""
MOST_SAMPLES = 10**9
_WORK_OF_A_RANGE = 1_000_000  # A guess that costs nothing, for cutting blocks.
_WHOLE = 1 << 52  # Equities are summed as integers, so that no order of adding changes the sum.
_MEASURES = ("equity", "win", "tie", "std_error")


@dataclass(frozen=True, eq=False)
class EquitySummary(Summary):
    _KEYS = ("game", "spots", "rejected", "pot_shares")

    spots: int
    pot_shares: list[float]
    """The sum of each seat's equities."""

    def answer(self) -> str | None:
        shares = ", ".join(f"{share:.4f}" for share in self.pot_shares)
        return f"Expected pots by seat: {shares}" if shares else None

    def by_seat(self) -> dict[str, float]:
        return {f"seat {seat}": share for seat, share in enumerate(self.pot_shares, 1)}


class ShareTally(NamedTuple):
    spots: int
    shares: list[int]


class Equity(Operation[ShareTally]):
    is_expensive = True

    def __init__(
        self,
        hand_columns: HandColumns,
        seat_size: int | None = None,
        samples: int | None = None,
        seed: int | None = None,
    ) -> None:
        game = hand_columns.game
        if not game.suited:
            raise UsageError(f"equity needs a deck of cards with suits, which {game.name} lacks")
        self.hand_columns = hand_columns
        self.samples = (
            None if samples is None else require_whole_number("samples", samples, 2, MOST_SAMPLES)
        )
        self.seed = require_whole_number("seed", seed or 0)
        self.shape = hand_columns.require_street(
            RowShape.of_deal(game, seat_size).with_cards_to_come()
        )
        self._job = os.urandom(8)

    def fields(self, schema: Schema) -> list[Field]:
        measures = _MEASURES if self.samples else _MEASURES[:3]
        return [
            ROW,
            *self.hand_columns.board_fields(),
            *([Field("dead", "cards", nullable=True)] if schema.has("dead") else []),
            Field("hand", "cards", by_seat=True),
            *self.hand_columns.optional_fields(by_seat=True),
            *(Field(name, "fraction", by_seat=True) for name in measures),
        ]

    def seats(self, total: ShareTally) -> int:
        return max(len(total.shares), 2)

    def metadata(self) -> dict[str, Any]:
        return {"ties": None, "samples": self.samples, "seed": self.samples and self.seed}

    def cost(self, batch: Batch) -> Ints:
        cost = np.ones(batch.length, np.int64)
        for rows, _, spots in self._spots(batch):
            if self.shape.game.has_board and len(spots.seats[0]) not in self.shape.hand_sizes:
                continue
            if min(spots.to_come) >= 0:
                sampled = self._is_sampled(spots.run_outs, work := exact_work(spots))
                work = (self.samples or 0) * 2 * showdown_work(spots) + 20_000 if sampled else work
                cost[rows] = min(work, 2**40) if sampled or work <= MOST_WORK else 1
        return np.where(
            (batch["hands"] == RANGE).any(axis=(1, 2)), np.maximum(cost, _WORK_OF_A_RANGE), cost
        )

    def check(self, batch: Batch) -> Faults:
        faults = find_faults(batch.deals, self.shape)
        if batch.dead.size:
            with_dead = deck_faults(all_cards(*batch.deals, batch.dead).T, self.shape.game)
            faults = {
                row: f"{why}, counting the dead cards" for row, why in with_dead.items()
            } | faults
        legal = np.delete(np.arange(batch.length), list(faults))
        batch = batch.take(legal) if faults else batch
        for rows, _, spots in self._spots(batch):
            for at in range(len(rows)) if _has_ranges(spots) else [None]:
                try:
                    self._require_answerable(
                        spots if at is None else _ranged(spots, at, batch, rows)
                    )
                except Unreadable as error:
                    faults |= dict.fromkeys(
                        legal[rows if at is None else rows[at : at + 1]].tolist(), str(error)
                    )
        return faults

    def _require_answerable(self, spot: Spots | RangeSpot) -> None:
        deals, work = _size(spot)
        if not deals:
            raise Unreadable("too few cards are left to finish the deal")
        if not self._is_sampled(deals, work):
            if work > MOST_WORK:
                advice = f"estimate it with {option('samples', 100_000)}"
                raise Unreadable(f"an exact answer is past the limit of work: {advice}")
            if isinstance(spot, RangeSpot) and not any(True for _ in spot.every_pairing()):
                raise Unreadable("no hand of a range is left beside the other ranges")
        elif isinstance(spot, RangeSpot) and not can_be_sampled(spot):
            raise Unreadable(
                "no hand of a range is left beside the others, or too seldom to sample"
            )

    def evaluate(self, batch: Batch) -> Batch:
        batch = batch.adding(board=self.board_in_play(batch))
        found = np.zeros((len(_MEASURES), batch["hands"].shape[1], batch.length))
        sampled = np.zeros(batch.length, np.bool_)
        for rows, seats, spots in self._spots(batch):
            if not (_has_ranges(spots) or self._is_sampled(*_size(spots))):
                found[:3, seats[:, None], rows] = count_exactly(spots, self._job) / (
                    WHOLES[:, None] * spots.run_outs
                )
                continue
            for at, row in enumerate(rows):
                one = (
                    _ranged(spots, at, batch, rows)
                    if _has_ranges(spots)
                    else spots.take(slice(at, at + 1))
                )
                sampled[row] = self._is_sampled(*_size(one))
                if isinstance(one, RangeSpot) and not sampled[row]:
                    found[:3, seats, row] = one.equities(self._job)
                else:
                    found[:, seats, row] = estimate(one, self.samples or 0, self.seed or 0)
        names = _MEASURES if self.samples else _MEASURES[:3]
        return batch.adding(
            sampled=sampled, **{name: each.T for name, each in zip(names, found, strict=False)}
        )

    def tally(self, evaluated: Batch) -> ShareTally:
        equities = evaluated["equity"].T[: evaluated.deals.seats_in_use()]
        seats = np.rint(equities * _WHOLE).astype(np.int64)
        return ShareTally(evaluated.length, [exact_dot(seat, np.ones_like(seat)) for seat in seats])

    def merge(self, earlier: ShareTally, later: ShareTally) -> ShareTally:
        shares = list(map(sum, zip_longest(earlier.shares, later.shares, fillvalue=0)))
        return ShareTally(earlier.spots + later.spots, shares)

    def finish(self, batch: Batch, rank_offsets: Ints | None, rows_before: int) -> Batch:
        hands, sizes = batch["hands"], count_cards(batch["hands"])
        names = _MEASURES if self.samples else _MEASURES[:3]
        measures = {name: np.where(sizes > 0, batch[name], np.nan) for name in names}
        finished = batch.adding(hand=hands, **measures)
        if (is_range := hands[:, :, 0] == RANGE).any():
            finished["hand_text"] = texts = np.full(sizes.shape, None, object)
            texts[is_range] = [each for row in batch.ranges if row for each in row.split("|")]
        if self.hand_columns.best_five or self.hand_columns.describe:
            so_far = self.hand_columns.finish(self.hand_columns.evaluate(self.made_hands(batch)))
            finished = finished.adding(
                best_five=so_far.get("best_five"), description=so_far.get("description")
            )
        return finished

    def made_hands(self, batch: Batch) -> Batch:
        """With only the seats that have a hand to rank already."""
        hands, game = batch["hands"], self.shape.game
        has_board = np.isin(count_cards(batch["board"]), game.board_sizes)
        is_made = (
            np.isin(count_cards(hands), game.hand_sizes)
            & (hands[:, :, 0] < RANGE)
            & has_board[:, None]
        )
        return batch.adding(hands=np.where(is_made[:, :, None], hands, np.uint8(NO_CARD)))

    def notes(self, evaluated: Batch) -> Notes:
        notes = self.hand_columns.notes(evaluated)
        if sampled := int(evaluated["sampled"].sum()):
            notes[f"spots estimated from {self.samples:,} samples each, with seed {self.seed}"] = (
                sampled
            )
        return notes

    def summary(self, total: ShareTally, rejected: int, notes: tuple[str, ...]) -> EquitySummary:
        shares = [share / _WHOLE for share in total.shares]
        return EquitySummary(self.shape.game.name, rejected, notes, total.spots, shares)

    def _is_sampled(self, deals: int, work: int) -> bool:
        return self.samples is not None and (deals > self.samples or work > MOST_WORK)

    def board_in_play(self, batch: Batch) -> Cards:
        """On the street that was asked for or, in a hand history, when the betting ended."""
        if self.hand_columns.street or not batch.undealt.any():
            return self.hand_columns.board_in_play(batch)
        was_dealt = np.arange(batch["board"].shape[1]) < 5 - batch.undealt[:, None]
        return np.where(was_dealt, batch["board"], np.uint8(NO_CARD))

    def _spots(self, batch: Batch) -> Iterator[tuple[Ints, Ints, Spots]]:
        """The rows of each size, their known seats, and their cards."""
        shape, hands, board, dead = (
            self.shape,
            batch["hands"],
            self.board_in_play(batch),
            batch.dead,
        )
        sizes = [*count_cards(hands).T, count_cards(board), count_cards(dead)]
        has_ranges = (hands[:, :, 0] == RANGE).any(axis=1).view(np.uint8)
        examples, kinds = factorize_rows([*sizes, has_ranges], batch.length)
        by_kind = np.split(stable_order(kinds), np.cumsum(np.bincount(kinds))[:-1])
        for row, rows in zip(examples, by_kind, strict=False):
            groups = [
                cards.T[: size[row]].take(rows, axis=1)
                for cards, size in zip([*batch.deals.seats, board, dead], sizes, strict=True)
            ]
            if len(seats := np.flatnonzero([len(each) for each in groups[:-2]])):
                size = max(*map(len, groups[:-2]), shape.seat_size or 0)
                yield (
                    rows,
                    seats,
                    Spots(shape.game, size, [groups[seat] for seat in seats], *groups[-2:]),
                )


def _has_ranges(spots: Spots) -> bool:
    return any(seat[0, 0] == RANGE for seat in spots.seats)


def _size(spot: Spots | RangeSpot) -> tuple[int, int]:
    """About how many deals it stands for, and the work of counting them."""
    if isinstance(spot, RangeSpot):
        return spot.pairings * spot.spot.run_outs, spot.work()
    return spot.run_outs, exact_work(spot)


def _ranged(spots: Spots, at: int, batch: Batch, rows: Ints) -> RangeSpot:
    spot, texts = (
        spots.take(slice(at, at + 1)),
        iter(batch["ranges"][int(rows[at])].as_py().split("|")),
    )
    known, ranges = np.concatenate(spot.groups), []
    for seat in spot.seats:
        if seat[0, 0] != RANGE:
            ranges.append(Range(seat, np.ones(1)))
            continue
        ranges.append(parse_range(text := next(texts), spot.game).without(known[known != RANGE]))
        if not len(ranges[-1].weights):
            raise Unreadable(f"no hand of the range {shortened(text, 40)} is left")
    return RangeSpot(spot, ranges)
