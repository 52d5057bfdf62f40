"""Long work on a thread looks up now and then, to see whether anyone still wants it."""

import threading
from concurrent.futures import CancelledError

_this_thread = threading.local()


def stop_when(event: threading.Event) -> None:
    _this_thread.event = event


def stop_if_asked() -> None:
    if (event := getattr(_this_thread, "event", None)) and event.is_set():
        raise CancelledError
