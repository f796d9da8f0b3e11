"""Verifies a stored run: it checks every block's file, and recomputes a random fraction of the work."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from random import Random

import pyarrow as pa

from magicseeds.core.steps import Steps

from ..display.progress import show_progress
from ..errors import RunError
from ..job.base import UnitMetadata
from ..job.mixins import costs_of, validator_of
from ..options import Settings
from ..store import blockfile
from ..store.blockfile import Record, UnitRows
from ..store.digest import Digest
from ..store.manifest import Damaged
from ..store.store import Store
from ..store.survey import Problem, Survey
from .executors import ThreadExecutor, Watch, start_executor
from .inputs import unpack
from .rounds import JobInRounds
from .task import prepare_worker, up_to

_MAX_TASKS = 2000  # beyond this, a task takes several units

Flaws = list[tuple[int | None, str, str]]  # (unit or None for a whole block, message, host)


@dataclass
class Audit:
    """What verification found in one block."""

    block: int
    file: str
    record: Record | None = None  # None if the whole file is bad
    digest: bytes = b""
    problems: list[Problem] = field(default_factory=list)
    bad_units: set[int] = field(default_factory=set)
    recomputed: int = 0

    def reject_block(self, flaw: str, hosts: str) -> None:
        self.problems.append(Problem(self.file, f"{flaw} (computed on {hosts})"))
        self.record = None

    def reject_unit(self, unit: int, flaw: str, host: str) -> None:
        self.problems.append(Problem(self.file, f"{flaw} (computed on {host})"))
        self.bad_units.add(unit)


def _hosts(content: bytes) -> str:
    with suppress(Damaged):
        return ", ".join(sorted({provenance.host for provenance in blockfile.read_record(content).makers}))
    return "an unknown host"


def _check_file(store: Store, block: int, content: bytes) -> Steps[tuple[Record, bytes]]:
    job, record = store.job, store.checked_record(block, content)
    if record.units != sorted(set(record.units) & set(store.plan.units_of(block))):
        raise Damaged("it holds a unit twice, or one of another block")
    digest, tally = Digest(job.schema()), Counter[str]()
    for rows in blockfile.read_pieces(content):
        if flaw := validator_of(job).find_flaw(rows):
            raise Damaged(flaw)
        digest.add(rows)
        tally.update(job.tally(rows))
        yield None
    if tally != Counter({key: value for key, value in record.tally.items() if key not in job.metadata_keys}):
        raise Damaged("its rows do not add up to the sums in its footer")
    return record, digest.value()


def _audit_block(store: Store, block: int, plan_is_current: bool) -> Iterator[Audit | float | None]:
    """Runs every check on a block that needs no recomputation. It yields heartbeats, and then the audit."""
    audit, job = Audit(block, store.file_of(block)), store.job
    content = store.folder.read(audit.file) or b""
    try:
        audit.record, audit.digest = yield from _check_file(store, block, content)
    except Damaged as damage:
        audit.reject_block(str(damage), _hosts(content))
    if audit.record and job.is_summed and plan_is_current:
        for unit, (rows, provenance) in store.read_units(block).items():
            for flaw in (yield from validator_of(job).check_unit(unit, rows, recompute=[], rng=Random(0))):
                audit.reject_unit(unit, flaw, provenance.host)
    yield audit


def run_audits(store: Store, blocks: list[int], settings: Settings) -> list[Audit]:
    """Audits the blocks on this machine's threads, since that is mostly reading."""
    audits = list[Audit]()
    with show_progress("Planning", shown=settings.progress):
        if plan_is_current := store.job.plan() == store.plan:
            validator_of(store.job).prepare_blocks(blocks)
    with (
        closing(ThreadExecutor(settings.workers)) as threads,
        closing(threads.stream(partial(_audit_block, store, block, plan_is_current) for block in blocks)) as steps,
        show_progress("verify", "files", shown=settings.progress) as progress,
    ):
        for step in steps:
            if isinstance(step, Audit):
                audits.append(step)
                progress.update(len(audits) / len(blocks), len(audits))
    return audits


def audit_derived(store: Store, survey: Survey, audits: list[Audit]) -> dict[str, Problem]:
    """Returns the problem of each derived table that is damaged, or is not what a finished run's blocks give."""
    job, files = store.job, {store.derived_file(table): table for table in store.manifest.derived_tables}
    problems = {files[problem.file]: problem for problem in survey.damaged if problem.file in files}
    are_blocks_valid = len(audits) == len(survey.row_counts) and not any(audit.problems for audit in audits)
    if isinstance(job, JobInRounds) and are_blocks_valid and survey.is_complete() and job.plan() == store.plan:
        expected = job.derive(store.read_rows(survey.blocks()))
        for file, table in files.items():
            if table not in expected or not store.read_derived(table).equals(expected[table]):
                problems[table] = Problem(file, f"it does not follow from the rows in {store.table}/")
    return problems


@dataclass(frozen=True)
class _Units:
    """Some units of a summed job to recompute. They carry their rows, so the worker needs no access to the store."""

    units: list[tuple[int, UnitRows, list[int]]]  # each with the indices of the rows to recompute
    random_seed: float

    @property
    def size(self) -> int:
        return sum(len(indices) for _, _, indices in self.units)

    def flaws(self, store: Store) -> Steps[Flaws]:
        rng, flaws = Random(self.random_seed), Flaws()
        for unit, (rows, provenance), indices in self.units:
            found = yield from validator_of(store.job).check_unit(unit, rows, indices, rng)
            flaws += [(unit, flaw, provenance.host) for flaw in found]
        return flaws


@dataclass(frozen=True)
class _Block:
    """A block of a dataset, which is recomputed as a whole."""

    block: int
    rows: int
    digest: bytes
    host: str
    tally: dict[str, int]
    size = 1

    def flaws(self, store: Store) -> Steps[Flaws]:
        job, digest = store.job, Digest(store.job.schema())
        store.check_shared_storage(store.file_of(self.block))
        source = unpack(store.read_source(self.block)) if job.keeps_source else store.read_rows([self.block])
        for piece in up_to(job.compute(self.block, source), self.rows if job.row_limit() and self.rows else None):
            if isinstance(piece, pa.Table) and piece.num_rows:
                digest.add(piece)
            elif isinstance(piece, UnitMetadata) and not piece.sums.items() <= self.tally.items():
                return [(None, "recomputing it gives different sums", self.host)]
            yield None
        return [] if digest.value() == self.digest else [(None, "recomputing it gives different rows", self.host)]


def _find_flaws(watch: Watch, store: Store, work: _Units | _Block) -> Flaws:
    """Recomputes some work on a worker, and returns the mismatches."""
    prepare_worker(store.manifest)
    flaws = Flaws()

    def steps() -> Iterator[float | None]:
        flaws.extend((yield from work.flaws(store)))

    for _ in watch(steps()):
        pass
    return flaws


def _size_of(store: Store, audit: Audit) -> int:
    """Returns how many items of a block can be recomputed: each row of a summed job, or a dataset's whole block."""
    assert audit.record is not None
    return sum(audit.record.unit_rows) if store.job.is_summed else 1


def _allocate(sizes: list[int], fraction: float, rng: Random) -> list[int]:
    """Returns how many items to recompute in each block, by systematic sampling. The total is rounded up."""
    wanted, total, before, start = [], sum(sizes), 0, rng.random()
    rate = ceil(fraction * total) / max(total, 1)
    for size in sizes:
        wanted.append(min(size, int((before + size) * rate + start) - int(before * rate + start)))
        before += size
    return wanted


def _work_in(store: Store, audit: Audit, wanted: int, max_units: int, rng: Random) -> Iterator[_Units | _Block]:
    """Picks `wanted` random items of a block, and yields them grouped into tasks."""
    assert audit.record is not None
    if not store.job.is_summed:
        yield _Block(
            audit.block, sum(audit.record.unit_rows), audit.digest, audit.record.makers[0].host, audit.record.tally
        )
        return
    chosen, first_row, units = set(rng.sample(range(_size_of(store, audit)), wanted)), 0, []
    for unit, stored in store.read_units(audit.block).items():
        indices = [row for row in range(stored.rows.num_rows) if first_row + row in chosen]
        first_row += stored.rows.num_rows
        if indices and unit not in audit.bad_units:
            units.append((unit, stored, indices))
    for first in range(0, len(units), max_units):
        yield _Units(units[first : first + max_units], rng.random())


def _record_flaws(audit: Audit, flaws: Flaws) -> None:
    for unit, flaw, host in flaws:
        if unit is None:
            audit.reject_block(flaw, host)
        else:
            audit.reject_unit(unit, flaw, host)


def recompute_fraction(store: Store, audits: list[Audit], fraction: float, rng: Random, settings: Settings) -> None:
    """Recomputes a random fraction of the valid blocks' work, and records any mismatch in the audits."""
    audits = [audit for audit in audits if audit.record]
    wanted = _allocate([_size_of(store, audit) for audit in audits], fraction, rng)
    total, done = sum(wanted), 0
    if total == 0:
        return
    backlog = (
        (audit, work)
        for audit, number in zip(audits, wanted, strict=True)
        if number
        for work in _work_in(store, audit, number, ceil(total / _MAX_TASKS), rng)
    )
    with show_progress("Loading the kernels", shown=settings.progress):
        store.job.warm_up()
    costs = costs_of(store.job)
    with (
        start_executor(settings, fraction * costs.rough_seconds(), costs.worker_bytes()) as executor,
        show_progress("Recomputing", "checks", shown=settings.progress) as progress,
    ):
        while True:
            while executor.has_room() and (task := next(backlog, None)):
                executor.submit(task, _find_flaws, store, task[1])
            if len(executor) == 0:
                return
            if ended := executor.next_ended():
                audit, work = ended.label
                if ended.is_lost:
                    raise RunError(f"every worker that tried to recompute {audit.file} died")
                _record_flaws(audit, ended.value)
                audit.recomputed, done = audit.recomputed + work.size, done + work.size
                progress.update(done / total, done)
