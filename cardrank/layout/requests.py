"""What a reader is asked for: what the user named, and what the operation needs."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from cardrank.errors import require_choice
from cardrank.notation.spellings import CardStyle
from cardrank.rules.games import Game
from cardrank.rules.row_shape import RowShape

Notation = Literal["auto", "text", "uci", "ids"]
Mark = Literal[".", ","]
ColumnNames = str | int | Sequence[str | int] | None
BLOCK_BYTES = 1 << 20  # Smaller blocks fight over the GIL, and larger ones leave the cache.


class ColumnOptions(NamedTuple):
    hand: tuple[str, ...] = ()
    board: tuple[str, ...] = ()
    bid: tuple[str, ...] = ()
    notation: Notation = "auto"
    decimal: Mark | None = None
    sheet: str | None = None
    dead: tuple[str, ...] = ()
    by: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        notation: Notation,
        *,
        decimal: Mark | None = None,
        sheet: str | None = None,
        **columns: ColumnNames,
    ) -> "ColumnOptions":
        require_choice("notation", notation, get_args(Notation))
        require_choice("decimal", decimal or ".", get_args(Mark))
        names = {role: _names(each) for role, each in columns.items()}
        return cls(notation=notation, decimal=decimal, sheet=sheet, **names)


def _names(names: ColumnNames) -> tuple[str, ...]:
    if names is None or (isinstance(names, str) and not names):
        return ()
    if isinstance(names, str) or not isinstance(names, Iterable):
        return (str(names),)
    return tuple(map(str, names))


class Request(NamedTuple):
    shape: RowShape
    column_options: ColumnOptions = ColumnOptions()
    keeps_others: bool = False
    """Whether the input's other columns are wanted."""
    block_bytes: int = BLOCK_BYTES
    whole_rows: bool = False
    """Whether they are wanted in the text of bad rows."""
    by_array: bool = True
    """False leaves every cell to the general parsers, which the others must agree with."""

    @property
    def game(self) -> Game:
        return self.shape.game

    @property
    def row_shape(self) -> RowShape:
        """Where rows are grouped, each is a lone hand until its deal is put together."""
        return (
            self.shape._replace(seat_size=None, has_cards_to_come=False)
            if self.column_options.by
            else self.shape
        )

    @property
    def style(self) -> CardStyle:
        shape, ids = self.shape, self.column_options.notation == "ids"
        has_ranges = shape.has_cards_to_come and shape.seat_size == 2 and not ids
        return CardStyle(
            self.game.suited,
            ids,
            unknowns=bool(shape.seat_size),
            ranges="seats" if has_ranges else None,
            random=shape.has_cards_to_come,
        )

    @property
    def fewest_cards(self) -> int:
        """In a cell that is surely a hand. Many a word or number reads as fewer."""
        return 2 if self.game.suited else 5
