"""`--plot` for the commands that read no files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cardrank.api.file_runs import require_plottable
from cardrank.errors import naming
from cardrank.storage import Locator
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import Staging

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@contextmanager
def staged_picture(name: str | None, force: bool) -> Iterator[Callable[["Figure"], None] | None]:
    """Check the name before any work is done, and give the function that saves a figure to it."""
    if name is None:
        yield None
        return
    location = Locator()(name)
    require_plottable(location)
    with exiting_on_termination(), Staging(force=force) as staging:
        draft = staging.output(location, "plot")

        def save(figure: "Figure") -> None:
            with naming(location), draft.open() as file:
                figure.savefig(file, format=location.suffix[1:])

        yield save
