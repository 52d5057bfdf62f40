"""A job: the question that is asked, and how its input and its bad rows are to be treated."""

import re
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cardrank.engine.store import Budget
from cardrank.errors import UsageError, Wording, as_keyword, option
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.operations.operation import Operation

if TYPE_CHECKING:
    from cardrank.columnar.vocabularies import Vocabularies

Errors = Literal["raise", "coerce"]


class RejectLimit(NamedTuple):
    """How many bad rows a job may go on past: a number, or a percentage of all its rows."""

    given: int | str
    """As the user gave it."""

    @classmethod
    def of(cls, given: object) -> "RejectLimit":
        text = str(given).replace(" ", "")
        is_percentage = re.fullmatch(r"(\d{1,3}(\.\d{1,20})?|\.\d{1,20})%", text, re.ASCII)
        if is_percentage and float(text[:-1]) <= 100:
            return cls(text)
        if re.fullmatch(r"\d{1,20}", text.replace("_", ""), re.ASCII):
            return cls(int(text.replace("_", "")))
        problem = f"is a whole number of rows, or a percentage such as 1%, and not {given!r}"
        raise UsageError(f"{option('max_rejects')} {problem}")

    def most_of(self, rows: int) -> int:
        """The most bad rows that are allowed among so many.

        >>> RejectLimit.of("0.7%").most_of(1000), RejectLimit.of("5").most_of(1000)
        (7, 5)
        """
        if isinstance(self.given, int):
            return self.given
        whole, _, fraction = self.given[:-1].partition(".")
        return rows * int(whole + fraction) // int(100 * 10 ** len(fraction))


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
    max_rejects: RejectLimit | None = None
    budget: Budget = Budget()
    wording: Wording = as_keyword
    vocabularies: "Vocabularies | None" = None
    """Given if repeated text may travel as codes, which only the threads of one process share."""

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
            vocabularies=self.vocabularies,
        )
