"""Gives an open source the reader that its format calls for."""

import codecs

from cardrank.errors import HandError, InputError
from cardrank.layout.requests import Request
from cardrank.reading.blocks import Reader
from cardrank.reading.formats import HISTORY_FORMATS
from cardrank.reading.seen import Seen
from cardrank.reading.sources import OpenSource, Source
from cardrank.reading.text.reader import TextReader

_ONLY_HISTORIES = "which is all that players reads; and histories and tables cannot be one input"
_BLANK_FILE_BYTES = 1 << 16  # A file that starts with this much white space counts as empty.


def reader_of(source: Source, opened: OpenSource, request: Request, seen: Seen) -> Reader:
    """`seen` has the records that the job has read so far, of which a copy is to be left out."""
    name = source.name
    file_format, stream = opened.content
    if file_format in HISTORY_FORMATS and not request.comes_in_groups:
        raise HandError(f"{name}: hand histories and tables cannot be one input")
    if request.comes_in_groups:
        from cardrank.reading.histories.reader import HistoryReader, entries_in

        is_blank = not stream.peek(_BLANK_FILE_BYTES).strip(b" \t\r\n" + codecs.BOM_UTF8)
        if file_format not in HISTORY_FORMATS and not is_blank:
            raise InputError(f"{name}: this is not a hand history, {_ONLY_HISTORIES}")
        return HistoryReader(name, entries_in(stream, name, file_format), request, seen)
    if file_format == "Parquet":
        from cardrank.reading.tables.parquet import ParquetReader

        return ParquetReader(source, opened.seekable(), request)
    if file_format == "zip":
        from cardrank.reading.workbooks.reader import open_workbook

        return open_workbook(name, opened.seekable(), request)
    if file_format == "binary":
        kind = "a PDF file, which cardrank does not read"
        if stream.peek(4) != b"%PDF":
            kind = "a binary file, in no format that cardrank reads"
        raise InputError(f"{name}: this is {kind}")

    head = stream.peek(4096)
    if b"[" in head:
        from cardrank.reading.text.json_arrays import ARRAY_OF_RECORDS, as_json_lines

        if ARRAY_OF_RECORDS.match(head):
            return TextReader(name, as_json_lines(stream, name), None, request)
    return TextReader(name, stream, opened.file if opened.is_verbatim else None, request)
