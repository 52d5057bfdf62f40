"""Census: how many of all the hands of a game fall in each category?

A census is the odds of a hand that has no cards yet. There are four ways to count one:

    without suits     every sequence of faces has a strength of its own, so the table has them all.
    by faces          where any cards may play, a multiset of faces stands for many hands.
    by seats          in Omaha and its like, each seat gets the odds of its own, over all boards.
    hand by hand      with wild cards, in Badugi, and where two suits could each make a flush.

Counts are by category, weakest first.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from math import comb
from os import urandom
from typing import NamedTuple

import numpy as np

from cardrank.errors import UsageError, option, require_whole_number
from cardrank.evaluator.numbering import multisets
from cardrank.evaluator.search import best_strengths
from cardrank.evaluator.tables import scale_table
from cardrank.operations.category_counts import (
    categories_weakest_first,
    category_work,
    count_categories,
    sample_categories,
)
from cardrank.operations.equity.enumeration import DEALS_AT_ONCE, every_draw, showdown_work
from cardrank.operations.equity.run_out_operation import MOST_SAMPLES, MOST_WORK
from cardrank.operations.equity.sampling import standard_error
from cardrank.operations.equity.spot_cache import LEAST_WORK_TO_CACHE
from cardrank.operations.equity.spots import Spots
from cardrank.rules.cards import FACES, SUITS, Cards, Floats, Ints
from cardrank.rules.games import Game, find_seat_size
from cardrank.stopping import stop_if_asked

_SEATS_ALIKE = 16  # About so many seats differ only in the names of their suits, and count once.


class Census(NamedTuple):
    game: Game
    seat_size: int
    hands: dict[str, int]
    """For each category, weakest first, the number of hands, or of samples if it `is_sampled`."""
    is_sampled: bool = False

    @property
    def total(self) -> int:
        return sum(self.hands.values())

    def columns(self) -> dict[str, Ints | Floats]:
        """`hands` and `chance` by category, and `std_error` for an estimate."""
        chances = np.array([count / self.total for count in self.hands.values()])
        errors = {"std_error": standard_error(chances, chances, self.total)}
        exact = {"hands": np.array(list(self.hands.values())), "chance": chances}
        return exact | errors if self.is_sampled else exact


def take_census(
    game: Game, seat_size: int | None, samples: int | None = None, seed: int | None = None
) -> Census:
    """The census with a whole board. It is exact, unless `samples` are fewer than the hands."""
    size, board_size = find_seat_size(game, seat_size), max(game.board_sizes)
    seed = require_whole_number("seed", seed or 0)
    names = categories_weakest_first(game)
    if samples is not None:
        samples = require_whole_number("samples", samples, 2, MOST_SAMPLES)
        spot = _no_cards_yet(game, size, board_size)
        if game.suited and (samples < spot.run_outs or not can_count(game, size, board_size)):
            counts = sample_categories(spot, samples, seed)[:, 0].tolist()
            return Census(game, size, dict(zip(names, counts, strict=True)), is_sampled=True)
    if not can_count(game, size, board_size):
        raise UsageError(
            f"an exact census of {game.name} with seats of {size} is past the limit of work: "
            f"estimate it with {option('samples', 1_000_000)}"
        )
    return Census(game, size, dict(zip(names, exact_counts(game, size, board_size), strict=True)))


def can_count(game: Game, seat_size: int, board_size: int) -> bool:
    work, _ = _method(_no_cards_yet(game, seat_size, board_size))
    return work <= MOST_WORK


@lru_cache(64)
def exact_counts(game: Game, seat_size: int, board_size: int) -> tuple[int, ...]:
    _, count = _method(_no_cards_yet(game, seat_size, board_size))
    return tuple(count().tolist())


def _no_cards_yet(game: Game, seat_size: int, board_size: int) -> Spots:
    """One spot with all to come. If any cards may play, the board is only more of the hand."""
    if not game.hole_cards_played:
        seat_size, board_size = seat_size + board_size, 0
    sizes = {"hand_sizes": (seat_size,), "seat_size": seat_size, "board_sizes": (board_size,)}
    nothing = np.empty((0, 1), np.uint8)
    sized = replace(game, low_qualifier=None, **sizes)  # type: ignore[arg-type]
    return Spots(sized, seat_size, [nothing], board=nothing, dead=nothing)


def _method(spot: Spots) -> tuple[int, Callable[[], Ints]]:
    """The cost of a census, in evaluations of a seven-card hand, and the function that takes it."""
    game = spot.game
    if not game.suited:
        every_strength = np.arange(1, len(scale_table(game).category))
        return 0, partial(_by_category, every_strength, np.ones_like(every_strength), game)
    if game.hole_cards_played:
        return _work_by_seats(spot), partial(_count_by_seats, spot)
    only_one_suit_can_flush = spot.seat_size < 2 * game.cards_played
    if only_one_suit_can_flush and not (game.has_wilds or game.is_badugi):
        return _work_by_faces(spot), partial(_count_by_faces, game, spot.seat_size)
    return category_work(spot, samples=0), lambda: count_categories(spot, urandom(8))[:, 0]


def _work_by_seats(spot: Spots) -> int:
    one_seat = spot._replace(seats=[np.zeros((spot.seat_size, 1), np.uint8)])
    work = category_work(one_seat, samples=0)
    seats = comb(spot.cards_left, spot.seat_size)
    return work * seats // (_SEATS_ALIKE if work >= LEAST_WORK_TO_CACHE else 1)


def _count_by_seats(spot: Spots) -> Ints:
    counts = np.zeros(len(spot.game.order), np.int64)
    job = urandom(8)
    for _, drawn in every_draw(spot, [spot.seat_size]):
        seats = drawn[:, :, 0]
        spots = spot.take(np.zeros(seats.shape[1], np.intp))._replace(seats=[seats])
        counts += count_categories(spots, job).sum(axis=1)
    return counts


def _work_by_faces(spot: Spots) -> int:
    game, size = spot.game, spot.seat_size

    def count_multisets(cards: int) -> int:
        return comb(len(game.faces) + cards - 1, cards)

    flushes = sum(
        count_multisets(in_suit) * count_multisets(size - in_suit)
        for in_suit in range(game.cards_played, size + 1)
    )
    # With several decks, each choice of cards is tried in a hand that could be a flush.
    return flushes * (showdown_work(spot) + (game.decks > 1) * comb(size, game.cards_played) // 4)


def _count_by_faces(game: Game, size: int) -> Ints:
    """Count each multiset of faces as if it had no flush. Then move the hands that have one.

    The suits are made up, to give a flush or to avoid one, so a card may repeat.
    """

    def count(cards: Cards, ways: Ints) -> Ints:
        return _by_category(best_strengths(cards, cards[:0], game), ways, game)

    suits_in_turn = np.arange(size, dtype=np.uint8)[:, None] % len(SUITS)
    faces, ways = _draws_of_faces(game, size, suits=len(SUITS))
    counts = count(4 * faces + suits_in_turn, ways)
    for in_suit in range(game.cards_played, size + 1):
        one_suit_first = (np.arange(size)[:, None] >= in_suit).astype(np.uint8)
        for faces, ways in _flush_draws(game, in_suit, size - in_suit):
            moved = count(4 * faces + one_suit_first, ways) - count(4 * faces + suits_in_turn, ways)
            counts += len(SUITS) * moved
    return counts


def _flush_draws(game: Game, in_suit: int, off_suit: int) -> Iterator[tuple[Cards, Ints]]:
    """As `_draws_of_faces`, some at a time, of so many cards of one suit and so many of others."""
    suited, suited_ways = _draws_of_faces(game, in_suit, suits=1)
    others, other_ways = _draws_of_faces(game, off_suit, suits=len(SUITS) - 1)
    pairs = len(suited_ways) * len(other_ways)
    for start in range(0, pairs, DEALS_AT_ONCE):
        stop_if_asked()
        one, other = np.divmod(np.arange(start, min(start + DEALS_AT_ONCE, pairs)), len(other_ways))
        faces = np.concatenate([suited.take(one, axis=1), others.take(other, axis=1)])
        yield faces, suited_ways[one] * other_ways[other]


def _draws_of_faces(game: Game, size: int, suits: int) -> tuple[Cards, Ints]:
    """The multisets of faces that so many suits can give, by card, and the ways to draw each."""
    codes = sorted(map(FACES.index, game.faces))
    faces = np.ascontiguousarray(multisets(codes, size).T)
    ways_to_take = np.array([comb(suits * game.decks, taken) for taken in range(size + 1)])
    ways = np.prod([ways_to_take[(faces == face).sum(axis=0)] for face in codes], axis=0)
    return faces.compress(ways > 0, axis=1), ways[ways > 0]


def _by_category(strengths: Ints, ways: Ints, game: Game) -> Ints:
    counts = np.zeros(len(game.order), np.int64)
    np.add.at(counts, scale_table(game).category[strengths], ways)
    return counts[::-1] if game.lowball else counts
