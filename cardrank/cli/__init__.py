"""The command line: arguments, summary, progress, plot and exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from cardrank.cli.flags import as_flag
from cardrank.errors import HandError, InputError, UsageError, printable, worded
from cardrank.writing.descriptors import WholeWrites


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        # From deep among our own imports, numpy's would take 10 ms longer: CPython 3.11 maps and
        # unmaps a chunk of its stack each time that a call crosses into it.
        import numpy  # noqa: F401

        from cardrank.cli.arguments import parser

        words = sys.argv[1:] if arguments is None else arguments
        options = parser(words[0] if words else None).parse_args(words)
        options.words = words
        options.run(options)
        sys.stdout.flush()
    except UsageError as error:
        return _fail(2, printable(worded(error.message, as_flag)))
    except HandError as error:
        return _fail(1, worded(error.message, as_flag))
    except InputError as error:
        return _fail(1, printable(worded(error.message, as_flag)))
    except BrokenPipeError:
        # The reader has seen enough, as in `| head`. Python would complain on its final flush.
        _flush_or_discard_output()
    except OSError as error:
        _flush_or_discard_output()
        about = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        return _fail(1, printable(str(about)))
    except MemoryError:
        return _fail(1, "out of memory: try a smaller --memory or fewer --threads")
    except KeyboardInterrupt:
        return _fail(130, "interrupted")
    except Exception as error:
        if not type(error).__module__.startswith("pyarrow"):
            raise
        return _fail(1, printable(f"Arrow cannot carry one of the other columns: {error}"))
    return 0


def run() -> None:
    """The program's entry point. It owns the process, and so may tune it for a short life."""
    statuses: list[int] = []
    atexit.register(_skip_teardown, statuses)  # Handlers run in reverse, so all others come first.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that idle.
    gc.set_threshold(200_000)  # Imports make many objects, and no garbage.
    sys.stdout, sys.stderr = _reopened(sys.stdout), _reopened(sys.stderr)
    statuses.append(main())
    _flush_or_discard_output()
    sys.exit(statuses[0])


def _skip_teardown(statuses: list[int]) -> None:
    """End a finished command before Python frees its modules, a thirtieth of a million-line job.

    A plain `os._exit` would also skip the handlers by which Dask and matplotlib remove their files.
    """
    if statuses:
        sys.stderr.flush()
        os._exit(statuses[0])


def _reopened(stream: TextIO | None) -> TextIO:
    """A standard stream that loses nothing, and can print any character. A closed one is None."""
    if stream is None:
        return io.StringIO()
    if sys.platform == "win32" and stream.isatty():
        return stream  # A console takes Unicode only through Python's own writer.
    file = WholeWrites(stream.fileno())
    return io.TextIOWrapper(file, stream.encoding, "backslashreplace", line_buffering=True)


def _fail(status: int, message: str) -> int:
    for line in message.split("\n"):
        print(f"cardrank: {line}", file=sys.stderr)
    return status


def _flush_or_discard_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
