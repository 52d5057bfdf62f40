"""Deals as text."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cardrank.rules.cards import NO_CARD, Bytes, Cards, Ints, look_up, spell
from cardrank.rules.deals import Deals, count_cards
from cardrank.rules.games import Game


def spell_seats(hands: Cards, game: Game, gap: bytes = b"") -> Bytes:
    """All seats in one text that reads back as the same seats. `gap` is for suitless ones."""
    if hands.shape[1] == 1:
        return spell(hands[:, 0], game.suited)
    sizes = count_cards(hands)
    needed = np.logical_or.accumulate(hands[:, ::-1, 0] != NO_CARD, axis=1)[:, ::-1]
    gaps = np.where(sizes.max(axis=1) == game.seat_size, b" " if game.suited else gap, b" | ")
    parts = []
    for seat in range(hands.shape[1]):
        if seat:
            parts.append(_where(needed[:, seat], gaps))
        parts += [
            spell(hands[:, seat], game.suited),
            _where(needed[:, seat] & (sizes[:, seat] == 0), b"????"),
        ]
    return np.hstack(parts)


def _where(wanted: NDArray[np.bool_], texts: NDArray[np.bytes_] | bytes) -> Bytes:
    spelled = np.where(wanted, texts, b"")[:, None].view(np.uint8)
    return spelled[:, spelled.any(axis=0)] if wanted.any() else spelled[:, :0]


def plain_lines(deals: Deals, bids: Ints | None, game: Game) -> bytes:
    """Lines such as `32T3K 765` or `Ah Kd | 5d 6h 2h`. Bids are looked up, so keep them small."""
    rows = len(deals.hands)
    if not rows:
        return b""

    def constant(text: bytes) -> Bytes:
        return np.broadcast_to(np.frombuffer(text, np.uint8), (rows, len(text)))

    parts = [spell_seats(deals.hands, game, b" ")]
    if deals.board.size:
        parts += [constant(b" | "), spell(deals.board, game.suited)]
    if bids is None:
        parts.append(constant(b"\n"))
    else:
        parts.append(look_up(_line_ends(int(bids.max())), bids)[:, None].view(np.uint8))
    return np.hstack(parts).tobytes().translate(None, b"\0")


@cache
def _line_ends(highest_bid: int) -> NDArray[np.bytes_]:
    return np.array([f" {bid}\n" for bid in range(highest_bid + 1)], np.bytes_)
