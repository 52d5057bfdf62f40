"""A single spot that is given as texts, for `compare` and `equity_by_hand`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import HANDS
from cardrank.errors import HandError, Unreadable, UsageError, Wording, option, printable, worded
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.layout.samples import Sample
from cardrank.notation.spans import Spans
from cardrank.operations.equity.operation import Equity
from cardrank.operations.odds import Odds
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.cards import NO_CARD, UNKNOWN

if TYPE_CHECKING:
    from cardrank.operations.equity.by_hand import HandEquities


class SpotTexts(NamedTuple):
    hands: Sequence[str]
    """One text for each seat."""
    board: str
    dead: str
    wording: Wording
    """How a message is to write an option."""

    def read(self, operation: Equity | Odds) -> Batch:
        """Read the texts as a table of one legal row, so that they take every spelling."""
        seat_names = tuple(f"hand_{seat}" for seat in range(1, len(self.hands) + 1))
        cells = [*self.hands, self.board, self.dead]
        request = Request(operation.shape, ColumnOptions(seat_names, ("board",), dead=("dead",)))
        names = [*seat_names, "board", "dead"]
        parser = TableParser(Sample(names, [[cell] for cell in cells], request))

        def column(at: int) -> Spans:
            return Spans.of([cells[at]])

        block = parser.read(column, column, Spans.of(["spot"]), lines=range(1, 2), line_count=1)
        if not block.faults and (block.batch[HANDS] == UNKNOWN).any():
            raise UsageError("a seat cannot be unknown here: for one with any cards, write random")
        if not block.faults and block.batch[HANDS].shape[1] > len(self.hands):
            raise UsageError(
                f"give each hand as an argument of its own, and the board with {option('board')}"
            )
        if faults := operation.faults(block.batch, block.faults):
            raise HandError(printable(worded(faults[0].text, self.wording)))
        return block.batch

    def by_hand(self, operation: Equity) -> "HandEquities":
        """The equity of each hand that the first seat may hold."""
        batch = self.read(operation)
        if batch[HANDS][0, 0, 0] == NO_CARD:
            raise HandError("the range is empty")
        try:
            return operation.by_hand(batch)
        except Unreadable as error:
            raise HandError(printable(worded(error.fault.text, self.wording))) from None
