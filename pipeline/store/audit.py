"""Checks everything that a block holds, and digests its results."""

from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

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


def _recompute_dataset(store: Store, audit: Audit, rows: int) -> Generator[None, None, None]:
    again = Digest(store.job.schema())
    pieces = store.job.compute(audit.block, source=store.read_rows([audit.block]))
    for piece in first_rows(pieces, rows if store.job.row_limit() and rows else None):
        again.add(piece)
        yield
    audit.recomputed += 1
    if again.value() != audit.digest:
        raise Damaged("computed again, it gives other rows")


def audit_block(
    store: Store, block: int, plan_is_ours: bool, chosen: set[int], chance: Random
) -> Generator[None, None, Audit]:
    """`chosen` numbers what to compute again: rows of a count, or 0 for the whole of a dataset's block."""
    audit, name = Audit(block), store.file_of(block)
    content = store.folder.read(name) or b""
    try:
        record, audit.digest = yield from _check_file(store, block, content)
        if store.job.is_dataset and chosen:
            yield from _recompute_dataset(store, audit, record.tally.get("rows", 0))
    except Damaged as damage:
        audit.problems.append(Problem(name, f"{damage} (made on {_hosts(content)})"))
        return audit
    audit.record, first = record, 0
    for unit, (rows, maker) in store.read_units(block).items() if plan_is_ours and not store.job.is_dataset else ():
        again = [row for row in range(rows.num_rows) if first + row in chosen]
        audit.recomputed, first = audit.recomputed + len(again), first + rows.num_rows
        for flaw in (yield from store.job.check_unit(unit, rows, again, chance)):
            audit.problems.append(Problem(name, f"{flaw} (made on {maker.host})"))
            audit.bad_units.add(unit)
    return audit
