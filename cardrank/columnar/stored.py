"""Writes and recognises the metadata of results, and tells cardrank's outputs from other files.

A job must know them for two reasons. A result that is scored again keeps its game, its rule for
ties and its key. And an output may replace an earlier output, but no other file.
"""

import re
from dataclasses import asdict
from typing import Any, BinaryIO, Literal, NamedTuple

from cardrank.columnar.result_fields import starts_as_a_result
from cardrank.errors import InputError
from cardrank.rules.games import Game
from cardrank.version import RESULT_FORMAT, VERSION

OutputKind = Literal["result", "list of rejected rows", "plot", "dealt input"]
"""Only the first two can be known by their content."""
REJECTS_COLUMNS = {"file": "string", "line": "int64", "text": "string", "reason": "string"}
_KEY = b"cardrank"
# Leaving these out lets every release that reads format 1 open a result in any game that it has.
_UNSTATED = [("cards_played", 5), ("decks", 1)]
_LONGEST_HEADER = 1 << 13


class StoredOptions(NamedTuple):
    """How a Parquet result was made."""

    game: Game | None
    ties: str | None
    """None unless `score` made it."""
    by: tuple[str, ...]
    """The result's columns that hold its key."""
    top: int | None


def result_metadata(game: Game | None, more: dict[str, Any]) -> dict[bytes, str]:
    """The metadata of a Parquet result. `more` is what its operation says of how it was made."""
    import json

    about = {
        "format": RESULT_FORMAT,
        "version": VERSION,
        "game": game and game.name,
        "rules": game and _rules_of(game),
    }
    return {_KEY: json.dumps(about | more)}


def _rules_of(game: Game) -> dict[str, Any]:
    """The fields that say how to play. Those at their `_UNSTATED` value are left out."""
    return {
        name: rule
        for name, rule in asdict(game).items()
        if name not in ("name", "description") and (name, rule) not in _UNSTATED
    }


def stored_options(schema: Any, name: str) -> StoredOptions | None:
    """The metadata in the Arrow schema of a result. None for any other table."""
    if kind_of_parquet(schema) != "result":
        return None
    import json

    about = json.loads(schema.metadata[_KEY])
    if about["format"] > RESULT_FORMAT:
        raise InputError(
            f"{name}: this result has format {about['format']}, and cardrank {VERSION} reads "
            f"up to format {RESULT_FORMAT}: upgrade cardrank"
        )
    game = Game(about["game"], **about["rules"]) if about["game"] else None
    return StoredOptions(game, about.get("ties"), tuple(about.get("by", ())), about.get("top"))


def kind_of_parquet(schema: Any) -> OutputKind | None:
    """Which of our outputs has this Arrow schema, if any."""
    if _KEY in (schema.metadata or {}):
        return "result"
    return "list of rejected rows" if schema.names == list(REJECTS_COLUMNS) else None


def kind_of_text(head: bytes) -> OutputKind | None:
    """Which of our CSV outputs starts with these bytes, if any."""
    header = re.match(rb"[^\r\n]*", head)[0].decode("utf-8-sig", "replace")  # type: ignore[index]
    # People open a list of rejected rows to mend them, and a spreadsheet saves it in its own way.
    if re.split("[,;]", header.replace('"', "")) == list(REJECTS_COLUMNS):
        return "list of rejected rows"
    names = header.strip('"').split('","')  # We quote every name.
    return "result" if header.startswith('"') and starts_as_a_result(names) else None


def kind_of_file(file: BinaryIO) -> OutputKind | None:
    """Which of our outputs a file is, if any."""
    head = file.read(_LONGEST_HEADER)
    if not head.startswith(b"PAR1"):
        return kind_of_text(head)
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return kind_of_parquet(pq.read_schema(file))
    except (pa.ArrowException, OSError):
        return None


def has_rows(result: BinaryIO) -> bool:
    """Whether a result, in Parquet or CSV, is more than a header."""
    if result.read(4) != b"PAR1":
        result.readline()
        return bool(result.read(1))
    import pyarrow.parquet as pq

    return bool(pq.read_metadata(result).num_rows)
