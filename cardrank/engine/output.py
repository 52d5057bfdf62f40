"""From the ledger to the result: a recipe for each table, which any thread or worker can follow."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cardrank.engine.results import bid_times_rank, score_columns, showdown_columns, with_others
from cardrank.engine.runs import Rows
from cardrank.engine.scan import Job, Ledger
from cardrank.engine.store import Chunk, Workers
from cardrank.evaluator.tables import examples
from cardrank.operations.pots import PotTally
from cardrank.operations.ranking import places_among_equals, rank_table
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.deals import Deals, no_cards
from cardrank.writing.table_files import TableWriter, result_metadata

_NEVER_NULL = {"row", "hand", "bid", "category", "strength", "rank", "winnings"}


class Recipe(NamedTuple):
    job: Job
    others: pa.Schema | None
    seats: int
    chunk: Chunk
    rows_before: int
    by_strength: Ints | None
    """The rank of each strength or, where ties go to the first, the rank before its next row."""


def recipes(ledger: Ledger, workers: Workers, most_rows: int) -> Iterator[Recipe]:
    """There is always at least one, so that even an empty result has its columns."""
    job, tally = ledger.job, ledger.tally
    seats = max(tally.seats, 2) if isinstance(tally, PotTally) else 0
    chunks = ledger.store.chunks(tally.counts, most_rows) or [_no_rows(ledger)]

    by_strength, counts = None, None
    if not seats and not (job.by_rank and job.ties == "first"):
        by_strength = rank_table(tally.counts, job.ties)
        counts = workers.map(_count_strengths, chunks) if job.ties == "first" else None
    rows_before = 0
    for chunk in chunks:
        yield Recipe(job, ledger.others, seats, chunk, rows_before, by_strength)
        rows_before += chunk.length
        if counts and by_strength is not None:
            seen = next(counts)
            by_strength = by_strength + np.pad(seen, (0, len(by_strength) - len(seen)))


def build_table(recipe: Recipe) -> pa.Table:
    job, rows = recipe.job, recipe.chunk.gather(recipe.others)
    game, numbers, deals, bids = job.request.game, rows.numbers, rows.deals, rows.bids
    if seat_size := job.request.seat_size:
        columns = showdown_columns(numbers, deals, game, seat_size, recipe.seats, job.best_five)
    else:
        ranks, high = _ranks(rows, recipe), rows.read_strengths()
        if not job.stores_cards:
            deals = Deals.without_board(look_up(examples(game), high))
        won = None if bids is None else bid_times_rank(bids, ranks, numbers, deals, game)
        columns = score_columns(numbers, deals, bids, high, ranks, won, game, job.best_five)
    # Parquet is quicker to write where it need not record that each value is present.
    ours = [pa.field(name, each.type, name not in _NEVER_NULL) for name, each in columns.items()]
    table = pa.Table.from_arrays(list(columns.values()), schema=pa.schema(ours))
    return with_others(table, rows.others)


def open_result(path: Path, job: Job) -> TableWriter:
    assert job.output
    ties = None if job.request.seat_size else job.ties
    return TableWriter(path, job.output.suffix, result_metadata(job.request.game, ties))


def _ranks(rows: Rows, recipe: Recipe) -> Ints:
    if recipe.by_strength is None:
        return np.arange(recipe.rows_before + 1, recipe.rows_before + rows.length + 1)
    ranks = look_up(recipe.by_strength, rows.read_strengths())
    if recipe.job.ties == "first":
        ranks += places_among_equals(rows.read_strengths())
    return ranks


def _count_strengths(chunk: Chunk) -> Ints:
    return np.bincount(np.concatenate([run.read_strengths()[rows] for run, rows in chunk.slices]))


def _no_rows(ledger: Ledger) -> Chunk:
    none = np.empty(0, np.int64)
    deals = Deals.without_board(no_cards(0, 0))
    rows = Rows(none, deals, none if ledger.has_bids else None, none.astype(np.int32), None)
    return Chunk([(rows, slice(0, 0))], by_rank=False)
