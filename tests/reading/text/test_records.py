"""The splitter of delimited text, against the standard library's."""

import csv
import io
import random

import pytest

from cardrank.notation.spans import TextBuffer, split_lines
from cardrank.reading.text.records import field_quotes, split_records


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", ",;\t|")
def test_what_the_csv_module_writes_is_split_as_it_was_given(separator, quoting):
    rng = random.Random(separator)
    for _ in range(200):
        rows = [
            [
                "x",
                *(
                    "".join(rng.choices('ab ,;\t|"\r\né', k=rng.randrange(5)))
                    for _ in range(rng.randrange(4))
                ),
            ]
            for _ in range(rng.randint(1, 6))
        ]
        csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
        lines = split_lines(TextBuffer.of(file.getvalue().encode()))
        records = split_records(
            lines, separator, False, field_quotes(lines.spans.data, separator, False)
        )
        assert [records.texts(row) for row in range(len(records.lines))] == rows
