"""From rows that are a seat each to the deals that they make, and back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardrank.columnar.batches import Batch, not_given, take_rows
from cardrank.columnar.columns import BOARD, GROUP, HANDS, RANGES, Column
from cardrank.columnar.ordering import group_edges
from cardrank.errors import Fault, Faults
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Ints, Mask
from cardrank.rules.games import MOST_SEATS

IS_BLANK: Column[Mask] = Column("is_blank", "seat")
"""Whether an unknown seat's row has no cards at all, rather than `????`."""
_DEAL: Column[Ints] = Column("deal", "deal")


class Seats:
    """A batch whose rows are seats, and the `deals` that its groups make.

    The rows of a deal stand together, and have one `GROUP`. A column moves as its axis says.
    """

    def __init__(self, rows: Batch, seat_of_row: Ints | None = None) -> None:
        """`seat_of_row` counts from 0. By default, a deal's rows fill its seats in order."""
        self._rows = rows
        edges = group_edges(rows[GROUP])
        self.first_rows, self._sizes = edges[:-1], np.diff(edges)
        self._deal_of = np.repeat(np.arange(len(self._sizes)), self._sizes)
        if seat_of_row is None:
            seat_of_row = np.arange(rows.length) - self.first_rows[self._deal_of]
        self._seat_of = np.minimum(seat_of_row, MOST_SEATS - 1)

        self.deals = Batch({_DEAL: np.arange(len(self._sizes))})
        is_blank = rows[HANDS][:, :, 0] == NO_CARD
        for column, values in rows.adding({IS_BLANK: is_blank}).items():
            if column.axis == "deal":
                self.deals[column] = take_rows(values, self.first_rows)
            elif column.axis == "seat":
                self.deals[column] = self.by_seat(values[:, 0])
        self.deals[HANDS][:, :, 0][self.deals[IS_BLANK]] = UNKNOWN  # It was still in the deal.
        self.deals = self.deals.adding({RANGES: self._ranges()})

    def _ranges(self) -> Any:
        """For each deal, the ranges of its seats joined by bars. None if no seat has a range."""
        by_row = self._rows.ranges
        if not any(by_row):
            return None
        from cardrank.columnar.arrow import from_strings

        deals = zip(self.first_rows.tolist(), self._sizes.tolist(), strict=True)
        return from_strings("|".join(filter(None, by_row[at : at + size])) for at, size in deals)

    def by_seat(self, values: NDArray[Any]) -> NDArray[Any]:
        """Arrange a value for each row by deal and seat."""
        shape = (self._seat_of.max(initial=0) + 1, *values.shape[1:])
        arranged = not_given(len(self._sizes), shape, values.dtype)
        arranged[self._deal_of, self._seat_of] = values
        return arranged

    def by_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `by_seat`."""
        by_row: NDArray[Any] = values[self._deal_of, self._seat_of]
        return by_row

    def disagreements(self, board_in_play: Cards) -> Faults:
        """By deal, the faults of rows that make no one deal.

        Boards may list their cards in any order, unless that changes which of them are in play.
        """
        rows, too_large = self._rows, np.flatnonzero(self._sizes > MOST_SEATS)
        faults = dict.fromkeys(
            too_large.tolist(), Fault(f"more than {MOST_SEATS} rows have its key")
        )
        shared = [
            (board_in_play, "the boards of its deal differ on the street that is used"),
            (rows.undealt[:, None], "the streets of its deal differ"),
            (rows.dead, "the dead cards of its deal differ"),
            (rows[BOARD], "the boards of its deal differ"),
        ]
        for values, reason in shared:
            faults |= dict.fromkeys(self._deals_that_differ(values).tolist(), Fault(reason))
        return faults

    def _deals_that_differ(self, values: Ints) -> Ints:
        """The deals in which some row's set of values is not that of the first row."""
        firsts = take_rows(values, self.first_rows[self._deal_of])
        suspects = np.flatnonzero((values != firsts).any(axis=1))
        differs: Mask = (np.sort(values[suspects]) != np.sort(firsts[suspects])).any(axis=1)
        return self._deal_of[suspects[differs]]

    def spread_faults(self, of_rows: Faults, of_deals: Faults) -> tuple[Faults, list[int]]:
        """One bad row makes its whole deal bad. Return the faults by row, and the bad deals."""
        by_deal = of_deals | {
            int(self._deal_of[row]): Fault(f"another seat of its deal is bad: {why.text}")
            for row, why in of_rows.items()
        }
        bad_rows = np.flatnonzero(np.isin(self._deal_of, list(by_deal)))
        reasons = map(by_deal.__getitem__, self._deal_of[bad_rows].tolist())
        return dict(zip(bad_rows.tolist(), reasons, strict=True)) | of_rows, list(by_deal)

    def spread(self, evaluated: Batch) -> Batch:
        """The rows of some evaluated deals, each with its own part of what was found."""
        index_of_deal = np.full(self.deals.length, -1)
        index_of_deal[evaluated[_DEAL]] = np.arange(evaluated.length)
        kept = np.flatnonzero(index_of_deal[self._deal_of] >= 0)
        rows = Batch(self._rows if len(kept) == self._rows.length else self._rows.take(kept))
        deals, seats = index_of_deal[self._deal_of[kept]], self._seat_of[kept]
        for column, values in evaluated.without(_DEAL).items():
            if column.axis == "deal":
                rows[column] = take_rows(values, deals)
            elif column.axis == "seat" and column not in self.deals:
                rows[column] = values[deals, seats, None]
        return rows
