"""Files to a DataFrame."""

import warnings
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from cardrank.api.hints import share_of_good_rows
from cardrank.api.parsed import Errors, with_bad_rows
from cardrank.columnar.schemas import common_schema, concatenated
from cardrank.engine.results import input_columns, with_others
from cardrank.engine.threads import Threads
from cardrank.errors import BadRow, HandError, require_choice
from cardrank.reading.blocks import Block, ColumnNames, Notation, Request
from cardrank.reading.sources import Paths, Piece, Source, find_sources, read_pieces
from cardrank.rules.games import Game, find_seat_size


def read_hands(
    paths: Paths,
    game: str | Game = "camel",
    *,
    seat_size: int | None = None,
    hand: ColumnNames = None,
    board: ColumnNames = None,
    bid: str | int | None = None,
    notation: Notation = "auto",
    errors: Errors = "raise",
) -> pd.DataFrame:
    """Read and check any input: `hand`, then `board` and `bid` if it has them, then the rest.

    A file of showdowns is recognised, and has all of its seats in `hand`. For a pipe, say so
    with `seat_size`. With `errors="coerce"`, a bad row gets nulls, and its text in `error`.
    """
    require_choice("errors", errors, get_args(Errors))
    sources = find_sources(paths)
    request = Request.of(game, hand, board, bid, notation)._replace(keeps_others=True)
    as_showdown = request.for_showdown(find_seat_size(request.game, seat_size))
    if seat_size or _is_showdown(sources[0], request, as_showdown):
        request = as_showdown

    ours, others = [], []
    lengths: list[int] = []
    lines = 0
    with Threads() as threads:
        pieces = (piece for source in sources for piece in read_pieces(source, request))
        for file, block in threads.map(_read, pieces):
            for note in block.notes:
                warnings.warn(note, stacklevel=2)
            lines = 0 if block.opens_file else lines
            bad_rows = [bad.shifted(sum(lengths), lines) for bad in block.bad_rows(file)]
            if bad_rows and (errors == "raise" or block.fatal):
                raise HandError.listing(bad_rows)
            ours.append(_our_columns(block, bad_rows if errors == "coerce" else None, request))
            others.append(block.others)
            lengths.append(len(block))
            lines += block.line_count

    table, rest = (
        concatenated(
            tables, lengths, common_schema(each.schema for each in tables if each is not None)
        )
        for tables in (ours, others)
    )
    table = with_others(table, rest)
    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_integer(column.type) and column.null_count:  # A float would round them.
            frame[name] = column.to_pandas(types_mapper=_nullable)
    return frame


def _nullable(kind: pa.DataType) -> object:
    return pd.api.types.pandas_dtype(str(kind).replace("uint", "UInt").replace("int", "Int"))


def _read(piece: Piece) -> tuple[str, Block]:
    return piece.file, piece.read()


def _is_showdown(source: Source, as_hands: Request, as_showdown: Request) -> bool:
    if not source.stamp:
        return False
    good = share_of_good_rows(source, as_hands)
    return good < 0.5 and share_of_good_rows(source, as_showdown) > good


def _our_columns(block: Block, bad_rows: list[BadRow] | None, request: Request) -> pa.Table:
    kept = block.good_rows()
    good = block.take(kept) if block.faults else block
    columns = input_columns(good.deals, good.bids, request.game)
    if bad_rows is None:
        return pa.table(columns)
    as_they_came = np.argsort([*kept, *sorted(block.faults)])
    return pa.table(with_bad_rows(columns, bad_rows)).take(as_they_came)
