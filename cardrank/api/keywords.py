"""The keyword arguments that the public functions share. Each is also a flag."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypedDict, TypeVar

from cardrank.engine.file_jobs import Progress
from cardrank.engine.job import Errors
from cardrank.errors import Wording
from cardrank.layout.requests import ColumnNames, ColumnOptions, Notation, Renaming, Words
from cardrank.operations.hand_columns import Street
from cardrank.storage.locations import PathLike

if TYPE_CHECKING:
    from distributed import Client

P = ParamSpec("P")
R = TypeVar("R")


class Caller(Protocol):
    """How a job was started, in Python or on the command line. Messages speak its language."""

    wording: Wording

    def with_changes(self, command: str, options: Mapping[str, Any]) -> str | None:
        """The same call, but of this command and with these options, if that is possible."""


class ColumnKeywords(TypedDict, total=False):
    """Where a table keeps its cards, and how it writes them."""

    hand: ColumnNames
    board: ColumnNames
    notation: Notation
    rename: Renaming
    faces: Words
    suits: Words


class HouseRules(TypedDict, total=False):
    """Changes to the rules of any game."""

    no_wheel: bool
    trips_beat_straight: bool
    decks: int | None


class FrameKeywords(ColumnKeywords, HouseRules, total=False):
    """What any function on a DataFrame takes."""


class FileKeywords(TypedDict, total=False):
    """Which files to read, how to reach them, and how to decode them."""

    exclude: str | Iterable[str] | None
    encoding: str | None
    storage_options: Mapping[str, Any] | None


class JobKeywords(FileKeywords, HouseRules, total=False):
    """What any job on files writes, and where it runs."""

    output: PathLike | None
    rejects: PathLike | None
    plot: PathLike | None
    force: bool
    errors: Errors
    max_rejects: int | str | None
    origin: bool
    threads: int | None
    memory: int | str
    scheduler: "str | Client | None"
    progress: Progress | None
    caller: Caller


class TableJobKeywords(JobKeywords, ColumnKeywords, total=False):
    sheet: str | Iterable[str] | None
    street: Street | None


class ReadKeywords(FileKeywords, FrameKeywords, total=False):
    sheet: str | Iterable[str] | None


def column_options(keywords: Mapping[str, Any], **more: Any) -> ColumnOptions:
    """The options about columns among some keywords, with `more` that one function has."""
    shared = {name: keywords[name] for name in ColumnKeywords.__annotations__ if name in keywords}
    return ColumnOptions.of(**shared, **more)


def accepted_keywords(function: Callable[..., Any]) -> set[str]:
    """The names of a function's parameters, with those that its `**keywords` may have."""
    code = function.__code__
    (shared,) = function.__annotations__["keywords"].__args__
    return {*code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], *shared.__annotations__}


def checking_keywords(function: Callable[P, R]) -> Callable[P, R]:
    """Make a function refuse a misspelt keyword, which its `**keywords` would take silently."""
    accepted = accepted_keywords(function)

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords.keys() - accepted:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*arguments, **keywords)

    return checked
