"""The numpy API: card codes in, strengths out."""

import numpy as np
from numpy.typing import ArrayLike

from cardrank.engine.threads import map_rows
from cardrank.errors import BadRow, HandError, UsageError
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import Strengths
from cardrank.rules.cards import NO_CARD, Cards, Ints
from cardrank.rules.deals import Deals, count_cards, split_at
from cardrank.rules.games import Game, find_game
from cardrank.rules.legality import Faults, board_may_be_unmarked, find_faults


def strength(
    cards: ArrayLike, game: str | Game = "poker", *, board: ArrayLike | None = None
) -> Strengths:
    """The strength of each row of a matrix of card codes. Higher always wins.

    `board` has a row for each hand, or one row that they all share. Bad rows raise HandError.

    >>> strength([[48, 44, 40, 36, 32], [0, 4, 8, 12, 21]], game="poker").tolist()
    [7462, 1]
    """
    rules = find_game(game)
    hands = _as_matrix(cards, "cards")
    boards = hands[:, :0] if board is None else _as_matrix(np.atleast_2d(board), "board")
    if len(boards) not in (1, len(hands)):
        raise UsageError(f"cards has {len(hands)} rows, but board has {len(boards)}")
    boards = np.broadcast_to(boards, (len(hands), boards.shape[1]))
    result = np.empty(len(hands), np.int32)

    def score(rows: slice) -> Faults:
        faults: Faults = {}
        deals = Deals(_as_cards(hands[rows], faults), _as_cards(boards[rows], faults))
        if board is None and board_may_be_unmarked(rules):
            deals = split_at(deals.hands, np.full(1, rules.seat_size))
        faults = find_faults(deals, rules) | faults
        if not faults:
            result[rows] = strengths(deals, rules)
        return {rows.start + row: reason for row, reason in faults.items()}

    def describe(row: int, reason: str) -> BadRow:
        parts = [" ".join(map(str, matrix[row])) for matrix in (hands, boards) if matrix.size]
        return BadRow(row + 1, " | ".join(parts), reason)

    found = map_rows(score, len(hands))
    if bad_rows := [describe(*fault) for faults in found for fault in sorted(faults.items())]:
        raise HandError.listing(bad_rows)
    return result


def _as_matrix(codes: ArrayLike, name: str) -> Ints:
    matrix = np.asarray(codes.filled(NO_CARD) if hasattr(codes, "filled") else codes)
    if matrix.shape == (0,):
        return np.empty((0, 0), np.uint8)
    if matrix.ndim != 2 or matrix.dtype.kind not in "iu":
        raise HandError(
            f"{name} must be a matrix of integer card codes, a hand a row, not {matrix.dtype} "
            f"of shape {matrix.shape}; cardrank.encode makes one from text"
        )
    return matrix


def _as_cards(codes: Ints, faults: Faults) -> Cards:
    """Narrow codes to bytes, a column at a time, noting any that the later checks would miss."""
    cards = codes.astype(np.uint8, order="F")
    if codes.dtype != np.uint8 and (cards != codes).any():
        for row, column in np.argwhere(cards != codes).tolist():
            faults[row] = f"{codes[row, column]} is not a card code"
    if cards.max(initial=0) >= NO_CARD:
        padding = np.arange(cards.shape[1]) >= count_cards(cards)[:, None]
        for row in np.flatnonzero(((cards == NO_CARD) & ~padding).any(axis=1)).tolist():
            faults.setdefault(row, f"{NO_CARD} is not a card code; it may only pad a row's end")
    return cards
