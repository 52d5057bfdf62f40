"""The command line: arguments, summary, progress, plot and exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TextIO

from cardrank.cli.flags import WrongArguments, as_flag
from cardrank.errors import BadRow, HandError, InputError, UsageError, printable, worded
from cardrank.writing.descriptors import WholeWrites


class _Failure(NamedTuple):
    status: int
    message: str
    bad_rows: Sequence[BadRow] = ()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    outputs: list[str | None] = []
    try:
        # From deep among our own imports, numpy's would take 10 ms longer: CPython 3.11 maps and
        # unmaps a chunk of its stack each time that a call crosses into it.
        import numpy  # noqa: F401

        from cardrank.cli.arguments import parser

        options = parser(words[0] if words else None).parse_args(words)
        options.words = words
        outputs = [getattr(options, name, None) for name in ("output", "rejects")]
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough, as in `| head`. Python would complain on its final flush.
        _flush_or_discard_output()
    except BaseException as error:
        if not (failure := _as_failure(error)):
            raise
        _flush_or_discard_output()
        for line in [] if isinstance(error, WrongArguments) else failure.message.split("\n"):
            print(f"cardrank: {line}", file=sys.stderr)
        if "--json" in words:
            _print_as_json(failure, sys.stderr if "-" in outputs else sys.stdout)
        return failure.status
    return 0


def _as_failure(error: BaseException) -> _Failure | None:
    """What to tell the user of an exception. None if it is a defect, or asks only to exit."""
    match error:
        case WrongArguments():
            return _Failure(2, error.message)
        case UsageError():
            return _Failure(2, printable(worded(error.message, as_flag)))
        case HandError():
            return _Failure(1, worded(error.message, as_flag), error.bad_rows)
        case InputError():
            return _Failure(1, printable(worded(error.message, as_flag)))
        case OSError():
            about = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
            return _Failure(1, printable(str(about or error)))
        case MemoryError():
            return _Failure(1, "out of memory: try a smaller --memory or fewer --threads")
        case KeyboardInterrupt():
            return _Failure(130, "interrupted")
    if type(error).__module__.startswith("pyarrow"):
        return _Failure(1, printable(f"Arrow cannot carry one of the other columns: {error}"))
    return None


def _print_as_json(failure: _Failure, stream: TextIO) -> None:
    import json

    about = {"error": failure.message, "bad_rows": [bad._asdict() for bad in failure.bad_rows]}
    with suppress(OSError):  # The failure may be that this very stream cannot be written to.
        print(json.dumps(about), file=stream, flush=True)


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


def _flush_or_discard_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
