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
from decimal import Decimal
from functools import lru_cache

from cardrank.errors import Unreadable, shortened
from cardrank.reading.histories.entries import Wanted
from cardrank.reading.histories.replay import HIGHEST_AMOUNT, ZERO, LeftOut, Replay, Seat

SUMMARY = "\n*** SUMMARY ***"
TOTAL_POT = "\nTotal pot"
_HOLE_CARDS = "\n*** HOLE CARDS ***"
_ACTIONS = ("folds", "checks", "calls ", "bets ", "raises ", "posts ", "shows [", "mucks hand")
_RUNS = {None: 0, "FIRST": 0, "SECOND": 1, "THIRD": 2}
_RUN_OF_HEADING = {
    " ".join(filter(None, ["***", word, street])): run
    for word, run in _RUNS.items()
    for street in ("FLOP", "TURN", "RIVER")
}

_HOLDEM = r"(?P<unsupported>Split |Swap )?(?P<short>6\+ |Short ?Deck )?(?:Texas )?Hold ?'?em"
_OMAHA = r"(?:(?P<size>[56]) Card )?(?P<omaha>Omaha|PLO)(?:-?(?P<size_after>[56])\b)?"
_GAME = re.compile(
    rf"{_HOLDEM}|(?P<short_alone>Short ?Deck)|{_OMAHA}(?P<low> Hi/Lo| H/L)?", re.IGNORECASE
)
_BLINDS = re.compile(r"\(([^\s()/\d]*+\d[^\s()/]*+)/([^\s()/\d]*+\d[^\s()/]*+)")
_SEAT = re.compile(r"\nSeat (\d{1,3}): (.*) \(([^\s()\d]*+\d[^\s()]*+)[^()\n]*+\)")
_PAYMENT = re.compile(r"(.*) (collected|cashed out the hand for) (\S+)(?: from .*| \|.*)?")
_UNCALLED = re.compile(r"Uncalled bet \((\S+)\) returned to (.*)")
_RESULT = re.compile(r"(?: \([^()]*\))* (folded|showed|mucked)(?: \[([^]]*)]|(?! \[))")
_WON = re.compile(r"(?:won|collected) \((\S+?)\)")
_BOARD = re.compile(r"(?:(FIRST|SECOND|THIRD) )?Board \[([^]]*)]")
# An amount may have a currency symbol before or after it, commas between thousands, and a point or
# a comma before its fraction.
_AMOUNT = re.compile(
    r"\(?(?P<before>[^\d\s()-]*)(?P<whole>\d{1,3}(?:,\d{3})+|\d+)(?:\.(?P<fraction>\d+)|,(?P<cents>\d\d?))?"
    r"(?P<after>[^\d\s().,]*)\)?\.?"
)


def replay_text(text: str, name: str | None, wanted: Wanted) -> Replay:
    """Follow a hand's text. `name` is the number in its title."""
    if name is None:
        raise Unreadable("a hand whose title is missing or damaged")
    play, _, summary = text.partition(SUMMARY)
    if "\nHand cancelled" in play:
        raise LeftOut("hands left out, as they were cancelled")
    if TOTAL_POT not in summary:
        raise Unreadable("the hand is cut off")
    # Without its number and its date, a title is the same from hand to hand.
    title = play[: play.find("\n")].partition(":")[2].partition(" - 20")[0]
    game, size = _game_of(title)
    wanted.require_game(game)
    before_cards, *after_cards = play.split(_HOLE_CARDS)
    if len(after_cards) != 1:
        raise Unreadable("the hand does not deal its hole cards once")

    hand = _TextReplay(name, before_cards, size, wanted.amounts)
    if wanted.amounts:
        hand.big_blind = _big_blind_in(title)
    after_seats = before_cards[before_cards.rfind("\nSeat ") :].split("\n")[2:]
    hand.play(after_seats + after_cards[0].split("\n")[1:])
    hand.sum_up(summary.split("\n"))
    return hand


@lru_cache(256)
def _game_of(title: str) -> tuple[str, int]:
    """Our name for the game that a title names, and the number of cards in a seat.

    Any other game gets words that fit the note "hands left out, as they are of ...".
    """
    # Braces hold the name of a club, and the name of a mix of games comes before the game's own.
    found = [None, *_GAME.finditer(title.rpartition("}")[2])][-1]
    if not found or found["unsupported"]:
        return "games that are not read from this format", 0
    if not found["omaha"]:
        return "short-deck" if found["short"] or found["short_alone"] else "holdem", 2
    seat_size = int(found["size"] or found["size_after"] or 4)
    return "omaha-hi-lo" if found["low"] else "omaha", seat_size


@lru_cache(256)
def _big_blind_in(title: str) -> Decimal | None:
    """A title gives the blinds or, in a fixed-limit game, the two sizes of a bet."""
    found = _BLINDS.findall(title)
    if not found:
        return None
    smaller, larger = found[-1]  # A tournament's name comes earlier, and may have a "(2/3)" in it.
    is_fixed_limit = " Limit" in title and not re.search("(No|Pot) Limit", title)
    return _amount(smaller if is_fixed_limit else larger)


@lru_cache(8192)
def _amount(text: str) -> Decimal:
    found = _AMOUNT.fullmatch(text)
    if found:
        whole, fraction = found["whole"].replace(",", ""), found["fraction"] or found["cents"] or 0
        if (amount := Decimal(f"{whole}.{fraction}")) < HIGHEST_AMOUNT:
            return amount
    raise Unreadable(f"{shortened(text, 20)!r} is not an amount")


@lru_cache(4096)
def _pot_and_fees(line: str) -> tuple[Decimal, Decimal]:
    """Read a line such as `Total pot $12 | Rake $0.50 | Jackpot $0.10`."""
    total, *fees = (part.split() for part in line.removeprefix("Total pot").split("|"))
    return _amount("".join(total[:1])), sum((_amount(words[-1]) for words in fees if words), ZERO)


@lru_cache(4096)
def _currency(amount: str) -> str:
    found = _AMOUNT.fullmatch(amount)
    return (found and (found["before"] or found["after"])) or "chips"


@lru_cache(8192)
def _action(text: str) -> tuple[str, str] | None:
    """The verb of an action such as `calls $4`, and its amount or cards. None if it is none."""
    match text.split():
        case ["folds" | "checks", more, *_] if more[0] not in "[(":
            return None  # The colon before it was part of a name, such as `Ann: folds`.
        case ["calls" | "bets" as verb, amount, *_]:
            return verb, amount
        case ["raises", _, "to", total, *_] | ["raises", "to", total, *_]:
            return "raises", total
        case ["folds" | "checks" | "mucks" | "raises" as verb, *_]:
            return verb, ""
        case ["posts" | "straddle", *_]:
            return "posts", text.strip()
        case ["shows", *_]:
            return "shows", text.partition("[")[2].partition("]")[0]
        case ["Receives", "Cashout", amount] | ["Pays", "Cashout", "Risk", amount]:
            return text.split()[0].lower(), amount
        case _:
            return None


class _TextReplay(Replay):
    """A replay that reads its events from lines of text."""

    def __init__(self, name: str, before_cards: str, seat_size: int, reads_amounts: bool) -> None:
        listed = _SEAT.findall(before_cards)
        super().__init__(name, [Seat(int(number), player) for number, player, _ in listed])
        self._seat_size = seat_size
        self._reads_amounts = reads_amounts
        self._by_player = {seat.player: seat for seat in self.seats}
        self._by_label = {
            f"Seat {number}": seat for (number, _, _), seat in zip(listed, self.seats, strict=True)
        }
        if not len(listed) == len(self._by_player) == len(self._by_label):
            raise Unreadable("a seat or a player is listed twice")
        self._has_small_blind = False
        self._paid: list[Seat] = []
        self._paid_from_pot = ZERO
        self._has_cash_out = False
        if reads_amounts and listed:
            self.currency = _currency(listed[0][2].rstrip(","))

    def play(self, lines: list[str]) -> None:
        """Follow the lines between the list of seats and the summary."""
        for line in lines:
            if "***" in line and self._follow_heading(line):
                continue
            player, _, text = line.rpartition(": ")
            seat = self._by_player.get(player)
            if seat and (action := _action(text)):
                self._act(seat, *action)
            else:
                self._follow_other_line(line.rstrip(), player, text)

    def _follow_heading(self, line: str) -> bool:
        """Follow a line such as `*** SECOND TURN *** [2c 7d 9h] [Js]`, if it is one."""
        heading, _, cards = line.partition(" ***")
        run = _RUN_OF_HEADING.get(heading)
        if run is None or "]" not in cards:
            return line.startswith("*** ") and not cards
        self._deal(run, cards.replace("[", " ").replace("]", " ").split())
        return True

    def _act(self, seat: Seat, verb: str, detail: str) -> None:
        if verb == "folds":
            self.fold(seat)
        elif verb in ("checks", "calls", "bets", "raises"):
            self.act(seat)
            if not self._reads_amounts or verb == "checks":
                return
            if verb != "raises":
                seat.add_to_bet(_amount(detail))
            elif detail:
                seat.raise_to(_amount(detail))
            else:
                raise Unreadable("a raise does not say to what")
        elif verb == "posts":
            seat.takes_part = True
            if self._reads_amounts:
                self._post(seat, detail)
        elif verb == "shows":
            self._see(seat, detail)
        elif verb == "mucks":
            seat.takes_part = seat.mucked = True
        elif verb == "receives":
            self._pay(seat, detail, is_cash_out=True)
        elif verb == "pays" and self._reads_amounts:
            seat.collect(-_amount(detail))

    def _post(self, seat: Seat, action: str) -> None:
        """Follow a forced bet. Only the live part of it counts toward the seat's later calls."""
        action, is_all_in, _ = action.partition(" and is all-in")
        kind, _, text = action.rpartition(" ")
        amount = _amount(text)
        if "ante" in kind:
            seat.ante += amount
        elif "small & big" in kind:
            live = min(amount, self.big_blind or amount)
            seat.add_to_bet(live)
            seat.dead_blind += amount - live
        elif "dead" in kind or "missed" in kind or ("small" in kind and self._has_small_blind):
            # A second small blind is one that a player missed earlier, and so is dead too.
            seat.dead_blind += amount
        elif kind == "straddle":  # GGPoker gives the seat's total, which may include its blind.
            seat.raise_to(amount)
        else:
            seat.add_to_bet(amount)
            self._has_small_blind |= "small" in kind
            if self.big_blind is None and not is_all_in and ("big" in kind or "button" in kind):
                self.big_blind = amount

    def _follow_other_line(self, line: str, before_colon: str, after_colon: str) -> None:
        """Follow a line that is no seated player's action. Most say nothing about the hand."""
        if line.startswith("Dealt to "):
            self._deal_to(line.removeprefix("Dealt to "))
        elif line.endswith('"') and ' said, "' in line:
            return
        elif line.startswith("Uncalled") and (uncalled := _UNCALLED.fullmatch(line)):
            if self._reads_amounts:
                self._seat_of(uncalled[2]).add_to_bet(-_amount(uncalled[1]))
        elif (payment := _PAYMENT.fullmatch(line)) and payment[1] in self._by_player:
            player, verb, amount = payment.groups()
            self._pay(self._by_player[player], amount, is_cash_out=verb != "collected")
        elif line.startswith("Cash Drop to Pot"):
            if self._reads_amounts:
                self.house_money += _amount(line.split()[-1])
        elif before_colon and " in chips" not in line and after_colon.startswith(_ACTIONS):
            raise Unreadable("a player acts who has no seat")

    def _deal_to(self, player_and_cards: str) -> None:
        """GGPoker names every player here, but gives only the hero's cards."""
        if seat := self._by_player.get(player_and_cards):
            seat.takes_part = True
        else:
            player, _, cards = player_and_cards.rpartition(" [")
            self._see(self._seat_of(player), cards.rstrip("]"))

    def _seat_of(self, player: str) -> Seat:
        if player not in self._by_player:
            raise Unreadable("a player acts who has no seat")
        return self._by_player[player]

    def _pay(self, seat: Seat, amount: str, is_cash_out: bool = False) -> None:
        """A cash-out is paid by the room, and anything else out of the pot."""
        seat.takes_part = True
        self._paid.append(seat)
        self._has_cash_out |= is_cash_out
        if self._reads_amounts:
            seat.collect(_amount(amount))
            if not is_cash_out:
                self._paid_from_pot += _amount(amount)

    def _deal(self, run: int, cards: list[str]) -> None:
        """A street's line has the whole board so far. A later run branches off the first."""
        if run >= len(self.boards):
            # The runs share the cards that were out when the betting ended. At least the last card
            # of this line is new.
            shared = min(self.dealt_at_last_action, len(cards) - 1)
            self.boards.append(self.boards[0][:shared])
            run = len(self.boards) - 1
        before = self.boards[run]
        if cards[: len(before)] != before:
            raise Unreadable("the board changes from one street to the next")
        self.boards[run] = cards
        self.start_street(len(cards))

    def _see(self, seat: Seat, text: str | None) -> None:
        """Note that a seat takes part, and any cards that it shows. Part of a hand is not kept."""
        seat.takes_part = True
        if not text or text == seat.cards:
            return
        cards = text.split()
        if len(cards) > self._seat_size or (
            seat.cards and not set(cards) <= set(seat.cards.split())
        ):
            raise Unreadable(f"the cards of seat {seat.number} do not agree with its hand")
        if len(cards) == self._seat_size and not seat.cards:
            seat.cards = " ".join(cards)

    def sum_up(self, lines: list[str]) -> None:
        """Follow the summary, and finish the hand."""
        pot_line, has_payments = "", bool(self._paid)
        for line in lines:
            label, _, rest = line.partition(": ")
            if seat := self._by_label.get(label):
                if not seat.folded or "[" in rest:
                    self._sum_up_seat(seat, rest.removeprefix(seat.player or ""), has_payments)
            elif line.startswith("Total pot"):
                pot_line = line
            elif line and (board := _BOARD.match(line)):
                run = min(_RUNS[board[1]], len(self.boards) - 1)
                if not set(board[2].split()) <= set(self.boards[run]):
                    raise Unreadable("the summary has another board")
        self.seats.sort(key=lambda seat: seat.number)
        self.finish()
        if self._paid:
            # A text need not say who mucked, but it says who was paid. A seat that stayed in and
            # was not paid has no claim on the pot, just as if it had mucked.
            for seat in self.live:
                seat.mucked = seat not in self._paid
        if self._reads_amounts:
            self._settle(pot_line)

    def _sum_up_seat(self, seat: Seat, result: str, has_payments: bool) -> None:
        """Follow what comes after the name in a line such as `Seat 2: Bob mucked [Ah Kd]`."""
        if found := _RESULT.match(result):
            self._see(seat, found[2])
            if found[1] == "folded" and not seat.folded:
                seat.folded = True
                seat.street = self.street
        elif "[" in result and "]" not in result:
            raise Unreadable("the hand is cut off")
        for amount in () if has_payments else _WON.findall(result):
            self._pay(seat, amount)

    def _settle(self, pot_line: str) -> None:
        """Check the stakes and the payments against the pot that the summary states."""
        stated, self.fees = _pot_and_fees(pot_line)
        staked = self.house_money + sum(seat.stake for seat in self.seats)
        if staked != stated:  # Older files, and some converters, leave out the uncalled bet.
            self.return_uncalled_bet()
            staked = self.house_money + sum(seat.stake for seat in self.seats)
        if staked != stated:
            staked, stated = staked.normalize(), stated.normalize()
            raise Unreadable(f"the stakes add up to {staked:f}, but the pot is {stated:f}")
        if stated and not self._paid:
            raise Unreadable("nobody is paid the pot")
        if self._paid_from_pot > stated:
            paid, stated = self._paid_from_pot.normalize(), stated.normalize()
            raise Unreadable(f"the seats collect {paid:f}, but the pot is {stated:f}")
        if not self._has_cash_out:  # Some converters state no rake, though they take it off.
            self.fees = stated - self._paid_from_pot
        for seat in self.seats:
            seat.winnings = seat.winnings or ZERO
