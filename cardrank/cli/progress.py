"""A progress bar on standard error: only on a terminal, and only once a job has taken a while."""

import shutil
import sys
import time
from typing import Any

DELAY = 1.0
_KNOWN_LENGTH = "{desc} {percentage:3.0f}%|{bar}| {n_fmt} rows, {rate_fmt}, {remaining} left"
_NARROW = "{percentage:.0f}% {n_fmt} rows, {rate_fmt}, {remaining} left"
_UNKNOWN_LENGTH = "{desc} {n_fmt} rows, {rate_fmt}"


class ProgressBar:
    def __init__(self) -> None:
        self._shown_from = time.monotonic() + DELAY if sys.stderr.isatty() else float("inf")
        self._bar: Any = None
        self._stage = ""

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, stage: str, rows: int, share: float | None) -> None:
        if time.monotonic() < self._shown_from:
            return
        total = max(rows, round(rows / share)) if share else None
        if stage != self._stage:
            from tqdm import tqdm

            self.__exit__()
            self._stage = stage
            known_length = _KNOWN_LENGTH if shutil.get_terminal_size().columns >= 60 else _NARROW
            self._bar = tqdm(
                desc=stage,
                initial=rows,
                total=total,
                unit="",
                unit_scale=True,
                bar_format=known_length if share else _UNKNOWN_LENGTH,
                dynamic_ncols=True,
                leave=False,
            )
        self._bar.total = total
        self._bar.update(rows - self._bar.n)
