"""What runs on a worker: a few units, for a second or more."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from magicseeds.core.compiler.fingerprint import CORE, fingerprint

from ..errors import RunError, cause_of
from ..store.blockfile import Maker, Staged, this_machine
from ..store.manifest import Manifest
from .inputs import unpack
from .job import DatasetJob, Job, Piece, first_rows
from .keeper import Keeper
from .memo import per_job

Step = TypeVar("Step")
PROGRESS_TOPIC = "magicseeds-progress"
MAX_TASK_SECONDS = 60  # but for a single unit
_TASKS_A_SECOND = 25  # each costs the scheduler and the client about 10 ms


def task_seconds(cores: int) -> float:
    """Tasks grow with the cluster, so that one scheduler keeps up."""
    return min(max(cores / _TASKS_A_SECOND, 1), MAX_TASK_SECONDS)


def code_fingerprint() -> str:
    return fingerprint(CORE, Path(__file__).parents[1])


@dataclass(frozen=True)
class Task:
    store: Keeper
    units: Sequence[int]
    most_rows: int | None
    started: float
    cores: int
    source: bytes | None = None  # for a job that takes input: that of its one unit


@dataclass
class Outcome:
    """The task's first units are done. It hands the rest back if it runs long, or if one fails."""

    maker: Maker
    done: list[int] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    staged: list[Staged] = field(default_factory=list)  # of a dataset
    rows: pa.Table | None = None  # of any other job
    unit_rows: list[int] = field(default_factory=list)
    seconds: float = 0.0
    failure: str | None = None  # why the first unit that is not done failed


class Abandoned(Exception):
    """Nobody waits for this task any more."""


def watched(pieces: Iterator[Step]) -> Iterator[Step]:
    """Passes on a unit's pieces until the task is cancelled. Dask cannot stop a thread, and would wait for it."""
    from distributed import Status, get_worker

    worker = get_worker()
    state = worker.state.tasks.get(worker.get_current_task())
    for piece in pieces:
        if state is None or state.state == "cancelled" or worker.status in (Status.closing, Status.closed):
            raise Abandoned
        yield piece


def _reported(pieces: Iterator[Piece], task: Task, unit: int) -> Iterator[Piece]:
    """Tells the client how far a long unit has come, no more often than it would hear of finished tasks."""
    from distributed import get_worker

    last_word = time.monotonic()
    for piece in pieces:
        if isinstance(piece, float) and piece > 0 and time.monotonic() - last_word > task_seconds(task.cores):
            get_worker().log_event(PROGRESS_TOPIC, (task.started, unit, piece))
            last_word = time.monotonic()
        yield piece


@per_job
def _warm_up(job: Job) -> None:
    job.warm_up()


def get_ready(manifest: Manifest, clients_code: str) -> None:
    """Makes sure that this worker has the client's code, and that its kernels are compiled."""
    if clients_code != code_fingerprint() or manifest.plan != manifest.job.plan():
        raise RunError(
            f"the worker on {this_machine()[0]} runs other code than this client "
            f"({code_fingerprint()}, not {clients_code}): install the same magicseeds on both"
        )
    _warm_up(manifest.job)


def run_task(task: Task, clients_code: str) -> Outcome:
    store, job = task.store, task.store.manifest.job
    outcome = Outcome(Maker(*this_machine(), task.started, task.cores))
    get_ready(store.manifest, clients_code)
    began, pieces = time.monotonic(), [job.schema().empty_table()]
    for unit in task.units:
        try:
            steps = _reported(job.compute(unit, unpack(task.source)), task, unit)
            rows = first_rows(watched(steps), task.most_rows)
            if isinstance(job, DatasetJob):
                outcome.staged.append(store.stage(unit, rows, outcome.maker, task.source))
                outcome.tally.update(outcome.staged[-1].tally)
            else:
                pieces += (new := list(rows))
                outcome.unit_rows.append(sum(piece.num_rows for piece in new))
        except Abandoned:
            break
        except RunError:
            raise
        except Exception as error:
            outcome.failure = f"{type(error).__name__} on {outcome.maker.host}: {cause_of(error)}"
            break
        outcome.done.append(unit)
        if time.monotonic() - began > 2 * task_seconds(task.cores):
            break
    if not isinstance(job, DatasetJob):
        outcome.rows = pa.concat_tables(pieces).combine_chunks()
        outcome.tally = job.tally(outcome.rows)
    outcome.seconds = time.monotonic() - began
    return outcome
