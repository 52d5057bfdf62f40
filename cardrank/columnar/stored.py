"""What cardrank's own output files say of themselves, and how they are known again.

A job must know them for two reasons: a result that is scored again keeps its game, and an output
may replace an earlier output but no other file.
"""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from cardrank.errors import InputError
from cardrank.rules.games import Game
from cardrank.version import RESULT_FORMAT, VERSION

OutputKind = Literal["result", "list of rejected rows"]
REJECTS_COLUMNS = {"file": "string", "line": "int64", "text": "string", "reason": "string"}
_KEY = b"cardrank"
_LONGEST_HEADER = 1 << 13
_RESULT_HEADER = (
    rb'"row",("board",)?("dead",)?"hand(_1)?",[^\n]*"(strength|equity|run_outs)(_1)?"'
    rb'|"hand_id","seat","player","hand",[^\n]*"expected_net"'
)


def result_metadata(game: Game | None, more: dict[str, Any]) -> dict[bytes, str]:
    """The metadata of a Parquet result. `more` is what its operation says of how it was made."""
    import json

    rules = game and {
        name: rule for name, rule in asdict(game).items() if name not in ("name", "description")
    }
    about = {
        "format": RESULT_FORMAT,
        "version": VERSION,
        "game": game and game.name,
        "rules": rules,
    }
    return {_KEY: json.dumps(about | more)}


def stored_game(schema: Any, name: str) -> Game | None:
    """The game of a Parquet result, from its Arrow schema. None for any other table."""
    if kind_of_parquet(schema) != "result":
        return None
    import json

    about = json.loads(schema.metadata[_KEY])
    if about["format"] > RESULT_FORMAT:
        raise InputError(
            f"{name}: this result has format {about['format']}, and cardrank {VERSION} reads "
            f"up to format {RESULT_FORMAT}: upgrade cardrank"
        )
    return Game(about["game"], **about["rules"]) if about["game"] else None


def kind_of_parquet(schema: Any) -> OutputKind | None:
    """Which of our outputs has this Arrow schema, if any."""
    if _KEY in (schema.metadata or {}):
        return "result"
    return "list of rejected rows" if schema.names == list(REJECTS_COLUMNS) else None


def kind_of_text(head: bytes) -> OutputKind | None:
    """Which of our CSV outputs starts with these bytes, if any. They quote every name."""
    if head.startswith(b'"%s"\n' % '","'.join(REJECTS_COLUMNS).encode()):
        return "list of rejected rows"
    return "result" if head.startswith(b'"') and re.match(_RESULT_HEADER, head) else None


def kind_of_file(path: Path) -> OutputKind | None:
    """Which of our outputs a file is, if any."""
    with path.open("rb") as file:
        head = file.read(_LONGEST_HEADER)
        if not head.startswith(b"PAR1"):
            return kind_of_text(head)
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            return kind_of_parquet(pq.read_schema(file))
        except (pa.ArrowException, OSError):
            return None
