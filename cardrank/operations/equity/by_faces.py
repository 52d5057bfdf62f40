"""The shortcut for games with a board: count run-outs by their faces, and never deal them.

Flushes aside, a run-out is a multiset of faces, and stands for as many boards as its faces have
cards left: 6,188 multisets for the 1,712,304 boards before the flop. Settle those. Then, for each
suit in which a seat could flush, add the difference that the flush makes, over the classes

    (set of faces that come in that suit) x (multiset of faces that come in the others).

A flush needs three of its suit on the board, which only one suit can have, so nothing counts twice.
Arrays have the spot as their last axis.
"""

from functools import cache, reduce
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from cardrank.evaluator.search import qualified_lows
from cardrank.evaluator.tables import BASE, as_number, flushes, flushes_with, multisets, pairing
from cardrank.operations.equity.spots import Counts, Spots, measures
from cardrank.rules.cards import FACES, Cards, Ints, face_of, look_up, suit_of
from cardrank.rules.games import Game
from cardrank.rules.pots import POT, divide_pots
from cardrank.stopping import stop_if_asked

_FULL_BOARD = 5
_CLASSES_AT_ONCE = 1 << 18
_FEWEST_SPOTS = 64
_CHOOSE = np.array([[comb(left, taken) for left in range(5)] for taken in range(6)], np.int16)


def applies(spots: Spots) -> bool:
    game = spots.game
    plays_two_at_most = (game.hole_cards_played or spots.seat_size) <= 2
    return max(game.board_sizes) == _FULL_BOARD and plays_two_at_most and flushes(game) is not None


def faces_work(spots: Spots) -> int:
    """Of one spot, as measured."""
    seats, holes = len(spots.seats), len(_holes(spots.seats[0], spots.game))
    is_duel = seats == 2 and not spots.game.low_qualifier
    per_class = 0.15 * holes + (0.6 if is_duel else 3 * seats)
    return int(10 + per_class * comb(len(FACES) + spots.to_come[-1] - 1, spots.to_come[-1]))


class Multisets(NamedTuple):
    faces: Cards
    slots: Ints
    """For each, its (face, how many) pairs as rows of a table of ways, padded with (0, 0)."""
    number: Ints

    def ways(self, left: Cards) -> Ints:
        """How many sets of cards have each one's faces, given the cards left by face and spot."""
        table = _CHOOSE.take(left, axis=1).reshape(-1, left.shape[1])
        ways: Ints = reduce(np.multiply, (look_up(table, slot) for slot in self.slots))
        return ways


@cache
def _multisets(faces: str, size: int) -> Multisets:
    chosen = multisets(sorted(map(FACES.index, faces)), size)
    counts = (chosen[:, :, None] == np.arange(len(FACES))).sum(axis=1)
    slots = -np.sort(-(counts * len(FACES) + np.arange(len(FACES))), axis=1)[:, : max(size, 1)]
    return Multisets(chosen, slots.T.copy(), chosen @ BASE ** np.arange(size)[::-1])


@cache
def _suited_classes(faces: str, size: int, suited: int) -> tuple[Ints, Ints]:
    """Each set of suited faces, as bits; and by others' multiset and set, the whole multiset."""
    sets = multisets(sorted(map(FACES.index, faces)), suited)
    sets, others = (
        sets[(sets[:, 1:] > sets[:, :-1]).all(axis=1)],
        _multisets(faces, size - suited).faces,
    )
    both = np.hstack([np.repeat(others, len(sets), axis=0), np.tile(sets, (len(others), 1))])
    numbers = np.sort(both, axis=1) @ BASE ** np.arange(size)[::-1]
    wholes = np.searchsorted(_multisets(faces, size).number, numbers)
    return (1 << sets.astype(np.intp)).sum(axis=1).astype(np.uint16), wholes.reshape(
        len(others), -1
    )


def count_by_faces(spots: Spots) -> Counts:
    step = max(
        _CLASSES_AT_ONCE // len(_multisets(spots.game.faces, spots.to_come[-1]).faces),
        _FEWEST_SPOTS,
    )
    sums = np.concatenate(
        [_sums(spots.take(slice(at, at + step))) for at in range(0, spots.rows, step)], axis=1
    )
    if len(sums) > 2:
        return sums.reshape(3, len(spots.seats), spots.rows)
    ties = np.broadcast_to(spots.run_outs - sums.sum(axis=0), sums.shape)
    return np.array([POT * sums + POT // 2 * ties, sums, ties])


def _outcomes(high: list[Ints], low: list[Ints]) -> list[Ints]:
    """The measures of each seat. Between two seats with no low, who wins says it all."""
    if len(high) == 2 and not low:
        return [(high[0] > high[1]).view(np.int8), (high[1] > high[0]).view(np.int8)]
    chips = divide_pots(np.array(high), np.array(low) if low else None)
    return list(measures(chips).reshape(-1, *chips.shape[1:]))


def _sums(spots: Spots) -> Ints:
    """By outcome and spot."""
    stop_if_asked()
    game, to_come = spots.game, spots.to_come[-1]
    run_outs = _multisets(game.faces, to_come)
    high = _without_flushes(spots, run_outs, game)
    low = (
        [qualified_lows(each, game) for each in _without_flushes(spots, run_outs, game.low_half)]
        if game.low_qualifier
        else []
    )

    in_deck = np.uint16(sum(1 << FACES.index(face) for face in game.faces))
    unseen = in_deck & ~_face_sets(np.concatenate(spots.groups))
    is_left = (unseen >> np.arange(len(FACES), dtype=np.uint16)[:, None, None] & 1).astype(np.uint8)
    left = is_left.sum(axis=1, dtype=np.uint8)
    ways = run_outs.ways(left)
    sums = np.array(
        [np.einsum("ms,ms->s", each, ways, dtype=np.int64) for each in _outcomes(high, low)]
    )

    on_board, in_hands = _face_sets(spots.board), [_face_sets(seat) for seat in spots.seats]
    most_held, played = np.bitwise_count(np.array(in_hands)).max(axis=0), game.hole_cards_played
    needed = np.where(most_held >= played, 5 - played, 9) if played else 5 - most_held
    for suited in range(to_come + 1):
        all_suits, all_rows = np.nonzero(np.bitwise_count(on_board) + suited >= needed)
        if not len(all_rows):
            continue
        sets, wholes = _suited_classes(game.faces, to_come, suited)
        step = max(_CLASSES_AT_ONCE // wholes.size, _FEWEST_SPOTS // len(high))
        for start in range(0, len(all_rows), step):
            suits, rows = all_suits[start : start + step], all_rows[start : start + step]
            boards = sets[:, None] | on_board[suits, rows]
            plain, lows = (
                [look_up(each.take(rows, axis=1), wholes) for each in half] for half in (high, low)
            )
            flushed = [
                np.maximum(each, _best_flush(seat[:, rows], held[suits, rows], suits, boards, game))
                for each, seat, held in zip(plain, spots.seats, in_hands, strict=True)
            ]
            others = _multisets(game.faces, to_come - suited).ways(
                left[:, rows] - is_left[:, suits, rows]
            )
            can_come = sets[:, None] & ~unseen[suits, rows] == 0
            for total, before, after in zip(
                sums, _outcomes(plain, lows), _outcomes(flushed, lows), strict=True
            ):
                np.add.at(total, rows, _weighed(after - before, others, can_come))
    return sums


def _weighed(changes: Ints, others: Ints, can_come: Ints) -> Ints:
    """Sum over the classes. At most two cards come in other suits, in at most nine ways."""
    narrow, wide = ("int8", "int16") if changes.dtype == np.int8 else ("int32", "int32")
    by_set = (changes * others.astype(narrow)[:, None]).sum(axis=0, dtype=wide)
    sums: Ints = (by_set * can_come).sum(axis=0, dtype=np.int64)
    return sums


def _holes(seat: Cards, game: Game) -> list[Cards]:
    """The groups of hole cards that may play together."""
    return list(map(np.array, combinations(seat, game.hole_cards_played or len(seat))))


def _without_flushes(spots: Spots, run_outs: Multisets, game: Game) -> list[Ints]:
    """Each seat's strength, by run-out and spot."""
    played = game.hole_cards_played
    table = pairing(game, _FULL_BOARD, played or spots.seat_size, played)
    known = BASE ** np.arange(_FULL_BOARD)[::-1][: len(spots.board)] @ face_of(
        np.sort(spots.board, axis=0)
    )
    boards = look_up(table.row_start, run_outs.number[:, None] + known)
    return [
        reduce(
            np.maximum,
            (
                look_up(table.strength, boards + look_up(table.column, as_number(face_of(hole))))
                for hole in _holes(seat, game)
            ),
        )
        for seat in spots.seats
    ]


def _best_flush(seat: Cards, held: Ints, suits: Ints, boards: Ints, game: Game) -> Ints:
    """By set and spot, given the faces in the suit that the seat holds and that the board has."""
    if not game.hole_cards_played:
        best = flushes(game)
        assert best is not None
        return look_up(best, boards | held)
    table = flushes_with(game, game.hole_cards_played)
    starts = [
        np.where(
            (suit_of(hole) == suits).all(axis=0), as_number(face_of(hole)).astype(np.intp) + 1, 0
        )
        for hole in _holes(seat, game)
    ]
    suited_first = np.sort(starts, axis=0)[::-1] * table.shape[1]
    useful = suited_first[: max(np.count_nonzero(suited_first.any(axis=1)), 1)]
    found: Ints = reduce(np.maximum, (look_up(table.ravel(), boards + start) for start in useful))
    return found


def _face_sets(cards: Cards) -> Ints:
    """By suit and spot, a bit for each face that is among the cards."""
    bits, suits = np.uint16(1) << face_of(cards), suit_of(cards)
    return np.array(
        [np.where(suits == suit, bits, 0).sum(axis=0, dtype=np.uint16) for suit in range(4)]
    )
