"""What every reader gives back."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.errors import BidFault, Faults, Notes, option
from cardrank.layout.dialects import BLANK
from cardrank.layout.requests import Request
from cardrank.notation.spans import Spans, byte_set
from cardrank.notation.spellings import CardStyle, take_out_ranges
from cardrank.rules.cards import NO_CARD, RANGE, Ints
from cardrank.rules.deals import Deals, no_cards
from cardrank.rules.seating import ParsedCards

if TYPE_CHECKING:
    import pyarrow as pa


class Block(NamedTuple):
    """Consecutive rows of the input, good and bad. The values in a bad row are arbitrary."""

    batch: Batch
    faults: Faults
    """The rows that could not be read. Others may yet turn out not to be legal."""
    texts: Callable[[Ints], "pa.Array"]
    """Gives the text of some rows, as the input has them."""
    lines: Ints | range
    """The physical line of each row, from 1 at the block's start."""
    line_count: int
    notes: Notes = {}  # noqa: RUF012
    fatal: bool = False
    """Whether nothing can be trusted after the block's one bad row."""
    files: "pa.Array | None" = None
    """The file of each row, if the block is not from one file. `lines` are then each file's."""
    rows: Ints | None = None
    """Each row's number in the whole input, in a block whose rows were brought together by key."""

    def lines_of(self, rows: Ints) -> Ints:
        return rows + self.lines.start if isinstance(self.lines, range) else self.lines[rows]

    def parts(self, edges: Sequence[int]) -> Iterator["Block"]:
        """Cut the block at these rows. The first part has the notes, the last the line count."""
        bad = np.sort(np.fromiter(self.faults, np.intp))
        for start, stop in pairwise(edges):
            first_bad, last_bad = np.searchsorted(bad, [start, stop])
            rows = np.arange(start, stop)
            yield Block(
                self.batch.take(slice(start, stop)),
                {row - start: self.faults[row] for row in bad[first_bad:last_bad].tolist()},
                partial(_texts_of, self.texts, rows),
                self.lines_of(rows),
                line_count=self.line_count if stop == edges[-1] else 0,
                notes={} if start else self.notes,
                fatal=self.fatal,
                files=None if self.files is None else self.files[start:stop],
                rows=None if self.rows is None else self.rows[start:stop],
            )

    def detached(self) -> "Block":
        """The same block, ready to be sent to another process."""
        from cardrank.columnar.arrow import from_numpy

        rows = np.arange(self.batch.length)
        texts = self.texts(rows)
        return self._replace(
            batch=self.batch.take(rows), texts=lambda some: texts.take(from_numpy(some))
        )

    @classmethod
    def stopping_at(cls, line: int, text: str, reason: str) -> "Block":
        batch, texts = Batch(hands=no_cards(1, 1, 1), board=no_cards(1, 0)), Spans.of([text])
        return cls(
            batch, {0: reason}, lambda _: texts.as_arrow(), np.array([line]), line, fatal=True
        )

    @classmethod
    def of_lines(
        cls, batch: Batch, faults: Faults, rows: Spans, lines: Ints | range, line_count: int
    ) -> "Block":
        """Rows of text, less any that are only spaces and separators."""
        if (batch["hands"][:, 0, 0] == NO_CARD).any():
            empty = np.flatnonzero(batch["hands"][:, 0, 0] == NO_CARD)
            first_bytes = rows.data[rows.starts[empty]]
            suspects = empty[byte_set(b',;"')[first_bytes] | (first_bytes - np.uint8(33) > 93)]
            if blank := [row for row in suspects.tolist() if BLANK.fullmatch(rows.text(row))]:
                kept = np.delete(np.arange(batch.length), blank)
                faults = {at: faults[row] for at, row in enumerate(kept.tolist()) if row in faults}
                batch, rows, lines = batch.take(kept), rows.take(kept), np.asarray(lines)[kept]
        return cls(batch, faults, lambda these: rows.take(these).as_arrow(), lines, line_count)


def _texts_of(texts: Callable[[Ints], "pa.Array"], rows: Ints, some: Ints) -> "pa.Array":
    return texts(rows[some])


class Reader(Protocol):
    """An open input in one format."""

    notes: Notes
    header_lines: int = 0
    is_history: bool = False
    """Whether its rows are the seats of hand histories, which come in whole deals."""

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        """A function for each block, to run on any thread. There is always at least one."""

    def shard_ranges(self, size: int) -> list[range]:
        """Parts of about `size` bytes that can be read apart. None, if it can only stream."""
        return []

    def ends_a_row(self, shard_range: range) -> bool:
        """Whether an shard_range that starts between two rows also ends between two."""
        return True


def add_ranges(
    ranges: dict[int, list[str]], written: ParsedCards, texts: Spans, style: CardStyle
) -> None:
    """By row, as they are written."""
    for row in (
        np.flatnonzero((written.cards == RANGE).any(axis=1)).tolist() if style.ranges else ()
    ):
        ranges.setdefault(row, []).extend(take_out_ranges(texts.text(row), style)[1])


def as_batch(deals: Deals, ranges: dict[int, list[str]]) -> Batch:
    """A row's `ranges` are those of its seats that hold one, joined by bars."""
    batch = Batch(hands=deals.hands, board=deals.board)
    if ranges:
        from cardrank.columnar.arrow import from_strings

        batch["ranges"] = from_strings("|".join(ranges.get(row, ())) for row in range(batch.length))
    return batch


def with_bid_faults(faults: Faults, in_bids: Faults, request: Request) -> Faults:
    advice = "" if request.game.needs_bid else f" ({option('bid', '')} reads no bids)"
    reasons = {reason: BidFault(reason + advice) for reason in set(in_bids.values())}
    return {row: reasons[reason] for row, reason in in_bids.items()} | faults
