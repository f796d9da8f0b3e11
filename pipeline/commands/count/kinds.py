"""The job that counts the seeds of one kind.

The search from each start (see `KindSpace`) is split round-robin into **shares**, and each share is a shard.
"""

from collections.abc import Generator
from dataclasses import dataclass
from math import ceil
from random import Random

import numpy as np

from magicseeds.core.kinds.space import CHOICES_PER_SHARD, KindSpace
from magicseeds.core.partitions.options import Lists, split_round_robin
from magicseeds.core.partitions.search import count_partitions
from magicseeds.core.partitions.sizes import sample
from magicseeds.core.stats import shuffled
from magicseeds.core.steps import finish

from ...choices import Kind
from ...engine.memo import per_job
from ...job.base import Plan
from .base import ROW_BYTES, UNIT_SECONDS, ShardwiseCount, UnitCost, count_plan

# These constants define stored units, so never retune them.
MIN_SHARDS, MAX_SHARDS = 128, 100_000

_BYTES_PER_OPTION = 90


@dataclass(frozen=True)
class KindCount(ShardwiseCount):
    seed_kind: Kind
    symmetry: bool = True
    given: str | None = None

    tag = "count-kind"
    method = "backtrack"

    def space(self) -> KindSpace:
        return KindSpace(self.order, self.seed_kind, self.given, use_symmetry=self.symmetry)

    def describe(self) -> str:
        command = f"count {self.order} --kind {self.seed_kind}"
        return command + (self.given_flag() or ("" if self.symmetry else " --no-symmetry"))

    def given_square(self) -> str | None:
        return self.given or self.named

    def kind_counted(self) -> Kind:
        return self.seed_kind

    @per_job
    def _shares(self) -> int:
        """Returns the number of shards that each start is split into."""
        space = self.space()
        choices = space.rough_size().choices
        shards = min(max(MIN_SHARDS, choices / CHOICES_PER_SHARD), MAX_SHARDS, max(choices, 1))
        return ceil(shards / max(len(space.starts()), 1))

    def _size(self) -> int:
        """Returns the total number of shards."""
        return len(self.space().starts()) * self._shares()

    def plan(self) -> Plan:
        return count_plan("shares-of-options-1", self._size())

    @per_job
    def _shards(self) -> list[int]:
        return shuffled(np.arange(self._size()), self._size()).tolist() if self._size() else []

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        return [(shard, self.space().weight(shard // self._shares())) for shard in self._shards()[unit : unit + 1]]

    def _searches(self, shard: int) -> list[tuple[int, Lists]]:
        shares, rule = self._shares(), self.space().rule()
        start, share = divmod(shard, shares)
        searches = self.space().searches(start)
        return [(weight, split_round_robin(rule, lists, share, shares)) for weight, lists in searches]

    def _count(self, searches: list[tuple[int, Lists]]) -> Generator[None, None, int]:
        total = 0
        for weight, lists in searches:
            total += weight * (yield from count_partitions(self.space().rule(), lists))
        return total

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        [(shard, _)] = self.shards_of(unit)
        return [(yield from self._count(self._searches(shard)))]

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        return self._count([(weight, self.space().random_image(lists, rng)) for weight, lists in self._searches(shard)])

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        seeds, seconds, options, is_exact = 0.0, 0.0, 0, True
        for shard, shard_weight in self.shards_of(unit):
            for weight, lists in self._searches(shard):
                found, taken, is_complete = sample(self.space().rule(), lists, rng)
                seeds, seconds = seeds + shard_weight * weight * found, seconds + taken
                options, is_exact = max(options, sum(map(len, lists))), is_exact and is_complete
        return UnitCost(seconds, _BYTES_PER_OPTION * options, ROW_BYTES, seeds, is_exact)

    def rough_seconds(self) -> float:
        return self.space().rough_size().choices / CHOICES_PER_SHARD + self._size() * UNIT_SECONDS

    def warm_up(self) -> None:
        small = KindSpace(4, "self_orthogonal")
        finish(count_partitions(small.rule(), split_round_robin(small.rule(), small.lists(0), 0, 1)))
