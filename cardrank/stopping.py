"""Cooperative cancellation: long work on a thread checks now and then whether it should stop."""

import threading
from concurrent.futures import CancelledError

_this_thread = threading.local()


def stop_when(event: threading.Event) -> None:
    """Make `stop_if_asked` raise on the calling thread, once `event` is set."""
    _this_thread.event = event


def stop_if_asked() -> None:
    """Raise `CancelledError` if this thread has a stop event, and it is set."""
    event = getattr(_this_thread, "event", None)
    if event is not None and event.is_set():
        raise CancelledError
