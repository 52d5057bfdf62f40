"""A summary as a picture."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from cardrank.errors import counted, printable, shortened
from cardrank.operations.summaries import LEADERS, Summary, as_cell, share

if TYPE_CHECKING:
    from cardrank.operations.totals import Leaderboard

_BLUE, _GREY = "#2f6f9f", "#9aa0a6"
_LONGEST_NAME = 32
_PANEL_WIDTH, _PANEL_HEIGHT = 6.5, 4.2  # In inches.
_ROOM_FOR_LABELS = 1.4  # The axis is this many times as long as the longest bar.


def figure_of(summary: Summary) -> Figure:
    """A figure of the leaders, if there are any. Otherwise it has the seats and the categories."""
    if summary.leaderboard:
        figure = Figure(figsize=(1.3 * _PANEL_WIDTH, _PANEL_HEIGHT), dpi=130, layout="constrained")
        _draw_leaders(figure.add_subplot(), summary.leaderboard)
        return figure
    panels = [_draw_seats] if summary.by_seat() else []
    if summary.by_category() or not panels:
        panels.append(_draw_categories)
    size = (_PANEL_WIDTH * len(panels), _PANEL_HEIGHT)
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    for number, panel in enumerate(panels, 1):
        panel(figure.add_subplot(1, len(panels), number), summary)
    return figure


def _draw_categories(axes: Axes, summary: Summary) -> None:
    """Dots on a log scale: a royal flush is a millionth of hands, and a bar would not show."""
    counts = summary.by_category()
    total = sum(counts.values())
    _set_title_and_frame(axes, f"Categories of {round(total):,} {summary.game} hands")
    if not total:
        axes.set_axis_off()
        return
    shares = [count / total for count in counts.values()]
    axes.plot(shares, list(counts), "o", color=_BLUE, markersize=8)
    labels = axes.secondary_yaxis("right")
    labels.set_yticks(
        range(len(counts)), [f"{share(n, total)} ({round(n, 2):,})" for n in counts.values()]
    )
    labels.tick_params(length=0)
    labels.spines["right"].set_visible(False)
    left_edge = min(*shares, 0.02) / 2  # The axis always reaches down to 1%.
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
