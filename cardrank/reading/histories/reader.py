"""Hand histories as blocks of a table of seats. The hands of a block may come from many files."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from zlib import crc32

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.blocks import Block, Files, PendingBlock
from cardrank.columnar.columns import KEY, OTHERS
from cardrank.errors import Fault, Faults, HandError, InputError, Unreadable, option
from cardrank.layout.names import name_key
from cardrank.layout.requests import Request
from cardrank.notation.spans import Spans
from cardrank.reading.histories.entries import TOO_LONG, Entry
from cardrank.reading.histories.phh_entries import phh_entries
from cardrank.reading.histories.pokerstars_entries import text_entries
from cardrank.reading.histories.replay import ROUNDING, LeftOut, OtherGame, Replay, Seat
from cardrank.reading.histories.table import SeatTable
from cardrank.reading.keys import read_keys
from cardrank.reading.seen import Seen
from cardrank.reading.sources import Opener, OpenSource, Source
from cardrank.seat_table import common_name

_FIRST_BLOCK = 1 << 15  # Characters. A small first block lets a wrong input fail at once.
_BLANK_FILE_BYTES = 1 << 16  # A file that starts with this much white space counts as empty.
_ONLY_HISTORIES = "which is all that players reads; and histories and tables cannot be one input"
_COPIES = "copies of hands that were saved more than once, and count once"
_DIFFERENT_COPY = "this hand was saved before, with other amounts or another board"


class HistoryReader:
    """Replays the hands of some files, and makes rows of their seats."""

    def __init__(
        self, opener: Opener, sources: Sequence[Source], request: Request, seen: Seen | None
    ) -> None:
        """`seen` has the hands that the job has read so far, and gains these."""
        if not (request.shape.seat_size and request.game.suited):
            needs = f"showdown, equity or players, with a game such as {option('game', 'holdem')}"
            name = max(sources, key=lambda source: source.is_history).name
            raise HandError(f"{name}: this is a hand history, for {needs}")
        self._opener = opener
        self._sources = sources
        self._request = request
        self._seen = Seen() if seen is None else seen

    def blocks(self) -> Iterator[PendingBlock]:
        """Each block is made at once, and not on a thread, as copies must be met in order.

        A replay is plain Python, so threads would only slow it down.
        """
        held: list[Entry] = []
        room = min(_FIRST_BLOCK, self._request.block_bytes)
        reported = finished = 0  # The bytes of all blocks so far, and of all finished files.
        for source in self._sources:
            with self._opener.open(source) as opened:
                for entry in _entries(source.name, opened):
                    if room <= 0 or entry.is_too_long:
                        position = finished + (opened.file.tell() if opened.file else 0)
                        yield PendingBlock.of(self._block(held), position - reported)
                        held, room, reported = [], self._request.block_bytes, position
                    if entry.is_too_long:
                        yield PendingBlock.of(_stopping_at(entry), size=0)
                        return
                    held.append(entry)
                    room -= len(entry.text)
            source.require_unchanged()
            finished += source.size
        yield PendingBlock.of(self._block(held), finished - reported)

    def _replay(self, entries: Sequence[Entry]) -> tuple[dict[int, Replay], Faults, list[LeftOut]]:
        """The hands and their faults, by the index of the entry, and why others are left out."""
        hands: dict[int, Replay] = {}
        damage: Faults = {}
        left_out: list[LeftOut] = []
        for at, entry in enumerate(entries):
            assert entry.replay
            try:
                hands[at] = entry.replay()
            except LeftOut as reason:
                left_out.append(reason.with_traceback(None))
            except Unreadable as error:
                hands[at], damage[at] = _stand_in(entry), error.fault
        for at, differs in self._copies(hands):
            if differs:
                hands[at], damage[at] = _stand_in(entries[at]), Fault(_DIFFERENT_COPY)
            else:
                del hands[at]
                left_out.append(LeftOut(_COPIES))
        for at, hand in hands.items():
            if hand.amounts_fault:
                damage[at] = Fault(hand.amounts_fault, "amount")
        return hands, damage, left_out

    def _block(self, entries: Sequence[Entry]) -> Block:
        hands, faults_by_entry, left_out = self._replay(entries)
        table = SeatTable(list(hands.values()))
        batch, card_faults = table.batch()
        entry_of = np.fromiter(hands, np.intp)[table.hand_of]
        first_rows = np.searchsorted(entry_of, list(faults_by_entry)).tolist()
        faults = dict(zip(first_rows, faults_by_entry.values(), strict=True)) | card_faults
        if self._request.column_options.by:
            # A job that needs no amounts forgives a fault in them, but not a missing key.
            for row, fault in self._add_key(batch).items():
                if row not in faults or faults[row].kind == "amount":
                    faults[row] = fault
        titles = Spans.of(entry.title for entry in entries)
        block = Block(
            batch,
            faults,
            texts=lambda some: titles.take(entry_of[some]).as_arrow(),
            lines=np.array([entry.line for entry in entries], np.intp)[entry_of],
            notes=dict(Counter(map(str, left_out))),
            of_other_games=sum(isinstance(reason, OtherGame) for reason in left_out),
            files=Files([entry.file for entry in entries], entry_of),
        )
        assert self._request.select
        return self._request.select(block)

    def _copies(self, hands: dict[int, Replay]) -> list[tuple[int, bool]]:
        """The hands that have been read before, each with whether it differs."""
        numbered = {at: hand for at, hand in hands.items() if hand.has_site_number}
        names = np.frombuffer(b"".join(map(_name_hash, numbered.values())), np.int64)
        contents = np.array(list(map(_content_hash, numbered.values())), np.uint32)
        is_copy, differs = self._seen.add(names, contents)
        return [
            (at, bool(other))
            for at, copy, other in zip(numbered, is_copy, differs, strict=True)
            if copy
        ]

    def _add_key(self, batch: Batch) -> Faults:
        """Add the key that the user named, and return the faults of the rows that lack one."""
        by = self._request.column_options.by
        columns = {name_key(name): name for name in batch[OTHERS].type.names}
        wanted = by[0].split(",") if len(by) == 1 else by
        for name in wanted:
            if name_key(name) not in columns:
                listed = ", ".join(columns.values())
                raise HandError(f"a history has no column {name!r}. The columns are: {listed}")
        batch[KEY], is_empty = read_keys(
            [batch[OTHERS].field(columns[name_key(name)]) for name in wanted]
        )
        fault = Fault(f"the key {','.join(wanted)} is empty, in whole or in part")
        return dict.fromkeys(np.flatnonzero(is_empty).tolist(), fault)


def _entries(name: str, opened: OpenSource) -> Iterator[Entry]:
    layout, text = opened.content
    if layout == "PHH":
        return phh_entries(text, name)
    if layout != "PokerStars" and text.peek(_BLANK_FILE_BYTES).strip(b" \t\r\n" + codecs.BOM_UTF8):
        raise InputError(f"{name}: this is not a hand history, {_ONLY_HISTORIES}")
    return text_entries(text, name)


def _stand_in(entry: Entry) -> Replay:
    """What a damaged hand is in the table: one row, with nothing but its name."""
    return Replay(entry.name or "", [Seat(-1, None)])


def _name_hash(hand: Replay) -> bytes:
    return blake2b(f"{(hand.site or '').lower()} {hand.name}".encode(), digest_size=8).digest()


def _content_hash(hand: Replay) -> int:
    """A hash of the money and the board. Players' names play no part: some rooms invent them."""
    amounts = [(seat.stake // ROUNDING, (seat.winnings or 0) // ROUNDING) for seat in hand.seats]
    words = " ".join([common_name(hand.currency), *sorted(hand.boards[0])]).lower()
    # Python hashes integers, but not text, alike in every process.
    return crc32(words.encode(), hash(tuple(sorted(amounts))) & 0xFFFFFFFF)


def _stopping_at(entry: Entry) -> Block:
    block = Block.stopping_at(entry.line, entry.title[:40], TOO_LONG)
    return block._replace(files=Files([entry.file]))
