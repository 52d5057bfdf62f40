"""The `Reader` that each format implements, and the `Block` of rows that it gives back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, HANDS
from cardrank.errors import Fault, Faults, Notes, option
from cardrank.layout.dialects import BLANK
from cardrank.layout.requests import Request
from cardrank.notation.spans import Spans, byte_set
from cardrank.rules.cards import NO_CARD, Ints
from cardrank.rules.deals import no_cards

if TYPE_CHECKING:
    import pyarrow as pa


class Files(NamedTuple):
    """The file of each of some rows."""

    names: Sequence[str]
    codes: Ints
    """For each row, an index into `names`."""

    @classmethod
    def of(cls, names: "pa.Array") -> "Files":
        """From a dictionary array, such as `as_arrow` gives."""
        from cardrank.columnar.arrow import to_numpy

        return cls(names.dictionary.to_pylist(), to_numpy(names.indices))

    @classmethod
    def in_turn(cls, names: Sequence[str], rows: Ints) -> "Files":
        """Of so many rows from each file, one file after another."""
        return cls(names, np.repeat(np.arange(len(names), dtype=np.int32), rows))

    def take(self, rows: slice | Ints) -> "Files":
        return Files(self.names, self.codes[rows])

    def counts(self) -> Counter[str]:
        """How many of the rows each file has."""
        counts: Counter[str] = Counter()
        for name, rows in zip(self.names, np.bincount(self.codes).tolist(), strict=False):
            counts[name] += rows
        return counts

    def as_arrow(self) -> "pa.Array":
        from cardrank.columnar.arrow import encoded

        return encoded(self.names, self.codes)


class Block(NamedTuple):
    """Consecutive rows of the input, good and bad. The values in a bad row are arbitrary."""

    batch: Batch
    faults: Faults
    """The rows that could not be parsed. Whether the others are legal is checked later."""
    texts: Callable[[Ints], "pa.Array"]
    """Gives the text of some rows, as the input has them."""
    lines: Ints | range
    """The line on which each row starts, counting from 1 at the start of the block."""
    line_count: int
    """How many lines of the input the block takes, including empty ones."""
    notes: Notes = {}  # noqa: RUF012
    fatal: bool = False
    """Whether the job must stop at this block's one bad row, as what follows may be misread."""
    files: Files | None = None
    """The file of each row, if the block is not from one file. `lines` are then each file's."""
    rows: Ints | None = None
    """Each row's number in the whole input, in a block whose rows were brought together by key."""
    of_other_games: int = 0
    """How many records the reader left out, as they say that they are not of the job's game."""

    def lines_of(self, rows: Ints) -> Ints:
        return rows + self.lines.start if isinstance(self.lines, range) else self.lines[rows]

    def files_of(self, rows: Ints, only_file: str | None) -> Files:
        """The files of some rows. `only_file` is theirs, unless the block names one for each."""
        if self.files is None:
            return Files([only_file or ""], np.zeros(len(rows), np.int32))
        return self.files.take(rows)

    def parts(self, edges: Sequence[int]) -> Iterator["Block"]:
        """Cut the block at these rows. The first part has the notes, the last the line count."""
        bad = np.sort(np.fromiter(self.faults, np.intp))
        for start, stop in pairwise(edges):
            first_bad, last_bad = np.searchsorted(bad, [start, stop])
            rows = np.arange(start, stop)
            yield Block(
                batch=self.batch.take(slice(start, stop)),
                faults={row - start: self.faults[row] for row in bad[first_bad:last_bad].tolist()},
                texts=partial(_texts_of_part, self.texts, rows),
                lines=self.lines_of(rows),
                line_count=self.line_count if stop == edges[-1] else 0,
                notes={} if start else self.notes,
                fatal=self.fatal,
                files=None if self.files is None else self.files.take(slice(start, stop)),
                rows=None if self.rows is None else self.rows[start:stop],
                of_other_games=0 if start else self.of_other_games,
            )

    def selecting(self, rows: Ints, batch: Batch, faults: Faults) -> "Block":
        """Only some rows, which now make up `batch`. `faults` is still by the rows' old indexes."""
        new_indexes = np.full(self.batch.length, -1)
        new_indexes[rows] = np.arange(len(rows))
        return self._replace(
            batch=batch,
            faults={
                int(new_indexes[row]): why for row, why in faults.items() if new_indexes[row] >= 0
            },
            texts=partial(_texts_of_part, self.texts, rows),
            lines=self.lines_of(rows),
            files=self.files and self.files.take(rows),
        )

    def detached(self) -> "Block":
        """A copy that holds only its own rows, and not the reader's buffer, to send to a worker."""
        from cardrank.columnar.arrow import from_numpy

        rows = np.arange(self.batch.length)
        texts = self.texts(rows)
        return self._replace(
            batch=self.batch.take(rows), texts=lambda some: texts.take(from_numpy(some))
        )

    @classmethod
    def stopping_at(cls, line: int, text: str, reason: str) -> "Block":
        """A fatal block, whose only row is the bad one at this line."""
        texts = Spans.of([text])
        return cls(
            batch=Batch({HANDS: no_cards(1, 1, 1), BOARD: no_cards(1, 0)}),
            faults={0: Fault(reason)},
            texts=lambda _: texts.as_arrow(),
            lines=np.array([line]),
            line_count=line,
            fatal=True,
        )

    @classmethod
    def of_lines(
        cls, batch: Batch, faults: Faults, texts: Spans, lines: Ints | range, line_count: int
    ) -> "Block":
        """A block of parsed rows of text, without those that are only spaces and separators."""
        if blank := _blank_rows(batch, texts):
            kept = np.delete(np.arange(batch.length), blank)
            faults = {new: faults[old] for new, old in enumerate(kept.tolist()) if old in faults}
            batch = batch.take(kept)
            texts = texts.take(kept)
            lines = np.asarray(lines)[kept]
        return cls(batch, faults, lambda rows: texts.take(rows).as_arrow(), lines, line_count)


def _blank_rows(batch: Batch, texts: Spans) -> list[int]:
    """The rows whose text is blank. Most are ruled out by having a card, or by their first byte."""
    has_no_cards = batch[HANDS][:, 0, 0] == NO_CARD
    if not has_no_cards.any():
        return []
    rows = np.flatnonzero(has_no_cards)
    first_bytes = texts.data[texts.starts[rows]]
    is_visible = (first_bytes > ord(" ")) & (first_bytes <= ord("~"))
    suspects = rows[~is_visible | byte_set(b',;"')[first_bytes]]
    return [row for row in suspects.tolist() if BLANK.fullmatch(texts.text(row))]


def _texts_of_part(texts: Callable[[Ints], "pa.Array"], part: Ints, rows: Ints) -> "pa.Array":
    """The texts of some `rows` of a part of a block, given the block's rows that make the part."""
    return texts(part[rows])


class Reader(Protocol):
    """An open input in one format."""

    notes: Notes
    """What was assumed or skipped when the input was opened."""
    header_lines: int = 0
    """How many lines come before the first block."""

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


def with_bid_faults(faults: Faults, bid_faults: Faults, request: Request) -> Faults:
    """Add the faults of bids to those of cards. A row that has both keeps that of its cards."""
    advice = "" if request.game.needs_bid else f" ({option('bid', '')} reads no bids)"
    reasons = {reason: Fault(reason.text + advice, "bid") for reason in set(bid_faults.values())}
    return {row: reasons[reason] for row, reason in bid_faults.items()} | faults
