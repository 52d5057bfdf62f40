"""Hand histories as blocks of a table of seats. The hands of a block may come from many files."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from cardrank.columnar.arrow import as_struct, from_strings
from cardrank.columnar.batches import Batch
from cardrank.columnar.blocks import Block, Files, PendingBlock
from cardrank.columnar.columns import KEY, OTHERS
from cardrank.errors import Fault, Faults, HandError, InputError, Unreadable, option
from cardrank.layout.names import name_key
from cardrank.layout.requests import Request
from cardrank.reading.histories.copies import find_copies
from cardrank.reading.histories.entries import Entry
from cardrank.reading.histories.phh_entries import phh_entries
from cardrank.reading.histories.pokerstars_entries import text_entries
from cardrank.reading.histories.replay import LeftOut, OtherGame, Replay, Seat
from cardrank.reading.histories.table import SeatTable
from cardrank.reading.keys import read_keys
from cardrank.reading.seen import Seen
from cardrank.reading.sources import Opener, OpenSource, Source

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
                    if room <= 0:
                        position = finished + (opened.file.tell() if opened.file else 0)
                        yield PendingBlock.of(self._block(held), position - reported)
                        held, room, reported = [], self._request.block_bytes, position
                    held.append(entry)
                    room -= len(entry.text)
            source.require_unchanged()
            finished += source.size
        yield PendingBlock.of(self._block(held), finished - reported)

    def _block(self, entries: Sequence[Entry]) -> Block:
        hands, damage, left_out = _replayed(entries)
        table = SeatTable(list(hands.values()))
        if copies := find_copies(table, self._seen):
            places = list(hands)
            for index, differs in copies.items():
                at = places[index]
                if differs:
                    hands[at], damage[at] = _stand_in(entries[at]), Fault(_DIFFERENT_COPY)
                else:
                    del hands[at]
                    damage.pop(at, None)
                    left_out.append(LeftOut(_COPIES))
            table = SeatTable(list(hands.values()))

        batch, entry_of = table.batch, np.fromiter(hands, np.intp)[table.hand_of]
        first_rows = np.searchsorted(entry_of, list(damage)).tolist()
        faults = dict(zip(first_rows, damage.values(), strict=True)) | table.card_faults
        if self._request.keeps_others or self._request.column_options.by:
            batch[OTHERS] = as_struct(table.descriptions())
        if self._request.column_options.by:
            # A job that needs no amounts forgives a fault in them, but not a missing key.
            for row, fault in self._add_key(batch).items():
                if row not in faults or faults[row].kind == "amount":
                    faults[row] = fault
        block = Block(
            batch,
            faults,
            texts=lambda rows: from_strings(
                entries[at].text.partition("\n")[0] for at in entry_of[rows]
            ),
            lines=np.array([entry.line for entry in entries], np.intp)[entry_of],
            notes=dict(Counter(map(str, left_out))),
            of_other_games=sum(isinstance(reason, OtherGame) for reason in left_out),
            files=Files([entry.file for entry in entries], entry_of),
        )
        assert self._request.select
        return self._request.select(block)

    def _add_key(self, batch: Batch) -> Faults:
        """Add the key that the user named, and return the faults of the rows that lack one."""
        by = self._request.column_options.by
        columns = {name_key(name): name for name in batch[OTHERS].type.names}
        wanted = by[0].split(",") if len(by) == 1 else by
        for name in wanted:
            if name_key(name) not in columns:
                listed = ", ".join(columns.values())
                raise HandError(f"a history has no column {name!r}. The columns are: {listed}")
        parts = [batch[OTHERS].field(columns[name_key(name)]) for name in wanted]
        batch[KEY], faults = read_keys(parts, ",".join(wanted))
        return faults


def _entries(name: str, opened: OpenSource) -> Iterator[Entry]:
    layout, text = opened.content
    if layout == "PHH":
        return phh_entries(text, name)
    if layout != "PokerStars" and text.peek(_BLANK_FILE_BYTES).strip(b" \t\r\n" + codecs.BOM_UTF8):
        raise InputError(f"{name}: this is not a hand history, {_ONLY_HISTORIES}")
    return text_entries(text, name)


def _replayed(entries: Sequence[Entry]) -> tuple[dict[int, Replay], Faults, list[LeftOut]]:
    """The hands and their faults, by the index of the entry, and why others are left out."""
    hands: dict[int, Replay] = {}
    damage: Faults = {}
    left_out: list[LeftOut] = []
    for at, entry in enumerate(entries):
        try:
            hands[at] = hand = entry.replay()
            if hand.amounts_fault:
                damage[at] = Fault(hand.amounts_fault, "amount")
        except LeftOut as reason:
            left_out.append(reason.with_traceback(None))
        except Unreadable as error:
            hands[at], damage[at] = _stand_in(entry), error.fault
    return hands, damage, left_out


def _stand_in(entry: Entry) -> Replay:
    """What a damaged hand is in the table: one row, with nothing but its name."""
    return Replay(entry.name or "", [Seat(-1, None)])
