"""Rows as Markdown and as a chart, and the machine that they came from."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import distributions
from itertools import pairwise
from pathlib import Path

from harness import Row, Timing

PACKAGES = """cardrank numpy pandas pyarrow distributed polars duckdb poker-equity pokerfast pkrbot
    phevaluator eval7 xiapl pokerkit sval numba s3fs moto"""
CHARTED = ("files", "tables", "histories", "evaluators", "frames", "equity", "ranges", "opponents")
UNCHARTED = ("example", "samples", "--by", "ten rows")
"""Words in the jobs that measure a fixed cost, or whose other side does another job."""
HEADER = ["Job", "cardrank (spread)", "Against", "Theirs", "Ratio"]


def cells(row: Row | list[str], before: Row | list[str] | None = None) -> list[str]:
    """A job that is set against several peers has its time only once."""
    if not isinstance(row, Row):
        return row
    ratio = ""
    if row.theirs:
        speed = row.theirs.seconds / row.ours.seconds
        is_close = speed < 3.5 or not row.is_peer
        ratio = (
            f"{1 / speed:.2f}× the time" if is_close else f"{speed:,.{int(speed < 100)}f}× as fast"
        )
    ours = (
        ["", ""]
        if isinstance(before, Row) and before.job == row.job
        else [row.job, _timing(row.ours, True)]
    )
    return [
        *ours,
        row.against if row.theirs else "",
        _timing(row.theirs) if row.is_peer else "",
        ratio,
    ]


def sentence(row: Row | list[str], before: Row | list[str] | None) -> str:
    if not isinstance(row, Row):
        return "  " + "".join(f"{text:18}" for text in row).rstrip()
    job, ours, against, theirs, ratio = cells(row, before)
    lines = [f"  {job}: {ours}"] if job else []
    return "\n".join(
        lines + ([f"      {ratio} against {against}{theirs and ': '}{theirs}"] if ratio else [])
    )


def line(texts: Sequence[str]) -> str:
    return f"| {' | '.join(texts)} |"


def table(rows: Sequence[Row | list[str]]) -> str:
    body = [cells(row, before) for before, row in pairwise([None, *rows])]
    body = [HEADER, *body] if isinstance(rows[0], Row) else body
    header, *body = zip(
        *(column for column in zip(*body, strict=True) if any(column[1:])), strict=True
    )
    return "\n".join(map(line, [header, ["---"] * len(header), *body]))


def machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpu_info.read_text()) if cpu_info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
    packages = ", ".join(
        f"{name} {versions[name]}" for name in PACKAGES.split() if name in versions
    )
    return (
        f"{os.cpu_count()} cores ({named[1] if named else platform.machine()}), {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}.\n{packages}."
    )


def replace_section(page: Path, name: str, text: str) -> None:
    start, end = f"<!-- {name} -->\n", f"\n<!-- /{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    page.write_text(before + start + text + rest[rest.index(end) :], encoding="utf-8")


def draw(page: Path) -> None:
    """Chart the page's comparisons of each job with its first peer."""
    from matplotlib.figure import Figure

    text, speeds = page.read_text(encoding="utf-8"), {}
    for name in CHARTED:
        for row in text.partition(f"<!-- {name} -->")[2].partition("<!--")[0].splitlines()[3:]:
            job, _, against, _, ratio = map(str.strip, row.split("|")[1:-1])
            if job and ratio and not any(word in job for word in UNCHARTED):
                factor = float(ratio.partition("×")[0].replace(",", ""))
                name = re.sub(r"`| \(on [^)]*\)", "", f"{job} / {against}")
                speeds[name] = factor if "fast" in ratio else 1 / factor
    figure = Figure(figsize=(11, 0.9 + 0.3 * len(speeds)), dpi=110, layout="constrained")
    axes = figure.add_subplot()
    bars = axes.barh(list(speeds), [each - 1 for each in speeds.values()], left=1, color="#2f6f9f")
    axes.bar_label(bars, [f"{each:.1f}×" for each in speeds.values()], padding=3)
    axes.set_xscale("log")
    axes.set_xlim(0.5, 2 * max(speeds.values()))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="0.3", linewidth=1)
    axes.set_title("Times as fast as the peer (log scale)", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(y=0.02)
    axes.invert_yaxis()
    figure.savefig(page.with_suffix(".png"))


def duration(seconds: float) -> str:
    scale, digits, unit = _unit(seconds)
    return f"{seconds * scale:,.{digits}f} {unit}"


def _unit(seconds: float) -> tuple[float, int, str]:
    """The scale, decimals and name of a unit that shows two or three digits of this time."""
    if seconds < 0.001:
        return 1e6, int(seconds < 1e-5), "µs"
    if seconds < 0.01:
        return 1e3, 2, "ms"
    return 1, sum(seconds < limit for limit in (0.1, 10, 100)), "s"


def _timing(timing: Timing | None, with_spread: bool = False) -> str:
    if timing is None:
        return ""
    text = duration(timing.seconds)
    if with_spread and len(timing.runs) > 1:
        scale, digits, _ = _unit(timing.seconds)
        low, high = min(timing.runs) * scale, max(timing.runs) * scale
        text += f" ({low:,.{digits}f}–{high:,.{digits}f})"
    return f"{text}, {timing.peak:,.0f} MiB" if timing.peak else text
