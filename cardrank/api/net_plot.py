"""One player's running net against the all-in adjusted net, as a picture."""

from collections.abc import Iterator
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cardrank.columnar import arrow
from cardrank.engine.driver import Scan
from cardrank.engine.origins import split_bad
from cardrank.errors import counted, printable, shortened
from cardrank.operations.players import counted_rows
from cardrank.rules.cards import Floats

_MOST_POINTS = 4000  # A picture shows no more, and memory stays fixed.
_GREEN, _ORANGE = "#2e8b57", "#e08a1e"  # The colours that trackers use for these two lines.


def draw_net(player: dict[str, Any] | None, scan: Scan, path: Path, picture_format: str) -> None:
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
        axes.set(xlabel="hands, in the order of the input", xlim=(0, player["hands"]))
        axes.set_ylabel(printable(player["currency"]), parse_math=False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(color="0.92")
        axes.legend(frameon=False)
        game_hands = counted(player["hands"], f"{scan.job.operation.shape.game.name} hand")
        title = f"{printable(shortened(player['player'], 40))}: {game_hands}"
    axes.set_title(title, loc="left", fontweight="bold", parse_math=False)
    figure.savefig(path, format=picture_format)


def running_totals(player: dict[str, Any], scan: Scan) -> Floats:
    """Three rows: numbers of hands, evenly spaced from 0 to all, and the two totals after each."""
    step = ceil(player["hands"] / _MOST_POINTS)
    points, last = [np.zeros((3, 1))], np.zeros((3, 1))
    for amounts in _amounts(player, scan):
        running = last + np.cumsum([np.ones(amounts.shape[1]), *amounts], axis=1)
        is_drawn = (running[0] % step == 0) | (running[0] == player["hands"])
        points.append(running[:, is_drawn])
        last = running[:, -1:]
    return np.hstack(points)


def _amounts(player: dict[str, Any], scan: Scan) -> Iterator[Floats]:
    """The player's net and expected net in each hand, some hands at a time."""
    for chunk in scan.store.chunks(scan.total.schema):
        rows, _ = split_bad(chunk.gather())
        rows = rows.take(counted_rows(rows))
        is_theirs = np.ones(rows.length, np.bool_)
        for name in ("player", "currency"):
            encoded = rows[name].dictionary_encode()
            is_wanted = [value == player[name] for value in encoded.dictionary.to_pylist()]
            is_theirs &= np.array(is_wanted, np.bool_)[arrow.to_numpy(encoded.indices)]
        if is_theirs.any():
            yield np.array([rows["net"][is_theirs], rows["expected_net"][is_theirs]])
