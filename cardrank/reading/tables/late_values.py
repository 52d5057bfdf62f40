"""Checks that values after a table's first rows would not have given its columns other roles.

Only a table whose names leave a role open has any columns to check.
"""

from collections.abc import Callable

import numpy as np

from cardrank.errors import option
from cardrank.layout.names import role_by_name
from cardrank.layout.roles import Roles, find_roles
from cardrank.layout.samples import SAMPLE_ROWS, Sample, looks_like_cards
from cardrank.layout.unused_columns import open_columns, require_all_cards_used
from cardrank.notation.bids import looks_numeric
from cardrank.notation.spans import Spans, byte_set
from cardrank.rules.cards import Ints, look_up

_ROWS_OF_EACH_FILE = 3


class LateValues:
    def __init__(self, roles: Roles, sample: Sample, width: int) -> None:
        self._roles = roles
        self._sample = sample
        self._width = width
        self._is_several_files = len(sample.request.path_columns.first_lines) > 1
        self.columns = [
            column
            for column in open_columns(roles, sample, width)
            if self._is_several_files or not sample.filled(column)
        ]
        """The columns to check: those that were empty in the sample, or all if files are joined."""

    def check(self, texts: Callable[[int], Spans], lines: Ints | range) -> None:
        """Raise `HandError` if a block's values call for other roles than earlier blocks had."""
        late: dict[int, list[str]] = {}
        for column in self.columns:
            cells = texts(column)
            values = list(map(cells.text, self._rows_to_look_at(cells, lines)))
            if any(self._may_have_a_role(column, value) for value in set(values)):
                late[column] = values
        if late and self._is_several_files:
            raise self._sample.error("these files may differ in their roles, so each is read alone")
        if late:
            self._require_same_roles(late)
            self._require_no_room(late, texts)

    def _rows_to_look_at(self, cells: Spans, lines: Ints | range) -> list[int]:
        """The first few rows of each file that have a value, which does not start as `NA` does."""
        may_be_missing = look_up(byte_set(b"nN#<-"), look_up(cells.data, cells.starts))
        filled = np.flatnonzero((cells.lengths > 0) & ~may_be_missing)
        if not self._is_several_files or not len(filled):
            return list(filled[:SAMPLE_ROWS].tolist())
        first_rows = np.searchsorted(lines, self._sample.request.path_columns.first_lines)
        places = np.searchsorted(filled, first_rows)[:, None] + np.arange(_ROWS_OF_EACH_FILE)
        return list(filled.take(places.ravel(), mode="clip").tolist())

    def _may_have_a_role(self, column: int, value: str) -> bool:
        request = self._sample.request
        if role_by_name(self._sample.names[column], request) == "bid":
            return request.shape.reads_bids and looks_numeric(value) and not self._has_own_bid()
        return looks_like_cards(value, request)

    def _has_own_bid(self) -> bool:
        """Whether the bid goes by its own word, which no other column of numbers can outrank."""
        return any("bid" in self._sample.names[column].lower() for column in self._roles.bid)

    def _require_same_roles(self, late: dict[int, list[str]]) -> None:
        merged = [late.get(column, first) for column, first in enumerate(self._sample.cells)]
        rows = max(map(len, merged))
        sample = self._sample._replace(
            cells=[[*each, *[""] * (rows - len(each))] for each in merged]
        )
        roles = find_roles(sample, self._width)
        for role in ("hand", "board", "bid", "dead"):
            columns = getattr(roles, role)
            if columns != getattr(self._roles, role):
                advice = f"if it belongs to the {role}, use {option(role, sample.listed(columns))}"
                if role == "bid":
                    advice += f", or else {option('bid', '')}"
                raise sample.error(
                    f"{sample.listed(late)} is empty at first, and then is not: {advice}"
                )

    def _require_no_room(self, late: dict[int, list[str]], texts: Callable[[int], Spans]) -> None:
        columns = {column: texts(column) for column in (*self._roles.used, *late)}
        rows = sorted(
            {row for each in late for row in self._rows_to_look_at(columns[each], range(0))}
        )
        cells = [
            list(map(columns[column].text, rows)) if column in columns else []
            for column in range(len(self._sample.names))
        ]
        require_all_cards_used(self._roles, self._sample._replace(cells=cells), list(late))
