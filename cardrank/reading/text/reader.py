"""A text input: its heading read once, and then its lines in text_buffers."""

import codecs
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, starmap, takewhile
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from cardrank.errors import InputError
from cardrank.layout.dialects import BLANK, Delimited, JsonLines, sniff
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS
from cardrank.notation.spans import Lines, TextBuffer, decode, split_lines
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.streams import LONGEST_LINE, Stream, last_line_end, text_buffers
from cardrank.reading.text.plain import plain_block

if TYPE_CHECKING:
    from cardrank.reading.text.delimited import DelimitedText

_LINES_A_GLANCE = 64
_TOO_LONG = f"the line is longer than the limit of {LONGEST_LINE >> 20} MiB"
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r\f\x1a\x1b"))


class TextReader(Reader):
    """`file` is the seekable file whose very bytes the stream gives, if there is one."""

    def __init__(self, name: str, stream: Stream, file: BinaryIO | None, request: Request) -> None:
        self._stream, self._file = stream, file
        head = stream.peek(4096)
        if len(head) - len(head.translate(None, _CONTROL_BYTES)) > max(2, len(head) // 20):
            raise InputError(f"{name}: this is a binary file, in no format that cardrank reads")
        self._data_start = len(stream.read(3)) if head.startswith(codecs.BOM_UTF8) else 0
        lines = self._first_lines(name)
        dialect = sniff([decode(line).rstrip("\r\n") for line in lines], name, request)
        heading, self._request = dialect.heading, request
        self._header = heading.header.cells if heading.header else []
        self._is_positional = not isinstance(dialect, JsonLines)
        self._skip(lines[: heading.lines])
        # Longer lines get larger blocks: each array operation should have many rows to work on.
        line_length = sum(map(len, lines)) // max(len(lines), 1)
        self._block_bytes = request.block_bytes * min(max(line_length // 10, 1), 2)
        self.notes = heading.notes(name, request)
        first = heading.data[0].text if heading.data and not heading.header else ""
        if re.match(r"0[,;\t]1[,;\t]2[,;\t]3[,;\t]4", first):
            self.notes[f"{name}: its first row, 0 1 2 3 4, is read as cards, not as a header"] = 0

        self._table: DelimitedText | None = None
        self._parse: Callable[[Lines], Block]
        if isinstance(dialect, Delimited):
            from cardrank.reading.text import delimited

            self._table = delimited.DelimitedText(dialect)
            self._parse = self._table.block
            self.notes |= self._table.grid.notes
        elif isinstance(dialect, JsonLines):
            from cardrank.reading.text.json_lines import JsonText

            self._parse = JsonText(dialect.first_lines, name, request).block
        else:
            self._parse = partial(plain_block, request=request, has_bids=dialect.has_bids)

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        found = self._text_buffers(shard_range)
        yield partial(self._block, next(found, TextBuffer.of(b"")))
        for text_buffer in found:
            yield partial(self._block, text_buffer)

    def shard_ranges(self, size: int) -> list[range]:
        if not self._file:
            return []
        end = self._file.seek(0, 2)
        cuts = [self._data_start]
        for guess in range(self._data_start + size, end, size):
            self._file.seek(guess)
            if self._file.readline(LONGEST_LINE).endswith(b"\n") and self._file.tell() > cuts[-1]:
                cuts.append(self._file.tell())
        return [range(start, stop) for start, stop in pairwise([*cuts, end])]

    def ends_a_row(self, shard_range: range) -> bool:
        return not (
            self._table
            and any(starmap(self._table.ends_in_quotes, self._text_buffers(shard_range)))
        )

    def _text_buffers(self, shard_range: range | None) -> Iterator[TextBuffer]:
        stream, file = self._stream, self._file
        if shard_range is not None and file:
            file.seek(shard_range.start)
            stream = Stream(lambda size: file.read(min(size, shard_range.stop - file.tell())))
        size = self._block_bytes  # A pipe's reads come in pieces, and so take more memory already.
        find_end = self._table.last_record_end if self._table else last_line_end
        return text_buffers(stream, size, size * 3 // 2 if file else size, find_end)

    def _block(self, text_buffer: TextBuffer) -> Block:
        lines = split_lines(text_buffer)
        edges = np.append(lines.spans.starts[::_LINES_A_GLANCE], text_buffer.end)
        if (np.diff(edges) > LONGEST_LINE).any() and (
            too_long := lines.spans.lengths > LONGEST_LINE
        ).any():
            row = int(np.argmax(too_long))
            return Block.stopping_at(lines.numbers[row], lines.spans.text(row)[:40], _TOO_LONG)
        block = self._parse(lines)
        if not (block.faults and self._is_positional):
            return block
        from cardrank.reading.tables.second_headers import stop_at_second_header

        return stop_at_second_header(block, self._header, self._request)

    def _first_lines(self, name: str) -> list[bytes]:
        """Enough whole lines, with their ends, to judge the layout by."""
        size = 1 << 13
        while True:
            head = self._stream.peek(size)
            is_all = len(head) < size
            lines = (head if is_all else head[: last_line_end(head, size)]).splitlines(
                keepends=True
            )
            if lines and not is_all and BLANK.fullmatch(decode(b"".join(lines))):
                self._skip(lines)
                size = max(size, 1 << 16)
                continue
            filled = [line for line in lines if line.strip()]
            if is_all or size > LONGEST_LINE or len(filled) > SAMPLE_ROWS:
                break
            size *= 2
        short = list(takewhile(lambda line: len(line.rstrip(b"\r\n")) <= LONGEST_LINE, lines))
        if head and not short:
            raise InputError(f"{name}, line {self.header_lines + 1}: {_TOO_LONG}")
        return short

    def _skip(self, lines: list[bytes]) -> None:
        self._data_start += len(self._stream.read(sum(map(len, lines))))
        self.header_lines += len(lines)
