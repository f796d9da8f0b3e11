"""The state of a stored run, computed from the records of its blocks."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import RunError
from .blockfile import Record
from .manifest import Manifest


class Problem(NamedTuple):
    file: str  # relative to the run's folder
    cause: str

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


class DamagedRun(RunError):
    """A file of a run fails its check."""


def damage_error(location: str, problems: list[Problem]) -> DamagedRun:
    others = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    return DamagedRun(
        f"the run in {location} is damaged: {problems[0]}{others}; repeat the run's command to compute it again, or "
        "move it aside with `verify(repair=True)`"
    )


@dataclass
class Survey:
    """What a scan of a run's folder found: the finished work, its sums, and any problems.

    The **front** is the finished units before the first gap. Cheap units finish first, so only the front is an unbiased
    sample for a running estimate.
    """

    manifest: Manifest
    tally: Counter[str] = field(default_factory=Counter)
    front: Counter[str] = field(default_factory=Counter)  # its tally, and its number of "units"
    units_done: int = 0
    size: int = 0  # in bytes
    row_counts: dict[int, int] = field(default_factory=dict)  # by block; 0 if it is damaged
    finished: set[int] = field(default_factory=set)
    begun: dict[int, set[int]] = field(default_factory=dict)  # unfinished block -> its finished units
    last_block: int | None = None
    derived: list[str] = field(default_factory=list)  # the derived tables whose files are intact
    damaged: list[Problem] = field(default_factory=list)
    unexpected: list[Problem] = field(default_factory=list)  # files in the table's folder that are not blocks

    def add(self, record: Record) -> None:
        """Adds one block's record. Blocks must be added in ascending order."""
        self.tally.update(record.tally)
        # A block with no file belongs to another part, so it is not a gap.
        if not self.begun:
            self.front.update(record.front or {**record.tally, "units": len(record.units)})
        self.row_counts[record.block] = sum(record.unit_rows)
        self.units_done += len(record.units)
        if len(record.units) == len(self.manifest.plan.units_of(record.block)):
            self.finished.add(record.block)
        else:
            self.begun[record.block] = set(record.units)
        if record.last:
            self.last_block = record.block

    def blocks(self) -> list[int]:
        return sorted(self.finished | self.begun.keys())

    def fraction_done(self) -> float:
        plan = self.manifest.plan
        if not plan.is_open:
            return self.units_done / plan.units
        ran_out = self.last_block is not None and len(self.finished) == self.last_block + 1
        if plan.limit is None:  # it grows in rounds, so only its job can tell how far it is
            return float(ran_out and max(self.finished) == self.last_block)
        return 1.0 if ran_out else self.tally["rows"] / plan.limit

    def is_complete(self) -> bool:
        return self.fraction_done() == 1 and not self.damaged
