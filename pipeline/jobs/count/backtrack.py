"""Counting by backtracking: a shard is a prefix of the search order."""

from collections.abc import Generator
from dataclasses import dataclass
from random import Random
from time import thread_time
from typing import ClassVar

import numpy as np

from magicseeds.core.backtrack.sampling import rough_count
from magicseeds.core.backtrack.search import count_in_steps
from magicseeds.core.backtrack.shards import prefix_shards
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.squares.notation import from_string
from magicseeds.core.squares.symmetry import filling_classes, random_image
from magicseeds.core.stats.shuffle import shuffled

from ..base import Plan
from ..memo import per_job
from .base import CountJob, UnitCost, count_plan

_SAMPLE_SECONDS = 0.1
_MANY_SEEDS = 10**10  # some minutes of a core


@dataclass(frozen=True)
class BacktrackCount(CountJob):
    symmetry: bool = True
    given: str | None = None
    depth: int | None = None

    kind: ClassVar[str] = "count-backtrack"
    method: ClassVar[str] = "backtrack"

    def describe(self) -> str:
        words = f"count {self.order} --method backtrack"
        words += f" --given - <<< {self.given}" if self.given else "" if self.symmetry else " --no-symmetry"
        return words + ("" if self.depth is None else f" --depth {self.depth}")

    def is_normalized(self) -> bool:
        return self.given is None

    @per_job
    def _shards(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The prefixes, their weights, and the order in which units take them."""
        if self.symmetry:
            starts, weights = filling_classes(self.order)
        else:
            start = from_string(self.given) if self.given else normalized_start(self.order)
            starts, weights = start[None], np.ones(1, np.int64)
        prefixes, weights = prefix_shards(starts, weights, self.depth)
        return prefixes, weights, shuffled(np.arange(len(prefixes)), len(prefixes))

    def plan(self) -> Plan:
        return count_plan("prefixes-1", len(self._shards()[0]))

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        _, weights, order = self._shards()
        return [(int(shard), int(weights[shard])) for shard in order[unit : unit + 1]]

    def prefix(self, shard: int) -> np.ndarray:
        return self._shards()[0][shard]

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        [(shard, _)] = self.shards_of(unit)
        return [(yield from _count(self.prefix(shard)))]

    def count_image(self, shard: int, chance: Random) -> Generator[None, None, int]:
        return _count(random_image(self.prefix(shard), chance))

    def sample_cost(self, unit: int, chance: Random) -> UnitCost:
        began, seeds, shards = thread_time(), 0, self.shards_of(unit)
        for prefix in (self.prefix(shard) for shard, _ in shards):
            for step in count_in_steps(prefix):
                seeds += step
                if seeds and (seconds := thread_time() - began) > _SAMPLE_SECONDS:
                    return UnitCost(seconds * max(rough_count(prefix, 1024) / seeds, 1), 0, 1)
        return UnitCost(thread_time() - began, 0, len(shards))

    def may_be_long(self) -> bool:
        prefixes, _, order = self._shards()
        return sum(rough_count(prefixes[shard], 128) for shard in order[:8]) * len(order) / 8 > _MANY_SEEDS

    def warm_up(self) -> None:
        sum(count_in_steps(normalized_start(4)))


def _count(square: np.ndarray) -> Generator[None, None, int]:
    total = 0
    for step in count_in_steps(square):
        total += step
        yield
    return total
