"""Which rows of a table of recorded seats a question is about. `seat_table` describes the table."""

import numpy as np

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import BOARD, CLAIMS_POT, GROUP, HANDS, KEY, OTHERS, SEAT, UNDEALT
from cardrank.columnar.ordering import places_among_equals
from cardrank.errors import HandError, counted_notes, option
from cardrank.rules.cards import JOKER, Ints, Mask
from cardrank.rules.games import MOST_SEATS
from cardrank.rules.row_shape import RowShape
from cardrank.seat_table import FOLDED, GAME, GAME_NAMES, HISTORY_COLUMNS, RUN

_SHOWDOWN_COLUMNS = [name for name in HISTORY_COLUMNS if name not in ("hand", "board")]


def of_game(block: Block, game: str) -> Block:
    """The rows that are of a game, or too damaged to tell, with a note for each other game."""
    table = block.batch
    is_wanted = table[GAME] < 0
    if game in GAME_NAMES:  # A game of the user's own is in no history.
        is_wanted |= table[GAME] == GAME_NAMES.index(game)
    if is_wanted.all():
        return block
    others = table[GAME][~is_wanted & starts_hand(table)]
    notes = {
        f"hands left out, as they are of {name} ({option('game', name)} reads them)": count
        for name, count in zip(GAME_NAMES, np.bincount(others).tolist(), strict=False)
        if count
    }
    return block.take(np.flatnonzero(is_wanted))._replace(
        notes=block.notes | notes, of_other_games=block.of_other_games + len(others)
    )


def starts_hand(table: Batch) -> Mask:
    """Which rows are the first of a hand."""
    is_first: Mask = (np.diff(table[GROUP], prepend=-1) > 0) & (table[RUN] == 1)
    return is_first


def at_showdown(block: Block, shape: RowShape) -> Block:
    """The seats that did not fold, in each hand of the game in which two or more were left.

    A hand in which none of those showed its cards is left out too.
    """
    if shape.game_is_assumed:
        _require_one_game(block.batch, shape.game.name)
    block = of_game(block, shape.game.name)
    table = block.batch
    group, is_live = table[GROUP], ~table[FOLDED]

    def in_own_group(flags: Mask) -> Ints:
        """For each row, how many rows of its group have the flag."""
        return np.bincount(group, flags)[group]

    faults = {row: fault for row, fault in block.faults.items() if fault.kind != "amount"}
    is_damaged = np.zeros(table.length, np.bool_)
    is_damaged[list(faults)] = True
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
    notes = block.notes | counted_notes(counts)

    seats = table.only(GROUP, KEY, HANDS, BOARD, SEAT, UNDEALT, CLAIMS_POT)
    if OTHERS in table:
        others = {name: table[OTHERS].field(name) for name in _SHOWDOWN_COLUMNS}
        seats[OTHERS] = arrow.as_struct(others)
    block = block._replace(batch=seats, faults=faults, notes=notes)
    block = block.take(np.flatnonzero(is_kept & is_live))
    block.batch[SEAT] = _places(block.batch)
    return block


def _places(seats: Batch) -> Ints:
    """Each seat's place in its deal: its number if all the deal's fit, or else its order."""
    group, numbers = seats[GROUP], seats[SEAT]
    does_not_fit = np.bincount(group, (numbers >= MOST_SEATS) | (numbers < 0))[group]
    return np.where(does_not_fit, places_among_equals(group) - 1, numbers)


def _require_one_game(table: Batch, game: str) -> None:
    """Stop at a hand of another game, since the user has not said to leave it out."""
    for code in dict.fromkeys(table[GAME].tolist()):
        if code >= 0 and (other := GAME_NAMES[code]) != game:
            raise HandError(
                f"the input has hands of {other}, and not only of {game}: "
                f"say which game to read, as with {option('game', other)}"
            )
