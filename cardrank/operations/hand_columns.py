"""What a hand is worth: the result columns that `score`, `showdown` and `evaluate` share."""

from typing import Literal, get_args

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, HANDS, STATED_STRENGTH, Column
from cardrank.columnar.ordering import group_edges
from cardrank.errors import HandError, UsageError, option, require_choice
from cardrank.evaluator.search import low_strengths, strengths
from cardrank.evaluator.tables import scale_table, spelled_hands
from cardrank.operations.operation import Values
from cardrank.rules.cards import Cards, Ints, look_up
from cardrank.rules.choosing import GameSource
from cardrank.rules.deals import board_on
from cardrank.rules.games import STREETS, Game
from cardrank.rules.row_shape import RowShape

STRENGTH: Column[Ints] = Column("strength", "seat")
LOW_STRENGTH: Column[Ints] = Column("low_strength", "seat")
Street = Literal["preflop", "flop", "turn", "river"]


class HandColumns:
    """Works out `category` and `strength` for each seat, and the optional columns beside them."""

    def __init__(
        self,
        game: Game,
        game_source: GameSource = "given",
        *,
        best_five: bool = False,
        describe: bool = False,
        street: Street | None = None,
    ) -> None:
        require_choice("street", street or "river", get_args(Street))
        self.game = game
        self.game_source = game_source
        self.best_five = best_five
        self.describe = describe
        self.street = street
        """If given, hands are ranked with the board as it stood on this street."""

    def fitted(self, shape: RowShape) -> RowShape:
        """The shape with these options. It must allow a board of the size that `street` has."""
        if self.street and not (self.game.has_board and STREETS[self.street] in shape.board_sizes):
            raise UsageError(
                f"a hand of {self.game.name} is not ranked with {option('street', self.street)}"
            )
        return shape._replace(game_source=self.game_source, street=self.street)

    @property
    def optional(self) -> set[str]:
        """The names of the optional fields that these options and the game add to a result."""
        has = {"best_five": self.best_five, "description": self.describe}
        has["low_strength"] = bool(self.game.low_qualifier)
        return {name for name, is_there in has.items() if is_there}

    def evaluate(self, batch: Batch) -> Batch:
        """Add `strength`, and `low_strength` in hi-lo, by row and seat."""
        batch = batch.adding({BOARD: board_on(self.street, batch[BOARD])})
        deals, game = batch.deals, self.game
        lows = low_strengths(deals, game) if game.low_qualifier else None
        found = strengths(deals, game)
        stated = batch.get(STATED_STRENGTH)
        if stated is not None and ((stated != found[:, : stated.shape[1]]) & (stated > 0)).any():
            raise HandError(
                f"the input has an earlier result whose strengths are not those of {game.name}: "
                f"say which game to play with {option('game')}, and any house rules"
            )
        return batch.without(STATED_STRENGTH).adding({STRENGTH: found, LOW_STRENGTH: lows})

    def finish(self, batch: Batch) -> Values:
        """A batch's columns, with `hand`, and with the columns that follow from the strength."""
        game, found = self.game, batch[STRENGTH]
        hands = batch[HANDS] if game.suited else look_up(spelled_hands(game), found)
        category = look_up(scale_table(game).category, found.T).T.view(np.int8)
        category[found == 0] = -1
        finished = batch.by_name() | {"hand": hands, "category": category}
        if self.best_five:  # Without suits, all five cards play, and in the order dealt.
            finished["best_five"] = self._best_fives(batch) if game.suited else hands
        if self.describe:
            from cardrank.evaluator.words import descriptions

            finished["description"] = look_up(descriptions(game), found)
        return finished

    def _best_fives(self, batch: Batch) -> Cards:
        from cardrank.evaluator.best_five import best_fives

        seats = zip(batch.deals.seats, batch[STRENGTH].T, strict=True)
        fives = [best_fives(hand, batch[BOARD], found, self.game) for hand, found in seats]
        return np.stack(fives, axis=1)

    def count_categories(self, counts_by_strength: Ints) -> dict[str, int]:
        """The number of hands in each category that occurs, lowest first."""
        category, names = scale_table(self.game).category, self.game.order
        starts = group_edges(category)[:-1]
        totals = np.add.reduceat(counts_by_strength, starts)
        counts = dict(zip(category[starts], totals, strict=True))
        return {names[index]: int(counts[index]) for index in sorted(counts) if counts[index]}
