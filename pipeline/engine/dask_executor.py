"""The executor that runs tasks on a Dask cluster. While it waits for workers, it logs why."""

import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, Scheduler, Status, get_worker

from magicseeds.core.compiler.fingerprint import CORE, fingerprint

from ..display.amounts import format_duration
from ..errors import RunError, cause_of
from ..store.blockfile import this_machine
from .batch.autoscaler import Autoscaler, Demand
from .executors import POLL_SECONDS, Call, EndedTask, Executor, InFlight, Item, Watch
from .task import task_seconds

SCHEDULER_TIMEOUT = 60  # seconds without an answer, after which the scheduler counts as lost
PAUSED_SECONDS = 30  # before giving up on workers that Dask has paused
MIN_NOTICE_SECONDS, MAX_NOTICE_SECONDS = 10, 300  # between notices that the cluster has no workers
_PROGRESS_TOPIC = "magicseeds-progress"
log = logging.getLogger("magicseeds")


def code_fingerprint() -> str:
    return fingerprint(CORE, Path(__file__).parents[1])


def _run_on_worker(client_hash: str, report_seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    """Runs a task with its `Watch`. Dask cannot stop a thread, so the task must check whether it is cancelled."""
    if client_hash != code_fingerprint():
        raise RunError(
            f"the worker on {this_machine()[0]} runs other code than this client "
            f"({code_fingerprint()}, not {client_hash}): install the same magicseeds on both"
        )
    worker = get_worker()
    key = worker.get_current_task()
    state = worker.state.tasks.get(key)

    def watch(steps: Iterable[Any]) -> Iterator[Any]:
        last_report = time.monotonic()
        for step in steps:
            if state is None or state.state == "cancelled" or worker.status in (Status.closing, Status.closed):
                raise CancelledError
            if isinstance(step, float) and step > 0 and time.monotonic() - last_report > report_seconds:
                worker.log_event(_PROGRESS_TOPIC, (key, step))
                last_report = time.monotonic()
            yield step

    with suppress(CancelledError):
        return function(watch, *arguments)


def _all_items(watch: Watch, call: Call[Item]) -> list[Item]:
    return [item for item in watch(call()) if item is not None]


def _tasks_by_worker(dask_scheduler: Scheduler) -> dict[str, int]:
    return {str(worker.name): len(worker.processing) for worker in dask_scheduler.workers.values()}


class DaskExecutor(Executor):
    cores = 0  # as of the last poll

    def __init__(self, client: Client, autoscaler: Autoscaler | None = None) -> None:
        super().__init__()
        self.client, self._autoscaler = client, autoscaler
        self._tasks_done = 0
        self._next_poll = 0.0
        self._last_with_cores = self._last_activity = time.monotonic()
        self._next_notice = self._last_with_cores + MIN_NOTICE_SECONDS

    def has_room(self) -> bool:
        """The window also covers the cores of batch jobs not yet submitted, so that the autoscaler sees the demand."""
        self._poll()
        return super().has_room() or (self._autoscaler is not None and len(self) < self._autoscaler.max_cores)

    def submit(self, label: Any, function: Callable[..., Any], *arguments: Any, priority: int = 0) -> None:
        key, checks = f"{function.__name__.strip('_')}-{uuid4().hex}", (code_fingerprint(), task_seconds(self.cores))
        future = self.client.submit(_run_on_worker, *checks, function, *arguments, key=key, priority=priority)
        self._tasks[key] = InFlight(label, future)
        future.add_done_callback(self._ended.put)

    def next_ended(self) -> EndedTask | None:
        self._poll()
        try:
            future = self._ended.get(timeout=POLL_SECONDS)
        except Empty:
            return None
        if future.key not in self._tasks:
            return None
        try:
            value = future.result(timeout=POLL_SECONDS * 10)
        except TimeoutError:  # its worker was lost before we fetched it, and Dask is running it again
            future.add_done_callback(self._ended.put)
            return None
        except KilledWorker:
            return EndedTask(self._tasks.pop(future.key).label, None, is_lost=True)
        except (RunError, CancelledError):
            raise
        except Exception as error:
            raise RunError(f"the cluster cannot run this job ({cause_of(error)}): check its magicseeds") from error
        self._tasks_done, self._last_activity = self._tasks_done + 1, time.monotonic()
        future.release()
        return EndedTask(self._tasks.pop(future.key).label, value, is_lost=value is None)  # its worker was closing

    def stream(self, calls: Iterable[Call[Item]], delay: float = 0) -> Generator[Item | None, None, None]:
        """A call's items arrive all at once, when it ends."""
        numbered, arrived = enumerate(calls), dict[int, list[Item]]()
        try:
            for wanted in count():
                while wanted not in arrived:
                    for number, call in islice(numbered, max(self.cores + 1 - len(self) - len(arrived), 0)):
                        self.submit(number, _all_items, call, priority=-number)
                    if len(self) == 0:
                        return
                    if ended := self.next_ended():
                        if ended.is_lost:
                            raise RunError("a task keeps losing its worker")
                        arrived[ended.label] = ended.value
                    yield None
                yield from arrived.pop(wanted)
        finally:
            self.cancel()

    def _abort(self, task: InFlight) -> None:
        task.future.release()

    @contextmanager
    def session(self) -> Iterator[None]:
        """While open, it receives progress and turns a lost scheduler into RunError. On exit it cancels the tasks."""
        try:
            self.client.subscribe_topic(_PROGRESS_TOPIC, lambda event: self._on_progress(*event[1]))
            yield
            self.client.unsubscribe_topic(_PROGRESS_TOPIC)
        except BrokenPipeError:  # the reader of a stream has gone, and not the scheduler
            raise
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise RunError("lost the scheduler; the same command resumes a stored run") from error
        finally:
            self.cancel()

    def _on_progress(self, key: str, fraction: float) -> None:
        """Dask calls this on its own thread, for the tasks of any client of the cluster."""
        if task := self._tasks.get(key):
            task.fraction = fraction

    def _poll(self) -> None:
        now = time.monotonic()
        if now < self._next_poll:
            return
        self._next_poll = now + POLL_SECONDS
        self.cores = sum(self.client.nthreads(callback_timeout=SCHEDULER_TIMEOUT).values())
        if self._autoscaler:
            self._autoscaler.report(Demand(len(self), self._tasks_done, self.client.run_on_scheduler(_tasks_by_worker)))
        if self.cores:
            self._last_with_cores, self._next_notice = now, now + MIN_NOTICE_SECONDS
            self._check_not_paused(now)
        else:
            self._last_activity = now
            self._log_waiting(now)

    def _log_waiting(self, now: float) -> None:
        if now > self._next_notice:
            waited = now - self._last_with_cores
            self._next_notice = now + min(waited, MAX_NOTICE_SECONDS)
            cause = self._autoscaler.waiting_for() if self._autoscaler else "the cluster has none"
            log.info("Waiting for workers, for %s now: %s.", format_duration(round(waited)), cause)

    def _check_not_paused(self, now: float) -> None:
        """Dask pauses a worker near its memory limit, and ours hold no data that it could spill to recover."""
        if now - self._last_activity < PAUSED_SECONDS:
            return
        self._last_activity = now
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        is_busy = any(worker["metrics"]["task_counts"].get("executing") for worker in workers)
        if workers and not is_busy and all(worker["status"] == "paused" for worker in workers):
            raise RunError("Dask has paused every worker for lack of memory: start them with a larger --memory-limit")
