"""One hand, followed from its first card to its last chip. Both formats drive this same replay.

Amounts are integers, in units of 10 ** -8, so that they add up exactly.
"""

from decimal import Decimal

from cardrank.errors import Unreadable
from cardrank.histories.columns import UNIT
from cardrank.rules.games import STREETS, WHOLE_BOARD

HIGHEST_AMOUNT = 10**14
ROUNDING = UNIT // 10**6  # Writers that count in floats leave no more than this over.
_STREET_OF_BOARD = {cards: street for street, cards in STREETS.items()}


class LeftOut(Exception):
    """A hand that is not damaged, but that no job can use. The argument is the note on it."""


class OtherGame(Exception):
    """A hand of a game that cannot be replayed."""

    def __init__(self, called: str, game: str | None = None) -> None:
        """`called` is its name for a message. `game` is cardrank's name for it, if it has one."""
        self.called = called
        self.game = game


def shown(amount: int) -> str:
    """An amount as a person would write it."""
    return f"{(Decimal(amount) / UNIT).normalize():f}"


class Seat:
    """One player's part in a hand."""

    def __init__(self, number: int, player: str | None) -> None:
        self.number = number
        self.player = player
        self.takes_part = False
        """Whether it was dealt in. A history may also list those who sit out."""
        self.cards = ""
        """The hole cards, with spaces between them. Empty unless all of them were seen."""
        self.folded = False
        self.mucked = False
        """Whether it stayed to the end, and then gave up its claim to the pot."""
        self.street: str | None = None
        """The street on which it folded, or left a bet unanswered, or else the hand's last."""
        self.stack: int | None = None
        """What it had when the hand began, if that is known."""
        self.says_all_in = False
        self.bet = 0
        """What it has bet on the current street."""
        self.bets = 0
        """What it has bet on all streets."""
        self.ante = 0
        self.dead_blind = 0
        """A blind that counts toward no bet."""
        self.unanswered = 0
        """A bet that stood against it when a round of betting ended."""
        self.last_turn = -1
        self.winnings: int | None = None
        """What it was paid, if the history says."""

    @property
    def stake(self) -> int:
        return self.bets + self.ante + self.dead_blind

    @property
    def is_all_in(self) -> bool:
        return self.says_all_in or (self.stack is not None and self.stack - self.stake <= ROUNDING)

    def add_to_bet(self, amount: int) -> None:
        """A blind, a call or a bet. An uncalled bet comes back as a negative amount."""
        self.bet += amount
        self.bets += amount

    def collect(self, amount: int) -> None:
        self.winnings = (self.winnings or 0) + amount


class Replay:
    """The state of a hand. A format's reader feeds it, and then calls `finish`.

    Damage to the cards or to the order of play raises `Unreadable`. Damage to the amounts is only
    noted, since a showdown can be settled without them.
    """

    game: str | None = None
    has_site_number = False
    """Whether its name is the number that a site gave it, by which a copy of it is known."""
    site: str | None = None
    table: str | None = None
    tournament: str | None = None
    time: int | None = None
    """When it began, in seconds from 1970 by its own clock."""
    hero: Seat | None = None
    currency = "chips"
    big_blind: int | None = None
    house_money = 0
    """What the room added to the pot."""
    fees = 0
    """The rake, and all else that the room took out of the pot."""
    antes_limit_claims = True
    """Whether a seat that paid a part of the ante can win only that much of each other's."""
    amounts_fault: str | None = None
    """The first thing that was wrong with the amounts."""

    def __init__(self, name: str, seats: list[Seat], has_board: bool = True) -> None:
        self.name = name
        self.seats = seats
        self.has_board = has_board
        self.boards: list[list[str]] = [[]]
        """One for each run: after an all-in, the rest of the board may be dealt more than once."""
        self.dealt = 0
        """How many board cards are out."""
        self.dealt_at_last_action = 0
        self._turn = 0  # Each bet or street gives every seat a new turn.
        self.live: list[Seat] = []
        """The seats that never folded."""

    @property
    def street(self) -> str | None:
        """The last street on which anyone acted. Games without a board have none."""
        return _STREET_OF_BOARD.get(self.dealt_at_last_action) if self.has_board else None

    def doubt_amounts(self, reason: str) -> None:
        self.amounts_fault = self.amounts_fault or reason

    def act(self, seat: Seat, amount: int = 0, reopens: bool = False) -> None:
        """A seat checks, or puts in more chips. A bet or a raise `reopens` the betting."""
        if seat.last_turn == self._turn or seat.folded:
            raise Unreadable(f"seat {seat.number} acts out of turn: a line is lost or repeated")
        if seat.unanswered:
            self._doubt_answer(seat)
        self._turn += reopens
        seat.last_turn = self._turn
        seat.takes_part = True
        seat.bet += amount
        seat.bets += amount
        self.dealt_at_last_action = self.dealt

    def fold(self, seat: Seat) -> None:
        if seat.unanswered:
            self._doubt_answer(seat)
        if not seat.folded:
            seat.takes_part = seat.folded = True
            self.dealt_at_last_action = self.dealt
            seat.street = self.street

    def has_had_its_turn(self, seat: Seat) -> bool:
        return seat.last_turn == self._turn

    def start_street(self, dealt: int) -> None:
        self.end_betting()
        self.dealt = dealt

    def end_betting(self) -> None:
        """End a round, and mark each seat that has yet to answer its highest bet."""
        self._turn += 1
        highest = 0
        for seat in self.seats:
            if seat.bet > highest:
                highest = seat.bet
        for seat in self.seats if highest else ():
            is_short = not seat.folded and seat.bet < highest - ROUNDING
            if is_short and not (seat.unanswered or self.is_all_in(seat)):
                seat.unanswered = highest
                seat.street = self.street
            seat.bet = 0

    def is_all_in(self, seat: Seat) -> bool:
        return seat.is_all_in

    def _doubt_answer(self, seat: Seat) -> None:
        bet = f"a bet of {shown(seat.unanswered)}"
        self.doubt_amounts(f"the hand goes on while {bet} stands against seat {seat.number}")

    def uncalled_bet(self) -> tuple[Seat, int]:
        """The highest bettor, and what it put in beyond the next highest."""
        second, top = sorted(self.seats, key=lambda seat: seat.bets)[-2:]
        return top, top.bets - second.bets

    def return_uncalled_bet(self) -> tuple[Seat, int]:
        """Give the `uncalled_bet` back."""
        top, uncalled = self.uncalled_bet()
        top.bets -= uncalled
        return top, uncalled

    def finish(self) -> None:
        """Drop the seats that sat out, and check that the hand was played to its end."""
        self.seats = [seat for seat in self.seats if seat.takes_part]
        self.live = [seat for seat in self.seats if not seat.folded]
        if len(self.seats) < 2:
            raise Unreadable("fewer than two seats take part")
        if self.has_board and len(self.live) > 1 and set(map(len, self.boards)) != {WHOLE_BOARD}:
            raise Unreadable("the hand is cut off: two seats are in, but the board is not whole")
        for seat in self.live:
            # A seat whose stack is unknown may have been all-in, if it never acted again.
            if seat.unanswered and seat.stack is not None and len(self.live) > 1:
                self._doubt_answer(seat)
            seat.street = self.street
