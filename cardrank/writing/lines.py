"""Random deals as plain lines."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cardrank.rules.cards import Bytes, Ints, look_up, spell
from cardrank.rules.deals import Deals


def plain_lines(deals: Deals, bids: Ints | None, suited: bool) -> bytes:
    """Lines such as `32T3K 765` or `Ah Kd | 5d 6h 2h`. Bids are looked up, so keep them small."""
    rows = len(deals.hands)
    if not rows:
        return b""

    def constant(text: bytes) -> Bytes:
        return np.broadcast_to(np.frombuffer(text, np.uint8), (rows, len(text)))

    seats = [deals.hands] if suited else np.hsplit(deals.hands, deals.hands.shape[1] // 5)
    parts = [part for seat in seats for part in (constant(b" "), spell(seat, suited))][1:]
    if deals.board.size:
        parts += [constant(b" | "), spell(deals.board, suited)]
    if bids is None:
        parts.append(constant(b"\n"))
    else:
        parts.append(look_up(_line_ends(int(bids.max())), bids)[:, None].view(np.uint8))
    return np.hstack(parts).tobytes().translate(None, b"\0")


@cache
def _line_ends(highest_bid: int) -> NDArray[np.bytes_]:
    return np.array([f" {bid}\n" for bid in range(highest_bid + 1)], np.bytes_)
