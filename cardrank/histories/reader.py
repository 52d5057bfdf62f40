"""Replays the hands of some files, and gives them as blocks of the table of seats."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import take_rows
from cardrank.columnar.blocks import Block, Files
from cardrank.errors import Fault, Faults, HandError, InputError, Unreadable, option
from cardrank.histories.columns import GAME, starts_hand
from cardrank.histories.entries import Entry
from cardrank.histories.phh.splitting import phh_entries
from cardrank.histories.pokerstars.splitting import text_entries
from cardrank.histories.recognition import label_of
from cardrank.histories.replay import LeftOut, OtherGame, Replay, Seat
from cardrank.histories.seat_table import SeatTable
from cardrank.histories.selection import OF_OTHER_GAME
from cardrank.reading.files.encodings import NOT_VALID, has_invalid_bytes
from cardrank.reading.files.formats import HEAD_BYTES
from cardrank.reading.files.sources import Opener, OpenSource, Source, announce
from cardrank.rules.cards import Ints

_FIRST_BLOCK = 1 << 15  # In characters. A small first block lets a wrong input fail at once.
_BLANK_FILE_BYTES = 1 << 16  # A file that starts with this much white space counts as empty.
_NO_NUMBER = bytes(8)


class Wanted(NamedTuple):
    """What a job needs of the hands, which decides whether one is bad."""

    game: str | None
    """The game that the user named, if any."""
    money: bool
    """Whether the amounts must add up. A showdown can be settled without them."""
    block_bytes: int


class About(NamedTuple):
    """What must be known of every block of hands before any of them can be scored."""

    numbers: Ints
    """By hand, a hash of its site and its number. It is 0 if the hand cannot be known as a copy."""
    games: Ints
    """By hand, its `GAME`."""
    has_bad_hand: bool
    """Whether some hand is sure to be a bad row, whatever the other blocks hold."""
    invalid_name: str | None
    """The error to raise if the job uses names, and one of them is not valid UTF-8."""
    size: int
    """About how many bytes of the input the hands took."""


def read_seats(sources: Sequence[Source], wanted: Wanted) -> Iterator[tuple[Block, About]]:
    """The seats of all the hands in some files. One block may hold the hands of many files."""
    held: list[Entry] = []
    room = min(_FIRST_BLOCK, wanted.block_bytes)
    reported = finished = 0  # The bytes of all blocks so far, and of all finished files.
    announce(sources)
    with Opener() as opener:
        for source in sources:
            with opener.open(source) as opened:
                for entry in _entries(source, opened):
                    if room <= 0:
                        position = finished + min(
                            opened.file.tell() if opened.file else 0, source.size
                        )
                        yield _Replays(held, wanted).as_block(position - reported)
                        held, room, reported = [], wanted.block_bytes, position
                    held.append(entry)
                    room -= len(entry.text)
            finished += source.size
    yield _Replays(held, wanted).as_block(finished - reported)


def _entries(source: Source, opened: OpenSource) -> Iterator[Entry]:
    file_format, text = opened.content
    label = source.label
    if not source.format and file_format == "text":  # It is a pipe that had to wait its turn.
        label = label_of(text.peek(HEAD_BYTES), source.name)
    if label == "PHH":
        return phh_entries(text, source.name)
    if label != "PokerStars" and text.peek(_BLANK_FILE_BYTES).strip(b" \t\r\n" + codecs.BOM_UTF8):
        raise InputError(
            f"{source.name}: this is not a hand history, which is all that players reads; "
            "and histories and tables cannot be one input"
        )
    return text_entries(text, source.name)


class _Replays:
    """Replays some entries. Each becomes a hand of the table, unless it is left out with a note."""

    def __init__(self, entries: Sequence[Entry], wanted: Wanted) -> None:
        self._wanted = wanted
        self._entries: list[Entry] = []
        self._hands: list[Replay] = []
        self._faults: Faults = {}  # By the index of the hand.
        self._notes: Counter[str] = Counter()
        self._invalid_name: str | None = None
        for entry in entries:
            try:
                self._add(entry, entry.replay())
            except LeftOut as reason:
                self._notes[str(reason)] += 1
            except OtherGame as other:
                self._add_other_game(entry, other)
            except Unreadable as error:
                self._add_damaged(entry, str(error))

    def _add(self, entry: Entry, hand: Replay, reason: str | None = None) -> None:
        if reason := reason or (hand.amounts_fault if self._wanted.money else None):
            self._faults[len(self._hands)] = Fault(reason)
            hand.has_site_number = False  # It is a bad row, even if there is a good copy of it.
        if has_invalid_bytes(entry.text):  # They do no harm in a line of chat, for example.
            message = f"{entry.file}, line {entry.line}: {NOT_VALID}"
            if reason:
                raise HandError(message)
            names = [hand.name, hand.site, hand.table, hand.tournament, hand.currency]
            names += [seat.player for seat in hand.seats]
            if has_invalid_bytes("".join(filter(None, names))):
                self._invalid_name = self._invalid_name or message
        self._entries.append(entry)
        self._hands.append(hand)

    def _add_damaged(self, entry: Entry, reason: str) -> None:
        """In the table, a hand that cannot be replayed is one row with nothing but its name."""
        self._add(entry, Replay(entry.name or "", [Seat(-1, None)]), reason)

    def _add_other_game(self, entry: Entry, other: OtherGame) -> None:
        if self._wanted.game in (None, other.game):
            advice = f"{option('game', 'holdem')} reads only the hands of that game"
            reason = f"cardrank cannot replay this hand of {other.called} ({advice})"
            self._add_damaged(entry, reason)
        else:
            self._notes[f"{OF_OTHER_GAME} {other.called}, which cardrank cannot replay"] += 1

    def as_block(self, size: int) -> tuple[Block, About]:
        entries, hands = self._entries, self._hands
        table = SeatTable(hands)
        first_rows = np.flatnonzero(starts_hand(table.batch))
        faults = {int(first_rows[hand]): fault for hand, fault in self._faults.items()}
        titles = arrow.from_strings(entry.text.partition("\n")[0] for entry in entries)
        block = Block(
            table.batch,
            faults | table.card_faults,
            texts=partial(_titles_of_rows, titles, table.hand_of),
            lines=np.array([entry.line for entry in entries], np.intp)[table.hand_of],
            files=Files([entry.file for entry in entries], table.hand_of),
            notes=dict(self._notes),
        )
        numbers = np.frombuffer(b"".join(map(_number_hash, hands)), np.int64)
        named = self._wanted.game
        has_bad_hand = any(not named or hands[at].game in (None, named) for at in self._faults)
        games = table.batch[GAME][first_rows]
        return block, About(numbers, games, has_bad_hand, self._invalid_name, size)


def _titles_of_rows(titles: pa.Array, hand_of: Ints, rows: Ints) -> pa.Array:
    return take_rows(titles, hand_of[rows])


def _number_hash(hand: Replay) -> bytes:
    if not hand.has_site_number:
        return _NO_NUMBER
    name = f"{(hand.site or '').lower()} {hand.name}"
    return blake2b(name.encode(errors="replace"), digest_size=8).digest()
