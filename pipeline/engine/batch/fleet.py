"""The one owner of a run's batch jobs. It keeps comparing the jobs that the run wants with those that exist.

It submits what is missing, cancels what is surplus or dead, says what the run waits for, and gives up with the cause
when waiting cannot help. A thread of its own does that, since the batch system's commands can be slow.
"""

import logging
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from math import ceil
from threading import Event, Thread
from typing import NamedTuple
from uuid import uuid4

from ...display.amounts import counted, time_in_words
from ...errors import InputError, RunError, cause_of
from .commands import CommandFailed, Commands, end_of
from .script import JobMaker
from .systems import Listed, Receipt

MAX_SETBACKS = 4  # while no task ends
MAX_FRUITLESS = 3  # jobs in a row that reach their wall time while no task ends
START_SECONDS = 300  # for a running job to connect
STUCK_SECONDS = 90  # a reason such as InvalidAccount can pass, as when SLURM's database restarts
RETURN_SECONDS = 20  # for a job's workers to come back, as after a crash
IDLE_SECONDS = 30  # before a surplus job with workers is cancelled
_FIRST_PAUSE, _MAX_PAUSE = 3, 60  # between tries after a setback, and between looks at the queue
_UNREACHABLE = re.compile(r"Timed out (trying to connect|starting worker)|start timed out|Waiting to connect")
_CONNECTED = "Registered to:"  # a worker can come and go between two reports, but its log says so
log = logging.getLogger("magicseeds")


class Demand(NamedTuple):
    """What the run tells the fleet, about every second."""

    tasks: int  # that are running or could run
    tasks_done: int
    workers: dict[str, int]  # the tasks of each connected worker, by its name


@dataclass
class _Job:
    receipt: Receipt
    submitted: float = field(default_factory=time.time)
    state: str = "submitted"  # in the batch system's words
    stuck_since: float | None = None
    started: float | None = None
    joined: float | None = None
    tasks_done_before: int = 0  # by the whole run, when it joined
    last_seen: float = 0.0  # with a worker
    last_busy: float = 0.0
    has_workers: bool = False


class Fleet:
    def __init__(self, maker: JobMaker, scheduler: str) -> None:
        self._maker, self._table, self._commands = maker, maker.table, Commands(maker, scheduler)
        self._jobs: dict[str, _Job] = {}
        self._demand = Demand(tasks=1, tasks_done=0, workers={})
        self._setbacks = self._fruitless = self._tasks_done = 0
        self._has_had_workers = False
        self._pause, self._next_try, self._next_look = _FIRST_PAUSE, 0.0, time.time() + _FIRST_PAUSE
        self._refusal: str | None = None
        self._said: set[str] = set()
        self._failure: Exception | None = None
        self._closing, self._closed, self._has_tried = Event(), Event(), Event()
        self._thread = Thread(target=self._run, daemon=True)

    @property
    def most_cores(self) -> int:
        return self._table.most_jobs * self._table.cores

    def start(self) -> None:
        """Returns once the first job is accepted. If that one is refused, the fault is most likely in the table."""
        self._thread.start()
        if not self._has_tried.wait(5):
            log.info("Waiting for %s to answer.", self._commands.submitter)
            self._has_tried.wait()
        self.report(self._demand)

    def report(self, demand: Demand) -> None:
        """Takes the run's state, and raises an error once waiting cannot help."""
        self._demand = demand
        if self._failure:
            raise self._failure

    def waiting_for(self) -> str:
        """Says why there are no workers."""
        states = Counter(job.state for job in list(self._jobs.values()))
        words = [f"{counted(number, 'job')} ({state})" for state, number in states.items()]
        if self._refusal:
            words.append(self._refusal)
        return f"{self._maker.kind} has {'; '.join(words)}" if states else self._refusal or "a new job is due"

    def close(self) -> None:
        """Cancels the jobs. One interrupt does not cut that short, since they would stay in the queue."""
        if self._thread.ident is None:
            return
        try:
            self._closing.set()
            if not self._closed.wait(3):
                log.info("Waiting for %s to cancel the jobs.", self._maker.kind)
                self._closed.wait()
        except KeyboardInterrupt:
            self._closing.set()
            log.info("Still cancelling the jobs. Another interrupt would leave them in the queue.")
            self._closed.wait()
            raise

    def _run(self) -> None:
        try:
            try:
                self._submit()
            except CommandFailed as refusal:
                raise InputError(str(refusal)) from None
            self._has_tried.set()
            while not self._closing.wait(0.5):
                self._note_workers()
                self._look_at_the_queue()
                self._match_demand()
        except (InputError, RunError) as error:
            self._failure = error
        except Exception as error:  # the run must hear of it, or it would wait for ever
            self._failure = RunError(f"cannot keep track of the {self._maker.kind} jobs: {cause_of(error)}")
        finally:
            self._has_tried.set()
            try:
                self._cancel(*self._jobs.values())
            finally:
                self._closed.set()

    def _note_workers(self) -> None:
        demand, now = self._demand, time.time()
        if self._tasks_done < demand.tasks_done:
            self._tasks_done, self._setbacks, self._fruitless = demand.tasks_done, 0, 0
        tasks: dict[str, int] = {}
        for worker, number in demand.workers.items():
            name = "-".join(worker.split("-")[:2])  # with several processes, a number follows the job's name
            tasks[name] = tasks.get(name, 0) + number
        for name, job in list(self._jobs.items()):
            if job.has_workers and name not in tasks:
                self._next_look = now
            job.has_workers = name in tasks
            if job.has_workers and job.joined is None:
                job.joined, job.last_busy, job.tasks_done_before = now, now, demand.tasks_done
                job.started = job.started or now  # it may have started since the last look at the queue
                self._has_had_workers = True
            if job.has_workers:
                job.last_seen, job.stuck_since = now, None
                job.last_busy = now if tasks[name] else job.last_busy
            elif job.joined and now - job.last_seen > RETURN_SECONDS:
                self._retire(name)

    def _look_at_the_queue(self) -> None:
        """A job with workers needs no look. The others get fewer as they age, to spare the batch system."""
        absent = {name: job for name, job in self._jobs.items() if not job.has_workers}
        if not absent or time.time() < self._next_look:
            return
        youngest = time.time() - max(max(job.submitted, job.last_seen) for job in absent.values())
        self._next_look = time.time() + min(max(youngest / 10, _FIRST_PAUSE), _MAX_PAUSE / 2)
        listing, failures = self._commands.listing([job.receipt for job in absent.values()])
        for failure in failures:
            self._say_once(f"Cannot list the jobs ({failure}), so one that never starts would go unnoticed.")
        for name, job in absent.items():
            if job.receipt in listing:
                self._note_state(name, listing[job.receipt])
        if not failures:
            self._check_stuck_jobs()

    def _note_state(self, name: str, listed: Listed | None) -> None:
        job = self._jobs[name]
        if listed is None and job.joined:
            self._retire(name)
        elif listed is None:
            self._false_start(name, "ended before it connected")
        elif listed.has_failed:
            self._false_start(name, f"could not be launched ({listed.words})")
        elif not listed.is_running:
            job.state, job.started = listed.words, None
            job.stuck_since = (job.stuck_since or time.time()) if listed.is_stuck else None
        else:
            job.state, job.started, job.stuck_since = "running, but not connected", job.started or time.time(), None
            if job.joined is None and time.time() - job.started > START_SECONDS:
                self._false_start(name, f"ran for {time_in_words(START_SECONDS)} and did not connect")

    def _check_stuck_jobs(self) -> None:
        """Stops the run once every job has been stuck for a while. A new job would only be stuck in the same way."""
        now = time.time()
        stuck = [job for job in self._jobs.values() if job.stuck_since and now - job.stuck_since > STUCK_SECONDS]
        if stuck and len(stuck) == len(self._jobs):
            raise RunError(f"{stuck[0].receipt} can never start ({stuck[0].state}, for {time_in_words(STUCK_SECONDS)})")
        for job in stuck:
            self._say_once(f"Going on without the jobs that cannot start ({job.state}).")

    def _cancel(self, *jobs: _Job) -> None:
        for warning in self._commands.cancel([job.receipt for job in jobs]):
            self._say_once(warning)

    def _remove(self, name: str) -> _Job:
        job = self._jobs.pop(name)
        self._cancel(job)
        return job

    def _retire(self, name: str) -> None:
        """Lets a job go whose workers have left, as they do near the wall time."""
        job, wall_seconds = self._jobs[name], self._maker.wall_seconds
        if job.tasks_done_before == self._demand.tasks_done:
            seconds_run = job.last_seen - (job.started or job.joined or 0)
            if not wall_seconds or seconds_run <= wall_seconds / 2:
                self._false_start(name, "lost its workers before any task ended")
                return
            self._fruitless += 1
        self._remove(name)
        self._pause, self._next_try = _FIRST_PAUSE, 0.0
        if self._fruitless >= MAX_FRUITLESS:
            raise RunError(f"{MAX_FRUITLESS} jobs in a row ended before any task did: raise walltime in [cluster]")

    def _false_start(self, name: str, how: str) -> None:
        job = self._remove(name)
        cause = f"{job.receipt} {how}"
        found = self._commands.log_of(job.receipt.job_id, job.submitted)
        if found is None:
            self._setback(f"{cause}, and left no log in {self._table.log_directory}")
            return
        cause = f"{cause}; its log {found[0]} ends: {end_of(found[1])}"
        if _UNREACHABLE.search(found[1]) and _CONNECTED not in found[1] and not self._has_had_workers:
            where = "listens only on this machine" if self._maker.is_on_loopback else "cannot be reached"
            raise RunError(f"the scheduler {where}: set interface or host in [cluster] to what the nodes see; {cause}")
        self._setback(cause)

    def _setback(self, cause: str) -> None:
        self._setbacks += 1
        if self._setbacks >= MAX_SETBACKS and not any(job.has_workers for job in self._jobs.values()):
            raise RunError(f"no job has done any work in {self._setbacks} tries: {cause}")
        log.warning("Trying again, since %s.", cause)
        self._put_off()

    def _put_off(self) -> None:
        self._next_try, self._pause = time.time() + self._pause, min(2 * self._pause, _MAX_PAUSE)

    def _match_demand(self) -> None:
        table = self._table
        wanted = min(max(ceil(self._demand.tasks / table.cores), table.min_jobs, 1), table.most_jobs)
        if len(self._jobs) > wanted:
            self._cancel_surplus(len(self._jobs) - wanted)
        began = time.time()
        while len(self._jobs) < wanted and self._next_try <= time.time() < began + 2 and not self._closing.is_set():
            try:
                self._submit()
            except CommandFailed as refusal:
                self._refused(str(refusal))

    def _cancel_surplus(self, surplus: int) -> None:
        """Stuck jobs go first, then the youngest that wait, then idle ones. The first to start keeps its place."""
        waiting = [name for name, job in reversed(self._jobs.items()) if job.joined is None]
        waiting.sort(key=lambda name: self._jobs[name].stuck_since is None)
        idle = [name for name, job in self._jobs.items() if job.joined and time.time() - job.last_busy > IDLE_SECONDS]
        for name in (waiting + idle)[:surplus]:
            self._remove(name)

    def _submit(self) -> None:
        name = f"magicseeds-{uuid4().hex[:8]}"
        self._jobs[name] = _Job(self._commands.submit(name))
        self._refusal, self._next_look = None, min(self._next_look, time.time() + _FIRST_PAUSE)

    def _refused(self, refusal: str) -> None:
        self._refusal = refusal
        if self._jobs:
            self._say_once(f"Going on with {counted(len(self._jobs), 'job')}, and trying again later: {refusal}")
            self._put_off()
        else:
            self._setback(refusal)

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning("%s", message)
