"""Plain lines: cards, then perhaps `|` and a board, then perhaps a bid."""

from contextlib import suppress

import numpy as np

from cardrank.notation.card_arrays import FEW, CardReader
from cardrank.notation.number_arrays import tidied, trailing_number
from cardrank.notation.spans import Lines, Spans
from cardrank.notation.spellings import Style, Unreadable, read_bid, read_cards, split_bid
from cardrank.reading.blocks import Block, Request, all_faults, split_board
from cardrank.rules.cards import Ints, Mask, look_up
from cardrank.rules.games import HIGHEST_BID
from cardrank.rules.legality import Faults


def plain_block(lines: Lines, request: Request, has_bids: bool) -> Block:
    spans, style = lines.spans, request.style(all_cards=True)
    bid_faults: Faults = {}
    if has_bids:
        hands, bids, split = _split_bids(spans)
        if np.count_nonzero(~split) > FEW:
            hands, bids, split = _split_bids(tidied(spans))
        reader = CardReader(hands, style)
        texts = {}
        for row in np.flatnonzero(reader.unread | ~split).tolist():
            texts[row], bids[row], reason = _split_line(spans.text(row), style)
            if reason:
                bid_faults[row] = reason
    else:
        bids, reader = None, CardReader(spans, style)
        texts = {row: spans.text(row) for row in np.flatnonzero(reader.unread).tolist()}
    card_faults = reader.read_singly(texts.items())
    deals = split_board(reader.cards, reader.marks, request)
    faults = all_faults(deals, request, card_faults, bid_faults)
    return Block(deals, bids, faults, spans.text, lines.numbers, lines.physical_count)


def _split_bids(lines: Spans) -> tuple[Spans, Ints, Mask]:
    """The cards and the bid of each line, and whether it ends in white space and digits."""
    bids, digits = trailing_number(lines)
    gaps = lines.ends - digits
    gaps -= 1
    gap = look_up(lines.data, gaps)
    split = ((gap == ord(" ")) | (gap == ord("\t"))) & (digits > 0) & (bids <= HIGHEST_BID)
    hands = lines._replace(ends=gaps)
    if len(gaps) and hands.lengths.min() < 5:
        split &= hands.lengths >= 5  # With less than a hand before them, the digits may be cards.
    return hands, bids, split


def _split_line(line: str, style: Style) -> tuple[str, int, str | None]:
    """The text of a line's cards, its bid, and what is wrong with the bid."""
    hand, bid = split_bid(line)
    try:
        return hand, read_bid(bid, decimal_comma=";" in line), None
    except Unreadable as error:
        with suppress(Unreadable):
            if style.suited and read_cards(bid, style)[0]:
                return line, 0, "no bid"
        return hand, 0, str(error)
