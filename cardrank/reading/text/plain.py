"""Parses blocks of plain lines, which have cards and perhaps a bid, but no columns: `32T3K 765`.

The bid is split off in up to three ways, each slower and more general than the one before: by its
digits, as a last word, and by `split_bid`, a line at a time.
"""

from typing import NamedTuple

import numpy as np

from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import BID
from cardrank.errors import Fault, Faults, Unreadable
from cardrank.layout.requests import Request
from cardrank.layout.samples import count_cards_in
from cardrank.notation.bid_arrays import read_bids, trailing_number
from cardrank.notation.bids import read_bid, split_bid
from cardrank.notation.card_arrays import read_column
from cardrank.notation.seating import ParsedCards, seat
from cardrank.notation.spans import FEW, InvalidText, Lines, Spans
from cardrank.reading.readers import invalid_text_block, require_valid, text_block, with_bid_faults
from cardrank.rules.cards import Ints, Mask, look_up
from cardrank.rules.games import HIGHEST_BID

_WORD_BREAKS = bytes([*range(ord(" ") + 1), *b'",;', *range(127, 256)])
_NUMBER_BREAKS = bytes(set(range(256)) - set(b"0123456789,"))
_DIGITS_ALWAYS_LEGAL = len(str(HIGHEST_BID)) - 1


class _Split(NamedTuple):
    """Lines split into their cards and their bids."""

    hands: Spans
    bids: Ints
    faults: Faults
    is_split: Mask
    """The lines that are done. For the others, the values above are arbitrary."""


def plain_block(lines: Lines, request: Request, has_bids: bool) -> Block:
    hands = lines.spans
    bids = None
    bid_faults: Faults = {}
    if has_bids:
        hands, bids, bid_faults = _split_lines(lines.spans, request)
    parsed = read_column(hands, request.style)
    parsed = parsed._replace(outlines=list(map(_without_frame, parsed.outlines)))
    board = [ParsedCards.blank(len(parsed.cards))] if request.column_options.no_board else []
    deals, faults = seat([[parsed]], board, request.row_shape)
    batch = deals.adding({BID: bids})
    faults = with_bid_faults(faults, bid_faults, request)
    try:
        require_valid(lines.spans, faults)
    except InvalidText as error:
        return invalid_text_block(lines.spans, lines.numbers, error.row)
    if request.path_columns.values:
        from cardrank.reading.tables.path_columns import only_path_columns

        from_path, key_faults = only_path_columns(request, lines.numbers)
        batch, faults = batch.adding(from_path), key_faults | faults
    block = text_block(batch, faults, lines.spans, lines.numbers, lines.physical_count)
    options = request.column_options
    return block._replace(key_names=options.key_names, total_names=options.total_names)


def _without_frame(outline: str | Fault) -> str | Fault:
    """Drop the bars at both ends of a line such as `| AhKh | QsQd |`: they are not empty seats."""
    if isinstance(outline, str) and outline.startswith("|") and outline.endswith("|"):
        return outline[1:-1]
    return outline


def _split_lines(lines: Spans, request: Request) -> tuple[Spans, Ints, Faults]:
    """The text of each line's cards, each line's bid, and the faults of the bids."""
    hands, bids, faults, is_split = _split_by_digits(lines)
    if is_split.all():
        return hands, bids, faults
    if np.count_nonzero(~is_split) > FEW:
        hands, bids, faults, is_split = _split_by_words(lines, request)

    other_rows = np.flatnonzero(~is_split)
    other_hands = []
    for row in other_rows.tolist():
        line = lines.text(row)
        hand, bid = split_bid(line)
        # Files with semicolons often have decimal commas, so `1,000` is ambiguous in them.
        _, semicolon, last_cell = line.rstrip(";, \t").rpartition(";")
        follows_semicolon = semicolon and len(last_cell.split()) == 1
        decimal = request.column_options.decimal or ("either" if follows_semicolon else None)
        try:
            bids[row] = read_bid(bid, decimal)
        except Unreadable as error:
            faults[row] = error.fault
            if _is_cards(bid, request):
                hand = line
                faults[row] = Fault("no bid")
        other_hands.append(hand)
    return hands.replacing(other_rows, other_hands), bids, faults


def _is_cards(word: str, request: Request) -> bool:
    """Whether the word where a bid should be is part of the hand."""
    return request.game.suited and count_cards_in(word, request) > 0


def _split_by_digits(lines: Spans) -> _Split:
    """Split the lines that end in a space or a tab and then digits, as nearly all do."""
    bids, digits = trailing_number(lines, are_lines=True)
    before_digits = lines.ends - (digits + np.uint8(1))
    gap = look_up(lines.data, before_digits)
    is_split = ((gap == ord(" ")) | (gap == ord("\t"))) & (digits > 0)
    if digits.max(initial=0) > _DIGITS_ALWAYS_LEGAL:
        is_split &= bids <= HIGHEST_BID
    hands = lines._replace(ends=before_digits)
    is_split &= hands.lengths >= 5  # With less than a hand before them, the digits may be cards.
    return _Split(hands, bids, {}, is_split)


def _split_by_words(lines: Spans, request: Request) -> _Split:
    """Split the lines that end in white space and a word, such as `1,000` or `12.0`.

    A line of one word is done too: it is all cards, and its bid is missing.
    """
    lines = lines.without_trailing(b" \t")
    words = lines.word_at(lines.ends, _WORD_BREAKS)
    # A comma ends a word, unless it groups the digits of a number.
    numbers = lines.word_at(lines.ends, _NUMBER_BREAKS)
    is_number = _is_digit_at(lines, numbers.starts) & _is_digit_at(lines, lines.ends - 1)
    is_grouped_number = is_number & (numbers.starts < words.starts)
    words = words._replace(starts=np.where(is_grouped_number, numbers.starts, words.starts))
    hands = lines._replace(ends=words.starts).without_trailing(b" \t")

    lacks_bid = (words.starts == lines.starts) & ~is_grouped_number
    end_of_hand = look_up(lines.data, hands.ends - 1)
    ends_plainly = (end_of_hand > ord(" ")) & (end_of_hand != ord(";"))
    has_hand_and_gap = (hands.lengths >= 4) & ends_plainly & (hands.ends < words.starts)
    is_split = (lacks_bid | has_hand_and_gap) & (words.lengths > 0)

    # Lines with no bid to read get an empty word, whose fault is kept only if the line is done.
    words = words._replace(ends=np.where(lacks_bid | ~is_split, words.starts, words.ends))
    bids, faults = read_bids(words, request.column_options.decimal)
    for row in np.flatnonzero(~is_split).tolist():
        del faults[row]

    # A bad bid that reads as cards is the end of the hand, in a line that has no bid.
    bad_rows = np.fromiter(faults, np.intp, len(faults))
    representatives, codes = words.take(bad_rows).factorize()
    is_cards = [_is_cards(words.text(row), request) for row in bad_rows[representatives]]
    end_in_cards = bad_rows[np.array(is_cards, np.bool_)[codes]]
    lacks_bid[end_in_cards] = True
    faults |= dict.fromkeys(end_in_cards.tolist(), Fault("no bid"))
    hands = hands._replace(ends=np.where(lacks_bid, lines.ends, hands.ends))
    return _Split(hands, bids, faults, is_split)


def _is_digit_at(lines: Spans, positions: Ints) -> Mask:
    characters = look_up(lines.data, positions)
    is_digit: Mask = (characters >= ord("0")) & (characters <= ord("9"))
    return is_digit
