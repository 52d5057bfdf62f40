"""What a format gives the reader: a file's text, cut into hands that have yet to be replayed."""

import codecs
import io
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cardrank.errors import HandError, option
from cardrank.notation.spans import DECODING_ERRORS
from cardrank.reading.histories.replay import LeftOut, Replay
from cardrank.reading.streams import Stream
from cardrank.rules.games import GAMES

LONGEST_HAND = 1 << 20
"""In characters."""
TOO_LONG = f"a hand is longer than the limit of {LONGEST_HAND >> 20} MiB"
_BYTES_AT_ONCE = 1 << 18


class OtherGame(LeftOut):
    """A hand that is not of the job's game."""


class Wanted(NamedTuple):
    """What a job needs of a hand."""

    game: str
    game_is_assumed: bool
    amounts: bool
    """Showdowns and equities need none, and go on reading a hand whose amounts are damaged."""

    def require_game(self, game: str) -> None:
        if game == self.game:
            return
        if self.game_is_assumed and game in GAMES:
            raise HandError(
                f"the input has hands of {game}, and not only of {self.game}: "
                f"say which game to read, as with {option('game', game)}"
            )
        advice = f" ({option('game', game)} reads them)" if game in GAMES else ""
        raise OtherGame(f"hands left out, as they are of {game}{advice}")


class Entry(NamedTuple):
    """One hand of a file."""

    file: str
    line: int
    """The line on which it starts."""
    text: str
    name: str | None
    """What it is called before it has been replayed. None if its title is damaged."""
    replay: Callable[[Wanted], Replay] | None
    """Raises Unreadable for a damaged hand, or LeftOut. None if the hand is past the limit."""

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0]


def whole_lines(stream: Stream) -> Iterator[str]:
    """A stream's text, some lines at a time, with every line end made a line feed.

    A line that is past the limit for a hand comes in parts.
    """
    utf8 = codecs.getincrementaldecoder("utf-8")(DECODING_ERRORS)
    decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
    rest = ""
    while True:
        data = stream.read(_BYTES_AT_ONCE)
        is_last = len(data) < _BYTES_AT_ONCE
        # Files that were joined may each bring a byte-order mark.
        text = rest + decoder.decode(data, is_last).replace("\ufeff", "")
        if is_last:
            yield text
            return
        end = text.rfind("\n") + 1
        if len(text) - end > LONGEST_HAND:
            end = len(text)
        rest = text[end:]
        yield text[:end]
