"""Reads a column of whole lines, such as `["32T3K 765", "T55J5 684"]`, as a file is read."""

import io
import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.layout.requests import Request
from cardrank.layout.samples import count_cards_in
from cardrank.notation.bids import looks_numeric, split_bid
from cardrank.reading.files.streams import Stream
from cardrank.reading.readers import Reader
from cardrank.reading.text.reader import TextReader
from cardrank.rules.cards import Ints
from cardrank.rules.games import STUD_CARDS


def are_whole_lines(cells: Sequence[str], request: Request) -> bool:
    """Whether some of a column's first cells have a number as well as a hand."""
    if request.row_shape.seat_size or request.style.ids:
        return False
    game = request.game
    most_cards = max(*game.hand_sizes, STUD_CARDS)

    def has_hand_and_number(cell: str) -> bool:
        if count_cards_in(cell, request) in range(1, most_cards + 1):
            return False
        return any(
            any(map(looks_numeric, parts[1:]))
            and any(count_cards_in(part, request) >= game.cards_played for part in parts)
            for parts in (split_bid(cell), re.split("[,;\t]", cell))
        )

    return any(map(has_hand_and_number, cells))


class LinesReader(Reader):
    def __init__(self, column: pa.Array, request: Request) -> None:
        # A null is a bad row, and not a blank line. No cell may make two lines.
        lines = pc.replace_substring_regex(arrow.as_strings(column).fill_null("NA"), "[\r\n]", " ")
        text = "\n".join(lines.to_pylist()).encode()
        shape = request.shape._replace(reads_bids=True)
        request = request._replace(shape=shape, keeps_others=True, may_have_titles=False)
        self._reader = TextReader("the lines", Stream(io.BytesIO(text).read), None, request)
        self._lines: list[Ints] = []
        self.notes = self._reader.notes

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        lines_before = self._reader.header_lines
        for read in self._reader.blocks(None):
            block = read()
            self._lines.append(block.lines_of(np.arange(block.batch.length)) + lines_before)
            lines_before += block.line_count
            yield lambda block=block: block  # type: ignore[misc]

    def positions(self) -> Ints:
        """Where each row stood in the column, from 0. A header or a blank line makes no row."""
        return np.concatenate(self._lines) - 1
