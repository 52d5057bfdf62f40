"""Rows as Markdown and as a chart, and the machine that they came from."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from harness import Row, Timing

PACKAGES = """cardrank numpy pandas pyarrow distributed polars duckdb poker-equity pkrbot
    phevaluator eval7 treys pokerkit"""
CHARTED = ("files", "evaluators", "frames")
HEADER = ["Job", "cardrank", "Against", "Theirs", "Ratio", "Target"]


def cells(row: Row | list[str]) -> list[str]:
    if not isinstance(row, Row):
        return row
    ratio = ""
    if row.theirs and row.target.startswith("+"):
        ratio = f"{row.ours.seconds - row.theirs.seconds:+.2f} s"
    elif row.theirs and (row.target.startswith("≤") or row.speed < 1 or not row.is_peer):
        ratio = f"{1 / row.speed:.2f}× the time"
    elif row.theirs:
        ratio = f"{row.speed:,.{int(row.speed < 100)}f}× as fast"
    targets = [row.target + (" s" if row.target.startswith("+") else "×")] * bool(row.target)
    targets += [f"≤ {row.most_mib} MiB"] * bool(row.most_mib)
    target = ", ".join(targets) + " **missed**" * (not row.met)
    return [row.job, _timing(row.ours), row.against, _timing(row.theirs), ratio, target]


def line(texts: Sequence[str]) -> str:
    return f"| {' | '.join(texts)} |"


def table(rows: Sequence[Row | list[str]]) -> str:
    header, *body = [HEADER] * isinstance(rows[0], Row) + list(map(cells, rows))
    return "\n".join(map(line, [header, ["---"] * len(header), *body]))


def machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpu_info.read_text()) if cpu_info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    return (
        f"{os.cpu_count()} cores ({named[1] if named else platform.machine()}), {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}.\n{packages}."
    )


def replace_section(page: Path, name: str, text: str) -> None:
    start, end = f"<!-- {name} -->\n", f"\n<!-- /{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    page.write_text(before + start + text + rest[rest.index(end) :], encoding="utf-8")


def draw(page: Path) -> None:
    """Chart the page's comparisons with a peer that have a target."""
    from matplotlib.figure import Figure

    text, speeds = page.read_text(encoding="utf-8"), {}
    for name in CHARTED:
        for row in text.partition(f"<!-- {name} -->")[2].partition("<!--")[0].splitlines()[3:]:
            job, _, against, _, ratio, target = map(str.strip, row.split("|")[1:-1])
            if target:
                factor = float(ratio.partition("×")[0])
                speeds[f"{job} / {against}".replace("`", "")] = (
                    factor if "fast" in ratio else 1 / factor
                )
    figure = Figure(figsize=(9, 0.9 + 0.3 * len(speeds)), dpi=110, layout="constrained")
    axes = figure.add_subplot()
    bars = axes.barh(list(speeds), list(speeds.values()), color="#2f6f9f")
    axes.bar_label(bars, fmt="{:.1f}×", padding=3)
    axes.set_xscale("log")
    axes.set_xlim(left=0.8)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="0.3", linewidth=1)
    axes.set_title("Times as fast as the peer (log scale)", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.1, y=0.02)
    axes.invert_yaxis()
    figure.savefig(page.with_suffix(".png"))


def _timing(timing: Timing | None) -> str:
    if timing is None:
        return ""
    seconds = (
        f"{timing.seconds:,.{3 if timing.seconds < 0.1 else 2 if timing.seconds < 100 else 0}f}"
    )
    return f"{seconds} s" + (f", {timing.peak:,.0f} MiB" if timing.peak else "")
