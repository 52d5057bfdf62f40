"""Gives an open source the reader that its format calls for."""

from collections.abc import Sequence

from cardrank.errors import InputError
from cardrank.layout.requests import PathColumns, Request
from cardrank.reading.files.sources import Opener, OpenSource, Source
from cardrank.reading.readers import Reader


def with_path_columns(
    request: Request, sources: Sequence[Source], first_lines: Sequence[int] = (1,)
) -> Request:
    """The request for one file, or for several that have the same folders and are read as one."""
    options = request.column_options
    partitions = [source.partition for source in sources]
    names = zip(partitions[0], options.renamed(partitions[0]), strict=True)
    values = {new: [each[old] for each in partitions] for old, new in names}
    only_keys: tuple[str, ...] = ()
    if request.adds_origin and "file" in options.all_key_names and "file" not in values:
        values["file"], only_keys = [source.name for source in sources], ("file",)
    return request._replace(path_columns=PathColumns(values, first_lines, only_keys))


def reader_of(source: Source, opened: OpenSource, opener: Opener, request: Request) -> Reader:
    name = source.name
    request = with_path_columns(request, [source])
    file_format, stream = opened.content
    if file_format == "Parquet":
        from cardrank.reading.tables.parquet import ParquetReader

        return ParquetReader(source, opened.seekable(), request)
    if file_format == "Arrow":
        from cardrank.reading.tables.arrow_files import open_arrow

        return open_arrow(name, opened, request)
    if file_format == "npy":
        from cardrank.reading.tables.npy import open_npy

        return open_npy(name, stream, request)
    if file_format == "zip":
        from cardrank.reading.workbooks.reader import open_workbook

        return open_workbook(source, opened, opener, request)
    if file_format == "binary":
        kind = "a PDF file, which cardrank does not read"
        if stream.peek(4) != b"%PDF":
            kind = "a binary file, in no format that cardrank reads"
        raise InputError(f"{name}: this is {kind}")

    from cardrank.reading.text.reader import TextReader

    head = stream.peek(4096)
    if b"[" in head:
        from cardrank.reading.text.json_arrays import ARRAY_OF_RECORDS, as_json_lines

        if ARRAY_OF_RECORDS.match(head):
            return TextReader(name, as_json_lines(stream, name), None, request)
    return TextReader(name, stream, opened.file if opened.is_verbatim else None, request)
