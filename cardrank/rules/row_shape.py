"""What an operation accepts as a row: the game, and the sizes of the seats and the board."""

from typing import NamedTuple

from cardrank.errors import option
from cardrank.rules.choosing import GameSource
from cardrank.rules.games import MOST_SEATS, Game, find_seat_size


class RowShape(NamedTuple):
    """The rows that an operation accepts. Readers seat cards by it, and rows are checked by it."""

    game: Game
    hand_sizes: tuple[int, ...]
    """How many cards a seat may hold."""
    board_sizes: tuple[int, ...]
    seat_size: int | None = None
    """The size of the seats into which ungrouped cards are cut. None if a row is a lone hand."""
    reads_bids: bool = False
    has_cards_to_come: bool = False
    """Whether the deal is unfinished, and so may have dead cards."""
    opponents: int = 0
    """How many `random` seats are to follow those that a row has."""
    game_source: GameSource = "given"
    seat_size_is_given: bool = False
    street: str | None = None
    """The street up to which the user wants the board used, if any."""

    @classmethod
    def of_hand(cls, game: Game, bids: bool = False) -> "RowShape":
        """The shape of rows that hold one hand each."""
        return cls(game, game.hand_sizes, game.board_sizes, reads_bids=bids)

    @classmethod
    def of_deal(cls, game: Game, seat_size: int | None) -> "RowShape":
        """The shape of rows that hold several seats.

        Seats that the input sets apart may have any of the game's sizes, unless the user gave one.
        """
        size = find_seat_size(game, seat_size)
        hand_sizes = (size,) if seat_size else game.hand_sizes
        return cls(game, hand_sizes, game.board_sizes, size, seat_size_is_given=bool(seat_size))

    def with_cards_to_come(self) -> "RowShape":
        """This shape for an unfinished deal, where the board may still be empty."""
        board_sizes = tuple(sorted({0, *self.board_sizes}))
        return self._replace(board_sizes=board_sizes, has_cards_to_come=True)

    @property
    def is_spot(self) -> bool:
        """Whether a row is several seats with cards to come. Those may be `random`, or ranges."""
        return self.has_cards_to_come and self.seat_size is not None

    @property
    def game_is_assumed(self) -> bool:
        return self.game_source == "default"

    @property
    def needs_bids(self) -> bool:
        return self.reads_bids and self.game.needs_bid

    @property
    def has_open_seats(self) -> bool:
        """Whether seats may be short of cards. In a game without a board, the rest go to them."""
        return self.has_cards_to_come and not self.game.has_board

    def describe_seats(self) -> str:
        """How many seats a deal may have, and of what size, in words for a message."""
        advice = f" (see {option('seat_size')})" if len(self.game.hand_sizes) > 1 else ""
        size = f"up to {self.seat_size}" if self.has_open_seats else self.seat_size
        return f"a deal has 2 to {MOST_SEATS} seats of {size}{advice}"
