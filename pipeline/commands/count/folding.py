"""The job that counts the seeds of a symmetric kind by folding (see docs/folding.md). A shard is a slice."""

from collections.abc import Generator
from dataclasses import dataclass
from random import Random

import numpy as np

from magicseeds.core.folding.counter import CaseCounter, Slice, case_counters, count_fixed
from magicseeds.core.folding.moves import kind_moves
from magicseeds.core.folding.workspace import Workspace
from magicseeds.core.stats import shuffled
from magicseeds.core.steps import finish

from ...choices import Kind
from ...engine.memo import per_job, per_thread
from ...job.base import Plan
from .base import ROW_BYTES, ShardwiseCount, UnitCost, count_plan

# These constants define stored units, so never retune them.
ENTRIES_PER_UNIT, MIN_UNITS = 1 << 19, 16

_ROUGH_SECONDS = {
    ("centrally_symmetric", 11): 10,
    ("centrally_symmetric", 12): 8e3,
    ("horizontally_symmetric", 12): 30,
    ("doubly_symmetric", 16): 3,
}
_SAMPLE_SECONDS = 2
_BYTES_PER_ENTRY = 10  # of the two tables, with the slack that they grow by

thread_workspace = per_thread(lambda order: Workspace())


def warm_up_folding() -> None:
    finish(count_fixed(4, kind_moves(4, "doubly_symmetric"), Workspace()))


@dataclass(frozen=True)
class FoldingCount(ShardwiseCount):
    seed_kind: Kind

    tag = "count-folding"
    method = "folding"

    def describe(self) -> str:
        return f"count {self.order} --kind {self.seed_kind} --method folding{self.given_flag()}"

    def kind_counted(self) -> Kind:
        return self.seed_kind

    @per_job
    def _slices(self) -> list[tuple[CaseCounter, Slice]]:
        counters = case_counters(self.order, kind_moves(self.order, self.seed_kind))
        return [(counter, part) for counter in counters for part in counter.slices]

    @per_job
    def _units(self) -> list[list[int]]:
        """Splits the shuffled slices among the units, round-robin."""
        size, entries = len(self._slices()), sum(part.entries for _, part in self._slices())
        units = min(size, max(MIN_UNITS, entries // ENTRIES_PER_UNIT))
        shards = shuffled(np.arange(size), size).tolist() if size else []
        return [shards[unit::units] for unit in range(units)] or [[]]

    def plan(self) -> Plan:
        return count_plan("folding-1", len(self._units()))

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        return [(shard, self._slices()[shard][0].case.weight) for shard in self._units()[unit]]

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        counts = []
        for counter, part in (self._slices()[shard] for shard in self._units()[unit]):
            counts.append((yield from counter.count(part, thread_workspace(self.order))))
        return counts

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        counter, part = self._slices()[shard]
        return counter.count_image(part, thread_workspace(self.order), rng)

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        fraction = min(1, _SAMPLE_SECONDS * self.plan().units / self.rough_seconds())
        seeds, seconds, entries = 0.0, 0.0, 0
        for counter, part in (self._slices()[shard] for shard in self._units()[unit]):
            found, taken = counter.sample(part, thread_workspace(self.order), fraction, rng)
            seeds, seconds, entries = seeds + counter.case.weight * found, seconds + taken, max(entries, part.entries)
        return UnitCost(seconds, _BYTES_PER_ENTRY * entries, ROW_BYTES * len(self._units()[unit]), seeds, fraction == 1)

    def rough_seconds(self) -> float:
        return _ROUGH_SECONDS.get((self.seed_kind, self.order), 0.3)

    def warm_up(self) -> None:
        warm_up_folding()
