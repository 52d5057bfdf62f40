"""What `players` reads of a history: a row for each seat that was dealt in, with its amounts."""

from math import nan

import numpy as np

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.errors import Faults
from cardrank.layout.requests import Request
from cardrank.notation.card_arrays import read_column
from cardrank.notation.spans import Spans
from cardrank.notation.spellings import CardStyle
from cardrank.reading.histories.replay import Replay, Seat
from cardrank.rules.cards import Floats, Ints
from cardrank.rules.deals import Deals, no_cards
from cardrank.rules.games import WHOLE_BOARD
from cardrank.rules.seating import seat as seat_cards


class MoneyRows:
    """Collects the rows of one block.

    Besides the result's own columns, a row has what it takes to share out the pots. `claim` is how
    much of each other stake the seat can win, or -1 if it folded. Each pot, less its fees, stands
    in the `pot` of one row, and is contested by the seats whose claim is at least that row's.
    """

    def __init__(self, request: Request) -> None:
        self._shape = request.shape._replace(seat_size=None)  # Each row is one seat.
        self._hands: list[Replay] = []
        self._first_rows: list[int] = []
        self._seats: list[Seat] = []
        self._faults = Faults()

    def add(self, hand: Replay) -> int:
        """Add a hand's rows, and return how many they are."""
        self._hands.append(hand)
        self._first_rows.append(len(self._seats))
        self._seats += hand.seats
        return len(hand.seats)

    def add_bad(self, reason: str, name: str | None) -> None:
        self._faults[len(self._seats)] = reason
        self.add(Replay(name or "", [Seat(0, None)]))

    def parsed(self) -> tuple[Batch, Faults]:
        hands, seats = self._hands, self._seats
        hand_of = np.repeat(
            np.arange(len(hands)), np.diff([*self._first_rows, len(seats)]).astype(np.intp)
        )
        first_boards = [" ".join(hand.boards[0]) for hand in hands]
        deals, faults = self._cards([seat.cards for seat in seats], first_boards, hand_of)
        later_boards, in_later_boards = self._later_boards(hand_of)
        streets = [seat.street or hand.street for hand in hands for seat in hand.seats]
        big_blinds = [nan if hand.big_blind is None else float(hand.big_blind) for hand in hands]
        undealt = [
            WHOLE_BOARD - hand.dealt_at_last_action if hand.has_board else 0 for hand in hands
        ]
        claims, pots = self._claims_and_pots()
        batch = Batch(
            group=hand_of,
            hands=deals.hands,
            board=deals.board,
            later_boards=later_boards,
            undealt=np.array(undealt, np.int8)[hand_of],
            from_history=np.ones(len(seats), np.bool_),
            hand_id=arrow.from_strings(hand.name for hand in hands).take(arrow.from_numpy(hand_of)),
            seat_number=np.array([seat.number for seat in seats], np.int64),
            player=arrow.texts_or_nulls([seat.player for seat in seats]),
            street=np.array([street or "" for street in streets], "S7"),
            folded=np.array([seat.folded for seat in seats], np.bool_),
            mucked=np.array([seat.mucked for seat in seats], np.bool_),
            currency=arrow.from_strings(hand.currency for hand in hands).take(
                arrow.from_numpy(hand_of)
            ),
            big_blind=np.array(big_blinds, np.float64)[hand_of],
            stake=np.array([float(seat.stake) for seat in seats], np.float64),
            winnings=np.array(
                [nan if seat.winnings is None else float(seat.winnings) for seat in seats],
                np.float64,
            ),
            claim=claims,
            pot=pots,
        )
        return batch, in_later_boards | faults | self._faults

    def _cards(self, holes: list[str], boards: list[str], board_of: Ints) -> tuple[Deals, Faults]:
        """Parse a text of hole cards for each row, beside one of some boards."""
        style = CardStyle(suited=True)
        hole_cards = read_column(Spans.of(holes), style)
        board_cards = read_column(Spans.of(boards).take(board_of), style)
        return seat_cards([[hole_cards]], [board_cards], self._shape)

    def _later_boards(self, hand_of: Ints) -> tuple[Ints, Faults]:
        """The boards of any runs after the first, by row, run and card."""
        later_runs = max((len(hand.boards) - 1 for hand in self._hands), default=0)
        cards, faults = no_cards(len(hand_of), later_runs, WHOLE_BOARD), Faults()
        for run in range(later_runs):
            texts = [
                " ".join(hand.boards[run + 1]) if hand.boards[run + 1 :] else ""
                for hand in self._hands
            ]
            deals, in_this_run = self._cards([""] * len(hand_of), texts, hand_of)
            board = deals.board[:, :WHOLE_BOARD]
            cards[:, run, : board.shape[1]] = board
            faults |= in_this_run
        return cards, faults

    def _claims_and_pots(self) -> tuple[Floats, Floats]:
        """These are worked out only for the hands in which the cards decide some amount."""
        claims, pots = np.full(len(self._seats), -1.0), np.zeros(len(self._seats))
        for hand, first_row in zip(self._hands, self._first_rows, strict=True):
            is_all_in = (
                len(hand.live) > 1 and hand.has_board and hand.dealt_at_last_action < WHOLE_BOARD
            )
            if not hand.live or not (is_all_in or hand.live[0].winnings is None):
                continue
            of_seats = hand.claims()
            by_claim = hand.pots(of_seats)
            for row, (seat, claim) in enumerate(zip(hand.seats, of_seats, strict=True), first_row):
                if not seat.folded:
                    claims[row], pots[row] = claim, by_claim.pop(claim, 0)
        return claims, pots
