"""Reads a text: it guesses the dialect from the first lines, and cuts the rest into blocks."""

import codecs
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from cardrank.columnar.blocks import Block
from cardrank.errors import HandError, InputError
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS
from cardrank.notation.spans import Lines, TextBuffer, split_lines
from cardrank.reading.files.encodings import NOT_VALID, has_invalid_bytes
from cardrank.reading.files.streams import LONGEST_LINE, Stream, last_line_end, text_buffers
from cardrank.reading.readers import BLANK, Reader
from cardrank.reading.text.dialects import Delimited, JsonLines, sniff
from cardrank.reading.text.plain import plain_block

if TYPE_CHECKING:
    from cardrank.reading.tables.parser import TableParser
    from cardrank.reading.text.delimited import DelimitedText

_LINES_MEASURED_TOGETHER = 64
_SHORT_LINE_BYTES = 10  # About a line of Camel Cards, for which the size of a block was chosen.
_TOO_LONG = f"the line is longer than the limit of {LONGEST_LINE >> 20} MiB"


class TextReader(Reader):
    """The reader of plain lines, delimited tables and JSON Lines."""

    def __init__(self, name: str, stream: Stream, file: BinaryIO | None, request: Request) -> None:
        """`file` is the seekable file behind `stream`, if no byte is changed on the way."""
        self._stream = stream
        self._file = file
        self._request = request
        self.data_start = 0
        """The position in the text of the first line under the heading."""
        if stream.peek(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            self.data_start = len(stream.read(len(codecs.BOM_UTF8)))

        lines = self._first_lines(name)
        text = b"".join(lines).decode(errors="replace")
        self.dialect = dialect = sniff(re.split(r"\r\n?|\n", text)[: len(lines)], name, request)
        heading = dialect.heading
        self._skip(lines[: heading.lines])
        self._header = heading.header.cells if heading.header else []
        self._may_have_headers = not isinstance(dialect, JsonLines)
        heading.require_no_doubt(name)
        self.notes = heading.notes(name, request)

        # Longer lines get larger blocks: each array operation should have many rows to work on.
        mean_line_bytes = sum(map(len, lines)) // max(len(lines), 1)
        has_long_lines = mean_line_bytes >= 2 * _SHORT_LINE_BYTES
        self._block_bytes = request.block_bytes * (2 if has_long_lines else 1)

        self._delimited: DelimitedText | None = None
        self.parser: TableParser | None = None
        """None for plain lines, which have no columns."""
        self._parse: Callable[[Lines], Block]
        if isinstance(dialect, Delimited):
            from cardrank.reading.text import delimited

            self._delimited = delimited.DelimitedText(dialect)
            self._parse = self._delimited.block
            self.parser = self._delimited.parser
            self.notes |= self.parser.notes
            if heading.header and request.keeps_others:
                header = b"".join(lines[heading.header.line - 1 : heading.lines])
                is_used = "\ufffd" in "".join(self.parser.carried.others)
                if is_used and has_invalid_bytes(header.decode(errors="surrogateescape")):
                    raise HandError(f"{name}, line {heading.header.line}: {NOT_VALID}")
        elif isinstance(dialect, JsonLines):
            from cardrank.reading.text.json_lines import JsonText

            json_text = JsonText(dialect.first_lines, name, request)
            self._parse, self.parser = json_text.block, json_text.parser
        else:
            self._parse = partial(plain_block, request=request, has_bids=dialect.has_bids)

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        buffers = self._text_buffers(shard_range)
        yield partial(self.block, next(buffers, TextBuffer.of(b"")))
        for text_buffer in buffers:
            yield partial(self.block, text_buffer)

    def shard_ranges(self, size: int) -> list[range]:
        """Ranges of bytes, each of which starts at the start of a line."""
        if not self._file:
            return []
        end = self._file.seek(0, os.SEEK_END)
        starts = [self.data_start]
        for position in range(self.data_start + size, end, size):
            self._file.seek(position)
            rest_of_line = self._file.readline(LONGEST_LINE)
            if rest_of_line.endswith(b"\n") and self._file.tell() > starts[-1]:
                starts.append(self._file.tell())
        return [range(start, stop) for start, stop in pairwise([*starts, end])]

    def ends_a_row(self, shard_range: range) -> bool:
        if not self._delimited:
            return True  # Only a quoted field can hold a line end.
        buffers = self._text_buffers(shard_range)
        return not any(self._delimited.ends_in_quotes(data, end) for data, end in buffers)

    def _text_buffers(self, shard_range: range | None) -> Iterator[TextBuffer]:
        stream = self._stream
        file = self._file
        if shard_range is not None and file:
            file.seek(shard_range.start)
            stream = Stream(lambda size: file.read(min(size, shard_range.stop - file.tell())))
        # The buffers of a pipe do not grow, since its many small reads take more memory already.
        late_size = self._block_bytes * 3 // 2 if file else self._block_bytes
        find_end = self._delimited.last_record_end if self._delimited else last_line_end
        return text_buffers(stream, self._block_bytes, late_size, find_end)

    def block(self, text_buffer: TextBuffer) -> Block:
        lines = split_lines(text_buffer)
        row = _first_overlong_line(lines, text_buffer)
        if row is not None:
            return Block.stopping_at(lines.numbers[row], lines.spans.text(row)[:40], _TOO_LONG)
        block = self._parse(lines)
        if not (block.faults and self._may_have_headers):
            return block
        from cardrank.reading.tables.second_headers import without_second_headers

        return without_second_headers(block, self._header, self._request)

    def _first_lines(self, name: str) -> list[bytes]:
        """Peek at enough whole lines, with their line ends, to judge the layout by."""
        size = 1 << 13
        while True:
            head = self._stream.peek(size)
            is_whole_input = len(head) < size
            whole_lines = head if is_whole_input else head[: last_line_end(head, size)]
            lines = whole_lines.splitlines(keepends=True)
            if (
                lines
                and not is_whole_input
                and BLANK.fullmatch(whole_lines.decode(errors="replace"))
            ):
                self._skip(lines)  # Any number of blank lines may come first, so none is kept.
                size = max(size, 1 << 16)
                continue
            filled = [line for line in lines if line.strip()]
            if is_whole_input or size > LONGEST_LINE or len(filled) > SAMPLE_ROWS:
                break
            size *= 2
        within_limit = list(
            takewhile(lambda line: len(line.rstrip(b"\r\n")) <= LONGEST_LINE, lines)
        )
        if head and not within_limit:
            raise InputError(f"{name}, line {self.header_lines + 1}: {_TOO_LONG}")
        return within_limit

    def _skip(self, lines: list[bytes]) -> None:
        """Move the stream past these lines, which are its next."""
        self.data_start += len(self._stream.read(sum(map(len, lines))))
        self.header_lines += len(lines)


def _first_overlong_line(lines: Lines, text_buffer: TextBuffer) -> int | None:
    """The index of the first line that is longer than the limit, if there is one."""
    # Measuring many lines together is quicker, and nearly always shows that none is too long.
    edges = np.append(lines.spans.starts[::_LINES_MEASURED_TOGETHER], text_buffer.end)
    if not (np.diff(edges) > LONGEST_LINE).any():
        return None
    is_too_long = lines.spans.lengths > LONGEST_LINE
    return int(np.argmax(is_too_long)) if is_too_long.any() else None
