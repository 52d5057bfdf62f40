"""Gathers the columns of a block that pass unchanged from the input to the result."""

from collections import Counter
from collections.abc import Callable, Collection

import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import CODES, EARLIER, OTHERS
from cardrank.columnar.vocabularies import Vocabularies
from cardrank.reading.tables.carried import Carried


def carried_arrays(
    carried: Carried,
    as_arrow: Callable[[int], pa.Array],
    vocabularies: Vocabularies | None,
    read_as_dictionaries: Collection[int],
) -> Batch:
    """A batch with `EARLIER`, `OTHERS` and `CODES`, or those of them that the table has."""
    earlier = {
        name: arrow.first_filled(list(map(as_arrow, columns)))
        for name, columns in carried.earlier.items()
    }
    others = {name: as_arrow(column) for name, (column,) in carried.others.items()}
    encoded_text = {
        name for name, (column,) in carried.others.items() if column in read_as_dictionaries
    }
    codes = None
    if vocabularies:
        # Files are joined by name in any case, so a vocabulary cannot tell `x` from `X`.
        spellings = Counter(map(str.casefold, others))
        texts = {
            name: column
            for name, column in others.items()
            if (name in encoded_text or arrow.is_string(column.type))
            and spellings[name.casefold()] == 1
        }
        with_codes, codes = vocabularies.encode(texts)
        others |= {name: pa.nulls(len(others[name])) for name in with_codes}
        encoded_text.difference_update(with_codes)
    others |= {name: arrow.decoded(others[name]) for name in encoded_text}
    structs = {
        key: arrow.as_struct(each) for key, each in ((EARLIER, earlier), (OTHERS, others)) if each
    }
    return Batch(structs).adding({CODES: codes})
