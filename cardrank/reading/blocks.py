"""What a reader is asked for, and what every reader gives back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from cardrank.errors import BadRow, require_choice
from cardrank.notation.spellings import UNMARKED, Style
from cardrank.rules.cards import NO_CARD, Cards, Ints
from cardrank.rules.deals import Deals, count_cards, split_at
from cardrank.rules.games import Game, find_game
from cardrank.rules.legality import Faults, board_may_be_unmarked, find_deck_faults, find_faults

if TYPE_CHECKING:
    import pyarrow as pa

Notation = Literal["auto", "text", "uci", "ids"]
ColumnNames = str | int | Sequence[str | int] | None
BLOCK_BYTES = 3 << 19  # Smaller blocks fight over the GIL, and larger ones leave the cache.
BLANK = re.compile(r'[\s,;"\ufeff\x1a]*')  # \x1a ends a DOS file.


class Request(NamedTuple):
    game: Game
    seat_size: int | None = None
    """None for one hand a row."""
    hand: tuple[str, ...] = ()
    board: tuple[str, ...] = ()
    bid: tuple[str, ...] = ()
    notation: Notation = "auto"
    reads_bids: bool = True
    whole_hands: bool = True
    """False allows any number of cards in a row: hole cards alone, say."""
    keeps_others: bool = False
    """Whether the input's other columns are wanted."""
    block_bytes: int = BLOCK_BYTES

    @classmethod
    def of(
        cls,
        game: str | Game,
        hand: ColumnNames,
        board: ColumnNames,
        bid: str | int | None,
        notation: Notation,
    ) -> "Request":
        require_choice("notation", notation, get_args(Notation))
        columns = _names(hand), _names(board), _names(None if bid == "" else bid)
        return cls(find_game(game), None, *columns, notation, bid != "", block_bytes=BLOCK_BYTES)

    def for_showdown(self, seat_size: int) -> "Request":
        return self._replace(seat_size=seat_size, reads_bids=False)

    @property
    def needs_bids(self) -> bool:
        return self.reads_bids and self.game.needs_bid

    def style(self, all_cards: bool = False) -> Style:
        """How cards are written, in a text that holds all of a row's cards or only some."""
        game, ids = self.game, self.notation == "ids"
        return (
            Style(game.suited, ids, game.has_board, self.seat_size)
            if all_cards
            else Style(game.suited, ids)
        )


def _names(names: ColumnNames) -> tuple[str, ...]:
    if names is None:
        return ()
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))


@dataclass(frozen=True)
class Block:
    """Consecutive rows of the input, good and bad. The values in a bad row are arbitrary."""

    deals: Deals
    bids: Ints | None
    faults: Faults
    text: Callable[[int], str]
    """A row as the input has it."""
    lines: Ints
    """The physical line of each row, from 1 at the block's start."""
    line_count: int
    others: "pa.Table | None" = None
    fatal: bool = False
    """Nothing can be read after the block's bad row."""
    opens_file: bool = False
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints) -> "Block":
        others = self.others
        if others is not None:
            from cardrank.columnar.arrow import from_numpy

            others = others.take(from_numpy(rows))
        bad = np.flatnonzero(np.isin(rows, list(self.faults))).tolist()
        return replace(
            self,
            deals=self.deals.take(rows),
            bids=None if self.bids is None else self.bids[rows],
            faults={row: self.faults[rows[row]] for row in bad},
            text=lambda row: self.text(rows[row]),
            lines=self.lines[rows],
            others=others,
        )

    def good_rows(self) -> Ints:
        return np.delete(np.arange(len(self)), list(self.faults))

    def bad_rows(self, file: str | None) -> list[BadRow]:
        return [
            BadRow(row + 1, self.text(row), reason, file, int(self.lines[row]) if file else None)
            for row, reason in sorted(self.faults.items())
        ]

    def without_blank_rows(self) -> "Block":
        blank = [row for row in self.faults if BLANK.fullmatch(self.text(row))]
        return self.take(np.delete(np.arange(len(self)), blank)) if blank else self


def split_board(cards: Cards, marks: Ints, request: Request) -> Deals:
    """Cut each row at its bar. Without one, a lone hold'em hand starts with its hole cards."""
    game = request.game
    if not game.has_board or not cards.size:
        return Deals.without_board(cards)
    unmarked = count_cards(cards)
    if request.seat_size is None and board_may_be_unmarked(game):
        unmarked[unmarked >= 5] = game.seat_size
    return split_at(cards, np.where(marks == UNMARKED, unmarked, marks))


def all_faults(deals: Deals, request: Request, in_cards: Faults, in_bids: Faults) -> Faults:
    """One reason for each bad row: its first fault, reading from the left."""
    if not request.whole_hands:
        return find_deck_faults(deals, request.game) | in_cards
    if not request.game.needs_bid:
        in_bids = {row: f"{reason} (--bid '' reads no bids)" for row, reason in in_bids.items()}
    return in_bids | find_faults(deals, request.game, request.seat_size) | in_cards


def unreadable_line(line: int, text: str, reason: str) -> Block:
    deals = Deals.without_board(np.full((1, 1), NO_CARD, np.uint8))
    return Block(deals, None, {0: reason}, lambda _: text, np.array([line]), line, fatal=True)
