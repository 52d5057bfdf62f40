"""Who is paid what in a hand of text, and whether that adds up to the pot."""

import re
from collections import Counter
from typing import NamedTuple

from cardrank.errors import shortened
from cardrank.histories.pokerstars.lines import amount_in, pot_and_fees
from cardrank.histories.replay import ROUNDING, Replay, Seat, shown

_WON = re.compile(r"(?:won|collected) \((\S+?)\)")
_CASH_OUT_TOTAL = re.compile(r"(EV Cashout|Cashout Risk) \((\S+?)\)")


class _RoomPayment(NamedTuple):
    """Money that passes between a seat and the room, and not through the pot."""

    seat: Seat
    kind: str
    """`insurance`, or the kind of a cash-out."""
    amount: int
    """Negative if the seat pays."""
    cards_dealt: int
    """How many board cards were out, over all runs. One seat may be paid on several streets."""


class Payments:
    """The payments of one hand. The pot pays its winners, and the room cash-outs and insurance."""

    def __init__(self, hand: Replay) -> None:
        self._hand = hand
        self.paid: list[Seat] = []
        """The seats that had a claim on the pot, as they were paid from it or in its place."""
        self._from_pot = 0
        self._by_room: list[_RoomPayment] = []
        self._insured: list[Seat] = []
        self._gave_up_pot: list[Seat] = []
        self._results: dict[Seat, str] = {}  # What the summary says of each seat.

    def amount(self, text: str) -> int:
        amount = amount_in(text)
        if amount is None:
            self._hand.doubt_amounts(f"{shortened(text, 20)!r} is not an amount")
        return amount or 0

    def from_pot(self, seat: Seat, text: str) -> None:
        amount = self.amount(text)
        seat.takes_part = True
        seat.collect(amount)
        self.paid.append(seat)
        self._from_pot += amount

    def cash_out(self, seat: Seat, text: str, states_fee: bool) -> None:
        """At PokerStars, the room keeps whatever a seat that has cashed out would have won."""
        if not states_fee and not re.search(r"[.,]\d\d\D*$", text):  # No other line repeats it.
            self._hand.doubt_amounts(f"the cash-out of seat {seat.number} is cut off")
        self._gave_up_pot.append(seat)
        self.from_room(seat, self.amount(text), "cashed out")

    def from_room(self, seat: Seat, amount: int, kind: str) -> None:
        """Follow a cash-out or a payment of insurance. The amount is negative if the seat pays."""
        if kind != "insurance" and amount > 0:
            self.paid.append(seat)
        seat.collect(amount)
        self._by_room.append(_RoomPayment(seat, kind, amount, sum(map(len, self._hand.boards))))

    def insure(self, seat: Seat) -> None:
        self._insured.append(seat)

    def read_summary(self, seat: Seat, result: str) -> None:
        """Keep what a seat's line in the summary says that it won."""
        self._results[seat] = result

    def settle(self, pot_line: str) -> None:
        """Check the stakes and the payments against what the summary states."""
        hand = self._hand
        if not self._from_pot:  # Some converters tell who won only in the summary.
            for seat, text in self._won_in_summary():
                if seat not in self._gave_up_pot:
                    self.from_pot(seat, text)
        # A text need not say who mucked, but it says who was paid. A seat that stayed in and was
        # not paid has no claim on the pot, just as if it had mucked.
        for seat in hand.live if self.paid else ():
            seat.mucked = seat not in self.paid
        for seat in hand.seats:
            seat.winnings = seat.winnings or 0
        if self._by_room or "ash" in "".join(self._results.values()):
            self._check_cash_outs()
        if self._by_room or self._insured:
            self._check_insurance()
        if stated := pot_and_fees(pot_line):
            self._check_pot(*stated)
        else:
            hand.doubt_amounts(f"no amount can be read in {shortened(pot_line, 60)!r}")

    def _won_in_summary(self) -> list[tuple[Seat, str]]:
        return [(seat, won) for seat, text in self._results.items() for won in _WON.findall(text)]

    def _check_cash_outs(self) -> None:
        """A seat's cash-outs must have the sum that the summary states, or else not repeat."""
        for seat in self._hand.seats:
            own = [each for each in self._by_room if each.seat is seat and each.kind != "insurance"]
            result = self._results.get(seat, "")
            totals = dict(_CASH_OUT_TOTAL.findall(result))
            problem = None
            if not own and ("cashed out" in result or "Cashout" in result):
                problem = "is missing"
            elif not totals and len(set(own)) < len(own):
                problem = "is repeated"
            elif totals and not self._have_totals(own, totals):
                problem = "is not what the summary says"
            if problem:
                self._hand.doubt_amounts(f"the cash-out of seat {seat.number} {problem}")

    def _have_totals(self, payments: list[_RoomPayment], totals: dict[str, str]) -> bool:
        """Whether one seat's payments, less what it paid, are what the summary's totals come to."""
        received, paid = (totals.get(kind, "0") for kind in ("EV Cashout", "Cashout Risk"))
        return sum(each.amount for each in payments) == self.amount(received) - self.amount(paid)

    def _check_insurance(self) -> None:
        settled = Counter(each.seat for each in self._by_room if each.kind == "insurance")
        for seat in [*self._insured, *settled]:
            if not 1 <= settled[seat] <= max(self._insured.count(seat), 1):
                self._hand.doubt_amounts(f"the insurance of seat {seat.number} is not settled once")

    def _check_pot(self, stated: int, possible_fees: list[int]) -> None:
        hand = self._hand
        won = self._from_pot
        if self._gave_up_pot:
            given_up = (text for seat, text in self._won_in_summary() if seat in self._gave_up_pot)
            won += sum(map(self.amount, given_up))
        whole = hand.house_money + sum([seat.stake for seat in hand.seats])
        hand.fees = fees = possible_fees[0]
        if len(possible_fees) > 1:
            hand.fees = fees = self._fees_taken(possible_fees, left_over=whole - won)
        # Some rooms state the pot less the fees, or less what they added to it themselves.
        wholes = (stated, stated + fees, stated + hand.house_money)
        if whole != won + fees or whole not in wholes:
            # Older files, and some converters, leave out the uncalled bet.
            whole -= hand.return_uncalled_bet()[1]
        if whole not in wholes:
            hand.doubt_amounts(
                f"the stakes add up to {shown(whole)}, but the pot is {shown(stated)}"
            )
        elif stated and not self.paid:
            hand.doubt_amounts("nobody is paid the pot")
        elif abs(whole - won - fees) > ROUNDING and not (self._gave_up_pot and not won):
            hand.doubt_amounts(
                f"{shown(won)} was collected and {shown(fees)} raked, of a pot of {shown(whole)}"
            )

    def _fees_taken(self, possible_fees: list[int], left_over: int) -> int:
        """The fees that came out of the pot: those that make it add up, if any do.

        An amount that has lost its last digit might then add up too, with one fee more. So the
        summary must agree about what was collected.
        """
        won = [text for seat, text in self._won_in_summary() if seat not in self._gave_up_pot]
        if won and sum(map(self.amount, won)) != self._from_pot:
            self._hand.doubt_amounts(
                f"{shown(self._from_pot)} was collected, but the summary has another amount"
            )
        rests = (left_over, left_over - self._hand.uncalled_bet()[1])
        return next((rest for rest in rests if rest in possible_fees), possible_fees[0])
