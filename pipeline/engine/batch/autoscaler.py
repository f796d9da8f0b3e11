"""Scales the number of batch jobs to the work that a run has left.

A control loop compares the jobs that the run needs with those that exist. It submits missing jobs, cancels surplus or
dead ones, and stops the run with the cause when retrying cannot help. The loop has its own thread, since the batch
system's commands can be slow.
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

from ...display.amounts import format_duration, pluralize
from ...errors import InputError, RunError, cause_of
from .commands import CommandFailed, Commands, log_tail
from .script import JobFactory
from .systems import JobHandle, JobStatus

# The run stops at either of these limits. Both counts are reset whenever a task finishes.
MAX_FAILED_ATTEMPTS = 4  # jobs that were refused or died
MAX_TIMEOUTS = 3  # jobs that reached their wall time

CONNECT_SECONDS = 300  # how long a running job may take to connect
STUCK_SECONDS = 90  # how long a job may be stuck; even InvalidAccount can clear, as when SLURM's database restarts
RECONNECT_SECONDS = 20  # how long a job's workers may take to reconnect, as after a crash
IDLE_SECONDS = 30  # how long a surplus job's workers may be idle before it is cancelled
_MIN_DELAY, _MAX_DELAY = 3, 60  # seconds between retries, and between polls of the queue
_UNREACHABLE = re.compile(r"Timed out (trying to connect|starting worker)|start timed out|Waiting to connect")
_CONNECTED = "Registered to:"  # in a worker's log; it may have connected and left between two reports
log = logging.getLogger("magicseeds")


class Demand(NamedTuple):
    """The state of the run, which it reports to the autoscaler about once a second."""

    tasks: int  # running or ready to run
    tasks_done: int
    workers: dict[str, int]  # the number of tasks on each connected worker, by name


@dataclass
class _Job:
    """What is known of one submitted job. Times are from time.time()."""

    handle: JobHandle
    submitted: float = field(default_factory=time.time)
    state: str = "submitted"  # as the batch system reports it
    stuck_since: float | None = None  # see JobStatus.is_stuck
    started: float | None = None
    connected: float | None = None  # when its first worker connected
    tasks_done_before: int = 0  # the run's finished tasks at that time
    last_seen: float = 0.0  # when it last had a worker
    last_busy: float = 0.0  # when it last had a task
    has_workers: bool = False


class Autoscaler:
    """Scales a run's batch jobs to its demand. Call `start`, then `report` regularly, and always `close`."""

    def __init__(self, factory: JobFactory, scheduler: str) -> None:
        self._factory, self._table, self._commands = factory, factory.table, Commands(factory, scheduler)
        self._jobs: dict[str, _Job] = {}
        self._demand = Demand(tasks=1, tasks_done=0, workers={})
        self._failed_attempts = self._timeouts = self._tasks_done = 0
        self._has_had_workers = False
        self._backoff, self._next_attempt, self._next_poll = _MIN_DELAY, 0.0, time.time() + _MIN_DELAY
        self._refusal: str | None = None
        self._warned: set[str] = set()
        self._failure: Exception | None = None
        self._closing, self._closed, self._first_attempt_done = Event(), Event(), Event()
        self._thread = Thread(target=self._run, daemon=True)
        self.max_cores = self._table.job_limit * self._table.cores

    def start(self) -> None:
        """Submits the first job and starts the loop. A refusal is an InputError, as [cluster] is the likely cause."""
        self._thread.start()
        if not self._first_attempt_done.wait(5):
            log.info("Waiting for %s to answer.", self._commands.submitter)
            self._first_attempt_done.wait()
        self.report(self._demand)

    def report(self, demand: Demand) -> None:
        """Records the run's demand. Raises the error that stopped the control loop, if any."""
        self._demand = demand
        if self._failure:
            raise self._failure

    def waiting_for(self) -> str:
        """Returns a phrase that explains why the run has no workers."""
        states = Counter(job.state for job in list(self._jobs.values()))
        if not states:
            return self._refusal or "a new job is about to be submitted"
        jobs = [f"{pluralize(number, 'job')} ({state})" for state, number in states.items()]
        return f"{self._factory.system_name} has {'; '.join(filter(None, [*jobs, self._refusal]))}"

    def close(self) -> None:
        """Cancels all jobs. The first KeyboardInterrupt is deferred until that is done, so none stays in the queue."""
        if self._thread.ident is None:
            return
        try:
            self._closing.set()
            if not self._closed.wait(3):
                log.info("Waiting for %s to cancel the jobs.", self._factory.system_name)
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
            self._first_attempt_done.set()
            while not self._closing.wait(0.5):
                self._update_workers()
                self._poll_queue()
                self._scale()
        except (InputError, RunError) as error:
            self._failure = error
        except Exception as error:  # pass it to the run, which would otherwise wait for ever
            self._failure = RunError(f"cannot keep track of the {self._factory.system_name} jobs: {cause_of(error)}")
        finally:
            self._first_attempt_done.set()
            try:
                self._cancel(*self._jobs.values())
            finally:
                self._closed.set()

    def _update_workers(self) -> None:
        """Updates each job from the workers in the last report."""
        demand, now = self._demand, time.time()
        if self._tasks_done < demand.tasks_done:
            self._tasks_done, self._failed_attempts, self._timeouts = demand.tasks_done, 0, 0
        tasks: dict[str, int] = {}
        for worker, number in demand.workers.items():
            name = "-".join(worker.split("-")[:2])  # with several processes, a number follows the job's name
            tasks[name] = tasks.get(name, 0) + number
        for name, job in list(self._jobs.items()):
            if job.has_workers and name not in tasks:
                self._next_poll = now
            job.has_workers = name in tasks
            if job.has_workers and job.connected is None:
                job.connected, job.last_busy, job.tasks_done_before = now, now, demand.tasks_done
                job.started = job.started or now  # it may have started since the last poll
                self._has_had_workers = True
            if job.has_workers:
                job.last_seen, job.stuck_since = now, None
                job.last_busy = now if tasks[name] else job.last_busy
            elif job.connected and now - job.last_seen > RECONNECT_SECONDS:
                self._retire(name)

    def _poll_queue(self) -> None:
        """Polls the jobs that have no workers. Older jobs are polled less often, to limit the load on the system."""
        unconnected = {name: job for name, job in self._jobs.items() if not job.has_workers}
        if not unconnected or time.time() < self._next_poll:
            return
        min_age = time.time() - max(max(job.submitted, job.last_seen) for job in unconnected.values())
        self._next_poll = time.time() + min(max(min_age / 10, _MIN_DELAY), _MAX_DELAY / 2)
        listing, failures = self._commands.listing([job.handle for job in unconnected.values()])
        for failure in failures:
            self._warn_once(f"Cannot list the jobs ({failure}), so one that never starts would go unnoticed.")
        for name, job in unconnected.items():
            if job.handle in listing:
                self._update_state(name, listing[job.handle])
        if not failures:
            self._check_stuck_jobs()

    def _update_state(self, name: str, status: JobStatus | None) -> None:
        job = self._jobs[name]
        if status is None and job.connected:
            self._retire(name)
        elif status is None:
            self._fail_job(name, "ended before it connected")
        elif status.has_failed:
            self._fail_job(name, f"could not be launched ({status.description})")
        elif not status.is_running:
            job.state, job.started = status.description, None
            job.stuck_since = (job.stuck_since or time.time()) if status.is_stuck else None
        else:
            job.state, job.started, job.stuck_since = "running, but not connected", job.started or time.time(), None
            if job.connected is None and time.time() - job.started > CONNECT_SECONDS:
                self._fail_job(name, f"ran for {format_duration(CONNECT_SECONDS)} and did not connect")

    def _check_stuck_jobs(self) -> None:
        """Stops the run once every job has been stuck for STUCK_SECONDS. A new job would be stuck in the same way."""
        now = time.time()
        stuck = [job for job in self._jobs.values() if job.stuck_since and now - job.stuck_since > STUCK_SECONDS]
        if stuck and len(stuck) == len(self._jobs):
            job = stuck[0]
            raise RunError(f"{job.handle} can never start ({job.state}, for {format_duration(STUCK_SECONDS)})")
        for job in stuck:
            self._warn_once(f"Continuing without the jobs that cannot start ({job.state}).")

    def _cancel(self, *jobs: _Job) -> None:
        for warning in self._commands.cancel([job.handle for job in jobs]):
            self._warn_once(warning)

    def _remove(self, name: str) -> _Job:
        job = self._jobs.pop(name)
        self._cancel(job)
        return job

    def _retire(self, name: str) -> None:
        """Removes a job whose workers have left, as they do near the wall time.

        If no task finished while they were connected, it counts as a failed attempt or as a timeout.
        """
        job, wall_seconds = self._jobs[name], self._factory.wall_seconds
        if job.tasks_done_before == self._demand.tasks_done:
            seconds_run = job.last_seen - (job.started or job.connected or 0)
            if not wall_seconds or seconds_run <= wall_seconds / 2:
                self._fail_job(name, "lost its workers before any task ended")
                return
            self._timeouts += 1
        self._remove(name)
        self._backoff, self._next_attempt = _MIN_DELAY, 0.0
        if self._timeouts >= MAX_TIMEOUTS:
            raise RunError(f"{MAX_TIMEOUTS} jobs in a row ended before any task did: raise walltime in [cluster]")

    def _fail_job(self, name: str, reason: str) -> None:
        """Removes a job that did no work, and adds the end of its log to the cause."""
        job = self._remove(name)
        cause = f"{job.handle} {reason}"
        found = self._commands.find_log(job.handle.job_id, job.submitted)
        if found is None:
            self._retry_or_stop(f"{cause}, and left no log in {self._table.log_directory}")
            return
        cause = f"{cause}; its log {found[0]} ends: {log_tail(found[1])}"
        if _UNREACHABLE.search(found[1]) and _CONNECTED not in found[1] and not self._has_had_workers:
            state = "listens only on this machine" if self._factory.is_on_loopback else "cannot be reached"
            raise RunError(f"the scheduler {state}: set interface or host in [cluster] to what the nodes see; {cause}")
        self._retry_or_stop(cause)

    def _retry_or_stop(self, cause: str) -> None:
        """Counts a failed attempt. Backs off, or raises RunError if there were too many and no job has workers."""
        self._failed_attempts += 1
        if self._failed_attempts >= MAX_FAILED_ATTEMPTS and not any(job.has_workers for job in self._jobs.values()):
            raise RunError(f"no job has done any work in {self._failed_attempts} tries: {cause}")
        log.warning("Trying again, since %s.", cause)
        self._back_off()

    def _back_off(self) -> None:
        self._next_attempt, self._backoff = time.time() + self._backoff, min(2 * self._backoff, _MAX_DELAY)

    def _scale(self) -> None:
        """Submits or cancels jobs to match the demand. It submits for at most 2 s, so that the loop keeps running."""
        table = self._table
        wanted = min(max(ceil(self._demand.tasks / table.cores), table.min_jobs, 1), table.job_limit)
        if len(self._jobs) > wanted:
            self._cancel_surplus(len(self._jobs) - wanted)
        started = time.time()
        while (
            len(self._jobs) < wanted and self._next_attempt <= time.time() < started + 2 and not self._closing.is_set()
        ):
            try:
                self._submit()
            except CommandFailed as refusal:
                self._on_refusal(str(refusal))

    def _cancel_surplus(self, surplus: int) -> None:
        """Cancels stuck jobs first, then the newest pending ones, then idle ones."""
        jobs = self._jobs
        pending = [name for name, job in reversed(jobs.items()) if job.connected is None]
        pending.sort(key=lambda name: jobs[name].stuck_since is None)
        idle = [name for name, job in jobs.items() if job.connected and time.time() - job.last_busy > IDLE_SECONDS]
        for name in (pending + idle)[:surplus]:
            self._remove(name)

    def _submit(self) -> None:
        name = f"magicseeds-{uuid4().hex[:8]}"
        self._jobs[name] = _Job(self._commands.submit(name))
        self._refusal, self._next_poll = None, min(self._next_poll, time.time() + _MIN_DELAY)

    def _on_refusal(self, refusal: str) -> None:
        self._refusal = refusal
        if self._jobs:
            self._warn_once(f"Continuing with {pluralize(len(self._jobs), 'job')}, and retrying later: {refusal}")
            self._back_off()
        else:
            self._retry_or_stop(refusal)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)
