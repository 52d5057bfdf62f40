"""Exact equity in one spot where seats hold ranges: sets of two-card hands, each with a weight.

A *pairing* is a choice of one hand for each seat, and it counts by the product of their weights.
There are two methods, and the cheaper is used: count each pairing as a spot of its own or, between
two seats, go through the boards and score each hand once on each.
"""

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
_DECK_SIZE = JOKER  # The other cards' codes are those below the joker's.
_ANY_CARD = _DECK_SIZE  # In `_duels`, a made-up card that every hand holds.
_CARD_SLOTS = _DECK_SIZE + 1
_BOARD_OVERHEAD = 1000  # A board's tables in `_duels` are reckoned to be as large as so many hands.

# Costs, in evaluations of a seven-card hand.
_WORK_PER_PAIRING = 15
_WORK_PER_HAND_AND_BOARD = 5


def _suit_renamings() -> Cards:
    """By each of the 24 ways to rename the suits, and then by card code, the card's new code."""
    without_suit = np.arange(_DECK_SIZE) // 4 * 4
    new_suit = np.tile(list(permutations(range(4))), _DECK_SIZE // 4)
    renamings: Cards = (without_suit + new_suit).astype(np.uint8)
    return renamings


_RENAMINGS = _suit_renamings()


def _card_sets(cards: Cards, axis: int | None = 0) -> Ints:
    """The cards along an axis as one integer, with a bit for each card."""
    bits: Ints = (1 << cards.astype(np.int64)).sum(axis=axis)
    return bits


class Range(NamedTuple):
    """The hands that a seat may have. A known hand is a range of one."""

    hands: Cards
    """By card and then by hand."""
    weights: Floats

    def bits(self) -> Ints:
        """Each hand as an integer with a bit for each card. Hands that share a card share a bit."""
        return _card_sets(self.hands)

    def without(self, cards: Cards) -> "Range":
        """The hands that hold none of these cards."""
        is_left = (self.bits() & _card_sets(cards, axis=None)) == 0
        return Range(self.hands[:, is_left], self.weights[is_left])


@lru_cache(256)
def parse_range(text: str, game: Game) -> Range:
    """Read a range, such as `QQ+,AKs`. A hand that is named twice has its last weight."""
    if game.jokers:
        raise Unreadable("a game with jokers takes no ranges")
    deck = set(game.deck)
    weights = np.zeros((_DECK_SIZE, _DECK_SIZE))  # By first card and second card.
    for part, hands, weight in read_range(text):
        in_deck = [hand for hand in hands if deck.issuperset(hand)]
        if not in_deck:
            raise Unreadable(f"{part} is not in the {game.name} deck")
        first_cards, second_cards = zip(*in_deck, strict=True)
        weights[first_cards, second_cards] = weight
    return Range(np.array(np.nonzero(weights), np.uint8), weights[weights > 0])


class RangeSpot(NamedTuple):
    """One spot, with the hands that each of its seats may hold."""

    spot: Spots
    """A single row, for its game, board and dead cards. Its seats' cards are only placeholders."""
    ranges: list[Range]

    @property
    def pairings(self) -> int:
        """The number of pairings, including the impossible ones in which two hands share a card."""
        return prod(len(seat.weights) for seat in self.ranges)

    def dealt(self, choices: list[Ints]) -> tuple[Spots, Floats]:
        """Make pairings into spots, each with its weight. Those that share a card are dropped.

        `choices` has an array for each seat: the index of its hand in each pairing.
        """
        seats = list(zip(self.ranges, choices, strict=True))
        bits = np.array([seat.bits()[choice] for seat, choice in seats])  # By seat and pairing.
        distinct_cards = np.bitwise_count(np.bitwise_or.reduce(bits))
        possible = np.flatnonzero(distinct_cards == 2 * len(seats))
        kept = [(seat, choice[possible]) for seat, choice in seats]
        hands = [seat.hands[:, choice] for seat, choice in kept]
        weights = np.prod([seat.weights[choice] for seat, choice in kept], axis=0)
        copies = self.spot.take(np.zeros_like(possible))
        return copies._replace(seats=hands), weights

    def every_pairing(self) -> Iterator[tuple[Spots, Floats]]:
        """The spots and weights of all possible pairings, some at a time."""
        sizes = [len(seat.weights) for seat in self.ranges]
        for start in range(0, self.pairings, DEALS_AT_ONCE):
            numbers = np.arange(start, min(start + DEALS_AT_ONCE, self.pairings))
            spots, weights = self.dealt(list(np.unravel_index(numbers, sizes)))
            if spots.rows:
                yield spots, weights

    def work(self) -> int:
        """The cost of `equities`, in evaluations of a seven-card hand."""
        return min(self._work_by_pairings(), self._work_by_boards())

    def equities(self, job: bytes) -> Floats:
        """Each seat's equity, chance to win and chance to tie, by measure and seat.

        `job` is the token under which the counts of spots are cached.
        """
        if self._work_by_boards() < self._work_by_pairings():
            return self._by_boards()
        return self._by_pairings(job)

    def _work_by_pairings(self) -> int:
        # Pairings that differ only in the names of their suits are counted once.
        alike = self._symmetries() if len(self.spot.board) == 0 else 1
        return self.pairings * (_WORK_PER_PAIRING + exact_work(self.spot) // alike)

    def _symmetries(self) -> int:
        """How many renamings of the suits leave the ranges and the dead cards as they are."""
        changes_nothing = np.ones(len(_RENAMINGS), np.bool_)
        for cards in [*(seat.hands for seat in self.ranges), self.spot.dead]:
            # This is by renaming and hand. The first renaming keeps every suit's name.
            renamed = np.sort(_card_sets(_RENAMINGS[:, cards], axis=1))
            changes_nothing &= (renamed == renamed[0]).all(axis=1)
        return int(changes_nothing.sum())

    def _work_by_boards(self) -> int:
        spot = self.spot
        if len(self.ranges) != 2 or spot.game.low_qualifier:
            return self._work_by_pairings()  # The method does not apply, so it must not be cheaper.
        deck_size = spot.cards_left + 4  # Boards may also take the cards set aside for the seats.
        boards = comb(deck_size, spot.to_come[-1])
        hands = sum(len(seat.weights) for seat in self.ranges)
        return boards * (hands + _DECK_SIZE) * _WORK_PER_HAND_AND_BOARD

    def _by_pairings(self, job: bytes) -> Floats:
        """Find the `equities` by counting each pairing as a spot of its own."""
        sums = np.zeros((3, len(self.ranges)))
        total_weight = 0.0
        for spots, weights in self.every_pairing():
            sums += np.einsum("msr,r->ms", count_exactly(spots, job), weights)
            total_weight += weights.sum() * spots.run_outs
        sums /= WHOLES * total_weight
        return sums

    def _by_boards(self) -> Floats:
        """Find the `equities` of two seats by scoring each hand, not each pairing, on each board."""
        spot = self.spot._replace(seats=[])
        hands, hand_bits, weights = self._distinct_hands()
        deck = spot.decks()[:, 0]
        boards_at_once = max(DEALS_AT_ONCE // (len(hand_bits) + _BOARD_OVERHEAD), 1)
        sums = np.zeros(3)
        for start in range(0, spot.run_outs, boards_at_once):
            stop_if_asked()
            numbers = np.arange(start, min(start + boards_at_once, spot.run_outs))
            drawn = deck[run_out_places(len(deck), spot.to_come, numbers)]  # By card and board.
            # There is an entry for each board with each hand that shares no card with it.
            board, hand = np.nonzero((_card_sets(drawn)[:, None] & hand_bits) == 0)
            if not len(board):
                continue
            known = spot.board.repeat(len(board), axis=1)
            full_boards = np.concatenate([known, drawn.take(board, axis=1)])
            held = hands.take(hand, axis=1)
            strengths = best_strengths(held, full_boards, spot.game)
            sums += _duels(board, strengths, held, weights.take(hand, axis=1))
        *wins, ties = sums / sums.sum()
        equities = [win + ties / 2 for win in wins]
        return np.array([equities, wins, [ties, ties]])

    def _distinct_hands(self) -> tuple[Cards, Ints, Floats]:
        """The hands that either of two seats may hold, each once.

        They come as cards, by card and hand; as bits; and as weights, by seat and hand. A weight
        is 0 where the seat's range lacks the hand.
        """
        bits_by_seat = [seat.bits() for seat in self.ranges]
        bits, firsts = np.unique(np.concatenate(bits_by_seat), return_index=True)
        hands = np.hstack([seat.hands for seat in self.ranges])[:, firsts]
        weights = np.zeros((2, len(bits)))
        for row, seat, seat_bits in zip(weights, self.ranges, bits_by_seat, strict=True):
            row[np.searchsorted(bits, seat_bits)] = seat.weights
        return hands, bits, weights


def _duels(board: Ints, strengths: Ints, hands: Cards, weights: Floats) -> Floats:
    """The weight of the first seat's wins, of the second's, and of ties, over some boards.

    The last axis of each argument is the entry: one hand on one board. `board` numbers the boards
    in ascending order. The first axis of `hands` is the card, and that of `weights` the seat.

    A hand's opponents are all the hands on its board, less those that hold its first card, less
    those that hold its second. That takes the hand itself off twice, so it is put back once.
    """
    # `up_to[level, board, card]`, kept flat, is the weight of the second seat's hands on that
    # board that hold that card and are no stronger than that level. An entry with the cards a and
    # b adds its weight to the three cells x. Once the levels are summed upwards, it reads three
    # cells on each of three levels, always as ANY - a - b:
    #
    #                 |     board 0      |     board 1      | ...
    #                 | 0 .. a .. b  ANY | 0 ..     51  ANY |
    #     top level   |      o    o   o  |                  |   all its opponents
    #     ...         |                  |                  |
    #     its level   |      x    x   x  |                  |   those that it beats or ties
    #     one below   |      o    o   o  |                  |   those that it beats
    #     ...         |                  |                  |
    #     level 0     |    all zeros     |                  |
    #                 <---------------- level_size ---------------->
    board_count = int(board[-1]) + 1
    level_size = board_count * _CARD_SLOTS
    levels = _levels_on_own_board(board, strengths, board_count)
    top_level = int(levels.max())
    first_cell = (levels * board_count + board) * _CARD_SLOTS
    cells = np.array([first_cell + _ANY_CARD, *(first_cell + hands)])  # By cell and entry.

    table_size = (top_level + 1) * level_size
    up_to = np.bincount(cells.ravel(), weights=np.tile(weights[1], 3), minlength=table_size)
    for below, level in pairwise(up_to.reshape(-1, level_size)):
        level += below

    def weight_of_pairings(cells_to_read: Ints) -> float:
        by_cell = np.einsum("ch,h->c", up_to.take(cells_to_read), weights[0])
        return float(by_cell @ [1, -1, -1])

    wins = weight_of_pairings(cells - level_size)
    wins_and_ties = weight_of_pairings(cells)
    all_pairings = weight_of_pairings(cells + (top_level - levels) * level_size)
    # The last two sums took each hand off twice. That cancels in the losses, but not in the ties.
    losses = all_pairings - wins_and_ties
    against_itself = np.einsum("h,h", weights[0], weights[1])
    ties = wins_and_ties - wins + against_itself
    return np.maximum([wins, losses, ties], 0)  # Rounding can leave a sum just below zero.


def _levels_on_own_board(board: Ints, strengths: Ints, board_count: int) -> Ints:
    """Each entry's dense rank, from 1, among the strengths on its board.

    A board has few distinct strengths, so a table by level is far smaller than one by strength.
    """
    overall_levels = np.cumsum(np.bincount(strengths) > 0).take(strengths)
    shape = (int(overall_levels.max()) + 1, board_count)
    places = overall_levels * board_count + board
    is_seen = np.bincount(places, minlength=prod(shape)).reshape(shape) > 0
    levels: Ints = is_seen.cumsum(axis=0).ravel().take(places)
    return levels
