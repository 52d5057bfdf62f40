"""Writes deals as text, for many rows at once.

Each piece of a line is a matrix of bytes, a row for each deal, in which zero bytes are filler. The
pieces are put side by side, and the filler is dropped at the end.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cardrank.rules.cards import NO_CARD, Bytes, Cards, Ints, look_up, spell
from cardrank.rules.deals import Deals, count_cards
from cardrank.rules.games import Game


def spell_seats(hands: Cards, game: Game, suitless_gap: bytes = b"") -> Bytes:
    """Each row's seats as one text, which reads back as the same seats.

    Seats of the game's default size are separated by a space, or by `suitless_gap` in a game
    without suits. Any others are separated by bars. An empty seat before a taken one is `????`.
    """
    if hands.shape[1] == 1:
        return spell(hands[:, 0], game.suited)
    sizes = count_cards(hands)
    is_taken = hands[:, :, 0] != NO_CARD
    # A seat is written if it is taken, or any later seat is.
    is_written = np.logical_or.accumulate(is_taken[:, ::-1], axis=1)[:, ::-1]
    plain_gap = b" " if game.suited else suitless_gap
    gaps = np.where(sizes.max(axis=1) == game.seat_size, plain_gap, b" | ")
    pieces = []
    for seat in range(hands.shape[1]):
        if seat:
            pieces.append(_text_where(is_written[:, seat], gaps))
        pieces.append(spell(hands[:, seat], game.suited))
        pieces.append(_text_where(is_written[:, seat] & (sizes[:, seat] == 0), b"????"))
    return np.hstack(pieces)


def _text_where(wanted: NDArray[np.bool_], texts: NDArray[np.bytes_] | bytes) -> Bytes:
    """A piece that has the text in the wanted rows, and filler in the others."""
    piece = np.where(wanted, texts, b"")[:, None].view(np.uint8)
    return piece[:, piece.any(axis=0)] if wanted.any() else piece[:, :0]


def plain_lines(deals: Deals, bids: Ints | None, game: Game) -> bytes:
    """Lines such as `32T3K 765` or `Ah Kd | 5d 6h 2h`.

    The text of each bid comes from a table of all bids up to the highest, so bids must be small.
    """
    rows = len(deals.hands)
    if not rows:
        return b""

    def constant(text: bytes) -> Bytes:
        return np.broadcast_to(np.frombuffer(text, np.uint8), (rows, len(text)))

    pieces = [spell_seats(deals.hands, game, suitless_gap=b" ")]
    if deals.board.size:
        pieces += [constant(b" | "), spell(deals.board, game.suited)]
    if bids is None:
        pieces.append(constant(b"\n"))
    else:
        line_ends = look_up(_line_ends(int(bids.max())), bids)
        pieces.append(line_ends[:, None].view(np.uint8))
    return np.hstack(pieces).tobytes().translate(None, b"\0")


@cache
def _line_ends(highest_bid: int) -> NDArray[np.bytes_]:
    """The text that follows the cards, indexed by the bid."""
    return np.array([f" {bid}\n" for bid in range(highest_bid + 1)], np.bytes_)
