"""The counts that store a row for each shard."""

from abc import abstractmethod
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random
from time import thread_time

import pyarrow as pa

from magicseeds.core.stats.estimates import from_sample

from ...display.amounts import time_in_words
from ..plan import MOST_BLOCKS, FixedPlan
from .base import CountJob, UnitCost

_SAMPLES_FOR_A_NOTICE, _NOTICE_SECONDS = 16, 3600
ROW_BYTES = 12  # stored, as in runs of orders 9 and 10


@dataclass(frozen=True)
class ShardwiseCount(CountJob):
    @abstractmethod
    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        """Lists the name and weight of each shard of a unit. Units are numbered in a pseudo-random sequence."""

    @abstractmethod
    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        """Returns the counts of those shards, and yields now and then on the way."""

    @abstractmethod
    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        """Counts a random symmetric image of a shard, which takes the kernel down other paths to the same number."""

    @abstractmethod
    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        """Measures what a unit costs, in about a second at most. Of a long unit it times only a share."""

    @abstractmethod
    def may_be_long(self) -> bool:
        """Says at once whether the count may be so long that its cost is worth some seconds of measuring."""

    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        rng = Random(random_seed)
        return (self.sample_cost(unit, rng) for unit in self.shuffled_units(random_seed))

    def cost_notice(self, share: float) -> str | None:
        if not self.may_be_long():
            return None
        times = [cost.seconds for cost in islice(self.sample_costs(0), _SAMPLES_FOR_A_NOTICE)]
        seconds, error = from_sample(times, share * self.plan().units)
        cost = f"{time_in_words(seconds, error)} of core time, to judge by a quick sample"
        return f"This will take {cost}." if seconds > _NOTICE_SECONDS else None

    def name_of(self, unit: int) -> str:
        shards = self.shards_of(unit)
        name = f"shard {shards[0][0] if shards else 0}"
        return f"{name}, with the other {len(shards) - 1} of its unit," if len(shards) > 1 else name

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[pa.Table | None]:
        if shards := self.shards_of(unit):
            began = thread_time()
            counts = yield from self.count_unit(unit)
            seconds = (thread_time() - began) / len(shards)
            columns = [*zip(*shards, strict=True), counts, [seconds] * len(shards), [unit] * len(shards)]
            yield pa.table(columns, schema=self.schema())

    def check_unit(self, unit: int, rows: pa.Table, again: list[int], rng: Random) -> Generator[None, None, list[str]]:
        stored = rows.to_pylist()
        if [(row["shard"], row["weight"]) for row in stored] != self.shards_of(unit):
            return [f"{self.name_of(unit)} has other shards or weights than the plan"]
        flaws = []
        for row in (stored[place] for place in again):
            if (count := (yield from self.count_image(row["shard"], rng))) != row["count"]:
                flaws.append(f"shard {row['shard']} is stored as {row['count']}, but a symmetric image counts {count}")
        return flaws


def count_plan(name: str, units: int) -> FixedPlan:
    """Makes blocks of about 32 units, but at least 128 blocks, so that there are enough to share out."""
    units = max(units, 1)  # even a count of nothing stores its table
    return FixedPlan(name, units, min(units, max(128, units // 32), MOST_BLOCKS))
