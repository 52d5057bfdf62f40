"""A job: the question that is asked, and how its input and its bad rows are to be treated."""

from typing import Any, Literal, NamedTuple

from cardrank.engine.store import Budget
from cardrank.errors import Wording, as_keyword
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.operations.operation import Operation

Errors = Literal["raise", "coerce"]


class Job(NamedTuple):
    operation: Operation[Any]
    column_options: ColumnOptions
    errors: Errors | Literal["reject"] = "raise"
    """A bad row stops the job, or stays in the result with nulls, or is set aside."""
    keeps_rows: bool = True
    """Whether evaluated rows are stored for a second pass. A summary alone needs only tallies."""
    keeps_others: bool = False
    """Whether the input's other columns travel with the rows."""
    adds_origin: bool = False
    """Whether each row of the result names its file and line."""
    budget: Budget = Budget()
    wording: Wording = as_keyword

    @property
    def request(self) -> Request:
        """What the job asks of a reader."""
        return Request(
            self.operation.shape,
            self.column_options,
            keeps_others=self.keeps_others,
            block_bytes=self.budget.block_bytes,
            adds_origin=self.adds_origin,
            whole_rows=self.errors != "raise",
        )
