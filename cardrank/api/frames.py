"""The pandas API: a table in, a table out. Nothing here changes its argument."""

from typing import Unpack, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from cardrank.api.dealing import dealt_tables
from cardrank.api.hints import try_reading
from cardrank.api.history_input import has_histories, labelled_input
from cardrank.api.in_memory import DataFrameJob, read_histories, read_whole, with_exact_integers
from cardrank.api.keywords import (
    FileKeywords,
    FrameKeywords,
    HouseRules,
    ReadKeywords,
    checking_keywords,
    column_options,
)
from cardrank.api.matrices import legal_cards, require_columns_not_codes
from cardrank.api.stored_options import StoredInput
from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, HANDS
from cardrank.columnar.result_fields import WORTH
from cardrank.engine.job import Errors, Job
from cardrank.engine.result_columns import ResultColumns
from cardrank.engine.results import ResultLayout
from cardrank.engine.threads import Threads, warm_heap
from cardrank.errors import (
    HandError,
    option,
    require_choice,
)
from cardrank.evaluator.best_five import cards_that_play, with_stand_ins, with_wild_fifths
from cardrank.evaluator.classify import classify, weakest_first
from cardrank.evaluator.search import best_strengths
from cardrank.evaluator.tables import examples
from cardrank.layout.requests import ColumnNames, ColumnOptions, Mark
from cardrank.notation.spellings import MOST_CARDS
from cardrank.operations.census import take_census
from cardrank.operations.equity.operation import Equity
from cardrank.operations.hand_columns import STRENGTH, HandColumns, Street
from cardrank.operations.listing import Evaluate, Listing
from cardrank.operations.odds import Odds
from cardrank.operations.ranking import Ties, ranks_in_order
from cardrank.operations.score import RANK, Score
from cardrank.operations.showdown import Showdown
from cardrank.reading.files.sources import Source
from cardrank.reading.in_memory.frames import Hands
from cardrank.reading.listing.inputs import Paths
from cardrank.rules.cards import NO_CARD, Cards, spell
from cardrank.rules.choosing import GameLike, choose_game, find_game, with_house_rules
from cardrank.rules.dealer import Dealer
from cardrank.rules.deals import all_cards, count_cards
from cardrank.rules.legality import deck_faults
from cardrank.rules.row_shape import RowShape


@checking_keywords
def rank(
    hands: Hands,
    game: GameLike | None = None,
    *,
    ties: Ties | str = "first",
    bid: str | int | None = None,
    best_five: bool = False,
    errors: Errors = "raise",
    decimal: Mark | None = None,
    describe: bool = False,
    by: ColumnNames = None,
    street: Street | None = None,
    top: int | None = None,
    **keywords: Unpack[FrameKeywords],
) -> pd.DataFrame:
    """A new DataFrame in rank order, weakest first, with the index labels kept.

    With `top`, it has only so many of the strongest rows, with the ranks that they have among all.

    A bad row raises HandError. With `errors="coerce"` it comes last, with nulls and an `error`.
    """
    game, source = choose_game(game, "camel", keywords)
    hand_columns = HandColumns(game, source, best_five=best_five, describe=describe, street=street)
    columns = column_options(keywords, bid=bid, decimal=decimal, by=by)
    score = Score(hand_columns, reads_bids=bid != "", ties=ties, top=top)
    if columns.by or top:
        job = DataFrameJob(hands, score, columns, errors)
        return job.frame(job.table())

    # 1. The DataFrame becomes an integer card matrix, of the cards that play.
    job = DataFrameJob(hands, Listing(score.shape), columns, errors)
    rows, coerced = job.rows()
    cards = with_stand_ins(
        cards_that_play(rows[HANDS][:, 0], score.board_in_play(rows), game), game
    )

    # 2. bincount and sort over its rows give each hand's type and tie-breakers.
    category, tiebreakers = classify(cards, game)

    # 3. A lexsort on (type, card 1 .. card 5) orders the hands.
    rows = hand_columns.evaluate(rows.take(weakest_first(category, tiebreakers, game)))

    # 4. A hand's place in that order is its rank.
    rows[RANK] = ranks_in_order(rows[STRENGTH][:, 0], score.ties)

    # 5. It wins its bid times its rank.
    finished = score.finish(rows)

    layout = ResultLayout(job.scan.job._replace(operation=score), job.scan.total.schema, None)
    return job.frame(layout.table(finished, rows, coerced))


@checking_keywords
def total_winnings(
    hands: Hands,
    game: GameLike | None = None,
    *,
    ties: Ties | str = "first",
    bid: str | int | None = None,
    errors: Errors = "raise",
    decimal: Mark | None = None,
    by: ColumnNames = None,
    street: Street | None = None,
    **keywords: Unpack[FrameKeywords],
) -> int:
    """The dot product of bids and ranks: `ranked["bid"] @ ranked["rank"]` for `rank`'s result.

    It is found without the sort, and is exact at any size. `errors="coerce"` leaves bad rows out.

    >>> total_winnings(pd.DataFrame({"hand": ["KK677", "32T3K"], "bid": [28, 765]}))
    821
    """
    columns = column_options(keywords, bid=bid, decimal=decimal, by=by)
    hand_columns = HandColumns(*choose_game(game, "camel", keywords), street=street)
    score = Score(hand_columns, reads_bids=bid != "", ties=ties)
    job = DataFrameJob(hands, score, columns, errors, keeps_rows=False)
    if failure := job.scan.nothing_scored():
        raise failure
    total: int | None = job.scan.summary()["total_winnings"]
    if total is None:
        raise HandError(f"winnings need a bid for each hand: name the column with {option('bid')}")
    return total


@checking_keywords
def evaluate(
    hands: Hands,
    game: GameLike | None = None,
    *,
    best_five: bool = False,
    errors: Errors = "raise",
    describe: bool = False,
    street: Street | None = None,
    **keywords: Unpack[FrameKeywords],
) -> pd.DataFrame:
    """Each hand's `category` and `strength`, on the same index.

    >>> evaluate(["Ah Kh Qh Jh Th"])
          category  strength
    0  royal flush      7462
    """
    hand_columns = HandColumns(
        *choose_game(game, "poker", keywords), best_five=best_five, describe=describe, street=street
    )
    listing = Evaluate(hand_columns)
    job = DataFrameJob(hands, listing, column_options(keywords), errors)
    return job.frame(job.table(), is_bare=True)


@checking_keywords
def showdown(
    deals: Hands,
    game: GameLike | None = None,
    *,
    seat_size: int | None = None,
    best_five: bool = False,
    errors: Errors = "raise",
    describe: bool = False,
    by: ColumnNames = None,
    street: Street | None = None,
    **keywords: Unpack[FrameKeywords],
) -> pd.DataFrame:
    """Each seat's hand and share of the pot, and the `winner`, on the same index."""
    hand_columns = HandColumns(
        *choose_game(game, "poker", keywords), best_five=best_five, describe=describe, street=street
    )
    operation = Showdown(hand_columns, seat_size)
    job = DataFrameJob(deals, operation, column_options(keywords, by=by), errors)
    return job.frame(job.table())


@checking_keywords
def equity(
    spots: Hands,
    game: GameLike | None = None,
    *,
    seat_size: int | None = None,
    dead: ColumnNames = None,
    samples: int | None = None,
    seed: int | None = None,
    best_five: bool = False,
    errors: Errors = "raise",
    describe: bool = False,
    by: ColumnNames = None,
    street: Street | None = None,
    opponents: int = 0,
    **keywords: Unpack[FrameKeywords],
) -> pd.DataFrame:
    """Each seat's `equity`, `win` and `tie`, on the same index. Exact, unless `samples` is given.

    `opponents` adds that many `random` seats to each row.

    >>> equity(["AsKs QdQh | 2s7s9d"]).filter(like="equity").round(4)
       equity_1  equity_2
    0    0.5414    0.4586
    """
    hand_columns = HandColumns(
        *choose_game(game, "holdem", keywords),
        best_five=best_five,
        describe=describe,
        street=street,
    )
    operation = Equity(hand_columns, seat_size, samples=samples, seed=seed, opponents=opponents)
    require_columns_not_codes(spots, board=keywords.get("board"), dead=dead)
    job = DataFrameJob(spots, operation, column_options(keywords, dead=dead, by=by), errors)
    return job.frame(job.table())


@checking_keywords
def odds(
    hands: Hands,
    game: GameLike | None = None,
    *,
    seat_size: int | None = None,
    dead: ColumnNames = None,
    samples: int | None = None,
    seed: int | None = None,
    errors: Errors = "raise",
    street: Street | None = None,
    **keywords: Unpack[FrameKeywords],
) -> pd.DataFrame:
    """The chance that each hand ends as each category, on the same index.

    It is exact, unless `samples` is given.

    >>> odds(["AhKh | 2h7h9d"])[["run_outs", "flush"]].round(4)
       run_outs   flush
    0      1081  0.3497
    """
    hand_columns = HandColumns(*choose_game(game, "holdem", keywords), street=street)
    operation = Odds(hand_columns, seat_size, samples=samples, seed=seed)
    require_columns_not_codes(hands, board=keywords.get("board"), dead=dead)
    columns = column_options(keywords, dead=dead)
    job = DataFrameJob(hands, operation, columns, errors)
    return job.frame(job.table())


@checking_keywords
def players(
    paths: Paths,
    game: GameLike | None = None,
    *,
    errors: Errors = "raise",
    origin: bool = False,
    **keywords: Unpack[FileKeywords],
) -> pd.DataFrame:
    """A row for each seat of some hand histories, with its `stake`, `net` and `expected_net`.

    With `errors="coerce"`, a damaged hand gets nulls and an `error`.
    """
    from cardrank.histories.players import Players

    require_choice("errors", errors, get_args(Errors))
    operation = Players(choose_game(game, "holdem"))
    job = Job(operation, ColumnOptions(), errors, keeps_others=True, adds_origin=origin)
    with labelled_input(paths, keywords) as found:
        table = read_histories(lambda _: job, found, game, errors, is_about_money=True)
    return with_exact_integers(table)


@checking_keywords
def census(
    game: GameLike = "poker",
    seat_size: int | None = None,
    *,
    samples: int | None = None,
    seed: int | None = None,
    **keywords: Unpack[HouseRules],
) -> pd.DataFrame:
    """For each category, weakest first, how many `hands` have it, and their `chance`.

    It is exact, unless `samples` is given. Then `hands` counts the samples.

    >>> census("three-card").loc["straight flush", "hands"].item()
    48
    """
    warm_heap()
    found = take_census(with_house_rules(find_game(game), keywords), seat_size, samples, seed)
    return pd.DataFrame(found.columns(), pd.Index(list(found.hands), name="category"))


def strength_table(game: GameLike = "poker") -> pd.DataFrame:
    """Every strength of a game: its `category`, its `description`, and a `hand` that has it.

    Where a face is wild, no hand has some of the strengths, and their `hand` is null.

    >>> strength_table().loc[7461].tolist()
    ['straight flush', 'straight flush, king high', 'Kc Qc Jc Tc 9c']
    """
    hand_columns = HandColumns(game := find_game(game), best_five=True, describe=True)
    hands = with_wild_fifths(examples(game)[1:], game)
    strengths = np.arange(1, len(hands) + 1, dtype=np.int32)
    no_board = hands[:, :0]
    rows = hand_columns.finish(
        Batch({HANDS: hands[:, None], BOARD: no_board, STRENGTH: strengths[:, None]})
    )
    if game.is_badugi:  # A hand has four cards, however few of them play.
        rows["best_five"] = hands[:, None, ::-1]
    if game.wild and game.suited:
        # Five deuces cannot be dealt, and a wild deuce makes no 7-5-4-3-2.
        is_no_example = best_strengths(hands.T, no_board.T, game) != strengths
        is_no_example[list(deck_faults(hands.T, game))] = True
        rows["best_five"][is_no_example] = NO_CARD
    fields = {field.name: field for field in WORTH}
    wanted = [fields[name] for name in ("strength", "category", "description", "best_five")]
    table: pd.DataFrame = ResultColumns(wanted, game, all_nullable=True).table(rows).to_pandas()
    return table.set_index("strength").rename(columns={"best_five": "hand"})


@checking_keywords
def encode(
    hands: Hands,
    game: GameLike = "poker",
    **keywords: Unpack[FrameKeywords],
) -> Cards:
    """A uint8 matrix of card codes, a hand a row. Short rows end in NO_CARD.

    In a game with a board, encode the hole cards and the boards separately, for `strength`.

    >>> encode(["Ah Kd Tc 5s 5d"]).tolist()
    [[50, 45, 32, 15, 13]]
    """
    game = with_house_rules(find_game(game), keywords)
    any_size = tuple(range(MOST_CARDS + 1))  # Hole cards or a board alone are not yet a hand.
    shape = RowShape(game, any_size, any_size) if game.has_board else RowShape.of_hand(game)
    job = DataFrameJob(hands, Listing(shape), column_options(keywords), "raise")
    rows, _ = job.rows()
    cards = all_cards(*rows.deals)
    if (cards == NO_CARD).any():  # Close any gap between a short hand and its board.
        known_first = np.argsort(cards == NO_CARD, axis=1, kind="stable")
        cards = np.take_along_axis(cards, known_first, axis=1)
    return np.ascontiguousarray(cards[:, : count_cards(cards).max(initial=0)])


def decode(cards: ArrayLike, game: GameLike = "poker") -> "pd.Series[str]":
    """The inverse of `encode`: the text of each row of a matrix of card codes.

    >>> decode([[50, 45, 32, 15, 13]]).tolist()
    ['Ah Kd Tc 5s 5d']
    """
    rules = find_game(game)
    texts: pd.Series[str] = arrow.from_text_rows(
        spell(legal_cards(cards, rules), rules.suited)
    ).to_pandas()
    return texts.rename("hand")


def deal(
    rows: int,
    game: GameLike = "camel",
    *,
    seats: int = 1,
    seat_size: int | None = None,
    seed: int | None = None,
    decks: int | None = None,
) -> pd.DataFrame:
    """Random legal rows: those that `cardrank deal` writes for the same seed.

    >>> deal(1000, game="holdem", seats=6, seed=1).columns.tolist()
    ['hand', 'board']
    """
    dealer = Dealer(
        with_house_rules(find_game(game), {"decks": decks}), rows, seats, seat_size, seed
    )
    with Threads() as threads:
        table = pa.concat_tables(dealt_tables(dealer, threads))
    frame: pd.DataFrame = table.to_pandas()
    return frame


@checking_keywords
def read_hands(
    paths: Paths,
    game: GameLike | None = None,
    *,
    seat_size: int | None = None,
    bid: str | int | None = None,
    errors: Errors = "raise",
    decimal: Mark | None = None,
    origin: bool = False,
    **keywords: Unpack[ReadKeywords],
) -> pd.DataFrame:
    """Read and check any input: `hand`, then `board` and `bid` if it has them, then the rest.

    A file of showdowns is recognised, and has all of its seats in `hand`. For a pipe, say so
    with `seat_size`. With `errors="coerce"`, a bad row gets nulls, and its text in `error`.
    """
    require_choice("errors", errors, get_args(Errors))
    columns = column_options(keywords, bid=bid, decimal=decimal)

    def job_for(shape: RowShape) -> Job:
        return Job(Listing(shape), columns, errors, keeps_others=True, adds_origin=origin)

    with labelled_input(paths, keywords) as found:
        if has_histories(found, game, is_about_deals=True):
            from cardrank.histories.columns import HISTORY_COLUMNS

            def job_on_seats(played: str | None) -> Job:
                rules, _ = choose_game(game or played, "holdem", keywords)
                return job_for(RowShape.of_deal(rules, seat_size))

            table = read_histories(job_on_seats, found, game, errors, is_about_money=False)
            ours = [name for name in HISTORY_COLUMNS if name in table.column_names]
            others = [name for name in table.column_names if name not in ours]
            return with_exact_integers(table.select(ours + others))
        rules, _ = StoredInput(found.sources).game(game, "camel", keywords)
        shape, as_deals = RowShape.of_hand(rules, bid != ""), RowShape.of_deal(rules, seat_size)
        if seat_size or _holds_deals(found.sources[0], as_deals, shape, columns):
            shape = as_deals
        return with_exact_integers(read_whole(job_for(shape), found))


def _holds_deals(
    source: Source, as_deals: RowShape, as_hands: RowShape, columns: ColumnOptions
) -> bool:
    """Whether a file's first rows are deals rather than lone hands. A pipe allows no trial."""
    if source.is_pipe:
        return False
    good = try_reading(source, as_hands, columns).share_of_good_rows
    return good < 0.5 and try_reading(source, as_deals, columns).share_of_good_rows > good
