"""Reads a game of the user's own from a TOML file, whose keys are the fields of `Game`."""

import os
import tomllib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from cardrank.errors import UsageError
from cardrank.rules.games import GAMES, Game

_TYPES = {field.name: field.type for field in fields(Game)} | {"like": str}
_TEXT = (str, "text in quotes")
_NUMBER = (int, "a whole number")
_SINGLE_VALUES: dict[Any, tuple[type, str]] = {
    str: _TEXT,
    str | None: _TEXT,
    int: _NUMBER,
    int | None: _NUMBER,
    bool: (bool, "true or false"),
}
_LISTS: dict[Any, tuple[type, str]] = {
    tuple[int, ...]: (int, "a list of whole numbers, such as [5, 6, 7]"),
    tuple[str, ...]: (str, 'a list of names, such as ["high card", "one pair"]'),
}


def read_game(path: str | os.PathLike[str]) -> Game:
    """The file's keys apply over the rules of the game that it is `like`, by default poker."""
    file = Path(path)
    try:
        return _game_of(tomllib.loads(file.read_text("utf-8-sig")), default_name=file.stem)
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise UsageError(f"{file} is not valid TOML: {error}") from None
    except UsageError as error:
        raise UsageError(f"{file}: {error.message}") from None


def _game_of(keys: dict[str, Any], default_name: str) -> Game:
    for key, value in keys.items():
        _require_right_type(key, value)
    like = keys.pop("like", "poker")
    if like.lower() not in GAMES:
        raise UsageError(f"like must be one of {', '.join(GAMES)}, and not {like!r}")
    rules = asdict(GAMES[like.lower()])
    rules |= {"name": default_name, "description": "", **keys}
    if "seat_size" not in keys and rules["seat_size"] not in rules["hand_sizes"]:
        rules["seat_size"] = min(rules["hand_sizes"], default=0)
    return Game(**rules)


def _require_right_type(key: str, value: object) -> None:
    if key not in _TYPES:
        raise UsageError(f"a game has no key {key!r}. The keys are {', '.join(_TYPES)}.")
    item_type, wanted = (_SINGLE_VALUES | _LISTS)[_TYPES[key]]
    items = value if isinstance(value, list) else [value]
    is_list_if_wanted = isinstance(value, list) == (_TYPES[key] in _LISTS)
    if not is_list_if_wanted or any(type(item) is not item_type for item in items):
        raise UsageError(f"{key} must be {wanted}")
