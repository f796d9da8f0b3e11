"""A cluster's workers, with a bounded window of tasks in flight. While it waits, it says what for."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from uuid import uuid4

from distributed import Client, Future, KilledWorker, Scheduler

from ..display.amounts import time_in_words
from ..errors import RunError, cause_of
from .batch.fleet import Demand, Fleet

POLL_SECONDS = 1.0
SILENCE_SECONDS = 60  # before a scheduler counts as lost
PATIENCE_SECONDS = 10  # before saying that the cluster has no workers
PAUSED_SECONDS = 30  # before giving up on workers that Dask has paused
MAX_SILENCE_SECONDS = 300
log = logging.getLogger("magicseeds")


class Ended(NamedTuple):
    label: Any  # what the task was submitted with
    value: Any
    is_lost: bool  # its workers died one after another, so it has no value


def _tasks_by_worker(dask_scheduler: Scheduler) -> dict[str, int]:
    return {str(worker.name): len(worker.processing) for worker in dask_scheduler.workers.values()}


class Workers:
    def __init__(self, client: Client, fleet: Fleet | None = None) -> None:
        self.client, self._fleet = client, fleet
        self.cores = 0
        self._in_flight: dict[Future, Any] = {}
        self._arrived: SimpleQueue[Future] = SimpleQueue()
        self._tasks_done = 0
        self._next_poll = 0.0
        self._last_with_cores = self._last_sign_of_work = time.monotonic()
        self._next_word = self._last_with_cores + PATIENCE_SECONDS

    def __len__(self) -> int:
        """Gives the number of tasks in flight."""
        return len(self._in_flight)

    def has_room(self) -> bool:
        """Each core should have one task running and one waiting, and so should those that a fleet may yet bring."""
        self._poll()
        return len(self) < max(2 * self.cores + 1, self._fleet.most_cores if self._fleet else 0)

    def submit(self, label: Any, function: Callable[..., Any], *arguments: Any, name: str, priority: int = 0) -> None:
        future = self.client.submit(function, *arguments, key=f"{name}-{uuid4().hex}", priority=priority)
        self._in_flight[future] = label
        future.add_done_callback(self._arrived.put)

    def drop(self, is_unwanted: Callable[[Any], bool]) -> None:
        """Cancels the tasks with such labels."""
        for future in [future for future, label in self._in_flight.items() if is_unwanted(label)]:
            del self._in_flight[future]
            future.release()

    def next_ended(self) -> Ended | None:
        """Waits for a task to end, but only for about a second."""
        self._poll()
        try:
            future = self._arrived.get(timeout=POLL_SECONDS)
        except Empty:
            return None
        if future not in self._in_flight:
            return None
        try:
            value = future.result(timeout=POLL_SECONDS * 10)
        except TimeoutError:  # its worker was lost before we fetched it, and Dask is running it again
            future.add_done_callback(self._arrived.put)
            return None
        except KilledWorker:
            return Ended(self._in_flight.pop(future), None, is_lost=True)
        except (RunError, CancelledError):
            raise
        except Exception as error:
            raise RunError(f"the cluster cannot run this job ({cause_of(error)}): check its magicseeds") from error
        self._tasks_done, self._last_sign_of_work = self._tasks_done + 1, time.monotonic()
        future.release()
        return Ended(self._in_flight.pop(future), value, is_lost=False)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Names a lost scheduler as the cause of an error in its block, and cancels the tasks that the block leaves."""
        try:
            yield
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise RunError("lost the scheduler; the same command resumes a stored run") from error
        finally:
            self.drop(lambda label: True)

    @contextmanager
    def listening(self, topic: str, hear: Callable[..., None]) -> Iterator[None]:
        """Passes on the values that tasks log under a topic."""
        self.client.subscribe_topic(topic, lambda event: hear(*event[1]))
        yield
        self.client.unsubscribe_topic(topic)

    def _poll(self) -> None:
        now = time.monotonic()
        if now < self._next_poll:
            return
        self._next_poll = now + POLL_SECONDS
        self.cores = sum(self.client.nthreads(callback_timeout=SILENCE_SECONDS).values())
        if self._fleet:
            self._fleet.report(Demand(len(self), self._tasks_done, self.client.run_on_scheduler(_tasks_by_worker)))
        if self.cores:
            self._last_with_cores, self._next_word = now, now + PATIENCE_SECONDS
            self._refuse_paused_workers(now)
        else:
            self._last_sign_of_work = now
            self._say_why_it_waits(now)

    def _say_why_it_waits(self, now: float) -> None:
        if now > self._next_word:
            waited = now - self._last_with_cores
            self._next_word = now + min(waited, MAX_SILENCE_SECONDS)
            cause = self._fleet.waiting_for() if self._fleet else "the cluster has none"
            log.info("Waiting for workers, for %s now: %s.", time_in_words(round(waited)), cause)

    def _refuse_paused_workers(self, now: float) -> None:
        """Dask pauses a worker near its memory limit, and our workers have nothing that they could give up."""
        if now - self._last_sign_of_work < PAUSED_SECONDS:
            return
        self._last_sign_of_work = now
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        is_busy = any(worker["metrics"]["task_counts"].get("executing") for worker in workers)
        if workers and not is_busy and all(worker["status"] == "paused" for worker in workers):
            raise RunError("Dask has paused every worker for want of memory: start them with a larger --memory-limit")
