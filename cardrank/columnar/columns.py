"""The columns that readers put in a batch. An operation declares those that it adds."""

from typing import Any, Generic, Literal, NamedTuple, TypeVar

from cardrank.rules.cards import Cards, Ints

T = TypeVar("T")


class Column(NamedTuple, Generic[T]):
    """The key of one array in a batch. `T` is the array's type, which is `Any` for Arrow's."""

    name: str
    axis: Literal["row", "seat", "deal"]
    """What has a value, which tells how the column moves when rows are made into deals.

    Each "row" of the input has its own. Each "seat" has its own, along the array's second axis.
    All seats of a "deal" share one.
    """


HANDS: Column[Cards] = Column("hands", "seat")
"""By row, seat and card. Every reader gives this and the board, and the rest if it has them."""
BOARD: Column[Cards] = Column("board", "deal")
DEAD: Column[Cards] = Column("dead", "deal")
"""The cards that cannot come."""
UNDEALT: Column[Ints] = Column("undealt", "deal")
"""How many of five board cards were still to come when the betting ended."""
RANGES: Column[Any] = Column("ranges", "row")
"""The text of the ranges in the row's seats, joined by bars."""
BID: Column[Ints] = Column("bid", "row")
STATED_STRENGTH: Column[Ints] = Column("stated_strength", "seat")
"""What an earlier result says of its first seat, or 0."""
OTHERS: Column[Any] = Column("others", "row")
"""The input's other columns, as one struct."""
EARLIER: Column[Any] = Column("earlier", "row")
"""If the input is a result, the columns that cardrank made for it, as another struct."""
CARRIED = (EARLIER, OTHERS)
"""What passes unchanged from the input to the result, in that order."""
CODES: Column[Ints] = Column("codes", "row")
"""By row and vocabulary, the codes that stand for repeated text in `OTHERS`."""

# Where rows belong together.
KEY_SEPARATOR = "\x1f"
"""Stands between the columns of a key, so that ("1", "23") and ("12", "3") differ."""
KEY: Column[Any] = Column("key", "row")
"""The text that the rows of a group share, wherever they lie in the input."""
TOTALS_KEY: Column[Any] = Column("totals_key", "row")
"""The text by which rows are totalled. It may be a dictionary array."""
GROUP: Column[Ints] = Column("group", "row")
"""A number that ascends within a batch, once the rows of each group stand together."""

# The engine adds these.
ROW: Column[Ints] = Column("row", "row")
"""The row's number in the input, from 1."""
FILE: Column[Any] = Column("file", "row")
LINE: Column[Ints] = Column("line", "row")
