"""The pass over the input. Blocks are scored in any order, and entered in a ledger in order."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cardrank.engine.runs import Rows, Run
from cardrank.engine.store import Store
from cardrank.errors import BadRow, HandError
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import ladder
from cardrank.operations.pots import POT, PotTally, settle
from cardrank.operations.ranking import BlockTally, Tally, Ties, sort_strengths, tally_block
from cardrank.operations.summaries import ScoreSummary, ShowdownSummary, Summary, category_counts
from cardrank.reading.blocks import Request
from cardrank.reading.sources import Piece
from cardrank.rules.deals import Deals, no_cards

if TYPE_CHECKING:
    import pyarrow as pa


class Job(NamedTuple):
    request: Request
    output: Path | None
    rejects: Path | None
    best_five: bool
    memory: int
    ties: Ties = "first"
    by_rank: bool = False

    @property
    def stores_cards(self) -> bool:
        """Without suits, a hand's strength tells what its cards are."""
        return self.request.game.suited or self.request.seat_size is not None


class Scored(NamedTuple):
    """Consecutive rows of one file. Rows and lines count from where these begin."""

    file: str
    opens_file: bool
    notes: tuple[str, ...]
    rows: int
    lines: int
    size: int
    bad_rows: list[BadRow]
    fatal: bool
    has_bids: bool
    others: "pa.Schema | None"
    tally: BlockTally | PotTally
    runs: list[Run]


def score_piece(piece: Piece, job: Job) -> Scored:
    game, seat_size = job.request.game, job.request.seat_size
    block = piece.read()
    good = block.take(kept := block.good_rows()) if block.faults else block

    tally: BlockTally | PotTally
    found = None
    if seat_size:
        tally = PotTally.of(settle(good.deals, game, seat_size), game)
    else:
        found = strengths(good.deals, game)
        ascending = sort_strengths(found)
        tally = tally_block(ascending, good.bids)
    runs: list[Run] = []
    if job.output:
        numbers = kept + 1 if block.faults else np.arange(1, len(block) + 1)
        deals = good.deals if job.stores_cards else Deals.without_board(no_cards(len(good), 0))
        rows = Rows(numbers, deals, good.bids, found, good.others)
        runs = [rows.reordered(*ascending) if job.by_rank else rows]
    return Scored(
        piece.file,
        block.opens_file,
        block.notes,
        len(block),
        block.line_count,
        piece.size,
        block.bad_rows(piece.file),
        block.fatal,
        block.bids is not None,
        None if block.others is None else block.others.schema,
        tally,
        runs,
    )


class Ledger:
    """The running totals of a job, or of one worker's share of it."""

    def __init__(self, job: Job, store: Store) -> None:
        game = job.request.game
        self.job, self.store = job, store
        self.tally = PotTally(game) if job.request.seat_size else Tally(len(ladder(game).category))
        self.rows = self.lines = self.rejected = 0
        self.has_bids = job.request.needs_bids
        self.others: pa.Schema | None = None
        self.notes: tuple[str, ...] = ()

    def enter(self, scored: Scored) -> list[BadRow]:
        """Take in the next rows. Returns the bad ones, with their true rows and lines."""
        if scored.opens_file:
            self.lines = 0
        bad_rows = [bad.shifted(self.rows, self.lines) for bad in scored.bad_rows]
        if scored.fatal:
            return bad_rows
        if not self.rows:
            self.has_bids = scored.has_bids
        elif scored.rows and scored.has_bids != self.has_bids:
            these, those = ("", "none") if scored.has_bids else ("no ", "bids")
            raise HandError(f"{scored.file} has {these}bids, but the rows before it have {those}")
        if scored.others is not None:
            from cardrank.columnar.schemas import common_schema

            self.others = common_schema([self.others, scored.others])
        self.tally.add(scored.tally)  # type: ignore[arg-type]
        self.store.add(run.shifted(self.rows) for run in scored.runs)
        self.rows += scored.rows
        self.lines += scored.lines
        self.rejected += len(bad_rows)
        self.notes += scored.notes
        return bad_rows

    def summary(self) -> Summary:
        game, tally, scored = self.job.request.game, self.tally, self.rows - self.rejected
        categories = category_counts(tally.counts, game)
        if isinstance(tally, Tally):
            total = tally.total_winnings(self.job.ties) if self.has_bids else None
            return ScoreSummary(game.name, scored, self.rejected, total, categories, self.notes)
        wins = tally.wins[: tally.seats].tolist()
        shares = [chips / POT for chips in tally.chips[: tally.seats].tolist()]
        ties = scored - sum(wins)
        return ShowdownSummary(
            game.name, scored, self.rejected, wins, ties, shares, categories, self.notes
        )
