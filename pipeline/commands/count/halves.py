"""The job that counts by halves (see docs/halves.md).

A shard is a colouring of the fixed cells, and is numbered by the smallest colouring in its orbit.
"""

from collections.abc import Generator
from dataclasses import dataclass
from random import Random
from time import thread_time

import numpy as np

from magicseeds.core.halves.even import count_even, sample_cost
from magicseeds.core.halves.geometry import ORDERS
from magicseeds.core.halves.odd import count_odd
from magicseeds.core.halves.shards import CrossShards, all_shards, crosses_of, moves_of, shards_with_cross
from magicseeds.core.halves.workspace import Workspace
from magicseeds.core.stats import shuffled

from ...engine.memo import per_job, per_thread
from ...job.base import Plan
from .base import ROW_BYTES, ShardwiseCount, UnitCost, count_plan

_thread_workspace = per_thread(Workspace)
_ROUGH_SECONDS = {5: 0.1, 6: 0.1, 7: 0.5, 8: 90, 9: 90, 10: 6e6}


@dataclass(frozen=True)
class HalvesCount(ShardwiseCount):
    tag = "count-halves"
    method = "halves"

    def describe(self) -> str:
        return f"count {self.order} --method halves{self.given_flag()}"

    @per_job
    def _unit_sequence(self) -> np.ndarray:
        """Returns the shuffled units. Each is a shard or, at even orders, all the shards with one cross."""
        units = len(all_shards(self.order)[0] if self.order % 2 else crosses_of(self.order))
        return shuffled(np.arange(units), units)

    def _unit_shards(self, unit: int) -> CrossShards:
        index = self._unit_sequence()[unit]
        if self.order % 2 == 0:
            return shards_with_cross(self.order, int(crosses_of(self.order)[index]))
        shard, weight = (column[index : index + 1] for column in all_shards(self.order))
        return CrossShards(shard, weight, shard)

    def plan(self) -> Plan:
        return count_plan("halves-1" if self.order % 2 else "halves-with-centre-1", len(self._unit_sequence()))

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        own = self._unit_shards(unit)
        return list(zip(own.names.tolist(), own.weights.tolist(), strict=True))

    def count_shards(self, shards: list[int]) -> Generator[None, None, list[int]]:
        if self.order % 2 == 0:
            return (yield from count_even(_thread_workspace(self.order), shards))
        yield
        return [count_odd(_thread_workspace(self.order), shard) for shard in shards]

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        return self.count_shards(self._unit_shards(unit).shards.tolist())

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        [count] = yield from self.count_shards([rng.choice(moves_of(self.order).images(shard).tolist())])
        return count

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        workspace, shards = _thread_workspace(self.order), self._unit_shards(unit).shards.tolist()
        if self.order % 2 == 0:
            return UnitCost(*sample_cost(workspace, shards, rng), ROW_BYTES * len(shards))
        began = thread_time()
        count_odd(workspace, shards[0])
        return UnitCost(thread_time() - began, 0, ROW_BYTES)

    def worker_bytes(self) -> int:
        return 2**30 if self.order == max(ORDERS) else 0

    def rough_seconds(self) -> float:
        return _ROUGH_SECONDS[self.order]

    def warm_up(self) -> None:
        small = HalvesCount(6 - self.order % 2)
        for unit in range(min(small.plan().units, 20)):
            list(small.count_unit(unit))
