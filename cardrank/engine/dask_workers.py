"""Dask as a pool of workers, with the checks that turn its silent waits into errors."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import dask.config
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.comm import CommClosedError

from cardrank.engine.threads import thread_count, with_prefetch
from cardrank.errors import UsageError
from cardrank.storage.locations import Location, WorkFolder, current_statuses
from cardrank.version import VERSION
from cardrank.writing.signals import starting_processes

T = TypeVar("T")
R = TypeVar("R")
ADAPTIVE_TIMEOUT = 600
"""Seconds to wait for a worker on a cluster that starts them on demand."""
TIMEOUT = 5
"""Seconds to wait for a scheduler, or for a worker when there is none."""


class DaskWorkers:
    """The workers of a Dask cluster, with a lazy `map` that gives its results in order."""

    def __init__(self, client: Client) -> None:
        self._client: Any = client
        self._unfinished: set[Future] = set()
        cluster = getattr(client, "cluster", None)
        self._is_adaptive = getattr(cluster, "_adaptive", None) is not None
        # An adaptive cluster starts workers only once there is a task, so it is given an idle one.
        # The future is kept, or Dask would forget the task.
        self._wake_up_task = self._client.submit(int, key=_new_task_key())
        self.count = self._require_workers()
        self._require_same_version()

    def _require_same_version(self) -> None:
        """Check that the workers and the scheduler have this program's version of cardrank."""

        # Dask pickles a nested function by value, so this one runs where cardrank is missing.
        def installed() -> str:
            try:
                return str(__import__("cardrank").__version__)
            except ImportError:
                return "no version"

        versions = dict(self._client.run(installed))
        versions["the scheduler"] = self._client.run_on_scheduler(installed)
        for where, version in versions.items():
            if version != VERSION:
                raise OSError(f"{where} has {version} of cardrank, and this program has {VERSION}")

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        def submit(item: T) -> Future:
            # In a partial, Dask does not search the arguments for futures and keys.
            task = partial(_on_worker, VERSION, work, item)
            future: Future = self._client.submit(task, key=_new_task_key())
            self._unfinished.add(future)
            return future

        return map(self._result, with_prefetch(submit, items, 2 * self.count))

    def require_visible(self, sizes: dict[Location, int], folder: WorkFolder | None) -> None:
        """Check that every worker sees these files, each at its size, and the shared folder."""
        for worker, path in self._client.run(partial(_first_unseen, sizes, folder)).items():
            if path:
                raise OSError(f"worker {worker} cannot see {path}: use a path that all share")

    def settle(self) -> None:
        """Give running tasks a moment to end, as Dask cannot stop them: they may yet write."""
        deadline = time.monotonic() + TIMEOUT
        while time.monotonic() < deadline and not all(task.done() for task in self._unfinished):
            time.sleep(0.05)
        self._unfinished.clear()

    def _result(self, future: Future) -> Any:
        """Wait for a task's result, checking every second that there are workers to run it."""
        while True:
            try:
                result = future.result(timeout=1)
            except TimeoutError:
                if future.status == "error":  # The task itself raised the TimeoutError.
                    raise future.exception() from None
                self._require_workers()
            except (KilledWorker, CancelledError, CommClosedError) as error:
                self._require_workers()
                one_line = " ".join(str(error).split())
                raise OSError(f"the cluster gave up on a task: {one_line}") from None
            else:
                self._unfinished.discard(future)
                return result

    def _require_workers(self) -> int:
        """Wait until the cluster has a worker, and return its number of worker threads."""
        deadline = time.monotonic() + (ADAPTIVE_TIMEOUT if self._is_adaptive else TIMEOUT)
        while True:
            threads = 0
            problem = "the scheduler is gone"
            with suppress(OSError):  # This includes TimeoutError.
                if self._client.status == "running":
                    threads_by_worker = self._client.sync(
                        self._client.scheduler.ncores, callback_timeout=3 * TIMEOUT
                    )
                    threads = sum(threads_by_worker.values())
                    problem = "the scheduler has no workers"
            if threads:
                return threads
            if time.monotonic() > deadline:
                self._unfinished.clear()
                raise OSError(problem)
            time.sleep(0.1)


def _new_task_key() -> str:
    """A random key, so that Dask neither hashes a task's arguments nor reuses an old result."""
    return f"cardrank-{os.urandom(12).hex()}"


def _on_worker(version: str, work: Callable[[T], R], item: T) -> R:
    """Do one task on a worker. `version` is that of the program that sent it."""
    if version != VERSION:  # This worker joined after the others were checked.
        raise OSError(f"a worker has {VERSION} of cardrank, and this program has {version}")
    return work(item)


def _first_unseen(sizes: dict[Location, int], folder: WorkFolder | None) -> str | None:
    """The first file that this machine lacks or has at another size, or else a missing folder."""
    for location, status in current_statuses(sizes).items():
        if not status or status.size != sizes[location]:
            return location.path
    return str(folder) if folder and not folder.exists() else None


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
    """A client for an address, or for a new `local` cluster. `stack` undoes what is set up here."""
    timeouts = {"distributed.comm.timeouts.connect": f"{TIMEOUT}s"}
    stack.enter_context(dask.config.set(timeouts))
    for name in ("distributed", "distributed.client", "asyncio", "tornado.application"):
        # What goes wrong is reported once, as an error, and not also as a page of tracebacks.
        logger = logging.getLogger(name)
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
    if address == "local":
        return Client(_local_cluster(local_workers, stack), set_as_default=False)
    if ":" not in address:
        raise UsageError(f"a scheduler is local or tcp://HOST:PORT, not {address!r}")
    try:
        return Client(address, timeout=TIMEOUT, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"{address!r} is not a scheduler's address: {error}") from None
    except (OSError, RuntimeError):
        raise OSError(f"no Dask scheduler answers at {address}") from None


def _local_cluster(workers: int | None, stack: ExitStack) -> LocalCluster:
    """Start worker processes on this machine, with one thread each. `stack` stops them."""
    from tempfile import TemporaryDirectory

    scratch = stack.enter_context(TemporaryDirectory(prefix="cardrank-"))
    stack.enter_context(dask.config.set(temporary_directory=scratch))
    # By default the nanny has glibc return freed memory at once, which slows array work.
    stack.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ": {}}))
    with starting_processes():
        cluster = LocalCluster(
            n_workers=thread_count(workers),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address=None,
            silence_logs=logging.CRITICAL,
        )
        stack.enter_context(cluster)
    return cluster
