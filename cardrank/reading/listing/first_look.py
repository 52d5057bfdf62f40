"""Opens each file of the input once before the job begins, to tell its format from its start."""

import io
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from cardrank.columnar.stored import OutputKind, kind_of_text
from cardrank.reading.files.formats import HEAD_BYTES, Content
from cardrank.reading.files.sources import Opener, OpenSource, Source, copy_to_temporary
from cardrank.storage import Locator

Kind = OutputKind | Literal["archive"] | None
"""What a file is, if it is not ordinary input."""
Labeller = Callable[[bytes, str], str | None]
"""Names a kind of text that the caller reads itself, given a file's first bytes and its name."""
_SMALL_CONTENT = 1 << 15
_MOST_CONTENT = 16 << 20  # In bytes, for all the small files whose content is kept.


class FirstLook:
    def __init__(self, opener: Opener, closing: ExitStack, labeller: Labeller | None) -> None:
        """`closing` lasts as long as the job does."""
        self._opener = opener
        self._closing = closing
        self._labeller = labeller
        self._has_met_a_pipe = False
        self._room_for_content = _MOST_CONTENT

    def __call__(self, source: Source) -> tuple[Source, Kind]:
        """The source with what its start says about it."""
        if source.is_pipe:
            source = self._peeked(source)  # This may copy the pipe to a file.
        if source.is_pipe:
            return source, None
        with self._opener.open(source) as opened:
            is_verbatim = opened.is_verbatim and opened.file is not None
            source = source._replace(format=opened.content.format, is_verbatim=is_verbatim)
            if source.format == "zip":
                from cardrank.reading.files.archives import is_plain_archive, open_archive

                with open_archive(opened.seekable(), source.name) as archive:
                    return source, "archive" if is_verbatim and is_plain_archive(archive) else None
            if source.format == "Parquet":
                from cardrank.reading.tables.parquet import with_metadata

                source = with_metadata(source, opened.seekable())
                return source, source.output
            head = opened.content.stream.peek(HEAD_BYTES)
            source = self._labelled(source, opened.content)._replace(output=kind_of_text(head))
            return self._with_content(source, opened), source.output

    def _labelled(self, source: Source, content: Content) -> Source:
        if not self._labeller or content.format != "text":
            return source
        return source._replace(label=self._labeller(content.stream.peek(HEAD_BYTES), source.name))

    def _with_content(self, source: Source, opened: OpenSource) -> Source:
        """Keep all of a small file, so that it need not be opened again."""
        if self._room_for_content > 0:
            content = opened.content.stream.peek(_SMALL_CONTENT)
            if len(content) < _SMALL_CONTENT:
                self._room_for_content -= len(content)
                return source._replace(content=content)
        return source

    def _peeked(self, pipe: Source) -> Source:
        """Tell a pipe's format. Parquet and zip need to seek, so those are copied to a file.

        Only the first pipe is opened now. Whoever fills it may not get to the next until then.
        """
        is_in_memory = isinstance(pipe.file, io.BytesIO | io.StringIO)
        if isinstance(pipe.file, io.TextIOBase):  # Python has decoded it already.
            pipe = pipe._replace(encoding=None)
        if self._has_met_a_pipe and not is_in_memory:
            return pipe
        content = self._closing.enter_context(self._opener.open(pipe)).content
        self._has_met_a_pipe |= not is_in_memory and bool(content.stream.peek(1))
        if content.format not in ("Parquet", "zip"):
            pipe = self._labelled(pipe, content)
            return pipe._replace(file=content.stream, format=content.format, encoding=None)
        from tempfile import TemporaryDirectory

        path = Path(self._closing.enter_context(TemporaryDirectory(prefix="cardrank-")), "input")
        self._closing.callback(self._opener.__exit__)  # Windows cannot remove a file that is open.
        with path.open("wb") as copy:
            copy_to_temporary(content.stream, copy)
        location = Locator()(path)
        status = location.status()
        return Source(pipe.name, location, status, status.size, encoding=pipe.encoding)
