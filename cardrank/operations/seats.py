"""From rows that are a seat each to the deals that they make, and back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.ordering import group_edges
from cardrank.errors import Faults
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Ints, Mask
from cardrank.rules.deals import no_cards
from cardrank.rules.games import MOST_SEATS, STUD_CARDS


class Seats:
    """A batch whose rows are seats, and the `deals` that its groups make.

    The rows of a deal stand together, and have one `group`. They fill its seats in order, unless a
    `seat` column, which counts from 0, says where each sat.
    """

    def __init__(self, rows: Batch) -> None:
        self._rows = rows
        edges = group_edges(rows["group"])
        self.first_rows, self._sizes = edges[:-1], np.diff(edges)
        self._deal_of = np.repeat(np.arange(len(self._sizes)), self._sizes)
        in_order = np.arange(rows.length) - self.first_rows[self._deal_of]
        self._seat_of = np.minimum(rows.get("seat", in_order), MOST_SEATS - 1)
        self.deals = Batch(
            deal=np.arange(len(self._sizes)),
            hands=self._hands(),
            board=take_rows(rows["board"], self.first_rows),
            dead=take_rows(rows.dead, self.first_rows),
            undealt=rows.undealt[self.first_rows],
            from_history=rows.from_history[self.first_rows],
        ).adding(ranges=self._ranges())
        if "stated_strength" in rows:
            self.deals["stated_strength"] = self.by_seat(rows["stated_strength"], 0)[:, 0]
        self.deals["is_blank"] = self.by_seat(rows["hands"][:, 0, 0] == NO_CARD, False)
        # In a history, `????` is a seat that stayed in unseen, and no cards a seat that mucked so.
        claims_the_pot = rows.from_history & ~rows.mucked & (rows["hands"][:, 0, 0] != NO_CARD)
        self.deals["claimants"] = self.by_seat(claims_the_pot, False)

    def _hands(self) -> Cards:
        cards = self._rows["hands"][:, 0].T.copy()
        cards[0, cards[0] == NO_CARD] = UNKNOWN  # A seat with no cards was still in the deal.
        hands = no_cards(len(self._sizes), self._seat_of.max(initial=0) + 1, len(cards))
        hands[self._deal_of, self._seat_of] = cards.T
        return hands

    def _ranges(self) -> Any:
        """For each deal, the ranges of its seats joined by bars. None if no seat has a range."""
        by_row = self._rows.ranges
        if not any(by_row):
            return None
        from cardrank.columnar.arrow import from_strings

        deals = zip(self.first_rows.tolist(), self._sizes.tolist(), strict=True)
        return from_strings("|".join(filter(None, by_row[at : at + size])) for at, size in deals)

    def by_seat(self, values: Any, empty_seat: object) -> Any:
        """Arrange a value for each row by deal and seat."""
        arranged = np.full(self.deals["hands"].shape[:2], empty_seat, values.dtype)
        arranged[self._deal_of, self._seat_of] = values
        return arranged

    def by_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `by_seat`."""
        by_row: NDArray[Any] = values[self._deal_of, self._seat_of]
        return by_row

    def have_a_common_card(self) -> Mask:
        """Which deals of a stud history end in one card that all share, as the deck ran short."""
        hands = self.deals["hands"]
        if hands.shape[2] < STUD_CARDS:
            return np.zeros(len(hands), np.bool_)
        last_cards = hands[:, :, STUD_CARDS - 1]
        lowest = last_cards.min(axis=1, keepdims=True)
        is_shared = (last_cards == lowest) & (lowest != NO_CARD)
        is_shared_by_all = (is_shared | (last_cards == NO_CARD)).all(axis=1)
        has_one: Mask = self.deals.from_history & is_shared_by_all & (is_shared.sum(axis=1) > 1)
        return has_one

    def hands_with_common_card_once(self) -> Cards:
        """The deals' hands as the deck gave them: a common card stays in only the first seat."""
        hands: Cards = self.deals["hands"]
        deals = np.flatnonzero(self.have_a_common_card())
        if not len(deals):
            return hands
        hands = hands.copy()
        last_cards = hands[deals, :, STUD_CARDS - 1]
        is_repeat = np.cumsum(last_cards != NO_CARD, axis=1) > 1
        hands[deals, :, STUD_CARDS - 1] = np.where(is_repeat, np.uint8(NO_CARD), last_cards)
        return hands

    def disagreements(self, board_in_play: Cards) -> Faults:
        """By deal, the faults of rows that make no one deal.

        Boards may list their cards in any order, unless that changes which of them are in play.
        """
        rows, too_large = self._rows, np.flatnonzero(self._sizes > MOST_SEATS)
        faults = dict.fromkeys(too_large.tolist(), f"more than {MOST_SEATS} rows have its key")
        shared = [
            (board_in_play, "the boards of its deal differ on the street that is used"),
            (rows.undealt[:, None], "the streets of its deal differ"),
            (rows.dead, "the dead cards of its deal differ"),
            (rows["board"], "the boards of its deal differ"),
        ]
        for values, reason in shared:
            faults |= dict.fromkeys(self._deals_that_differ(values).tolist(), reason)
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
            int(self._deal_of[row]): f"another seat of its deal is bad: {why}"
            for row, why in of_rows.items()
        }
        bad_rows = np.flatnonzero(np.isin(self._deal_of, list(by_deal)))
        reasons = map(by_deal.__getitem__, self._deal_of[bad_rows].tolist())
        return dict(zip(bad_rows.tolist(), reasons, strict=True)) | of_rows, list(by_deal)

    def spread(self, evaluated: Batch) -> Batch:
        """The rows of some evaluated deals, each with its own seat's part of what was found."""
        index_of_deal = np.full(self.deals.length, -1)
        index_of_deal[evaluated["deal"]] = np.arange(evaluated.length)
        kept = np.flatnonzero(index_of_deal[self._deal_of] >= 0)
        rows = self._rows if len(kept) == self._rows.length else self._rows.take(kept)
        deals, seats = index_of_deal[self._deal_of[kept]], self._seat_of[kept]
        found = {
            name: values[deals, seats, None]
            for name, values in evaluated.items()
            if name not in self.deals and values.ndim == 2
        }
        return rows.adding(board=take_rows(evaluated["board"], deals), **found)
