"""Trial readings of an input's first rows, to tell what kind of file it is."""

import io
import shlex
from contextlib import ExitStack
from typing import BinaryIO

from cardrank.errors import SHOWN_ROWS, HandError, printable
from cardrank.reading.blocks import Request
from cardrank.reading.sources import Source, open_stream
from cardrank.rules.games import GAMES

_TRIAL_BYTES = 1 << 12
_LARGEST_WORKBOOK = 1 << 17  # A workbook is read whole for every trial.


def share_of_good_rows(source: Source, request: Request, text: bytes = b"") -> float:
    """A pipe cannot be read again, so `text` stands in for it."""
    with ExitStack() as stack:
        try:
            file: BinaryIO = io.BytesIO(text)
            if source.path and source.stamp:
                file = stack.enter_context(source.path.open("rb"))
            reader = open_stream(source, file, request._replace(block_bytes=_TRIAL_BYTES), stack)
            block = next(reader.readers(None))()
        except (HandError, OSError):
            return 0
    return 1 - len(block.faults) / len(block) if len(block) else 0


def with_hint(error: HandError, sources: list[Source], request: Request) -> HandError:
    """Where the file is plainly another game's, add the command that would read it."""
    name = error.bad_rows[0].file if error.bad_rows else sources[0].name
    source = next((source for source in sources if source.name == name), None)
    if source is None or (source.name.endswith(".xlsx") and source.size > _LARGEST_WORKBOOK):
        return error
    leading = [bad.text for row, bad in enumerate(error.bad_rows[:SHOWN_ROWS], 1) if bad.row == row]
    text = "\n".join(leading).encode()
    if share_of_good_rows(source, request, text) >= 0.5:
        return error
    if error.reasons and error.reasons[0].startswith("no board") and request.seat_size:
        return error  # Another game might read it, but only by cutting its cards anew.
    for candidate in _candidates(request):
        if share_of_good_rows(source, candidate, text) == 1:
            command = "showdown" if candidate.seat_size else "score"
            file = shlex.quote(source.name) if source.path else "-"
            hint = f"cardrank {command} {file} --game {candidate.game.name}"
            if candidate.seat_size not in (None, candidate.game.seat_size):
                hint += f" --seat-size {candidate.seat_size}"
            return HandError(f"{error}\nThis would read it: {printable(hint)}", error.bad_rows)
    return error


def _candidates(request: Request) -> list[Request]:
    """This game first and then the others, each with the command that was used first."""
    names = dict.fromkeys([request.game.name, *GAMES])
    candidates = []
    for game in (GAMES[name] for name in names if name in GAMES):
        score = [Request(game)]
        sizes = dict.fromkeys([game.seat_size, *game.hand_sizes])
        showdowns = [Request(game).for_showdown(size) for size in sizes]
        candidates += showdowns + score if request.seat_size else score + showdowns
    return candidates
