"""What each seat of a deal is due from the main pot and the side pots.

Each pot is an equity problem of its own, among the seats that paid into it in full. The cards of
the other seats that did not fold are dead cards in it. On a whole board, that gives the showdown's
payouts. On the board as it stood when the betting ended, it gives what each seat could expect.

Here a *deal* is a whole hand of poker, and a *hand* is one seat's cards.
"""

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, DEAD, HANDS, Column
from cardrank.histories.columns import CLAIM, CLAIMS_POT, FEES, FOLDED, UNIT, WHOLE_POT, WINNINGS
from cardrank.operations.equity.operation import EQUITY, Equity
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.seats import Seats
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Floats, Ints, Mask
from cardrank.rules.games import Game

LATER_BOARDS: Column[Cards] = Column("later_boards", "deal")
"""By row, run and card, the boards of any runs after the first."""


class Payouts:
    """Gives an amount for each row of a table of seats, all of one game."""

    def __init__(self, rows: Batch, game: Game) -> None:
        self._rows = rows
        self._seats = Seats(rows)
        self._equity = Equity(HandColumns(game))
        self._is_live = self._seats.by_seat(~rows[FOLDED])

    def by_the_cards(self) -> Floats:
        """The winnings in deals whose history omits them. NaN where an unknown hand might win."""
        seats, deals = self._seats, self._seats.deals
        is_wanted = np.isnan(self._rows[WINNINGS][seats.first_rows])
        has_run = (deals[LATER_BOARDS] != NO_CARD).any(axis=2)  # By deal and run, after the first.

        total = self._amounts_due(is_wanted, deals[CLAIMS_POT], deals[BOARD])
        for run, boards in enumerate(deals[LATER_BOARDS].transpose(1, 0, 2)):
            total += self._amounts_due(is_wanted & has_run[:, run], deals[CLAIMS_POT], boards)
        return seats.by_row(total / (1 + has_run.sum(axis=1))[:, None])

    def expected(self) -> Floats:
        """The expected winnings, where the betting ended early and all live cards are known.

        Other deals get NaN.
        """
        seats, deals = self._seats, self._seats.deals
        is_live = self._is_live
        are_known = ~(is_live & (deals[HANDS][:, :, 0] == UNKNOWN)).any(axis=1)
        is_wanted = (deals.undealt > 0) & (is_live.sum(axis=1) > 1) & are_known
        amounts = self._amounts_due(is_wanted, is_live, self._equity.board_in_play(deals))
        return seats.by_row(np.where(is_wanted[:, None], amounts, np.nan))

    def _pots(self, deals: Ints) -> tuple[Ints, Mask, Floats]:
        """For each pot of some deals: its deal, the seats that paid into it, and its amount.

        The claim of each seat that is still in sets the level of a pot, and each pot bears its
        share of the fees.
        """
        seats = self._seats
        claims, is_live = seats.by_seat(self._rows[CLAIM])[deals], self._is_live[deals]
        whole, fees = (seats.deals[column][deals, None] for column in (WHOLE_POT, FEES))
        levels = np.sort(np.where(is_live, claims, -1), axis=1)  # -1 is for a seat that is out.
        above_level = np.maximum(claims[:, None] - levels[:, :, None], 0).sum(axis=2)
        # The top pot takes the rest: seats that folded may have put in more than any who stayed.
        up_to_level = np.where(levels < levels[:, -1:], whole - above_level, whole)
        up_to_level[levels < 0] = 0
        pots = np.diff(up_to_level, axis=1, prepend=0) * (whole - fees) / np.maximum(whole, 1)

        deal, level = np.nonzero(pots > 0)
        has_paid_in = is_live[deal] & (claims[deal] >= levels[deal, level, None])
        return deals[deal], has_paid_in, pots[deal, level].astype(np.float64) / UNIT

    def _amounts_due(self, is_wanted: Mask, contends: Mask, boards: Cards) -> Floats:
        """By deal and seat, what the wanted deals pay to the seats that `contend` for them."""
        seats = self._seats
        # From here on, arrays have an entry for each pot.
        deal_of, has_paid_in, pots = self._pots(np.flatnonzero(is_wanted))
        is_in = has_paid_in & contends[deal_of]
        hands = seats.deals[HANDS][deal_of]

        # A pot with one seat left in it needs no cards. A pot has no answer if an unknown hand
        # contests it, or if all of its seats mucked.
        shares = is_in.astype(np.float64)
        seats_in = is_in.sum(axis=1)
        has_unknown = (is_in & (hands[:, :, 0] == UNKNOWN)).any(axis=1)
        shares[is_in & ((seats_in > 1) & has_unknown)[:, None]] = np.nan
        shares[has_paid_in & (seats_in == 0)[:, None]] = np.nan
        contested = np.flatnonzero((seats_in > 1) & ~has_unknown)
        if len(contested):
            is_dead = contends[deal_of] & ~is_in
            shares[contested] = self._equities(
                hands[contested], is_in[contested], is_dead[contested], boards[deal_of[contested]]
            )

        amounts = np.zeros(contends.shape)
        np.add.at(amounts, deal_of, shares * pots[:, None])
        return amounts

    def _equities(self, hands: Cards, is_in: Mask, is_dead: Mask, boards: Cards) -> Floats:
        """By pot and seat, the equities of the seats that are in."""
        no_card = np.uint8(NO_CARD)
        dead = np.where(is_dead[:, :, None], hands, no_card).reshape(len(hands), -1)
        in_pot = np.where(is_in[:, :, None], hands, no_card)
        dead.sort(axis=1)  # Known cards come first, with no gaps.
        spots = Batch({HANDS: in_pot, BOARD: boards, DEAD: dead})
        equities: Floats = self._equity.measured(spots)[EQUITY]
        return equities
