"""The shortcut for games with a board: count run-outs by their faces, and never deal them.

Flushes aside, a run-out is a multiset of faces, and stands for as many boards as its faces have
cards left: 6,188 multisets for the 1,712,304 boards before the flop. Settle those. Then, for each
suit in which a seat could flush, add the difference that the flush makes, over the classes

    (set of faces that come in that suit) x (multiset of faces that come in the others).

A flush needs three of its suit on the board, which only one suit can have, so nothing counts twice.

A *spot* is a deal with cards still to come, and a *run-out* is one way for them to come. A *face
set* is an integer with a bit for each face. Arrays have the spot as their last axis.
"""

from collections.abc import Callable, Iterator
from functools import cache, reduce
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from cardrank.evaluator.numbering import BASE, as_number, multisets
from cardrank.evaluator.search import qualified_lows
from cardrank.evaluator.shortcuts import flushes, flushes_with, group_table
from cardrank.evaluator.tables import cached_by_scale
from cardrank.operations.equity.spots import Counts, Spots, by_face, face_sets, measures
from cardrank.rules.cards import FACES, Cards, Ints, face_of, look_up, suit_of
from cardrank.rules.games import WHOLE_BOARD, Game
from cardrank.rules.pots import POT, divide_pots
from cardrank.stopping import stop_if_asked

Outcomes = Callable[[list[Ints], list[Ints]], list[Ints]]
"""Gives what is counted of a showdown, from each seat's high strengths and any low ones.

An outcome that is only ever 0 or 1 is int8, which is quickest to add up.
"""
_MORE_THAN_ANY_BOARD = 9
_CLASSES_AT_ONCE = 1 << 20  # Over all seats.
_FEWEST_SPOTS = 64  # The spot is the innermost axis, and numpy is slow if that is short.
_CHOOSE = np.array([[comb(left, taken) for left in range(5)] for taken in range(6)], np.int16)
"""The ways to take cards of one face, by how many are taken and then by how many are left."""

# Measured costs, in evaluations of a seven-card hand. All but the first are for one multiset.
_WORK_PER_SPOT = 10
_WORK_PER_HOLE = 0.15
_WORK_TO_SETTLE_A_DUEL = 0.6
_WORK_TO_SETTLE_A_SEAT = 3


def can_count_by_faces(spots: Spots) -> bool:
    """Whether these spots can be counted by their faces."""
    game = spots.game
    plays_two_at_most = (game.hole_cards_played or spots.seat_size) <= 2
    return (
        max(game.board_sizes) == WHOLE_BOARD
        and plays_two_at_most
        and not spots.random_seats
        and flushes(game) is not None
    )


def faces_work(spots: Spots) -> int:
    """The cost of counting one spot by its faces, in evaluations of a seven-card hand."""
    holes = comb(spots.seat_size, spots.game.hole_cards_played or spots.seat_size)
    seats = len(spots.seats)
    to_settle = _WORK_TO_SETTLE_A_DUEL if _is_duel(spots) else _WORK_TO_SETTLE_A_SEAT * seats
    per_multiset = _WORK_PER_HOLE * holes + to_settle
    to_come = spots.to_come[-1]
    multiset_count = comb(len(FACES) + to_come - 1, to_come)
    return int(_WORK_PER_SPOT + per_multiset * multiset_count)


def sum_by_faces(spots: Spots, outcomes: Outcomes) -> Ints:
    """The sum of each outcome over all run-outs, by outcome and spot."""
    run_outs = _multisets(spots.game.faces, spots.to_come[-1])
    step = max(_CLASSES_AT_ONCE // len(run_outs.faces) // len(spots.seats), _FEWEST_SPOTS)
    parts = (spots.take(slice(start, start + step)) for start in range(0, spots.rows, step))
    return np.concatenate([_sum_outcomes(part, run_outs, outcomes) for part in parts], axis=1)


def count_by_faces(spots: Spots) -> Counts:
    """Each seat's chips, whole pots and shared pots over all run-outs, by measure, seat, spot."""
    sums = sum_by_faces(spots, _pot_outcomes)
    if not _is_duel(spots):
        return sums.reshape(3, len(spots.seats), spots.rows)
    wins = sums
    ties = spots.run_outs - wins - wins[::-1]
    chips = POT * wins + POT // 2 * ties
    return np.array([chips, wins, ties])


def _is_duel(spots: Spots) -> bool:
    """Whether two seats play with no low. Then ties and chips follow from the wins alone."""
    return len(spots.seats) == 2 and not spots.game.low_qualifier


class Multisets(NamedTuple):
    """Every multiset of one size that a game's faces make."""

    faces: Cards
    """By multiset and card, in ascending order."""
    slots: Ints
    """By slot and multiset: 13 * count + face, for each face in it. Spare slots have count 0."""
    number: Ints
    """Each multiset's faces, read as the digits of a number. The numbers ascend."""

    def ways(self, left: Cards) -> Ints:
        """By multiset and spot, how many sets of cards have exactly those faces.

        `left` is the number of cards that are left, by face and spot.
        """
        ways_by_slot = _CHOOSE.take(left, axis=1).reshape(-1, left.shape[1])
        ways: Ints = reduce(np.multiply, (look_up(ways_by_slot, slot) for slot in self.slots))
        return ways


@cache
def _multisets(faces: str, size: int) -> Multisets:
    chosen = multisets(sorted(map(FACES.index, faces)), size)
    every_face = np.arange(len(FACES))
    counts = (chosen[:, :, None] == every_face).sum(axis=1)  # By multiset and face.
    # With the largest counts first, the first `size` slots hold every face that occurs.
    largest_first = -np.sort(-(counts * len(FACES) + every_face), axis=1)
    slots = largest_first[:, : max(size, 1)]
    return Multisets(faces=chosen, slots=slots.T.copy(), number=chosen @ _place_values(size))


@cache
def _place_values(digits: int) -> Ints:
    """What each digit of a number of faces is worth, highest first."""
    return BASE ** np.arange(digits)[::-1]


@cache
def _suited_classes(faces: str, size: int, suited: int) -> tuple[Ints, Ints]:
    """The classes of run-outs of `size` cards, of which `suited` come in the flush's suit.

    The first array has each face set that can come in that suit. The second is by off-suit
    multiset and face set: the index, in `_multisets(faces, size)`, of the two together.
    """
    with_repeats = multisets(sorted(map(FACES.index, faces)), suited)
    all_differ = (with_repeats[:, 1:] > with_repeats[:, :-1]).all(axis=1)
    in_suit = with_repeats[all_differ]
    face_sets = (1 << in_suit.astype(np.intp)).sum(axis=1).astype(np.uint16)

    off_suit = _multisets(faces, size - suited).faces
    every_pair = np.hstack(
        [np.repeat(off_suit, len(in_suit), axis=0), np.tile(in_suit, (len(off_suit), 1))]
    )
    numbers = np.sort(every_pair, axis=1) @ _place_values(size)
    run_out_of_class = np.searchsorted(_multisets(faces, size).number, numbers)
    return face_sets, run_out_of_class.reshape(len(off_suit), -1)


def _sum_outcomes(spots: Spots, run_outs: Multisets, outcomes: Outcomes) -> Ints:
    stop_if_asked()
    game = spots.game
    high = _without_flushes(spots, game)
    low = []
    if game.low_qualifier:
        every_low = _without_flushes(spots, game.low_half)
        low = [qualified_lows(strengths, game) for strengths in every_low]

    cards = _CardsBySuit(spots)
    ways = run_outs.ways(cards.left_by_face)
    boards = spots.run_outs
    sums: Ints = np.array(
        [_sum_over_multisets(each, ways, boards) for each in outcomes(high, low)], np.int64
    )
    for draws in _flush_draws(spots, cards):
        for total, change in zip(sums, draws.changes(high, low, outcomes), strict=True):
            np.add.at(total, draws.rows, change)  # A spot occurs once for each suit that it draws.
    return sums


def _sum_over_multisets(outcome: Ints, ways: Ints, total: int) -> Ints:
    """By spot, the sum of an outcome times its ways. A spot's ways add up to `total`."""
    if outcome.dtype != np.int8:
        return np.asarray(np.einsum("ms,ms->s", outcome, ways, dtype=np.int64))
    sums: Ints = (outcome * ways).sum(axis=0, dtype=np.int16 if total < 1 << 15 else np.int32)
    return sums


def _pot_outcomes(high: list[Ints], low: list[Ints]) -> list[Ints]:
    """The `Outcomes` of equity.

    In a duel, they are whether each seat wins. Otherwise, they are the chips of each seat, then
    whether each takes the whole pot, then whether each takes a part.
    """
    if len(high) == 2 and not low:
        return [(high[0] > high[1]).view(np.int8), (high[1] > high[0]).view(np.int8)]
    chips = divide_pots(np.array(high), np.array(low) if low else None)
    return list(measures(chips).reshape(-1, *chips.shape[1:]))


def _without_flushes(spots: Spots, game: Game) -> list[Ints]:
    """Each seat's strength if flushes did not count, by run-out and spot."""
    played, known = game.hole_cards_played, len(spots.board)
    column, table = _by_run_out(game, played or spots.seat_size, played, known)
    known_number = _place_values(known) @ face_of(np.sort(spots.board, axis=0))
    board = np.searchsorted(_multisets(game.faces, known).number, known_number)
    rows = table.reshape(-1, table.shape[2])

    def strength_with(hole: Cards) -> Ints:
        return look_up(rows, look_up(column, as_number(face_of(hole))) * table.shape[1] + board)

    by_spot = (reduce(np.maximum, map(strength_with, _holes(seat, game))) for seat in spots.seats)
    return [np.ascontiguousarray(strengths.T) for strengths in by_spot]


@cached_by_scale
def _by_run_out(game: Game, hole: int, played: int | None, known: int) -> tuple[Ints, Ints]:
    """The `GroupTable` of boards and hole cards, arranged so that a spot's run-outs make one row.

    The first array is its `column`. The second has the strengths, by that column, by the multiset
    of the `known` board cards, and by the multiset of the run-out.
    """
    table = group_table(game, WHOLE_BOARD, hole, played)
    # In the number of a full board, the known cards are the high digits and the run-out the low.
    high_digits = _multisets(game.faces, known).number * BASE ** (WHOLE_BOARD - known)
    boards = high_digits[:, None] + _multisets(game.faces, WHOLE_BOARD - known).number
    by_column = table.strength.reshape(-1, table.width).T.copy()
    return table.column, by_column.take(look_up(table.row_start, boards) // table.width, axis=1)


def _holes(seat: Cards, game: Game) -> list[Cards]:
    """The groups of hole cards that may play together, each by card and spot."""
    size = game.hole_cards_played or len(seat)
    return [seat] if size == len(seat) else list(map(np.array, combinations(seat, size)))


class _CardsBySuit:
    """Where the cards of some spots are: on the board, in a hand, or left in the deck."""

    def __init__(self, spots: Spots) -> None:
        # These are face sets, by suit and spot.
        self.on_board = face_sets(spots.board)
        self.in_hands = [face_sets(seat) for seat in spots.seats]
        self.unseen = spots.unseen_faces()

        self.is_left = by_face(self.unseen).view(np.uint8)  # By face, suit and spot.
        self.left_by_face = self.is_left.sum(axis=1, dtype=np.uint8)

    def needed_on_board(self, played: int | None) -> Ints:
        """By suit and spot, how many cards of that suit a board needs for any seat to flush."""
        most_held: Ints = np.bitwise_count(np.array(self.in_hands)).max(axis=0)
        if played:
            return np.where(most_held >= played, 5 - played, _MORE_THAN_ANY_BOARD)
        return 5 - most_held


class _FlushDraws:
    """Pairs of a suit and a spot, in which a seat flushes if `suited` more of that suit come.

    Draw i is the suit `suits[i]` in the spot `rows[i]`. Arrays have the draw as their last axis.
    """

    def __init__(
        self, spots: Spots, cards: _CardsBySuit, *, suited: int, suits: Ints, rows: Ints
    ) -> None:
        self.spots = spots
        self.cards = cards
        self.suited = suited
        self.suits = suits
        self.rows = rows

    def changes(self, high: list[Ints], low: list[Ints], outcomes: Outcomes) -> list[Ints]:
        """For each outcome, what flushes add to its sum, by draw.

        `high` and `low` are each seat's strengths without flushes, by run-out and spot.
        """
        cards, suits, rows = self.cards, self.suits, self.rows
        faces = self.spots.game.faces
        to_come = self.spots.to_come[-1]
        face_sets, run_out_of_class = _suited_classes(faces, to_come, self.suited)

        # These strengths are by off-suit multiset, face set and draw.
        plain = [look_up(seat.take(rows, axis=1), run_out_of_class) for seat in high]
        lows = [look_up(seat.take(rows, axis=1), run_out_of_class) for seat in low]
        boards = face_sets[:, None] | cards.on_board[suits, rows]
        with_flushes = [
            np.maximum(strengths, self._best_flush(seat, boards))
            for seat, strengths in enumerate(plain)
        ]

        left_off_suit = cards.left_by_face[:, rows] - cards.is_left[:, suits, rows]
        off_suit_ways = _multisets(faces, to_come - self.suited).ways(left_off_suit)
        can_come = (face_sets[:, None] & ~cards.unseen[suits, rows]) == 0
        pairs = zip(outcomes(plain, lows), outcomes(with_flushes, lows), strict=True)
        return [
            _sum_over_classes(after - before, off_suit_ways, can_come) for before, after in pairs
        ]

    def _best_flush(self, seat: int, boards: Ints) -> Ints:
        """The strength of a seat's best flush, or 0, by face set and draw.

        `boards` has the same axes, and holds the face set of the full board in the draw's suit.
        """
        game = self.spots.game
        if not game.hole_cards_played:
            best_by_face_set = flushes(game)
            assert best_by_face_set is not None
            held = self.cards.in_hands[seat][self.suits, self.rows]
            return look_up(best_by_face_set, boards | held)

        # Each group of hole cards picks a row of the table. Row 0, all zeros, is for no flush.
        table = flushes_with(game, game.hole_cards_played)
        table_rows = []
        for hole in _holes(self.spots.seats[seat][:, self.rows], game):
            is_in_suit = (suit_of(hole) == self.suits).all(axis=0)
            table_rows.append(np.where(is_in_suit, as_number(face_of(hole)).astype(np.intp) + 1, 0))
        # Few groups are in the suit. With those sorted first, the rest need no look-up.
        row_starts = np.sort(table_rows, axis=0)[::-1] * table.shape[1]
        most_in_suit = np.count_nonzero(row_starts.any(axis=1))
        useful = row_starts[: max(most_in_suit, 1)]
        best: Ints = reduce(np.maximum, (look_up(table.ravel(), boards + row) for row in useful))
        return best


def _flush_draws(spots: Spots, cards: _CardsBySuit) -> Iterator[_FlushDraws]:
    """Every flush draw of the spots, in groups that are small enough to settle at once."""
    to_come = spots.to_come[-1]
    needed = cards.needed_on_board(spots.game.hole_cards_played)
    still_needed = needed.astype(np.int8) - np.bitwise_count(cards.on_board).view(np.int8)
    for suited in range(max(still_needed.min(), 0), to_come + 1):
        suits, rows = np.nonzero(still_needed <= suited)
        _, run_out_of_class = _suited_classes(spots.game.faces, to_come, suited)
        step = max(_CLASSES_AT_ONCE // run_out_of_class.size, _FEWEST_SPOTS) // len(spots.seats)
        for start in range(0, len(rows), step):
            some = slice(start, start + step)
            yield _FlushDraws(spots, cards, suited=suited, suits=suits[some], rows=rows[some])


def _sum_over_classes(changes: Ints, off_suit_ways: Ints, can_come: Ints) -> Ints:
    """By draw, the sum of the changes, each times the number of boards in its class.

    `changes` is by off-suit multiset, face set and draw. `off_suit_ways` lacks the second of those
    axes, and `can_come` the first. Narrow types are faster, and they are safe here: at most two
    cards come in other suits, in at most nine ways.
    """
    narrow, wide = ("int8", "int16") if changes.dtype == np.int8 else ("int32", "int32")
    by_face_set = (changes * off_suit_ways.astype(narrow)[:, None]).sum(axis=0, dtype=wide)
    sums: Ints = (by_face_set * can_come).sum(axis=0, dtype=np.int64)
    return sums
