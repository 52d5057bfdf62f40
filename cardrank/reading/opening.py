"""Gives an open source the reader that its format calls for."""

from cardrank.errors import HandError, InputError
from cardrank.layout.requests import Request
from cardrank.reading.files.formats import HISTORY_FORMATS
from cardrank.reading.files.sources import OpenSource, Source
from cardrank.reading.readers import Reader
from cardrank.reading.text.reader import TextReader


def reader_of(source: Source, opened: OpenSource, request: Request) -> Reader:
    name = source.name
    file_format, stream = opened.content
    if file_format in HISTORY_FORMATS:  # It came through a pipe, after the job had begun on tables.
        raise HandError(f"{name}: hand histories and tables cannot be one input")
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
