"""Rewrites a JSON array of records as JSON Lines, as it is read.

Each record stays on the line where it started, so that errors name the right line. Records that
shared a line get one each. A streaming parser such as ijson tells no lines, and limits no record.
"""

import json
import re
from collections.abc import Iterator

from cardrank.errors import InputError
from cardrank.reading.files.encodings import decoded_pieces
from cardrank.reading.files.streams import LONGEST_LINE, Stream

ARRAY_OF_RECORDS = re.compile(rb'(\xef\xbb\xbf)?\s*\[\s*(\{\s*"|\]\s*$)')
"""Matches the start of a JSON array that holds objects, or nothing."""
_BEFORE_FIRST_RECORD = re.compile(r"\ufeff?\s*\[\s*(?P<end>\]\s*)?")
_AFTER_RECORD = re.compile(r"\s*(?:,\s*|(?P<end>\]\s*))")


def as_json_lines(stream: Stream, name: str) -> Stream:
    texts = _rewritten(stream, name)
    return Stream(lambda size: next(texts, "").encode(errors="surrogateescape"))


def _rewritten(stream: Stream, name: str) -> Iterator[str]:
    """The JSON Lines text, a part at a time."""
    pieces = decoded_pieces(stream)
    decoder = json.JSONDecoder(strict=False)
    text = ""
    position = 0
    has_more = True
    punctuation = _BEFORE_FIRST_RECORD
    output: list[str] = []
    line = 1
    line_ends_in_record = 0  # These are taken out of a record, and put back after it.
    while True:
        if has_more and len(text) - position <= LONGEST_LINE:  # The next record may be cut off.
            more = next(pieces, "")
            has_more = bool(more)
            text = text[position:] + more
            position = 0
            if output:
                yield "".join(output)
            output = []
            continue

        gap = punctuation.match(text, position)
        if gap and gap["end"] and gap.end() == len(text) and not has_more:
            break
        try:
            if not gap or gap["end"]:
                raise ValueError("a comma or the end was expected")
            _, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(
                f"{name}, after line {line}: the JSON array is damaged "
                f"({cause}; the limit on a record is {LONGEST_LINE >> 20} MiB)"
            ) from None

        line_ends = line_ends_in_record + gap[0].count("\n")
        if punctuation is _AFTER_RECORD:
            line_ends = max(line_ends, 1)
        record = text[gap.end() : position]
        output.append("\n" * line_ends + record.replace("\n", " ").replace("\r", " "))
        line += line_ends
        line_ends_in_record = record.count("\n")
        punctuation = _AFTER_RECORD
    yield "".join(output)
