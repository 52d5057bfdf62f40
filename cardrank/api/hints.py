"""Trial readings of an input's first rows, to tell what kind of file it is."""

import io
import shlex
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

from cardrank.engine.job import Job
from cardrank.errors import (
    SHOWN_ROWS,
    HandError,
    NoBoardFault,
    SeatSizeFault,
    UnusedCardsNote,
    as_keyword,
    option,
    printable,
)
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.operations.listing import Listing
from cardrank.reading.opening import open_stream
from cardrank.reading.sources import Source, is_history
from cardrank.rules.games import GAMES
from cardrank.rules.row_shape import RowShape

_TRIAL_BYTES = 1 << 12
_LARGEST_WORKBOOK = 1 << 17  # A workbook is read whole for every trial.


class Trial(NamedTuple):
    """How well an input's first rows fit a shape."""

    share_of_good_rows: float = 0
    first_fault: str | None = None
    leaves_out_cards: bool = False


def try_reading(
    source: Source, shape: RowShape, columns: ColumnOptions, text: bytes = b""
) -> Trial:
    """A pipe cannot be read again, so `text` stands in for one."""
    request = Request(shape, columns, block_bytes=_TRIAL_BYTES)
    with ExitStack() as stack:
        try:
            file: BinaryIO = io.BytesIO(text)
            if source.path and source.stamp:
                file = stack.enter_context(source.path.open("rb"))
            reader = open_stream(source, file, request, stack)
            block = next(reader.blocks(None))()
        except (HandError, OSError):
            return Trial()
    if not block.batch.length:
        return Trial()
    faults = Listing(shape).faults(block.batch, block.faults)
    return Trial(
        share_of_good_rows=1 - len(faults) / block.batch.length,
        first_fault=faults[min(faults)] if faults else None,
        leaves_out_cards=any(
            isinstance(note, UnusedCardsNote) for note in reader.notes | block.notes
        ),
    )


def with_hint(error: HandError, sources: list[Source], job: Job) -> HandError:
    """Where the file is plainly another game's, add the command that would read it."""
    if job.operation.shape.reads_money:
        return error
    name = error.bad_rows[0].file if error.bad_rows else sources[0].name
    source = next((source for source in sources if source.name == name), None)
    if source is None or job.column_options.by or is_history(source):
        return error
    if source.name.endswith(".xlsx") and source.size > _LARGEST_WORKBOOK:
        return error
    leading = [bad.text for row, bad in enumerate(error.bad_rows[:SHOWN_ROWS], 1) if bad.row == row]
    text = "\n".join(leading).encode()

    shape = job.operation.shape
    as_asked = try_reading(source, shape, job.column_options, text)
    if as_asked.share_of_good_rows >= 0.5:
        return error
    if isinstance(as_asked.first_fault, NoBoardFault) and shape.seat_size:
        return error  # Another game might read it, but only by cutting its cards anew.
    for other in _candidates(shape):
        if isinstance(as_asked.first_fault, SeatSizeFault) and not other.seat_size:
            continue  # As one hand, its seats would be joined.
        trial = try_reading(source, other, ColumnOptions(sheet=job.column_options.sheet), text)
        if trial.share_of_good_rows == 1 and not trial.leaves_out_cards:
            hint = printable(_command(source, other, job))
            return HandError(f"{error.message}\nThis would read it: {hint}", error.bad_rows)
    return error


def _command(source: Source, shape: RowShape, job: Job) -> str:
    """The command, or the Python call, that reads a source as rows of this shape."""
    verb = "equity" if shape.has_cards_to_come else "showdown" if shape.seat_size else "score"
    file = source.name if source.path else "-"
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
        if shape.has_cards_to_come:
            candidates += [each.with_cards_to_come() for each in deals[:1] if game.has_board]
        else:
            candidates += deals + hand if shape.seat_size else hand + deals
    return candidates
