"""Plain lines: cards, and perhaps a bid."""

import numpy as np

from cardrank.errors import Faults
from cardrank.layout.requests import Request
from cardrank.layout.samples import count_cards_in
from cardrank.notation.bids import trailing_number, trimmed
from cardrank.notation.card_arrays import read_column
from cardrank.notation.numbers import read_bid, split_bid
from cardrank.notation.spans import FEW, Lines, Spans
from cardrank.reading.blocks import Block
from cardrank.reading.grids import add_ranges, as_batch, with_bid_faults
from cardrank.rules.cards import Ints, Mask, look_up
from cardrank.rules.games import HIGHEST_BID
from cardrank.rules.seating import Unreadable, seat


def plain_block(lines: Lines, request: Request, has_bids: bool) -> Block:
    hands, bids, bid_faults = _split(lines.spans, request) if has_bids else (lines.spans, None, {})
    written = read_column(hands, request.style, request.by_array)
    written = written._replace(outlines=list(map(_without_frame, written.outlines)))
    deals, faults = seat([[written]], [], request.shape)
    ranges: dict[int, list[str]] = {}
    add_ranges(ranges, written, hands, request.style)
    batch = as_batch(deals, ranges).adding(bid=bids)
    return Block.of_lines(batch, with_bid_faults(faults, bid_faults, request), *lines)


def _without_frame(outline: str | Unreadable) -> str | Unreadable:
    """Bars at both ends of a line frame it. They are not empty seats."""
    return (
        outline[1:-1]
        if isinstance(outline, str) and outline[:1] == outline[-1:] == "|"
        else outline
    )


def _split(lines: Spans, request: Request) -> tuple[Spans, Ints, Faults]:
    """The cards and the bid of each line."""
    hands, bids, split = _split_digits(lines)
    if np.count_nonzero(~split) > FEW:
        hands, bids, split = _split_digits(trimmed(lines))
    odd, texts, faults = np.flatnonzero(~(split & request.by_array)), [], Faults()
    for row in odd.tolist():
        hand, bid = split_bid(line := lines.text(row))
        try:
            bids[row] = read_bid(bid, request.named.decimal or ("either" if ";" in line else None))
        except Unreadable as error:
            is_card = request.game.suited and count_cards_in(bid, request)
            hand, faults[row] = (line, "no bid") if is_card else (hand, str(error))
        texts.append(hand)
    return hands.replacing(odd, texts), bids, faults


def _split_digits(lines: Spans) -> tuple[Spans, Ints, Mask]:
    """As `_split`, for the lines that end in white space and digits, and which those are."""
    bids, digits = trailing_number(lines, are_lines=True)
    gaps = lines.ends - (digits + np.uint8(1))
    gap = look_up(lines.data, gaps)
    split = ((gap == ord(" ")) | (gap == ord("\t"))) & (digits > 0)
    if digits.max(initial=0) > 12:
        split &= bids <= HIGHEST_BID
    hands = lines._replace(ends=gaps)
    split &= hands.lengths >= 5  # With less than a hand before them, the digits may be cards.
    return hands, bids, split
