"""What the engine, the API and the command line know of any question that cardrank answers."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from cardrank.columnar.batches import Batch, Ordering
from cardrank.columnar.columns import BID, BOARD, DEAD, TOTALS_KEY
from cardrank.columnar.result_fields import Field
from cardrank.columnar.schema import Schema
from cardrank.errors import Faults, Notes, counted_notes
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Cards, Ints
from cardrank.rules.deals import board_on, count_cards
from cardrank.rules.games import STREETS, Game
from cardrank.rules.legality import find_faults
from cardrank.rules.row_shape import RowShape

if TYPE_CHECKING:
    from cardrank.operations.totals import Totals

Tally = TypeVar("Tally")


Values = dict[str, Any]
"""The array of each field, by its name."""
Finisher = Callable[[Batch], Values]


class Evaluation(NamedTuple):
    """What an operation makes of one batch."""

    good: Batch
    """The good rows, with the columns that the operation adds."""
    faults: Faults
    tally: Any
    notes: Notes
    for_totals: Any = None
    """What `Operation.for_totals` gives, if the rows have a key for totals."""


class Operation(Ordering, Generic[Tally]):
    """A question about rows of cards. It never changes once made, and it can be pickled.

    The first pass calls `process` on each block of the input, on any thread or worker, and `merge`s
    the tallies in input order. A tally is whatever the summary needs to know of some rows. If rows
    are to be written, the second pass gives each chunk of the result to one of its `finishers`.
    As an `Ordering`, it gives the order of the result, which by default is that of the input.
    """

    shape: RowShape
    """What a legal row looks like."""
    is_expensive = False
    """Whether a row may take far longer than reading it, so that blocks are cut by `cost`."""
    lists_rows = False
    """Whether its result is so short that a summary lists it, if it has no file to go to."""

    shuffles_rows = False
    """Whether its result is sorted by strength, and so the other columns are in no order."""
    has_totals = False
    """Whether it can total its rows by a key."""
    pot = 1
    """The amount that stands for a whole pot, in `shares_of_pots` and in totals."""

    # The first pass.

    def cost(self, batch: Batch) -> Ints:
        """The work of each row, good or bad, in evaluations of a seven-card hand or their like.

        A block is cut only just before a row that costs something.
        """
        return np.ones(batch.length, np.int64)

    def process(self, batch: Batch, unreadable: Faults, keeps_rows: bool) -> Evaluation:
        """Check, evaluate and tally a batch. Rows that are kept come in the result's order."""
        faults = self.faults(batch, unreadable)
        good = self.evaluate(batch.without_rows(list(faults)))
        if keeps_rows:
            good = self.sort(good)  # This comes first, as it may spare the tally a sort.
        for_totals = self.for_totals(good) if self.has_totals and TOTALS_KEY in good else None
        return Evaluation(good, faults, self.tally(good), self.notes(good), for_totals)

    def faults(self, batch: Batch, unreadable: Faults) -> Faults:
        """One reason for each bad row: its first fault, reading from the left."""
        before_the_bid = {row: why for row, why in unreadable.items() if why.kind != "bid"}
        return unreadable | self.check(batch) | before_the_bid  # Of several, the last one stays.

    def check(self, batch: Batch) -> Faults:
        """Find the rows that were read well, but are not legal."""
        return find_faults(batch.deals, self.shape)

    def board_in_play(self, batch: Batch) -> Cards:
        """The part of each row's board that the answer is about."""
        return board_on(self.shape.street, batch[BOARD])

    def evaluate(self, batch: Batch) -> Batch:
        """Add what can be known of legal rows on their own."""
        raise NotImplementedError

    def notes(self, evaluated: Batch) -> Notes:
        """What the user should be told about these rows. Counts are added up over the job."""
        if not (street := self.shape.street):
            return {}
        short = np.count_nonzero(count_cards(evaluated[BOARD]) < STREETS[street])
        note = f"boards that stop before the {street}, and are taken as they stand"
        return counted_notes({note: short})

    def tally(self, evaluated: Batch) -> Tally:
        raise NotImplementedError

    def merge(self, earlier: Tally, later: Tally) -> Tally:
        raise NotImplementedError

    def summary(self, total: Tally) -> Summary:
        raise NotImplementedError

    # Totals by key.

    def for_totals(self, evaluated: Batch) -> Any:
        """What must be kept of some rows until all the input is read. It has `nbytes`."""
        raise NotImplementedError

    def subtotals(self, total: Tally, kept: Iterator[Any]) -> Iterator[Callable[[], "Totals"]]:
        """For each thing that `for_totals` gave, in input order, a function that totals it."""
        return (partial(copy, each) for each in kept)

    def shares_of_pots(self, evaluated: Batch) -> Ints:
        """By row and seat, what the seat takes or can expect to take, where a whole is `pot`."""
        raise NotImplementedError

    # The second pass.

    def top(self) -> tuple[int, Ordering] | None:
        """If the result has only the last rows of some order: how many, and that order."""
        return None

    def listing_order(self, finished: Values) -> Ints:
        """The order in which a summary lists the `top` rows."""
        raise NotImplementedError

    def finishers(
        self, total: Tally, starts: Iterator[int], tallies: Iterator[Tally]
    ) -> Iterator[Finisher]:
        """A function that finishes each chunk. Override this if a chunk depends on the others.

        `starts` has the number of rows before each chunk. `tallies` are worked out on demand.
        """
        return repeat(self.finish)

    def finish(self, batch: Batch) -> Values:
        """The arrays of the `fields` for some evaluated rows."""
        raise NotImplementedError

    def fields(self, schema: Schema) -> list[Field]:
        """The result's columns, given the schema of all the rows that were evaluated."""
        raise NotImplementedError

    def optional_columns(self, schema: Schema) -> set[str]:
        """The names of the optional fields that the result has."""
        has = {"board": self.shape.game.has_board, "dead": schema.has(DEAD)}
        has["bid"] = has["winnings"] = schema.has(BID)
        return {name for name, is_there in has.items() if is_there}

    def seats(self, total: Tally) -> int | None:
        """How many seats get numbered columns in the result. None, if a row is one hand."""
        return None

    def game_played(self, total: Tally) -> Game | None:
        """The game of the result, unless its rows are of several."""
        return self.shape.game

    def metadata(self) -> dict[str, Any]:
        """What a stored result says of how it was made, besides the game."""
        return {"ties": None}  # Format 1 has this key in every result.
