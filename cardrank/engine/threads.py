"""A thread pool that gives results in order. numpy and Arrow release the GIL while they work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from math import ceil
from pathlib import Path
from threading import Event
from typing import Protocol, TypeVar

import numpy as np

from cardrank.errors import UsageError
from cardrank.stopping import stop_when

T = TypeVar("T")
R = TypeVar("R")
_MOST_DEFAULT_THREADS = 8  # Each holds blocks in memory, and the GIL limits the gain.


class Workers(Protocol):
    """Something that maps work over items and gives the results in order: threads, or a cluster."""

    count: int
    """How many items it can work on at once."""

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]: ...


def with_prefetch(submit: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Yield `submit(item)` for each item, while keeping `ahead` more of them submitted."""
    pending: deque[R] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > ahead:
                yield pending.popleft()
    except Exception:
        yield from pending  # A fault in an earlier block is reported before a failure to read on.
        raise
    while pending:
        yield pending.popleft()


class Threads:
    """A pool whose `map` is lazy, so that memory stays fixed however long the input is."""

    def __init__(self, count: int | None = None) -> None:
        self.count = thread_count(count)
        self._pool: ThreadPoolExecutor | None = None
        if self.count > 1:
            self._is_over = Event()  # Long tasks watch this, and give up once the pool is closed.
            self._pool = ThreadPoolExecutor(
                self.count, initializer=stop_when, initargs=(self._is_over,)
            )
        warm_heap()

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._is_over.set()
            self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        work = partial(_with_warm_heap, work)
        if not self._pool:
            return map(work, items)
        futures = with_prefetch(partial(self._pool.submit, work), items, self.count + 1)
        return map(Future.result, futures)


def thread_count(asked: int | None) -> int:
    """The number of threads asked for or, by default, one for each usable core up to a limit."""
    if asked is not None:
        if asked < 1:
            raise UsageError("threads must be 1 or more")
        return asked
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = cpu_quota() or _MOST_DEFAULT_THREADS
    return min(cores or 1, quota, _MOST_DEFAULT_THREADS)


def cpu_quota(root: Path = Path("/sys/fs/cgroup")) -> int | None:
    """The cores that a container may keep busy, or None if its control group sets no limit."""
    version_2_files = ["cpu.max"]
    version_1_files = ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]
    for names in (version_2_files, version_1_files):
        with suppress(OSError, ValueError):  # For no limit, version 2 says "max" and version 1, -1.
            text = " ".join((root / name).read_text() for name in names)
            quota, period = map(int, text.split())
            return ceil(quota / period) if quota > 0 else None
    return None


def _with_warm_heap(work: Callable[[T], R], item: T) -> R:
    warm_heap()
    return work(item)


def warm_heap() -> None:
    """Make the allocator reuse memory, as page faults on fresh memory cost more than the work.

    It allocates and frees two large arrays, untouched. With glibc, the first raises the size up to
    which freed memory is kept for reuse, and must be under 32 MiB to do so. The second then comes
    from this thread's heap, where numpy asks for huge pages. Other allocators are not harmed.
    """
    np.empty(30 << 20, np.uint8)
    np.empty(16 << 20, np.uint8)
