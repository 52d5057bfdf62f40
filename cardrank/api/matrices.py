"""The numpy API: card codes in, strengths out."""

import numpy as np
from numpy.typing import ArrayLike

from cardrank.engine.threads import Threads
from cardrank.errors import BadRow, Faults, HandError, UsageError, worded
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import Strengths
from cardrank.rules.cards import JOKER, NO_CARD, Cards, Ints
from cardrank.rules.deals import Deals
from cardrank.rules.games import Game, find_game
from cardrank.rules.legality import RowShape, deck_faults, find_faults

_BLOCK_ROWS = 3 << 16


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
        hand, shared = _as_cards(hands[rows], faults), _as_cards(boards[rows], faults)
        if board is None and rules.board_may_be_unmarked:
            hand, shared = hand[:, : rules.seat_size], hand[:, rules.seat_size :]
        deals = Deals(hand[:, None], shared)
        faults = find_faults(deals, RowShape.of_hand(rules)) | faults
        if not faults:
            result[rows] = strengths(deals, rules)[:, 0]
        return {rows.start + row: reason for row, reason in faults.items()}

    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(hands), _BLOCK_ROWS)]
    with Threads(None if len(blocks) > 1 else 1) as threads:
        found = list(threads.map(score, blocks))
    _require_none(
        {row: reason for faults in found for row, reason in faults.items()}, hands, boards
    )
    return result


def legal_cards(codes: ArrayLike, game: Game) -> Cards:
    """A matrix whose rows could be dealt from the game's deck, however many cards they have."""
    matrix, faults = _as_matrix(codes, "cards"), Faults()
    cards = _as_cards(matrix, faults)
    _require_none(deck_faults(cards.T, game) | faults, matrix)
    return cards


def _require_none(faults: Faults, *matrices: Ints) -> None:
    def text(row: int) -> str:
        return " | ".join(" ".join(map(str, matrix[row])) for matrix in matrices if matrix.size)

    if faults:
        raise HandError.listing(
            [BadRow(row + 1, text(row), worded(faults[row])) for row in sorted(faults)]
        )


def _as_matrix(codes: ArrayLike, name: str) -> Ints:
    try:
        matrix = np.asarray(codes.filled(NO_CARD) if hasattr(codes, "filled") else codes)
    except ValueError:
        raise HandError(f"the rows of {name} differ in length: end short ones in NO_CARD") from None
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
    if (codes.dtype != np.uint8 and (cards != codes).any()) or cards.max(initial=0) > JOKER:
        padding = np.logical_and.accumulate(codes[:, ::-1] == NO_CARD, axis=1)[:, ::-1]
        for row, column in np.argwhere(((codes < 0) | (codes > JOKER)) & ~padding).tolist():
            code, cards[row, column] = codes[row, column], NO_CARD
            advice = "; it may only pad a row's end" if code == NO_CARD else ""
            faults.setdefault(row, f"{code} is not a card code{advice}")
    return cards
