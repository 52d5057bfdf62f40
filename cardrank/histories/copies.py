"""Finds the hands that were saved more than once, so that each counts once.

Hands with one site and number are *copies* if their players, money and boards agree, and no seat
shows different cards. The copy that shows the most is used. If they are not copies, nobody can tell
which is true, and all of them are bad rows. Either way, the order of the files plays no part.

Only 8 bytes of each hand are held in memory, a hash of its site and number. The hands whose number
is repeated are then looked at again.
"""

from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import BOARD, GROUP, HANDS
from cardrank.columnar.ordering import group_edges
from cardrank.errors import Fault, counted_notes
from cardrank.hashing import GOLDEN, Words, mixed
from cardrank.histories.columns import (
    DESCRIPTIONS,
    FOLDED,
    GAME,
    IS_HERO,
    RUN,
    SEAT,
    STAKE,
    UNIT,
    WINNINGS,
    common_name,
    starts_hand,
)
from cardrank.histories.replay import ROUNDING
from cardrank.rules.cards import JOKER, Cards, Ints

USED, COPY, CONFLICT = range(3)
"""The verdicts on a hand."""
_COPIES = "copies of hands that were saved more than once, and count once"
_CONFLICT = Fault("another hand has this number, but other players, amounts or cards")
_DETAILS = ("player", "street", "currency", "time", "site", "table", "tournament")


class _Fingerprints(NamedTuple):
    """What tells some hands with repeated numbers apart. The first four arrays are by hand."""

    numbers: Ints
    essentials: Words
    """A hash of all that copies must agree on: the game, the players, the money and the boards."""
    cards_shown: Ints
    """It is -1 if some card cannot be read."""
    details: Words
    """A hash of the rest, which chooses among copies that show equally much."""
    seat_numbers: Ints
    """For each seat whose cards are shown, the number of its hand."""
    seats: Words
    """For each such seat, a hash of that number and of the seat."""
    seat_cards: Words


def judge_copies(numbers: Sequence[Ints], blocks: Iterable[Callable[[], Block]]) -> list[Ints]:
    """For each block, the verdict on each hand. `numbers` is also by block and hand.

    A block is loaded only if one of its numbers is repeated.
    """
    ascending = np.sort(np.concatenate(numbers))
    repeated = ascending[1:][(ascending[1:] == ascending[:-1]) & (ascending[1:] != 0)]
    verdicts = np.full(len(ascending), USED, np.int8)
    if len(repeated):
        are_suspects = [
            repeated.take(np.searchsorted(repeated, each), mode="clip") == each for each in numbers
        ]
        parts = [
            _fingerprints(load(), these, is_suspect)
            for load, these, is_suspect in zip(blocks, numbers, are_suspects, strict=True)
            if is_suspect.any()
        ]
        suspects = _Fingerprints(*map(np.concatenate, zip(*parts, strict=True)))
        verdicts[np.concatenate(are_suspects)] = _verdicts(suspects)
    return list(np.split(verdicts, np.cumsum(list(map(len, numbers)))[:-1]))


def without_copies(block: Block, verdicts: Ints) -> Block:
    """A block without its copies. A hand that conflicts with another becomes one bad row."""
    if (verdicts == USED).all():
        return block
    is_first = starts_hand(block.batch)
    by_row = verdicts[np.cumsum(is_first) - 1]
    is_bad_row = is_first & (by_row == CONFLICT)
    block = block._replace(
        batch=block.batch.adding({FOLDED: block.batch[FOLDED] & ~is_bad_row}),  # No job skips it.
        faults=block.faults | dict.fromkeys(np.flatnonzero(is_bad_row).tolist(), _CONFLICT),
        notes=block.notes | counted_notes({_COPIES: np.count_nonzero(verdicts == COPY)}),
    )
    return block.take(np.flatnonzero((by_row == USED) | is_bad_row))


def _verdicts(hands: _Fingerprints) -> Ints:
    best_first = np.lexsort([hands.details, -hands.cards_shown, hands.numbers])
    verdicts = np.full(len(best_first), COPY, np.int8)
    verdicts[best_first[group_edges(hands.numbers[best_first])[:-1]]] = USED
    in_conflict = [
        hands.numbers[_disagreeing(hands.numbers, hands.essentials)],
        hands.seat_numbers[_disagreeing(hands.seats, hands.seat_cards)],
    ]
    verdicts[np.isin(hands.numbers, np.concatenate(in_conflict))] = CONFLICT
    return verdicts


def _disagreeing(keys: Ints, values: Words) -> Ints:
    """At least one index for each key that has several values."""
    order = np.argsort(keys)
    keys, values = keys[order], values[order]
    indexes: Ints = order[1:][(keys[1:] == keys[:-1]) & (values[1:] != values[:-1])]
    return indexes


def _fingerprints(block: Block, numbers: Ints, is_suspect: Ints) -> _Fingerprints:
    block = block.take(np.flatnonzero(is_suspect[np.cumsum(starts_hand(block.batch)) - 1]))
    seats, numbers = block.batch, numbers[np.flatnonzero(is_suspect)]
    described = seats[DESCRIPTIONS]
    is_first = starts_hand(seats)
    first_rows, hand_of = np.flatnonzero(is_first), np.cumsum(is_first) - 1

    # A row whose hole cards cannot be read has no board, so a run's board is taken from all rows.
    edges = group_edges(seats[GROUP])
    boards = np.bitwise_or.reduceat(_card_sets(seats[BOARD]), edges[:-1]).repeat(np.diff(edges))
    players = described.field("player")
    who = np.where(arrow.is_valid(players), _hashes(players), seats[SEAT].astype(np.uint64))
    currency = _hashes(described.field("currency"), lambda text: common_name(text).lower())
    amounts = np.rint(np.nan_to_num([seats[STAKE], seats[WINNINGS]]) * (UNIT // ROUNDING))
    amount_bits = (amounts + 0).view(np.uint64)  # Adding 0 makes -0.0 plain 0.
    essentials = _combined(who, currency, boards, seats[GAME], seats[RUN], *amount_bits)

    cards = _card_sets(seats[HANDS][:, 0])
    cards_shown = np.add.reduceat(np.bitwise_count(cards), first_rows, dtype=np.int16)
    cards_shown[hand_of[list(block.faults)]] = -1
    texts = (_hashes(described.field(name)) for name in _DETAILS)
    details = _combined(cards, seats[SEAT], seats[IS_HERO].view(np.uint8), *texts)
    shown = np.flatnonzero((cards != 0) & (seats[RUN] == 1))
    return _Fingerprints(
        numbers,
        np.add.reduceat(essentials, first_rows),  # A sum, so that the order of the seats is lost.
        cards_shown,
        np.add.reduceat(details, first_rows),
        seat_numbers=numbers[hand_of[shown]],
        seats=_combined(numbers[hand_of], who, seats[SEAT])[shown],
        seat_cards=cards[shown],
    )


def _card_sets(cards: Cards) -> Words:
    """Each row's known cards as one integer, with a bit for each card."""
    sets: Words = ((cards <= JOKER) << cards.astype(np.uint64)).sum(axis=1, dtype=np.uint64)
    return sets


def _hashes(values: pa.Array, as_text: Callable[[str], str] = str) -> Words:
    distinct, codes = arrow.factorize(values)
    texts = (as_text(str(value)).encode() for value in distinct.to_pylist())
    digests = b"".join(blake2b(text, digest_size=8).digest() for text in texts)
    hashes: Words = np.frombuffer(digests, np.uint64)[codes]
    return hashes


def _combined(*columns: Ints) -> Words:
    """One hash for each row of some columns of integers."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = mixed((hashes + GOLDEN) ^ column.astype(np.uint64))
    return hashes
