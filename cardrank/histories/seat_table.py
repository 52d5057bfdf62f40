"""Replayed hands as one table of seats, which is the same whatever is asked of it."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.columns import BOARD, GROUP, HANDS, UNDEALT, Column
from cardrank.columnar.ordering import places_among_equals
from cardrank.errors import Faults
from cardrank.histories.columns import (
    CLAIM,
    CLAIMS_POT,
    DESCRIPTIONS,
    FEES,
    FOLDED,
    GAME,
    GAME_NAMES,
    IS_HERO,
    RUN,
    SEAT,
    STAKE,
    UNIT,
    WHOLE_POT,
    WINNINGS,
)
from cardrank.histories.replay import Replay, Seat
from cardrank.notation.card_arrays import read_column
from cardrank.notation.seating import seat as seat_cards
from cardrank.notation.spans import Spans
from cardrank.notation.spellings import CardStyle
from cardrank.rules.cards import NO_CARD, UNKNOWN, Floats, Ints
from cardrank.rules.games import GAMES, WHOLE_BOARD
from cardrank.rules.row_shape import RowShape

_STYLE = CardStyle(suited=True)


class SeatTable:
    """The rows of some hands. One that could not be replayed is a `Replay` without a game."""

    def __init__(self, hands: Sequence[Replay]) -> None:
        self.hands = hands
        runs = np.array([len(hand.boards) for hand in hands], np.intp)
        hand_of_group = np.repeat(np.arange(len(hands)), runs)
        run_of_group = places_among_equals(hand_of_group)
        groups = zip(hand_of_group.tolist(), run_of_group.tolist(), strict=True)
        seats_by_run = [hands[at].live if run > 1 else hands[at].seats for at, run in groups]
        self._seats: list[Seat] = [seat for seats in seats_by_run for seat in seats]
        sizes = np.array(list(map(len, seats_by_run)), np.intp)
        self._group = np.repeat(np.arange(len(sizes)), sizes)
        self.hand_of: Ints = hand_of_group[self._group]
        """For each row, the index of its hand."""
        self._run = run_of_group[self._group]
        self._numbers = np.array([seat.number for seat in self._seats], np.int64)
        boards = Spans.of([" ".join(board) for hand in hands for board in hand.boards])
        self._boards = read_column(boards, _STYLE).take(self._group)
        self.batch, self.card_faults = self._batch()

    def _descriptions(self) -> dict[str, pa.Array]:
        """The columns that no operation computes with. A result takes those that it lists."""
        hands, seats = self.hands, self._seats

        def of_hands(texts: list[str | None]) -> pa.Array:
            return take_rows(arrow.repeating_texts(texts), self.hand_of)

        seconds = self._of_hands([hand.time for hand in hands])
        microseconds = np.nan_to_num(seconds).astype(np.int64) * 10**6
        big_blinds = self._of_hands([hand.big_blind and hand.big_blind / UNIT for hand in hands])
        return {
            "hand_id": of_hands([hand.name or None for hand in hands]),
            "run": arrow.from_numpy(self._run.astype(np.int64)),
            "seat": arrow.from_numpy(self._numbers, valid=self._numbers >= 0),
            "player": arrow.repeating_texts([seat.player for seat in seats]),
            "street": arrow.repeating_texts([seat.street for seat in seats]),
            "currency": of_hands([hand.currency for hand in hands]),
            "big_blind": arrow.from_numpy(big_blinds, valid=~np.isnan(big_blinds)),
            "game": of_hands([hand.game for hand in hands]),
            "time": arrow.from_numpy(microseconds, ~np.isnan(seconds)).view(pa.timestamp("us")),
            "site": of_hands([hand.site for hand in hands]),
            "table": of_hands([hand.table for hand in hands]),
            "tournament": of_hands([hand.tournament for hand in hands]),
        }

    def _batch(self) -> tuple[Batch, Faults]:
        """The columns that operations compute with, and the faults of any unreadable cards."""
        hands, seats = self.hands, self._seats
        hole_cards = read_column(Spans.of([seat.cards for seat in seats]), _STYLE)
        deals, faults = seat_cards(
            [[hole_cards]], [self._boards], RowShape.of_hand(GAMES["holdem"])
        )

        folded = np.array([seat.folded for seat in seats], np.bool_)
        claims_pot = ~folded & ~np.array([seat.mucked for seat in seats], np.bool_)
        deals[HANDS][claims_pot & (deals[HANDS][:, 0, 0] == NO_CARD), 0, 0] = UNKNOWN
        games = [GAME_NAMES.index(hand.game) if hand.game else -1 for hand in hands]
        undealt = [(WHOLE_BOARD - hand.dealt_at_last_action) * hand.has_board for hand in hands]
        counts_from_one = np.ones(len(hands), np.bool_)
        counts_from_one[self.hand_of[self._numbers == 0]] = False
        heroes = [hand.hero.number if hand.hero else nan for hand in hands]
        columns: dict[Column[Any], Any] = {
            GROUP: self._group,
            DESCRIPTIONS: arrow.as_struct(self._descriptions()),
            HANDS: deals[HANDS],
            BOARD: deals[BOARD],
            SEAT: self._numbers - counts_from_one[self.hand_of],
            UNDEALT: self._of_hands(undealt).astype(np.int8),
            CLAIMS_POT: claims_pot[:, None],
            GAME: self._of_hands(games).astype(np.int8),
            RUN: self._run,
            FOLDED: folded,
            IS_HERO: self._of_hands(heroes) == self._numbers,
        }
        return Batch(columns | self._money()), faults

    def _money(self) -> dict[Column[Any], Any]:
        hands, seats = self.hands, self._seats
        stakes = np.array([seat.stake for seat in seats], object)
        bets = np.array([seat.bets for seat in seats], object)
        antes = np.array([seat.ante for seat in seats], object)
        winnings = [nan if seat.winnings is None else seat.winnings / UNIT for seat in seats]

        # Antes count only if every seat paid one. A big blind's lone ante is dead money.
        all_paid = np.bincount(self._group, antes == 0)[self._group] == 0
        antes_count = all_paid & (self._of_hands([hand.antes_limit_claims for hand in hands]) > 0)
        pots = np.array([hand.house_money for hand in hands], object)
        np.add.at(pots, self.hand_of[self._run == 1], stakes[self._run == 1])
        return {
            STAKE: (stakes / UNIT).astype(np.float64),
            WINNINGS: np.array(winnings, np.float64),
            CLAIM: bets + antes * antes_count,
            WHOLE_POT: pots[self.hand_of],
            FEES: np.array([hand.fees for hand in hands], object)[self.hand_of],
        }

    def _of_hands(self, numbers: Sequence[float | None]) -> Floats:
        """A number for each hand, spread over its rows. None becomes NaN."""
        by_row: Floats = np.array(numbers, np.float64)[self.hand_of]
        return by_row
