"""What a format gives the reader: a file's text, cut into hands that have yet to be replayed."""

import io
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cardrank.errors import HandError, printable
from cardrank.histories.replay import Replay
from cardrank.reading.files.encodings import decoded_pieces
from cardrank.reading.files.streams import Stream

LONGEST_HAND = 1 << 20
"""In characters."""


class Entry(NamedTuple):
    """One hand of a file."""

    file: str
    line: int
    """The line on which it starts."""
    text: str
    name: str | None
    """What it is called before it has been replayed. None if its title is damaged."""
    replay: Callable[[], Replay]
    """Raises Unreadable for a damaged hand, or LeftOut."""


def too_long(file: str, line: int) -> HandError:
    """A hand past the limit stops the job, since nothing shows where the next one starts."""
    limit = f"{LONGEST_HAND >> 20} MiB"
    return HandError(printable(f"{file}, line {line}: a hand is longer than the limit of {limit}"))


def whole_lines(stream: Stream) -> Iterator[str]:
    """A stream's text, some lines at a time, with every line end made a line feed.

    A line that is past the limit for a hand comes in parts.
    """
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    rest = ""
    for piece in decoded_pieces(stream):
        # Files that were joined may each bring a byte-order mark.
        text = rest + line_ends.decode(piece).replace("\ufeff", "")
        end = text.rfind("\n") + 1
        if len(text) - end > LONGEST_HAND:
            end = len(text)
        rest = text[end:]
        yield text[:end]
    yield rest + line_ends.decode("", final=True)
