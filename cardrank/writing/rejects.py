"""The file of bad rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import BadRow


def rejects_table(bad_rows: Sequence[BadRow]) -> pa.Table:
    columns = {
        "file": arrow.from_strings(bad.file or "" for bad in bad_rows),
        "line": arrow.from_numpy(np.array([bad.line for bad in bad_rows], np.int64)),
        "text": arrow.from_strings(bad.text for bad in bad_rows),
        "reason": arrow.from_strings(bad.reason for bad in bad_rows),
    }
    return pa.Table.from_arrays(list(columns.values()), list(columns))
