"""The table of seats that a hand history is read as: what its reader and the operations share.

It has a row for each seat that was dealt in. If the board was dealt again, the seats that were
still in have another row for each further *run*. The rows of one run of one hand are a group.

Besides the columns of any table, it has those below, which operations compute with. Whatever only
describes a seat, such as its player or its hand's time, is a field of `OTHERS`.
"""

from collections.abc import Hashable, Iterable

from cardrank.columnar.columns import Column
from cardrank.rules.cards import Floats, Ints, Mask
from cardrank.rules.games import GAMES

GAME: Column[Ints] = Column("game_code", "deal")
"""An index into `GAME_NAMES`, or -1 in the one row of a hand that could not be replayed."""
GAME_NAMES = tuple(GAMES)
RUN: Column[Ints] = Column("run", "row")
FOLDED: Column[Mask] = Column("folded", "row")
IS_HERO: Column[Mask] = Column("is_hero", "row")
"""Whether this seat's player saved the history, which shows only that player's cards as dealt."""
STAKE: Column[Floats] = Column("stake", "row")
WINNINGS: Column[Floats] = Column("winnings", "row")
"""NaN if the history does not say."""
CLAIM: Column[Floats] = Column("claim", "row")
"""How much of each other stake the seat can win, or -1 if it folded."""
CONTESTED_POT: Column[Floats] = Column("contested_pot", "row")
"""A main or a side pot, less its fees, for the seats whose claim is at least this row's."""

HISTORY_COLUMNS = ("hand_id", "run", "seat", "player", "hand", "board", "street")
"""What `read_hands` gives of the seats at a showdown. A saved table is known again by these."""
HISTORY_KEY = ("hand_id", "run")


def are_seats_of_histories(names: Iterable[Hashable]) -> bool:
    """Whether a table has the `HISTORY_COLUMNS`. It may lack the board."""
    return {*names, "board"} >= set(HISTORY_COLUMNS)
