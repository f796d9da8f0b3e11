"""Hands a job's backlog to the workers, and their outcomes to the collector."""

import time
from collections import Counter

from ..display.progress import Progress
from ..jobs.plan import OpenPlan
from ..jobs.spool import Inputs
from .backlog import Backlog
from .collect import Collector
from .task import PROGRESS_TOPIC, Outcome, Task, code_fingerprint, run_task
from .workers import Ended, Workers


class Dispatcher:
    def __init__(self, workers: Workers, backlog: Backlog, collector: Collector, inputs: Inputs | None) -> None:
        self._workers, self._backlog, self._collector, self._inputs = workers, backlog, collector, inputs
        self._job = collector.store.manifest.job
        self._tally: Counter[str] = Counter()
        self._started = time.time()
        self._begun: dict[int, float] = {}  # the fraction that is done of the first unit of each task in flight

    def fraction_done(self) -> float:
        if isinstance(plan := self._collector.store.manifest.plan, OpenPlan):
            return 1 - (self._collector.rows_wanted or 0) / plan.limit
        return (self._backlog.done + sum(list(self._begun.values()))) / self._backlog.size

    def _hear(self, started: float, unit: int, fraction: float) -> None:
        """Dask calls this on a thread of its own. Other commands may share the cluster."""
        if started == self._started and unit in self._begun:
            self._begun[unit] = fraction

    def run(self, progress: Progress) -> None:
        try:
            with self._workers.at_work(), self._workers.listening(PROGRESS_TOPIC, self._hear):
                while self._collector.rows_wanted != 0 and self._fill_window():
                    if ended := self._workers.next_ended():
                        self._receive(ended)
                    self._collector.save(everything=False)
                    progress.update(self.fraction_done(), self._tally[self._job.rate_of])
        finally:
            self._collector.save(everything=True)

    def _fill_window(self) -> bool:
        """Submits tasks while there is room for them. Returns False if none is in flight."""
        while self._workers.has_room():
            cores = self._workers.cores
            if not (units := self._backlog.take(max(cores, 1), self._collector.horizon is None)):
                break
            source = self._inputs.packed(units[0]) if self._inputs else None
            span = range(units[0], units[-1] + 1)  # Dask's logs hold on to recent tasks, so keep them small
            named = span if len(span) == len(units) and list(span) == units else units
            task = Task(self._collector.store, named, self._collector.rows_wanted, self._started, cores, source)
            self._begun[units[0]] = 0.0
            self._workers.submit(units, run_task, task, code_fingerprint(), name=self._job.kind, priority=-units[0])
        return len(self._workers) > 0

    def _receive(self, ended: Ended) -> None:
        self._begun.pop(ended.label[0], None)
        if ended.is_lost:
            self._backlog.failed(ended.label, "its workers were lost, one after another")
            return
        outcome: Outcome = ended.value
        undone = ended.label[len(outcome.done) :]
        if outcome.failure:
            self._backlog.failed([undone.pop(0)], outcome.failure)
        self._backlog.finished(len(outcome.done), outcome.seconds, self._workers.cores)
        self._backlog.put_back(self._collector.accept(outcome) + undone)
        self._tally.update(outcome.tally)
        if (horizon := self._collector.horizon) is not None:
            self._workers.drop(lambda units: units[0] > horizon)
