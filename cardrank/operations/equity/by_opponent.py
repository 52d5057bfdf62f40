"""The shortcut for one `random` seat: count its hands by their faces, and never deal them.

On a whole board, all that matters of the opponent's hands is how many lose to the best known hand,
and how many tie with it. Flushes aside, a hand is a pair of faces: 91 of those stand for the 990
hands, each weighted by the cards that are left. That count is wrong for the hands that make a
flush. So where the board has three or more of one suit, those hands are ranked again with their
flush, and the counts are corrected.

Before the river, the board is dealt out first. Boards that differ only in suits that cannot make a
flush are counted once. Arrays have the spot as their last axis.
"""

from functools import cache
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from cardrank.evaluator.numbering import as_number
from cardrank.evaluator.search import best_strengths
from cardrank.evaluator.shortcuts import flushes, group_table
from cardrank.factorize import factorize_rows
from cardrank.operations.equity.enumeration import run_out_places
from cardrank.operations.equity.spots import Counts, Spots, by_face, face_sets
from cardrank.rules.cards import FACES, SUITS, Cards, Ints, Mask, face_of, look_up, suit_of
from cardrank.rules.games import WHOLE_BOARD, Game
from cardrank.rules.pots import POT
from cardrank.stopping import stop_if_asked

_BOARDS_AT_ONCE = 1 << 16
_TILE = 1 << 13  # This many boards are worked at once, to stay near the processor's cache.
_WORK_OF_A_BOARD = 15  # One whole board takes about as long as evaluating this many hands.


def goes_by_faces(game: Game) -> bool:
    """Whether a hand's strength on a whole board is the better of its faces' and its flush's."""
    plays_any_five = max(game.board_sizes) == WHOLE_BOARD and not game.hole_cards_played
    return plays_any_five and flushes(game) is not None


def can_count_by_opponent(spots: Spots) -> bool:
    """Whether these are spots of hold'em or its like, from the flop on, with one `random` seat."""
    game = spots.game
    *seats_to_come, board_to_come = spots.to_come
    return (
        spots.seat_size == 2
        and sum(seats_to_come) == 2
        and len(spots.random_seats) == 1
        and len(spots.seats) > 1
        and board_to_come <= 2
        and not game.low_qualifier
        and goes_by_faces(game)
    )


def opponent_work(spots: Spots) -> int:
    """The cost of counting one spot, in hand evaluations."""
    boards = spots.without_random_seats().run_outs
    return boards * (_WORK_OF_A_BOARD + len(spots.seats))


def count_by_opponent(spots: Spots) -> Counts:
    known = spots.without_random_seats()
    step = max(_BOARDS_AT_ONCE // known.run_outs, 1)
    parts = (known.take(slice(start, start + step)) for start in range(0, spots.rows, step))
    counts = np.concatenate(list(map(_count_over_boards, parts)), axis=2)
    # The opponent was counted as the last seat, and goes back to its own.
    seat_order = list(range(len(known.seats)))
    seat_order.insert(spots.random_seats[0], len(known.seats))
    return counts[:, seat_order]


def _count_over_boards(known: Spots) -> Counts:
    """The counts of the known seats and then the opponent, over every way to finish the board."""
    stop_if_asked()
    if not known.to_come[-1]:
        return _count_on_whole_boards(known)
    # A run-out is given by the indexes of its cards among those left, the same for every spot.
    indexes = run_out_places(known.cards_left, known.to_come, np.arange(known.run_outs))
    whole = known.finished(known.decks().take(indexes, axis=0))
    spot_of = np.arange(known.rows).repeat(known.run_outs)
    keys = _run_out_keys(whole.board[len(known.board) :], whole.board)
    representatives, codes = factorize_rows([spot_of, *keys], whole.rows)
    counts = _count_on_whole_boards(whole.take(representatives)) * np.bincount(codes)
    first_of_each_spot = np.searchsorted(spot_of[representatives], np.arange(known.rows))
    return np.add.reduceat(counts, first_of_each_spot, axis=2)


def _run_out_keys(drawn: Cards, boards: Cards) -> list[Ints]:
    """Two keys, which are equal for the run-outs of a spot that must have equal counts.

    A drawn card's key holds its face, and its suit only if the board has three or more of that.
    One or two cards are drawn, and their order does not matter, so the lower key comes first.
    """
    suit_choices = np.uint8(len(SUITS) + 1)  # The extra one is 0, for a suit that cannot flush.
    keys = []
    for card in drawn:
        same_suit = (suit_of(boards) == suit_of(card)).view(np.uint8).sum(axis=0, dtype=np.uint8)
        suit_or_zero = (suit_of(card) + np.uint8(1)) * (same_suit >= 3)
        keys.append(face_of(card) * suit_choices + suit_or_zero)
    return [np.minimum(keys[0], keys[-1]), np.maximum(keys[0], keys[-1])]


def _count_on_whole_boards(known: Spots) -> Counts:
    """The chips, whole pots and split pots of each seat, summed over all the opponent's hands."""
    strengths = np.array([best_strengths(hand, known.board, known.game) for hand in known.seats])
    best = strengths.max(axis=0)
    tiles = (slice(start, start + _TILE) for start in range(0, known.rows, _TILE))
    worse, equal = np.hstack([_worse_and_equal(known.take(tile), best[tile]) for tile in tiles])
    better = known.cards_left * (known.cards_left - 1) // 2 - worse - equal

    is_best = strengths == best
    sharing = is_best.sum(axis=0)
    chips_if_worse = POT // sharing
    chips_if_equal = POT // (sharing + 1)

    # Known seats without the best hand take nothing. Each one that has it takes these.
    chips = worse * chips_if_worse + equal * chips_if_equal
    whole_pots = worse * (sharing == 1)
    split_pots = worse + equal - whole_pots
    of_known_seats = np.array([chips, whole_pots, split_pots])[:, None] * is_best

    opponent_chips = better * POT + equal * chips_if_equal
    of_opponent = np.array([opponent_chips, better, equal])[:, None]
    counts: Counts = np.concatenate([of_known_seats, of_opponent], axis=1)
    return counts


class FacePairs(NamedTuple):
    """Some classes of two-card hands, each given by its two faces."""

    first: Ints
    second: Ints
    multiset: Ints
    """Each class's index among all the multisets of two faces."""


@cache
def _face_pairs(faces: str) -> tuple[FacePairs, FacePairs, FacePairs]:
    """All multisets of two faces; the pairs of different faces; and all ordered pairs."""
    in_deck = sorted(map(FACES.index, faces))
    every = list(combinations_with_replacement(in_deck, 2))

    def classes(pairs: list[tuple[int, ...]]) -> FacePairs:
        first, second = np.array(pairs).T
        return FacePairs(first, second, np.array([every.index((min(p), max(p))) for p in pairs]))

    return (
        classes([*every]),
        classes([*combinations(in_deck, 2)]),
        classes([*product(in_deck, repeat=2)]),
    )


def _worse_and_equal(known: Spots, best: Ints) -> Ints:
    """By spot, how many of the opponent's hands are worse than `best`, and how many are equal."""
    game = known.game
    best = best.astype(np.uint16)
    every, _, _ = _face_pairs(game.faces)
    unseen = known.unseen_faces()
    left = by_face(unseen).sum(axis=1, dtype=np.int8)  # The unseen cards, by face and spot.

    table = group_table(game, left_size=WHOLE_BOARD, right_size=2, played=None)
    without_flush = table.columns(as_number(face_of(known.board)))  # By face pair and spot.
    ways = _ways(left, every)
    worse = _weighed(without_flush < best, ways)
    equal = _weighed(without_flush == best, ways)
    counts = np.array([worse, equal], np.int64)

    on_board = face_sets(known.board)
    for board_cards in (3, 4, 5):
        suits, spots = np.nonzero(np.bitwise_count(on_board) == board_cards)
        if len(spots):
            suit = FlushSuit(on_board[suits, spots], by_face(unseen[suits, spots]), board_cards)
            counts[:, spots] += _flush_correction(
                suit, without_flush.take(spots, axis=1), left.take(spots, axis=1), best[spots], game
            )
    return counts


class FlushSuit(NamedTuple):
    """For some spots, where the cards are of the one suit in which each board allows a flush."""

    on_board: Ints
    """By spot, a bit for each face that the board has in the suit."""
    is_left: Ints
    """By face and spot, 1 if that card of the suit is unseen."""
    board_cards: int
    """How many cards of its suit each of these boards has."""


def _flush_correction(
    flush: FlushSuit, without_flush: Ints, left: Ints, best: Ints, game: Game
) -> Ints:
    """What the opponent's flushes add to the counts of worse and of equal hands, or take away.

    `without_flush` is the strength of each pair of faces, and `left` counts the unseen cards.
    """
    best_flush = flushes(game)
    assert best_flush is not None
    every, different, ordered = _face_pairs(game.faces)
    in_suit, off_suit = flush.is_left, left - flush.is_left

    def difference(classes: FacePairs, held: Ints, ways: Ints) -> Ints:
        """`held` has a bit for each face that a class holds in the suit."""
        before = look_up(without_flush, classes.multiset)
        flushed = look_up(best_flush, held.astype(np.uint16)[:, None] | flush.on_board)
        after = np.maximum(before, flushed)
        worse = (after < best).view(np.int8) - (before < best).view(np.int8)
        equal = (after == best).view(np.int8) - (before == best).view(np.int8)
        return np.array([_weighed(worse, ways), _weighed(equal, ways)])

    both = in_suit[different.first] * in_suit[different.second]
    total = difference(different, 1 << different.first | 1 << different.second, both)
    if flush.board_cards >= 4:  # One card of the suit is enough.
        one = in_suit[ordered.first] * off_suit[ordered.second]
        total += difference(ordered, 1 << ordered.first, one)
    if flush.board_cards == 5:  # The board is a flush by itself.
        total += difference(every, np.zeros_like(every.first), _ways(off_suit, every))
    return total


def _ways(left: Ints, classes: FacePairs) -> Ints:
    """By class and spot, the number of hands, given how many cards of each face are left."""
    ways: Ints = left[classes.first] * left[classes.second]
    is_pair = classes.first == classes.second
    of_the_face = left[classes.first[is_pair]]
    ways[is_pair] = of_the_face * (of_the_face - 1) // 2
    return ways


def _weighed(values: Ints | Mask, ways: Ints) -> Ints:
    """By spot, the sum over the classes of each one's value times its number of hands."""
    sums: Ints = (values.view(np.int8) * ways).sum(axis=0, dtype=np.int16)
    return sums
