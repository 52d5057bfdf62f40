"""Trial readings of an input's first rows, to tell what kind of file it is."""

import io
import shlex
from contextlib import ExitStack
from typing import BinaryIO

from cardrank.engine.ledger import Job, all_faults
from cardrank.errors import SHOWN_ROWS, HandError, as_keyword, option, printable
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.operations.listing import Listing
from cardrank.reading.sources import Source, is_history, open_stream
from cardrank.rules.games import GAMES
from cardrank.rules.legality import Shape

_TRIAL_BYTES = 1 << 12
_LARGEST_WORKBOOK = 1 << 17  # A workbook is read whole for every trial.


def share_of_good_rows(
    source: Source, shape: Shape, named: ColumnOptions, text: bytes = b"", strictly: bool = False
) -> float:
    """A pipe cannot be read again, so `text` stands in for it.

    `strictly`, no row is good if a column of cards is left out.
    """
    with ExitStack() as stack:
        try:
            file: BinaryIO = io.BytesIO(text)
            if source.path and source.stamp:
                file = stack.enter_context(source.path.open("rb"))
            reader = open_stream(
                source, file, Request(shape, named, block_bytes=_TRIAL_BYTES), stack
            )
            block = next(reader.blocks(None))()
        except (HandError, OSError):
            return 0
    rows = block.batch.length
    if strictly and any("looks like cards" in note for note in reader.notes | block.notes):
        return 0
    return 1 - len(all_faults(block, Listing(shape))) / rows if rows else 0


def with_hint(error: HandError, sources: list[Source], job: Job) -> HandError:
    """Where the file is plainly another game's, add the command that would read it."""
    name, shape = error.bad_rows[0].file if error.bad_rows else sources[0].name, job.operation.shape
    source = next((source for source in sources if source.name == name), None)
    if source is None or (source.name.endswith(".xlsx") and source.size > _LARGEST_WORKBOOK):
        return error
    leading = [bad.text for row, bad in enumerate(error.bad_rows[:SHOWN_ROWS], 1) if bad.row == row]
    text = "\n".join(leading).encode()
    if (
        job.named.by
        or is_history(source)
        or share_of_good_rows(source, shape, job.named, text) >= 0.5
    ):
        return error
    if error.reasons and error.reasons[0].startswith("no board") and shape.seat_size:
        return error  # Another game might read it, but only by cutting its cards anew.
    has_seats = error.reasons and error.reasons[0].startswith("seat ")
    for other in _candidates(shape):
        if has_seats and not other.seat_size:
            continue  # As one hand, its seats would be joined.
        if (
            share_of_good_rows(
                source, other, ColumnOptions(sheet=job.named.sheet), text, strictly=True
            )
            == 1
        ):
            command, file = (
                "equity" if other.spots else "showdown" if other.seat_size else "score",
                source.name if source.path else "-",
            )
            options = [option("game", other.game.name)]
            if other.seat_size not in (None, other.game.seat_size):
                options.append(option("seat_size", other.seat_size))
            if job.named.sheet:
                options.append(option("sheet", job.named.sheet))
            if job.wording is as_keyword:
                hint = f"cardrank.{command}_file({', '.join([repr(file), *options])})"
            else:
                hint = " ".join(["cardrank", command, shlex.quote(file), *options])
            return HandError(
                f"{error.message}\nThis would read it: {printable(hint)}", error.bad_rows
            )
    return error


def _candidates(shape: Shape) -> list[Shape]:
    """This game first and then the others, each with the command that was used first."""
    candidates = []
    for game in (GAMES[name] for name in dict.fromkeys([shape.game.name, *GAMES]) if name in GAMES):
        hand = [Shape.of_hand(game, bids=True)]
        deals = [
            Shape.of_deal(game, size) for size in dict.fromkeys([game.seat_size, *game.hand_sizes])
        ]
        if shape.spots:
            candidates += [each.with_cards_to_come() for each in deals[:1] if game.has_board]
        else:
            candidates += deals + hand if shape.seat_size else hand + deals
    return candidates
