"""The `Reader` that each format implements, and what the readers of text share."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import HANDS
from cardrank.errors import Fault, Faults, Notes, option
from cardrank.layout.requests import Request
from cardrank.notation.spans import InvalidText, Spans, byte_set
from cardrank.reading.files.encodings import NOT_VALID
from cardrank.rules.cards import NO_CARD, Ints

_FIRST_NOT_ASCII = 0x80
BLANK = re.compile(r'[\s,;"\ufeff\x1a]*')
"""Matches a line without content, such as a spreadsheet's empty row. 0x1a ends a DOS file."""


class Reader(Protocol):
    """An open input in one format."""

    notes: Notes
    """What was assumed or skipped when the input was opened."""
    header_lines: int = 0
    """How many lines come before the first block."""

    @property
    def column_names(self) -> Sequence[str]:
        """The names in a table's header. Plain lines have none."""
        parser = getattr(self, "parser", None)
        return parser.names if parser else ()

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        """A function that parses each block, on any thread. There is always at least one.

        With a range from `shard_ranges`, only the blocks of that part of the input are given.
        """

    def shard_ranges(self, size: int) -> list[range]:
        """Cut the input into parts of about `size` bytes, which workers can read separately.

        A reader that can only go from start to end gives an empty list.
        """
        return []

    def ends_a_row(self, shard_range: range) -> bool:
        """Whether a part that starts between two rows also ends between two, and not inside one."""
        return True


def text_block(
    batch: Batch, faults: Faults, texts: Spans, lines: Ints | range, line_count: int
) -> Block:
    """A block of parsed rows of text, without those that are only spaces and separators."""
    block = Block(batch, faults, lambda rows: texts.take(rows).as_arrow(), lines, line_count)
    blank = _blank_rows(batch, texts)
    return block.take(np.delete(np.arange(batch.length), blank)) if blank else block


def require_valid(texts: Spans, faults: Faults) -> None:
    """Raise `InvalidText` if a text of a bad row is not UTF-8, which may be why that row is bad."""
    if faults and texts.data.max() >= _FIRST_NOT_ASCII:
        rows = np.sort(np.fromiter(faults, np.intp))
        if (index := texts.take(rows).first_invalid()) is not None:
            raise InvalidText(int(rows[index]))


def invalid_text_block(texts: Spans, lines: Ints | range, row: int) -> Block:
    """The block that stops a job at a row whose text is not UTF-8."""
    return Block.stopping_at(int(lines[row]), texts.text(row, "backslashreplace"), NOT_VALID)


def _blank_rows(batch: Batch, texts: Spans) -> list[int]:
    """The rows whose text is blank. Most are ruled out by having a card, or by their first byte."""
    rows = np.flatnonzero(batch[HANDS][:, 0, 0] == NO_CARD)
    first_bytes = texts.data[texts.starts[rows]]
    is_visible = (first_bytes > ord(" ")) & (first_bytes <= ord("~"))
    suspects = rows[~is_visible | byte_set(b',;"')[first_bytes]]
    return [row for row in suspects.tolist() if BLANK.fullmatch(texts.text(row))]


def with_bid_faults(faults: Faults, bid_faults: Faults, request: Request) -> Faults:
    """Add the faults of bids to those of cards. A row that has both keeps that of its cards."""
    advice = "" if request.game.needs_bid else f" ({option('bid', '')} reads no bids)"
    reasons = {reason: Fault(reason.text + advice, "bid") for reason in set(bid_faults.values())}
    return {row: reasons[reason] for row, reason in bid_faults.items()} | faults
