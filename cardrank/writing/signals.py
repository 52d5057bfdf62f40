"""Handles Ctrl-C and other signals to stop, so that a job always gets to clean up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def exiting_on_termination() -> Iterator[None]:
    """Turn signals that would kill the process outright into SystemExit, so that it cleans up."""

    def leave(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    fatal = [number for number in _signals() if signal.getsignal(number) == signal.SIG_DFL]
    with _handling(fatal, leave):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ignore signals while outputs are renamed or removed, as the job is ending anyway."""
    # `getsignal` gives None for a handler that was set outside Python, which we could not restore.
    numbers = [number for number in _signals() if signal.getsignal(number) is not None]
    with _handling(numbers, signal.SIG_IGN):
        yield


@contextmanager
def starting_processes() -> Iterator[None]:
    """Delay signals while worker processes start, since they cannot be stopped until they have.

    The workers inherit the blocking of Ctrl-C, so that only this process reports it.
    """
    received: list[int] = []
    numbers = [number for number in _signals() if callable(signal.getsignal(number))]
    with _handling(numbers, lambda number, _: received.append(number)), ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()  # Starting it later would lift the block.
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        yield
    for number in received:
        signal.raise_signal(number)


def _signals() -> list[int]:
    """This platform's signals to stop. Only the main thread may handle them, so others get none."""
    if threading.current_thread() is not threading.main_thread():
        return []
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


@contextmanager
def _handling(numbers: list[int], handler: "signal._HANDLER") -> Iterator[None]:
    previous = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)
