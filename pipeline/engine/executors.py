"""The interface of executors, the one that runs on this process's threads, and the choice between it and Dask."""

import os
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, NamedTuple, TypeVar

from ..options import Settings

Item = TypeVar("Item")
Call = Callable[[], Iterable[Item]]  # it must be picklable
# A task passes its steps through this, which reports their progress and raises CancelledError if it is cancelled.
Watch = Callable[[Iterable[Any]], Iterator[Any]]

POLL_SECONDS = 1.0
DASK_START_SECONDS = 1.0  # roughly; less work than this runs in the process
ONE_THREAD_SECONDS = 0.2  # less work than this gains nothing from more threads
MAX_PREFETCH_BYTES = 32 * 2**20  # for each prefetched call of a stream

# The variables that give a batch job's cores, in SLURM (two), SGE, LSF and Torque. The first that is set wins.
_JOB_CORES = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "LSB_DJOB_NUMPROC", "PBS_NUM_PPN")


def _job_cores() -> int | None:
    """Many sites do not bind a job to its cores, so its affinity shows the whole node."""
    names = (*_JOB_CORES, "NCPUS") if "PBS_JOBID" in os.environ else _JOB_CORES  # PBS Pro's name has other uses too
    values = (os.environ.get(name, "") for name in names)
    return next((int(value) for value in values if value.isdecimal() and int(value)), None)


def local_threads(workers: int | None) -> int:
    """The default is one for each core that this process may use, by its affinity, container and batch job."""
    if workers:
        return workers
    from dask.system import CPU_COUNT  # Dask is slow to import

    return int(min(CPU_COUNT, _job_cores() or CPU_COUNT))


def serial(calls: Iterable[Call[Item]]) -> Generator[Item, None, None]:
    """Like `Executor.stream`, but on the calling thread alone."""
    return (item for call in calls for item in call())


class EndedTask(NamedTuple):
    """The result of a task that has ended."""

    label: Any  # as given to `submit`
    value: Any
    is_lost: bool = False  # its workers died one after another, so it has no value


@dataclass
class InFlight:
    """A task that was submitted and has not been collected."""

    label: Any
    future: Any = None
    fraction: float = 0.0  # of its current unit, as last reported
    cancelled: Event = field(default_factory=Event)


class Executor(ABC):
    """Runs tasks. Callers keep a bounded window of them in flight, by asking `has_room`."""

    def __init__(self) -> None:
        self._tasks: dict[Any, InFlight] = {}
        self._ended: SimpleQueue[Any] = SimpleQueue()  # each future is put here when it is done

    def __len__(self) -> int:
        """Returns the number of tasks in flight."""
        return len(self._tasks)

    @property
    @abstractmethod
    def cores(self) -> int: ...

    @abstractmethod
    def submit(self, label: Any, function: Callable[..., Any], *arguments: Any, priority: int = 0) -> None:
        """Starts `function(watch, *arguments)`, where `watch` is a `Watch`."""

    @abstractmethod
    def next_ended(self) -> EndedTask | None:
        """Waits for a task to end, but only for about a second."""

    @abstractmethod
    def stream(self, calls: Iterable[Call[Item]], delay: float = 0) -> Generator[Item | None, None, None]:
        """Yields the items of each call in order, with heartbeats, while later calls are prefetched.

        Prefetching may wait for `delay` seconds, in case the reader wants only a few items.
        """

    @abstractmethod
    def _abort(self, task: InFlight) -> None: ...

    def has_room(self) -> bool:
        """Each core should have one task running and one waiting."""
        return len(self) < 2 * self.cores + 1

    def cancel(self, is_unwanted: Callable[[Any], bool] = lambda label: True) -> None:
        """Cancels the tasks whose labels match, or all by default."""
        for key in [key for key, task in self._tasks.items() if is_unwanted(task.label)]:
            self._abort(self._tasks.pop(key))

    def units_in_progress(self) -> float:
        """Returns the sum of the fractions that the running tasks have reported."""
        return sum(task.fraction for task in self._tasks.values())


class _Prefetch:
    """Runs a call on another thread, and buffers its items for the reader."""

    def __init__(self, pool: ThreadPoolExecutor, call: Call[Any], cancelled: Event) -> None:
        self._items: SimpleQueue[Any] = SimpleQueue()
        self._bytes_in = self._bytes_out = 0  # each has one writer, so they need no lock
        self._future = pool.submit(self._produce, call, cancelled)
        self._future.add_done_callback(self._items.put)

    def _produce(self, call: Call[Any], cancelled: Event) -> None:
        for item in () if cancelled.is_set() else call():
            self._bytes_in += getattr(item, "nbytes", 0)
            self._items.put(item)
            while self._bytes_in - self._bytes_out > MAX_PREFETCH_BYTES and not cancelled.wait(0.005):
                pass
            if cancelled.is_set():
                return

    def __call__(self) -> Iterator[Any]:
        while (item := self._items.get()) is not self._future:
            self._bytes_out += getattr(item, "nbytes", 0)
            yield item
        self._future.result()


class ThreadExecutor(Executor):
    """Runs tasks on threads of this process. Kernels release the GIL, so they run in parallel."""

    def __init__(self, workers: int | None) -> None:
        super().__init__()
        self._workers = workers

    @cached_property
    def cores(self) -> int:
        return local_threads(self._workers)

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.cores)

    def submit(self, label: Any, function: Callable[..., Any], *arguments: Any, priority: int = 0) -> None:
        task = InFlight(label)

        def watch(steps: Iterable[Any]) -> Iterator[Any]:
            for step in steps:
                if task.cancelled.is_set():
                    raise CancelledError
                if isinstance(step, float):
                    task.fraction = step
                yield step

        task.future = self._pool.submit(function, watch, *arguments)
        self._tasks[task.future] = task
        task.future.add_done_callback(self._ended.put)

    def next_ended(self) -> EndedTask | None:
        try:
            task = self._tasks.pop(self._ended.get(timeout=POLL_SECONDS), None)
        except Empty:
            return None
        return None if task is None else EndedTask(task.label, task.future.result())

    def stream(self, calls: Iterable[Call[Item]], delay: float = 0) -> Generator[Item | None, None, None]:
        """The first call runs on the reader's thread, so a short stream starts no other."""
        calls, ahead, cancelled = iter(calls), deque[Call[Item]](), Event()
        parallel_from = time.monotonic() + delay

        def prefetch() -> None:
            while self._workers != 1 and time.monotonic() >= parallel_from:
                if (ahead and len(ahead) >= 2 * self.cores - 1) or not (call := next(calls, None)):
                    return
                ahead.append(_Prefetch(self._pool, call, cancelled))

        try:
            while call := ahead.popleft() if ahead else next(calls, None):
                prefetch()
                for item in call():
                    yield item
                    prefetch()
        finally:
            cancelled.set()

    def _abort(self, task: InFlight) -> None:
        task.cancelled.set()
        task.future.cancel()

    def close(self) -> None:
        self.cancel()
        if "_pool" in vars(self):
            self._pool.shutdown(cancel_futures=True)


@contextmanager
def start_executor(settings: Settings, seconds: float | None, worker_bytes: int = 0) -> Iterator[Executor]:
    """Chooses threads or Dask from the estimated CPU time in `seconds`. `worker_bytes` is one thread's peak memory.

    Pass None for a stream: its rows must reach this process anyway, so a cluster would only copy them.
    """
    if settings.needs_dask or worker_bytes or (seconds is not None and seconds >= DASK_START_SECONDS):
        from .cluster import connect  # Dask is slow to import

        with connect(settings, worker_bytes) as executor, executor.session():
            yield executor
    else:
        is_tiny = seconds is not None and seconds < ONE_THREAD_SECONDS
        with closing(ThreadExecutor(settings.workers or (1 if is_tiny else None))) as threads:
            yield threads
