"""What a hand is worth: the columns that a score and a showdown share."""

from typing import Literal, get_args

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import group_edges
from cardrank.errors import UsageError, option, require_choice
from cardrank.evaluator.search import low_strengths, strengths
from cardrank.evaluator.tables import spelled_hands, strength_table
from cardrank.operations.operation import Field
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.games import STREETS, Game
from cardrank.rules.legality import Shape

Street = Literal["preflop", "flop", "turn", "river"]


class HandColumns:
    def __init__(
        self,
        game: Game,
        best_five: bool = False,
        describe: bool = False,
        street: Street | None = None,
    ) -> None:
        require_choice("street", street or "river", get_args(Street))
        self.game = game
        self.best_five = best_five
        self.describe = describe
        self.street = street

    def on_street(self, batch: Batch) -> Batch:
        """With the board as it stood then."""
        return (
            batch.adding(board=batch["board"][:, : STREETS[self.street]]) if self.street else batch
        )

    def require_street(self, shape: Shape) -> Shape:
        if self.street and not (self.game.has_board and STREETS[self.street] in shape.board_sizes):
            raise UsageError(
                f"a hand of {self.game.name} is not ranked with {option('street', self.street)}"
            )
        return shape

    def fields(self, by_seat: bool) -> list[Field]:
        return [
            Field("category", "category", by_seat, labels=self.game.order),
            Field("strength", "integer", by_seat),
            Field("best_five", "cards", by_seat),
            Field("description", "text", by_seat),
            Field("low_strength", "integer", by_seat, nullable=True),
        ]

    def evaluate(self, batch: Batch) -> Batch:
        batch = self.on_street(batch)
        deals, game = batch.deals, self.game
        lows = low_strengths(deals, game) if game.low_qualifier else None
        return batch.adding(strength=strengths(deals, game), low_strength=lows)

    def finish(self, batch: Batch) -> Batch:
        game, found = self.game, batch["strength"]
        hands = batch["hands"] if game.suited else look_up(spelled_hands(game), found)
        fives, words = (hands if self.best_five else None), None
        if self.best_five and game.suited:
            from cardrank.evaluator.best_five import best_fives

            seats = zip(batch.deals.seats, found.T, strict=True)
            fives = np.stack(
                [best_fives(hand, batch["board"], each, game) for hand, each in seats], 1
            )
        if self.describe:
            from cardrank.evaluator.words import descriptions

            words = look_up(descriptions(game), found)
        board = batch["board"] if game.has_board else None
        category = look_up(strength_table(game).category, found.T).T.view(np.int8)
        category[found == 0] = -1
        batch = batch.adding(description=words)
        return batch.adding(hand=hands, board=board, category=category, best_five=fives)

    def count_categories(self, counts_by_strength: Ints) -> dict[str, int]:
        category, names = strength_table(self.game).category, self.game.order
        starts = group_edges(category)[:-1]
        counts = dict(
            zip(category[starts], np.add.reduceat(counts_by_strength, starts), strict=True)
        )
        return {names[index]: int(counts[index]) for index in sorted(counts) if counts[index]}
