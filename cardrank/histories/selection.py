"""Chooses the rows and the columns of a table of seats that a question is about."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import BOARD, GROUP, HANDS, KEY, OTHERS, TOTALS_KEY, UNDEALT
from cardrank.columnar.ordering import places_among_equals
from cardrank.errors import HandError, counted_notes, option
from cardrank.histories.columns import (
    CLAIMS_POT,
    DESCRIPTIONS,
    FOLDED,
    GAME,
    GAME_NAMES,
    HISTORY_COLUMNS,
    SEAT,
    starts_hand,
)
from cardrank.layout.requests import Request, name_key
from cardrank.reading.files.sources import Source
from cardrank.reading.tables.keys import read_keys, read_totals_keys
from cardrank.rules.cards import JOKER, Ints, Mask
from cardrank.rules.games import MOST_SEATS

OF_OTHER_GAME = "hands left out, as they are of"
"""How the note on each other game starts."""
_SHOWDOWN_COLUMNS = [name for name in HISTORY_COLUMNS if name not in ("hand", "board")]


def selected(
    block: Block, game: str | None, request: Request, choose_rows: Callable[[Block], Block]
) -> Block:
    """The rows of one game, if one is given, that `choose_rows` keeps, with the job's columns."""
    block = _of_game(block, game) if game else block
    from_paths = _path_columns(block, request)
    if from_paths and request.keeps_others:
        block = block._replace(batch=block.batch.adding({OTHERS: arrow.as_struct(from_paths)}))
    block = choose_rows(_with_keys(block, request, from_paths))
    if request.column_options.by:  # The engine groups the rows anew.
        return block._replace(batch=block.batch.without(GROUP, SEAT))
    return block


def _of_game(block: Block, game: str) -> Block:
    """The rows that are of a game, or too damaged to tell, with a note for each other game."""
    table = block.batch
    is_wanted = table[GAME] < 0
    if game in GAME_NAMES:  # A game of the user's own is in no history.
        is_wanted |= table[GAME] == GAME_NAMES.index(game)
    if is_wanted.all():
        return block
    others = table[GAME][~is_wanted & starts_hand(table)]
    notes = {
        f"{OF_OTHER_GAME} {name} ({option('game', name)} reads them)": count
        for name, count in zip(GAME_NAMES, np.bincount(others).tolist(), strict=False)
        if count
    }
    return block.take(np.flatnonzero(is_wanted))._replace(notes=block.notes | notes)


def _path_columns(block: Block, request: Request) -> dict[str, pa.Array]:
    """The columns that folders such as `day=2026-12-01` give. The table's own columns win."""
    names, codes = block.files
    if codes is None or not any("=" in name for name in names):
        return {}
    partitions = [Source(name).partition for name in names]
    keys = list(dict.fromkeys(key for partition in partitions for key in partition))
    own = set(map(name_key, [*block.batch[DESCRIPTIONS].type.names, *HISTORY_COLUMNS]))
    return {
        name: take_rows(arrow.texts_or_nulls([each.get(key) for each in partitions]), codes)
        for key, name in zip(keys, request.column_options.renamed(keys), strict=True)
        if name_key(name) not in own
    }


def _with_keys(block: Block, request: Request, from_paths: dict[str, pa.Array]) -> Block:
    """Add the keys that the user named. A row that lacks a part of `by` is bad."""
    options, batch, faults = request.column_options, block.batch, block.faults
    if not options.all_key_names:
        return block
    arrays = _fields(batch[DESCRIPTIONS]) | from_paths
    if request.adds_origin:
        arrays.setdefault("file", block.files.as_arrow(np.arange(batch.length)))
    by_key = {name_key(name): array for name, array in arrays.items()}

    def column(name: str) -> pa.Array:
        if name_key(name) not in by_key and batch.length:
            listed = ", ".join(arrays)
            raise HandError(f"a history has no column {name!r}. The columns are: {listed}")
        return by_key.get(name_key(name), arrays["hand_id"])  # An empty block has no folders.

    if names := options.key_names:
        keys, key_faults = read_keys(list(map(column, names)), ",".join(names))
        batch, faults = batch.adding({KEY: keys}), key_faults | faults
    if names := options.total_names:
        batch = batch.adding({TOTALS_KEY: read_totals_keys(list(map(column, names)), request)})
    return block._replace(batch=batch, faults=faults)


def _fields(struct: pa.Array) -> dict[str, pa.Array]:
    return dict(zip(struct.type.names, struct.flatten(), strict=True))


def at_showdown(block: Block, keeps_others: bool) -> Block:
    """The seats that did not fold, in each hand in which two or more were left.

    A hand in which none of those showed its cards is left out too.
    """
    table = block.batch
    group, is_live = table[GROUP], ~table[FOLDED]

    def in_own_group(flags: Mask) -> Ints:
        """For each row, how many rows of its group have the flag."""
        return np.bincount(group, flags)[group]

    is_damaged = np.zeros(table.length, np.bool_)
    is_damaged[list(block.faults)] = True
    shows_cards = table[HANDS][:, 0, 0] <= JOKER  # Higher codes are marks for cards not seen.
    is_contested = in_own_group(is_live) > 1
    is_showdown = is_contested & (in_own_group(is_live & shows_cards) > 0)
    # A damaged hand may have been a showdown, so it stays, to be reported.
    is_kept = is_showdown | (in_own_group(is_live & is_damaged) > 0)

    was_contested = is_contested[starts_hand(table) & ~is_kept]
    counts = {
        "hands left out, as they ended in a fold": np.count_nonzero(~was_contested),
        "hands left out, as no cards were shown": np.count_nonzero(was_contested),
    }
    seats = table.only(GROUP, KEY, TOTALS_KEY, HANDS, BOARD, SEAT, UNDEALT, CLAIMS_POT)
    if keeps_others:
        others = {name: table[DESCRIPTIONS].field(name) for name in _SHOWDOWN_COLUMNS}
        seats[OTHERS] = arrow.as_struct(
            others | _fields(table[OTHERS]) if OTHERS in table else others
        )
    block = block._replace(batch=seats, notes=block.notes | counted_notes(counts))
    block = block.take(np.flatnonzero(is_kept & is_live))
    block.batch[SEAT] = _places(block.batch)
    return block


def _places(seats: Batch) -> Ints:
    """Each seat's place in its deal: its number if all the deal's fit, or else its order."""
    group, numbers = seats[GROUP], seats[SEAT]
    does_not_fit = np.bincount(group, (numbers >= MOST_SEATS) | (numbers < 0))[group]
    return np.where(does_not_fit, places_among_equals(group) - 1, numbers)
