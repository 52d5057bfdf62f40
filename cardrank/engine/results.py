"""The columns of a result, the same for a file as for a DataFrame."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import BadRow, HandError
from cardrank.evaluator.best_five import best_fives
from cardrank.evaluator.search import qualified_lows, strengths
from cardrank.evaluator.tables import Strengths, ladder
from cardrank.operations.pots import POT, settle
from cardrank.operations.ranking import overflowing
from cardrank.rules.cards import Cards, Ints, Mask, look_up, spell
from cardrank.rules.deals import Deals, no_cards, widened
from cardrank.rules.games import Game

Columns = dict[str, pa.Array]


def input_columns(deals: Deals, bids: Ints | None, game: Game) -> Columns:
    columns = {"hand": _text(deals.hands, game), **_board(deals, game)}
    return columns if bids is None else columns | {"bid": arrow.from_numpy(bids)}


def evaluation_columns(deals: Deals, high: Strengths, game: Game, best_five: bool) -> Columns:
    low = qualified_lows(strengths(deals, game.low_half), game) if game.low_qualifier else None
    return _evaluation(deals, high, low, game, best_five)


def score_columns(
    rows: Ints,
    deals: Deals,
    bids: Ints | None,
    high: Strengths,
    ranks: Ints,
    winnings: Ints | None,
    game: Game,
    best_five: bool,
) -> Columns:
    return {
        "row": arrow.from_numpy(rows),
        **input_columns(deals, bids, game),
        **evaluation_columns(deals, high, game, best_five),
        "rank": arrow.from_numpy(ranks),
        **({} if winnings is None else {"winnings": arrow.from_numpy(winnings)}),
    }


def bid_times_rank(bids: Ints, ranks: Ints, rows: Ints, deals: Deals, game: Game) -> Ints:
    """Each row's winnings. `rows` and `deals` name those that would not fit int64."""
    if too_large := [
        BadRow(
            int(rows[at]),
            f"{deals.text(at, game.suited)} {bids[at]}",
            f"at rank {ranks[at]} its winnings would not fit int64",
        )
        for at in overflowing(bids, ranks).tolist()
    ]:
        raise HandError.listing(too_large)
    winnings: Ints = bids * ranks
    return winnings


def showdown_columns(
    rows: Ints, deals: Deals, game: Game, seat_size: int, seats: int, best_five: bool
) -> Columns:
    deals = deals._replace(hands=widened(deals.hands, seats * seat_size))
    pots = settle(deals, game, seat_size)
    columns = {"row": arrow.from_numpy(rows), **_board(deals, game)}
    winner = np.zeros(len(rows), np.int32)
    for seat in range(seats):
        hand = deals.hands[:, seat * seat_size : (seat + 1) * seat_size]
        high, low = pots.high[seat], None if pots.low is None else pots.low[seat]
        of_seat = {
            "hand": _text(hand, game),
            **_evaluation(deals._replace(hands=hand), high, low, game, best_five),
            "share": arrow.from_numpy(pots.chips[seat] / POT, high > 0),
        }
        columns |= {f"{name}_{seat + 1}": column for name, column in of_seat.items()}
        winner[pots.chips[seat] == POT] = seat + 1
    return columns | {"winner": arrow.from_numpy(winner, winner > 0)}


def with_others(ours: pa.Table, others: pa.Table | None) -> pa.Table:
    if others is None:
        return ours
    fields = map(pa.field, free_names(others.column_names, ours.column_names), others.schema.types)
    schema = pa.schema([*ours.schema, *fields])
    return pa.Table.from_arrays([*ours.columns, *others.columns], schema=schema)


def free_names(names: Sequence[Hashable], taken: Iterable[str]) -> list[Hashable]:
    """Names for the input's other columns: one that a result column has gets a suffix.

    >>> free_names(["id", "rank", "rank_input"], ["hand", "rank"])
    ['id', 'rank_input_input', 'rank_input']
    """
    ours = set(taken)
    used: set[Hashable] = {*ours, *names}
    free = []
    for name in names:
        if name in ours:
            while name in used:
                name = f"{name}_input"
            used.add(name)
        free.append(name)
    return free


def _evaluation(
    deals: Deals, high: Strengths, low: Strengths | None, game: Game, best_five: bool
) -> Columns:
    """Rows of strength 0 are empty seats, and get nulls."""
    seated: Mask = high > 0
    categories = arrow.from_numpy(look_up(ladder(game).category, high).view(np.int8), seated)
    names = arrow.from_strings(game.order)
    columns = {
        "category": pa.DictionaryArray.from_arrays(categories, names, ordered=True, safe=False),
        "strength": arrow.from_numpy(high, seated),
    }
    if best_five:
        five, rows = no_cards(len(high), 5), np.flatnonzero(seated)
        if len(rows):
            five[rows] = best_fives(deals.take(rows), high[rows], game)
        columns["best_five"] = _text(five, game)
    if low is not None:
        columns["low_strength"] = arrow.from_numpy(low, low > 0)
    return columns


def _board(deals: Deals, game: Game) -> Columns:
    return {"board": _text(deals.board, game)} if game.has_board else {}


def _text(cards: Cards, game: Game) -> pa.Array:
    return arrow.from_text_rows(spell(cards, game.suited))
