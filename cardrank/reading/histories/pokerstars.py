"""Hand histories in the text of PokerStars. Only seats, folds, cards and streets are read."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from cardrank.notation.spans import Buffer
from cardrank.reading.histories.reader import (
    ENDED_IN_A_FOLD,
    Entry,
    Finish,
    HistoryReader,
    Seat,
    of_another_game,
)
from cardrank.rules.seating import Unreadable

_TITLE = re.compile(r"PokerStars (?:Zoom |Home Game )?(?:Hand|Game) #(\d+):")
_GAME = re.compile(r"(Split |Swap )?(6\+ )?Hold'em|(?:([56]) Card )?Omaha( Hi/Lo)?")
_SEAT = re.compile(r"Seat (\d{1,3}): (.*) \([^()]* in chips[^()]*\).*")
_STREET = re.compile(r"\*\*\* (?:(FIRST|SECOND|THIRD) )?(FLOP|TURN|RIVER) \*\*\*((?: ?\[[^]]*])+)")
_ACTION = re.compile(
    r"(folds|checks)(?: \[[^]]*])?$|(calls|bets|raises) \D{,3}\d|shows \[([^]]*)]"
    r"|posts |mucks hand|doesn't show"
)
_RESULT = re.compile(r"(?: \([^()]*\))* (folded|showed|mucked)(?: \[([^]]*)]|(?! \[))")
_BOARD = re.compile(r"(?:(FIRST|SECOND|THIRD) )?Board \[([^]]*)]")
_SUMMARY = "\n*** SUMMARY ***"
_MORE_OF_A_HAND = re.compile(
    r"\n(?:[^\n]+\n)?[ \t>]*(?:Table '|\*\*\* [A-Z])|\nPokerStars (?:Zoom|Hand|Game)"
)
_SIGNS_OF_A_SHOWDOWN = ("SHOW", ": shows", " showed", " muck")


class StarsReader(HistoryReader):
    def last_hand_start(self, data: Buffer, stop: int) -> int:
        while (stop := data.rfind(b"PokerStars ", 0, stop)) > 0:
            start = stop - 3 if data[stop - 3 : stop] == b"\xef\xbb\xbf" else stop
            if data[start - 1] in b"\r\n" and _TITLE.match(
                data[stop : stop + 80].decode("latin-1")
            ):
                return start
        return 0

    def entries(self, text: str) -> Iterator[Entry]:
        titles = {
            title.start(): title[1]
            for title in _TITLE.finditer(text)
            if _opens_a_hand(text, title.start())
        }
        line = 1
        for start, end in pairwise(sorted({0, *titles, len(text)})):
            # What follows a summary is no part of the hand, but may be one that has lost its title.
            over = text.find(_SUMMARY, start, end) + 1 if start in titles else start
            stray = (
                _MORE_OF_A_HAND.search(text, over, end) if over or not titles.get(start) else None
            )
            if start in titles:
                yield Entry(titles[start], line, text[start : stray.start() if stray else end])
            if stray:
                yield Entry(
                    None,
                    line + text.count("\n", start, stray.start() + 1),
                    text[stray.start() + 1 : end],
                )
            line += text.count("\n", start, end)

    def outcome(self, entry: Entry) -> tuple[str | None, Finish | str]:
        if entry.name is None:
            raise Unreadable("a hand whose title is missing or damaged")
        play, has_summary, summary = entry.text.partition(_SUMMARY)
        if "\nHand cancelled" in play:
            return entry.name, "hands left out, as they were cancelled"
        if not has_summary or "\nTotal pot" not in summary:
            raise Unreadable("the hand is cut off")
        game, size = _game_of(play.partition("\n")[0])
        if game != self.game:
            return entry.name, of_another_game(game)
        if play.count("\n*** HOLE CARDS ***") != 1:
            raise Unreadable("the hand does not deal its hole cards once")
        if not any(sign in entry.text for sign in _SIGNS_OF_A_SHOWDOWN) and "fold" in entry.text:
            return entry.name, ENDED_IN_A_FOLD
        return entry.name, _Replay(play.split("\n")[1:], summary.split("\n"), size).finish()


def _opens_a_hand(text: str, at: int) -> bool:
    """A title may follow a line that was cut off, but not one that is chat."""
    before = text[text.rfind("\n", 0, at) + 1 : at]
    return before in ("", "\ufeff") or (
        'said, "' not in before and text.startswith("Table ", text.find("\n", at) + 1)
    )


def _game_of(title: str) -> tuple[str, int]:
    """Our name for it, and the cards in a seat."""
    # Braces hold the name of a club, and that of a mix of games comes before the game's own.
    title = title.rpartition("}")[2]
    near = max(title.rfind("Hold'em"), title.rfind("Omaha")) - len("Split 6+ ")
    found = [None, *_GAME.finditer(title, near)][-1]
    if not found or found[1]:
        return "games that are not read from this format", 0
    if found[0].endswith("Hold'em"):
        return "short-deck" if found[2] else "holdem", 2
    return "omaha-hi-lo" if found[4] else "omaha", int(found[3] or 4)


class _Replay:
    """One hand, line by line. A name may hold anything, so lines are read from their ends."""

    def __init__(self, lines: list[str], summary: list[str], size: int) -> None:
        self._size, self._street = size, "preflop"
        dealing = next(at for at, line in enumerate(lines) if line.startswith("*** HOLE CARDS ***"))
        seats = [seat for line in lines[:dealing] if (seat := _SEAT.fullmatch(line))]
        self._seats = {seat[2]: int(seat[1]) for seat in seats}
        self._names = {f"Seat {seat[1]}": seat[2] for seat in seats}
        if not len(seats) == len(self._seats) == len(self._names):
            raise Unreadable("a seat or a player is listed twice")
        self._cards: dict[str, list[str]] = {}  # Of each player who took part.
        self._folded: set[str] = set()
        self._summed_up: set[str] = set()
        self._boards: dict[str | None, list[str]] = {}
        self._play(map(str.rstrip, lines))
        for line in summary:
            self._sum_up(line)

    def finish(self) -> Finish | str:
        live = sorted(self._cards.keys() - self._folded, key=self._seats.__getitem__)
        if len(live) < 2:
            if not self._folded:
                raise Unreadable("fewer than two seats take part")
            return ENDED_IN_A_FOLD
        boards = [board for run, board in self._boards.items() if run or len(self._boards) == 1]
        if not boards or any(len(board) != 5 for board in boards):
            raise Unreadable("two seats are in at the end, but the board is not whole")
        if any(not self._cards[name] and name not in self._summed_up for name in live):
            raise Unreadable("a seat neither folds nor shows nor mucks: the hand is cut off")
        seats = [Seat(self._seats[name], name, " ".join(self._cards[name])) for name in live]
        return Finish(seats, list(map(" ".join, boards)), self._street)

    def _play(self, lines: Iterable[str]) -> None:
        street = "preflop"
        for line in lines:
            if " in chips" in line or (line.endswith('"') and ' said, "' in line):
                continue
            # A name may hold a colon, but no action does.
            name, colon, rest = line.rpartition(": ")
            if colon and (action := _ACTION.match(rest)) and not line.startswith("Uncalled bet"):
                passes, wagers, shown = action.groups()
                if shown or name not in self._cards:
                    self._see(name, shown)
                if passes == "folds":
                    self._folded.add(name)
                if passes or wagers:
                    self._street = street
            elif line.startswith("Dealt to ") and line[9:] not in self._seats:
                name, _, cards = line[9:].rpartition(" [")
                self._see(name, cards.rstrip("]"))
            elif dealt := _STREET.fullmatch(line):
                street = dealt[2].lower()
                self._deal(dealt[1], dealt[3].replace("[", " ").replace("]", " ").split())

    def _deal(self, run: str | None, cards: list[str]) -> None:
        before = self._boards.get(run, self._boards.get(None, []))
        if cards[: len(before)] != before:
            raise Unreadable("the board changes from one street to the next")
        self._boards[run] = cards

    def _sum_up(self, line: str) -> None:
        if "Board" in line and (board := _BOARD.match(line)):
            dealt = self._boards.get(board[1], self._boards.get(None, []))
            if not set(board[2].split()) <= set(dealt):
                raise Unreadable("the summary has another board")
        seat, _, rest = line.partition(": ")
        name = self._names.get(seat)
        if name and rest.startswith(name) and (result := _RESULT.match(rest, len(name))):
            self._see(name, result[2])
            self._summed_up.add(name)
            if result[1] == "folded":
                self._folded.add(name)

    def _see(self, name: str, text: str | None) -> None:
        """A player takes part, and perhaps shows cards. Fewer than a whole hand are as none."""
        if name not in self._seats:
            raise Unreadable("a player acts who has no seat")
        known = self._cards.setdefault(name, [])
        if not text:
            return
        cards = text.split()
        if len(cards) > self._size or (known and not set(cards) <= set(known)):
            raise Unreadable(f"the cards of seat {self._seats[name]} do not agree with its hand")
        if len(cards) == self._size and not known:
            known += cards
