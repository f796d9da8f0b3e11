"""Computes a share of a run again on a cluster, for `verify`, and notes in the audits what came out otherwise."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from random import Random

from magicseeds.core.steps import Steps

from ..arguments.options import Settings
from ..display.progress import show_progress
from ..errors import RunError
from ..jobs.base import DatasetJob, SummedJob
from ..jobs.digest import Digest
from ..jobs.stream import first_rows
from ..store.audit import Audit
from ..store.record import UnitRows
from ..store.store import Store
from .cluster import connect
from .task import Abandoned, code_fingerprint, get_ready, watched

_MOST_TASKS = 2000  # past that, a task takes several units

Flaws = list[tuple[int | None, str, str]]  # each with its unit, or None for a whole block, and the host that made it


@dataclass(frozen=True)
class _Units:
    """Some units of a summed job. They bring their rows along, so the worker needs no storage."""

    units: list[tuple[int, UnitRows, list[int]]]  # each with the places of the rows to compute again
    random_seed: float

    @property
    def size(self) -> int:
        return sum(len(again) for _, _, again in self.units)

    def flaws(self, store: Store) -> Steps[Flaws]:
        assert isinstance(store.job, SummedJob)
        rng, flaws = Random(self.random_seed), Flaws()
        for unit, (rows, maker), again in self.units:
            flaws += [(unit, flaw, maker.host) for flaw in (yield from store.job.check_unit(unit, rows, again, rng))]
        return flaws


@dataclass(frozen=True)
class _Block:
    """A block of a dataset, which is computed again as a whole."""

    block: int
    rows: int
    digest: bytes
    host: str
    size = 1

    def flaws(self, store: Store) -> Steps[Flaws]:
        job, digest = store.job, Digest(store.job.schema())
        assert isinstance(job, DatasetJob)
        store.require_sight(store.file_of(self.block))
        pieces = watched(job.compute(self.block, source=store.read_source(self.block)))
        for piece in first_rows(pieces, self.rows if job.row_limit() and self.rows else None):
            digest.add(piece)
            yield None
        return [] if digest.value() == self.digest else [(None, "computed again, it gives other rows", self.host)]


def _find_flaws(store: Store, work: _Units | _Block, clients_code: str) -> Flaws:
    """This is what runs on a worker."""
    get_ready(store.manifest, clients_code)
    flaws = Flaws()

    def steps() -> Iterator[float | None]:
        flaws.extend((yield from work.flaws(store)))

    with suppress(Abandoned):
        for _ in watched(steps()):
            pass
    return flaws


def _size_of(store: Store, audit: Audit) -> int:
    """Says how many things in a block can be computed again: each row of a summed job, or a dataset's whole block."""
    assert audit.record is not None
    return sum(audit.record.unit_rows) if isinstance(store.job, SummedJob) else 1


def _deal_out(sizes: list[int], share: float, rng: Random) -> list[int]:
    """Says how many things to compute again in each block. The share is rounded up once, and dealt out evenly."""
    wanted, total, before, start = [], sum(sizes), 0, rng.random()
    rate = ceil(share * total) / max(total, 1)
    for size in sizes:
        wanted.append(min(size, int((before + size) * rate + start) - int(before * rate + start)))
        before += size
    return wanted


def _work_in(store: Store, audit: Audit, wanted: int, most_units: int, rng: Random) -> Iterator[_Units | _Block]:
    assert audit.record is not None
    if not isinstance(store.job, SummedJob):
        yield _Block(audit.block, sum(audit.record.unit_rows), audit.digest, audit.record.makers[0].host)
        return
    chosen, first_row, units = set(rng.sample(range(_size_of(store, audit)), wanted)), 0, []
    for unit, stored in store.read_units(audit.block).items():
        again = [row for row in range(stored.rows.num_rows) if first_row + row in chosen]
        first_row += stored.rows.num_rows
        if again and unit not in audit.bad_units:
            units.append((unit, stored, again))
    for first in range(0, len(units), most_units):
        yield _Units(units[first : first + most_units], rng.random())


def _note(audit: Audit, flaws: Flaws) -> None:
    for unit, flaw, host in flaws:
        if unit is None:
            audit.condemn(flaw, host)
        else:
            audit.condemn_unit(unit, flaw, host)


def recompute(store: Store, audits: list[Audit], share: float, rng: Random, settings: Settings) -> None:
    audits = [audit for audit in audits if audit.record]
    wanted = _deal_out([_size_of(store, audit) for audit in audits], share, rng)
    total, done = sum(wanted), 0
    if total == 0:
        return
    backlog = (
        (audit, work)
        for audit, number in zip(audits, wanted, strict=True)
        if number
        for work in _work_in(store, audit, number, ceil(total / _MOST_TASKS), rng)
    )
    with show_progress("Getting the kernels ready", shown=settings.progress):
        store.job.warm_up()
    with (
        connect(settings, store.job.worker_bytes()) as workers,
        workers.at_work(),
        show_progress("Computing again", "checks", shown=settings.progress) as progress,
    ):
        while True:
            while workers.has_room() and (task := next(backlog, None)):
                workers.submit(task, _find_flaws, store, task[1], code_fingerprint(), name="verify")
            if len(workers) == 0:
                return
            if ended := workers.next_ended():
                audit, work = ended.label
                if ended.is_lost:
                    raise RunError(f"computing {audit.file} again kills one worker after another")
                _note(audit, ended.value)
                audit.recomputed, done = audit.recomputed + work.size, done + work.size
                progress.update(done / total, done)
