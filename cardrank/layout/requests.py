"""What a job asks of a reader: the columns that the user named, and the rows that it needs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from cardrank.errors import UsageError, option, require_choice
from cardrank.notation.bids import tidied
from cardrank.notation.spellings import SEPARATORS, CardStyle
from cardrank.rules.cards import FACES, SUITS
from cardrank.rules.games import Game
from cardrank.rules.row_shape import RowShape

if TYPE_CHECKING:
    from cardrank.columnar.vocabularies import Vocabularies

Notation = Literal["auto", "text", "uci", "ids"]
Mark = Literal[".", ","]
"""A decimal mark."""
ColumnNames = str | int | Sequence[str | int] | None
Renaming = str | Sequence[str] | Mapping[Any, str] | None
"""`old=new`, several of those with commas between them, or a mapping."""
Words = str | Iterable[str | int] | None
MOST_COLUMNS = 16_384
_LONGEST_WORD = 20
BLOCK_BYTES = 1 << 20  # Smaller blocks fight over the GIL, and larger ones leave the cache.


class ColumnOptions(NamedTuple):
    """The user's options about the input. Columns are names or numbers; () means "guess"."""

    hand: tuple[str, ...] = ()
    board: tuple[str, ...] = ()
    bid: tuple[str, ...] = ()
    notation: Notation = "auto"
    decimal: Mark | None = None
    dead: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    """The key columns. Rows with one key make a deal, or are ranked among themselves."""
    totals: tuple[str, ...] = ()
    """The columns by which rows are totalled, for a leaderboard."""
    no_board: bool = False
    """Whether the user says that the input has no board, by giving "" for its columns."""
    rename: tuple[tuple[str, str], ...] = ()
    """The `name_key` of each old name, with the new name."""
    faces: tuple[str, ...] = ()
    suits: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        notation: Notation = "auto",
        *,
        decimal: Mark | None = None,
        rename: Renaming = None,
        faces: Words = None,
        suits: Words = None,
        **columns: ColumnNames,
    ) -> "ColumnOptions":
        """Check the options as a caller gave them, and make each choice of columns a tuple."""
        require_choice("notation", notation, get_args(Notation))
        require_choice("decimal", decimal or ".", get_args(Mark))
        if (faces is not None or suits is not None) and notation in ("uci", "ids"):
            both = f"{option('faces')} and {option('suits')}"
            raise UsageError(f"{option('notation', notation)} has its own cards, without {both}")
        names: dict[str, Any] = {role: _names(given) for role, given in columns.items()}
        return cls(
            notation=notation,
            decimal=decimal,
            no_board=isinstance(columns.get("board"), str) and not columns["board"],
            rename=_renaming(rename),
            faces=_words("faces", faces, len(FACES), "the thirteen faces from deuce to ace"),
            suits=_words("suits", suits, len(SUITS), "clubs, diamonds, hearts and spades"),
            **names,
        )

    @property
    def key_names(self) -> tuple[str, ...]:
        """The names in `by`, where one text may list several with commas."""
        return _split_at_commas(self.by)

    @property
    def total_names(self) -> tuple[str, ...]:
        return _split_at_commas(self.totals)

    @property
    def all_key_names(self) -> tuple[str, ...]:
        return self.key_names + self.total_names

    def renamed(self, names: Iterable[str]) -> list[str]:
        """An input's names, as all other code is to see them."""
        new = dict(self.rename)
        return [new.get(name_key(name), name) for name in names] if new else list(names)


def _split_at_commas(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(names[0].split(",")) if len(names) == 1 else names


def name_key(name: str) -> str:
    """The form in which names are compared: `Hole Cards` and `hole_cards` are both `holecards`."""
    return re.sub(r"[\W_]", "", name.lower())


def _renaming(given: Renaming) -> tuple[tuple[str, str], ...]:
    if isinstance(given, Mapping):
        pairs = [(str(old), str(new)) for old, new in given.items()]
    else:
        items = ",".join(_names(given)).split(",") if given else []
        pairs = [(old, new.strip()) for old, _, new in (item.partition("=") for item in items)]
    renaming = {name_key(old): new for old, new in pairs}
    if len(renaming) < len(pairs) or not all([*renaming, *renaming.values()]):
        example = option("rename", "amount=bid,who=player")
        raise UsageError(f"give each old name once, with its new one, as in {example}")
    return tuple(renaming.items())


def _words(name: str, given: Words, count: int, meaning: str) -> tuple[str, ...]:
    if given is None:
        return ()
    words = tuple(
        tidied(str(each)) for each in (given.split(",") if isinstance(given, str) else given)
    )
    is_legal = all(0 < len(word) <= _LONGEST_WORD and word[0] not in SEPARATORS for word in words)
    if not is_legal or not len(words) == len(set(map(str.lower, words))) == count:
        raise UsageError(
            f"{option(name)} lists {count} different words, of at most {_LONGEST_WORD} characters, "
            f"with commas between them: {meaning}"
        )
    return words


def _names(names: ColumnNames) -> tuple[str, ...]:
    if names is None or (isinstance(names, str) and not names):
        return ()
    if isinstance(names, str) or not isinstance(names, Iterable):
        return (str(names),)
    return tuple(map(str, names))


class PathColumns(NamedTuple):
    """The columns that paths give to the rows of one file, or of several that are read as one."""

    values: Mapping[str, Sequence[str | None]] = {}
    """By the name of a column, its value in each file."""
    first_lines: Sequence[int] = (1,)
    """The line on which each file starts."""
    only_keys: tuple[str, ...] = ()
    """Those of the columns that serve only as keys, as the result gets them in another way."""


class Request(NamedTuple):
    """Everything that a reader must know to turn its input into rows."""

    shape: RowShape
    column_options: ColumnOptions = ColumnOptions()
    keeps_others: bool = False
    """Whether the columns that hold no cards or bids are to be carried into the result."""
    block_bytes: int = BLOCK_BYTES
    whole_rows: bool = False
    """Whether the text of a bad row must show those other columns too."""
    adds_origin: bool = False
    """Whether the result gets the column `file`, which a key may then name."""
    path_columns: PathColumns = PathColumns()
    may_have_titles: bool = True
    vocabularies: "Vocabularies | None" = None
    """If given, other columns of repeated text may be given as codes."""

    @property
    def game(self) -> Game:
        return self.shape.game

    @property
    def row_shape(self) -> RowShape:
        """The shape of one input row. With `by`, that is a lone hand, and `shape` is its deal's."""
        if self.column_options.by:
            return self.shape._replace(seat_size=None)
        return self.shape

    @property
    def style(self) -> CardStyle:
        """The ways of writing cards that are legal in this job."""
        shape = self.shape
        ids = self.column_options.notation == "ids"
        has_ranges = shape.is_spot and shape.seat_size == 2 and not ids
        style = CardStyle(
            suited=self.game.suited,
            ids=ids,
            unknowns=bool(shape.seat_size),
            ranges="seats" if has_ranges else None,
            random=shape.is_spot,
            faces=self.column_options.faces,
            suits=self.column_options.suits,
        )
        if not shape.is_spot or has_ranges:
            return style
        return style._replace(why_no_range=f"and ranges are not read in {self.game.name}")

    @property
    def fewest_cards(self) -> int:
        """How many cards make a cell surely a hand. Many words and numbers read as fewer."""
        return 2 if self.game.suited else 5
