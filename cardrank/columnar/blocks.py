"""Rows as a reader gives them: a batch, with its faults and the place of each row in the input."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.columns import BOARD, HANDS
from cardrank.errors import Fault, Faults, Notes
from cardrank.rules.cards import Ints
from cardrank.rules.deals import no_cards

if TYPE_CHECKING:
    import pyarrow as pa


class Files(NamedTuple):
    """The file of each of some rows."""

    names: Sequence[str]
    codes: Ints | None = None
    """For each row, an index into `names`. None if there is only one name."""

    @classmethod
    def of(cls, names: "pa.Array") -> "Files":
        """From a dictionary array, such as `as_arrow` gives."""
        from cardrank.columnar.arrow import to_numpy

        return cls(names.dictionary.to_pylist(), to_numpy(names.indices))

    def take(self, rows: Ints) -> "Files":
        return self if self.codes is None else Files(self.names, self.codes[rows])

    def counts(self, row_count: int) -> Counter[str]:
        """How many rows each file has, of `row_count` in all."""
        by_code = [row_count] if self.codes is None else np.bincount(self.codes).tolist()
        counts: Counter[str] = Counter()
        for name, count in zip(self.names, by_code, strict=False):
            counts[name] += count
        return counts

    def as_arrow(self, rows: Ints) -> "pa.Array":
        """The names of the files of some rows."""
        from cardrank.columnar.arrow import encoded

        codes = np.zeros(len(rows), np.int32) if self.codes is None else self.codes[rows]
        return encoded(self.names, codes)


class Block(NamedTuple):
    """Some rows of the input, good and bad. The values in a bad row are arbitrary."""

    batch: Batch
    faults: Faults
    """The rows that could not be parsed. Whether the others are legal is checked later."""
    texts: Callable[[Ints], "pa.Array"]
    """Gives the text of some rows, as the input has them."""
    lines: Ints | range
    """The line on which each row starts, from 1. It counts on from the blocks before."""
    line_count: int = 0
    """What to add to the lines of later blocks. It is 0 if `lines` are their files' own."""
    files: Files = Files([""])
    """The file of each row. A DataFrame has none, and so an empty name."""
    opens_file: bool = False
    """Whether the count of lines starts again here."""
    row_numbers: Ints | None = None
    """Each row's number in the whole input, in a block whose rows were brought together by key."""
    fatal: bool = False
    """Whether the job must stop at this block's one bad row, as what follows may be misread."""
    notes: Notes = {}  # noqa: RUF012
    key_names: tuple[str, ...] = ()
    """What the input calls the columns of the key, which the user may have given by position."""
    total_names: tuple[str, ...] = ()
    """The same for the columns by which rows are totalled."""

    @classmethod
    def stopping_at(cls, line: int, text: str, reason: str) -> "Block":
        """A fatal block, whose only row is the bad one at this line."""
        from cardrank.columnar.arrow import from_strings

        batch = Batch({HANDS: no_cards(1, 1, 1), BOARD: no_cards(1, 0)})
        texts = from_strings([text])
        return cls(batch, {0: Fault(reason)}, lambda _: texts, np.array([line]), line, fatal=True)

    def lines_of(self, rows: Ints) -> Ints:
        return rows + self.lines.start if isinstance(self.lines, range) else self.lines[rows]

    def take(self, rows: Ints) -> "Block":
        """The block with only some of its rows. It still accounts for all of its lines."""
        faults, texts = self.faults, self.texts
        numbered = enumerate(rows.tolist()) if faults else ()
        return self._replace(
            batch=self.batch.take(rows),
            faults={new: faults[old] for new, old in numbered if old in faults},
            texts=lambda some: texts(rows[some]),
            lines=self.lines_of(rows),
            files=self.files.take(rows),
            row_numbers=None if self.row_numbers is None else self.row_numbers[rows],
        )

    def parts(self, edges: Sequence[int]) -> Iterator["Block"]:
        """Cut at `edges`, which run from 0 to the length. Notes and lines are counted once."""
        for start, stop in pairwise(edges):
            part = self.take(np.arange(start, stop))
            if start:
                part = part._replace(opens_file=False, notes={})
            yield part if stop == edges[-1] else part._replace(line_count=0)

    def detached(self) -> "Block":
        """A copy that holds only its own rows, and not the reader's buffer, to send to a worker."""
        rows = np.arange(self.batch.length)
        texts = self.texts(rows)
        return self._replace(batch=self.batch.take(rows), texts=lambda some: take_rows(texts, some))


class PendingBlock(NamedTuple):
    """A block that is still to be parsed, on any thread."""

    read: Callable[[], Block]
    size: int = 0
    """About how many bytes of its file it takes, for the progress bar."""
    is_from_a_pipe: bool = False

    @classmethod
    def of(cls, block: Block, size: int) -> "PendingBlock":
        """For a block that has been parsed already."""
        return cls(lambda: block, size)
