"""What the first pass leaves for the summary and for the second pass."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.store import Store
from cardrank.errors import BadRow, HandError, worded_notes
from cardrank.operations.summaries import Summary


class Scan(NamedTuple):
    job: Job
    """The job as it ran. If its rows came in groups, its operation is the grouped one."""
    total: Ledger
    store: Store
    first_bad_rows: list[BadRow]

    def notes(self) -> tuple[str, ...]:
        return worded_notes(self.total.notes, self.job.wording)

    def summary(self, files: Sequence[str] = (), more_notes: Sequence[str] = ()) -> Summary:
        total = self.total
        notes = (*more_notes, *self.notes())
        summary = self.job.operation.summary(total.tally, total.rejected, notes)
        counts = [
            {
                "file": file,
                "rows": total.rows_by_file[file],
                "rejected": total.rejected_by_file[file],
            }
            for file in files
        ]
        return replace(summary, rows=total.rows, files=counts)

    def nothing_scored(self) -> HandError | None:
        """The error of a job that read rows and could score none. An empty input is no error."""
        total = self.total
        if total.rejected == total.rows > 0:
            advice = f"\nevery row of {total.rows:,} is bad, so nothing was scored"
            return HandError.listing(self.first_bad_rows, advice)
        if total.of_other_games and not total.rows:
            return HandError("\n".join(["nothing was scored", *self.notes()]))
        return None
