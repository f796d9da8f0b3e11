"""The client's main loop.

The `Dispatcher` takes units from the `Backlog`, submits them to the executor, and passes each outcome to a `Collector`,
which stores it.
"""

import time
from collections import Counter, deque
from collections.abc import Iterator
from itertools import accumulate, count, islice, takewhile

from ..display.progress import Progress
from ..options import Settings
from ..store.blockfile import Staged, UnitRows
from ..store.survey import Survey
from .executors import EndedTask, Executor
from .inputs import Inputs
from .sink import ResultSink
from .task import Outcome, Task, run_task, task_seconds

MAX_ATTEMPTS = 4  # for one unit; an attempt is one error, or as many lost workers as Dask allows
MAX_TASK_UNITS = 2000
FLUSH_SECONDS = 20  # the interval between flushes, and so the most finished work that a kill can lose


class Backlog:
    """The units that are still to run. It batches them into tasks, unless each needs its own input."""

    def __init__(self, survey: Survey, settings: Settings, has_input: bool = False) -> None:
        plan, job = survey.manifest.plan, survey.manifest.job
        selected = settings.selection.blocks if settings.selection else range(plan.blocks)
        own = selected[settings.part :: settings.parts]
        blocks = takewhile(job.has_unit, count()) if plan.limit else own
        self._unstarted: Iterator[int] = (
            unit
            for block in blocks
            if block not in survey.finished
            for unit in plan.units_of(block)
            if unit not in survey.begun.get(block, ())
        )
        self.size = sum(len(plan.units_of(block)) for block in own)  # 0 if only a limit ends the job
        self.done = sum(len(plan.units_of(block)) for block in own if block in survey.finished)
        self.done += sum(len(units) for block, units in survey.begun.items() if block in own)
        self.abandoned: dict[int, str] = {}
        self._requeued: deque[int] = deque()
        self._retries: deque[int] = deque()
        self._failures: Counter[int] = Counter()
        self._batch, self._max_batch = 1, 1 if has_input else MAX_TASK_UNITS

    def take(self, cores: int, allow_new: bool) -> list[int]:
        """Returns the units of the next task: retries first, and unstarted units only with `allow_new`.

        Tasks shrink towards the end, so that no core is left with a long one.
        """
        if self._retries:
            return [self._retries.popleft()]
        batch = max(1, min(self._batch, (self.size - self.done) // (4 * cores)))
        if self._requeued:
            return [self._requeued.popleft() for _ in range(min(batch, len(self._requeued)))]
        return list(islice(self._unstarted, batch if allow_new else 0))

    def finished(self, units: int, seconds: float, cores: int) -> None:
        """Records finished units, and adapts the batch size to how long they took."""
        self.done += units
        if units:
            fitting = int(task_seconds(cores) * units / max(seconds, 1e-6))
            self._batch = max(1, min(fitting, 4 * self._batch, self._max_batch))

    def requeue(self, units: list[int]) -> None:
        self._requeued.extend(units)

    def failed(self, units: list[int], cause: str) -> None:
        """Retries each unit in a task of its own, so that a bad unit cannot fail others."""
        for unit in units:
            self._failures[unit] += len(units) == 1
            if self._failures[unit] < MAX_ATTEMPTS:
                self._retries.append(unit)
            else:
                self.abandoned[unit] = cause


class Collector:
    """Publishes each block of a dataset as it arrives."""

    rows_wanted: int | None = None
    last_needed: int | None = None  # the last unit that a limit can need, once that is known

    def __init__(self, sink: ResultSink, survey: Survey) -> None:
        self.sink, self.survey = sink, survey

    def accept(self, outcome: Outcome) -> list[int]:
        """Stores or buffers a task's results, and returns the units that must run again."""
        for staged in outcome.staged:
            self.sink.publish(staged)
        return []

    def flush(self, force: bool) -> None:
        """Flushes buffered work: with `force` all of it, and otherwise what has waited long enough."""


class LimitCollector(Collector):
    """Publishes a dataset's blocks in order, up to a limit of rows."""

    rows_wanted: int

    def __init__(self, sink: ResultSink, survey: Survey, limit: int) -> None:
        super().__init__(sink, survey)
        self.rows_wanted, self._next = limit, 0
        self._waiting: dict[int, Staged] = {}
        self._rows_missing = limit - survey.tally["rows"]
        self._advance()

    def accept(self, outcome: Outcome) -> list[int]:
        self._waiting |= {staged.block: staged for staged in outcome.staged}
        self._rows_missing -= outcome.tally["rows"]
        if self._rows_missing <= 0 and self.last_needed is None:
            self.last_needed = max(self._waiting.keys() | self.survey.finished | {self._next})
        return self._advance()

    def _advance(self) -> list[int]:
        """Publishes the blocks that are next in order. Returns the block to run again, if one crosses the limit."""
        while self.rows_wanted:
            if self._next in self.survey.finished:
                self.rows_wanted -= self.survey.row_counts[self._next]
            elif (staged := self._waiting.pop(self._next, None)) is None:
                break
            elif staged.tally["rows"] > self.rows_wanted:
                return [self._next]  # it runs again, now that its exact number of rows is known
            else:
                self.sink.publish(staged)
                self.rows_wanted -= staged.tally["rows"]
            self._next += 1
        return []


class SumCollector(Collector):
    """Buffers the rows of a summed job, and stores a block when it is full or has waited long enough."""

    def __init__(self, sink: ResultSink, survey: Survey) -> None:
        super().__init__(sink, survey)
        self._buffered: dict[int, dict[int, UnitRows]] = {}
        self._stored = {block: len(units) for block, units in survey.begun.items()}
        self._last_flush = time.monotonic()

    def accept(self, outcome: Outcome) -> list[int]:
        assert outcome.rows is not None
        starts = accumulate(outcome.unit_rows, initial=0)
        for unit, start, size in zip(outcome.done, starts, outcome.unit_rows, strict=False):
            buffered = self._buffered.setdefault(self.sink.manifest.plan.block_of(unit), {})
            buffered[unit] = UnitRows(outcome.rows.slice(start, size), outcome.provenance)
        return []

    def flush(self, force: bool) -> None:
        if time.monotonic() - self._last_flush > FLUSH_SECONDS:
            force, self._last_flush = True, time.monotonic()
        for block, buffered in list(self._buffered.items()):
            units = self._stored.get(block, 0) + len(buffered)
            if force or units == len(self.sink.manifest.plan.units_of(block)):
                self.sink.extend(block, buffered)
                self._stored[block] = units
                del self._buffered[block]


def collector_for(sink: ResultSink, survey: Survey) -> Collector:
    if limit := sink.manifest.plan.limit:
        return LimitCollector(sink, survey, limit)
    return SumCollector(sink, survey) if sink.manifest.job.is_summed else Collector(sink, survey)


class Dispatcher:
    """Keeps the executor supplied with tasks until the backlog is empty or the limit is reached."""

    def __init__(
        self, executor: Executor, backlog: Backlog, collector: Collector, inputs: Inputs | None, started: float = 0
    ) -> None:
        """`started` is when the command began, if it has dispatched work before."""
        self._executor, self._backlog, self._collector, self._inputs = executor, backlog, collector, inputs
        self._manifest = collector.sink.manifest
        self._tally: Counter[str] = Counter()
        self._started = started or time.time()

    def fraction_done(self) -> float:
        if limit := self._manifest.plan.limit:
            return 1 - (self._collector.rows_wanted or 0) / limit
        return (self._backlog.done + self._executor.units_in_progress()) / self._backlog.size

    def run(self, progress: Progress) -> None:
        try:
            while self._collector.rows_wanted != 0 and self._fill_window():
                if ended := self._executor.next_ended():
                    self._receive(ended)
                self._collector.flush(force=False)
                progress.update(self.fraction_done(), self._tally[self._manifest.job.rate_of])
                progress.note = self._manifest.job.progress_note(self._tally, progress.elapsed())
        finally:
            self._collector.flush(force=True)

    def _fill_window(self) -> bool:
        """Submits tasks while there is room for them. Returns False if none is in flight."""
        while self._executor.has_room():
            cores = self._executor.cores
            if not (units := self._backlog.take(max(cores, 1), allow_new=self._collector.last_needed is None)):
                break
            source = self._inputs.packed(units[0]) if self._inputs else None
            span = range(units[0], units[-1] + 1)  # Dask's logs hold on to recent tasks, so keep them small
            compact = span if len(span) == len(units) and list(span) == units else units
            task = Task(self._collector.sink, compact, self._collector.rows_wanted, self._started, cores, source)
            self._executor.submit(units, run_task, task, priority=-units[0])
        return len(self._executor) > 0

    def _receive(self, ended: EndedTask) -> None:
        if ended.is_lost:
            self._backlog.failed(ended.label, "every worker that ran it died")
            return
        outcome: Outcome = ended.value
        undone = ended.label[len(outcome.done) :]
        if outcome.failure:
            self._backlog.failed([undone.pop(0)], outcome.failure)
        self._backlog.finished(len(outcome.done), outcome.seconds, self._executor.cores)
        self._backlog.requeue(self._collector.accept(outcome) + undone)
        self._tally.update(outcome.tally)
        if (last_needed := self._collector.last_needed) is not None:
            self._executor.cancel(lambda units: units[0] > last_needed)
