"""Replayed hands as one table of seats, which is the same whatever is asked of it."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, CLAIMS_POT, GROUP, HANDS, OTHERS, SEAT, UNDEALT
from cardrank.errors import Faults
from cardrank.notation.card_arrays import read_column
from cardrank.notation.seating import seat as seat_cards
from cardrank.notation.spans import Spans
from cardrank.notation.spellings import CardStyle
from cardrank.reading.histories.replay import UNIT, Replay, Seat
from cardrank.rules.cards import NO_CARD, UNKNOWN, Floats, Ints
from cardrank.rules.games import GAMES, WHOLE_BOARD
from cardrank.rules.row_shape import RowShape
from cardrank.seat_table import (
    CLAIM,
    CONTESTED_POT,
    FOLDED,
    GAME,
    GAME_NAMES,
    IS_HERO,
    RUN,
    STAKE,
    WINNINGS,
)


class SeatTable:
    """The rows of some hands. One that could not be replayed is a `Replay` without a game."""

    def __init__(self, hands: Sequence[Replay]) -> None:
        self._hands = hands
        runs = [(at, run) for at, hand in enumerate(hands) for run in range(len(hand.boards))]
        seats_by_run = [hands[at].live if run else hands[at].seats for at, run in runs]
        self._boards = [" ".join(hands[at].boards[run]) for at, run in runs]
        self._seats: list[Seat] = [seat for seats in seats_by_run for seat in seats]
        sizes = np.array(list(map(len, seats_by_run)), np.intp)
        self._group = np.repeat(np.arange(len(runs)), sizes)
        hand_of_group, run_of_group = np.array(runs, np.intp).reshape(-1, 2).T
        self.hand_of: Ints = hand_of_group[self._group]
        """For each row, the index of its hand."""
        self._run = run_of_group[self._group] + 1
        self._numbers = np.array([seat.number for seat in self._seats], np.int64)

    def descriptions(self) -> dict[str, pa.Array]:
        """The columns that no operation computes with. A result takes those that it lists."""
        hands, seats = self._hands, self._seats

        def of_hands(texts: list[str | None]) -> pa.Array:
            return arrow.repeating_texts(texts).take(arrow.from_numpy(self.hand_of))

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

    def batch(self) -> tuple[Batch, Faults]:
        """The whole table, and the faults of any cards that cannot be read."""
        hands, seats = self._hands, self._seats
        style = CardStyle(suited=True)
        hole_cards = read_column(Spans.of([seat.cards for seat in seats]), style)
        boards = read_column(Spans.of(self._boards), style).take(self._group)
        deals, faults = seat_cards([[hole_cards]], [boards], RowShape.of_hand(GAMES["holdem"]))

        folded = np.array([seat.folded for seat in seats], np.bool_)
        claims_pot = ~folded & ~np.array([seat.mucked for seat in seats], np.bool_)
        deals[HANDS][claims_pot & (deals[HANDS][:, 0, 0] == NO_CARD), 0, 0] = UNKNOWN
        games = [GAME_NAMES.index(hand.game) if hand.game else -1 for hand in hands]
        undealt = [(WHOLE_BOARD - hand.dealt_at_last_action) * hand.has_board for hand in hands]
        counts_from_one = np.ones(len(hands), np.bool_)
        counts_from_one[self.hand_of[self._numbers == 0]] = False
        heroes = [hand.hero.number if hand.hero else nan for hand in hands]
        winnings = [nan if seat.winnings is None else seat.winnings / UNIT for seat in seats]
        claims, pots = self._claims_and_pots()
        columns: dict[Any, Any] = {
            GROUP: self._group,
            HANDS: deals[HANDS],
            BOARD: deals[BOARD],
            SEAT: self._numbers - counts_from_one[self.hand_of],
            UNDEALT: self._of_hands(undealt).astype(np.int8),
            CLAIMS_POT: claims_pot[:, None],
            GAME: self._of_hands(games).astype(np.int8),
            RUN: self._run,
            FOLDED: folded,
            IS_HERO: self._of_hands(heroes) == self._numbers,
            STAKE: np.array([seat.stake / UNIT for seat in seats], np.float64),
            WINNINGS: np.array(winnings, np.float64),
            CLAIM: claims,
            CONTESTED_POT: pots,
            OTHERS: arrow.as_struct(self.descriptions()),
        }
        return Batch(columns), faults

    def _of_hands(self, numbers: Sequence[float | None]) -> Floats:
        """A number for each hand, spread over its rows. None becomes NaN."""
        by_row: Floats = np.array(numbers, np.float64)[self.hand_of]
        return by_row

    def _claims_and_pots(self) -> tuple[Floats, Floats]:
        """These are worked out only for the hands in which the cards decide some amount."""
        claims, pots = np.full(len(self._seats), -1.0), np.zeros(len(self._seats))
        first_rows = np.searchsorted(self.hand_of, np.arange(len(self._hands))).tolist()
        for hand, first_row in zip(self._hands, first_rows, strict=True):
            ended_early = hand.has_board and hand.dealt_at_last_action < WHOLE_BOARD
            if not hand.live or not (
                hand.live[0].winnings is None or (hand.live[1:] and ended_early)
            ):
                continue
            of_seats = hand.claims()
            by_claim = hand.pots(of_seats)
            for row, (seat, claim) in enumerate(zip(hand.seats, of_seats, strict=True), first_row):
                if not seat.folded:
                    claims[row], pots[row] = claim / UNIT, by_claim.pop(claim, 0) / UNIT
        return claims, pots
