"""Checks everything that a block holds, and digests its results."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from magicseeds.core.steps import Steps

from ..jobs.base import SummedJob
from ..jobs.digest import Digest
from . import blockfile
from .manifest import Damaged
from .record import Record
from .store import Store
from .survey import Problem


@dataclass
class Audit:
    block: int
    file: str
    record: Record | None = None  # None if the whole file is bad
    digest: bytes = b""
    problems: list[Problem] = field(default_factory=list)
    bad_units: set[int] = field(default_factory=set)
    recomputed: int = 0

    def condemn(self, flaw: str, hosts: str) -> None:
        self.problems.append(Problem(self.file, f"{flaw} (made on {hosts})"))
        self.record = None

    def condemn_unit(self, unit: int, flaw: str, host: str) -> None:
        self.problems.append(Problem(self.file, f"{flaw} (made on {host})"))
        self.bad_units.add(unit)


def _hosts(content: bytes) -> str:
    with suppress(Damaged):
        return ", ".join(sorted({maker.host for maker in blockfile.read_record(content).makers}))
    return "a host that the file no longer names"


def _check_file(store: Store, block: int, content: bytes) -> Steps[tuple[Record, bytes]]:
    job, record = store.job, store.checked_record(block, content)
    if record.units != sorted(set(record.units) & set(store.plan.units_of(block))):
        raise Damaged("it holds a unit twice, or one of another block")
    digest, tally = Digest(job.schema()), Counter[str]()
    for rows in blockfile.read_pieces(content):
        if flaw := job.find_flaw(rows):
            raise Damaged(flaw)
        digest.add(rows)
        tally.update(job.tally(rows))
        yield None
    if tally != Counter(record.tally):
        raise Damaged("its rows do not add up to the sums in its footer")
    return record, digest.value()


def audit_block(store: Store, block: int, plan_is_ours: bool) -> Steps[Audit]:
    """Checks all of a block that needs no computing again."""
    audit, job = Audit(block, store.file_of(block)), store.job
    content = store.folder.read(audit.file) or b""
    try:
        audit.record, audit.digest = yield from _check_file(store, block, content)
    except Damaged as damage:
        audit.condemn(str(damage), _hosts(content))
        return audit
    if isinstance(job, SummedJob) and plan_is_ours:
        for unit, (rows, maker) in store.read_units(block).items():
            for flaw in (yield from job.check_unit(unit, rows, again=[], rng=Random(0))):
                audit.condemn_unit(unit, flaw, maker.host)
    return audit
