"""Plain lines: cards, and perhaps a bid."""

import re

import numpy as np

from cardrank.errors import Faults, Unreadable
from cardrank.layout.requests import Request
from cardrank.layout.samples import count_cards_in
from cardrank.notation.bid_arrays import read_bids, trailing_number
from cardrank.notation.bids import read_bid, split_bid
from cardrank.notation.card_arrays import read_column
from cardrank.notation.spans import FEW, Lines, Spans
from cardrank.reading.blocks import Block, add_ranges, as_batch, with_bid_faults
from cardrank.rules.cards import Ints, Mask, look_up
from cardrank.rules.games import HIGHEST_BID
from cardrank.rules.seating import seat

_ENDS_OF_PLAIN_WORDS = bytes([*range(33), *b'",;', *range(127, 256)])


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
    faults: Faults = {}
    if request.by_array and split.all():
        return hands, bids, faults
    if np.count_nonzero(~split) > FEW and request.by_array:
        hands, bids, faults, split = _split_words(lines, request)
    odd, texts = np.flatnonzero(~(split & request.by_array)), []
    for row in odd.tolist():
        hand, bid = split_bid(line := lines.text(row))
        try:
            follows_semicolon = re.search(r';\s*"?[^\s;"]*"?[;,\s]*$', line)
            bids[row] = read_bid(
                bid, request.column_options.decimal or ("either" if follows_semicolon else None)
            )
        except Unreadable as error:
            hand, faults[row] = (line, "no bid") if _is_cards(bid, request) else (hand, str(error))
        texts.append(hand)
    return hands.replacing(odd, texts), bids, faults


def _is_cards(word: str, request: Request) -> bool:
    return request.game.suited and count_cards_in(word, request) > 0


def _split_words(lines: Spans, request: Request) -> tuple[Spans, Ints, Faults, Mask]:
    """As `_split`, for the lines whose last word is plain enough, and which those are."""
    lines = lines.without_trailing(b" \t")
    words = lines.word_at(lines.ends, _ENDS_OF_PLAIN_WORDS)
    numbers = lines.word_at(lines.ends, bytes(set(range(256)) - set(b"0123456789,")))
    ends_in_digit, starts_with_digit = (
        look_up(lines.data, at) - np.uint8(ord("0")) < 10 for at in (lines.ends - 1, numbers.starts)
    )
    is_grouped = (numbers.starts < words.starts) & ends_in_digit & starts_with_digit
    words = words._replace(starts=np.where(is_grouped, numbers.starts, words.starts))
    hands = lines._replace(ends=words.starts).without_trailing(b" \t")

    is_lone = (words.starts == lines.starts) & ~is_grouped
    last = look_up(lines.data, hands.ends - 1)
    has_gap = (
        (hands.ends < words.starts) & (hands.lengths > 0) & (last > ord(" ")) & (last != ord(";"))
    )
    split = (is_lone | (has_gap & (hands.lengths >= 4))) & (words.lengths > 0)
    words = words._replace(ends=np.where(is_lone | ~split, words.starts, words.ends))
    bids, faults = read_bids(words, request.column_options.decimal, True)

    for row in np.flatnonzero(~split).tolist():
        del faults[row]
    bad = np.fromiter(faults, np.intp, len(faults))
    examples, kinds = words.take(bad).kinds()
    cards = bad[
        np.array([_is_cards(words.text(row), request) for row in bad[examples]], np.bool_)[kinds]
    ]
    is_lone[cards] = True
    return (
        hands._replace(ends=np.where(is_lone, lines.ends, hands.ends)),
        bids,
        faults | dict.fromkeys(cards.tolist(), "no bid"),
        split,
    )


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
