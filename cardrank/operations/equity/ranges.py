"""One spot in which seats hold ranges. A deal counts by the product of its hands' weights."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, permutations
from math import comb, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardrank.evaluator.search import best_strengths
from cardrank.notation.ranges import read_range
from cardrank.operations.equity.enumeration import DEALS_AT_ONCE, run_out_places
from cardrank.operations.equity.exact import count_exactly, exact_work
from cardrank.operations.equity.spots import WHOLES, Spots
from cardrank.rules.cards import JOKER, Cards, Ints
from cardrank.rules.games import Game
from cardrank.rules.seating import Unreadable
from cardrank.stopping import stop_if_asked

Floats = NDArray[np.float64]
_RENAMINGS = (np.arange(JOKER) // 4 * 4 + np.tile(list(permutations(range(4))), JOKER // 4)).astype(
    np.uint8
)
_WORK_TO_PAIR, _WORK_TO_SORT = 15, 5


class Holding(NamedTuple):
    """The hands that a seat may have. A known hand is a range of one."""

    hands: Cards
    """By card and then by hand."""
    weights: Floats

    def bits(self) -> Ints:
        bits: Ints = (1 << self.hands.astype(np.int64)).sum(axis=0)
        return bits

    def without(self, cards: Cards) -> "Holding":
        is_left = self.bits() & (1 << cards.astype(np.int64)).sum() == 0
        return Holding(self.hands[:, is_left], self.weights[is_left])


@lru_cache(256)
def holding(text: str, game: Game) -> Holding:
    """A hand that is named twice has its last weight."""
    if game.jokers:
        raise Unreadable("a game with jokers takes no ranges")
    weights, deck = np.zeros((JOKER, JOKER)), set(game.deck)
    for part, hands, weight in read_range(text):
        if not (in_deck := [hand for hand in hands if deck.issuperset(hand)]):
            raise Unreadable(f"{part} is not in the {game.name} deck")
        weights[tuple(zip(*in_deck, strict=True))] = weight
    return Holding(np.array(np.nonzero(weights), np.uint8), weights[weights > 0])


class Ranged(NamedTuple):
    spot: Spots
    """One row, with anything in the seats."""
    holdings: list[Holding]

    @property
    def pairings(self) -> int:
        """Some of which share a card."""
        return prod(len(each.weights) for each in self.holdings)

    def dealt(self, choices: list[Ints]) -> tuple[Spots, Floats]:
        """The spots and weights of those choices of a hand a seat that share no card."""
        bits = np.array(
            [each.bits()[choice] for each, choice in zip(self.holdings, choices, strict=True)]
        )
        fit = np.flatnonzero(np.bitwise_count(np.bitwise_or.reduce(bits)) == 2 * len(bits))
        chosen = [(each, choice[fit]) for each, choice in zip(self.holdings, choices, strict=True)]
        spots = self.spot.take(np.zeros_like(fit))._replace(
            seats=[each.hands[:, at] for each, at in chosen]
        )
        return spots, np.prod([each.weights[at] for each, at in chosen], axis=0)

    def every_pairing(self) -> Iterator[tuple[Spots, Floats]]:
        sizes = [len(each.weights) for each in self.holdings]
        for start in range(0, self.pairings, DEALS_AT_ONCE):
            numbers = np.arange(start, min(start + DEALS_AT_ONCE, self.pairings))
            spots, weights = self.dealt(list(np.unravel_index(numbers, sizes)))
            if spots.rows:
                yield spots, weights

    def work(self) -> int:
        return min(self._work_by_pairings(), self._work_by_boards())

    def chances(self, job: bytes) -> Floats:
        """By measure and seat, as a mean over the deals."""
        if self._work_by_boards() < self._work_by_pairings():
            return self._by_boards()
        sums, total = np.zeros((3, len(self.holdings))), 0.0
        for spots, weights in self.every_pairing():
            sums += np.einsum("msr,r->ms", count_exactly(spots, job), weights)
            total += weights.sum() * spots.run_outs
        sums /= WHOLES * total
        return sums

    def _work_by_pairings(self) -> int:
        alike = self._symmetries() if len(self.spot.board) == 0 else 1
        return self.pairings * (_WORK_TO_PAIR + exact_work(self.spot) // alike)

    def _symmetries(self) -> int:
        """How many renamings of the suits change nothing."""
        groups = [each.hands for each in self.holdings] + [self.spot.dead]
        renamed = (
            np.sort((1 << _RENAMINGS[:, cards].astype(np.int64)).sum(axis=1)) for cards in groups
        )
        return int(np.logical_and.reduce([(each == each[0]).all(axis=1) for each in renamed]).sum())

    def _work_by_boards(self) -> int:
        spot = self.spot
        if len(self.holdings) != 2 or spot.game.low_qualifier:
            return self._work_by_pairings()
        hands = sum(len(each.weights) for each in self.holdings)
        return comb(spot.cards_left + 4, spot.to_come[-1]) * (hands + JOKER) * _WORK_TO_SORT

    def _by_boards(self) -> Floats:
        """Score each hand once a board, and not each pair of hands: two seats only."""
        spot = self.spot._replace(seats=[])
        bits = [each.bits() for each in self.holdings]
        union, firsts = np.unique(np.concatenate(bits), return_index=True)
        hands = np.hstack([each.hands for each in self.holdings])[:, firsts]
        weights = np.zeros((2, len(union)))
        for row, each, held in zip(weights, self.holdings, bits, strict=True):
            row[np.searchsorted(union, held)] = each.weights

        sums, step, deck = (
            np.zeros(3),
            max(DEALS_AT_ONCE // (len(union) + 1000), 1),
            spot.decks()[:, 0],
        )
        for start in range(0, spot.run_outs, step):
            stop_if_asked()
            drawn = deck[
                run_out_places(
                    len(deck), spot.to_come, np.arange(start, min(start + step, spot.run_outs))
                )
            ]
            board, hand = np.nonzero(
                (1 << drawn.astype(np.int64)).sum(axis=0)[:, None] & union == 0
            )
            boards = np.concatenate(
                [spot.board.repeat(len(board), axis=1), drawn.take(board, axis=1)]
            )
            if len(board):
                held = hands.take(hand, axis=1)
                sums += _duels(
                    board, best_strengths(held, boards, spot.game), held, weights.take(hand, axis=1)
                )
        *wins, ties = sums / sums.sum()
        return np.array([[each + ties / 2 for each in wins], wins, [ties, ties]])


def _duels(board: Ints, strengths: Ints, hands: Cards, weights: Floats) -> Floats:
    """The weight of the first seat's wins, of the second's, and of ties.

    Count all pairs on each board, and take off those that share each card. A hand against itself
    shares two, so it is put back once.
    """
    levels = np.cumsum(np.bincount(strengths) > 0).take(strengths)
    shape = (int(levels.max()) + 1, int(board[-1]) + 1)
    places = levels * shape[1] + board
    is_seen = np.bincount(places, minlength=prod(shape)).reshape(shape) > 0
    # Each board's own levels count from 1, and few boards have many.
    places = (is_seen.cumsum(axis=0).ravel().take(places) * shape[1] + board) * (JOKER + 1)
    cells = np.array([places + JOKER, *(places + hands)])  # Every hand has the "card" JOKER.

    step = shape[1] * (JOKER + 1)
    size = (int(places.max()) // step + 1) * step
    up_to = np.bincount(cells.ravel(), np.tile(weights[1], 3), size).reshape(-1, step)
    for below, level in pairwise(up_to):
        level += below
    beaten, not_better, every = (
        np.einsum("ch,h->c", up_to.take(at), weights[0]) @ [1, -1, -1]
        for at in (cells - step, cells, cells + (size - step - places // step * step))
    )
    ties = not_better - beaten + np.einsum("h,h", *weights)
    return np.maximum([beaten, every - not_better, ties], 0)
