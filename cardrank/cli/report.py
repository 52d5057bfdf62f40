"""Summaries for a person: the answer first, then counts with bars."""

import os
import shutil
import sys
import textwrap
from collections.abc import Mapping
from math import floor, log10

from cardrank.errors import counted, printable
from cardrank.operations.summaries import Summary
from cardrank.rules.games import GAMES

_WIDEST_BAR = 40
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_BOLD, _CYAN = "1", "36"


def summary(found: Summary, output: str | None, rejects: str | None) -> str:
    scored, noun = found.scored()
    counts = f"{counted(scored, f'{found.game} {noun}')} scored"
    if scored + found.rejected != found.rows:
        counts += f" from {counted(found.rows, 'row')}, of which {found.rejected:,} rejected"
    elif rejects or found.rejected:
        counts += f" + {found.rejected:,} rejected = {scored + found.rejected:,} read"
    elif not scored:
        counts += ": the input has no rows"
    answer = "Every row was rejected" if found.rejected and not scored else found.answer()
    paragraphs = [[_styled(answer, _BOLD), counts] if answer else [_styled(counts, _BOLD)]]
    paragraphs += [_bars(found.by_seat()), _bars(dict(reversed(found.by_category().items())))]
    files = {"Results": output, "Rejected rows": rejects}
    paragraphs.append(
        [printable(f"{kind}: {name}") for kind, name in files.items() if name not in (None, "-")]
    )
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def share(count: float, total: float) -> str:
    """A percentage that never rounds a rare category down to nothing.

    >>> share(1, 2), share(4, 2598960), share(0, 5)
    ('50.00%', '0.00015%', '0.00%')
    """
    percent = 100 * count / total
    return f"{percent:.{max(2, 1 - floor(log10(percent))) if count else 2}f}%"


def games() -> str:
    indent = max(map(len, GAMES)) + 2
    width = max(shutil.get_terminal_size().columns, indent + 20)
    return "\n".join(
        textwrap.fill(
            game.name.ljust(indent) + game.description, width, subsequent_indent=" " * indent
        )
        for game in GAMES.values()
    )


def _bars(counts: Mapping[str, float]) -> list[str]:
    total = sum(counts.values()) or 1
    rows = [(name, f"{round(count, 2):,}", share(count, total)) for name, count in counts.items()]
    if not rows:
        return []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = min(shutil.get_terminal_size().columns - sum(widths) - 7, _WIDEST_BAR)
    lines = []
    for (name, number, percent), count in zip(rows, counts.values(), strict=True):
        line = f"{name:{widths[0]}}  {number:>{widths[1]}}  {percent:>{widths[2]}}"
        if count and room >= 4:
            line += "  " + _styled(_bar(room * count / max(counts.values())), _CYAN)
        lines.append(line)
    return lines


def _bar(length: float) -> str:
    if "utf" not in (sys.stdout.encoding or "").lower():
        return "#" * max(round(length), 1)
    whole, eighths = divmod(max(round(8 * length), 1), 8)
    return (_EIGHTHS[-1] * whole + _EIGHTHS[eighths]).rstrip()


def _styled(text: str, code: str) -> str:
    plain = (
        not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    )
    return text if plain else f"\x1b[{code}m{text}\x1b[0m"
