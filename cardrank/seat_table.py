"""The table of seats that a hand history is read as: what its reader and the operations share.

It has a row for each seat that was dealt in. If the board was dealt again, the seats that were
still in have another row for each further *run*. The rows of one run of one hand are a group.

Besides the columns of any table, it has those below, which operations compute with. Whatever only
describes a seat, such as its player or its hand's time, is a field of `OTHERS`, for a job that
keeps other columns.
"""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from cardrank.columnar.columns import Column
from cardrank.rules.cards import Floats, Ints, Mask
from cardrank.rules.games import GAMES

Units = NDArray[np.object_]

GAME_NAMES = tuple(GAMES)
GAME: Column[Ints] = Column("game_code", axis="deal")
"""An index into `GAME_NAMES`, or -1 in the one row of a hand that could not be replayed."""
RUN: Column[Ints] = Column("run", axis="row")
"""Which run of the board the row is of, from 1."""
FOLDED: Column[Mask] = Column("folded", axis="row")
IS_HERO: Column[Mask] = Column("is_hero", axis="row")
"""Whether this seat's player saved the history, which shows only that player's cards as dealt."""
STAKE: Column[Floats] = Column("stake", axis="row")
"""All that the seat put in and did not get back uncalled, in the hand's currency."""
WINNINGS: Column[Floats] = Column("winnings", axis="row")
"""NaN if the history does not say."""

UNIT = 10**8
"""Amounts are exact to eight places. The three below are Python's integers, in such units."""
CLAIM: Column[Units] = Column("claim", axis="row")
"""The part of the stake that the others must match, and so the most it can win from each."""
WHOLE_POT: Column[Units] = Column("whole_pot", axis="deal")
"""All the stakes, and anything that the room added."""
FEES: Column[Units] = Column("fees", axis="deal")
"""The rake, and all else that the room took out of the pot."""

HISTORY_COLUMNS = ("hand_id", "run", "seat", "player", "hand", "board", "street")
"""What `read_hands` gives of the seats at a showdown. These also identify such a table on disk."""
HISTORY_KEY = ("hand_id", "run")
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}


def are_seats_of_histories(names: Iterable[Hashable]) -> bool:
    """Whether a table has the `HISTORY_COLUMNS`. It may lack the board."""
    return set(HISTORY_COLUMNS) - {"board"} <= set(names)


def common_name(currency: str) -> str:
    """What a currency is called where `$` and `USD` are one, as in totals."""
    return _SIGNS.get(currency, currency)
