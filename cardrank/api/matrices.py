"""The numpy API: card codes in, strengths out."""

import numpy as np
from numpy.typing import ArrayLike

from cardrank.engine.threads import Threads
from cardrank.errors import BadRow, Fault, Faults, HandError, UsageError, worded
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import Strengths
from cardrank.rules.cards import JOKER, NO_CARD, Cards, Ints
from cardrank.rules.deals import Deals
from cardrank.rules.games import Game, find_game
from cardrank.rules.legality import deck_faults, find_faults
from cardrank.rules.row_shape import RowShape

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
        """Fill in one block of `result` or, if the block has bad rows, return their faults."""
        bad_codes: Faults = {}
        hand = _as_cards(hands[rows], bad_codes)
        shared = _as_cards(boards[rows], bad_codes)
        if board is None and rules.board_may_be_unmarked:
            hand, shared = hand[:, : rules.seat_size], hand[:, rules.seat_size :]
        deals = Deals(hand[:, None], shared)  # Each deal has one seat.
        faults = find_faults(deals, RowShape.of_hand(rules)) | bad_codes
        if not faults:
            result[rows] = strengths(deals, rules)[:, 0]
        return {rows.start + row: reason for row, reason in faults.items()}

    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(hands), _BLOCK_ROWS)]
    all_faults: Faults = {}
    with Threads(None if len(blocks) > 1 else 1) as threads:
        for block_faults in threads.map(score, blocks):
            all_faults |= block_faults
    _require_no_faults(all_faults, hands, boards)
    return result


def legal_cards(codes: ArrayLike, game: Game) -> Cards:
    """Check that each row, of whatever length, could be dealt from the game's deck."""
    matrix = _as_matrix(codes, "cards")
    bad_codes: Faults = {}
    cards = _as_cards(matrix, bad_codes)
    _require_no_faults(deck_faults(cards.T, game) | bad_codes, matrix)
    return cards


def _require_no_faults(faults: Faults, *matrices: Ints) -> None:
    """Raise a HandError that lists any bad rows, each shown as its codes in the matrices."""

    def text(row: int) -> str:
        parts = [" ".join(map(str, matrix[row])) for matrix in matrices if matrix.size]
        return " | ".join(parts)

    if faults:
        raise HandError.listing(
            [BadRow(row + 1, text(row), worded(faults[row].text)) for row in sorted(faults)]
        )


def _as_matrix(codes: ArrayLike, name: str) -> Ints:
    """The caller's argument `name` as a matrix of integers. A masked entry becomes NO_CARD."""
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
    """Narrow codes to bytes, and add to `faults` each row that has a code for no known card.

    The later checks would miss those: a code may wrap round to a legal byte. The result is stored
    a column at a time, as the evaluator reads it.
    """
    cards = codes.astype(np.uint8, order="F")
    has_wrapped = codes.dtype != np.uint8 and (cards != codes).any()
    if has_wrapped or cards.max(initial=0) > JOKER:
        # NO_CARD is padding only if nothing else follows it in its row.
        is_padding = np.logical_and.accumulate(codes[:, ::-1] == NO_CARD, axis=1)[:, ::-1]
        is_bad = ((codes < 0) | (codes > JOKER)) & ~is_padding
        for row, column in np.argwhere(is_bad).tolist():
            code = codes[row, column]
            advice = "; it may only pad a row's end" if code == NO_CARD else ""
            faults.setdefault(row, Fault(f"{code} is not a card code{advice}"))
            cards[row, column] = NO_CARD
    return cards
