"""Opens a source with the reader that its content calls for, whatever the file is named."""

import codecs
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import BinaryIO

from cardrank.errors import InputError, naming
from cardrank.layout.requests import Request
from cardrank.reading.blocks import Reader
from cardrank.reading.histories.detection import HistoryFormat, history_format
from cardrank.reading.sources import Source
from cardrank.reading.streams import Stream, as_utf8, decompressed, read_some
from cardrank.reading.text.reader import TextReader

_BLANK_FILE_BYTES = 1 << 16  # A file that starts with this much white space counts as empty.
_UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file: save it as xlsx or CSV",
    b"\xfd7zXZ": "an xz archive: unpack it",
    b"ARROW1": "an Arrow file: save it as Parquet",
    b"%PDF": "a PDF file, which cardrank does not read",
}
"""What to tell the user about a file that starts with these bytes."""


@contextmanager
def open_source(source: Source, request: Request) -> Iterator[tuple[Reader, BinaryIO]]:
    """The reader for a source, and the open file that it reads."""
    with ExitStack() as stack:
        if not source.path and not sys.stdin:
            raise InputError("standard input is closed")
        file = stack.enter_context(source.path.open("rb")) if source.path else sys.stdin.buffer
        yield open_stream(source, file, request, stack), file


def open_stream(source: Source, file: BinaryIO, request: Request, stack: ExitStack) -> Reader:
    """The reader for a source that is already open. `stack` gets any temporary file to close."""
    name = source.name
    regular_file = file if source.stamp else None
    raw = Stream(partial(read_some, file), regular_file)
    stream = decompressed(raw, name)
    magic = stream.peek(8)

    def seekable() -> BinaryIO:
        """Parquet and xlsx are read from the end, so a pipe or a packed file must be copied."""
        return file if regular_file and stream is raw else _temporary_copy(stream, stack)

    if request.shape.reads_money:
        return _required_history_reader(name, as_utf8(stream, name), request)
    if magic.startswith(b"PAR1"):
        from cardrank.reading.tables.parquet import ParquetReader

        return ParquetReader(name, seekable(), request, source.partition)
    if magic.startswith(b"PK\x03\x04"):  # A zip archive, which is what an xlsx file is.
        from cardrank.reading.workbooks.reader import open_workbook

        return open_workbook(name, seekable(), request)
    for start, description in _UNREAD_FORMATS.items():
        if magic.startswith(start):
            raise InputError(f"{name}: this is {description}")
    if name.lower().endswith((".parquet", ".xlsx")) and not magic:
        raise InputError(f"{name}: the file is empty, so it is truncated or corrupt")

    text = as_utf8(stream, name)
    if layout := history_format(text, name):
        return _history_reader(name, text, layout, request)
    head = text.peek(4096)
    if b"[" in head:
        from cardrank.reading.text.json_arrays import ARRAY_OF_RECORDS, as_json_lines

        if ARRAY_OF_RECORDS.match(head):
            text = as_json_lines(text, name)
    return TextReader(name, text, regular_file if text is raw else None, request)


def _temporary_copy(stream: Stream, stack: ExitStack) -> BinaryIO:
    import shutil
    import tempfile

    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with naming(tempfile.gettempdir()):
        shutil.copyfileobj(stream, copy)
        copy.flush()
    return copy


def _required_history_reader(name: str, text: Stream, request: Request) -> Reader:
    """The reader for a text that must be a hand history, or else be empty."""
    layout = history_format(text, name)
    if not layout and text.peek(_BLANK_FILE_BYTES).strip(b" \t\r\n" + codecs.BOM_UTF8):
        raise InputError(f"{name}: this is not a hand history, and players reads nothing else")
    # An empty file has no hands, in whichever format it is read.
    return _history_reader(name, text, layout or "PokerStars", request)


def _history_reader(name: str, text: Stream, layout: HistoryFormat, request: Request) -> Reader:
    from cardrank.reading.histories.reader import HistoryReader, entries_in

    return HistoryReader(name, entries_in(text, name, layout), request)
