"""Counting the seeds of one kind: a shard is a start, and a share of one list of its options."""

from collections.abc import Generator
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import ClassVar

import numpy as np

from magicseeds.core.kinds.space import KindSpace
from magicseeds.core.partitions.options import Lists, dealt
from magicseeds.core.partitions.search import count_partitions
from magicseeds.core.partitions.sizes import sample
from magicseeds.core.stats.shuffle import shuffled
from magicseeds.core.steps import finish

from ..memo import per_job
from ..plan import FixedPlan
from .base import UnitCost
from .shardwise import ROW_BYTES, ShardwiseCount, count_plan

# These are the plan, so they must not change.
FEWEST_SHARDS, MOST_SHARDS = 128, 100_000
CHOICES_IN_A_SHARD = 100_000_000  # about a second

_MANY_CHOICES = 10**10
_BYTES_FOR_AN_OPTION = 90


@dataclass(frozen=True)
class KindCount(ShardwiseCount):
    seed_kind: str
    symmetry: bool = True
    given: str | None = None

    kind: ClassVar[str] = "count-kind"
    method: ClassVar[str] = "backtrack"

    def space(self) -> KindSpace:
        return KindSpace(self.order, self.seed_kind, self.given, use_symmetry=self.symmetry)

    def describe(self) -> str:
        words = f"count {self.order} --kind {self.seed_kind}"
        if self.given:
            return f"{words} --given - <<< {self.given}"
        return words if self.symmetry else f"{words} --no-symmetry"

    def is_normalized(self) -> bool:
        return self.given is None

    def kind_counted(self) -> str:
        return self.seed_kind

    @per_job
    def _shares(self) -> int:
        """The number of shards that each start is dealt into."""
        space = self.space()
        choices = space.rough_size().choices
        shards = min(max(FEWEST_SHARDS, choices / CHOICES_IN_A_SHARD), MOST_SHARDS, max(choices, 1))
        return ceil(shards / max(len(space.starts()), 1))

    def _size(self) -> int:
        return len(self.space().starts()) * self._shares()

    def plan(self) -> FixedPlan:
        return count_plan("shares-of-options-1", self._size())

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        shards = shuffled(np.array([unit]), self._size()).tolist() if self._size() else []
        return [(shard, self.space().weight(shard // self._shares())) for shard in shards]

    def _lists(self, shard: int) -> Lists:
        start, share = divmod(shard, self._shares())
        return dealt(self.space().rule(), self.space().lists(start), share, self._shares())

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        [(shard, _)] = self.shards_of(unit)
        return [(yield from count_partitions(self.space().rule(), self._lists(shard)))]

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        lists = self.space().image_of_share(*divmod(shard, self._shares()), self._shares(), rng)
        return count_partitions(self.space().rule(), lists)

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        for shard, weight in self.shards_of(unit):
            lists = self._lists(shard)
            seeds, seconds = sample(self.space().rule(), lists, rng)
            return UnitCost(seconds, _BYTES_FOR_AN_OPTION * sum(map(len, lists)), ROW_BYTES, weight * seeds)
        return UnitCost(0, 0, 0, 0)

    def may_be_long(self) -> bool:
        return self.space().rough_size().choices > _MANY_CHOICES

    def warm_up(self) -> None:
        small = KindSpace(4, "self_orthogonal")
        finish(count_partitions(small.rule(), dealt(small.rule(), small.lists(0), 0, 1)))
