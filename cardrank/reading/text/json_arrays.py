"""A JSON array of records, as JSON Lines. A record keeps its line, unless it shared one."""

import codecs
import json
import re
from collections.abc import Iterator

from cardrank.errors import InputError
from cardrank.reading.streams import LONGEST_LINE, Stream

OPENING = re.compile(rb'(\xef\xbb\xbf)?\s*\[\s*(\{\s*"|\]\s*$)')
_FIRST, _NEXT = re.compile(r"\ufeff?\s*\[\s*(\]\s*)?"), re.compile(r"\s*(?:,\s*|(\]\s*))")


def as_json_lines(stream: Stream, name: str) -> Stream:
    lines = _lines(stream, name)
    return Stream(lambda size: next(lines, "").encode())


def _lines(stream: Stream, name: str) -> Iterator[str]:
    reader, parse = (
        codecs.getreader("utf-8")(stream, "cardrank-windows-1252"),
        json.JSONDecoder(strict=False).raw_decode,
    )
    text, at, line, gap, has_more = "", 0, 1, _FIRST, True
    lines: list[str] = []
    owed = 0  # Line ends that the last record had within it.
    while True:
        if has_more and len(text) - at <= LONGEST_LINE:
            more = reader.read(2 * LONGEST_LINE)
            text, at, has_more = text[at:] + more, 0, bool(more)
            if lines:
                yield "".join(lines)
            lines = []
            continue
        between = gap.match(text, at)
        if between and between[1] and between.end() == len(text) and not has_more:
            break
        try:
            if not between or between[1]:
                raise ValueError("a comma or the end was expected")
            end = parse(text, between.end())[1]
        except (ValueError, RecursionError) as error:
            cause = (
                f"{getattr(error, 'msg', error)}; the limit on a record is {LONGEST_LINE >> 20} MiB"
            )
            raise InputError(
                f"{name}, after line {line}: the JSON array is damaged ({cause})"
            ) from None
        ends = max(owed + between[0].count("\n"), 0 if gap is _FIRST else 1)
        record = text[between.end() : end]
        lines.append("\n" * ends + record.replace("\n", " ").replace("\r", " "))
        at, line, gap, owed = end, line + ends, _NEXT, record.count("\n")
    yield "".join(lines)
