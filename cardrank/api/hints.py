"""Trial readings of an input's first rows, to tell what kind of file it is."""

import io
import shlex
from typing import NamedTuple

from cardrank.engine.job import Job
from cardrank.errors import (
    SHOWN_ROWS,
    FaultKind,
    HandError,
    as_keyword,
    option,
    printable,
)
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.operations.listing import Listing
from cardrank.reading.files.sources import Opener, Source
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
    if not source.stamp:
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


def with_hint(error: HandError, sources: list[Source], job: Job) -> HandError:
    """Where the file is plainly another game's, add the command that would read it."""
    if job.comes_in_groups:
        return error
    name = error.bad_rows[0].file if error.bad_rows else sources[0].name
    source = next((source for source in sources if source.name == name), None)
    if source is None or job.column_options.has_key:
        return error
    if source.name.endswith(".xlsx") and source.size > _LARGEST_WORKBOOK:
        return error
    leading = [bad.text for row, bad in enumerate(error.bad_rows[:SHOWN_ROWS], 1) if bad.row == row]
    text = "\n".join(leading).encode()
    if _starts_with_a_long_line(source, text):
        return error

    shape = job.operation.shape
    as_asked = try_reading(source, shape, job.column_options, text)
    if as_asked.share_of_good_rows >= 0.5:
        return error
    if as_asked.first_fault == "ambiguous":
        return error  # It may be read in two ways, and only the user knows which is meant.
    if as_asked.first_fault == "no board" and shape.seat_size:
        return error  # Another game might read it, but only by cutting its cards anew.
    for other in _candidates(shape):
        if as_asked.first_fault == "seat size" and not other.seat_size:
            continue  # As one hand, its seats would be joined.
        trial = try_reading(source, other, ColumnOptions(sheet=job.column_options.sheet), text)
        if trial.share_of_good_rows == 1:
            hint = printable(_command(source, other, job))
            return HandError(f"{error.message}\nThis would read it: {hint}", error.bad_rows)
    return error


def _starts_with_a_long_line(source: Source, text: bytes) -> bool:
    """No game has such rows, and each of many trials would parse them anew."""
    if source.stamp and source.format == "text":
        with Opener() as opener, opener.open(source) as opened:
            text = opened.content.stream.peek(4 * _TRIAL_BYTES)
    return any(len(line) > _TRIAL_BYTES for line in text.splitlines())


def _command(source: Source, shape: RowShape, job: Job) -> str:
    """The command, or the Python call, that reads a source as rows of this shape."""
    verb = "equity" if shape.is_spot else "showdown" if shape.seat_size else "score"
    file = "-" if source.name == "standard input" else source.name
    options = [option("game", shape.game.name)]
    if shape.seat_size not in (None, shape.game.seat_size):
        options.append(option("seat_size", shape.seat_size))
    if job.column_options.sheet:
        options.append(option("sheet", job.column_options.sheet))
    if job.wording is as_keyword:
        return f"cardrank.{verb}_file({', '.join([repr(file), *options])})"
    return " ".join(["cardrank", verb, shlex.quote(file), *options])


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
            # These keep the job's doubts, or a hint would settle one by a guess.
            spot = deals[0]._replace(opponents=shape.opponents, game_origin=shape.game_origin)
            candidates += [spot.with_cards_to_come()] if game.has_board else []
        elif not shape.has_cards_to_come:
            candidates += deals + hand if shape.seat_size else hand + deals
    return candidates
