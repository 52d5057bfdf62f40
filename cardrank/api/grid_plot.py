"""A range as the usual grid of 13 by 13: pairs on the diagonal, and suited hands above it."""

from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from cardrank.errors import printable, shortened
from cardrank.operations.equity.by_hand import ClassEquity
from cardrank.rules.cards import FACES

_ACE_FIRST = FACES[::-1]
# From dark blue to yellow, it gets steadily lighter, so it can be read without telling any hues.
_COLOURS = colormaps["cividis"]
_LIGHT_FROM = 0.5  # From this equity up, a cell is light enough for black text.
_BLANK = "0.96"
_LONGEST_TITLE = 56


def grid_figure(classes: Sequence[ClassEquity], seats: Sequence[str], facts: list[str]) -> Figure:
    """`seats` are the texts of the range and of its opponents. `facts` make the subtitle."""
    figure = Figure(figsize=(8, 9.2), dpi=130)
    figure.set_layout_engine("constrained", h_pad=0.12, w_pad=0.12)
    axes = figure.add_subplot()
    by_cell = {_cell_of(each.name): each for each in classes}
    for row in range(len(FACES)):
        for column in range(len(FACES)):
            found = by_cell.get((row, column))
            fill = _COLOURS(float(found.equity)) if found else _BLANK
            axes.add_patch(
                Rectangle((column, row), 1, 1, facecolor=fill, edgecolor="white", lw=1.5)
            )
            if found:
                ink = "black" if found.equity >= _LIGHT_FROM else "white"
                middle = column + 0.5
                axes.text(middle, row + 0.45, found.name, color=ink, ha="center", weight="bold")
                axes.text(middle, row + 0.8, f"{found.equity:.1%}", color=ink, ha="center", size=9)

    centres = [place + 0.5 for place in range(len(FACES))]
    axes.set(xlim=(0, len(FACES)), ylim=(len(FACES), 0), aspect="equal", frame_on=False)
    axes.set_xticks(centres, list(_ACE_FIRST))
    axes.set_yticks(centres, list(_ACE_FIRST))
    axes.tick_params(length=0, labeltop=True, labelbottom=False, colors="0.4")
    title = " vs ".join(shortened(seat, _LONGEST_TITLE // len(seats)) for seat in seats)
    figure.suptitle(printable(title), size=15, weight="bold", parse_math=False)
    axes.set_title("; ".join(facts), size=11, pad=8, wrap=True)
    figure.colorbar(
        ScalarMappable(cmap=_COLOURS),
        ax=axes,
        location="bottom",
        format=PercentFormatter(1),
        label="equity of each class (suited hands are above the diagonal)",
        shrink=0.7,
        aspect=40,
        pad=0.02,
    )
    return figure


def _cell_of(name: str) -> tuple[int, int]:
    """The row and the column of a class such as `AKs`."""
    high, low = map(_ACE_FIRST.index, name[:2])
    return (high, low) if name.endswith("s") else (low, high)
