"""A summary as a picture."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import nan
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from cardrank.errors import counted, printable, shortened
from cardrank.operations.summaries import LEADERS, Summary, as_cell, share

if TYPE_CHECKING:
    from cardrank.operations.census import Census
    from cardrank.operations.totals import Leaderboard

_BLUE, _GREY = "#2f6f9f", "#9aa0a6"
_LONGEST_NAME = 32
_PANEL_WIDTH, _PANEL_HEIGHT = 6.5, 4.2  # In inches.
_ROOM_FOR_LABELS = 1.4  # The axis is this many times as long as the longest bar.


def figure_of(summary: Summary) -> Figure:
    """A figure of the leaders, if there are any. Otherwise it has the seats and the categories."""
    panels: list[Callable[[Axes], None]] = []
    if summary.leaderboard:
        panels.append(partial(_draw_leaders, leaderboard=summary.leaderboard))
    elif summary.by_seat():
        panels.append(partial(_draw_seats, summary=summary))
    counts, expected = summary.by_category(), summary.get("expected")
    if expected or (counts and not summary.leaderboard) or not panels:
        panels.append(partial(_draw_categories, game=summary.game, counts=counts, fair=expected))
    return _figure(panels, width=1.3 if summary.leaderboard else 1)


def census_figure(census: "Census") -> Figure:
    counts = {name: count for name, count in census.hands.items() if count}
    return _figure([partial(_draw_categories, game=census.game.name, counts=counts)], width=1.2)


def _figure(panels: Sequence[Callable[[Axes], None]], width: float) -> Figure:
    size = (width * _PANEL_WIDTH * len(panels), _PANEL_HEIGHT)
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    for number, draw in enumerate(panels, 1):
        draw(figure.add_subplot(1, len(panels), number))
    return figure


def _draw_categories(
    axes: Axes,
    game: str | None,
    counts: Mapping[str, float],
    fair: Mapping[str, float] | None = None,
) -> None:
    """Dots on a log scale: a royal flush is a millionth of hands, and a bar would not show."""
    total = sum(counts.values())
    _set_title_and_frame(axes, f"Categories of {round(total):,} {game} hands")
    if not total:
        axes.set_axis_off()
        return
    if fair:  # A category that no hand made still has its line.
        counts = {name: counts.get(name, 0) for name, count in fair.items() if count}
    shares = [count / total or nan for count in counts.values()]
    axes.plot(shares, range(len(counts)), "o", color=_BLUE, markersize=8, label="these hands")
    axes.set_yticks(range(len(counts)), list(counts))
    if fair:
        fair_shares = [fair[name] / total for name in counts]
        axes.plot(fair_shares, range(len(counts)), "k|", markersize=18, label="a fair deal")
        axes.legend(loc="best", framealpha=1, labelspacing=1, borderpad=0.8)
        shares += fair_shares
    labels = axes.secondary_yaxis("right")
    labels.set_yticks(
        range(len(counts)), [f"{share(n, total)} ({round(n, 2):,})" for n in counts.values()]
    )
    labels.tick_params(length=0)
    labels.spines["right"].set_visible(False)
    left_edge = min(0.02, *shares) / 2  # The axis always reaches down to 1%.
    axes.set(xscale="log", xlim=(left_edge, 1.2), xlabel="share of hands (log scale)")
    axes.set_ylim(-0.6, len(counts) - 0.4)
    axes.xaxis.set_major_formatter(FuncFormatter(_percent))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(color="0.9")


def _draw_seats(axes: Axes, summary: Summary) -> None:
    """A bar for the pots of each seat. Any bar that is not a seat's is grey."""
    pots = summary.by_seat()
    total, noun = summary.scored()
    _set_title_and_frame(axes, f"Pots by seat in {counted(total, noun)}")
    colours = [_BLUE if name.startswith("seat") else _GREY for name in pots]
    bars = axes.barh(list(pots), list(pots.values()), color=colours)
    labels = [f"{share(count, total)} ({round(count, 2):,})" for count in pots.values()]
    axes.bar_label(bars, labels, padding=4)
    axes.set(xlim=(0, _ROOM_FOR_LABELS * max(pots.values())), xticks=[])
    axes.spines["bottom"].set_visible(False)
    axes.invert_yaxis()


def _draw_leaders(axes: Axes, leaderboard: "Leaderboard") -> None:
    leaders, measure = leaderboard.rows(LEADERS), leaderboard.ranked_by
    key = printable(shortened(", ".join(leaderboard.key_names), _LONGEST_NAME))
    among = f"top {len(leaders)} of {len(leaderboard):,}" if len(leaderboard) > LEADERS else ""
    title = f"{measure.replace('_', ' ').capitalize()} by {key}"
    _set_title_and_frame(axes, ": ".join(filter(None, [title, among])))
    names = [", ".join(as_cell(row[name]) for name in leaderboard.key_names) for row in leaders]
    lengths = [float(row[measure]) for row in leaders]
    bars = axes.barh(range(len(leaders)), lengths, color=_BLUE)
    labels = [printable(shortened(name, _LONGEST_NAME)) for name in names]
    axes.set_yticks(range(len(leaders)), labels, parse_math=False)
    axes.bar_label(bars, [as_cell(row[measure]) for row in leaders], padding=4)
    axes.set(xlim=(0, _ROOM_FOR_LABELS * (max(lengths) or 1)), xticks=[])
    axes.spines["bottom"].set_visible(False)
    axes.invert_yaxis()


def _set_title_and_frame(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontweight="bold", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def _percent(fraction: float, _position: object) -> str:
    """A tick's label, such as 0.001%, with no exponent and no trailing zeros."""
    return f"{100 * fraction:.12f}".rstrip("0").rstrip(".") + "%"
