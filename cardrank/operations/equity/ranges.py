"""Exact equity in one spot where seats hold ranges: sets of two-card hands, each with a weight.

A *pairing* is a choice of one hand for each seat, and it counts by the product of their weights.
There are two methods, and the cheaper is used: count each pairing as a spot of its own or, between
two seats, go through the boards and score each hand once on each.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from math import comb, prod
from typing import NamedTuple

import numpy as np

from cardrank.errors import Unreadable, shortened
from cardrank.evaluator.search import best_strengths
from cardrank.notation.ranges import read_range
from cardrank.operations.equity.duels import duels
from cardrank.operations.equity.enumeration import DEALS_AT_ONCE, run_out_places
from cardrank.operations.equity.exact import count_exactly, exact_work
from cardrank.operations.equity.spots import WHOLES, Spots, card_sets
from cardrank.rules.cards import JOKER, RANGE, Cards, Floats, Ints
from cardrank.rules.games import Game
from cardrank.stopping import stop_if_asked

_DECK_SIZE = JOKER  # The other cards' codes are those below the joker's.
_BOARD_OVERHEAD = 1000  # For each board, `duels` takes about the memory of this many more hands.

# Counting by boards adds up all pairings, and then subtracts those that have a card twice.
# If less than this fraction of the weight is left, rounding would show in the answer.
_LEAST_FRACTION_LEFT = 1e-5
_LEAST_TOTAL_WEIGHT = 1e-200  # Products of smaller weights are near the end of floating point.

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


class Range(NamedTuple):
    """The hands that a seat may have.

    A known hand is a range of one. A `random` seat is stored as one hand of no cards, because its
    cards are dealt with the run-out.
    """

    hands: Cards
    """By card and then by hand."""
    weights: Floats

    def bits(self) -> Ints:
        """Each hand as an integer with a bit for each card. Hands that share a card share a bit."""
        return card_sets(self.hands)

    def without(self, cards: Cards) -> "Range":
        """The hands that hold none of these cards, scaled so that the highest weight is 1."""
        is_left = (self.bits() & card_sets(cards, axis=None)) == 0
        weights = self.weights[is_left]
        return Range(self.hands[:, is_left], weights / weights.max(initial=0))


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

    @classmethod
    def of(cls, spot: Spots, texts: Iterable[str]) -> "RangeSpot":
        """`texts` has the range of each seat that holds one, in order."""
        known, texts = np.concatenate(spot.groups), iter(texts)
        ranges = []
        for seat in spot.seats:
            if RANGE not in seat:
                ranges.append(Range(seat, np.ones(1)))
                continue
            text = next(texts)
            ranges.append(parse_range(text, spot.game).without(known[known != RANGE]))
            if not len(ranges[-1].weights):
                raise Unreadable(f"no hand of the range {shortened(text, 40)} is left")
        return cls(spot, ranges)

    @property
    def pairings(self) -> int:
        """The number of pairings, including the impossible ones in which two hands share a card."""
        return prod(len(seat.weights) for seat in self.ranges)

    def dealt(self, choices: Sequence[Ints]) -> tuple[Spots, Floats]:
        """Make pairings into spots, each with its weight. Those that share a card are dropped.

        `choices` has an array for each seat: the index of its hand in each pairing.
        """
        seats = list(zip(self.ranges, choices, strict=True))
        bits = np.array([seat.bits()[choice] for seat, choice in seats])  # By seat and pairing.
        distinct_cards = np.bitwise_count(np.bitwise_or.reduce(bits))
        possible = np.flatnonzero(distinct_cards == sum(len(seat.hands) for seat in self.ranges))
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

    def require_a_pairing(self) -> None:
        """Refuse ranges that leave no deal to count."""
        has_pairings = False
        for _, weights in self.every_pairing():
            if weights.sum() > _LEAST_TOTAL_WEIGHT:
                return
            has_pairings = True
        if has_pairings:
            raise Unreadable("the weights of the ranges are too far apart to be multiplied")
        raise Unreadable("no hand of a range is left beside the other ranges")

    def work(self) -> int:
        """The cost of `equities`, in evaluations of a seven-card hand."""
        return min(self._work_by_pairings(), self._work_by_boards())

    def equities(self, job: bytes) -> Floats:
        """Each seat's equity, chance to win and chance to tie, by measure and seat.

        `job` is the token under which the counts of spots are cached.
        """
        if self._work_by_boards() < self._work_by_pairings():
            found = self._with_random_as_ranges()._by_boards()
            if found is not None:
                return found
        return self._by_pairings(job)

    def _with_random_as_ranges(self) -> "RangeSpot":
        """The same spot, with each `random` seat as the range of all hands that are left."""
        if not self.spot.random_seats:
            return self
        known = np.concatenate(self.spot.groups)
        every_hand = parse_range("random", self.spot.game).without(known[known != RANGE])
        ranges = [seat if len(seat.hands) else every_hand for seat in self.ranges]
        return RangeSpot(self.spot._replace(seats=[seat.hands[:, :1] for seat in ranges]), ranges)

    def _work_by_pairings(self) -> int:
        # Before the flop, spots are costly enough to be cached, and so pairings that differ only in
        # the names of their suits are counted once.
        alike = self._symmetries() if len(self.spot.board) == 0 else 1
        return self.pairings * (_WORK_PER_PAIRING + exact_work(self.spot) // alike)

    def _symmetries(self) -> int:
        """How many renamings of the suits leave the ranges and the dead cards as they are."""
        changes_nothing = np.ones(len(_RENAMINGS), np.bool_)
        for cards in [*(seat.hands for seat in self.ranges), self.spot.dead]:
            # This is by renaming and hand. The first renaming keeps every suit's name.
            renamed = np.sort(card_sets(_RENAMINGS[:, cards], axis=1))
            changes_nothing &= (renamed == renamed[0]).all(axis=1)
        return int(changes_nothing.sum())

    def _work_by_boards(self) -> int:
        if len(self.ranges) != 2 or self.spot.game.low_qualifier:
            return self._work_by_pairings()  # The method does not apply, so it must not be cheaper.
        spot, ranges = self._with_random_as_ranges()
        deck_size = spot.cards_left + 4  # Boards may also take the cards set aside for the seats.
        boards = comb(deck_size, spot.to_come[-1])
        hands = sum(len(seat.weights) for seat in ranges)
        # Besides its hands, each board has a sum to keep for every card.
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

    def _by_boards(self) -> Floats | None:
        """Find the `equities` of two seats by scoring each hand, not each pairing, on each board.

        This gives None where the weights are too uneven for the method to be accurate.
        """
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
            board, hand = np.nonzero((card_sets(drawn)[:, None] & hand_bits) == 0)
            if not len(board):
                continue
            known = spot.board.repeat(len(board), axis=1)
            full_boards = np.concatenate([known, drawn.take(board, axis=1)])
            held = hands.take(hand, axis=1)
            strengths = best_strengths(held, full_boards, spot.game)
            sums += duels(board, strengths, held, weights.take(hand, axis=1))
        weight_if_all_fitted = weights.sum(axis=1).prod() * self.spot.run_outs
        if sums.sum() < _LEAST_FRACTION_LEFT * weight_if_all_fitted:
            return None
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
