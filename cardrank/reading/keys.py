"""What says that rows belong together. Keys are text, so that 7 is the same in any format."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.schemas import converted
from cardrank.notation.cells import texts_in
from cardrank.notation.spans import Spans
from cardrank.rules.cards import Ints, Mask

_HASHED_BYTES = 256
_SPREADER = np.uint64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio: it mixes bits upward.


def read_keys(columns: Sequence[pa.Array]) -> tuple[pa.Array, Ints, Mask]:
    """Each row's key; one of 65,536 buckets, the same for equal keys; and which lack a part."""
    texts = [
        converted(arrow.reorderable(each), len(each), pa.field("", pa.string())) for each in columns
    ]
    keys = texts[0]
    if len(texts) > 1 or keys.null_count:
        import pyarrow.compute as pc

        keys = pc.binary_join_element_wise(
            *texts, arrow.from_strings("\x1f")[0], null_handling="replace"
        )
    return (
        keys,
        _buckets(texts_in(keys)),
        np.any([texts_in(each).lengths == 0 for each in texts], axis=0),
    )


def _buckets(spans: Spans) -> Ints:
    """Hash the last bytes of each text, eight at a time."""
    words = np.ndarray(len(spans.data) - 7, "<u8", spans.data, strides=(1,))
    hashes, lengths = np.zeros(len(spans.ends), np.uint64), spans.lengths
    for back in range(8, min(int(lengths.max(initial=0)), _HASHED_BYTES) + 8, 8):
        foreign_bits = (8 * np.clip(back - lengths, 0, 7)).astype(np.uint64)
        mixed = (hashes + (words[spans.ends - back] >> foreign_bits)) * _SPREADER
        hashes = np.where(lengths > back - 8, mixed, hashes)
    return (hashes >> np.uint64(48)).astype(np.int32)
