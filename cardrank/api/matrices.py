"""The numpy API: card codes in, strengths out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardrank.engine.threads import Threads
from cardrank.errors import BadRow, Fault, Faults, HandError, UsageError, option, worded
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import Strengths
from cardrank.notation.spellings import PADDING_ADVICE
from cardrank.rules.cards import JOKER, NO_CARD, Cards, Ints
from cardrank.rules.choosing import GameLike, find_game
from cardrank.rules.deals import Deals
from cardrank.rules.games import Game
from cardrank.rules.legality import deck_faults, find_faults
from cardrank.rules.row_shape import RowShape

_BLOCK_ROWS = 3 << 16


def strength(
    cards: ArrayLike, game: GameLike = "poker", *, board: ArrayLike | None = None
) -> Strengths:
    """The strength of each row of a matrix of card codes. Higher always wins.

    `board` has a row for each hand, or one row that they all share. Bad rows raise HandError.

    >>> strength([[48, 44, 40, 36, 32], [0, 4, 8, 12, 21]], game="poker").tolist()
    [7462, 1]
    """
    rules = find_game(game)
    hands = as_matrix(cards, "cards")
    boards = for_each_row(board, "board", len(hands), of="cards")
    result = np.empty(len(hands), np.int32)

    def score(rows: slice) -> Faults:
        """Fill in one block of `result` or, if the block has bad rows, return their faults."""
        bad_codes: Faults = {}
        hand = as_cards(hands[rows], bad_codes)
        shared = as_cards(boards[rows], bad_codes)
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
    require_no_faults(all_faults, hands, boards)
    return result


def legal_cards(codes: ArrayLike, game: Game) -> Cards:
    """Check that each row, of whatever length, could be dealt from the game's deck."""
    matrix = as_matrix(codes, "cards")
    bad_codes: Faults = {}
    cards = as_cards(matrix, bad_codes)
    require_no_faults(deck_faults(cards.T, game) | bad_codes, matrix)
    return cards


def require_no_faults(faults: Faults, *matrices: Ints) -> None:
    """Raise a HandError that lists any bad rows, each shown as its codes in the matrices."""

    def text(row: int) -> str:
        parts = [" ".join(map(str, matrix[row])) for matrix in matrices if matrix.size]
        return " | ".join(parts)

    if faults:
        raise HandError.listing(
            [BadRow(row + 1, text(row), worded(faults[row].text)) for row in sorted(faults)]
        )


def as_matrix(codes: ArrayLike, name: str, by_seat: bool = False) -> Ints:
    """The caller's argument `name` as integers by row and card. A masked entry becomes NO_CARD.

    If `by_seat`, they are by row, seat and card, and a plain matrix is one seat.
    """
    matrix = _as_array(codes, name)
    if not matrix.size:  # numpy makes floats of an empty list.
        matrix = np.empty((0, 0) if matrix.ndim == 1 else matrix.shape, np.uint8)
    if matrix.ndim not in (2, 2 + by_seat) or matrix.dtype.kind not in "iu":
        raise HandError(
            f"{name} must be a matrix of integer card codes, a hand a row, not {matrix.dtype} "
            f"of shape {matrix.shape}; cardrank.encode makes one from text"
        )
    if not by_seat:
        return matrix
    seats = matrix[:, None] if matrix.ndim == 2 else matrix
    return seats if seats.size else np.full((len(seats), max(seats.shape[1], 1), 1), NO_CARD)


def _as_array(codes: ArrayLike, name: str) -> Ints:
    try:
        return np.asarray(codes.filled(NO_CARD) if hasattr(codes, "filled") else codes)
    except ValueError:
        raise HandError(f"the rows of {name} differ in length: end short ones in NO_CARD") from None


def for_each_row(codes: ArrayLike | None, name: str, rows: int, of: str) -> Ints:
    """Cards such as a board, which are given for each of the rows of `of`, for all, or not."""
    if codes is None:
        return np.empty((rows, 0), np.uint8)
    matrix = as_matrix(np.atleast_2d(_as_array(codes, name)), name)
    if len(matrix) not in (1, rows):
        raise UsageError(f"{of} has {rows} rows, but {name} has {len(matrix)}")
    return matrix if len(matrix) == rows else np.broadcast_to(matrix, (rows, matrix.shape[1]))


def as_cards(codes: Ints, faults: Faults) -> Cards:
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
            advice = {NO_CARD: "; it may only pad a row's end", -1: PADDING_ADVICE}.get(code, "")
            faults.setdefault(row, Fault(f"{code} is not a card code{advice}"))
            cards[row, column] = NO_CARD
    return cards


def require_columns_not_codes(table: Any, **keywords: Any) -> None:
    """Refuse card codes for a keyword that names columns of a table, by label or by position."""
    for name, given in keywords.items():
        if given is None or isinstance(given, str | int):
            continue
        numbers = np.asarray(given, object)
        if not all(isinstance(each, int | np.integer | list) for each in numbers.flat):
            continue
        labels = list(table) if isinstance(table, Mapping) else list(getattr(table, "columns", []))
        first_row = next(iter(table), "") if isinstance(table, list | tuple | np.ndarray) else ""
        width = len(labels) or (len(first_row) if np.ndim(first_row) else 1)
        if numbers.ndim > 1 or any(
            each not in [*labels, *range(width + 1)] for each in numbers.flat
        ):
            raise UsageError(
                f"{option(name)} names columns here. "
                "For card codes, use cardrank.equity_array or cardrank.odds_array"
            )
