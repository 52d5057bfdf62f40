"""Each player's totals, by currency, and whom a summary of them is about."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from cardrank.errors import UsageError, counted, printable
from cardrank.histories.columns import UNIT, common_name
from cardrank.operations.summaries import Summary, Table

_NOT_MONEY = ("chips", "tournament chips")
_PLAYERS_AT_EACH_END = 8


class Account(NamedTuple):
    """One player's totals in one currency."""

    hands: int = 0
    hands_as_hero: int = 0
    net: int = 0
    expected_net: int = 0

    def plus(self, more: "Account") -> "Account":
        return Account(*map(int.__add__, self, more))


Accounts = dict[tuple[str, str], Account]
"""By player and currency."""


@dataclass(frozen=True, eq=False)
class PlayersSummary(Summary):
    _KEYS = ("game", "hands", "rejected", "players")

    hands: int
    players: list[dict[str, Any]]
    """`player`, `currency`, `hands`, `net` and `expected_net` for each, the highest net first."""
    featured: dict[str, Any] | None = field(default=None, repr=False)
    """The one of those that the first line and the plot are about."""

    def answer(self) -> str | None:
        if not self.featured:
            return None
        player, currency, hands, net, expected = self.featured.values()
        amounts = f"net {net:z.2f}, expected {expected:z.2f}, luck {net - expected:z.2f}"
        return printable(f"{player}: {amounts} ({currency}) in {counted(hands, 'hand')}")

    def tables(self) -> list[Table]:
        """A table for each currency, starting with that of the featured player."""
        by_currency: dict[str, list[dict[str, Any]]] = {}
        if self.featured:
            by_currency[self.featured["currency"]] = []
        for player in self.players:
            by_currency.setdefault(player["currency"], []).append(player)
        return [self._table(currency, players) for currency, players in by_currency.items()]

    def _table(self, currency: str, players: list[dict[str, Any]]) -> Table:
        """Those who won the most and those who lost the most, and the featured player."""
        featured = self.featured and self.featured["player"]

        def is_shown(place: int) -> bool:
            from_an_end = min(place, len(players) - 1 - place)
            return from_an_end < _PLAYERS_AT_EACH_END or players[place]["player"] == featured

        table = Table([[f"player ({currency})", "hands", "net", "expected", "luck"]])
        for are_shown, places in groupby(range(len(players)), is_shown):
            these = [players[place] for place in places]
            left_out = f"... and {len(these):,} more, which --json lists"
            table.rows.extend(map(_cells, these) if are_shown else [left_out])
        return table


def _cells(player: dict[str, Any]) -> list[str]:
    amounts = player["net"], player["expected_net"], player["net"] - player["expected_net"]
    return [player["player"], f"{player['hands']:,}", *(f"{amount:z,.2f}" for amount in amounts)]


def totals(
    written: Accounts, wanted: str | None
) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
    """A summary's `players` and its `featured`, from accounts by each currency as it is written."""
    currencies = {currency for _, currency in written}
    accounts: Accounts = {}
    for (player, currency), account in written.items():
        key = player, common_name(currency) if common_name(currency) in currencies else currency
        accounts[key] = accounts[key].plus(account) if key in accounts else account
    by_net = dict(sorted(accounts.items(), key=lambda item: (-item[1].net, item[0])))
    players = {
        key: {
            "player": key[0],
            "currency": key[1],
            "hands": account.hands,
            "net": account.net / UNIT,
            "expected_net": account.expected_net / UNIT,
        }
        for key, account in by_net.items()
    }
    featured = _featured(by_net, wanted)
    return list(players.values()), featured and players[featured]


def _featured(accounts: Accounts, wanted: str | None) -> tuple[str, str] | None:
    """The player asked for, or else whose histories these are: in money, if there is any."""
    candidates = [key for key in accounts if wanted in (None, key[0])]
    if wanted is not None and not candidates:
        from difflib import get_close_matches

        close = get_close_matches(wanted, [player for player, _ in accounts], n=1)
        guess = f" Did you mean {close[0]!r}?" if close else ""
        raise UsageError(f"no player {wanted!r} has a hand here.{guess}")
    heroes = {player for (player, _), account in accounts.items() if account.hands_as_hero}

    def precedence(key: tuple[str, str]) -> tuple[bool, bool, int, int]:
        (player, currency), account = key, accounts[key]
        return player in heroes, currency not in _NOT_MONEY, account.hands_as_hero, account.hands

    return max(candidates, key=precedence, default=None)
