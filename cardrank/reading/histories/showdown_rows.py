"""What `showdown` and `equity` read of a history: a row for each seat that stayed to the end."""

from typing import NamedTuple

import numpy as np

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.errors import Faults
from cardrank.layout.names import HISTORY_COLUMNS, HISTORY_KEY
from cardrank.layout.requests import Request
from cardrank.layout.samples import Sample
from cardrank.reading.histories.replay import LeftOut, Replay
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.games import MOST_SEATS

_STAYED_UNSEEN = "????"


class Row(NamedTuple):
    """The HISTORY_COLUMNS, and then what only a history's reader knows of a seat."""

    hand_id: str | None = None
    run: int = 1
    seat: int = -1
    player: str | None = None
    hand: str = ""
    board: str = ""
    street: str | None = None
    deal: int = 0
    place: int = 0
    """The seat's index in its deal."""
    mucked: bool = False


class ShowdownRows:
    """Collects the rows of one block. Each run of a hand is a deal of its own."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._rows: list[Row] = []
        self._faults = Faults()

    def add(self, hand: Replay) -> int:
        """Add a hand's rows, and return how many they are."""
        if len(hand.live) < 2:
            raise LeftOut("hands left out, as they ended in a fold")
        if not any(seat.cards for seat in hand.live):
            raise LeftOut("hands left out, as no cards were shown")
        # A seat keeps its number as its place in the deal, if that fits.
        first_number = 0 if 0 in [seat.number for seat in hand.seats] else 1
        places = [seat.number - first_number for seat in hand.live]
        if max(places) >= MOST_SEATS:
            places = list(range(len(places)))
        for run, cards in enumerate(hand.boards, 1):
            deal, board = len(self._rows), " ".join(cards)
            for seat, place in zip(hand.live, places, strict=True):
                held = seat.cards or ("" if seat.mucked else _STAYED_UNSEEN)
                self._rows.append(
                    Row(
                        hand.name,
                        run,
                        seat.number,
                        seat.player,
                        held,
                        board,
                        hand.street,
                        deal,
                        place,
                        seat.mucked,
                    )
                )
        return len(hand.boards) * len(hand.live)

    def add_bad(self, reason: str, name: str | None) -> None:
        self._faults[len(self._rows)] = reason
        self._rows.append(Row(hand_id=name, deal=len(self._rows)))

    def parsed(self) -> tuple[Batch, Faults]:
        """The rows are read as any table with these columns would be."""
        by_field = zip(*self._rows, strict=True) if self._rows else [()] * len(Row._fields)
        values = dict(zip(Row._fields, by_field, strict=True))
        columns = []
        for name in HISTORY_COLUMNS:
            if name in ("run", "seat"):
                numbers = np.array(values[name], np.int64)
                columns.append(arrow.from_numpy(numbers, valid=numbers >= 0))
            elif None not in values[name]:
                columns.append(arrow.from_strings(values[name]))
            else:
                columns.append(arrow.texts_or_nulls(values[name]))
        block = self._parser().read_arrow(dict(enumerate(columns)))
        batch = block.batch.adding(mucked=np.array(values["mucked"], np.bool_))
        if (
            not self._request.column_options.by
        ):  # Deals are whole here, and names need not be unique.
            deals, places = (np.array(values[name], np.intp) for name in ("deal", "place"))
            batch = batch.without("key").adding(group=deals, seat=places)
        return batch, block.faults | self._faults

    def _parser(self) -> TableParser:
        asked = self._request.column_options
        options = asked._replace(
            hand=("hand",), board=("board",), by=asked.by or HISTORY_KEY, notation="text"
        )
        no_cells: list[list[str]] = [[]] * len(HISTORY_COLUMNS)
        sample = Sample(
            HISTORY_COLUMNS,
            no_cells,
            self._request._replace(column_options=options),
            "hand history",
        )
        return TableParser(sample, watches=False)
