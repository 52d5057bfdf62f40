"""Players: what did each seat of a hand history stake and win, and what could it expect to?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import BOARD, GROUP, HANDS, Column
from cardrank.columnar.result_fields import BOARD as BOARD_FIELD
from cardrank.columnar.result_fields import HAND, Field, present
from cardrank.columnar.schema import Schema
from cardrank.errors import Fault, Faults, Notes, UsageError, counted_notes
from cardrank.factorize import factorize_rows
from cardrank.histories.accounts import Account, Accounts, PlayersSummary, totals
from cardrank.histories.columns import (
    CLAIM,
    DESCRIPTIONS,
    FEES,
    GAME,
    GAME_NAMES,
    IS_HERO,
    RUN,
    SEAT,
    STAKE,
    UNIT,
    WHOLE_POT,
    WINNINGS,
    name_in_histories,
    starts_hand,
)
from cardrank.histories.deals import with_shared_card_once
from cardrank.histories.payouts import LATER_BOARDS, Payouts
from cardrank.operations.operation import Operation, Values
from cardrank.operations.seats import Seats
from cardrank.rules.cards import Floats, Ints
from cardrank.rules.choosing import ChosenGame, with_house_rules
from cardrank.rules.deals import all_cards, count_cards, no_cards
from cardrank.rules.games import GAMES, Game
from cardrank.rules.legality import deck_faults
from cardrank.rules.row_shape import RowShape

FIELDS = [
    Field("hand_id", "text"),
    Field("seat", "int64"),
    Field("player", "text", nullable=True),
    HAND._replace(nullable=True),
    BOARD_FIELD,
    Field("street", "text", nullable=True),
    Field("folded", "bool"),
    Field("currency", "text"),
    *(Field(name, "fraction", nullable=True) for name in ("big_blind", "stake", "winnings")),
    *(Field(name, "fraction", nullable=True) for name in ("net", "expected_net")),
    Field("game", "text"),
    Field("time", "timestamp", nullable=True),
    *(Field(name, "text", nullable=True) for name in ("site", "table", "tournament")),
]
NET: Column[Floats] = Column("net", "row")
EXPECTED_NET: Column[Floats] = Column("expected_net", "row")


class PlayerTally(NamedTuple):
    hands: int
    games: set[str]
    accounts: Accounts


class Players(Operation[PlayerTally]):
    """Its rows are those that `each_seat_once` gives, and come in whole hands."""

    def __init__(self, chosen: ChosenGame, featured: str | None = None) -> None:
        """Unless a game was given, all are read. `featured` is whom the summary leads with."""
        game = chosen.game
        self._games = {name_in_histories(game.name): game}
        self._reads_all = chosen.source != "given"
        if game.decks > 1:
            raise UsageError("players reads hand histories, which are dealt from one deck")
        if self._reads_all:
            rules = {"no_wheel": not game.wheel, "trips_beat_straight": game.trips_beat_straight}
            self._games = {name: with_house_rules(GAMES[name], rules) for name in GAMES}
            game = self._games["holdem"]  # A reader needs a shape, and all games spell cards alike.
        elif not game.suited:
            raise UsageError(f"players reads poker hand histories, and {game.name} has none")
        self.shape = RowShape.of_deal(game, None)
        self._featured = featured

    def check(self, batch: Batch) -> Faults:
        faults = Faults()
        for game, rows, table in self._by_game(batch):
            seats = Seats(table)
            of_rows, _ = seats.spread_faults({}, _faults_of_deals(seats, table, game))
            faults |= {int(rows[row]): fault for row, fault in of_rows.items()}
        return faults

    def _by_game(self, batch: Batch) -> Iterator[tuple[Game, Ints, Batch]]:
        for code in np.unique(batch[GAME][batch[GAME] >= 0]).tolist():
            rows = np.flatnonzero(batch[GAME] == code)
            yield self._games[GAME_NAMES[code]], rows, batch.without(DESCRIPTIONS).take(rows)

    def evaluate(self, batch: Batch) -> Batch:
        winnings, expected = batch[WINNINGS].copy(), np.full(batch.length, np.nan)
        for game, rows, table in self._by_game(batch):
            payouts = Payouts(table, game)
            stated = table[WINNINGS]
            winnings[rows] = np.where(np.isnan(stated), payouts.by_the_cards(), stated)
            expected[rows] = payouts.expected()
        expected = np.where(np.isnan(expected), winnings, expected)
        amounts = {
            WINNINGS: winnings,
            NET: winnings - batch[STAKE],
            EXPECTED_NET: expected - batch[STAKE],
        }
        rounded = {column: _rounded(values) for column, values in amounts.items()}
        return batch.without(LATER_BOARDS, CLAIM, WHOLE_POT, FEES).adding(rounded)

    def notes(self, evaluated: Batch) -> Notes:
        has_name = arrow.is_valid(evaluated[DESCRIPTIONS].field("player"))
        counts = {
            "seats left out of the totals, as they have no name": np.count_nonzero(~has_name),
            "seats left out of the totals, as neither record nor cards tell what they won": (
                np.count_nonzero(np.isnan(evaluated[NET]) & has_name)
            ),
        }
        return counted_notes(counts)

    def tally(self, evaluated: Batch) -> PlayerTally:
        hands = len(np.unique(evaluated[GROUP]))
        games = {GAME_NAMES[code] for code in np.unique(evaluated[GAME])}
        return PlayerTally(hands, games, _accounts(evaluated))

    def merge(self, earlier: PlayerTally, later: PlayerTally) -> PlayerTally:
        """The earlier tally's accounts are reused: there may be millions of players."""
        accounts = earlier.accounts
        for key, more in later.accounts.items():
            accounts[key] = accounts[key].plus(more) if key in accounts else more
        return PlayerTally(earlier.hands + later.hands, earlier.games | later.games, accounts)

    def summary(self, total: PlayerTally) -> PlayersSummary:
        game = self.game_played(total)
        players, featured = totals(total.accounts, self._featured)
        return PlayersSummary(game.name if game else None, total.hands, players, featured)

    def game_played(self, total: PlayerTally) -> Game | None:
        names = total.games if self._reads_all else self._games
        return self._games[next(iter(names))] if len(names) == 1 else None

    def finish(self, batch: Batch) -> Values:
        described = batch[DESCRIPTIONS]
        descriptions = dict(zip(described.type.names, described.flatten(), strict=True))
        return batch.by_name() | descriptions | {"hand": batch[HANDS]}

    def fields(self, schema: Schema) -> list[Field]:
        return present(FIELDS, self.optional_columns(schema))


def each_seat_once(block: Block) -> Block:
    """Each seat once, with the boards of any later runs. A damaged hand is one bad row."""
    seats = block.batch
    is_first_row = starts_hand(seats)
    first_rows, hand_of = np.flatnonzero(is_first_row), np.cumsum(is_first_row) - 1

    later_runs = seats[RUN].max(initial=1) - 1
    later_boards = no_cards(len(first_rows), later_runs, seats[BOARD].shape[1])
    later = np.flatnonzero(seats[RUN] > 1)
    later_boards[hand_of[later], seats[RUN][later] - 2] = seats[BOARD][later]

    faults: Faults = {}
    for row in sorted(block.faults):
        faults.setdefault(int(first_rows[hand_of[row]]), block.faults[row])
    is_damaged = np.isin(hand_of, hand_of[list(faults)])
    rows = np.flatnonzero(is_first_row | ((seats[RUN] == 1) & ~is_damaged))
    seats = seats.adding({LATER_BOARDS: later_boards[hand_of]})
    return block._replace(batch=seats.without(SEAT, RUN), faults=faults).take(rows)


def counted_rows(evaluated: Batch) -> Ints:
    """The rows that count toward a player's totals: those with a name and a net."""
    has_name = arrow.is_valid(evaluated[DESCRIPTIONS].field("player"))
    return np.flatnonzero(has_name & ~np.isnan(evaluated[NET]))


def _faults_of_deals(seats: Seats, rows: Batch, game: Game) -> Faults:
    """Seats that folded early may have no cards, so only the cards themselves are checked."""
    faults = Faults()
    hands = with_shared_card_once(seats.deals[HANDS])
    for board in (seats.deals[BOARD], *seats.deals[LATER_BOARDS].transpose(1, 0, 2)):
        faults |= deck_faults(all_cards(hands, board).T, game)
        has_wrong_size = ~np.isin(count_cards(board), (0, *game.board_sizes))
        fault = Fault("the board has a number of cards that no street has")
        faults |= dict.fromkeys(np.flatnonzero(has_wrong_size).tolist(), fault)
    return faults | seats.disagreements(rows[BOARD])


def _rounded(amounts: Floats) -> Floats:
    """Take off the dust that floats leave, as in 0.3 - 0.1. Adding 0 makes -0.0 plain 0."""
    has_room = np.abs(amounts) < 2**53 / UNIT  # A larger float has no such fine places.
    rounded: Floats = np.where(has_room, np.rint(amounts * UNIT) / UNIT, amounts) + 0.0
    return rounded


def _accounts(evaluated: Batch) -> dict[tuple[str, str], Account]:
    """The totals of some rows, by player and currency."""
    rows = counted_rows(evaluated)
    keys = [take_rows(evaluated[DESCRIPTIONS].field(name), rows) for name in ("player", "currency")]
    numbered = [arrow.to_numpy(each.dictionary_encode().indices) for each in keys]
    firsts, codes = factorize_rows(numbered, len(rows))
    players, currencies = (take_rows(each, firsts).to_pylist() for each in keys)

    hands = np.bincount(codes).tolist()
    as_hero = np.bincount(codes[evaluated[IS_HERO][rows]], minlength=len(firsts)).tolist()
    nets = _exact_sums(evaluated[NET][rows], codes, len(firsts))
    expected_nets = _exact_sums(evaluated[EXPECTED_NET][rows], codes, len(firsts))
    accounts = map(Account, hands, as_hero, nets, expected_nets)
    return dict(zip(zip(players, currencies, strict=True), accounts, strict=True))


def _exact_sums(amounts: Floats, codes: Ints, count: int) -> list[int]:
    """The sum of the amounts of each code, in units. Whole parts go apart, so none overflows."""
    whole = np.trunc(amounts)
    sums = np.zeros((2, count), np.int64)
    np.add.at(sums[0], codes, whole.astype(np.int64))
    np.add.at(sums[1], codes, np.rint((amounts - whole) * UNIT).astype(np.int64))
    return [wholes * UNIT + units for wholes, units in sums.T.tolist()]
