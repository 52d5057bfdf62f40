"""Hand histories in PHH: a TOML document a hand or, in a .phhs file, a table a hand."""

import re
import tomllib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from cardrank.errors import shortened
from cardrank.notation.spans import Buffer
from cardrank.reading.histories.reader import (
    ENDED_IN_A_FOLD,
    Entry,
    Finish,
    HistoryReader,
    Seat,
    of_another_game,
)
from cardrank.rules.games import STREETS
from cardrank.rules.seating import Unreadable

# Our game, and the cards that a seat ends with.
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
_HEADING = re.compile(
    r"""^\ufeff?[ \t]*\[ *["']?(?!_)([\w #-]+?)["']? *\][ \t]*(?:#.*)?$""", re.MULTILINE
)
_CARDS = re.compile(r"(?:[2-9TJQKA?][cdhs?])+")
_UNKNOWN = "??"
_LEAST_SITE_NUMBER = 100_000  # A smaller `hand` counts within an event, and repeats across files.


class PhhReader(HistoryReader):
    def last_hand_start(self, data: Buffer, stop: int) -> int:
        end = stop
        while (stop := data.rfind(b"\n[", 0, stop)) > 0:
            if _HEADING.match(
                data[stop + 1 : min(stop + 80, end)].partition(b"\n")[0].strip().decode("latin-1")
            ):
                return stop + 1
        return 0

    def entries(self, text: str) -> Iterator[Entry]:
        headings, line = {heading.start(): heading[1] for heading in _HEADING.finditer(text)}, 1
        for start, end in pairwise(sorted({0, *headings, len(text)})):
            if start in headings or re.search(r"^\ufeff?\s*[^#\s\ufeff]", text[:end], re.MULTILINE):
                yield Entry(f"{self.name}#{headings.get(start, 1)}", line, text[start:end])
            line += text.count("\n", start, end)

    def outcome(self, entry: Entry) -> tuple[str | None, Finish | str]:
        try:
            fields = tomllib.loads(_HEADING.sub("", entry.text, count=1).lstrip("\ufeff"))
        except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
            raise Unreadable(
                f"the hand is not TOML ({error})".replace("at line", "at its line")
            ) from None
        number, variant = str(fields.get("hand", "")), fields.get("variant")
        is_the_sites = number and not (number.isdecimal() and int(number[:20]) < _LEAST_SITE_NUMBER)
        name = number if is_the_sites else entry.name
        if not isinstance(variant, str):
            raise Unreadable("the hand has no variant")
        game, size = _VARIANTS.get(variant, ("games that cardrank cannot rank", 0))
        return name, _replay(fields, size) if game == self.game else of_another_game(game)


def _replay(fields: dict[str, Any], size: int) -> Finish | str:
    hands: dict[int, list[str]] = {}
    board: list[str] = []
    folded, seen, shown = set(), 0, set()
    for action in _listed(fields, "actions", str):
        match action.partition("#")[0].split():
            case []:
                pass
            case ["d", "db", cards]:
                board += _cards(cards)
            case ["d", "dh", player, cards]:
                hands.setdefault(_player(player), []).extend(_cards(cards))
            case [player, "f" | "cc" | "pb" | "cbr" as verb, *_] if _player(player) in hands:
                seen = len(board)
                folded |= {_player(player)} if verb == "f" else set()
            case [player, "sd", *cards] if _player(player) in hands:
                _discard(hands[_player(player)], _cards("".join(cards)))
            case [player, "sm", *cards] if _player(player) in hands:
                _show(hands[_player(player)], [] if cards == ["-"] else _cards("".join(cards)))
                shown.add(_player(player))
            case _:
                raise Unreadable(f"{shortened(action, 30)!r} is not an action of this hand")

    live = sorted(hands.keys() - folded)
    if len(live) < 2 and folded:
        return ENDED_IN_A_FOLD
    has_board = size < 5
    boards = _runs(board, seen) if has_board else [board]
    if not (shown >= set(live) and boards and len(live) > 1) or any(
        len(hands[at]) < size for at in live
    ):
        raise Unreadable("the hand is cut off")
    numbers, names = (
        _listed(fields, key, kind, max(hands)) for key, kind in (("seats", int), ("players", str))
    )
    seats = [
        Seat(
            numbers[at - 1] if numbers else at,
            (names and names[at - 1]) or None,
            "" if _UNKNOWN in hands[at] else " ".join(hands[at]),
        )
        for at in live
    ]
    if len({seat.number for seat in seats}) < len(seats) or not all(
        0 < seat.number < 1000 for seat in seats
    ):
        raise Unreadable("the seats are not numbered apart, from 1")
    street = next((name for name, cards in STREETS.items() if cards == seen and has_board), None)
    return Finish(seats, list(map(" ".join, boards)), street)


def _runs(board: list[str], seen: int) -> list[list[str]]:
    """After an all-in, the rest of the board may be dealt more than once."""
    if len(board) == 5:
        return [board]
    if seen >= 5 or len(board) < 5 or (len(board) - seen) % (5 - seen):
        return []
    return [board[:seen] + board[at : at + 5 - seen] for at in range(seen, len(board), 5 - seen)]


def _listed(fields: dict[str, Any], key: str, kind: type, least: int = 0) -> list[Any]:
    values = fields.get(key, [])
    if (
        not isinstance(values, list)
        or 0 < len(values) < least
        or any(type(each) is not kind for each in values)
    ):
        raise Unreadable(f"`{key}` is not as the specification has it")
    return values


def _player(word: str) -> int:
    if not re.fullmatch("p[1-9][0-9]?", word):
        raise Unreadable(f"{shortened(word, 20)!r} is not a player")
    return int(word[1:])


def _cards(text: str) -> list[str]:
    if text and not _CARDS.fullmatch(text):
        raise Unreadable(f"{shortened(text, 20)} is not cards")
    return [_UNKNOWN if "?" in card else card for card in re.findall("..", text)]


def _discard(hand: list[str], cards: list[str]) -> None:
    for card in cards:
        if card not in hand and _UNKNOWN not in hand:
            raise Unreadable(f"a seat has {card} without being dealt it")
        hand.remove(card if card in hand else _UNKNOWN)


def _show(hand: list[str], cards: list[str]) -> None:
    """A card that is shown takes the place of one that was unknown."""
    new = [card for card in cards if card != _UNKNOWN and card not in hand]
    _discard(hand, new)
    hand += new
