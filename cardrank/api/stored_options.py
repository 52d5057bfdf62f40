"""The options stored in results among a job's input. They apply unless the user gives others."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from cardrank.errors import HandError, Refusal, UsageError, option
from cardrank.layout.requests import ColumnNames, ColumnOptions
from cardrank.reading.files.sources import Source
from cardrank.rules.choosing import ChosenGame, GameLike, choose_game, with_house_rules
from cardrank.rules.games import GAMES, Game

T = TypeVar("T")


class StoredInput:
    def __init__(self, sources: Sequence[Source] = (), game_played: str | None = None) -> None:
        """`game_played` is the game that the input names, if it is no result but names one."""
        self._game_played = game_played
        self._results = {source.name: source.stored for source in sources if source.stored}
        self._stored_key: tuple[str, ...] = ()

    def game(
        self, given: GameLike | None, default: str, keywords: Mapping[str, Any] = {}
    ) -> ChosenGame:
        """A given game stands for all of its rules. The house rules are added to any game."""
        chosen = choose_game(self._game_played if given is None else given, default, keywords)
        games = {
            name: with_house_rules(stored.game, keywords)
            for name, stored in self._results.items()
            if stored.game
        }
        if games and chosen.source == "default":
            return ChosenGame(_the_one("game", games, _described), "stored")
        return chosen

    def ties(self) -> str:
        rules = {name: stored.ties for name, stored in self._results.items() if stored.ties}
        return _the_one("ties", rules, str) if rules else "first"

    def with_key(self, columns: ColumnOptions, given: ColumnNames, of_score: bool) -> ColumnOptions:
        """A key of `score` groups hands, and any other makes deals, so the two do not mix."""
        keys = {
            name: stored.by
            for name, stored in self._results.items()
            if (stored.ties is not None) == of_score
        }
        if given is not None or not keys:
            return columns
        self._stored_key = _the_one("by", keys, lambda key: ",".join(key) or "none")
        return columns._replace(by=self._stored_key)

    def explaining(self, error: Refusal) -> Refusal:
        """The error with where the key came from, if it was stored and may be at fault."""
        if not (self._stored_key and isinstance(error, HandError) and not error.bad_rows):
            return error
        return error.followed_by(
            f"\nA result in the input was made with {option('by', ','.join(self._stored_key))}, "
            f"which applies again unless you give another, or {option('by', '')}"
        )


def _the_one(name: str, by_file: dict[str, T], describe: Any) -> T:
    """The value of an option that all the results have stored. Raises if they disagree."""
    first_files = {value: file for file, value in reversed(by_file.items())}
    if len(first_files) > 1:
        each = ", and ".join(f"{file} has {describe(value)}" for value, file in first_files.items())
        raise UsageError(
            f"these results were made in different ways: {each}. Choose with {option(name)}"
        )
    return next(iter(first_files))


def _described(game: Game) -> str:
    return game.name if GAMES.get(game.name, game) == game else f"{game.name} with house rules"
