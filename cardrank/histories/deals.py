"""Showdowns and equity in deals that were really played, with a row for each seat.

They differ from other deals in two ways. A seat may take the pot without showing its cards. And in
stud, if the deck runs short, all the seats share their last card.
"""

from typing import Any

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, HANDS
from cardrank.errors import Faults, Notes, counted_notes
from cardrank.histories.columns import CLAIMS_POT, SEAT
from cardrank.operations.equity.operation import Equity
from cardrank.operations.grouped import PLACE, SeatPerRow, ShowdownBySeat
from cardrank.operations.operation import Operation, Values
from cardrank.operations.seats import Seats
from cardrank.operations.showdown import CHIPS, Showdown
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Mask
from cardrank.rules.deals import all_cards, count_cards
from cardrank.rules.games import STUD_CARDS
from cardrank.rules.legality import deck_faults
from cardrank.rules.pots import POT


def on_played_deals(operation: Operation[Any]) -> Operation[Any]:
    """The same question, asked of the seats of hand histories."""
    match operation:
        case Showdown():
            return PlayedShowdowns(operation)
        case Equity():
            return PlayedSpots(operation)
        case _:
            return PlayedDeals(operation)


class PlayedDeals(SeatPerRow):
    def seated(self, rows: Batch) -> Seats:
        if CLAIMS_POT not in rows:
            # In a saved table, a seat that mucked has no cards, and any other at least `????`.
            rows = rows.adding({CLAIMS_POT: rows[HANDS][:, :, 0] != NO_CARD})
        return Seats(rows, rows.get(SEAT))

    def check(self, batch: Batch) -> Faults:
        """The usual faults of deals, except that a shared last card is not dealt twice."""
        faults = super().check(batch)
        sharing = np.flatnonzero(_share_a_card(batch[HANDS]))
        if not len(sharing):
            return faults
        cards = all_cards(with_shared_card_once(batch[HANDS][sharing]))
        real = {int(sharing[at]): why for at, why in deck_faults(cards.T, self.shape.game).items()}
        return {deal: why for deal, why in faults.items() if deal not in sharing} | real


class PlayedShowdowns(PlayedDeals, ShowdownBySeat):
    def evaluate(self, batch: Batch) -> Batch:
        """The cards do not decide a hand in which a seat stayed in without showing.

        That seat takes the pot if all the others mucked. Otherwise nobody can say who does.
        """
        deals = super().evaluate(batch)
        claimants = deals[CLAIMS_POT]
        by_claim = (claimants & (deals[HANDS][:, :, 0] == UNKNOWN)).any(axis=1)
        if by_claim.any():
            is_decided = (claimants.sum(axis=1) == 1)[:, None]
            deals[CHIPS][by_claim] = (POT * (claimants & is_decided))[by_claim]
            deals[PLACE][by_claim] = (np.where(claimants, 1, 2) * is_decided)[by_claim]
        return deals

    def notes(self, evaluated: Batch) -> Notes:
        undecided = np.count_nonzero(~evaluated[CHIPS].any(axis=1))
        note = "hands with null shares, as a seat neither showed nor mucked"
        return super().notes(evaluated) | counted_notes({note: undecided})

    def finish(self, batch: Batch) -> Values:
        share = np.where(batch[PLACE] > 0, batch[CHIPS] / POT, np.nan)
        return super().finish(batch) | {"share": share}


class PlayedSpots(PlayedDeals):
    inner: Equity

    def evaluate(self, batch: Batch) -> Batch:
        """A seat mucks only at the end, so its unseen cards matter if cards were still to come."""
        spots, shape = self.inner.measured(batch), self.shape
        if shape.has_open_seats:
            has_cards_to_come = count_cards(spots[HANDS]).max(axis=1, initial=0) < shape.seat_size
        else:
            has_cards_to_come = count_cards(spots[BOARD]) < max(shape.board_sizes)
        return self.inner.without_misleading_answers(spots, needs_every_seat=has_cards_to_come)


def _share_a_card(hands: Cards) -> Mask:
    """Which deals of stud end in one card that all the seats have."""
    if hands.shape[2] < STUD_CARDS:
        return np.zeros(len(hands), np.bool_)
    last_cards = hands[:, :, STUD_CARDS - 1]
    lowest = last_cards.min(axis=1, keepdims=True)
    is_shared = (last_cards == lowest) & (lowest != NO_CARD)
    is_shared_by_all = (is_shared | (last_cards == NO_CARD)).all(axis=1)
    share_one: Mask = is_shared_by_all & (is_shared.sum(axis=1) > 1)
    return share_one


def with_shared_card_once(hands: Cards) -> Cards:
    """The hands of some deals as the deck gave them: only the first seat keeps a shared card."""
    deals = np.flatnonzero(_share_a_card(hands))
    if not len(deals):
        return hands
    hands = hands.copy()
    last_cards = hands[deals, :, STUD_CARDS - 1]
    is_repeat = np.cumsum(last_cards != NO_CARD, axis=1) > 1
    hands[deals, :, STUD_CARDS - 1] = np.where(is_repeat, np.uint8(NO_CARD), last_cards)
    return hands
