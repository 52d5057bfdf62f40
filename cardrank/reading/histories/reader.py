"""What hand histories of any format come to: a row for each seat that played to the end."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cardrank.columnar import arrow
from cardrank.errors import Faults, HandError, option
from cardrank.layout.names import HISTORY_COLUMNS, HISTORY_KEY
from cardrank.layout.requests import Request
from cardrank.layout.samples import Sample
from cardrank.notation.spans import MARGIN, Buffer, Spans, TextBuffer, decode
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.streams import LONGEST_LINE, Stream, text_buffers
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.games import GAMES, MOST_SEATS
from cardrank.rules.seating import Unreadable

ENDED_IN_A_FOLD = "hands left out, as they ended in a fold"


class Seat(NamedTuple):
    number: int
    player: str | None
    cards: str
    """Empty if they were not all seen."""


class Finish(NamedTuple):
    seats: Sequence[Seat]
    boards: Sequence[str]
    """One for each run."""
    street: str | None


class Entry(NamedTuple):
    """One hand's text, and its first line within the text_buffer."""

    name: str | None
    line: int
    text: str


def of_another_game(game: str) -> str:
    advice = f" ({option('game', game)} reads them)" if game in GAMES else ""
    return f"hands left out, as they are of {game}{advice}"


class HistoryReader(Reader):
    """A format says where hands begin, and what each came to."""

    is_history = True

    def __init__(self, name: str, stream: Stream, request: Request) -> None:
        if not (request.shape.seat_size and request.game.suited):
            needs = f"showdown or equity, with a game such as {option('game', 'holdem')}"
            raise HandError(f"{name}: this is a hand history, for {needs}")
        self.name, self.game, self.notes = name, request.game.name, {}
        self._stream, self._has_own_keys = stream, not request.column_options.by
        named = request.column_options._replace(
            hand=("hand",),
            board=("board",),
            by=request.column_options.by or HISTORY_KEY,
            notation="text",
        )
        self._grid = TableParser(
            Sample(
                HISTORY_COLUMNS,
                [[]] * len(HISTORY_COLUMNS),
                request._replace(column_options=named),
                name,
            ),
            watches=False,
        )

    def last_hand_start(self, data: Buffer, stop: int) -> int:
        raise NotImplementedError

    def entries(self, text: str) -> Iterator[Entry]:
        raise NotImplementedError

    def outcome(self, entry: Entry) -> tuple[str | None, Finish | str]:
        """The hand's name; and its showdown, or a note on why it has none. Damage is Unreadable."""
        raise NotImplementedError

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        size = self._grid.request.block_bytes
        found = text_buffers(self._stream, size, size, self.last_hand_start)
        yield partial(self._block, next(found, TextBuffer.of(b"")))
        for text_buffer in found:
            yield partial(self._block, text_buffer)

    def _block(self, text_buffer: TextBuffer) -> Block:
        text = decode(text_buffer.buffer[MARGIN : text_buffer.end])
        text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        rows: list[tuple[Any, ...]] = []
        notes, faults, deal = Counter[str](), Faults(), 0
        for entry in self.entries(text):
            title = entry.text.lstrip("\ufeff").partition("\n")[0]
            if len(entry.text) > LONGEST_LINE - MARGIN:
                return Block.stopping_at(
                    entry.line,
                    title[:40],
                    f"a hand is longer than the limit of {LONGEST_LINE >> 20} MiB",
                )
            try:
                name, outcome = self.outcome(entry)
            except Unreadable as error:
                faults[len(rows)] = str(error)
                name, outcome = entry.name, Finish([Seat(0, None, "")], [""], None)
            if isinstance(outcome, str) or (
                len(outcome.seats) > 1 and not any(seat.cards for seat in outcome.seats)
            ):
                notes[
                    outcome
                    if isinstance(outcome, str)
                    else "hands left out, as no cards were shown"
                ] += 1
                continue
            keeps_numbers = all(1 <= seat.number <= MOST_SEATS for seat in outcome.seats)
            for run, board in enumerate(outcome.boards, 1):
                for at, (number, player, cards) in enumerate(outcome.seats):
                    place = number - 1 if keeps_numbers else at
                    rows.append(
                        (
                            name,
                            run,
                            number,
                            player,
                            cards,
                            board,
                            outcome.street,
                            deal,
                            place,
                            entry.line,
                            title,
                        )
                    )
                deal += 1
        return self._table(rows, faults, text.count("\n"))._replace(notes=dict(notes))

    def _table(self, rows: list[tuple[Any, ...]], faults: Faults, line_count: int) -> Block:
        *values, deals, places, lines, titles = list(zip(*rows, strict=True)) or [()] * (
            len(HISTORY_COLUMNS) + 4
        )
        columns = [
            arrow.from_numpy(numbers := np.array(each, np.int64), numbers > 0)
            if name in ("run", "seat")
            else arrow.texts_or_nulls(each)
            for name, each in zip(HISTORY_COLUMNS, values, strict=True)
        ]
        block = self._grid.read_arrow(dict(enumerate(columns)))
        batch, texts = block.batch, Spans.of(titles)
        if self._has_own_keys:  # A hand is whole in one block, and its name need not be unique.
            batch = batch.adding(
                key=None,
                group=np.array(deals, np.intp),
                seat=np.array(places, np.intp),
            )
        return Block(
            batch,
            block.faults | faults,
            lambda some: texts.take(some).as_arrow(),
            np.array(lines, np.intp),
            line_count,
        )
