"""Lists the blocks of the input in order, each still to be parsed.

Bytes must be read in order, on one thread, but parsing is the slow part and can be done on any. So
a *pending* block holds its bytes, and a function that parses them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from cardrank.columnar.blocks import Block, Files, PendingBlock
from cardrank.layout.requests import Request
from cardrank.reading.files.sources import Opener, Source, announce
from cardrank.reading.opening import reader_of
from cardrank.reading.readers import Reader

_JOINED_FORMATS = ("text", "Parquet")


@contextmanager
def open_reader(source: Source, request: Request) -> Iterator[Reader]:
    with Opener() as opener, opener.open(source) as opened:
        yield reader_of(source, opened, opener, request)


def read_all_blocks(sources: Sequence[Source], request: Request) -> Iterator[PendingBlock]:
    """The blocks of the whole input."""
    announce(sources)
    with Opener() as opener:
        for group in sharing_blocks(sources, request.block_bytes):
            if len(group) == 1:
                yield from read_blocks(opener, group[0], request)
            else:
                yield from _read_small_files(opener, group, request)


def read_blocks(
    opener: Opener,
    source: Source,
    request: Request,
    shard_range: range | None = None,
    opens_file: bool = True,
) -> Iterator[PendingBlock]:
    """The blocks of one source, or of a range from `Reader.shard_ranges`."""
    with opener.open(source) as opened:
        reader = reader_of(source, opened, opener, request)
        start = 0
        for read in blocks_of_reader(reader, source.name, shard_range, opens_file):
            end = opened.file.tell() if opened.file else source.size
            yield PendingBlock(read, end - start, source.is_pipe)
            start = end


def blocks_of_reader(
    reader: Reader, name: str = "", shard_range: range | None = None, opens_file: bool = True
) -> Iterator[Callable[[], Block]]:
    """The blocks of an open reader. `opens_file` says whether they include the file's first."""

    def placed(read: Callable[[], Block], is_first: bool) -> Block:
        """A file's first block also accounts for the lines above the data, and has its notes."""
        block = read()._replace(files=Files([name]))
        if not is_first:
            return block
        return block._replace(
            opens_file=True,
            lines=block.lines_of(np.arange(block.batch.length)) + reader.header_lines,
            line_count=block.line_count + reader.header_lines,
            notes=reader.notes | block.notes,
        )

    for number, read in enumerate(reader.blocks(shard_range)):
        yield partial(placed, read, is_first=opens_file and not number)


def sharing_blocks(sources: Sequence[Source], block_bytes: int) -> Iterator[list[Source]]:
    """The sources in order, with small files of one kind together in lists of about a block each.

    Daily exports are many small files, and a block has a cost however small it is.
    """
    group: list[Source] = []
    group_size = 0
    for source in sources:
        may_share = source.format in _JOINED_FORMATS and not source.is_pipe
        is_small = may_share and source.size < block_bytes // 2
        has_room = group_size + source.size <= block_bytes
        if group and not (is_small and has_room and source.format == group[0].format):
            yield group
            group = []
            group_size = 0
        if is_small:
            group.append(source)
            group_size += source.size
        else:
            yield [source]
    if group:
        yield group


def _read_small_files(
    opener: Opener, sources: Sequence[Source], request: Request
) -> Iterator[PendingBlock]:
    """The blocks of several small files, of which those with one layout share a block."""
    from cardrank.reading.small_files import Joined, joined_from

    def blocks() -> Iterator[PendingBlock]:
        if joined and len(held) > 1 and (block := joined.block()):
            yield PendingBlock.of(block, size=sum(source.size for source in held))
        else:
            for source in held:
                yield from read_blocks(opener, source, request)

    joined: Joined | None = None
    held: list[Source] = []
    for source in sources:
        content = opener.read(source, request.block_bytes)
        if not (content and joined and joined.add(source, content)):
            yield from blocks()
            held = []
            joined = joined_from(source, content, request) if content else None
        held.append(source)
    yield from blocks()
