"""The job that counts by backtracking. A shard is a **prefix**: a partial square whose completions it counts."""

from collections.abc import Generator
from dataclasses import dataclass
from random import Random
from time import thread_time

import numpy as np

from magicseeds.core.backtrack.sampling import rough_count
from magicseeds.core.backtrack.search import count_in_steps, prefix_shards
from magicseeds.core.space import SEEDS_PER_SECOND, SearchSpace
from magicseeds.core.squares.symmetry import random_image
from magicseeds.core.stats import shuffled

from ...engine.memo import per_job
from ...job.base import Plan, as_flags
from .base import ROW_BYTES, UNIT_SECONDS, ShardwiseCount, UnitCost, count_plan

_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class BacktrackCount(ShardwiseCount):
    symmetry: bool = True
    given: str | None = None
    depth: int | None = None

    tag = "count-backtrack"
    method = "backtrack"

    @classmethod
    def of_space(cls, space: SearchSpace, depth: int | None = None) -> "BacktrackCount":
        return cls(space.order, space.is_unrestricted, space.given, depth)

    def space(self) -> SearchSpace:
        return SearchSpace(self.order, self.given, use_symmetry=self.symmetry)

    def describe(self) -> str:
        command = f"count {self.order} --method backtrack{as_flags(depth=self.depth)}"
        return command + (self.given_flag() or ("" if self.symmetry else " --no-symmetry"))

    def given_square(self) -> str | None:
        return self.given or self.named

    @per_job
    def _shards(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the prefixes, their weights, and the index of each unit's shard."""
        prefixes, weights = prefix_shards(*self.space().weighted_starts(), self.depth)
        return prefixes, weights, shuffled(np.arange(len(prefixes)), len(prefixes))

    def plan(self) -> Plan:
        return count_plan("prefixes-1", len(self._shards()[0]))

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        _, weights, shard_of = self._shards()
        return [(int(shard), int(weights[shard])) for shard in shard_of[unit : unit + 1]]

    def prefix(self, shard: int) -> np.ndarray:
        return self._shards()[0][shard]

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        [(shard, _)] = self.shards_of(unit)
        return [(yield from self._count(self.prefix(shard)))]

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        return self._count(random_image(self.prefix(shard), rng))

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        began, seeds, shards = thread_time(), 0, self.shards_of(unit)
        for prefix in (self.prefix(shard) for shard, _ in shards):
            for step in count_in_steps(prefix):
                seeds += step
                if seeds and (seconds := thread_time() - began) > _SAMPLE_SECONDS:
                    return UnitCost(seconds * max(rough_count(prefix, 1024) / seeds, 1), 0, ROW_BYTES)
        return UnitCost(thread_time() - began, 0, ROW_BYTES * len(shards))

    def rough_seconds(self) -> float:
        prefixes, _, shard_of = self._shards()
        mean = sum(rough_count(prefixes[shard], 128) for shard in shard_of[:8]) / 8
        return len(prefixes) * (mean / SEEDS_PER_SECOND + UNIT_SECONDS)

    def warm_up(self) -> None:
        sum(count_in_steps(SearchSpace(4).start()))

    def _count(self, prefix: np.ndarray) -> Generator[None, None, int]:
        total = 0
        for step in count_in_steps(prefix):
            total += step
            yield
        return total
