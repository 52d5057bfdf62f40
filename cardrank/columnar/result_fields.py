"""The one table of result columns. Operations make their results from it, and readers know them.

Scoring a result again keeps the columns of the previous run, as `rank_input` and so on, and drops
older ones, so that columns do not pile up night after night. The columns that one run made are a
*generation*. It is known by the order of its names too, since a user may have a column `rank`.
"""

import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from cardrank.rules.games import CATEGORY_NAMES

INPUT_SUFFIX = "_input"
"""Is added to the name of an input's column, if the result has a column of that name."""
Question = Literal["score", "showdown", "equity", "odds"]


class Field(NamedTuple):
    """A column of a result. An operation's `finish` gives its values, under the same name."""

    name: str
    kind: Literal["int32", "int64", "fraction", "cards", "category", "text", "bool", "timestamp"]
    """In numpy, a null is NaN in a fraction, -1 in a category, and empty in text."""
    by_seat: bool = False
    """Whether the array's second axis is the seat. Each seat gets a column, such as `hand_2`."""
    nullable: bool = False
    """Whether a good row may lack a value. An integer that is nullable or by seat is null at 0."""
    optional: bool = False
    """Whether only some results have it, depending on their game, input and options."""


def _by_seat(*fields: Field) -> list[Field]:
    return [field._replace(by_seat=True) for field in fields]


ROW = Field("row", "int64")
HAND = Field("hand", "cards")
BOARD = Field("board", "cards", nullable=True, optional=True)
BID = Field("bid", "int64", optional=True)
_DEAD = Field("dead", "cards", nullable=True, optional=True)
_STD_ERROR = Field("std_error", "fraction", optional=True)
_IN_WORDS = [
    Field("best_five", "cards", optional=True),
    Field("description", "text", optional=True),
]
WORTH = [
    Field("category", "category"),
    Field("strength", "int32"),
    *_IN_WORDS,
    Field("low_strength", "int32", nullable=True, optional=True),
]
"""What one hand is worth."""

FIELDS: dict[Question, list[Field]] = {
    "score": [
        *(ROW, HAND, BOARD, BID, *WORTH),
        Field("rank", "int64"),
        Field("winnings", "int64", optional=True),
    ],
    "showdown": [
        *(ROW, BOARD),
        *_by_seat(HAND, *WORTH, Field("share", "fraction"), Field("place", "int32", optional=True)),
        Field("winner", "int32", nullable=True, optional=True),
    ],
    "equity": [
        *(ROW, BOARD, _DEAD),
        *_by_seat(HAND, *_IN_WORDS),
        *_by_seat(*(Field(name, "fraction") for name in ("equity", "win", "tie")), _STD_ERROR),
    ],
    "odds": [
        *(ROW, HAND, BOARD, _DEAD),
        Field("run_outs", "int64"),
        *(Field(name, "fraction", optional=True) for name in CATEGORY_NAMES),
        _STD_ERROR,
    ],
}
ABOUT_THE_ROW = ("error", "file", "line")
"""The columns that follow those of any question, with `errors="coerce"` and with `origin`."""
_READ_AGAIN = ("hand", "board", "dead", "bid")  # These are input to the next run, and not carried.


def present(fields: Sequence[Field], optional: Collection[str]) -> list[Field]:
    """The fields that every result has, and those `optional` ones that this result has."""
    return [field for field in fields if not field.optional or field.name in optional]


def stem(name: str) -> str:
    """A column's name as the run that made it wrote it.

    >>> stem("share_2_input_input")
    'share_2'
    """
    end = len(name)
    while name.endswith(INPUT_SUFFIX, 0, end):
        end -= len(INPUT_SUFFIX)
    return name[:end]


def is_result(names: Sequence[str]) -> bool:
    """Whether a table has the first columns of a result, in any order. It can be read again."""
    found = {name.lower().removesuffix("_1") for name in names}
    # People drop columns that they do not need, so a result's first few must do.
    marks = ([field.name for field in present(fields, ())][:4] for fields in FIELDS.values())
    return any(mark[0] == ROW.name and found.issuperset(mark) for mark in marks)


def starts_as_a_result(names: Sequence[str]) -> bool:
    """Whether a table's first columns are those of a result, exactly as they were written."""
    return any(_length_of_generation(names, 0, fields) for fields in FIELDS.values())


def generations(names: Sequence[str]) -> list[range]:
    """Where the columns of each run stand among some names, with the latest run first.

    >>> generations(["row", "category", "strength", "rank", "rank_input", "row_input"])
    [range(0, 4)]
    """
    stems = list(map(stem, names))
    found = []
    for start in (at for at, name in enumerate(stems) if name == ROW.name):
        if length := max(_length_of_generation(stems, start, each) for each in FIELDS.values()):
            found.append(range(start, start + length))
    return found


def _length_of_generation(stems: Sequence[str], start: int, fields: Sequence[Field]) -> int:
    """How many names from `start` on are these fields, in their order. 0 if any is missing."""
    places = {field.name: place for place, field in enumerate(fields)}
    # Each game has its own order of categories, so they all share a place.
    places |= dict.fromkeys(places.keys() & CATEGORY_NAMES, places.get(CATEGORY_NAMES[0], 0))
    seat_places = [place for place, field in enumerate(fields) if field.by_seat]
    seen: set[str] = set()
    end = start
    last = (0, 0, 0)
    while end < len(stems) and stems[end] not in seen:
        numbered = re.fullmatch(r"(.+)_(\d\d?)", stems[end])
        name, seat = (numbered[1], int(numbered[2])) if numbered else (stems[end], 0)
        place = places.get(name, -1)
        is_by_seat = place in seat_places
        # The columns of one seat stand together, where the first field by seat would stand.
        position = (seat_places[0], seat, place) if is_by_seat else (place, 0, 0)
        # These two may be the user's own, in just the place where a run would have put them.
        is_users = (name == "winnings" and "rank" in seen and BID.name not in stems) or (
            name == "winner" and "place" in seen
        )
        if place < 0 or position < last or (seat and not is_by_seat) or is_users:
            break
        seen.add(stems[end])
        last = position
        end += 1
    required = {field.name for field in fields if not field.optional} - set(_READ_AGAIN)
    if not all(name in seen or f"{name}_1" in seen for name in required):
        return 0
    error, file, line = ABOUT_THE_ROW
    end += list(stems[end : end + 1]) == [error]
    end += 2 * (list(stems[end : end + 2]) == [file, line])
    return end - start
