"""One player's running net against the all-in adjusted net, as a picture."""

from collections.abc import Callable, Iterator
from math import ceil
from typing import Any, BinaryIO

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cardrank.columnar import arrow
from cardrank.engine.driver import Scan
from cardrank.engine.origins import split_bad
from cardrank.errors import counted, printable, shortened
from cardrank.histories.columns import DESCRIPTIONS, common_name
from cardrank.histories.players import EXPECTED_NET, NET, counted_rows
from cardrank.rules.cards import Floats, Mask

_MOST_POINTS = 4000  # A picture shows no more.
_GREEN, _ORANGE = "#2e8b57", "#e08a1e"  # The colours that trackers use for these two lines.


def draw_net(
    player: dict[str, Any] | None, scan: Scan, file: BinaryIO, picture_format: str
) -> None:
    """`player` is an entry of the summary. The rows come from the job's store."""
    figure = Figure(figsize=(9, 4.8), dpi=130, layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    title = "No hands"
    if player:
        hands, net, expected = running_totals(player, scan)
        axes.plot(hands, net, color=_GREEN, label=f"net: {player['net']:,.2f}")
        label = f"expected net, all-in adjusted: {player['expected_net']:,.2f}"
        axes.plot(hands, expected, color=_ORANGE, linestyle="--", label=label)
        axes.axhline(0, color="0.6", linewidth=0.8)
        axes.set(xlabel="hands, in the order of play", xlim=(0, player["hands"]))
        axes.set_ylabel(printable(player["currency"]), parse_math=False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(color="0.92")
        axes.legend(frameon=False)
        game = scan.job.operation.game_played(scan.total.tally)
        game_hands = counted(player["hands"], f"{game.name} hand" if game else "hand")
        title = f"{printable(shortened(player['player'], 40))}: {game_hands}"
    axes.set_title(title, loc="left", fontweight="bold", parse_math=False)
    figure.savefig(file, format=picture_format)


def running_totals(player: dict[str, Any], scan: Scan) -> Floats:
    """Three rows: numbers of hands, evenly spaced from 0 to all, and the two totals after each."""
    times, net, expected = np.hstack(list(_hands_of(player, scan)))
    # A hand without a time is taken to follow the one before it in the input.
    timed = np.maximum.accumulate(np.where(np.isnan(times), 0, np.arange(len(times))))
    order = np.argsort(np.nan_to_num(times[timed], nan=-np.inf), kind="stable")
    running = np.cumsum([np.ones(len(order)), net[order], expected[order]], axis=1)
    is_drawn = (running[0] % ceil(len(order) / _MOST_POINTS) == 0) | (running[0] == len(order))
    return np.hstack([np.zeros((3, 1)), running[:, is_drawn]])


def _hands_of(player: dict[str, Any], scan: Scan) -> Iterator[Floats]:
    """The time, the net and the expected net of each of a player's hands, some hands at a time."""
    for chunk in scan.store.chunks(scan.total.schema):
        rows, _ = split_bad(chunk.gather())
        rows = rows.take(counted_rows(rows))
        described = rows[DESCRIPTIONS]
        is_theirs = _are(described.field("player"), player["player"], str)
        is_theirs &= _are(described.field("currency"), player["currency"], common_name)
        time = described.field("time")
        times = np.where(arrow.is_valid(time), arrow.to_numpy(time.view("int64")), np.nan)
        yield np.array([times, rows[NET], rows[EXPECTED_NET]])[:, is_theirs]


def _are(texts: Any, wanted: str, key: Callable[[str], str]) -> Mask:
    """Which texts of an Arrow array have the same key as the one that is wanted."""
    encoded = texts.dictionary_encode()
    is_wanted = [key(text) == key(wanted) for text in encoded.dictionary.to_pylist()]
    found: Mask = np.array(is_wanted, np.bool_)[arrow.to_numpy(encoded.indices)]
    return found
