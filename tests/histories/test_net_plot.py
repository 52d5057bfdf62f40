"""The picture of a player's running net."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from sample_hands import CALLED, HISTORIES, SIDE_POTS, copies
from support import blocks_of

import cardrank


@pytest.fixture
def curve(monkeypatch, tmp_path):
    """The title and the running net of a plot."""
    drawn = []

    def keep(figure, path, **_):
        drawn.append(
            (figure.axes[0].get_title("left"), figure.axes[0].lines[0].get_ydata().tolist())
        )

    monkeypatch.setattr(Figure, "savefig", keep)
    return lambda paths, **more: (
        cardrank.players_file(paths, plot=tmp_path / "p.png", **more) and drawn[-1]
    )


def test_the_summary_is_about_whoever_saved_the_files(curve, write):
    assert curve(HISTORIES / "dealt_to_bob.txt")[0].startswith("Bob")
    in_chips = copies(CALLED.replace("$", "").replace(" USD", ""), 3)
    watched = copies(CALLED.replace("Dealt to Ann [Qs Qh]\n", "").replace("Ann", "Cat"), 9)
    text = in_chips + CALLED + watched.replace("Hand #", "Hand #9")
    assert cardrank.players_file(write(text)).answer().startswith("Ann: net 50.00")


def test_the_plot_runs_by_time(curve, write):
    assert curve(HISTORIES / "newest_first.txt")[1] == [0, -10, -30, 20]
    days = [
        CALLED.replace("#3001", f"#{day}").replace("03/01", f"03/{day}") for day in range(28, 9, -1)
    ]
    days[0] = days[0].replace("Ann collected", "Bob collected")
    in_chunks = curve(write("\n".join(days * 2)), memory=blocks_of(900, 20_000))
    assert in_chunks[1] == [*range(0, 901, 50), 850]


def test_the_plot_draws_running_totals(write, tmp_path, monkeypatch):
    from matplotlib.figure import Figure

    lines = []
    monkeypatch.setattr(
        Figure,
        "savefig",
        lambda figure, path, **_: (lines.extend(figure.axes[0].lines), None),
    )
    cardrank.players_file(
        write(copies(SIDE_POTS, 3)), plot=tmp_path / "p.svg", player="Bob", memory=blocks_of(900)
    )
    assert lines[0].get_ydata().tolist() == [0, -50.5, -101, -151.5]
    assert lines[1].get_ydata() == pytest.approx(5.0786 * np.arange(4), abs=1e-3)
