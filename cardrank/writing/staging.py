"""Outputs are written under temporary names, and take their own only when the job is done."""

import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from cardrank.errors import UsageError
from cardrank.writing.signals import uninterrupted

PART_NAME = "part-{:06}.parquet"
_IS_PART = re.compile(r"part-\d+\.parquet|\.DS_Store|Thumbs\.db|desktop\.ini")
_current: ContextVar["Staging | None"] = ContextVar("staging", default=None)


class Staging:
    """Leaving the context renames every output into place or, after an error, removes them.

    Inside another Staging, it leaves its outputs to that one, so that all appear or none does.
    """

    def __init__(self, inputs: Iterable[Path | None] = ()) -> None:
        """None among the inputs stands for standard input."""
        self._inputs = list(inputs)
        self._outer = _current.get()
        self._moves: dict[Path, Path] = self._outer._moves if self._outer else {}
        self._litter: list[Path] = self._outer._litter if self._outer else []

    def __enter__(self) -> "Staging":
        _current.set(self)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        _current.set(self._outer)
        if self._outer:
            return
        with uninterrupted():
            try:
                # The main result was staged last. If it cannot be replaced, nothing else is.
                for target, staged in reversed(self._moves.items()) if error is None else ():
                    with _naming(target):
                        self._replace(target, staged)
            finally:
                for path in self._litter:
                    _remove(path)

    def output(self, name: str | os.PathLike[str], folder: bool = False) -> Path:
        """Make the empty file or folder that will become `name`."""
        with suppress(FileNotFoundError):
            status = Path(name).stat()
            is_device = not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))
            if is_device or os.fspath(name).startswith(("/dev/std", "/dev/fd/")):
                return Path(name)  # A stream cannot be replaced, only added to.
        target = Path(name).resolve()
        self._require_replaceable(target, name)
        self._moves[target] = staged = self.scratch(name, folder)
        return staged

    def scratch(
        self, beside: str | os.PathLike[str], folder: bool = True, private: bool = False
    ) -> Path:
        """Make a hidden file or folder that is removed at the end."""
        path = self._hidden_name(Path(beside).resolve())
        with _naming(beside):
            if folder:
                path.mkdir(0o700 if private else 0o777)
            else:
                path.touch(exist_ok=False)
        return path

    def _hidden_name(self, beside: Path) -> Path:
        self._litter.append(beside.with_name(f".{beside.name[:40]}.{os.urandom(6).hex()}.tmp"))
        return self._litter[-1]

    def _require_replaceable(self, target: Path, name: str | os.PathLike[str]) -> None:
        if target in self._moves:
            raise UsageError(f"{name} is given for two outputs")
        if any(_overlaps(target, path) for path in self._inputs):
            raise UsageError(f"{name} is an input, and cardrank never overwrites one")
        if target.is_dir() and not (
            target.suffix.lower() == ".parquet"
            and all(_IS_PART.fullmatch(part.name) for part in target.iterdir())
        ):
            raise UsageError(f"{name} is a folder, and not one that holds only an earlier result")

    def _replace(self, target: Path, staged: Path) -> None:
        if target.exists() and target.is_dir() == staged.is_dir():
            staged.chmod(stat.S_IMODE(target.stat().st_mode))
        if not (target.exists() and (target.is_dir() or staged.is_dir())):
            staged.replace(target)
            return
        previous = target.rename(self._hidden_name(target))  # No rename can replace a folder.
        try:
            staged.rename(target)
        except OSError:
            previous.rename(target)
            raise


@contextmanager
def _naming(name: str | os.PathLike[str]) -> Iterator[None]:
    """An error speaks of the user's file, not of its hidden stand-in."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(name)) from None


def _overlaps(target: Path, source: Path | None) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        if source is None:
            return os.path.samestat(target.stat(), os.fstat(sys.stdin.fileno()))
        return target in source.resolve().parents or target.samefile(source)
    return False


def _remove(path: Path) -> None:
    if path.is_dir():
        with suppress(OSError):  # Once it has moved, a straggling worker can add nothing to it.
            path = path.rename(path.with_suffix(".old"))
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
