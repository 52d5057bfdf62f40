"""Settles the game of a job on files: the one that the user gave, or else that of its input."""

from collections.abc import Sequence
from typing import NamedTuple

from cardrank.errors import UsageError, option
from cardrank.reading.files.sources import Source
from cardrank.rules.games import GAMES, ChosenGame, Game, choose_game, with_house_rules


class GameOptions(NamedTuple):
    given: str | Game | None
    default: str
    no_wheel: bool = False
    trips_beat_straight: bool = False

    def settled(self, sources: Sequence[Source] = ()) -> ChosenGame:
        """A given game stands for all of its rules. The house rules are added to any game."""
        game, origin = choose_game(self.given, self.default)
        stored = {source.game: source.name for source in reversed(sources) if source.game}
        if stored and origin == "default":
            games = {self._with_house_rules(game): name for game, name in stored.items()}
            if len(games) > 1:
                each = ", and ".join(
                    f"{name} of {_described(game)}" for game, name in games.items()
                )
                raise UsageError(
                    f"these are results of different games: {each}. "
                    f"Say which to play with {option('game')}"
                )
            game, origin = next(iter(games)), "stored"
        return ChosenGame(self._with_house_rules(game), origin)

    def _with_house_rules(self, game: Game) -> Game:
        return with_house_rules(game, self.no_wheel, self.trips_beat_straight)


def _described(game: Game) -> str:
    return game.name if GAMES.get(game.name, game) == game else f"{game.name} with house rules"
