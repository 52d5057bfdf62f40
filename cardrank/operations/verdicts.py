"""What a hand is worth: the columns that a score and a showdown share."""

from dataclasses import dataclass

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.evaluator.best_five import best_fives
from cardrank.evaluator.search import low_strengths, strengths
from cardrank.evaluator.tables import ladder
from cardrank.evaluator.words import descriptions
from cardrank.operations.protocol import Field
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.games import Game


@dataclass(frozen=True)
class Verdicts:
    game: Game
    best_five: bool = False
    describe: bool = False

    def fields(self, by_seat: bool) -> list[Field]:
        return [
            Field("category", "category", by_seat, labels=self.game.order),
            Field("strength", "integer", by_seat),
            Field("best_five", "cards", by_seat),
            Field("description", "text", by_seat),
            Field("low_strength", "integer", by_seat, nullable=True),
        ]

    def evaluate(self, batch: Batch) -> Batch:
        deals, game = batch.deals, self.game
        lows = low_strengths(deals, game) if game.low_qualifier else None
        return batch.adding(strength=strengths(deals, game), low_strength=lows)

    def finish(self, batch: Batch) -> Batch:
        game, found, fives = self.game, batch["strength"], None
        if self.best_five:
            seats = zip(batch.deals.seats, found.T, strict=True)
            fives = np.stack(
                [best_fives(hand, batch["board"], each, game) for hand, each in seats], 1
            )
        categories = np.append(np.int8(-1), ladder(game).category[1:].view(np.int8))
        board = batch["board"] if game.has_board else None
        category = look_up(categories, found.T).T
        words = look_up(descriptions(game), found) if self.describe else None
        batch = batch.adding(description=words)
        return batch.adding(hand=batch["hands"], board=board, category=category, best_five=fives)

    def count_categories(self, counts_by_strength: Ints) -> dict[str, int]:
        category, names = ladder(self.game).category, self.game.order
        starts = np.append(0, np.flatnonzero(category[1:] != category[:-1]) + 1)
        counts = dict(
            zip(category[starts], np.add.reduceat(counts_by_strength, starts), strict=True)
        )
        return {names[index]: int(counts[index]) for index in sorted(counts) if counts[index]}
