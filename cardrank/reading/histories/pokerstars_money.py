"""Who is paid what in a hand of text, and whether that adds up to the pot."""

import re
from collections import Counter

from cardrank.errors import shortened
from cardrank.reading.histories.pokerstars_lines import amount_in, pot_and_fees
from cardrank.reading.histories.replay import ROUNDING, Replay, Seat, shown

_WON = re.compile(r"(?:won|collected) \((\S+?)\)")


class Payments:
    """The payments of one hand. The pot pays its winners, and the room cash-outs and insurance."""

    def __init__(self, hand: Replay) -> None:
        self._hand = hand
        self.paid: list[Seat] = []
        """The seats that had a claim on the pot, as they were paid from it or in its place."""
        self._from_pot = 0
        self._by_room: list[tuple[Seat, str, int]] = []
        self._insured: list[Seat] = []
        self._gave_up_pot: list[Seat] = []
        self._won: list[tuple[Seat, str]] = []  # As the summary has it.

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
        self.from_room(seat, self.amount(text), "cash-out")

    def from_room(self, seat: Seat, amount: int, kind: str) -> None:
        """A cash-out or a payment of insurance. It is negative if the seat pays."""
        if kind == "cash-out" and (seat, kind, amount) in self._by_room:
            self._hand.doubt_amounts(f"the cash-out of seat {seat.number} is repeated")
        if kind == "cash-out" and amount > 0:
            self.paid.append(seat)
        seat.collect(amount)
        self._by_room.append((seat, kind, amount))

    def insure(self, seat: Seat) -> None:
        self._insured.append(seat)

    def read_summary(self, seat: Seat, result: str) -> None:
        """Note what a seat's line in the summary says that it won."""
        if self._gave_up_pot or not self._from_pot:
            self._won += [(seat, text) for text in _WON.findall(result)]
        if "cashed out" in result or "Cashout" in result:
            has_cash_out = any(each[:2] == (seat, "cash-out") for each in self._by_room)
            if not has_cash_out:
                self._hand.doubt_amounts(f"the cash-out of seat {seat.number} is missing")

    def settle(self, pot_line: str) -> None:
        """Check the stakes and the payments against the pot that the summary states."""
        hand = self._hand
        if not self._from_pot:  # Some converters tell who won only in the summary.
            for seat, text in self._won:
                if seat not in self._gave_up_pot:
                    self.from_pot(seat, text)
        # A text need not say who mucked, but it says who was paid. A seat that stayed in and was
        # not paid has no claim on the pot, just as if it had mucked.
        for seat in hand.live if self.paid else ():
            seat.mucked = seat not in self.paid
        for seat in hand.seats:
            seat.winnings = seat.winnings or 0
        if self._insured or self._by_room:
            self._check_insurance()
        if stated := pot_and_fees(pot_line):
            self._check_pot(*stated)
        else:
            hand.doubt_amounts(f"no amount can be read in {shortened(pot_line, 60)!r}")

    def _check_insurance(self) -> None:
        settled = Counter(seat for seat, kind, _ in self._by_room if kind == "insurance")
        for seat in [*self._insured, *settled]:
            if not 1 <= settled[seat] <= max(self._insured.count(seat), 1):
                self._hand.doubt_amounts(f"the insurance of seat {seat.number} is not settled once")

    def _check_pot(self, stated: int, fees: int) -> None:
        hand = self._hand
        hand.fees = fees
        # Some rooms state the pot less the fees, or less what they added to it themselves.
        wholes = (stated, stated + fees, stated + hand.house_money)
        paid_out = self._from_pot + fees
        for seat, text in self._won:
            paid_out += self.amount(text) if seat in self._gave_up_pot else 0
        whole = hand.house_money + sum([seat.stake for seat in hand.seats])
        if whole != paid_out or whole not in wholes:
            # Older files, and some converters, leave out the uncalled bet.
            whole -= hand.return_uncalled_bet()[1]
        if whole not in wholes:
            hand.doubt_amounts(
                f"the stakes add up to {shown(whole)}, but the pot is {shown(stated)}"
            )
        elif stated and not self.paid:
            hand.doubt_amounts("nobody is paid the pot")
        elif abs(whole - paid_out) > ROUNDING and not (self._gave_up_pot and paid_out == fees):
            hand.doubt_amounts(
                f"{shown(paid_out - fees)} was collected and {shown(fees)} raked, "
                f"of a pot of {shown(whole)}"
            )
