"""One hand in PHH, the Poker Hand History format: TOML fields, with a list of actions.

    antes = [0, 0]
    blinds_or_straddles = [1, 2]
    starting_stacks = [100, 100]
    actions = ["d dh p1 QsQh", "d dh p2 ????", "p2 cbr 6", "p1 cc", "d db 2c7d9h", ...]

`d` is the dealer, and `p1` the first player after the button.
"""

import re
from calendar import timegm
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

from cardrank.errors import Unreadable, shortened
from cardrank.histories.columns import UNIT
from cardrank.histories.replay import (
    HIGHEST_AMOUNT,
    ROUNDING,
    OtherGame,
    Replay,
    Seat,
    shown,
)
from cardrank.rules.games import GAMES, STREETS, STUD_CARDS, WHOLE_BOARD

# By variant: our game, and the number of cards that a seat ends with.
_VARIANTS = {
    "FT": ("holdem", 2),
    "NT": ("holdem", 2),
    "NS": ("short-deck", 2),
    "PO": ("omaha", 4),
    "FO/8": ("omaha-hi-lo", 4),
    "F7S": ("poker", 7),
    "F7S/8": ("stud-hi-lo", 7),
    "FR": ("ace-to-five", 7),
    "N2L1D": ("deuce-to-seven", 5),
    "F2L3D": ("deuce-to-seven", 5),
    "FB": ("badugi", 4),
}
_DRAWS = {"N2L1D": 1, "F2L3D": 3, "FB": 3}
_CARDS = re.compile(r"(?:[2-9TJQKA?][cdhs?]){1,52}")
_MOST_CARDS = 52  # For one seat or the board.
_UNKNOWN = "??"
_PLAYERS = {f"p{number}": number - 1 for number in range(1, 100)}
# A shorter number counts the hands of one event, and repeats across files.
_LONG_NUMBER = re.compile(r"\D{0,8}[1-9]\d{5}[\w-]*")
_UNKNOWN_STACK = HIGHEST_AMOUNT * UNIT


def replay_fields(fields: dict[str, Any], name_in_file: str) -> Replay:
    """Follow a hand's actions. It goes by `name_in_file`, unless it has a long number."""
    variant = fields.get("variant")
    if not isinstance(variant, str):
        raise Unreadable("the hand has no variant")
    if variant not in _VARIANTS:
        raise OtherGame(f"the variant {shortened(variant, 20)}")
    hand = _PhhReplay(name_in_file, fields, *_VARIANTS[variant])
    hand.play()
    return hand


class _PhhReplay(Replay):
    """A replay that reads its events from PHH's fields. Its seats are in the order p1, p2, ..."""

    def __init__(self, name: str, fields: dict[str, Any], game: str, seat_size: int) -> None:
        self._fields = fields
        self._seat_size = seat_size
        self._actions = [
            action.partition("#")[0].split() for action in self._listed("actions", str)
        ]
        dealt_to = {words[2] for words in self._actions if words[:2] == ["d", "dh"] and words[2:]}
        count = max(map(_player, dealt_to), default=-1) + 1
        numbers = self._listed("seats", int, count) or range(1, count + 1)
        players = self._listed("players", str, count) or [None] * count
        if len(set(numbers)) < len(numbers) or not all(0 <= number < 1000 for number in numbers):
            raise Unreadable("the seats are not numbered apart, from 0 or 1")
        seats = [Seat(numbers[at], players[at] or None) for at in range(count)]
        super().__init__(name, seats, has_board=GAMES[game].has_board)
        self.game = game
        self._hands: list[list[str]] = [[] for _ in seats]
        self._board: list[str] = []
        self._draws = [0] * count
        self._is_betting = False  # Whether any seat has acted in this round.
        self._has_showdown = False
        self._describe()

    def _describe(self) -> None:
        fields = self._fields

        def text(key: str) -> str | None:
            return str(fields.get(key, "")) or None

        self.site, self.table = text("venue"), text("table")
        if _LONG_NUMBER.fullmatch(number := text("hand") or ""):
            self.name = number
            self.has_site_number = self.site is not None
        self.currency = text("currency") or text("currency_symbol") or "chips"
        if "level" in fields and self.currency == "chips":  # Only a tournament has levels.
            self.tournament, self.currency = text("event"), "tournament chips"
        if isinstance(fields.get("time"), time):
            with suppress(KeyError, TypeError, ValueError, OverflowError):
                day = date(fields["year"], fields["month"], fields["day"])
                self.time = timegm(datetime.combine(day, fields["time"]).timetuple())

    def play(self) -> None:
        if len(self.seats) > 1:
            self._post_forced_bets()
        for words in self._actions:
            self._follow(words)
        self._end_the_cards()
        if self._stops_in_mid_play():
            raise Unreadable("the hand is cut off: a player has yet to act")
        every_seat = self.seats
        self.end_betting()
        self.finish()
        self._settle(every_seat)

    def _follow(self, words: list[str]) -> None:
        match words:
            case []:
                pass
            case ["d", "db", cards]:
                _deal(self._board, cards)
                self._end_betting_round()
                self.start_street(len(self._board))
            case ["d", "dh", player, cards]:
                _deal(self._hands[_player(player)], cards)
                self.seats[_player(player)].takes_part = True
                self._end_betting_round()
            case [player, "f" | "cc" | "pb" | "cbr" as verb, *rest] if self._is_dealt_in(player):
                self._bet(_player(player), verb, rest)
            case [player, "sd", *cards] if self._is_dealt_in(player):
                _discard(self._hands[_player(player)], _cards("".join(cards)))
                self._draws[_player(player)] += 1
                self._end_betting_round()
            case [player, "sm", *cards] if self._is_dealt_in(player):
                # `sm -` shows the cards that were dealt, and a bare `sm` mucks them.
                seen = () if cards == ["-"] else _cards("".join(cards))
                _show(self._hands[_player(player)], seen)
                self._has_showdown = True
                # The last seat with a claim keeps it, whatever it then does with its cards.
                claimants = [seat for seat in self.seats if not (seat.folded or seat.mucked)]
                self.seats[_player(player)].mucked = not cards and len(claimants) > 1
            case _:
                raise Unreadable(
                    f"{shortened(' '.join(words), 30)!r} is not an action of this hand"
                )

    def _is_dealt_in(self, player: str) -> bool:
        at = _player(player)
        return at < len(self.seats) and self.seats[at].takes_part

    def _end_betting_round(self) -> None:
        """Cards that come after some betting end a round of it, in which all had their turn."""
        if self._is_betting:
            if self._awaits_a_turn():
                self.doubt_amounts("cards are dealt while a player has yet to act")
            self.end_betting()
        self._is_betting = False

    def _bet(self, at: int, verb: str, rest: list[str]) -> None:
        """Follow a fold (`f`), a check or call (`cc`), a bring-in (`pb`), or a bet or raise."""
        seat = self.seats[at]
        self._is_betting = True
        if self.has_board and self.dealt not in STREETS.values():
            raise Unreadable("the board has a number of cards that no street has")
        if verb == "f":
            self.fold(seat)
            return
        behind = _UNKNOWN_STACK if seat.stack is None else seat.stack - seat.stake
        if verb == "cc":
            self.act(seat, min(max([each.bet for each in self.seats]) - seat.bet, behind))
        elif verb == "pb":
            bring_in = self._amount(self._fields.get("bring_in"), "`bring_in`")
            self.act(seat, min(bring_in, behind), reopens=True)
        else:
            total = self._amount("".join(rest), "a bet")
            if not seat.bet < total <= seat.bet + behind + ROUNDING:
                self.doubt_amounts(f"p{at + 1} cannot bet to {shown(total)}")
            self.act(seat, total - seat.bet, reopens=True)

    def _post_forced_bets(self) -> None:
        count = len(self.seats)
        opening_bet = "bring_in" if self._seat_size == STUD_CARDS else "blinds_or_straddles"
        for required in ("starting_stacks", "antes", opening_bet):
            if self._fields.get(required, []) == []:
                self.doubt_amounts(f"the hand has no `{required}`, which PHH requires")
        stacks = self._amounts("starting_stacks")
        antes = self._amounts("antes") or [0] * count
        blinds = self._amounts("blinds_or_straddles") or [0] * count
        if not stacks:
            return
        # Any straddles come after the two blinds. Short deck has one blind, on the button.
        self.big_blind = max(0, *blinds[:2]) or max(0, *blinds) or None
        self.antes_limit_claims = self._fields.get("ante_trimming_status") is True
        if count == 2:  # Heads-up, the button, who is p2, posts the small blind.
            antes, blinds = antes[::-1], blinds[::-1]
        antes = list(map(min, antes, stacks))
        most = sorted(antes)[-2] if self.antes_limit_claims else max(antes)
        for seat, ante, blind, stack in zip(self.seats, antes, blinds, stacks, strict=True):
            seat.stack = None if stack == _UNKNOWN_STACK else stack
            seat.ante = min(ante, most)
            # pokerkit writes the blind of a player who has just sat down as a negative one.
            seat.add_to_bet(min(abs(blind), stack - seat.ante))

    def _still_in(self) -> list[int]:
        return [at for at, seat in enumerate(self.seats) if seat.takes_part and not seat.folded]

    def _stops_in_mid_play(self) -> bool:
        """Whether the actions stop before the hand is over, which PHH allows.

        A hand may also end without a show of cards or a record of winnings. It then takes the
        stacks to tell whether a seat that does not act is all-in.
        """
        live = self._still_in()
        winnings = self._fields.get("winnings")
        if len(live) < 2 or self._has_showdown or (isinstance(winnings, list) and any(winnings)):
            return False
        if any(self._draws[at] < _DRAWS.get(self._fields["variant"], 0) for at in live):
            return True
        if self.amounts_fault:
            return False  # A job that needs no amounts does not lose the hand to bad ones.
        highest = max(self.seats[at].bets for at in live)
        return any(seat.bets < highest for seat in self._with_chips()) or self._awaits_a_turn()

    def _with_chips(self) -> list[Seat]:
        """The seats that are still in, and are known to have more to bet."""
        live = (self.seats[at] for at in self._still_in())
        return [seat for seat in live if seat.stack is not None and not seat.is_all_in]

    def _awaits_a_turn(self) -> bool:
        """Whether a seat has yet to act in this round, with another to bet against."""
        with_chips = self._with_chips()
        return len(with_chips) > 1 and not all(map(self.has_had_its_turn, with_chips))

    def _end_the_cards(self) -> None:
        """Give each seat its cards, and the hand its boards."""
        live = self._still_in()
        if self.has_board:
            self.boards = _runs(self._board, self.dealt_at_last_action)
        elif self._seat_size == STUD_CARDS and len(self._board) == 1:
            for at in live:  # When the deck runs short, all share the last card.
                self._hands[at] += self._board
        elif self._board:
            raise Unreadable("a board is dealt, but the game has none")
        if len(live) > 1 and any(len(self._hands[at]) < self._seat_size for at in live):
            raise Unreadable("the hand is cut off")
        for seat, cards in zip(self.seats, self._hands, strict=True):
            if len(cards) >= self._seat_size and _UNKNOWN not in cards:
                seat.cards = " ".join(cards)

    def _settle(self, every_seat: list[Seat]) -> None:
        """Take the winnings from whichever field records them, if any does."""
        top, uncalled = self.return_uncalled_bet()
        paid = self._amounts("winnings", len(every_seat))
        staked = sum(seat.stake for seat in every_seat)
        # Files converted from PartyPoker count an uncalled bet as won.
        may_hold_uncalled = sum(paid) > staked + ROUNDING or "party" in (self.site or "").lower()
        if any(paid) and may_hold_uncalled and paid[every_seat.index(top)] >= uncalled:
            paid[every_seat.index(top)] -= uncalled
        if not any(paid) and None not in [seat.stack for seat in every_seat]:
            finishing = zip(
                self._amounts("finishing_stacks", len(every_seat)), every_seat, strict=False
            )
            paid = [after - (seat.stack or 0) + seat.stake for after, seat in finishing]
        if not any(paid):  # Winnings of all zeros are what a writer has before it settles a hand.
            return
        self.fees = staked - sum(paid)
        if min(paid) < -ROUNDING or self.fees < -ROUNDING:
            self.doubt_amounts("the stakes do not add up to what the hand says was won")
        for seat, amount in zip(every_seat, paid, strict=True):
            seat.winnings = amount

    def _listed(self, key: str, kind: type, least: int = 0) -> list[Any]:
        """A field that is a list of one type, with at least this many values, or else none."""
        values = self._fields.get(key, [])
        is_list = isinstance(values, list) and all(type(value) is kind for value in values)
        if not is_list or 0 < len(values) < least:
            raise Unreadable(f"`{key}` is not as the specification has it")
        return list(values)

    def _amounts(self, key: str, count: int = 0) -> list[int]:
        """A field that has an amount for each seat. Empty if it is absent or damaged."""
        values = self._fields.get(key, [])
        if not isinstance(values, list) or len(values) not in (0, count or len(self.seats)):
            self.doubt_amounts(f"`{key}` does not have an amount for each player")
            return []
        return [
            _UNKNOWN_STACK
            if key == "starting_stacks" and value == float("inf")
            else self._amount(value, f"`{key}`", may_be_negative=key == "blinds_or_straddles")
            for value in values
        ]

    def _amount(self, value: object, what: str, may_be_negative: bool = False) -> int:
        amount = _in_units(str(value))
        if amount is None or (amount < 0 and not may_be_negative):
            self.doubt_amounts(f"{shortened(str(value), 20)!r} is not an amount, in {what}")
            return 0
        return amount


@lru_cache(4096)
def _in_units(text: str) -> int | None:
    """A float comes by way of its shortest text, so that 0.1 is a tenth."""
    with suppress(ArithmeticError):
        amount = Decimal(text)
        if abs(amount) < HIGHEST_AMOUNT:
            return round(amount * UNIT)
    return None


def _runs(board: list[str], seen: int) -> list[list[str]]:
    """After an all-in, the cards that were not yet `seen` may be dealt more than once."""
    to_come = WHOLE_BOARD - seen
    if len(board) <= WHOLE_BOARD or to_come <= 0 or (len(board) - seen) % to_come:
        return [board]
    return [board[:seen] + board[at : at + to_come] for at in range(seen, len(board), to_come)]


def _player(word: str) -> int:
    """The index of a player such as `p1`, from 0."""
    if word not in _PLAYERS:
        raise Unreadable(f"{shortened(word, 20)!r} is not a player")
    return _PLAYERS[word]


@lru_cache(4096)
def _cards(text: str) -> tuple[str, ...]:
    if text and not _CARDS.fullmatch(text):
        raise Unreadable(f"{shortened(text, 20)} is not cards")
    return tuple(_UNKNOWN if "?" in card else card for card in re.findall("..", text))


def _deal(held: list[str], text: str) -> None:
    held += _cards(text)
    if len(held) > _MOST_CARDS:
        raise Unreadable("more cards are dealt than a deck has")


def _discard(hand: list[str], cards: tuple[str, ...]) -> None:
    for card in cards:
        if card not in hand and _UNKNOWN not in hand:
            raise Unreadable(f"a seat has {card} without being dealt it")
        hand.remove(card if card in hand else _UNKNOWN)


def _show(hand: list[str], cards: tuple[str, ...]) -> None:
    """A card that is shown takes the place of one that was unknown."""
    new = tuple(card for card in cards if card != _UNKNOWN and card not in hand)
    _discard(hand, new)
    hand += new
