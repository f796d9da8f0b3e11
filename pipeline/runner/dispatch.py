"""Keeps a bounded window of tasks in flight, until the backlog is empty."""

import logging
import time
from collections import Counter
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from ..display.progress import Progress
from ..errors import RunError, cause_of
from ..jobs.plan import OpenPlan
from ..jobs.spool import Spool
from .backlog import Backlog
from .collect import Collector
from .task import Outcome, Task, code_fingerprint, run_task

POLL_SECONDS = 1.0
SILENCE_SECONDS = 60  # before a scheduler counts as lost
PATIENCE_SECONDS = 10  # before saying that the cluster has no workers


class Dispatcher:
    def __init__(
        self, client: Client, backlog: Backlog, collector: Collector, most_cores: int, spool: Spool | None
    ) -> None:
        self._client, self._backlog, self._collector = client, backlog, collector
        self._job, self._most_cores, self._spool = collector.store.manifest.job, most_cores, spool
        self._in_flight: dict[Future, list[int]] = {}
        self._arrived: SimpleQueue[Future] = SimpleQueue()
        self._tally: Counter[str] = Counter()
        self._started, self._next_poll, self._cores = time.time(), 0.0, 0
        self._said_waiting = False

    def fraction_done(self) -> float:
        if isinstance(plan := self._collector.store.manifest.plan, OpenPlan):
            return 1 - (self._collector.rows_wanted or 0) / plan.limit
        return self._backlog.done / self._backlog.size

    def run(self, progress: Progress) -> None:
        try:
            while self._collector.rows_wanted != 0 and self._fill_window():
                with suppress(Empty):
                    self._receive(self._arrived.get(timeout=POLL_SECONDS))
                self._collector.save(everything=False)
                progress.update(self.fraction_done(), self._tally[self._job.rate_of])
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise RunError("lost the scheduler; the same command resumes a stored run") from error
        finally:
            for future in self._in_flight:
                future.release()
            self._collector.save(everything=True)

    def _count_cores(self) -> None:
        self._next_poll = time.monotonic() + POLL_SECONDS
        self._cores = sum(self._client.nthreads(callback_timeout=SILENCE_SECONDS).values())
        if not self._cores and not self._said_waiting and time.time() - self._started > PATIENCE_SECONDS:
            self._said_waiting = True
            logging.getLogger("magicseeds").info("Waiting for workers: the cluster has none.")

    def _fill_window(self) -> bool:
        """Submits tasks until each core has one running and one waiting. False if none is in flight."""
        if time.monotonic() >= self._next_poll:
            self._count_cores()
        while len(self._in_flight) < max(2 * self._cores + 1, self._most_cores):
            if not (units := self._backlog.take(max(self._cores, 1), self._collector.horizon is None)):
                break
            source = self._spool.packed(units[0]) if self._spool else None
            span = range(units[0], units[-1] + 1)  # Dask's logs hold on to recent tasks, so keep them small
            named = span if len(span) == len(units) and list(span) == units else units
            task = Task(self._collector.store, named, self._collector.rows_wanted, self._started, self._cores, source)
            key = f"{self._job.kind}-{uuid4().hex}"
            future = self._client.submit(run_task, task, code_fingerprint(), key=key, priority=-units[0])
            self._in_flight[future] = units
            future.add_done_callback(self._arrived.put)
        return bool(self._in_flight)

    def _drop_past(self, horizon: int) -> None:
        for future in [future for future, units in self._in_flight.items() if units[0] > horizon]:
            del self._in_flight[future]
            future.release()

    def _receive(self, future: Future) -> None:
        if future not in self._in_flight:
            return
        try:
            outcome: Outcome = future.result(timeout=POLL_SECONDS * 10)
        except TimeoutError:  # its worker was lost before we fetched it, and Dask is running it again
            future.add_done_callback(self._arrived.put)
            return
        except KilledWorker:
            self._backlog.failed(self._in_flight.pop(future), "its workers were lost, one after another")
            return
        except (RunError, CancelledError):
            raise
        except Exception as error:
            raise RunError(f"the cluster cannot run this job ({cause_of(error)}): check its magicseeds") from error
        undone = self._in_flight.pop(future)[len(outcome.done) :]
        future.release()
        if outcome.failure:
            self._backlog.failed([undone.pop(0)], outcome.failure)
        self._backlog.finished(len(outcome.done), outcome.seconds, self._cores)
        self._backlog.put_back(self._collector.accept(outcome) + undone)
        self._tally.update(outcome.tally)
        if self._collector.horizon is not None:
            self._drop_past(self._collector.horizon)
