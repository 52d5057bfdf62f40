"""One hand, followed from its first card to its last chip. Both formats drive this same replay."""

from decimal import Decimal

from cardrank.errors import Unreadable
from cardrank.rules.games import STREETS, WHOLE_BOARD

ZERO = Decimal(0)
HIGHEST_AMOUNT = Decimal(10**14)
_STREET_OF_BOARD = {cards: street for street, cards in STREETS.items()}


class LeftOut(Exception):
    """A hand that is not damaged, but has no part in this job. The argument is the note on it."""


class Seat:
    """One player's part in a hand. The class's values are those with which a hand begins."""

    takes_part = False
    """Whether it was dealt in. A history may also list those who sit out."""
    cards = ""
    """The hole cards, with spaces between them. Empty unless all of them were seen."""
    folded = False
    mucked = False
    """Whether it stayed to the end, and then gave up its claim to the pot."""
    street: str | None = None
    """The street on which it folded."""
    bet = ZERO
    """What it has bet on the current street."""
    bets = ZERO
    """What it has bet on all streets."""
    ante = ZERO
    dead_blind = ZERO
    """A blind that counts toward no bet."""
    winnings: Decimal | None = None
    """What it was paid, if the history says."""

    def __init__(self, number: int, player: str | None) -> None:
        self.number = number
        self.player = player

    @property
    def stake(self) -> Decimal:
        return self.bets + self.ante + self.dead_blind

    def add_to_bet(self, amount: Decimal) -> None:
        """A blind, a call or a bet. An uncalled bet comes back as a negative amount."""
        self.bet += amount
        self.bets += amount

    def raise_to(self, total: Decimal) -> None:
        self.bets += total - self.bet
        self.bet = total

    def collect(self, amount: Decimal) -> None:
        self.winnings = (self.winnings or ZERO) + amount


class Replay:
    """The state of a hand. A format's reader feeds it, and then calls `finish`."""

    def __init__(self, name: str, seats: list[Seat], has_board: bool = True) -> None:
        self.name = name
        self.seats = seats
        self.has_board = has_board
        self.boards: list[list[str]] = [[]]
        """One for each run: after an all-in, the rest of the board may be dealt more than once."""
        self.dealt = 0
        """How many board cards are out."""
        self.dealt_at_last_action = 0
        self.live: list[Seat] = []
        """The seats that never folded."""
        self.currency = "chips"
        self.big_blind: Decimal | None = None
        self.house_money = ZERO
        """What the room added to the pot."""
        self.fees = ZERO
        """The rake, and all else that the room took out of the pot."""
        self.antes_limit_claims = True
        """Whether a seat that paid a part of the ante can win only that much of each other's."""

    @property
    def street(self) -> str | None:
        """The last street on which anyone acted. Games without a board have none."""
        return _STREET_OF_BOARD.get(self.dealt_at_last_action) if self.has_board else None

    def act(self, seat: Seat) -> None:
        """Note that a seat checks, calls, bets or raises."""
        seat.takes_part = True
        self.dealt_at_last_action = self.dealt

    def fold(self, seat: Seat) -> None:
        self.act(seat)
        seat.folded = True
        seat.street = self.street

    def start_street(self, dealt: int) -> None:
        self.dealt = dealt
        for seat in self.seats:
            seat.bet = ZERO

    def return_uncalled_bet(self) -> None:
        """Give back what the highest bettor put in beyond the next highest."""
        second, top = sorted(self.seats, key=lambda seat: seat.bets)[-2:]
        top.bets = second.bets

    def finish(self) -> None:
        """Drop the seats that sat out, and check that the hand was played to its end."""
        self.seats = [seat for seat in self.seats if seat.takes_part]
        self.live = [seat for seat in self.seats if not seat.folded]
        if len(self.seats) < 2:
            raise Unreadable("fewer than two seats take part")
        is_whole = all(len(board) == WHOLE_BOARD for board in self.boards)
        if self.has_board and len(self.live) > 1 and not is_whole:
            raise Unreadable("the hand is cut off: two seats are in, but the board is not whole")

    def claims(self) -> list[Decimal]:
        """For each seat, how much of every other seat's stake it can win.

        Antes count only if every seat paid one. A lone one, such as the big blind's, is dead money.
        """
        if self.antes_limit_claims and all(seat.ante for seat in self.seats):
            return [seat.bets + seat.ante for seat in self.seats]
        return [seat.bets for seat in self.seats]

    def pots(self, claims: list[Decimal]) -> dict[Decimal, Decimal]:
        """The main pot and the side pots, less their share of the fees, by the claim each takes.

        A seat that is still in contests every pot whose claim is no higher than its own.
        """
        whole = sum(seat.stake for seat in self.seats) + self.house_money
        levels = sorted(
            {claim for claim, seat in zip(claims, self.seats, strict=True) if not seat.folded}
        )
        if len(levels) == 1:
            return {levels[0]: whole - self.fees}
        dead_money = whole - sum(claims)
        pots, in_lower_pots = {}, ZERO
        for level in levels:
            up_to_here = dead_money + sum(min(claim, level) for claim in claims)
            if level == levels[-1]:
                up_to_here = whole  # Seats that folded may have put in more than any who stayed.
            pot = up_to_here - in_lower_pots
            pots[level] = pot - self.fees * pot / whole if self.fees and whole else pot
            in_lower_pots = up_to_here
        return pots
