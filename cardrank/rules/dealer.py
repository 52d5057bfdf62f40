"""Deals random rows, for tests and benchmarks. A seed gives the same first rows at any length."""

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
    """Deals legal rows a block at a time.

    Each block has a random stream of its own, so threads may deal the blocks in any order.
    """

    def __init__(
        self, game: Game, rows: int, seats: int, seat_size: int | None, seed: int | None
    ) -> None:
        self.game = game
        self.rows = require_whole_number("rows", rows)
        self.seats = require_whole_number("seats", seats)
        self.seat_size = find_seat_size(game, seat_size)
        if seed is None:
            seed = int.from_bytes(os.urandom(16))
        self.seed = require_whole_number("seed", seed)
        if not 1 <= self.seats <= MOST_SEATS:
            raise UsageError(f"a deal has 1 to {MOST_SEATS} seats")
        if game.suited and self._cards_per_row > len(game.deck):
            raise UsageError(
                f"{self.seats} seats need {self._cards_per_row} cards, "
                f"and the {game.name} deck has {len(game.deck)}"
            )

    def blocks(self) -> Iterator[int]:
        """The first row of each block. There is always at least one."""
        return iter(range(0, max(self.rows, 1), BLOCK_ROWS))

    def deal(self, first_row: int) -> tuple[Deals, Ints | None]:
        """The cards of the block that starts at this row, and its bids if the game has them."""
        random = np.random.default_rng([self.seed, first_row])
        rows = min(BLOCK_ROWS, self.rows - first_row)
        # A short last block is drawn whole too, so that its rows do not depend on its length.
        cards = self._draw_block(random).T[:rows]
        cards_in_hands = self.seats * self.seat_size
        hands = cards[:, :cards_in_hands].reshape(rows, self.seats, self.seat_size)
        deals = Deals(hands, board=cards[:, cards_in_hands:])
        if not self.has_bids:
            return deals, None
        return deals, random.integers(1, HIGHEST_DEALT_BID, rows, endpoint=True)

    @property
    def has_bids(self) -> bool:
        return self.game.needs_bid and self.seats == 1

    @property
    def _cards_per_row(self) -> int:
        return self.seats * self.seat_size + max(self.game.board_sizes)

    def _draw_block(self, random: np.random.Generator) -> Cards:
        """The cards of a whole block, indexed by card and then by row."""
        deck = np.array(self.game.deck, np.uint8)
        shape = (self._cards_per_row, BLOCK_ROWS)
        if not self.game.suited:  # Without suits, cards may repeat.
            return look_up(deck, random.integers(len(deck), size=shape, dtype=np.int16))

        # This is a Fisher-Yates shuffle of every row's deck at once, stopped when enough cards are
        # out. The card at place p of row r's deck is `decks[p * BLOCK_ROWS + r]`.
        decks = np.repeat(deck, BLOCK_ROWS)
        rows = np.arange(BLOCK_ROWS)
        drawn = np.empty(shape, np.uint8)
        for place in range(self._cards_per_row):
            picks = random.integers(place, len(deck), BLOCK_ROWS) * BLOCK_ROWS + rows
            drawn[place] = look_up(decks, picks)
            decks[picks] = decks[place * BLOCK_ROWS : (place + 1) * BLOCK_ROWS]
        return drawn
