"""Random input. The same seed gives the same rows, however many are asked for."""

import os
from collections.abc import Iterator

import numpy as np

from cardrank.errors import UsageError, require_whole_number
from cardrank.rules.cards import Cards, Ints, look_up
from cardrank.rules.deals import Deals
from cardrank.rules.games import MOST_SEATS, Game, find_seat_size

BLOCK_ROWS = 1 << 15
HIGHEST_DEALT_BID = 1000


class Dealer:
    """Deals legal rows a block at a time. Each block has a seed of its own, so any thread can."""

    def __init__(
        self, game: Game, rows: int, seats: int, seat_size: int | None, seed: int | None
    ) -> None:
        self.game = game
        self.rows = require_whole_number("rows", rows)
        self.seats = require_whole_number("seats", seats)
        self.seat_size = find_seat_size(game, seat_size)
        self.seed = (
            int.from_bytes(os.urandom(16)) if seed is None else require_whole_number("seed", seed)
        )
        if not 1 <= self.seats <= MOST_SEATS:
            raise UsageError(f"a deal has 1 to {MOST_SEATS} seats")
        if game.suited and self._cards_a_row > len(game.deck):
            raise UsageError(
                f"{self.seats} seats need {self._cards_a_row} cards, "
                f"and the {game.name} deck has {len(game.deck)}"
            )

    def blocks(self) -> Iterator[int]:
        """The first row of each block. There is always at least one."""
        return iter(range(0, max(self.rows, 1), BLOCK_ROWS))

    def deal(self, first_row: int) -> tuple[Deals, Ints | None]:
        random = np.random.default_rng([self.seed, first_row])
        rows, in_hands = min(BLOCK_ROWS, self.rows - first_row), self.seats * self.seat_size
        cards = self._draw(random).T[:rows]
        deals = Deals(
            cards[:, :in_hands].reshape(rows, self.seats, self.seat_size), cards[:, in_hands:]
        )
        if not self.has_bids:
            return deals, None
        return deals, random.integers(1, HIGHEST_DEALT_BID, rows, endpoint=True)

    @property
    def has_bids(self) -> bool:
        return self.game.needs_bid and self.seats == 1

    @property
    def _cards_a_row(self) -> int:
        return self.seats * self.seat_size + max(self.game.board_sizes)

    def _draw(self, random: np.random.Generator) -> Cards:
        deck, count = np.array(self.game.deck, np.uint8), self._cards_a_row
        if not self.game.suited:
            return look_up(
                deck, random.integers(len(deck), size=(count, BLOCK_ROWS), dtype=np.int16)
            )
        # A Fisher-Yates shuffle of every row's deck at once, stopped when enough cards are out.
        decks, rows = np.repeat(deck, BLOCK_ROWS), np.arange(BLOCK_ROWS)
        drawn = np.empty((count, BLOCK_ROWS), np.uint8)
        for place in range(count):
            picks = random.integers(place, len(deck), BLOCK_ROWS) * BLOCK_ROWS + rows
            drawn[place] = look_up(decks, picks)
            decks[picks] = decks[place * BLOCK_ROWS : (place + 1) * BLOCK_ROWS]
        return drawn
