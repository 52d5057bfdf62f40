"""Which rows of a table of recorded seats a question is about. `seat_table` describes the table."""

import numpy as np

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, CLAIMS_POT, GROUP, HANDS, KEY, OTHERS, SEAT, UNDEALT
from cardrank.columnar.ordering import group_edges, places_among_equals
from cardrank.errors import Faults, HandError, Notes, option
from cardrank.operations.operation import Selection
from cardrank.rules.cards import JOKER, Ints, Mask
from cardrank.rules.games import MOST_SEATS
from cardrank.rules.row_shape import RowShape
from cardrank.seat_table import FOLDED, GAME, GAME_NAMES, HISTORY_COLUMNS, RUN

_SHOWDOWN_COLUMNS = [name for name in HISTORY_COLUMNS if name not in ("hand", "board")]


def of_game(table: Batch, game: str) -> tuple[Mask, Notes]:
    """Which rows are of a game, or too damaged to tell, and a note for each other game."""
    code = GAME_NAMES.index(game) if game in GAME_NAMES else -1
    is_wanted = (table[GAME] == code) | (table[GAME] < 0)
    firsts = group_edges(table[GROUP])[:-1]
    others = table[GAME][firsts[~is_wanted[firsts] & (table[RUN][firsts] == 1)]]
    notes = {
        f"hands left out, as they are of {name} ({option('game', name)} reads them)": count
        for name, count in zip(GAME_NAMES, np.bincount(others).tolist(), strict=False)
        if count
    }
    return is_wanted, notes


def at_showdown(table: Batch, faults: Faults, shape: RowShape) -> Selection:
    """The seats that did not fold, in each hand that two or more of them played to the end."""
    is_wanted, notes = of_game(table, shape.game.name)
    of_other_games = sum(notes.values())
    if notes and shape.game_is_assumed:
        other = GAME_NAMES[table[GAME][~is_wanted][0]]
        raise HandError(
            f"the input has hands of {other}, and not only of {shape.game.name}: "
            f"say which game to read, as with {option('game', other)}"
        )

    group, is_live = table[GROUP], ~table[FOLDED] & is_wanted

    def in_own_group(flags: Mask) -> Ints:
        """For each row, how many rows of its group have the flag."""
        return np.bincount(group, flags)[group]

    faults = {row: fault for row, fault in faults.items() if fault.kind != "amount"}
    is_damaged = np.zeros(table.length, np.bool_)
    is_damaged[list(faults)] = True
    shows_cards = table[HANDS][:, 0, 0] <= JOKER  # Higher codes are marks for cards not seen.
    seats = in_own_group(is_live)
    is_showdown = (seats > 1) & (in_own_group(is_live & shows_cards) > 0)
    # A damaged hand may have been a showdown, so it stays, to be reported.
    is_kept = is_live & (is_showdown | (in_own_group(is_live & is_damaged) > 0))

    is_left_out = is_wanted & (in_own_group(is_kept) == 0) & (table[RUN] == 1)
    for why, applies in {
        "they ended in a fold": seats < 2,
        "no cards were shown": seats > 1,
    }.items():
        if count := len(np.unique(group[is_left_out & applies])):
            notes[f"hands left out, as {why}"] = count

    rows = np.flatnonzero(is_kept)
    kept = table.only(GROUP, KEY, HANDS, BOARD, SEAT, UNDEALT, CLAIMS_POT).take(rows)
    others = {name: table[OTHERS].field(name) for name in _SHOWDOWN_COLUMNS}
    kept[OTHERS] = arrow.as_struct(others).take(arrow.from_numpy(rows))
    # A seat keeps its number as its place in the deal, if all of the deal's numbers fit.
    does_not_fit = np.bincount(kept[GROUP], (kept[SEAT] >= MOST_SEATS) | (kept[SEAT] < 0))
    kept[SEAT] = np.where(
        does_not_fit[kept[GROUP]], places_among_equals(kept[GROUP]) - 1, kept[SEAT]
    )
    return Selection(rows, kept, faults, notes, of_other_games)
