"""Summaries for a person: the answer first, then counts with bars."""

import os
import sys
import textwrap
from collections.abc import Mapping
from typing import Any

from cardrank.cli.flags import terminal_width
from cardrank.errors import counted, printable, shortened
from cardrank.operations.summaries import Summary, Table, share
from cardrank.rules.games import GAMES
from cardrank.storage import without_secrets

_NARROWEST_BAR = 4
_LONGEST_NAME = 30
_WIDEST_BAR = 40
_SPACING = 7  # A line of a chart has three gaps of two spaces, and leaves the last column free.
_NARROWEST_DESCRIPTION = 20
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_BOLD, _CYAN = "1", "36"  # ANSI style codes.


def summary(found: Summary, output: str | None, rejects: str | None) -> str:
    """The report of a finished job. `output` and `rejects` name any files that it wrote."""
    paragraphs = [
        _heading(found, shows_rejected=bool(rejects or found.rejected)),
        _listed(found.top or []),
        _bars(found.by_seat()),
        [] if "expected" in found else _bars(dict(reversed(found.by_category().items()))),
        *map(aligned, found.tables()),
        _files_written(output, rejects),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def as_json(found: Summary) -> str:
    """The summary as one object. A user's own columns may hold NaN and dates, which JSON lacks."""
    import json

    text = json.dumps(dict(found), default=str)
    return json.dumps(json.loads(text, parse_constant=lambda _: None)) if found.top else text


def _listed(rows: list[dict[str, Any]]) -> list[str]:
    """Some rows of a result as a table, with the rank first."""
    if not rows:
        return []
    names = ["rank", *(name for name in rows[0] if name not in ("rank", "strength", "error"))]
    columns = []
    for name in names:
        values = [row[name] for row in rows]
        texts = [
            printable(shortened("" if each is None else str(each))) for each in [name, *values]
        ]
        justify = str.rjust if isinstance(values[0], int | float) else str.ljust
        width = max(map(len, texts))
        columns.append([justify(text, width) for text in texts])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _heading(found: Summary, *, shows_rejected: bool) -> list[str]:
    """The answer, if there is one, and a line that accounts for every row. The first is bold."""
    scored, noun = found.scored()
    counts = counted(scored, f"{found.game} {noun}" if found.game else noun) + " scored"
    if (groups := found.get("groups")) is not None:
        counts += f" in {counted(groups, 'group')}"
    if scored + found.rejected != found.rows:  # A deal may span several rows.
        counts += f" from {counted(found.rows, 'row')}, of which {found.rejected:,} rejected"
    elif shows_rejected:
        counts += f" + {found.rejected:,} rejected = {scored + found.rejected:,} read"
    elif not scored:
        counts += ": the input has no rows"
    answer = found.answer()
    return [_styled(answer, _BOLD), counts] if answer else [_styled(counts, _BOLD)]


def aligned(table: Table) -> list[str]:
    """A table's lines, with names to the left of their columns and numbers to the right."""
    names = table.name_columns
    rows = [
        row
        if isinstance(row, str)
        else [*(printable(shortened(name, _LONGEST_NAME)) for name in row[:names]), *row[names:]]
        for row in table.rows
    ]
    columns = zip(*(row for row in rows if isinstance(row, list)), strict=True)
    widths = [max(map(len, column)) for column in columns]

    def line(cells: list[str]) -> str:
        left = map(str.ljust, cells[:names], widths)
        return "  ".join([*left, *map(str.rjust, cells[names:], widths[names:])])

    return [row if isinstance(row, str) else line(row) for row in rows]


def _files_written(output: str | None, rejects: str | None) -> list[str]:
    """A line for each file. Standard output, named `-`, gets none."""
    files = {"Results": output, "Rejected rows": rejects}
    return [
        printable(f"{kind}: {without_secrets(name)}")
        for kind, name in files.items()
        if name and name != "-"
    ]


def games() -> str:
    """The list of games, with their descriptions wrapped to the terminal's width."""
    indent = max(map(len, GAMES)) + 2
    width = max(terminal_width(), indent + _NARROWEST_DESCRIPTION)
    entries = [game.name.ljust(indent) + game.description for game in GAMES.values()]
    return "\n".join(
        textwrap.fill(entry, width, subsequent_indent=" " * indent) for entry in entries
    )


def _bars(counts: Mapping[str, float]) -> list[str]:
    """A chart with a line for each count: its name, number, share and, if there is room, a bar."""
    if not counts:
        return []
    total = sum(counts.values()) or 1
    largest = max(counts.values())
    rows = [(name, f"{round(count, 2):,}", share(count, total)) for name, count in counts.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    name_width, number_width, percent_width = widths
    room = min(terminal_width() - sum(widths) - _SPACING, _WIDEST_BAR)
    lines = []
    for (name, number, percent), count in zip(rows, counts.values(), strict=True):
        line = f"{name:{name_width}}  {number:>{number_width}}  {percent:>{percent_width}}"
        if count and room >= _NARROWEST_BAR:
            line += "  " + _styled(_bar(room * count / largest), _CYAN)
        lines.append(line)
    return lines


def _bar(length: float) -> str:
    """A bar of this many characters, to the nearest eighth if Unicode allows. It is never empty."""
    if "utf" not in (sys.stdout.encoding or "").lower():
        return "#" * max(round(length), 1)
    whole, eighths = divmod(max(round(8 * length), 1), 8)
    return (_EIGHTHS[-1] * whole + _EIGHTHS[eighths]).rstrip()


def _styled(text: str, code: str) -> str:
    """The text in an ANSI style, unless the output is not a terminal that wants styles."""
    plain = (
        not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    )
    if plain:
        return text
    if sys.platform == "win32":
        from colorama import just_fix_windows_console

        just_fix_windows_console()  # A console prints the codes raw, until it is told of them.
    return f"\x1b[{code}m{text}\x1b[0m"
