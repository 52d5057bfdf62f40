"""Finds the hands that were saved more than once. A hand is known by its site and its number."""

from hashlib import blake2b
from zlib import crc32

import numpy as np

from cardrank.hashing import mixed
from cardrank.reading.histories.replay import ROUNDING
from cardrank.reading.histories.table import SeatTable
from cardrank.reading.seen import Seen
from cardrank.rules.cards import JOKER, Ints
from cardrank.seat_table import RUN, STAKE, UNIT, WINNINGS, common_name


def find_copies(table: SeatTable, seen: Seen) -> dict[int, bool]:
    """The index of each hand in `seen`, with whether it differs. The others are added to it."""
    numbered = {at: hand for at, hand in enumerate(table.hands) if hand.has_site_number}
    names = (
        f"{(hand.site or '').lower()} {hand.name}".encode(errors="replace")
        for hand in numbered.values()
    )
    name_hashes = b"".join([blake2b(name, digest_size=8).digest() for name in names])
    indexes = np.fromiter(numbered, np.intp)
    is_copy, differs = seen.add(
        np.frombuffer(name_hashes, np.int64), _content_hashes(table)[indexes]
    )
    return dict(zip(indexes[is_copy].tolist(), differs[is_copy].tolist(), strict=True))


def _content_hashes(table: SeatTable) -> Ints:
    """By hand, a hash of its money and its first board, in whatever order its seats and cards are.

    Players' names play no part: some rooms invent them.
    """
    seats, currencies = table.batch, [hand.currency for hand in table.hands]
    board = table.boards.cards.astype(np.uint64)
    board_bits = ((board <= JOKER) << board).sum(axis=1)
    amounts = np.rint(np.nan_to_num([seats[STAKE], seats[WINNINGS]]) * (UNIT // ROUNDING))
    amount_bits = (amounts + 0).view(np.uint64)  # Adding 0 makes -0.0 plain 0.

    codes = {
        each: crc32(common_name(each).lower().encode(errors="replace")) for each in set(currencies)
    }
    by_row = np.array([codes[each] for each in currencies], np.uint64)[table.hand_of]
    for bits in (board_bits, *amount_bits):
        by_row = mixed(by_row ^ bits)
    by_hand = np.zeros(len(currencies), np.uint32)  # A sum, so that the order of seats is lost.
    np.add.at(by_hand, table.hand_of, by_row.astype(np.uint32) * (seats[RUN] == 1))
    return by_hand
