"""Equity: what is each seat's mean share of the pot, over all the cards still to come?"""

from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch, padded
from cardrank.columnar.columns import BOARD, HANDS, Column
from cardrank.columnar.result_fields import FIELDS, Field, present
from cardrank.columnar.schema import Schema
from cardrank.errors import Faults, Notes, Unreadable, counted_notes, require_whole_number
from cardrank.operations.equity.problems import by_ranges, problems, spots_by_size
from cardrank.operations.equity.range_spots import RangeSpots
from cardrank.operations.equity.run_out_operation import IS_SAMPLED, MOST_WORK, RunOutOperation
from cardrank.operations.equity.sampling import sampling_work
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import Values
from cardrank.operations.ranking import exact_dot
from cardrank.operations.seats import IS_BLANK
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import JOKER, NO_CARD, RANDOM, RANGE, UNKNOWN, Cards, Floats, Ints, Mask
from cardrank.rules.deals import count_cards
from cardrank.rules.games import MOST_SEATS, WHOLE_BOARD, find_seat_size
from cardrank.rules.row_shape import RowShape

if TYPE_CHECKING:
    from cardrank.operations.equity.by_hand import HandEquities

# The fixed cost of each problem. It also keeps a block's distinct ranges within their cache.
_WORK_PER_PROBLEM = 8_000
_HIGHEST_COST = 1 << 40  # A block's costs are added up in an int64.
_WHOLE_POT = 1 << 52  # Equities are summed as integers, so that the order of adding plays no part.
_NO_ANSWER = (
    "spots with null equities, as the cards of a seat are unknown "
    "(for an opponent with any cards, write random)"
)
EQUITY: Column[Floats] = Column("equity", "seat")
MEASURES: list[Column[Floats]] = [
    EQUITY,
    *(Column(name, "seat") for name in ("win", "tie", "std_error")),
]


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
    """The sum of each seat's equities, multiplied by _WHOLE_POT."""


class Equity(RunOutOperation[ShareTally]):
    noun = "spots"
    pot = _WHOLE_POT

    def __init__(
        self,
        hand_columns: HandColumns,
        seat_size: int | None = None,
        *,
        samples: int | None = None,
        seed: int | None = None,
        opponents: int = 0,
    ) -> None:
        super().__init__(hand_columns, samples, seed)
        opponents = require_whole_number("opponents", opponents or 0, 0, MOST_SEATS - 1)
        self.seat_size = find_seat_size(hand_columns.game, seat_size)
        shape = RowShape.of_deal(hand_columns.game, seat_size).with_cards_to_come()
        self.shape = hand_columns.fitted(shape._replace(opponents=opponents))
        self._measures = MEASURES if self.samples else MEASURES[:3]

    def board_in_play(self, batch: Batch) -> Cards:
        """The board on the street that was asked for or, if a row names its own street, on that."""
        if self.shape.street or not batch.undealt.any():
            return super().board_in_play(batch)
        # Such a row has the whole board, of which `undealt` cards came after its street.
        was_dealt = np.arange(batch[BOARD].shape[1]) < WHOLE_BOARD - batch.undealt[:, None]
        return np.where(was_dealt, batch[BOARD], np.uint8(NO_CARD))

    def as_spots(self, batch: Batch) -> Batch:
        """The rows with their boards in play, and the opponents after their last seat."""
        batch = batch.adding({BOARD: self.board_in_play(batch)})
        if not self.shape.opponents:
            return batch
        hands = batch[HANDS]
        seat_numbers = np.arange(1, hands.shape[1] + 1)
        last_seat = ((hands[:, :, 0] != NO_CARD) * seat_numbers).max(axis=1, initial=0)
        hands = padded(hands, (hands.shape[1] + self.shape.opponents, hands.shape[2]))
        for opponent in range(self.shape.opponents):
            hands[np.arange(batch.length), last_seat + opponent, 0] = RANDOM
        return batch.adding({HANDS: hands})

    def cost(self, batch: Batch) -> Ints:
        costs = np.ones(batch.length, np.int64)
        for alike in spots_by_size(self.as_spots(batch), self.shape):
            spots = alike.spots
            sizes = {len(seat) for seat in spots.without_random_seats().seats}
            is_legal_size = spots.seat_size in self.shape.hand_sizes
            is_whole = self.shape.has_open_seats or (is_legal_size and sizes <= {spots.seat_size})
            if not is_whole or min(spots.to_come) < 0:
                continue  # These rows will turn out bad.
            for problem in by_ranges(alike, batch, faults={}):
                if problem.is_sampled(self.samples):
                    work = sampling_work(spots, self.samples)
                else:
                    work = min(problem.work, MOST_WORK)
                work += _WORK_PER_PROBLEM // len(problem.rows)
                costs[problem.rows] = min(work, _HIGHEST_COST)
        return costs

    def check(self, batch: Batch) -> Faults:
        faults = super().check(batch)
        spots = self.as_spots(batch.without_rows(list(faults)))
        unanswerable: Faults = {}
        for problem in problems(spots, self.shape, self.samples, unanswerable):
            if fault := problem.fault(self.samples):
                unanswerable.update(dict.fromkeys(problem.rows.tolist(), fault))
        if unanswerable:
            legal = np.delete(np.arange(batch.length), list(faults))
            faults |= {int(legal[row]): why for row, why in unanswerable.items()}
        return faults

    def evaluate(self, batch: Batch) -> Batch:
        """Add the measures by row and seat. They are NaN in a row that gets no answer."""
        spots = self.measured(batch)
        is_alone = np.count_nonzero(count_cards(spots[HANDS]), axis=1) == 1
        return self.without_misleading_answers(spots, needs_every_seat=is_alone)

    def measured(self, batch: Batch) -> Batch:
        """Add the measures by row and seat, with any unknown seats left out of the pot."""
        batch = self.as_spots(batch)
        found = np.zeros((len(MEASURES), batch[HANDS].shape[1], batch.length))
        is_sampled = np.zeros(batch.length, np.bool_)
        for problem in problems(batch, self.shape, self.samples, faults={}):
            rows, seats = problem.rows, problem.seats[:, None]
            if problem.is_sampled(self.samples):
                is_sampled[rows] = True
                found[:, seats, rows] = problem.by_sampling(self.samples, self.seed)
            else:
                found[:3, seats, rows] = problem.exactly(self._job)
        measures = dict(zip(self._measures, (values.T for values in found), strict=False))
        return batch.adding({IS_SAMPLED: is_sampled}).adding(measures)

    def by_hand(self, batch: Batch) -> "HandEquities":
        """The equity of each hand that the first seat may hold, in a batch of one legal row."""
        from cardrank.operations.equity.by_hand import estimate_by_hand, exact_by_hand

        (problem,) = problems(self.as_spots(batch), self.shape, self.samples, faults={})
        problem = problem.with_a_range_first()
        if fault := problem.fault(self.samples):
            raise Unreadable(*fault)
        assert isinstance(problem.spots, RangeSpots)
        if problem.is_sampled(self.samples):
            return estimate_by_hand(problem.spots, self.samples, self.seed)
        return exact_by_hand(problem.spots, self._job)

    def without_misleading_answers(self, spots: Batch, needs_every_seat: Mask) -> Batch:
        """Make the measures NaN in the spots where the cards of a seat are unknown, and matter.

        Those of a seat that is written as `????` always matter. Where each row is a seat, a row
        without cards is out of the pot, and matters only in a spot that `needs_every_seat`.
        """
        is_unknown = spots[HANDS][:, :, 0] == UNKNOWN
        if is_unknown.any():
            is_blank = spots.get(IS_BLANK, np.zeros_like(is_unknown))
            misleads = (is_unknown & (~is_blank | needs_every_seat[:, None])).any(axis=1)
            spots[IS_SAMPLED][misleads] = False
            for measure in self._measures:
                spots[measure][misleads] = np.nan
        return spots

    def notes(self, evaluated: Batch) -> Notes:
        unanswered = np.count_nonzero(np.isnan(evaluated[EQUITY][:, 0]))
        return super().notes(evaluated) | counted_notes({_NO_ANSWER: unanswered})

    def shares_of_pots(self, evaluated: Batch) -> Ints:
        shares: Ints = np.rint(np.nan_to_num(evaluated[EQUITY]) * _WHOLE_POT).astype(np.int64)
        return shares

    def tally(self, evaluated: Batch) -> ShareTally:
        seats = self.shares_of_pots(evaluated).T[: evaluated.deals.seats_in_use()]
        return ShareTally(evaluated.length, [exact_dot(seat, np.ones_like(seat)) for seat in seats])

    def merge(self, earlier: ShareTally, later: ShareTally) -> ShareTally:
        shares = list(map(sum, zip_longest(earlier.shares, later.shares, fillvalue=0)))
        return ShareTally(earlier.spots + later.spots, shares)

    def summary(self, total: ShareTally) -> EquitySummary:
        shares = [share / _WHOLE_POT for share in total.shares]
        return EquitySummary(self.shape.game.name, total.spots, shares)

    def finish(self, batch: Batch) -> Values:
        hands = batch[HANDS]
        is_in_pot = count_cards(hands) > 0
        measures = {each.name: np.where(is_in_pot, batch[each], np.nan) for each in self._measures}
        finished = batch.by_name() | measures | {"hand": hands}
        is_range, is_unknown = hands[:, :, 0] == RANGE, hands[:, :, 0] == UNKNOWN
        if is_range.any() or is_unknown.any():
            texts = np.where(is_unknown, "????", np.array(None))
            texts[is_range] = [text for row in batch.ranges if row for text in row.split("|")]
            finished["hand_text"] = texts
        if in_words := self.hand_columns.optional - {"low_strength"}:
            so_far = self.hand_columns.finish(self.hand_columns.evaluate(self.made_hands(batch)))
            finished.update({name: so_far[name] for name in in_words})
        return finished

    def made_hands(self, batch: Batch) -> Batch:
        """The batch with only those seats filled that have a hand to rank already."""
        hands, game = batch[HANDS], self.shape.game
        has_board = np.isin(count_cards(batch[BOARD]), game.board_sizes)
        has_real_cards = hands[:, :, 0] <= JOKER  # Higher codes mark ranges and unknown seats.
        is_whole = np.isin(count_cards(hands), game.hand_sizes) & has_real_cards
        is_made = is_whole & has_board[:, None]
        return batch.adding({HANDS: np.where(is_made[:, :, None], hands, np.uint8(NO_CARD))})

    def fields(self, schema: Schema) -> list[Field]:
        return present(FIELDS["equity"], self.optional_columns(schema) | self.hand_columns.optional)

    def seats(self, total: ShareTally) -> int:
        return max(len(total.shares), 2)
