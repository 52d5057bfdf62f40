"""Tells whether a job's input is hand histories, or a saved table of their seats.

`cardrank.histories` is loaded only if it may be.
"""

import io
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from cardrank.engine.job import Job
from cardrank.errors import HandError, Refusal, option
from cardrank.reading.files.formats import HEAD_BYTES
from cardrank.reading.files.sources import Opener, Source
from cardrank.reading.listing.inputs import FileOptions, Input, Paths, found_input
from cardrank.reading.pending import open_reader
from cardrank.rules.choosing import GameLike, find_game

_IN_EVERY_HISTORY = b"#=:(<"  # A history has one of these, and most tables of hands have none.


@contextmanager
def labelled_input(paths: Paths, keywords: Mapping[str, Any]) -> Iterator[Input]:
    """The input of a job, in which each hand history has its format as its `label`."""
    options = FileOptions.of(
        *map(keywords.get, ("exclude", "encoding", "sheet", "storage_options"))
    )
    with found_input(paths, options, _label_of) as found:
        if any(source.label for source in found.sources):
            from cardrank.histories.recognition import TOURNAMENT_SUMMARY

            found.pass_over(TOURNAMENT_SUMMARY)
        yield found


def _label_of(head: bytes, name: str) -> str | None:
    if any(sign in head for sign in _IN_EVERY_HISTORY) or name.lower().endswith((".phh", ".phhs")):
        from cardrank.histories.recognition import label_of

        return label_of(head, name)
    return None


def has_histories(found: Input, game: GameLike | None, is_about_deals: bool) -> bool:
    """Whether some file is a hand history. Raises if so, and the job cannot take one."""
    if not any(source.label for source in found.sources):
        return False
    from cardrank.histories.recognition import FORMATS

    first = next((source for source in found.sources if source.label in FORMATS), None)
    if first and not (is_about_deals and (game is None or find_game(game).suited)):
        needs = f"showdown, equity or players, with a game such as {option('game', 'holdem')}"
        raise HandError(f"{first.name}: this is a hand history, for {needs}")
    return first is not None


def for_saved_seats(job: Job, names: Iterable[Hashable]) -> Job | None:
    """The job for a table with these columns, if they are those that `read_hands` gives seats."""
    if "hand_id" not in (names := list(names)) or not job.operation.shape.seat_size:
        return None
    from cardrank.histories.columns import HISTORY_KEY, are_seats_of_histories
    from cardrank.histories.deals import on_played_deals

    if not are_seats_of_histories(names):
        return None
    columns = job.column_options._replace(by=job.column_options.by or HISTORY_KEY)
    return job._replace(operation=on_played_deals(job.operation), column_options=columns)


def header_with_hand_id(source: Source, job: Job) -> Sequence[str]:
    """The column names of a file, if it can be read with `hand_id` as its key."""
    if source.format == "text":
        with Opener() as opener, opener.open(_first_bytes_of(source)) as opened:
            if b"hand_id" not in opened.content.stream.peek(HEAD_BYTES):
                return ()
    elif source.is_pipe or (source.format == "zip" and not job.column_options.by):
        return ()  # A look would use up the pipe, or double the time to load a workbook.
    request = job._replace(column_options=job.column_options._replace(by=("hand_id",))).request
    with suppress(Refusal), open_reader(_first_bytes_of(source), request) as reader:
        return reader.column_names
    return ()


def _first_bytes_of(source: Source) -> Source:
    """A source that can be opened without harm. For a pipe, it is a copy of the pipe's start."""
    if not source.is_pipe:
        return source
    return source._replace(file=io.BytesIO(source.file.peek(HEAD_BYTES)))
