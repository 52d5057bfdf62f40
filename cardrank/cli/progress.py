"""A progress bar on standard error: only on a terminal, and only once a job has taken a while."""

import sys
import time
from typing import Any

from cardrank.cli.flags import terminal_width

DELAY = 1.0
"""Seconds that a job runs before its bar appears."""
_LEAST_DELAY = 1e-6  # With no delay at all, tqdm would draw an empty bar before its first update.
_COLUMNS_FOR_A_BAR = 60
_KNOWN_LENGTH = "{desc} {percentage:3.0f}%|{bar}| {n_fmt} rows, {rate_fmt}, {remaining} left"
_NARROW = "{percentage:.0f}% {n_fmt} rows, {rate_fmt}, {remaining} left"
_UNKNOWN_LENGTH = "{desc} {n_fmt} rows, {rate_fmt}"


class ProgressBar:
    """Shows each stage of a job in turn, and leaves nothing on the screen once it is closed."""

    def __init__(self) -> None:
        self._shown_from = time.monotonic() + DELAY
        self._bar: Any = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def show(self, stage: str, rows: int, share: float | None) -> None:
        """Report that a stage has done `rows` rows, which are this `share` of it, if known."""
        if not sys.stderr.isatty():
            return
        if self._bar is None or self._bar.desc != stage:
            self._start(stage, knows_length=bool(share))
        self._bar.total = max(rows, round(rows / share)) if share else None
        self._bar.update(rows - self._bar.n)

    def _start(self, stage: str, *, knows_length: bool) -> None:
        """Replace the bar of the last stage with a new one."""
        from tqdm import tqdm

        self._close()
        if not knows_length:
            bar_format = _UNKNOWN_LENGTH
        elif terminal_width() >= _COLUMNS_FOR_A_BAR:
            bar_format = _KNOWN_LENGTH
        else:
            bar_format = _NARROW
        self._bar = tqdm(
            desc=stage,
            total=1 if knows_length else None,  # `show` puts an estimate in its place.
            unit="",
            unit_scale=True,
            bar_format=bar_format,
            dynamic_ncols=True,
            leave=False,
            delay=max(self._shown_from - time.monotonic(), _LEAST_DELAY),
        )

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
