"""Estimates from random run-outs, for spots that are too large to count.

All the rows of a block are sampled at once, yet a row's estimate depends only on its own cards and
on the seed. So there is no generator with a state: each random number is a hash of the row's key
and of the number's place in that row's sequence. Rows with other cards draw independently.
"""

from collections.abc import Iterator

import numpy as np

from cardrank.hashing import GOLDEN, Words, mixed
from cardrank.operations.equity.enumeration import DEALS_AT_ONCE, showdown_work
from cardrank.operations.equity.spots import WHOLES, Spots, measures
from cardrank.rules.cards import Cards, Floats, Ints
from cardrank.rules.pots import POT
from cardrank.stopping import stop_if_asked

_END_OF_GROUP = 255  # No card has this code.


def sampling_work(spots: Spots, samples: int) -> int:
    """The cost of sampling one spot, in evaluations of a seven-card hand."""
    return 2 * samples * showdown_work(spots)  # Dealing costs as much as settling.


def estimate(spots: Spots, samples: int, seed: int) -> Floats:
    """By measure, seat and spot. After the three measures comes the equity's standard error."""
    sums = np.zeros((4, len(spots.seats), spots.rows), np.int64)
    for rows, drawn in sampled_draws(spots, samples, seed):
        sums[..., rows] += sums_of(spots.take(rows).settled(drawn))
    return means_of(sums, samples)


def sampled_draws(spots: Spots, samples: int, seed: int) -> Iterator[tuple[slice, Cards]]:
    """As `enumeration.every_draw` of the cards to come, but so many random ones for each spot."""
    keys = row_keys(spots, seed)
    step = max(DEALS_AT_ONCE // samples, 1)
    for start in range(0, spots.rows, step):
        rows = slice(start, start + step)
        for drawn in run_outs(spots.take(rows), keys[rows], samples):
            yield rows, drawn


def sums_of(chips: Ints) -> Ints:
    """From chips by seat, sample and spot: the sums of the three measures and of squared chips."""
    squares = np.square(chips, dtype=np.int32).sum(axis=1, dtype=np.int64)
    return np.concatenate([measures(chips).sum(axis=2, dtype=np.int64), squares[None]])


def means_of(sums: Ints, samples: int) -> Floats:
    """Turn those sums into the measures and the standard error."""
    means: Floats = sums / (samples * np.append(WHOLES, POT**2))[:, None, None]
    means[3] = standard_error(means[0], means[3], samples)
    return means


def standard_error(mean: Floats, mean_square: Floats, samples: int | Floats) -> Floats:
    """The standard error of the mean of some samples, each of which is from 0 to 1."""
    variance = np.maximum(mean_square - mean**2, 0)
    # Samples that all agree do not make an answer exact, and an error of 0 would say that it is.
    # By Laplace's rule, an outcome that was never seen has a chance of about this much.
    least_error = 1 / (samples + 2)
    error: Floats = np.maximum(np.sqrt(variance / (samples - 1)), least_error)
    return error


def row_keys(spots: Spots, seed: int) -> Words:
    """A hash of the seed and each spot's cards, whatever their order within a seat or the board."""
    (start,) = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    keys = np.full(spots.rows, start, np.uint64)
    for cards in spots.groups:
        for codes in (*np.sort(cards, axis=0), _END_OF_GROUP):
            keys = mixed(keys + GOLDEN + codes)
    return keys


def run_outs(spots: Spots, keys: Words, samples: int) -> Iterator[Cards]:
    """Random cards to come, by card, sample and spot, for some of the samples at a time."""
    cards, left = sum(spots.to_come), spots.cards_left
    decks = spots.decks().T.ravel()
    deck_starts = np.arange(spots.rows) * left
    for first in range(0, samples, DEALS_AT_ONCE):
        stop_if_asked()
        numbers = np.arange(first, min(first + DEALS_AT_ONCE, samples), dtype=np.uint64)
        first_counters = keys + (numbers * np.uint64(cards) * GOLDEN)[:, None]
        places = np.empty((cards, *first_counters.shape), np.min_scalar_type(left))
        for card, offset in enumerate(np.arange(cards, dtype=np.uint64) * GOLDEN):
            places[card] = _below(left - card, mixed(first_counters + offset))
        # A card's place counts only the cards not yet drawn, so step over each earlier one.
        for card in reversed(range(cards - 1)):
            places[card + 1 :] += places[card + 1 :] >= places[card]
        for place in places:
            place[:] = decks.take(deck_starts + place)
        yield places.astype(np.uint8, copy=False)


def _below(limit: int, words: Words) -> Words:
    """Numbers from 0 to `limit` - 1, in place: each word's top bits, read as a fraction."""
    room_for_limit = max(limit.bit_length(), 8)
    words >>= np.uint64(room_for_limit)
    words *= np.uint64(limit)
    words >>= np.uint64(64 - room_for_limit)
    return words
