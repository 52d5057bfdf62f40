"""A ledger holds the counts, schema, results and bad rows of some blocks. Two ledgers add up."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from cardrank.columnar.batches import Batch
from cardrank.columnar.blocks import Block, Files
from cardrank.columnar.columns import BID, FILE, LINE, ROW
from cardrank.columnar.schema import Schema
from cardrank.engine.store import SortedRun
from cardrank.errors import HandError, InputError, Notes, option

_MOST_SPARE_COLUMNS = 256


class Ledger:
    """What became of some consecutive rows of the input. Any thread or worker can make one.

    Its row and line numbers count from its own first row, as its maker cannot know what came
    before. Adding it to the ledger before it shifts them.
    """

    def __init__(self) -> None:
        self.opens_file = False
        self.size = 0
        """About how many bytes of the input the rows took."""
        self.rows = 0
        self.lines = 0
        self.rejected = 0
        self.rows_by_file: Counter[str] = Counter()
        self.rejected_by_file: Counter[str] = Counter()
        self.has_final_numbers = False
        """Whether its row and line numbers count from the start of the input already."""
        self.fatal = False
        """Whether the last row in `bad` is damage, such as an open quote, that stops the job."""
        self.notes: Notes = {}
        self.key_names: tuple[str, ...] = ()
        self.total_names: tuple[str, ...] = ()
        self.for_totals: list[Any] = []
        """What totals by key need of each block, until it is moved to a spool."""
        self.tally: Any = None
        """The operation's sums over the good rows, from which it makes the job's summary."""
        self.schema = Schema.of()
        """The columns of the evaluated rows."""
        self._most_columns = 0  # The other columns of the widest block.
        self.runs: list[SortedRun] = []
        """The evaluated rows, as sorted batches, until they are moved to a store."""
        self.bad: list[Batch] = []
        """The origins of the bad rows that have yet to be reported."""

    @classmethod
    def of_block(cls, block: Block, size: int) -> "Ledger":
        """A ledger that has counted a block's rows and lines, and done nothing else with them."""
        ledger = cls()
        ledger.opens_file = block.opens_file
        ledger.size = size
        ledger.rows = block.batch.length
        ledger.rows_by_file = block.files.counts(ledger.rows)
        ledger.lines = block.line_count
        ledger.has_final_numbers = block.row_numbers is not None
        ledger.fatal = block.fatal
        ledger.notes = dict(block.notes)
        ledger.key_names, ledger.total_names = block.key_names, block.total_names
        return ledger

    def reject(self, bad: Batch) -> None:
        """Count the block's bad rows, and hold them until they are reported."""
        self.rejected = bad.length
        self.rejected_by_file = Files.of(bad[FILE]).counts(self.rejected)
        self.bad = [bad]

    def keep(self, rows: Batch) -> None:
        """Hold sorted rows for a store."""
        self.schema = Schema.of(rows)
        self._most_columns = self.schema.carried_columns
        self.runs = [SortedRun(rows, rows.length, rows.nbytes)]

    def add_notes(self, notes: Notes) -> None:
        for note, count in notes.items():
            self.notes[note] = self.notes.get(note, 0) + count

    def add(self, later: "Ledger", merge: Callable[[Any, Any], Any]) -> None:
        """Take in the ledger of the rows that come next. `merge` joins two tallies."""
        if later.opens_file:
            self.lines = 0
        rows, lines = (0, 0) if later.has_final_numbers else (self.rows, self.lines)
        self.bad += [
            bad.adding({ROW: bad[ROW] + rows, LINE: bad[LINE] + lines}) for bad in later.bad
        ]
        self.fatal = later.fatal
        if later.fatal:
            return
        self._add_schema_and_tally(later, merge)
        self._most_columns = max(self._most_columns, later._most_columns)
        self._require_similar_columns(later)
        self.add_notes(later.notes)
        self.key_names = self.key_names or later.key_names
        self.total_names = self.total_names or later.total_names
        self.for_totals += later.for_totals
        self.runs += [run.shifted(rows, lines) for run in later.runs]
        self.rows += later.rows
        self.lines += later.lines
        self.size += later.size
        self.rejected += later.rejected
        self.rows_by_file.update(later.rows_by_file)
        self.rejected_by_file.update(later.rejected_by_file)

    def _require_similar_columns(self, later: "Ledger") -> None:
        """Every row gets every column, so files that each bring their own cost quadratic time."""
        if (
            self._most_columns
            and self.schema.carried_columns > self._most_columns + _MOST_SPARE_COLUMNS
        ):
            raise InputError(
                f"with {next(reversed(later.rows_by_file), 'more files')}, the inputs have "
                f"{self.schema.carried_columns:,} different other columns, which is past the limit "
                f"of {_MOST_SPARE_COLUMNS} more than the widest input has: "
                f"join them with {option('rename')}"
            )

    def _add_schema_and_tally(self, later: "Ledger", merge: Callable[[Any, Any], Any]) -> None:
        """Merge the schemas and the tallies. Inputs with rows must agree on whether there are bids.

        An input that is only a header adds just its own extra columns, which are the Arrow ones.
        """
        if not self.rows:
            self.schema = self.schema.arrow_columns().merged(later.schema)
            self.tally = later.tally
        elif not later.rows:
            self.schema = self.schema.merged(later.schema.arrow_columns())
        elif self.schema.has(BID) != later.schema.has(BID):
            these, those = ("no bids", "bids") if self.schema.has(BID) else ("bids", "none")
            file = next(file for file, rows in later.rows_by_file.items() if rows)
            raise HandError(f"{file} has {these}, but the rows before it have {those}")
        else:
            self.schema = self.schema.merged(later.schema)
            self.tally = merge(self.tally, later.tally)
