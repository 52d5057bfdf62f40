"""The columns of the table of seats that a hand history becomes.

The table has a row for each seat that was dealt in. If the board was dealt again, the seats that
were still in have another row for each further *run*. The rows of one run of one hand are a group.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import GROUP, Column
from cardrank.rules.cards import Floats, Ints, Mask
from cardrank.rules.games import GAMES

Units = NDArray[np.object_]

DESCRIPTIONS: Column[Any] = Column("descriptions", axis="row")
"""A struct of all that only describes a seat, such as its player or the time of its hand."""
SEAT: Column[Ints] = Column("seat", axis="row")
"""Where the player sat, from 0."""
CLAIMS_POT: Column[Mask] = Column("claims_pot", axis="seat")
"""Whether the seat neither folded nor mucked, even if it never showed its cards."""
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


def starts_hand(table: Batch) -> Mask:
    """Which rows are the first of a hand."""
    is_first: Mask = (np.diff(table[GROUP], prepend=-1) > 0) & (table[RUN] == 1)
    return is_first


def common_name(currency: str) -> str:
    """What a currency is called where `$` and `USD` are one, as in totals."""
    return _SIGNS.get(currency, currency)


def name_in_histories(game: str) -> str:
    """The `game` of the hands that a game's name asks for. A hand has its own size of seat."""
    return {"stud": "poker", "razz": "ace-to-five"}.get(game, game)
