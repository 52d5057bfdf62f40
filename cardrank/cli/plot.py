"""A summary as a picture."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from cardrank.cli.report import share
from cardrank.errors import counted
from cardrank.operations.summaries import Summary

_BLUE, _GREY = "#2f6f9f", "#9aa0a6"


def draw(summary: Summary) -> Figure:
    panels = [_seats] if summary.by_seat() else []
    if summary.by_category() or not panels:
        panels.append(_categories)
    figure = Figure(figsize=(6.5 * len(panels), 4.2), dpi=130, layout="constrained")
    for number, panel in enumerate(panels, 1):
        panel(figure.add_subplot(1, len(panels), number), summary)
    return figure


def _categories(axes: Axes, summary: Summary) -> None:
    """Dots on a log scale: a royal flush is a millionth of hands, and a bar would not show."""
    counts = summary.by_category()
    total = sum(counts.values())
    _frame(axes, f"Categories of {total:,} {summary.game} hands", bool(total))
    if not total:
        return
    shares = [count / total for count in counts.values()]
    axes.plot(shares, list(counts), "o", color=_BLUE, markersize=8)
    labels = axes.secondary_yaxis("right")
    labels.set_yticks(range(len(counts)), [f"{share(n, total)} ({n:,})" for n in counts.values()])
    labels.tick_params(length=0)
    labels.spines["right"].set_visible(False)
    axes.set(xscale="log", xlim=(min(*shares, 0.02) / 2, 1.2), xlabel="share of hands (log scale)")
    axes.set_ylim(-0.6, len(counts) - 0.4)
    axes.xaxis.set_major_formatter(FuncFormatter(_percent))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(color="0.9")


def _seats(axes: Axes, summary: Summary) -> None:
    pots, (total, noun) = summary.by_seat(), summary.scored()
    _frame(axes, f"Pots by seat in {counted(total, noun)}", True)
    colours = [_BLUE if name.startswith("seat") else _GREY for name in pots]
    bars = axes.barh(list(pots), list(pots.values()), color=colours)
    labels = [f"{share(count, total)} ({round(count, 2):,})" for count in pots.values()]
    axes.bar_label(bars, labels, padding=4)
    axes.set(xlim=(0, 1.4 * max(pots.values())), xticks=[])
    axes.spines["bottom"].set_visible(False)
    axes.invert_yaxis()


def _frame(axes: Axes, title: str, has_data: bool) -> None:
    axes.set_title(title, loc="left", fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    if not has_data:
        axes.set_axis_off()


def _percent(fraction: float, _: object) -> str:
    return f"{100 * fraction:.12f}".rstrip("0").rstrip(".") + "%"
