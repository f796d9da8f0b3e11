"""Runs a job whose work is not known in advance: the rows of one **round** decide the units of the next.

A unit is a block, and blocks are numbered on through the rounds. A round is a pure function of the rows before it, so
the numbering does not depend on the workers, and a run resumes by replaying its stored rounds. Each block keeps its
input, so `verify` recomputes it alone. The run's derived tables are written last, and mark it as finished.
"""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Generic, NamedTuple

import pyarrow as pa

from ..display.amounts import format_percent
from ..display.progress import Progress, show_progress
from ..errors import InputError
from ..job.base import Job, RunTable, Totals
from ..job.mixins import costs_of
from ..job.result import AnyResult
from ..options import Selection, Settings
from ..store import blockfile
from ..store.manifest import Damaged
from ..store.opening import prepare_run
from ..store.store import Store
from ..store.survey import Problem
from .dispatch import Backlog, Collector, Dispatcher
from .executors import Executor, start_executor
from .inputs import Inputs, pack, unpack
from .run import check_cluster_has_out, check_complete, check_none_abandoned, unit_pieces

_STALE = "it does not follow from the earlier rounds"  # it followed from a wrong block, which has been repaired since
log = logging.getLogger("magicseeds")


class Frontier(ABC, Generic[AnyResult]):
    """The client's state of a search: what has been found, and what is left to do."""

    @abstractmethod
    def absorb(self, rows: pa.Table) -> None:
        """Takes in the rows of a whole round, in the order of its units."""

    @abstractmethod
    def next_round(self) -> list[pa.Table]:
        """Returns the input of each unit of the next round. There are none once the search is over."""

    @abstractmethod
    def is_over(self) -> bool:
        """Returns whether it has absorbed the last round."""

    @abstractmethod
    def found(self) -> int:
        """Returns the number that the progress line shows."""

    def fraction_done(self, of_round: float = 0) -> float | None:
        """Returns how much of the search is done with this fraction of the next round, if that can be known."""
        return None

    def note(self) -> str:
        """Returns any text for the end of the progress line."""
        return ""

    @abstractmethod
    def tables(self) -> dict[str, pa.Table]:
        """Returns the derived tables, by their names in the registry."""

    @abstractmethod
    def result(self, finished: bool) -> AnyResult: ...


@dataclass(frozen=True)
class JobInRounds(Job[AnyResult]):
    """A job with a growing plan. The first round works on the user's input."""

    keeps_source = True

    @abstractmethod
    def new_frontier(self) -> Frontier[AnyResult]: ...

    @abstractmethod
    def replay(self, rows: Iterable[pa.Table]) -> Frontier[AnyResult]:
        """Returns the frontier after some stored rows, up to their first gap."""

    def has_unit(self, unit: int) -> bool:
        return True

    def derive(self, rows: Iterable[pa.Table]) -> dict[str, pa.Table]:
        """Returns the derived tables that follow from all of a run's rows, or none if the rows are not a whole run."""
        frontier = self.replay(rows)
        return frontier.tables() if frontier.is_over() else {}

    def summarise(self, totals: Totals) -> AnyResult:
        return self.replay(totals.table.pieces()).result(totals.complete)


class _Round(NamedTuple):
    blocks: range
    packed: Callable[[int], bytes]  # as `Inputs.packed`


def _round_from(first: int, inputs: Sequence[pa.Table]) -> _Round:
    return _Round(range(first, first + len(inputs)), lambda block: pack(inputs[block - first]))


class _RoundProgress(Progress):
    """Shows a round's progress as part of the whole search's or, if that cannot be known, in its title."""

    def __init__(self, whole: Progress, title: str, frontier: Frontier) -> None:
        super().__init__(title, "", 0)
        self._whole, self._found, self._frontier = whole, frontier.found(), frontier
        whole.note = frontier.note()
        self.update(0, 0)

    def update(self, fraction: float | None, found: int) -> None:
        done = self._frontier.fraction_done(fraction or 0)
        self._whole.title = f"{self.title} at {format_percent(fraction or 0)}" if done is None else self.title
        self._whole.update(done, self._found)


class _Runner:
    """Runs rounds on one executor, which starts only when a round has work left. It stores nothing."""

    def __init__(self, job: JobInRounds, settings: Settings, stack: ExitStack) -> None:
        self._job, self._settings, self._stack = job, settings, stack

    @cached_property
    def _executor(self) -> Executor:
        self._job.warm_up()
        seconds = None if self._settings.out is None else costs_of(self._job).rough_seconds()
        return self._stack.enter_context(start_executor(self._settings, seconds))

    def rows_of(self, work: _Round, progress: Progress) -> Iterator[pa.Table]:
        calls = (partial(unit_pieces, self._job, unit, work.packed(unit)) for unit in work.blocks)
        with closing(self._executor.stream(calls)) as pieces:
            for piece in pieces:
                if isinstance(piece, pa.Table):
                    yield piece
                elif isinstance(piece, float):
                    progress.update((piece - work.blocks.start) / len(work.blocks), 0)

    def finish(self, frontier: Frontier, blocks: int) -> None:
        """Ends the run. `blocks` is its total number of blocks."""


class _StoringRunner(_Runner):
    def __init__(self, job: JobInRounds, settings: Settings, stack: ExitStack, store: Store) -> None:
        super().__init__(job, settings, stack)
        self._store, self._started = store, time.time()
        self._survey = store.survey(footers_only=True)  # the replay reads and checks each block
        store.handle_problems(self._survey)
        self._tables_are_current = self._survey.is_complete()
        if self._survey.finished and not self._tables_are_current:
            log.info("Resuming %s.", settings.out)
        store.begin()

    def _drop(self, block: int, cause: str) -> None:
        self._store.quarantine_problem(Problem(self._store.file_of(block), cause))
        self._survey.finished.remove(block)
        self._tables_are_current = False

    def _stored_rows(self, work: _Round, progress: Progress) -> dict[int, list[pa.Table]]:
        """Returns the rows of a round's stored blocks. It quarantines those that are damaged or stale."""
        stored = {}
        for block in sorted(self._survey.finished.intersection(work.blocks)):
            try:
                content = self._store.read_block(block)
                if list(unpack(blockfile.read_source(content))) != list(unpack(work.packed(block))):
                    raise Damaged(_STALE)
            except Damaged as damage:
                self._drop(block, str(damage))
            else:
                stored[block] = list(blockfile.read_pieces(content))
                progress.update(len(stored) / len(work.blocks), 0)
        return stored

    def rows_of(self, work: _Round, progress: Progress) -> Iterator[pa.Table]:
        stored = self._stored_rows(work, progress)
        settings = copy(self._settings)
        settings.selection = Selection("a round", tuple(work.blocks))
        backlog = Backlog(self._survey, settings, has_input=True)
        if backlog.done < backlog.size:
            self._tables_are_current = False
            collector = Collector(self._store, self._survey)
            Dispatcher(self._executor, backlog, collector, work, self._started).run(progress)
            check_none_abandoned(self._job, backlog)
        for block in work.blocks:
            yield from stored.pop(block) if block in stored else self._store.read_rows([block])

    def finish(self, frontier: Frontier, blocks: int) -> None:
        for block in sorted(self._survey.finished.difference(range(blocks))):
            self._drop(block, _STALE)
        if not self._tables_are_current:
            for name, rows in frontier.tables().items():
                self._store.put_derived(name, rows, blocks - 1)
        survey = self._survey if self._tables_are_current else self._store.survey()
        self._store.clean_staging(survey)
        check_complete(survey, self._store.location)


def check_settings(settings: Settings) -> None:
    """Refuses the options that a job in rounds cannot take."""
    if settings.parts > 1:
        raise InputError("this job cannot take `part`: each of its rounds needs the whole of the one before")
    check_cluster_has_out(settings)


def run_rounds(job: JobInRounds[AnyResult], settings: Settings, inputs: Inputs, first_units: int) -> AnyResult:
    """Runs a job to its last round, into the folder `settings.out` if there is one."""
    check_settings(settings)
    store = None if settings.out is None else prepare_run(settings.out, job)
    frontier, work, number = job.new_frontier(), _Round(range(first_units), inputs.packed), 0
    with ExitStack() as stack, show_progress(job.tag, job.rate_of, shown=settings.progress) as progress:
        runner = _StoringRunner(job, settings, stack, store) if store else _Runner(job, settings, stack)
        while work.blocks:
            number += 1
            pieces = runner.rows_of(work, _RoundProgress(progress, f"{job.tag}, round {number}", frontier))
            frontier.absorb(pa.concat_tables([job.schema().empty_table(), *pieces]))
            work = _round_from(work.blocks.stop, frontier.next_round())
        runner.finish(frontier, work.blocks.stop)
        return frontier.result(finished=True)._with_table(RunTable(job, 0, folder=store.location if store else None))
