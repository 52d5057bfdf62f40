"""Players: what did each seat of a hand history stake and win, and what could it expect to?"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.schema import Schema
from cardrank.errors import Faults, Notes, UsageError, counted, printable
from cardrank.factorize import factorize_rows
from cardrank.operations.operation import BOARD, Evaluation, Field, Operation
from cardrank.operations.payouts import Payouts
from cardrank.operations.seats import Seats
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Floats, Ints
from cardrank.rules.deals import all_cards, count_cards
from cardrank.rules.games import Game
from cardrank.rules.legality import deck_faults
from cardrank.rules.row_shape import RowShape

_DECIMALS = 8  # Amounts are exact to this many places, and are added up as integers.
_UNIT = 10**_DECIMALS


class Account(NamedTuple):
    """One player's totals in one currency. Amounts are in units of 10 ** -8."""

    hands: int = 0
    net: int = 0
    expected_net: int = 0


class PlayerTally(NamedTuple):
    hands: int
    accounts: dict[tuple[str, str], Account]
    """By player and currency."""


@dataclass(frozen=True, eq=False)
class PlayersSummary(Summary):
    _KEYS = ("game", "hands", "rejected", "players")

    hands: int
    players: list[dict[str, Any]]
    """`player`, `currency`, `hands`, `net` and `expected_net` for each, the highest net first."""
    featured: dict[str, Any] | None = field(default=None, repr=False)
    """The one of those that was asked for, or else the one with the most hands."""

    def answer(self) -> str | None:
        if not self.featured:
            return None
        player, currency, hands, net, expected = self.featured.values()
        amounts = f"net {net:z.2f}, expected {expected:z.2f}, luck {net - expected:z.2f}"
        return printable(f"{player}: {amounts} ({currency}) in {counted(hands, 'hand')}")

    def by_player(self) -> list[dict[str, Any]]:
        return self.players


class Players(Operation[PlayerTally]):
    """Its rows come from a history's reader, in whole hands: see `MoneyRows` for their columns."""

    def __init__(self, game: Game, featured: str | None = None) -> None:
        """`featured` names the player whom the summary leads with."""
        if not game.suited:
            raise UsageError(f"players reads poker hand histories, and {game.name} has none")
        self.shape = RowShape.of_deal(game, None)._replace(reads_money=True)
        self._payouts = Payouts(game)
        self._featured = featured

    def process(self, batch: Batch, unreadable: Faults, keeps_rows: bool) -> Evaluation:
        seats = Seats(batch)
        faults, _ = seats.spread_faults(unreadable, self._faults_of_deals(seats, batch))
        good = self.evaluate(batch.without_rows(list(faults)))
        return Evaluation(good, faults, self.tally(good), self.notes(good))

    def _faults_of_deals(self, seats: Seats, rows: Batch) -> Faults:
        """Seats that folded early may have no cards, so only the cards themselves are checked."""
        game, faults = self.shape.game, Faults()
        hands = seats.hands_with_common_card_once()
        later_boards = rows["later_boards"][seats.first_rows]
        for board in (seats.deals["board"], *later_boards.transpose(1, 0, 2)):
            faults |= deck_faults(all_cards(hands, board).T, game)
            has_wrong_size = ~np.isin(count_cards(board), (0, *game.board_sizes))
            reason = "the board has a number of cards that no street has"
            faults |= dict.fromkeys(np.flatnonzero(has_wrong_size).tolist(), reason)
        return faults | seats.disagreements(rows["board"])

    def evaluate(self, batch: Batch) -> Batch:
        seats = Seats(batch)
        recorded = batch["winnings"]
        winnings = np.where(np.isnan(recorded), self._payouts.by_the_cards(seats, batch), recorded)
        expected = self._payouts.expected(seats, batch)
        expected = np.where(np.isnan(expected), winnings, expected)
        return batch.without("later_boards", "claim", "pot", "mucked", "from_history").adding(
            winnings=_rounded(winnings),
            net=_rounded(winnings - batch["stake"]),
            expected_net=_rounded(expected - batch["stake"]),
        )

    def notes(self, evaluated: Batch) -> Notes:
        counts = {
            "seats left out of the totals, as they have no name": evaluated["player"].null_count,
            "seats left out of the totals, as neither record nor cards tell what they won": (
                np.count_nonzero(np.isnan(evaluated["net"]))
            ),
        }
        return {note: int(count) for note, count in counts.items() if count}

    def tally(self, evaluated: Batch) -> PlayerTally:
        hands = len(np.unique(evaluated["group"]))
        rows = evaluated.take(counted_rows(evaluated))
        players, currencies = (rows[name].dictionary_encode() for name in ("player", "currency"))
        both = [arrow.to_numpy(players.indices), arrow.to_numpy(currencies.indices)]
        firsts, codes = factorize_rows(both, rows.length)
        names = (
            rows[name].take(arrow.from_numpy(firsts)).to_pylist() for name in ("player", "currency")
        )
        sums = (_exact_sums(rows[name], codes, len(firsts)) for name in ("net", "expected_net"))
        accounts = map(Account, np.bincount(codes).tolist(), *sums)
        return PlayerTally(hands, dict(zip(zip(*names, strict=True), accounts, strict=True)))

    def merge(self, earlier: PlayerTally, later: PlayerTally) -> PlayerTally:
        """The earlier tally's accounts are reused: there may be millions of players."""
        for key, more in later.accounts.items():
            before = earlier.accounts.get(key, Account())
            earlier.accounts[key] = Account(*map(int.__add__, before, more))
        return PlayerTally(earlier.hands + later.hands, earlier.accounts)

    def summary(self, total: PlayerTally, rejected: int, notes: tuple[str, ...]) -> PlayersSummary:
        by_net = sorted(total.accounts.items(), key=lambda item: (-item[1].net, item[0]))
        players = [
            {
                "player": player,
                "currency": currency,
                "hands": account.hands,
                "net": account.net / _UNIT,
                "expected_net": account.expected_net / _UNIT,
            }
            for (player, currency), account in by_net
        ]
        name = self.shape.game.name
        return PlayersSummary(name, rejected, notes, total.hands, players, self._feature(players))

    def _feature(self, players: list[dict[str, Any]]) -> dict[str, Any] | None:
        wanted = [each for each in players if self._featured in (None, each["player"])]
        if self._featured is not None and not wanted:
            from difflib import get_close_matches

            close = get_close_matches(self._featured, [each["player"] for each in players], n=1)
            guess = f" Did you mean {close[0]!r}?" if close else ""
            raise UsageError(
                f"no player {self._featured!r} has a hand of {self.shape.game.name} here.{guess}"
            )
        return max(wanted, key=lambda each: each["hands"], default=None)

    def finish(self, batch: Batch, rank_offsets: Ints | None, rows_before: int) -> Batch:
        return batch.adding(hand=batch["hands"], seat=batch["seat_number"])

    def fields(self, schema: Schema) -> list[Field]:
        amounts = ("big_blind", "stake", "winnings", "net", "expected_net")
        return [
            Field("hand_id", "arrow text"),
            Field("seat", "int64"),
            Field("player", "arrow text", nullable=True),
            Field("hand", "cards", nullable=True),
            *([BOARD] if self.shape.game.has_board else []),
            Field("street", "text", nullable=True),
            Field("folded", "bool"),
            Field("currency", "arrow text"),
            *(Field(name, "fraction", nullable=True) for name in amounts),
        ]


def counted_rows(evaluated: Batch) -> Ints:
    """The rows that count toward a player's totals: those with a name and a net."""
    return np.flatnonzero(arrow.is_valid(evaluated["player"]) & ~np.isnan(evaluated["net"]))


def _rounded(amounts: Floats) -> Floats:
    """Take off the dust that floats leave, as in 0.3 - 0.1. Adding 0 makes -0.0 plain 0."""
    has_room = np.abs(amounts) < 2**53 / _UNIT  # A larger float has no such fine places.
    rounded: Floats = np.where(has_room, np.round(amounts, _DECIMALS), amounts) + 0.0
    return rounded


def _exact_sums(amounts: Floats, codes: Ints, count: int) -> list[int]:
    """The sum of the amounts of each code, in units. Whole parts go apart, so none overflows."""
    whole = np.trunc(amounts)
    sums = np.zeros((2, count), np.int64)
    np.add.at(sums[0], codes, whole.astype(np.int64))
    np.add.at(sums[1], codes, np.rint((amounts - whole) * _UNIT).astype(np.int64))
    return [wholes * _UNIT + units for wholes, units in sums.T.tolist()]
