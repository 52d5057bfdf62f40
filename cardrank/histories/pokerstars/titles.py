"""What the first line of a hand says, in the text layout of PokerStars.

PokerStars Hand #1: Hold'em No Limit ($1/$2 CAD) - 2026/03/01 9:55:00 CET [2026/03/01 3:55:00 ET]
Poker Hand #TM2: Tournament #77, Daily - 20K Hold'em No Limit - Level1(10/20) - 2026/03/01 20:00:00
"""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from cardrank.errors import Unreadable
from cardrank.histories.pokerstars.lines import amount_in
from cardrank.histories.replay import OtherGame

KNOWN_ROOMS = ("PokerStars", "GGPoker")
_HOLDEM = r"(?P<unsupported>Split |Swap )?(?P<short>6\+ |Short ?Deck )?(?:Texas )?Hold ?'?em"
_OMAHA = r"(?:(?P<size>[56]) Card )?(?P<omaha>Omaha|PLO)(?:-?(?P<size_after>[56])\b)?"
_GAME = re.compile(
    rf"{_HOLDEM}|(?P<short_alone>Short ?Deck)|{_OMAHA}(?P<low> Hi/Lo| H/L)?", re.IGNORECASE
)
_OTHER_GAMES = {
    r"stud (?:hi/lo|h/l)": ("stud hi-lo", "stud-hi-lo"),
    r"stud": ("stud", "poker"),
    r"razz": ("razz", "ace-to-five"),
    r"2-7": ("deuce-to-seven draw", "deuce-to-seven"),
    r"badugi": ("badugi", "badugi"),
    r"lowball": ("lowball", None),
    r"draw": ("draw", "poker"),
    **{name: (name, None) for name in ("courchevel", "fusion", "pineapple", "irish", "chinese")},
}
"""The games whose text is not replayed: a pattern for the title, a name, and cardrank's game."""
_AN_AMOUNT = r"([^\s()/\d]*+\d[^\s()/]*+)"
_BLINDS = re.compile(rf"\({_AN_AMOUNT}/{_AN_AMOUNT}(?: ([A-Z]{{3}})\b)?")
_TIME = re.compile(
    r"(\d{4}[/.-]\d\d?[/.-]\d\d?)(?: - |[ T])(\d\d?):(\d\d)(?::(\d\d))?( \(?E[SD]?T\b)?"
)
_LONGEST_ZONE = 16  # Characters between a time and the same time in ET.
_FIRST_DAY = date(1970, 1, 1).toordinal()


class Title(NamedTuple):
    """All but a title's number and time, and so the same from hand to hand."""

    game: str
    seat_sizes: tuple[int, ...]
    big_blind: int | None
    currency_code: str | None
    tournament: str | None


@lru_cache(64)
def site_named(before_number: str) -> str | None:
    """The room, from the words before a hand's number. GGPoker calls itself just Poker."""
    words = re.sub(r"(?i)\b(zoom|home|game|hand)\b", "", before_number).split()
    return "GGPoker" if words == ["Poker"] else " ".join(words) or None


def read_title(after_number: str) -> tuple[Title, int | None]:
    """A title, and its time in seconds from 1970. Of two times, that in ET is taken."""
    times = list(_TIME.finditer(after_number))[-2:]
    if not times:
        if ")" not in after_number:
            raise Unreadable("the title is cut off")
        return _title(after_number), None
    first, last = times[0], times[-1]
    if last.start() - first.end() > _LONGEST_ZONE:  # The earlier one is in a tournament's name.
        first = last
    day, hours, minutes, seconds, _ = (last if last[5] and not first[5] else first).groups("0")
    days = _days_from_1970(day)
    time = days and ((days * 24 + int(hours)) * 60 + int(minutes)) * 60 + int(seconds)
    return _title(after_number[: first.start()]), time


@lru_cache(1024)
def _days_from_1970(day: str) -> int | None:
    try:
        return date(*map(int, re.split("[/.-]", day))).toordinal() - _FIRST_DAY
    except ValueError:
        return None


@lru_cache(1024)
def _title(text: str) -> Title:
    tournament = re.search(r"Tournament #?(\w++)", text)
    # A tournament's name comes before its blinds, and may have a "(2/3)" in it.
    smaller, larger, code = [("", "", ""), *_BLINDS.findall(text)][-1]
    is_fixed_limit = " Limit" in text and not re.search("(No|Pot) Limit", text)
    big_blind = amount_in(smaller if is_fixed_limit else larger)  # Fixed limit names its two bets.
    return Title(*_game_of(text), big_blind, code or None, tournament and tournament[1])


def _game_of(title: str) -> tuple[str, tuple[int, ...]]:
    """Our name for the game that a title names, and how many cards a seat may hold."""
    # Braces hold the name of a club, and the name of a mix of games comes before the game's own.
    title = title.rpartition("}")[2]
    found = [None, *_GAME.finditer(title)][-1]
    if not found:
        for pattern, names in _OTHER_GAMES.items():
            if re.search(pattern, title, re.IGNORECASE):
                raise OtherGame(*names)
        raise Unreadable("the title names no game that cardrank knows")
    if found["unsupported"]:
        raise OtherGame(found[0].lower())
    if not found["omaha"]:
        return "short-deck" if found["short"] or found["short_alone"] else "holdem", (2,)
    size = found["size"] or found["size_after"]
    return "omaha-hi-lo" if found["low"] else "omaha", (int(size),) if size else (4, 5, 6)
