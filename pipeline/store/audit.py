"""Checks everything that a block holds, and digests its results."""

from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from ..jobs.base import DatasetJob, SummedJob
from ..jobs.digest import Digest
from ..jobs.stream import first_rows
from . import blockfile
from .manifest import Damaged
from .record import Record
from .store import Store
from .survey import Problem


@dataclass
class Audit:
    block: int
    record: Record | None = None  # None if the whole file is bad
    digest: bytes = b""
    problems: list[Problem] = field(default_factory=list)
    bad_units: set[int] = field(default_factory=set)
    recomputed: int = 0


def _hosts(content: bytes) -> str:
    with suppress(Damaged):
        return ", ".join(sorted({maker.host for maker in blockfile.read_record(content).makers}))
    return "a host that the file no longer names"


def _check_file(store: Store, block: int, content: bytes) -> Generator[None, None, tuple[Record, bytes]]:
    job, record = store.job, store.checked_record(block, content)
    if record.units != sorted(set(record.units) & set(store.plan.units_of(block))):
        raise Damaged("it holds a unit twice, or one of another block")
    digest, tally = Digest(job.schema()), Counter[str]()
    for rows in blockfile.read_pieces(content):
        if flaw := job.find_flaw(rows):
            raise Damaged(flaw)
        digest.add(rows)
        tally.update(job.tally(rows))
        yield
    if tally != Counter(record.tally):
        raise Damaged("its rows do not add up to the sums in its footer")
    return record, digest.value()


def _recompute_block(store: Store, job: DatasetJob, audit: Audit, rows: int) -> Generator[None, None, None]:
    again = Digest(job.schema())
    pieces = job.compute(audit.block, source=store.read_rows([audit.block]))
    for piece in first_rows(pieces, rows if job.row_limit() and rows else None):
        again.add(piece)
        yield
    audit.recomputed += 1
    if again.value() != audit.digest:
        raise Damaged("computed again, it gives other rows")


def _check_units(
    store: Store, job: SummedJob, audit: Audit, chosen: set[int], rng: Random
) -> Generator[None, None, None]:
    first_row = 0
    for unit, (rows, maker) in store.read_units(audit.block).items():
        again = [row for row in range(rows.num_rows) if first_row + row in chosen]
        audit.recomputed += len(again)
        first_row += rows.num_rows
        for flaw in (yield from job.check_unit(unit, rows, again, rng)):
            audit.problems.append(Problem(store.file_of(audit.block), f"{flaw} (made on {maker.host})"))
            audit.bad_units.add(unit)


def pieces_to_recompute(store: Store, rows: int) -> int:
    """How many things in a block can be computed again: each row of a summed job, or a dataset's block as a whole."""
    return rows if isinstance(store.job, SummedJob) else 1


def audit_block(
    store: Store, block: int, plan_is_ours: bool, chosen: set[int], rng: Random
) -> Generator[None, None, Audit]:
    """Checks a block. `chosen` numbers those of its `pieces_to_recompute` that are to be computed again."""
    audit, name = Audit(block), store.file_of(block)
    content = store.folder.read(name) or b""
    try:
        record, audit.digest = yield from _check_file(store, block, content)
        if isinstance(store.job, DatasetJob) and chosen:
            yield from _recompute_block(store, store.job, audit, record.tally.get("rows", 0))
    except Damaged as damage:
        audit.problems.append(Problem(name, f"{damage} (made on {_hosts(content)})"))
        return audit
    audit.record = record
    if isinstance(store.job, SummedJob) and plan_is_ours:
        yield from _check_units(store, store.job, audit, chosen, rng)
    return audit
