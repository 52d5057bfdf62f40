"""Finds the hands that were saved more than once. A hand is known by its site and its number."""

from hashlib import blake2b
from zlib import crc32

import numpy as np

from cardrank.columnar.columns import BOARD
from cardrank.reading.histories.replay import ROUNDING, UNIT
from cardrank.reading.histories.table import SeatTable
from cardrank.reading.seen import Seen
from cardrank.rules.cards import JOKER, Ints
from cardrank.seat_table import RUN, STAKE, WINNINGS, common_name

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio: it mixes bits upward.


def find_copies(table: SeatTable, seen: Seen) -> dict[int, bool]:
    """The index of each hand that was `seen` before, with whether it differs. It sees the rest."""
    numbered = {at: hand for at, hand in enumerate(table.hands) if hand.has_site_number}
    names = (f"{(hand.site or '').lower()} {hand.name}".encode() for hand in numbered.values())
    name_hashes = b"".join([blake2b(name, digest_size=8).digest() for name in names])
    indexes = np.fromiter(numbered, np.intp)
    is_copy, differs = seen.add(np.frombuffer(name_hashes, np.int64), _contents(table)[indexes])
    return dict(zip(indexes[is_copy].tolist(), differs[is_copy].tolist(), strict=True))


def _contents(table: SeatTable) -> Ints:
    """By hand, a hash of its money and its first board, in whatever order its seats and cards are.

    Players' names play no part: some rooms invent them.
    """
    seats, currencies = table.batch, [hand.currency for hand in table.hands]
    codes = {each: crc32(common_name(each).lower().encode()) for each in set(currencies)}
    board = seats[BOARD].astype(np.uint64)
    hashes = np.array([codes[each] for each in currencies], np.uint64)[table.hand_of]
    amounts = np.nan_to_num([seats[STAKE], seats[WINNINGS]]) * (UNIT // ROUNDING)
    # Adding 0 makes -0.0 plain 0, so that equal amounts have equal bits.
    for numbers in ((board <= JOKER) << board).sum(axis=1), *(np.rint(amounts) + 0).view(np.uint64):
        hashes = (hashes ^ numbers ^ numbers >> np.uint64(32)) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    sums = np.zeros(len(currencies), np.uint32)
    np.add.at(sums, table.hand_of, hashes.astype(np.uint32) * (seats[RUN] == 1))
    return sums
