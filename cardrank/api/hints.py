"""Adds advice to an error, from trial readings of the first rows of the file that it is about."""

import io
from typing import NamedTuple

from cardrank.api.keywords import Caller
from cardrank.engine.job import Job
from cardrank.errors import SHOWN_ROWS, FaultKind, HandError, Refusal, printable
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.operations.listing import Listing
from cardrank.reading.files.sources import Opener, Source
from cardrank.reading.listing.inputs import Input
from cardrank.reading.pending import open_reader
from cardrank.rules.games import GAMES
from cardrank.rules.row_shape import RowShape

_TRIAL_BYTES = 1 << 12
_LARGEST_WORKBOOK = 1 << 17  # A workbook is read whole for every trial.


class Trial(NamedTuple):
    """How well an input's first rows fit a shape."""

    share_of_good_rows: float = 0
    first_fault: FaultKind | None = None


def try_reading(
    source: Source, shape: RowShape, columns: ColumnOptions, text: bytes = b""
) -> Trial:
    """A pipe cannot be read again, so `text` stands in for one."""
    request = Request(shape, columns, block_bytes=_TRIAL_BYTES)
    if source.is_pipe:
        source = Source(source.name, file=io.BytesIO(text))
    try:
        with open_reader(source, request) as reader:
            block = next(reader.blocks(None))()
    except (HandError, OSError):
        return Trial()
    if not block.batch.length:
        return Trial()
    faults = Listing(shape).faults(block.batch, block.faults)
    return Trial(
        share_of_good_rows=1 - len(faults) / block.batch.length,
        first_fault=faults[min(faults)].kind if faults else None,
    )


def with_advice(error: Refusal, found: Input, job: Job, caller: Caller) -> Refusal:
    """If a whole file is at fault, say how to pass over it, and what call would read it."""
    bad_rows = error.bad_rows if isinstance(error, HandError) else []
    source = found.source_of(error)
    if source is None:
        return error
    leading = [bad.text for row, bad in enumerate(bad_rows[:SHOWN_ROWS], 1) if bad.row == row]
    text = "\n".join(leading).encode()
    is_slow = source.format == "zip" and source.size > _LARGEST_WORKBOOK
    if is_slow or _starts_with_a_long_line(source, text):
        return source.advising_to_exclude(error)

    shape, columns = job.operation.shape, job.column_options
    as_asked = try_reading(source, shape, columns, text)
    if bad_rows and as_asked.share_of_good_rows >= 0.5:
        return error
    error = source.advising_to_exclude(error)
    if (
        as_asked.share_of_good_rows >= 0.5
        or columns.all_key_names
        or not isinstance(error, HandError)
    ):
        return error
    if as_asked.first_fault == "ambiguous":
        return error  # It may be read in two ways, and only the user knows which is meant.
    if as_asked.first_fault == "no board" and shape.seat_size:
        return error  # Another game might read it, but only by cutting its cards anew.
    for other in _candidates(shape):
        if as_asked.first_fault == "no board" and other.game.cards_played < shape.game.cards_played:
            continue  # Hole cards without their board would pass for a whole hand of that game.
        if as_asked.first_fault == "seat size" and not other.seat_size:
            continue  # As one hand, its seats would be joined.
        is_near = other.game != shape.game and other.game.suited == shape.game.suited
        if is_near and not bad_rows:
            continue  # The columns are in doubt, and a like game would only leave some unread.
        # The hint is for the whole input, so it must suit the first file too.
        tried = [source] if found.sources[0] is source else [source, found.sources[0]]
        fits = all(
            try_reading(each, other, columns, text).share_of_good_rows == 1 for each in tried
        )
        if fits and (call := _call_for(other, caller)):
            return error.followed_by(f"\nThis would read it: {printable(call)}")
    return error


def _starts_with_a_long_line(source: Source, text: bytes) -> bool:
    """No game has such rows, and each of many trials would parse them anew."""
    if not source.is_pipe and source.format == "text":
        with Opener() as opener, opener.open(source) as opened:
            text = opened.content.stream.peek(4 * _TRIAL_BYTES)
    return any(len(line) > _TRIAL_BYTES for line in text.splitlines())


def _call_for(shape: RowShape, caller: Caller) -> str | None:
    """The user's own command or Python call, changed to read rows of this shape."""
    command = "equity" if shape.is_spot else "showdown" if shape.seat_size else "score"
    seat_size = None if shape.seat_size == shape.game.seat_size else shape.seat_size
    return caller.with_changes(command, {"game": shape.game.name, "seat_size": seat_size})


def _candidates(shape: RowShape) -> list[RowShape]:
    """The shapes to try: this game before the others, and in each, the same command first."""
    candidates = []
    for game in sorted(GAMES.values(), key=lambda game: game.name != shape.game.name):
        hand = [RowShape.of_hand(game, bids=True)]
        deals = [
            RowShape.of_deal(game, size)
            for size in dict.fromkeys([game.seat_size, *game.hand_sizes])
        ]
        if shape.is_spot:
            # Keep the job's ambiguity checks, so that a hint never suggests a guess.
            spot = deals[0]._replace(opponents=shape.opponents, game_source=shape.game_source)
            candidates += [spot.with_cards_to_come()] if game.has_board else []
        elif not shape.has_cards_to_come:
            candidates += deals + hand if shape.seat_size else hand + deals
    return candidates
