"""Dask as a pool of workers, with the checks that turn its silent waits into errors."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import dask.config
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.comm import CommClosedError

from cardrank.engine.threads import ahead_of_use, thread_count
from cardrank.errors import UsageError
from cardrank.version import VERSION
from cardrank.writing.signals import starting_processes

T = TypeVar("T")
R = TypeVar("R")
ADAPTIVE_PATIENCE = 600
PATIENCE = 5
"""Seconds to wait for a scheduler, or for a worker when there is none."""


class DaskWorkers:
    def __init__(self, client: Client) -> None:
        self._client: Any = client
        self._unfinished: set[Future] = set()
        # An adaptive cluster starts workers only once there is a task, and may be slow about it.
        self._adapts = getattr(getattr(client, "cluster", None), "_adaptive", None) is not None
        self._summons = self._client.submit(int, key=f"cardrank-{os.urandom(12).hex()}")
        self.count = self._require_workers()

        def installed() -> str:  # Nested, so that it travels whole to where cardrank is missing.
            try:
                return str(__import__("cardrank").__version__)
            except ImportError:
                return "no version"

        found = self._client.run(installed) | {
            "the scheduler": self._client.run_on_scheduler(installed)
        }
        for where, version in found.items():
            if version != VERSION:
                raise OSError(f"{where} has {version} of cardrank, and this program has {VERSION}")

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        def submit(item: T) -> Future:
            # In a partial, Dask does not search the arguments for futures and keys.
            task = partial(_on_worker, VERSION, work, item)
            future: Future = self._client.submit(task, key=f"cardrank-{os.urandom(12).hex()}")
            self._unfinished.add(future)
            return future

        return map(self._result, ahead_of_use(submit, items, 2 * self.count))

    def require_visible(self, sizes: dict[Path, int | None]) -> None:
        """Check that every worker sees these files, with these sizes, and these folders (None)."""
        for worker, path in self._client.run(partial(_first_unseen, sizes)).items():
            if path:
                raise OSError(f"worker {worker} cannot see {path}: use a path that all share")

    def settle(self) -> None:
        """Give running tasks a moment to end, as Dask cannot stop them: they may yet write."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and not all(task.done() for task in self._unfinished):
            time.sleep(0.05)
        self._unfinished.clear()

    def _result(self, future: Future) -> Any:
        while True:
            try:
                result = future.result(timeout=1)
            except TimeoutError:
                if future.status == "error":  # It is the task's own, and not that of the wait.
                    raise future.exception() from None
                self._require_workers()
            except (KilledWorker, CancelledError, CommClosedError) as error:
                self._require_workers()
                raise OSError(
                    f"the cluster gave up on a task: {' '.join(str(error).split())}"
                ) from None
            else:
                self._unfinished.discard(future)
                return result

    def _require_workers(self) -> int:
        """The number of worker threads, once there is any."""
        deadline = time.monotonic() + (ADAPTIVE_PATIENCE if self._adapts else PATIENCE)
        while True:
            threads, problem = 0, "the scheduler is gone"
            with suppress(OSError):  # Among them, TimeoutError.
                if self._client.status == "running":
                    ask = self._client.scheduler.ncores
                    threads = sum(self._client.sync(ask, callback_timeout=3 * PATIENCE).values())
                    problem = "the scheduler has no workers"
            if threads:
                return threads
            if time.monotonic() > deadline:
                self._unfinished.clear()
                raise OSError(problem)
            time.sleep(0.1)


def _on_worker(version: str, work: Callable[[T], R], item: T) -> R:
    if version != VERSION:  # This worker joined after the others were checked.
        raise OSError(f"a worker has {VERSION} of cardrank, and this program has {version}")
    return work(item)


def _first_unseen(sizes: dict[Path, int | None]) -> Path | None:
    def is_seen(path: Path, size: int | None) -> bool:
        return path.is_dir() if size is None else path.is_file() and path.stat().st_size == size

    return next((path for path, size in sizes.items() if not is_seen(path, size)), None)


@contextmanager
def connected(scheduler: str | Client, local_workers: int | None) -> Iterator[DaskWorkers]:
    """Use a client as it is, or connect to an address, or start a `local` cluster."""
    with ExitStack() as stack:
        if isinstance(scheduler, str):
            scheduler = stack.enter_context(_own_client(scheduler, local_workers, stack))
        workers = DaskWorkers(scheduler)
        stack.callback(workers.settle)
        yield workers


def _own_client(address: str, local_workers: int | None, stack: ExitStack) -> Client:
    timeouts = {"distributed.comm.timeouts.connect": f"{PATIENCE}s"}
    stack.enter_context(dask.config.set(timeouts))
    for name in ("distributed", "distributed.client", "asyncio", "tornado.application"):
        # What goes wrong is reported once, as an error, and not also as a page of tracebacks.
        logger = logging.getLogger(name)
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
    if address == "local":
        from tempfile import TemporaryDirectory

        scratch = stack.enter_context(TemporaryDirectory(prefix="cardrank-"))
        stack.enter_context(dask.config.set(temporary_directory=scratch))
        # By default the nanny has glibc return freed memory at once, which slows array work.
        stack.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ": {}}))
        with starting_processes():
            cluster = LocalCluster(
                n_workers=thread_count(local_workers),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                worker_dashboard_address=None,
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        return Client(cluster, set_as_default=False)
    if ":" not in address:
        raise UsageError(f"a scheduler is local or tcp://HOST:PORT, not {address!r}")
    try:
        return Client(address, timeout=PATIENCE, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"{address!r} is not a scheduler's address: {error}") from None
    except (OSError, RuntimeError):
        raise OSError(f"no Dask scheduler answers at {address}") from None
