"""Sets the categories of some hands beside those that a fair deal would give."""

from collections import Counter
from collections.abc import Mapping
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, HANDS
from cardrank.errors import UsageError, option
from cardrank.factorize import factorize_rows
from cardrank.operations.category_counts import categories_weakest_first
from cardrank.operations.census import can_count, exact_counts
from cardrank.operations.summaries import Table
from cardrank.rules.deals import count_cards
from cardrank.rules.games import Game

_UNLIKELY = 1e-4  # A count is called unfair only if its chance is surely below this.


def count_sizes(rows: Batch, game: Game) -> Counter[tuple[int, int]]:
    """How many rows have each size of hand and board. Raises if one cannot get a census."""
    if not game.suited:
        return Counter({(game.seat_size, 0): rows.length})
    if not rows.length:
        return Counter()
    in_hand, on_board = count_cards(rows[HANDS])[:, 0], count_cards(rows[BOARD])
    examples, codes = factorize_rows([in_hand, on_board], rows.length)
    sizes = [(int(in_hand[row]), int(on_board[row])) for row in examples]
    for hand, board in sizes:
        if not can_count(game, hand, board):
            cards = f"{hand} cards" + (f" and a board of {board}" if board else "")
            raise UsageError(
                f"{option('expected', True)} needs an exact census, and that of {game.name} with "
                f"{cards} is past the limit of work. A census with {option('samples')} estimates it"
            )
    return Counter(dict(zip(sizes, np.bincount(codes).tolist(), strict=True)))


class Fairness(NamedTuple):
    """Each mapping has all of the game's categories, weakest first."""

    counts: dict[str, int]
    expected: dict[str, float]
    deviations: dict[str, float]
    """How many standard deviations each count lies above what is expected."""

    @classmethod
    def of(
        cls, found: Mapping[str, int], sizes: Mapping[tuple[int, int], int], game: Game
    ) -> "Fairness":
        names = categories_weakest_first(game)
        means, variances = np.zeros((2, len(names)))
        for (hand, board), rows in sorted(sizes.items()):
            census = np.array(exact_counts(game, hand, board))
            chances = census / census.sum()
            means += rows * chances
            variances += rows * chances * (1 - chances)
        counts = {name: found.get(name, 0) for name in names}
        expected = dict(zip(names, means.tolist(), strict=True))
        deviations = {
            name: (counts[name] - expected[name]) / sqrt(variance) if variance else 0.0
            for name, variance in zip(names, variances, strict=True)
        }
        return cls(counts, expected, deviations)

    def table(self) -> Table:
        table = Table([["category", "hands", "expected", "deviations"]])
        for name, count in reversed(self.counts.items()):
            numbers = f"{count:,}", f"{self.expected[name]:,.2f}", f"{self.deviations[name]:+.1f}"
            table.rows.append([name, *numbers])
        table.rows.extend(["", self.verdict()])
        return table

    def verdict(self) -> str:
        unlikely = [
            f"too {'many' if self.deviations[name] > 0 else 'few'} of {name}"
            for name in reversed(self.counts)
            if self._is_unlikely(name)
        ]
        return f"Not a fair deal: {', '.join(unlikely)}." if unlikely else "This fits a fair deal."

    def _is_unlikely(self, name: str) -> bool:
        """By Chernoff's bound. Deviations would mislead: one early royal flush lies 25 out."""
        total, count, mean = sum(self.counts.values()), self.counts[name], self.expected[name]
        sides = (count, mean), (total - count, total - mean)
        return sum(n * log(n / fair) for n, fair in sides if n and fair > 0) > -log(_UNLIKELY)
