"""How many of a lone hand's run-outs end in each category.

These are the run-outs that equity weighs, summed by category and not by winner. Counts are by
category, weakest first, and then by spot.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from cardrank.evaluator.search import best_strengths
from cardrank.evaluator.tables import scale_table
from cardrank.factorize import factorize_rows
from cardrank.operations.equity.by_faces import can_count_by_faces, faces_work, sum_by_faces
from cardrank.operations.equity.enumeration import enumeration_work, every_draw
from cardrank.operations.equity.sampling import sampled_draws, sampling_work
from cardrank.operations.equity.spot_cache import LEAST_WORK_TO_CACHE, count_once
from cardrank.operations.equity.spots import Spots, face_sets
from cardrank.rules.cards import Cards, Ints, face_of, suit_of
from cardrank.rules.games import Game

_WORK_IF_FEW_KINDS = 30


def categories_weakest_first(game: Game) -> tuple[str, ...]:
    return game.order[::-1] if game.lowball else game.order


def category_work(spots: Spots, samples: int) -> int:
    """The cost of one spot, in evaluations of a seven-card hand. With 0 samples, it is exact."""
    spots = _for_high_only(spots)
    if samples:
        return sampling_work(spots, samples)
    if _has_few_kinds(spots):
        return _WORK_IF_FEW_KINDS
    return faces_work(spots) if can_count_by_faces(spots) else enumeration_work(spots)


def count_categories(spots: Spots, job: bytes) -> Ints:
    """`job` names the job. The counts of expensive spots are cached until another job comes."""
    spots = _for_high_only(spots)
    if _has_few_kinds(spots):
        representatives, codes = _kinds(spots)
        return _count(spots.take(representatives)).take(codes, axis=1)
    if category_work(spots, samples=0) < LEAST_WORK_TO_CACHE:
        return _count(spots)
    return count_once(spots, job, _count)


def sample_categories(spots: Spots, samples: int, seed: int) -> Ints:
    return _count_draws(spots, sampled_draws(spots, samples, seed))


def _has_few_kinds(spots: Spots) -> bool:
    """Whether any five cards play, and so few are to come that only one suit can make a flush."""
    return can_count_by_faces(spots) and not spots.game.hole_cards_played and spots.to_come[-1] <= 2


def _kinds(spots: Spots) -> tuple[Ints, Ints]:
    """Factorize spots by all that matters: each card's face, and if it has the flush's suit."""
    live = np.concatenate([*spots.seats, spots.board])
    can_flush = np.bitwise_count(face_sets(live)) + spots.to_come[-1] >= 5  # By suit and spot.
    flush_suits = np.dot(np.array([1, 2, 4, 8], np.uint8), can_flush)  # A bit for each suit.
    keys = (
        2 * face_of(cards) + (flush_suits >> suit_of(cards) & 1) for cards in (live, spots.dead)
    )
    return factorize_rows(np.vstack([np.sort(each, axis=0) for each in keys]), spots.rows)


def _count(spots: Spots) -> Ints:
    if not can_count_by_faces(spots):
        return _count_draws(spots, every_draw(spots, spots.to_come))
    at_least = sum_by_faces(spots, lambda high, _: _is_at_least(high[0], spots.game))
    return _in_each(at_least, spots.run_outs)


def _count_draws(spots: Spots, draws: Iterator[tuple[slice, Cards]]) -> Ints:
    counts = np.zeros((len(spots.game.order), spots.rows), np.int64)
    for rows, drawn in draws:
        hand, board = spots.take(rows).dealt_out(drawn)
        strengths = best_strengths(hand, board, spots.game).reshape(drawn.shape[1:])
        by_spot = np.ascontiguousarray(strengths.T)
        at_least = np.array(
            [each.sum(axis=1, dtype=np.int32) for each in _is_at_least(by_spot, spots.game)]
        )
        counts[:, rows] += _in_each(at_least, len(strengths))
    return counts


def _is_at_least(strengths: Ints, game: Game) -> list[Ints]:
    """For each category but the weakest, 1 where a hand is of that or a stronger one, else 0."""
    return [(strengths >= least).view(np.int8) for least in _least_strengths(game)]


def _in_each(at_least: Ints, total: int) -> Ints:
    """From the sums of `_is_at_least` over `total` run-outs, the count of each category."""
    return -np.diff(at_least, axis=0, prepend=total, append=0)


@cache
def _least_strengths(game: Game) -> list[int]:
    """For each category but the weakest, the strength at which it starts."""
    category = scale_table(game).category[1:]
    hands = np.bincount(category, minlength=len(game.order))
    starts: list[int] = (1 + np.cumsum(hands[::-1] if game.lowball else hands)).tolist()
    return starts[:-1]


def _for_high_only(spots: Spots) -> Spots:
    """In hi-lo, the categories are those of the high hand, so the low need not be ranked."""
    game = spots.game
    return spots._replace(game=replace(game, low_qualifier=None)) if game.low_qualifier else spots
