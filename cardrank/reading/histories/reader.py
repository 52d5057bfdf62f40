"""Hand histories as blocks of rows. The hands of one block may come from many small files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from cardrank.errors import HandError, Unreadable, option
from cardrank.layout.requests import Request
from cardrank.notation.spans import Spans
from cardrank.reading.blocks import Block, Files, Reader
from cardrank.reading.formats import Format
from cardrank.reading.histories.entries import TOO_LONG, Entry, OtherGame, Wanted
from cardrank.reading.histories.money_rows import MoneyRows
from cardrank.reading.histories.phh_entries import phh_entries
from cardrank.reading.histories.pokerstars_entries import text_entries
from cardrank.reading.histories.replay import LeftOut
from cardrank.reading.histories.showdown_rows import ShowdownRows
from cardrank.reading.streams import Stream

_FIRST_BLOCK = 1 << 15  # Characters. A small first block lets a wrong input fail at once.


def entries_in(text: Stream, file: str, layout: Format) -> Iterator[Entry]:
    return phh_entries(text, file) if layout == "PHH" else text_entries(text, file)


class HistoryReader(Reader):
    """Replays hands, and makes rows of their seats. Each row has its own file and line."""

    is_history = True

    def __init__(self, name: str, entries: Iterator[Entry], request: Request) -> None:
        if not (request.shape.seat_size and request.game.suited):
            needs = f"showdown, equity or players, with a game such as {option('game', 'holdem')}"
            raise HandError(f"{name}: this is a hand history, for {needs}")
        self.notes = {}
        self._entries = entries
        self._request = request
        shape = request.shape
        self._wanted = Wanted(shape.game.name, shape.game_is_assumed, amounts=shape.reads_money)

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        held: list[Entry] = []
        room = min(_FIRST_BLOCK, self._request.block_bytes)
        for entry in self._entries:
            if not entry.replay:
                yield self._replayed(held)
                yield partial(_stopping_at, entry)
                return
            if room <= 0:
                yield self._replayed(held)
                held, room = [], self._request.block_bytes
            held.append(entry)
            room -= len(entry.text)
        yield self._replayed(held)

    def _replayed(self, entries: Sequence[Entry]) -> Callable[[], Block]:
        """A replay is plain Python, which threads only slow down, so it is not left to them."""
        block = self._block(entries)
        return lambda: block

    def _block(self, entries: Sequence[Entry]) -> Block:
        rows = MoneyRows(self._request) if self._wanted.amounts else ShowdownRows(self._request)
        notes, counts = Counter[str](), []
        of_other_games = 0
        for entry in entries:
            assert entry.replay
            try:
                counts.append(rows.add(entry.replay(self._wanted)))
            except LeftOut as reason:
                of_other_games += isinstance(reason, OtherGame)
                notes[str(reason)] += 1
                counts.append(0)
            except Unreadable as error:
                rows.add_bad(str(error), entry.name)
                counts.append(1)

        batch, faults = rows.parsed()
        entry_of = np.repeat(np.arange(len(entries)), np.array(counts, np.intp))
        titles = Spans.of(entry.title for entry in entries)
        return Block(
            batch,
            faults,
            texts=lambda some: titles.take(entry_of[some]).as_arrow(),
            lines=np.array([entry.line for entry in entries], np.intp)[entry_of],
            line_count=0,
            notes=dict(notes),
            of_other_games=of_other_games,
            files=Files([entry.file for entry in entries], entry_of),
        )


def _stopping_at(entry: Entry) -> Block:
    block = Block.stopping_at(entry.line, entry.title[:40], TOO_LONG)
    return block._replace(files=Files([entry.file], np.zeros(1, np.intp)))
