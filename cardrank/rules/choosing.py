"""Which game the user means: one of ours by its name, or their own, with any house rules."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from cardrank.errors import UsageError, require_whole_number
from cardrank.rules.games import GAMES, MOST_DECKS, Game

GameLike = str | os.PathLike[str] | Game
"""A game's name, the path of a TOML file that describes it, or the game itself."""
GameSource = Literal["given", "stored", "default"]
"""Whether a job's game was named by the user, or by a result in its input, or by nobody."""

_ALSO_CALLED = {
    "camel": "camelcards aoc",
    "camel-jokers": "cameljokers jokers joker part2",
    "poker": "draw 5carddraw fivecarddraw euler high",
    "holdem": "texas texasholdem nlh nlhe lhe flhe",
    "omaha": "plo plo4 plo5 plo6 potlimitomaha omahahi",
    "short-deck": "6plus sixplus 6 shortdeck",
    "ace-to-five": "a5 lowball",
    "deuce-to-seven": "27 27td tripledraw kansascity",
    "omaha-hi-lo": "o8 plo8 flo8 omaha8 bigo omahahilo",
    "stud": "stud7 7cardstud sevencardstud",
    "three-card": "3card 3cardpoker threecardpoker",
    "stud-hi-lo": "stud8 studhilo",
}
"""Other names that people use for each game. They are never accepted, only used for a hint."""


class ChosenGame(NamedTuple):
    game: Game
    source: GameSource


def choose_game(
    given: GameLike | None, default: str, house_rules: Mapping[str, Any] = {}
) -> ChosenGame:
    """The game that the user gave, or else the default, which is no evidence of what cards mean."""
    game = with_house_rules(find_game(default if given is None else given), house_rules)
    return ChosenGame(game, "default" if given is None else "given")


def find_game(game: GameLike) -> Game:
    """The game of that name, in any letter case, or of that file. A `Game` is returned as it is."""
    if isinstance(game, Game):
        return game
    if known := GAMES.get(str(game).lower()):
        return known
    if str(game).lower().endswith(".toml"):
        from cardrank.rules.game_files import read_game

        return read_game(game)
    from difflib import get_close_matches

    names = {alias: name for name in GAMES for alias in [name, *_ALSO_CALLED.get(name, "").split()]}
    letters_and_digits = "".join(filter(str.isalnum, str(game).lower()))
    close = get_close_matches(letters_and_digits, names, n=1)
    guess = f"Did you mean {names[close[0]]}? " if close else ""
    raise UsageError(f"there is no game {game!r}. {guess}The games are {', '.join(GAMES)}.")


def with_house_rules(game: Game, keywords: Mapping[str, Any]) -> Game:
    """A game with the house rules among some keywords added to any that it has."""
    changes: dict[str, Any] = {}
    if keywords.get("no_wheel"):
        changes["wheel"] = False
    if keywords.get("trips_beat_straight"):
        changes["trips_beat_straight"] = True
    if keywords.get("decks") is not None:
        changes["decks"] = require_whole_number("decks", keywords["decks"], 1, MOST_DECKS)
    return replace(game, **changes) if changes else game
