"""Runs a job on hand histories: replays them all, and then gives their seats to the engine."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, NamedTuple, cast

from cardrank.columnar.blocks import Block
from cardrank.engine.driver import Scan
from cardrank.engine.executor import Executor
from cardrank.engine.file_jobs import FileRun, Plot, Progress, RunOptions
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.stages import Stage
from cardrank.engine.store import Budget
from cardrank.engine.threads import Workers
from cardrank.errors import HandError, option, worded_notes
from cardrank.histories.columns import name_in_histories
from cardrank.histories.deals import on_played_deals
from cardrank.histories.players import FIELDS, each_seat_once
from cardrank.histories.reader import About, Wanted
from cardrank.histories.replayed import Packed, ReplayedHands, replay_files
from cardrank.histories.selection import OF_OTHER_GAME, at_showdown, selected
from cardrank.operations.summaries import Summary
from cardrank.reading.files.sources import Source
from cardrank.reading.listing.inputs import Input
from cardrank.reading.pending import sharing_blocks
from cardrank.storage.locations import Location

_MOST_MEMORY = 200_000_000  # Replay is slow, so spilling early adds little to a job's time.


class Question(NamedTuple):
    """What is asked of some histories."""

    job_for: Callable[[str | None], Job]
    """Makes the job. It is given the game of the hands, if the job is to take that."""
    game: str | None
    """The game that the user named, if any."""
    is_about_money: bool
    """Whether this is `players`. Any other question is about the deals that reach a showdown."""
    stops_at_bad_rows: bool
    budget: Budget


class Prepared(NamedTuple):
    """A job on replayed hands, which is ready for the engine."""

    job: Job
    hands: ReplayedHands
    select: Callable[[Block], Block]

    def read(self, executor: Executor, stage: Stage) -> Iterator[Ledger]:
        """Give the seats to the engine. It is an error if all were of other games."""
        rows, notes = 0, Counter[str]()
        for ledger in executor.process_blocks(self.hands.blocks(self.select), stage):
            rows += ledger.rows
            notes.update(ledger.notes)
            yield ledger
        if not rows and any(note.startswith(OF_OTHER_GAME) for note in notes):
            reasons = worded_notes(notes, self.job.wording)
            raise HandError("\n".join(["nothing was scored", *reasons]))


def run_on_histories(question: Question, found: Input, options: RunOptions) -> Summary:
    """Run a job with its outputs, on threads or on a cluster."""
    budget = question.budget._replace(memory=min(question.budget.memory, _MOST_MEMORY))
    header = [field.name for field in FIELDS[:4]] if question.is_about_money else []
    draws_net = bool(question.is_about_money and options.plot)
    if options.plot and draws_net:
        options = options._replace(plot=_net_plot(options.plot.location))
    with FileRun(found, options, budget, header) as run:
        cluster = None if options.scheduler is None else run.executor.workers
        with replayed(question, found.sources, cluster, run.progress) as prepared:
            job = prepared.job
            job = job._replace(budget=budget, keeps_rows=job.keeps_rows or draws_net)
            return run.execute(job, partial(prepared.read, run.executor))


@contextmanager
def replayed(
    question: Question,
    sources: Sequence[Source],
    cluster: Workers | None = None,
    progress: Progress = lambda *_: None,
) -> Iterator[Prepared]:
    """Replay all the hands, find their copies and their game, and make the job."""
    game = question.game and name_in_histories(question.game)
    wanted = Wanted(game, question.is_about_money, question.budget.block_bytes)
    total_bytes = 0 if any(each.is_pipe for each in sources) else sum(each.size for each in sources)
    with closing(ReplayedHands()) as hands:
        count = size = 0
        will_stop = False
        for packed, about in _replay(sources, wanted, cluster):
            hands.add(packed, about)
            count, size = count + len(about.games), size + about.size
            progress("replaying", count, size / total_bytes if total_bytes else None)
            if will_stop := question.stops_at_bad_rows and about.has_bad_hand:
                break  # The engine will stop at that hand, so the rest need not be replayed.
        hands.find_copies()
        if not (game or question.is_about_money):
            game = _game_of(hands.hands_by_game(), must_be_one=not will_stop)
        yield _prepared(question, hands, game)


def _replay(
    sources: Sequence[Source], wanted: Wanted, cluster: Workers | None
) -> Iterator[tuple[Packed, About]]:
    """A replay is plain Python, so threads would only slow it down. A cluster shares the files."""
    if not cluster:
        return replay_files(sources, wanted)
    groups = sharing_blocks(sources, wanted.block_bytes)
    return chain.from_iterable(cluster.map(partial(_replay_all, wanted=wanted), groups))


def _replay_all(sources: Sequence[Source], wanted: Wanted) -> list[tuple[Packed, About]]:
    return list(replay_files(sources, wanted))


def _game_of(hands_by_game: Counter[str], must_be_one: bool) -> str | None:
    """The commonest game of the hands, or None if there are no hands."""
    counts = hands_by_game.most_common()
    if must_be_one and len(counts) > 1:
        listed = ", ".join(f"{count:,} of {game}" for game, count in counts)
        raise HandError(
            f"the input has hands of several games: {listed}. "
            f"Say which to read, as with {option('game', counts[0][0])}"
        )
    return counts[0][0] if counts else None


def _prepared(question: Question, hands: ReplayedHands, game: str | None) -> Prepared:
    job = question.job_for(None if question.game else game)
    if question.is_about_money or job.keeps_others or job.column_options.all_key_names:
        for about in hands.about:
            if about.invalid_name:
                raise HandError(about.invalid_name)
    choose_rows: Callable[[Block], Block] = each_seat_once
    if not question.is_about_money:
        job = job._replace(operation=on_played_deals(job.operation))
        choose_rows = partial(at_showdown, keeps_others=job.keeps_others)
    select = partial(selected, game=game, request=job.request, choose_rows=choose_rows)
    return Prepared(job, hands, select)


def _net_plot(location: Location) -> Plot:
    """The picture of a player's running net, which is drawn from the rows and not the summary."""
    from cardrank.histories.net_plot import draw_net

    def draw(summary: Summary, scan: Scan, file: BinaryIO) -> None:
        draw_net(cast(Any, summary).featured, scan, file, location.suffix[1:])

    return Plot(location, draw)
