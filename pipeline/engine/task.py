"""The code that runs on a worker. A **task** is a few units, which together take a second or more."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field

import pyarrow as pa

from ..errors import RunError, cause_of
from ..job.base import Job, Piece, UnitMetadata
from ..store.blockfile import BlockMetadata, Provenance, Staged, this_machine
from ..store.manifest import Manifest
from .executors import Watch
from .inputs import pack, unpack
from .memo import per_job
from .sink import ResultSink

MAX_TASK_SECONDS = 60  # a single unit may take longer
_TASKS_PER_SECOND = 25  # each costs the scheduler and the client about 10 ms


def task_seconds(cores: int) -> float:
    """Returns the target length of a task. It grows with the cluster, so that one scheduler keeps up."""
    return min(max(cores / _TASKS_PER_SECOND, 1), MAX_TASK_SECONDS)


@dataclass(frozen=True)
class Task:
    sink: ResultSink
    units: Sequence[int]
    max_rows: int | None
    started: float  # when the command began
    cores: int
    source: bytes | None = None  # for a job that takes input: that of the task's one unit


@dataclass
class Outcome:
    """What a task did. It does its units in order, and hands the rest back if it runs long or one fails."""

    provenance: Provenance
    done: list[int] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    staged: list[Staged] = field(default_factory=list)  # of a dataset
    rows: pa.Table | None = None  # of a summed job
    unit_rows: list[int] = field(default_factory=list)
    seconds: float = 0.0
    failure: str | None = None  # the error of the first unit that is not done


def up_to(pieces: Iterable[Piece], limit: int | None) -> Iterator[Piece]:
    """Yields pieces until they hold `limit` rows. It requests no piece that it does not need."""
    for piece in pieces:
        if limit is None or not isinstance(piece, pa.Table):
            yield piece
            continue
        yield piece.slice(0, limit)
        if (limit := limit - piece.num_rows) <= 0:
            return


def first_rows(pieces: Iterable[Piece], limit: int | None) -> Iterator[pa.Table]:
    """Yields only the pieces that hold rows, up to `limit` rows."""
    return (piece for piece in up_to(pieces, limit) if isinstance(piece, pa.Table) and piece.num_rows)


def _capture_metadata(pieces: Iterable[Piece], metadata: BlockMetadata) -> Iterator[Piece]:
    for piece in pieces:
        if isinstance(piece, UnitMetadata):
            metadata.sums, metadata.source = piece.sums, pack(piece.source)
        yield piece


@per_job
def _warm_up(job: Job) -> None:
    job.warm_up()


def prepare_worker(manifest: Manifest) -> None:
    """Checks that this worker derives the client's plan, and compiles the kernels."""
    if manifest.plan != manifest.job.plan():
        raise RunError(f"the worker on {this_machine()[0]} derives another plan than this client: check its libraries")
    _warm_up(manifest.job)


def run_task(watch: Watch, task: Task) -> Outcome:
    sink, job = task.sink, task.sink.manifest.job
    outcome = Outcome(Provenance(*this_machine(), task.started, task.cores))
    prepare_worker(sink.manifest)
    began, tables = time.monotonic(), [job.schema().empty_table()]
    for unit in task.units:
        try:
            metadata, pieces = BlockMetadata(task.source), watch(job.compute(unit, unpack(task.source)))
            rows = first_rows(_capture_metadata(pieces, metadata), task.max_rows)
            if job.is_summed:
                tables += (new := list(rows))
                outcome.unit_rows.append(sum(table.num_rows for table in new))
            else:
                outcome.staged.append(sink.stage(unit, rows, outcome.provenance, metadata))
                outcome.tally.update(outcome.staged[-1].tally)
        except CancelledError:
            break
        except RunError:
            raise
        except Exception as error:
            outcome.failure = f"{type(error).__name__} on {outcome.provenance.host}: {cause_of(error)}"
            break
        outcome.done.append(unit)
        if time.monotonic() - began > 2 * task_seconds(task.cores):
            break
    if job.is_summed:
        outcome.rows = pa.concat_tables(tables).combine_chunks()
        outcome.tally = job.tally(outcome.rows)
    outcome.seconds = time.monotonic() - began
    return outcome
