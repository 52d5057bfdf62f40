"""Lets text that repeats, such as a player's name, travel through a job as 16-bit codes.

Sorting rows moves each column twice, and Parquet then hashes each text to find the repeats. Codes
are far quicker to move, and Parquet writes them as they are.

A *vocabulary* has the distinct texts of one column, and all the threads of a job share it. The
codes of a block stand in its column `CODES`, and the text's own place in `OTHERS` holds nulls.
Code 0 means that the row's value, if any, is in `OTHERS`. So any block may go without codes.
"""

from collections.abc import Sequence
from functools import reduce
from threading import Lock

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.common_types import common_type, converted
from cardrank.rules.cards import Ints, look_up

_MOST_VOCABULARIES = 32
_MOST_TEXTS = 30_000  # Each row group of a Parquet file repeats them all.
_LONGEST_TEXT = 64  # In bytes. A longer one would take far more memory than the budget counts.
_ROWS_THAT_SHOW_REPEATS = 500


class Vocabulary:
    """The distinct texts of one column, in the order in which they were met. Codes start at 1."""

    def __init__(self, name: str, text_type: pa.DataType) -> None:
        self.name = name
        self.texts = pa.nulls(1, text_type)
        self.place: int | None = None
        """Its column in `CODES`, once some block has used it."""
        self.is_closed = False
        """Whether the column has proved to have too many distinct texts."""
        self._last: tuple[pa.Array, Ints] = (self.texts, np.zeros(1, np.uint16))

    def codes_of(self, distinct: pa.Array) -> Ints | None:
        """The codes of some texts, of which any new ones are added. None if there is no room."""
        if not distinct.equals(self._last[0]):  # The blocks of a row group have one dictionary.
            known = len(self.texts)
            both = arrow.compute("dictionary_encode", pa.concat_arrays([self.texts, distinct]))
            if len(both.dictionary) > _MOST_TEXTS or arrow.widest_cell(distinct) > _LONGEST_TEXT:
                self.is_closed = True
                return None
            self.texts = pa.concat_arrays([self.texts[:1], both.dictionary])
            codes = (arrow.to_numpy(both.indices) + 1) * arrow.is_valid(both)
            self._last = distinct, codes[known:].astype(np.uint16)
        return self._last[1]


class Vocabularies:
    """The vocabularies of one job."""

    def __init__(self) -> None:
        self._by_column: dict[tuple[str, pa.DataType], Vocabulary] = {}
        self._in_use: list[Vocabulary] = []
        self._lock = Lock()

    def encode(self, columns: dict[str, pa.Array]) -> tuple[list[str], Ints | None]:
        """The names of those columns of text that now have codes, and a block's `CODES`.

        A column may be a dictionary array, and counts as the plain text that it holds.
        """
        found = {name: self._encode(name, column) for name, column in columns.items()}
        by_place = dict(filter(None, found.values()))
        if not by_place:
            return [], None
        rows = len(next(iter(columns.values())))
        codes = np.zeros((max(by_place) + 1, rows), np.uint16)
        for place, these in by_place.items():
            codes[place] = these
        return [name for name, each in found.items() if each], codes.T

    def _encode(self, name: str, column: pa.Array) -> tuple[int, Ints] | None:
        text_type = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        with self._lock:
            vocabulary = self._by_column.get((name, text_type))
            if vocabulary is None:
                vocabulary = self._by_column[name, text_type] = Vocabulary(name, text_type)
        if not self._has_room_for(vocabulary):
            return None
        distinct, indexes = arrow.factorize(column)
        with self._lock:
            vocabulary.is_closed |= len(distinct) == len(column) >= _ROWS_THAT_SHOW_REPEATS
            codes = vocabulary.codes_of(distinct) if self._has_room_for(vocabulary) else None
            if codes is None:
                return None
            if vocabulary.place is None:
                vocabulary.place = len(self._in_use)
                self._in_use.append(vocabulary)
        return vocabulary.place, look_up(codes, indexes)

    def _has_room_for(self, vocabulary: Vocabulary) -> bool:
        has_a_place = vocabulary.place is not None or len(self._in_use) < _MOST_VOCABULARIES
        return has_a_place and not vocabulary.is_closed

    def decoders(self, fields: Sequence[pa.Field]) -> dict[int, "Decoder"]:
        """Once all rows are read: a decoder for each field of `OTHERS` with codes, by its index."""
        exact = {field.name: at for at, field in enumerate(fields)}
        ignoring_case = {name.casefold(): at for name, at in reversed(exact.items())}
        by_field: dict[int, list[Vocabulary]] = {}
        for each in self._in_use:
            at = exact.get(each.name, ignoring_case.get(each.name.casefold()))
            if at is not None:
                by_field.setdefault(at, []).append(each)
        return {at: Decoder(fields[at], these) for at, these in by_field.items()}


class Decoder:
    """Gives back one column of a result, from its codes and from any values that had none."""

    def __init__(self, field: pa.Field, vocabularies: Sequence[Vocabulary]) -> None:
        self._vocabularies = vocabularies
        self.has_only_codes = pa.types.is_null(field.type) and len(vocabularies) == 1
        self.stored_type = reduce(
            common_type, (each.texts.type for each in vocabularies), field.type
        )
        """The type that the column would have had without codes."""
        self.type = self.stored_type
        """The type of the arrays that `decode` gives."""
        if self.has_only_codes:
            self.type = pa.dictionary(pa.int32(), self.stored_type)
            # Threads met the texts in any order. Sorted, they give the same file on every run.
            texts = vocabularies[0].texts[1:]
            order = arrow.to_numpy(arrow.compute("sort_indices", texts)).astype(np.intp)
            self._sorted_texts = arrow.take(texts, order)
            self._index_of_code = np.append(0, np.argsort(order)).astype(np.int32)

    def decode(self, plain: pa.Array, all_codes: Ints) -> pa.Array:
        if self.has_only_codes:
            return self._as_dictionary(_codes_in(all_codes, self._vocabularies[0]))
        field = pa.field("", self.type)
        parts, rows = [converted(plain, len(plain), field)], np.arange(len(plain))
        for vocabulary in self._vocabularies:
            codes = _codes_in(all_codes, vocabulary).astype(np.intp)
            rows = np.where(codes, codes + sum(map(len, parts)), rows)
            parts.append(converted(vocabulary.texts, 0, field))
        return arrow.take(pa.concat_arrays(parts), rows)

    def _as_dictionary(self, codes: Ints) -> pa.Array:
        indexes, texts = look_up(self._index_of_code, codes), self._sorted_texts
        if 0 < len(indexes) < len(texts):  # A small chunk need not repeat the whole vocabulary.
            used, indexes = np.unique(indexes, return_inverse=True)
            indexes, texts = indexes.astype(np.int32), arrow.take(texts, used)
        return pa.DictionaryArray.from_arrays(
            arrow.from_numpy(indexes, codes > 0), texts, safe=False
        )


def _codes_in(all_codes: Ints, vocabulary: Vocabulary) -> Ints:
    """A chunk has no column for a vocabulary that came into use only after all of its rows."""
    assert vocabulary.place is not None
    if vocabulary.place < all_codes.shape[1]:
        return all_codes[:, vocabulary.place]
    return np.zeros(len(all_codes), np.uint16)
