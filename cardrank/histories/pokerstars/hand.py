"""One hand in the text layout of PokerStars, which GGPoker, other rooms and converters share.

    PokerStars Hand #1: Hold'em No Limit ($1/$2 USD)      the title
    Seat 1: Ann ($100 in chips)                           seats, and then the forced bets
    *** HOLE CARDS ***
    Ann: raises $4 to $6                                  actions, street by street
    *** SUMMARY ***
    Total pot $12 | Rake $0.60                            the pot, the board and each seat again

A name may hold anything, even a colon, so lines are read from their ends.
"""

import re
from operator import attrgetter

from cardrank.errors import Unreadable, shortened
from cardrank.histories.pokerstars.lines import (
    Action,
    amount_in,
    may_pay_beside_the_pot,
    read_action,
    sign_in,
)
from cardrank.histories.pokerstars.payments import Payments
from cardrank.histories.pokerstars.titles import KNOWN_ROOMS, Title, read_title, site_named
from cardrank.histories.replay import LeftOut, Replay, Seat
from cardrank.rules.games import WHOLE_BOARD

SUMMARY = "\n*** SUMMARY ***"
TOTAL_POT = "\nTotal pot"
_HOLE_CARDS = "\n*** HOLE CARDS ***"
_ACTIONS = ("folds", "checks", "calls ", "bets ", "raises ", "posts ", "shows [", "mucks hand")
_UNSEEN_CARDS = ("XX", "Xx", "xx", "??")  # Trackers write these where only one card was shown.
_RUNS = {None: 0, "FIRST": 0, "SECOND": 1, "THIRD": 2}
_HEADINGS = {
    " ".join(filter(None, ["***", word, street.upper()])): (run, street)
    for word, run in _RUNS.items()
    for street in ("flop", "turn", "river", "board")
}
_LABELS = [f"Seat {number}" for number in range(1000)]
_SIZES = {"flop": (0, 3), "turn": (3, 4), "river": (4, 5)}
"""The cards on the board before and after a street."""
_USUAL_CODES = ("USD", "EUR", "GBP")  # Their signs say as much.
_SEAT = re.compile(r"\nSeat (\d{1,3}): (.*) \(([^\s()\d]*+\d[^\s()]*+)[^()\n]*+\).*")
_TABLE = re.compile(r"\nTable '(.*)'")
_PAYMENT = re.compile(r"(.*) (collected|cashed out the hand for) (\S+)( from .*| \|.*)?")
_UNCALLED = re.compile(r"Uncalled bet \((\S+)\) returned to (.*)")
_RESULT = re.compile(r"(?: \([^()]*\))* (folded|showed|mucked)(?: \[([^]]*)]|(?! \[))")
_BOARD = re.compile(r"(?:(FIRST|SECOND|THIRD) )?Board(?: (FIRST|SECOND|THIRD))?:? ?\[([^]]*)]")


def replay_text(text: str, name: str | None) -> Replay:
    """Follow a hand's text. `name` is the number in its title."""
    if name is None:
        raise Unreadable("a hand whose title is missing or damaged")
    site = site_named(text[: text.index(" #")])
    try:
        hand = _replayed(text, name, late_blinds_are_live=False)
        if hand.amounts_fault and hand.has_a_late_blind:
            # A late blind is dead in most rooms, and live in some converters. The pot tells which.
            other_reading = _replayed(text, name, late_blinds_are_live=True)
            hand = hand if other_reading.amounts_fault else other_reading
    except Unreadable as error:
        raise Unreadable(_naming_an_unknown_room(str(error), site)) from None
    hand.site = site
    hand.amounts_fault = hand.amounts_fault and _naming_an_unknown_room(hand.amounts_fault, site)
    return hand


def _naming_an_unknown_room(reason: str, site: str | None) -> str:
    if site in KNOWN_ROOMS:
        return reason
    room = site or "a room without a name"
    return f"{reason} (the hand is from {room}, whose text may mean something else)"


def _replayed(text: str, name: str, late_blinds_are_live: bool) -> "_TextReplay":
    if "Rs. " in text:
        text = re.sub(r"Rs\. (?=\d)", "Rs.", text)
    play, _, summary = text.partition(SUMMARY)
    if "\nHand cancelled" in play:
        raise LeftOut("hands left out, as they were cancelled")
    if TOTAL_POT not in summary:
        raise Unreadable("the hand is cut off")
    title, time = read_title(play[play.find(":") + 1 : play.find("\n")])
    before_cards, *after_cards = play.split(_HOLE_CARDS)
    if len(after_cards) != 1:
        raise Unreadable("the hand does not deal its hole cards once")

    # This gives the text above the seats, and then each one's three values and the text after it.
    parts = _SEAT.split(before_cards)
    numbers, players, stacks = parts[1::4], parts[2::4], parts[3::4]
    hand = _TextReplay(name, title, list(map(Seat, map(int, numbers), players)), stacks)
    hand.time = time
    hand.late_blinds_are_live = late_blinds_are_live
    hand.table = (table := _TABLE.search(before_cards)) and table[1]
    after_seats = parts[-1] if players else ""
    hand.play(after_seats.split("\n")[1:] + after_cards[0].split("\n")[1:])
    hand.sum_up(summary.split("\n"))
    return hand


class _TextReplay(Replay):
    """A replay that reads its events from lines of text."""

    has_site_number = True
    has_a_late_blind = False
    """Whether a player who had missed a small blind posted it in this hand."""
    late_blinds_are_live = False
    """Whether such a blind counts toward the player's bet."""
    _has_small_blind = False

    def __init__(self, name: str, title: Title, seats: list[Seat], stacks: list[str]) -> None:
        super().__init__(name, seats)
        self.game, self._seat_sizes, self.big_blind, code, self.tournament = title
        self._stacks = dict(zip(seats, stacks, strict=True))
        self._by_player = {seat.player or "": seat for seat in seats}
        self._by_label = {_LABELS[seat.number]: seat for seat in seats}
        if not len(seats) == len(self._by_player) == len(self._by_label):
            raise Unreadable("a seat or a player is listed twice")
        self._payments = Payments(self)
        self._dealt_face_up: set[Seat] = set()

        sign = sign_in(stacks[0].rstrip(",")) if stacks else None
        if self.tournament:
            self.currency = "tournament chips"
        elif code and not (sign and code in _USUAL_CODES):
            self.currency = code
        elif sign:
            self.currency = sign

    def is_all_in(self, seat: Seat) -> bool:
        """A stack is read only here, as few hands need one."""
        seat.stack = amount_in(self._stacks[seat].rstrip(","))
        return seat.is_all_in

    def play(self, lines: list[str]) -> None:
        """Follow the lines between the list of seats and the summary."""
        by_player = self._by_player
        for line in lines:
            player, _, text = line.rpartition(": ")
            seat = by_player.get(player)
            if seat and (action := read_action(text)):
                self._follow_action(seat, action, line)
            elif not (line.startswith("*** ") and self._follow_heading(line)):
                self._follow_other_line(line.rstrip(), player, text)
        self.end_betting()

    def _follow_action(self, seat: Seat, action: Action, line: str) -> None:
        verb, amount, words, is_all_in = action
        if amount is None:
            self.doubt_amounts(f"no amount can be read in {shortened(line, 60)!r}")
            amount = 0
        if is_all_in:
            seat.says_all_in = True
        if verb == "folds" and not self._payments.paid:
            self.fold(seat)
        elif verb == "calls" or verb == "checks":
            self.act(seat, amount)
        elif verb == "raises":
            self.act(seat, amount - seat.bet, reopens=True)
        elif verb == "bets":
            self.act(seat, amount, reopens=True)
        elif verb == "posts":
            self._post(seat, words, amount)
        elif verb == "room pays":
            self._payments.from_room(seat, amount, words)
        elif verb == "insures":
            self._payments.insure(seat)
        else:  # To fold once the pot is paid is to muck.
            self._see(seat, words)
            seat.mucked |= verb != "shows"

    def _post(self, seat: Seat, kind: str, amount: int) -> None:
        """Follow a forced bet. Only the live part of it counts toward the seat's later calls."""
        seat.takes_part = True
        if "ante" in kind:
            seat.ante += amount
        elif "small & big" in kind:
            live = min(amount, self.big_blind or amount)
            seat.add_to_bet(live)
            seat.dead_blind += amount - live
        elif "dead" in kind:
            seat.dead_blind += amount
        elif "missed" in kind or ("small" in kind and self._has_small_blind):
            self.has_a_late_blind = True
            if self.late_blinds_are_live:
                seat.add_to_bet(amount)
            else:
                seat.dead_blind += amount
        elif kind == "straddle":  # GGPoker gives the seat's total, which may include its blind.
            seat.add_to_bet(amount - seat.bet)
        else:
            seat.add_to_bet(amount)
            self._has_small_blind |= "small" in kind
            is_big_blind = "big" in kind or "button" in kind
            if self.big_blind is None and is_big_blind and not seat.says_all_in:
                self.big_blind = amount

    def _follow_heading(self, line: str) -> bool:
        """Follow a line such as `*** SECOND TURN *** [2c 7d 9h] [Js]`, if it is one."""
        heading, _, cards = line.partition(" ***")
        if heading not in _HEADINGS or "]" not in cards:
            return not cards.strip()
        run, street = _HEADINGS[heading]
        self._deal(run, street, cards.replace("[", " ").replace("]", " ").split())
        return True

    def _deal(self, run: int, street: str, cards: list[str]) -> None:
        """A street's line has the board so far, in any order, or else just its new card."""
        size_before, size = _SIZES.get(street) or (self.dealt_at_last_action, WHOLE_BOARD)
        run = run and self._run(run, shared=size_before)
        before = self.boards[run]
        if len(before) != size_before:
            raise Unreadable(f"the {street} comes out of order: a line is lost or repeated")
        board = cards
        if cards[:size_before] != before:
            board = before + [card for card in cards if card not in before]
        if len(board) != size or len(cards) not in (size, size - size_before):
            raise Unreadable("the board changes from one street to the next")
        self.boards[run] = board
        self.start_street(size)

    def _run(self, run: int, shared: int) -> int:
        """The index of a run's board. A new run starts with so many cards of the first."""
        if run >= len(self.boards):
            self.boards.append(self.boards[0][:shared])
        return min(run, len(self.boards) - 1)

    def _follow_other_line(self, line: str, before_colon: str, after_colon: str) -> None:
        """Follow a line that is no seated player's action. Most say nothing about the hand."""
        if line.startswith("Dealt to "):
            self._deal_to(line.removeprefix("Dealt to "))
        elif line.endswith('"') and ' said, "' in line:
            return
        elif line.startswith("Uncalled") and (uncalled := _UNCALLED.fullmatch(line)):
            self._seat_of(uncalled[2]).add_to_bet(-self._payments.amount(uncalled[1]))
        elif (payment := _PAYMENT.fullmatch(line)) and payment[1] in self._by_player:
            player, verb, amount, rest = payment.groups()
            if verb == "collected":
                self._payments.from_pot(self._by_player[player], amount)
            else:
                self._payments.cash_out(self._by_player[player], amount, states_fee=bool(rest))
        elif line.startswith(("Cash Drop to Pot", "STP added")):
            self.house_money += self._payments.amount(line.replace(":", " ").split()[-1])
        elif before_colon and " in chips" not in line and after_colon.startswith(_ACTIONS):
            raise Unreadable("a player acts who has no seat")
        else:
            player = max(filter(line.startswith, self._by_player), key=len, default="")
            if may_pay_beside_the_pot(line.removeprefix(player)):
                self.doubt_amounts(f"a line about money is not understood: {shortened(line, 60)!r}")

    def _deal_to(self, player_and_cards: str) -> None:
        """GGPoker names every player here, but gives only the hero's cards."""
        if seat := self._by_player.get(player_and_cards):
            seat.takes_part = True
        else:
            player, _, cards = player_and_cards.rpartition(" [")
            self._dealt_face_up.add(seat := self._seat_of(player))
            if not cards.endswith("]"):
                raise Unreadable("the cards that are dealt are cut off")
            self._see(seat, cards[:-1])

    def _seat_of(self, player: str) -> Seat:
        if player not in self._by_player:
            raise Unreadable("a player acts who has no seat")
        return self._by_player[player]

    def _see(self, seat: Seat, text: str | None) -> None:
        """Note that a seat takes part, and any cards that it shows. Part of a hand is not kept."""
        seat.takes_part = True
        if not text or text == seat.cards:
            return
        cards = [card for card in text.split() if card not in _UNSEEN_CARDS]
        known = seat.cards.split()
        disagrees = known and not (set(cards) <= set(known) or set(known) <= set(cards))
        if disagrees or len(cards) > self._seat_sizes[-1]:
            raise Unreadable(f"the cards of seat {seat.number} do not agree with its hand")
        if len(cards) in self._seat_sizes and len(cards) > len(known):
            seat.cards = " ".join(cards)

    def sum_up(self, lines: list[str]) -> None:
        """Follow the summary, and finish the hand."""
        pot_line, boards, run_above = "", [], None
        for line in lines:
            label, _, rest = line.partition(": ")
            if seat := self._by_label.get(label):
                if not seat.folded or "[" in rest:
                    self._sum_up_seat(seat, rest.removeprefix(seat.player or ""))
            elif line.startswith("Total pot"):
                pot_line = line
            elif line and (board := _BOARD.match(line)):
                boards.append((_RUNS[board[1] or board[2] or run_above], board[3].split()))
            elif line.strip() in _RUNS:  # GGPoker may name a run on the line above its board.
                run_above = line.strip()
        for run, cards in boards:
            self._sum_up_board(run, cards)
        has_no_showdown = len(self.boards[0]) < WHOLE_BOARD
        for seat in self.seats:
            if (
                seat.mucked
                and (seat.unanswered or has_no_showdown)
                and seat not in self._payments.paid
            ):
                self._fold_unsaid(seat)

        self.seats.sort(key=attrgetter("number"))
        self.hero = self._dealt_face_up.pop() if len(self._dealt_face_up) == 1 else None
        if len(self._seat_sizes) > 1:  # Under the title Omaha, the fullest hand tells the size.
            longest = max(len(seat.cards) for seat in self.seats)
            for seat in self.seats:
                seat.cards = seat.cards if len(seat.cards) > longest - 3 else ""
        self.finish()
        self._payments.settle(pot_line)
        del self._payments  # It refers to this hand, which could then not be freed at once.

    def _sum_up_seat(self, seat: Seat, result: str) -> None:
        """Follow what comes after the name in a line such as `Seat 2: Bob mucked [Ah Kd]`."""
        if found := _RESULT.match(result):
            self._see(seat, found[2])
            if found[1] == "folded" and not seat.folded:
                self._fold_unsaid(seat)
        elif "[" in result and "]" not in result:
            raise Unreadable("the hand is cut off")
        self._payments.read_summary(seat, result)

    def _fold_unsaid(self, seat: Seat) -> None:
        """A fold that no line records came where the seat left a bet unanswered, or at the end."""
        seat.folded = True
        seat.street = seat.street or self.street

    def _sum_up_board(self, run: int, cards: list[str]) -> None:
        """Some rooms give the cards that come after an all-in only here."""
        board = self.boards[run and self._run(run, shared=self.dealt_at_last_action)]
        if cards != board and (new := [card for card in cards if card not in board]):
            live = [seat for seat in self.seats if seat.takes_part and not seat.folded]
            with_chips = [seat for seat in live if not self.is_all_in(seat)]
            if len(board) + len(new) != WHOLE_BOARD or len(live) < 2 or len(with_chips) > 1:
                raise Unreadable("the summary has another board")
            board += new
