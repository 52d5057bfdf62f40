"""Hand histories as blocks of a table of seats. The hands of a block may come from many files."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cardrank.columnar.arrow import as_struct, from_strings
from cardrank.columnar.blocks import Block, Files, PendingBlock
from cardrank.columnar.columns import KEY, OTHERS
from cardrank.errors import Fault, Faults, HandError, InputError, Unreadable, option
from cardrank.layout.requests import Request, name_key
from cardrank.reading.files.encodings import NOT_VALID, has_invalid_bytes
from cardrank.reading.files.sources import Opener, OpenSource, Source
from cardrank.reading.histories.copies import find_copies
from cardrank.reading.histories.entries import Entry
from cardrank.reading.histories.phh_entries import phh_entries
from cardrank.reading.histories.pokerstars_entries import text_entries
from cardrank.reading.histories.replay import LeftOut, OtherGame, Replay, Seat
from cardrank.reading.histories.table import SeatTable
from cardrank.reading.seen import Seen
from cardrank.reading.tables.keys import read_keys
from cardrank.rules.cards import Ints

_FIRST_BLOCK = 1 << 15  # Characters. A small first block lets a wrong input fail at once.
_BLANK_FILE_BYTES = 1 << 16  # A file that starts with this much white space counts as empty.
_COPIES = "copies of hands that were saved more than once, and count once"
_DIFFERENT_COPY = "this hand was saved before, with other amounts or another board"


def history_blocks(
    opener: Opener, sources: Sequence[Source], request: Request, seen: Seen
) -> Iterator[PendingBlock]:
    """The seats of all the hands in some files, but for those `seen` before.

    The blocks come ready parsed, since copies must be met in the order of the input. A replay is
    plain Python, so threads would only slow it down.
    """
    if not (request.shape.seat_size and request.game.suited):
        needs = f"showdown, equity or players, with a game such as {option('game', 'holdem')}"
        name = next((source for source in sources if source.is_history), sources[0]).name
        raise HandError(f"{name}: this is a hand history, for {needs}")
    held: list[Entry] = []
    room = min(_FIRST_BLOCK, request.block_bytes)
    reported = finished = 0  # The bytes of all blocks so far, and of all finished files.
    for source in sources:
        with opener.open(source) as opened:
            for entry in _entries(source.name, opened):
                if room <= 0:
                    position = finished + (opened.file.tell() if opened.file else 0)
                    yield PendingBlock.of(_block(held, request, seen), position - reported)
                    held, room, reported = [], request.block_bytes, position
                held.append(entry)
                room -= len(entry.text)
        if source.content is None:  # Otherwise it was read in one go.
            source.require_unchanged()
        finished += source.size
    yield PendingBlock.of(_block(held, request, seen), finished - reported)


def _entries(name: str, opened: OpenSource) -> Iterator[Entry]:
    layout, text = opened.content
    if layout == "PHH":
        return phh_entries(text, name)
    if layout != "PokerStars" and text.peek(_BLANK_FILE_BYTES).strip(b" \t\r\n" + codecs.BOM_UTF8):
        raise InputError(
            f"{name}: this is not a hand history, which is all that players reads; "
            "and histories and tables cannot be one input"
        )
    return text_entries(text, name)


def _block(entries: Sequence[Entry], request: Request, seen: Seen) -> Block:
    """The rows of some hands that the job selects."""
    replays = _Replays(entries)
    for at, hand in replays.hands.items():
        if _uses_invalid_text(entries[at], hand, at in replays.faults, request):
            raise HandError(f"{entries[at].file}, line {entries[at].line}: {NOT_VALID}")
    table = replays.table_without_copies(seen)
    batch = table.batch
    entry_of_row = np.fromiter(replays.hands, np.intp)[table.hand_of]
    first_rows = np.searchsorted(entry_of_row, list(replays.faults)).tolist()
    faults = dict(zip(first_rows, replays.faults.values(), strict=True)) | table.card_faults

    by = request.column_options.key_names
    if request.keeps_others or by:
        batch[OTHERS] = as_struct(table.descriptions())
    if by:
        files = Files([entry.file for entry in entries], entry_of_row)
        columns = dict(zip(batch[OTHERS].type.names, batch[OTHERS].flatten(), strict=True))
        if request.adds_origin:
            columns["file"] = files.as_arrow(np.arange(batch.length))
        batch[KEY], key_faults = _keys(columns, by)
        for row, fault in key_faults.items():
            # A job that needs no amounts forgives a fault in them, but not a missing key.
            if row not in faults or faults[row].kind == "amount":
                faults[row] = fault

    def titles(rows: Ints) -> Any:
        return from_strings(entries[at].text.partition("\n")[0] for at in entry_of_row[rows])

    block = Block(
        batch,
        faults,
        titles,
        lines=np.array([entry.line for entry in entries], np.intp)[entry_of_row],
        files=Files([entry.file for entry in entries], entry_of_row),
        notes=dict(Counter(map(str, replays.left_out))),
        of_other_games=sum(isinstance(reason, OtherGame) for reason in replays.left_out),
    )
    assert request.select, "only a job that selects is given histories"
    return request.select(block)


def _uses_invalid_text(entry: Entry, hand: Replay, is_bad: bool, request: Request) -> bool:
    """Whether bytes that are not UTF-8 may matter to the job. Those in a chat line do not."""
    if entry.text.isascii() or not has_invalid_bytes(entry.text):
        return False
    texts = [hand.name, hand.site, hand.table, hand.tournament, hand.currency]
    texts += [seat.player for seat in hand.seats]
    are_used = request.keeps_others or bool(request.column_options.by)
    return is_bad or (are_used and has_invalid_bytes("".join(filter(None, texts))))


class _Replays:
    """What became of some entries. Hands and faults are by the index of the entry."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self.hands: dict[int, Replay] = {}
        self.faults: Faults = {}
        self.left_out: list[LeftOut] = []
        for at, entry in enumerate(entries):
            try:
                hand = self.hands[at] = entry.replay()
                if hand.amounts_fault:
                    self.faults[at] = Fault(hand.amounts_fault, "amount")
            except LeftOut as reason:
                self.left_out.append(reason.with_traceback(None))
            except OtherGame as other:
                self._mark_damaged(at, Fault(f"cardrank cannot replay {other.called}"))
            except Unreadable as error:
                self._mark_damaged(at, error.fault)

    def table_without_copies(self, seen: Seen) -> SeatTable:
        """Leave out the hands that were `seen` before. A copy that differs stays, as damaged."""
        table = SeatTable(list(self.hands.values()))
        entry_of_hand = list(self.hands)
        copies = find_copies(table, seen)
        for hand, differs in copies.items():
            at = entry_of_hand[hand]
            if differs:
                self._mark_damaged(at, Fault(_DIFFERENT_COPY))
            else:
                del self.hands[at]
                self.faults.pop(at, None)
                self.left_out.append(LeftOut(_COPIES))
        return SeatTable(list(self.hands.values())) if copies else table

    def _mark_damaged(self, at: int, fault: Fault) -> None:
        """In the table, a damaged hand is one row with nothing but its name."""
        self.hands[at] = Replay(self._entries[at].name or "", [Seat(-1, None)])
        self.faults[at] = fault


def _keys(arrays: dict[str, Any], wanted: Sequence[str]) -> tuple[Any, Faults]:
    """The key that the user named, and the faults of the rows that lack one."""
    columns = {name_key(name): name for name in arrays}
    for name in wanted:
        if name_key(name) not in columns:
            listed = ", ".join(columns.values())
            raise HandError(f"a history has no column {name!r}. The columns are: {listed}")
    parts = [arrays[columns[name_key(name)]] for name in wanted]
    return read_keys(parts, ",".join(wanted))
