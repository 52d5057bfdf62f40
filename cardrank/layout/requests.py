"""What a job asks of a reader: the columns that the user named, and the rows that it needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, get_args

from cardrank.columnar.blocks import Block
from cardrank.errors import require_choice
from cardrank.notation.spellings import CardStyle
from cardrank.rules.games import Game
from cardrank.rules.row_shape import RowShape

Notation = Literal["auto", "text", "uci", "ids"]
Mark = Literal[".", ","]
"""A decimal mark."""
ColumnNames = str | int | Sequence[str | int] | None
BLOCK_BYTES = 1 << 20  # Smaller blocks fight over the GIL, and larger ones leave the cache.


class ColumnOptions(NamedTuple):
    """The user's options about the input. Columns are names or numbers; () means "guess"."""

    hand: tuple[str, ...] = ()
    board: tuple[str, ...] = ()
    bid: tuple[str, ...] = ()
    notation: Notation = "auto"
    decimal: Mark | None = None
    sheet: str | None = None
    dead: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    """The key columns, where each row is a seat and rows with one key make a deal."""
    by_file: bool = False
    """Whether a row's file is part of its key, besides any such columns."""
    no_board: bool = False
    """Whether the user says that the input has no board, by giving "" for its columns."""

    @classmethod
    def of(
        cls,
        notation: Notation,
        *,
        decimal: Mark | None = None,
        sheet: str | None = None,
        **columns: ColumnNames,
    ) -> "ColumnOptions":
        """Check the options as a caller gave them, and make each choice of columns a tuple."""
        require_choice("notation", notation, get_args(Notation))
        require_choice("decimal", decimal or ".", get_args(Mark))
        names: dict[str, Any] = {role: _names(given) for role, given in columns.items()}
        no_board = isinstance(columns.get("board"), str) and not columns["board"]
        return cls(notation=notation, decimal=decimal, sheet=sheet, no_board=no_board, **names)

    @property
    def has_key(self) -> bool:
        return bool(self.by) or self.by_file

    @property
    def key_names(self) -> tuple[str, ...]:
        """The names in `by`, where one text may list several with commas."""
        return tuple(self.by[0].split(",")) if len(self.by) == 1 else self.by

    def with_file_as_a_column(self) -> "ColumnOptions":
        """The options of a job that adds the column `file`, which `by` may then name."""
        names = self.key_names
        if "file" not in names:
            return self
        return self._replace(by=tuple(name for name in names if name != "file"), by_file=True)


def _names(names: ColumnNames) -> tuple[str, ...]:
    if names is None or (isinstance(names, str) and not names):
        return ()
    if isinstance(names, str) or not isinstance(names, Iterable):
        return (str(names),)
    return tuple(map(str, names))


class Request(NamedTuple):
    """Everything that a reader must know to turn its input into rows."""

    shape: RowShape
    column_options: ColumnOptions = ColumnOptions()
    keeps_others: bool = False
    """Whether the columns that hold no cards or bids are to be carried into the result."""
    block_bytes: int = BLOCK_BYTES
    whole_rows: bool = False
    """Whether the text of a bad row must show those other columns too."""
    select: Callable[[Block], Block] | None = None
    """Given if the reader itself must group the rows. It keeps those that the job is about."""

    @property
    def game(self) -> Game:
        return self.shape.game

    @property
    def row_shape(self) -> RowShape:
        """The shape of one input row. With `by`, that is a lone hand, and `shape` is its deal's."""
        if self.column_options.has_key:
            return self.shape._replace(seat_size=None)
        return self.shape

    @property
    def style(self) -> CardStyle:
        """The ways of writing cards that are legal in this job."""
        shape = self.shape
        ids = self.column_options.notation == "ids"
        has_ranges = shape.is_spot and shape.seat_size == 2 and not ids
        return CardStyle(
            suited=self.game.suited,
            ids=ids,
            unknowns=bool(shape.seat_size),
            ranges="seats" if has_ranges else None,
            random=shape.is_spot,
        )

    @property
    def fewest_cards(self) -> int:
        """How many cards make a cell surely a hand. Many words and numbers read as fewer."""
        return 2 if self.game.suited else 5
