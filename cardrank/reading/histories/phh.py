"""One hand in PHH, the Poker Hand History format: TOML fields, with a list of actions.

    antes = [0, 0]
    blinds_or_straddles = [1, 2]
    starting_stacks = [100, 100]
    actions = ["d dh p1 QsQh", "d dh p2 ????", "p2 cbr 6", "p1 cc", "d db 2c7d9h", ...]

`d` is the dealer, and `p1` the first player after the button.
"""

import re
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from cardrank.errors import Unreadable, shortened
from cardrank.reading.histories.entries import Wanted
from cardrank.reading.histories.replay import HIGHEST_AMOUNT, ZERO, Replay, Seat
from cardrank.rules.games import STUD_CARDS, WHOLE_BOARD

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
}
_DRAWS = {"N2L1D": 1, "F2L3D": 3}
_CARDS = re.compile(r"(?:[2-9TJQKA?][cdhs?]){1,52}")
_MOST_CARDS = 52  # For one seat or the board.
_UNKNOWN = "??"
_PLAYERS = {f"p{number}": number - 1 for number in range(1, 100)}
_LEAST_SITE_NUMBER = 100_000  # A smaller `hand` counts within an event, and repeats across files.
_ROUNDING = Decimal("1e-6")  # Writers that count in floats leave no more than this over.


def replay_fields(fields: dict[str, Any], name_in_file: str, wanted: Wanted) -> Replay:
    """Follow a hand's actions. It goes by `name_in_file`, unless it has a site's number."""
    variant = fields.get("variant")
    if not isinstance(variant, str):
        raise Unreadable("the hand has no variant")
    game, size = _VARIANTS.get(variant, ("games that cardrank cannot rank", 0))
    wanted.require_game(game)
    number = str(fields.get("hand", ""))
    is_a_count = number.isdecimal() and int(number[:20]) < _LEAST_SITE_NUMBER
    name = name_in_file if is_a_count or not number else number
    hand = _PhhReplay(name, fields, size, wanted.amounts)
    hand.play()
    return hand


class _PhhReplay(Replay):
    """A replay that reads its events from PHH's fields. Its seats are in the order p1, p2, ..."""

    def __init__(
        self, name: str, fields: dict[str, Any], seat_size: int, reads_amounts: bool
    ) -> None:
        self._fields = fields
        self._seat_size = seat_size
        self._reads_amounts = reads_amounts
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
        super().__init__(name, seats, has_board=seat_size < WHOLE_BOARD)
        self._hands: list[list[str]] = [[] for _ in seats]
        self._board: list[str] = []
        self._stacks: list[Decimal] = []
        self._have_acted: set[int] = set()  # The seats that have acted in this round of betting.
        self._draws = [0] * count
        self._has_showdown = False

    def play(self) -> None:
        self._follow_actions()
        self._end_the_cards()
        if self._stops_in_mid_play():
            raise Unreadable("the hand is cut off: a player has yet to act")
        every_seat = self.seats
        self.finish()
        if self._reads_amounts:
            self._settle(every_seat)

    def _follow_actions(self) -> None:
        if self._reads_amounts and len(self.seats) > 1:
            self._post_forced_bets()
        for words in self._actions:
            self._follow(words)

    def _follow(self, words: list[str]) -> None:
        match words:
            case []:
                pass
            case ["d", "db", cards]:
                _deal(self._board, cards)
                self.start_street(len(self._board))
                self._have_acted.clear()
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
                shown = () if cards == ["-"] else _cards("".join(cards))
                _show(self._hands[_player(player)], shown)
                self._has_showdown = True
                self.seats[_player(player)].mucked = not cards
            case _:
                raise Unreadable(
                    f"{shortened(' '.join(words), 30)!r} is not an action of this hand"
                )

    def _is_dealt_in(self, player: str) -> bool:
        at = _player(player)
        return at < len(self.seats) and self.seats[at].takes_part

    def _end_betting_round(self) -> None:
        """In stud and draw games, cards that come after some betting start a new round of it."""
        if self._have_acted:
            self.start_street(self.dealt)
        self._have_acted.clear()

    def _bet(self, at: int, verb: str, rest: list[str]) -> None:
        """Follow a fold (`f`), a check or call (`cc`), a bring-in (`pb`), or a bet or raise."""
        seat = self.seats[at]
        self._have_acted.add(at)
        if verb == "f":
            self.fold(seat)
            return
        self.act(seat)
        if not self._reads_amounts:
            return
        behind = self._stacks[at] - seat.stake
        if verb == "cc":
            seat.add_to_bet(min(max(each.bet for each in self.seats) - seat.bet, behind))
        elif verb == "pb":
            seat.add_to_bet(min(_amount(self._fields.get("bring_in"), "`bring_in`"), behind))
        else:
            total = _amount("".join(rest), "a bet")
            if not seat.bet < total <= seat.bet + behind:
                raise Unreadable(f"p{at + 1} cannot bet to {total}")
            seat.raise_to(total)

    def _post_forced_bets(self) -> None:
        count = len(self.seats)
        self._stacks = self._amounts("starting_stacks", may_be_unknown=True)
        antes = self._amounts("antes") or [ZERO] * count
        blinds = self._amounts("blinds_or_straddles") or [ZERO] * count
        if not self._stacks:
            raise Unreadable("the hand has no `starting_stacks`")
        # Any straddles come after the two blinds. Short deck has one blind, on the button.
        self.big_blind = max(blinds[:2]) or max(blinds) or None
        self.currency = str(
            self._fields.get("currency") or self._fields.get("currency_symbol") or "chips"
        )
        self.antes_limit_claims = self._fields.get("ante_trimming_status") is True
        if count == 2:  # Heads-up, the button, who is p2, posts the small blind.
            antes, blinds = antes[::-1], blinds[::-1]
        antes = list(map(min, antes, self._stacks))
        most = sorted(antes)[-2] if self.antes_limit_claims else max(antes)
        for seat, ante, blind, stack in zip(self.seats, antes, blinds, self._stacks, strict=True):
            seat.ante = min(ante, most)
            seat.add_to_bet(min(blind, stack - seat.ante))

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
        if self._reads_amounts:
            return self._awaits_a_bet()
        with_amounts = _PhhReplay(self.name, self._fields, self._seat_size, reads_amounts=True)
        try:
            with_amounts._follow_actions()
        except Unreadable:
            return False  # This job needs no amounts, so bad ones do not cost it the hand.
        return with_amounts._awaits_a_bet()

    def _awaits_a_bet(self) -> bool:
        """Whether a seat that is known to have chips left has a bet to answer or a turn to take."""
        with_chips = [
            at
            for at in self._still_in()
            if self._stacks[at].is_finite() and self._stacks[at] - self.seats[at].stake > _ROUNDING
        ]
        highest = max(self.seats[at].bets for at in self._still_in())
        if any(self.seats[at].bets < highest for at in with_chips):
            return True
        return len(with_chips) > 1 and not self._have_acted.issuperset(with_chips)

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
        self.return_uncalled_bet()
        count = len(every_seat)
        paid = self._amounts("winnings", count)
        if not any(paid) and all(stack.is_finite() for stack in self._stacks):
            finishing = self._amounts("finishing_stacks", count)
            stacks = zip(finishing, self._stacks, every_seat, strict=False)
            paid = [after - before + seat.stake for after, before, seat in stacks]
        if not any(paid):  # Winnings of all zeros are what a writer has before it settles a hand.
            return
        self.fees = sum((seat.stake for seat in every_seat), ZERO) - sum(paid)
        if min(paid) < -_ROUNDING or self.fees < -_ROUNDING:
            raise Unreadable("the stakes do not add up to what the hand says was won")
        for seat, amount in zip(every_seat, paid, strict=True):
            seat.winnings = amount

    def _listed(self, key: str, kind: type, least: int = 0) -> list[Any]:
        """A field that is a list of one type, with at least this many values, or else none."""
        values = self._fields.get(key, [])
        is_list = isinstance(values, list) and all(type(value) is kind for value in values)
        if not is_list or 0 < len(values) < least:
            raise Unreadable(f"`{key}` is not as the specification has it")
        return list(values)

    def _amounts(self, key: str, count: int = 0, may_be_unknown: bool = False) -> list[Decimal]:
        """A field that has an amount for each seat. Empty if it is absent."""
        values = self._fields.get(key, [])
        if not isinstance(values, list) or len(values) not in (0, count or len(self.seats)):
            raise Unreadable(f"`{key}` does not have an amount for each player")
        if key == "blinds_or_straddles":  # pokerkit writes a newcomer's blind as a negative one.
            values = [abs(value) if isinstance(value, int | float) else value for value in values]
        return [
            Decimal(value)
            if may_be_unknown and value == float("inf")
            else _amount(value, f"`{key}`")
            for value in values
        ]


def _amount(value: object, what: str) -> Decimal:
    """A float goes by way of its shortest text, so that 0.1 is a tenth."""
    try:
        amount = Decimal(str(value))
        if ZERO <= amount < HIGHEST_AMOUNT:
            return amount
    except InvalidOperation:
        pass
    raise Unreadable(f"{shortened(str(value), 20)!r} is not an amount, in {what}")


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
