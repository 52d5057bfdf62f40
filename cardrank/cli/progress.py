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
        self._shown_from = time.monotonic() + DELAY
        self._bar: Any = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, stage: str, rows: int, share: float | None) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None or self._bar.desc != stage:
            from tqdm import tqdm

            self.__exit__()
            known_length = _KNOWN_LENGTH if shutil.get_terminal_size().columns >= 60 else _NARROW
            self._bar = tqdm(
                desc=stage,
                total=1 if share else None,
                unit="",
                unit_scale=True,
                bar_format=known_length if share else _UNKNOWN_LENGTH,
                dynamic_ncols=True,
                leave=False,
                delay=max(self._shown_from - time.monotonic(), 1e-6),
            )
        self._bar.total = max(rows, round(rows / share)) if share else None
        self._bar.update(rows - self._bar.n)
