"""Lists the blocks of the input in order, each still to be parsed.

Bytes must be read in order, on one thread, but parsing is the slow part and can be done on any. So
a *pending* block holds its bytes, and a function that parses them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cardrank.layout.requests import Request
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.opening import reader_of
from cardrank.reading.seen import Seen
from cardrank.reading.sources import Opener, Source

if TYPE_CHECKING:
    from cardrank.reading.histories.entries import Entry


class PendingBlock(NamedTuple):
    """A block that is yet to be parsed."""

    file: str | None
    read: Callable[[], Block]
    size: int = 0
    """About how many bytes of its file it takes, for the progress bar."""
    opens_file: bool = False
    """Whether it is its file's first block, where line numbers start again."""

    def with_block(self, block: Block) -> "PendingBlock":
        """A copy whose `read` gives a block that has been parsed already."""
        return self._replace(read=partial(_already_read, block))


def _already_read(block: Block) -> Block:
    """Unlike a lambda, this can be pickled for a worker."""
    return block


@contextmanager
def open_reader(source: Source, request: Request) -> Iterator[Reader]:
    with Opener() as opener, opener.open(source) as opened:
        yield reader_of(source, opened, request, Seen())


def read_all_blocks(
    sources: Sequence[Source], request: Request, seen: Seen | None = None
) -> Iterator[PendingBlock]:
    """The blocks of the whole input, less copies of its own records or of those `seen`."""
    seen = Seen() if seen is None else seen
    with Opener() as opener:
        for group in sharing_blocks(sources, request):
            if len(group) == 1:
                yield from _read_blocks(opener, group[0], request, seen)
            elif group[0].is_history and request.comes_in_groups:
                yield from _read_small_histories(opener, group, request, seen)
            else:
                yield from _read_small_files(opener, group, request)


def read_shard(
    source: Source, request: Request, shard_range: range, opens_file: bool
) -> Iterator[PendingBlock]:
    """The blocks in a range from `Reader.shard_ranges`."""
    with Opener() as opener:
        yield from _read_blocks(opener, source, request, Seen(), shard_range, opens_file)


def _read_blocks(
    opener: Opener,
    source: Source,
    request: Request,
    seen: Seen,
    shard_range: range | None = None,
    opens_file: bool = True,
) -> Iterator[PendingBlock]:
    with opener.open(source) as opened:
        reader = reader_of(source, opened, request, seen)
        start = 0
        for pending in blocks_of_reader(reader, source.name, shard_range, opens_file):
            end = opened.file.tell() if opened.file else source.size
            yield pending._replace(size=end - start)
            start = end
    source.require_unchanged()


def blocks_of_reader(
    reader: Reader,
    name: str | None = None,
    shard_range: range | None = None,
    opens_file: bool = True,
) -> Iterator[PendingBlock]:
    """The blocks of an open reader. `opens_file` says whether they include the file's first."""
    for read in reader.blocks(shard_range):
        if opens_file:
            read = partial(_read_first_block, read, reader)
        yield PendingBlock(name, read, opens_file=opens_file)
        opens_file = False


def _read_first_block(read: Callable[[], Block], reader: Reader) -> Block:
    """A file's first block also accounts for the lines above the data, and has the file's notes."""
    block = read()
    return block._replace(
        lines=block.lines_of(np.arange(block.batch.length)) + reader.header_lines,
        line_count=block.line_count + reader.header_lines,
        notes=reader.notes | block.notes,
    )


def sharing_blocks(sources: Sequence[Source], request: Request) -> Iterator[list[Source]]:
    """The sources in order, with small files of one kind together in lists of about a block each.

    Daily exports are many small files, and a block has a cost however small it is.
    """
    group: list[Source] = []
    group_size = 0
    for source in sources:
        may_share = source.format not in ("zip", "binary") and source.stamp
        is_small = may_share and source.size < request.block_bytes // 2
        has_room = group_size + source.size <= request.block_bytes
        if group and not (is_small and has_room and _kind(source) == _kind(group[0])):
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


def _kind(source: Source) -> str | None:
    return "history" if source.is_history else source.format


def _read_small_files(
    opener: Opener, sources: Sequence[Source], request: Request
) -> Iterator[PendingBlock]:
    """The blocks of several small files, of which those with one layout share a block."""
    from cardrank.reading.small_files import Joined, joined_from

    def blocks() -> Iterator[PendingBlock]:
        if joined and len(held) > 1 and (block := joined.block()):
            size = sum(source.size for source in held)
            yield PendingBlock(held[0].name, partial(_already_read, block), size, opens_file=True)
        else:
            for source in held:
                yield from _read_blocks(opener, source, request, Seen())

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


def _read_small_histories(
    opener: Opener, sources: Sequence[Source], request: Request, seen: Seen
) -> Iterator[PendingBlock]:
    """The blocks of several small hand histories, read as if they were one file."""
    from cardrank.reading.histories.reader import HistoryReader, entries_in

    def entries() -> Iterator["Entry"]:
        for source in sources:
            with opener.open(source) as opened:
                yield from entries_in(opened.content.stream, source.name, opened.content.format)

    reader = HistoryReader(sources[0].name, entries(), request, seen)
    size = sum(source.size for source in sources)
    for pending in blocks_of_reader(reader, sources[0].name):
        yield pending._replace(size=size if pending.opens_file else 0)
