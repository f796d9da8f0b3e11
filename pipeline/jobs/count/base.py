"""What every count has in common: its table of shards, and how they add up."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import factorial
from random import Random
from time import thread_time
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from magicseeds.core.stats.estimates import from_sample, from_sums
from magicseeds.core.stats.shuffle import shuffled

from ...display.amounts import time_in_words
from ..base import MEASURED, SummedJob
from ..plan import MOST_BLOCKS, FixedPlan
from ..result import Totals
from .result import CountResult

_SCHEMA = pa.schema(
    [
        ("shard", pa.int64()),
        ("weight", pa.int64()),
        ("count", pa.decimal128(38, 0)),
        pa.field("seconds", pa.float64(), metadata=MEASURED),
        ("unit", pa.int64()),
    ]
)
FEWEST_FOR_AN_ESTIMATE = 10  # units
_SAMPLES_FOR_A_NOTICE, _NOTICE_SECONDS = 16, 3600


class UnitCost(NamedTuple):
    seconds: float
    table_bytes: int
    shards: int


@dataclass(frozen=True)
class CountJob(SummedJob):
    order: int

    rate_of: ClassVar[str] = "seeds"
    method: ClassVar[str]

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
        """Yields the measured cost of every unit, in a random sequence."""
        units, rng = self.plan().units, Random(random_seed)
        for position in range(units):
            yield self.sample_cost(int(shuffled(np.array([position]), units, random_seed)[0]), rng)

    def cost_notice(self, share: float) -> str | None:
        if not self.may_be_long():
            return None
        times = [cost.seconds for cost in islice(self.sample_costs(0), _SAMPLES_FOR_A_NOTICE)]
        seconds, error = from_sample(times, share * self.plan().units)
        cost = f"{time_in_words(seconds, error)} of core time, to judge by a quick sample"
        return f"This will take {cost}." if seconds > _NOTICE_SECONDS else None

    def is_normalized(self) -> bool:
        return True

    def name_of(self, unit: int) -> str:
        shards = self.shards_of(unit)
        name = f"shard {shards[0][0] if shards else 0}"
        return f"{name}, with the other {len(shards) - 1} of its unit," if len(shards) > 1 else name

    def schema(self) -> pa.Schema:
        return _SCHEMA

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[pa.Table | None]:
        if shards := self.shards_of(unit):
            began = thread_time()
            counts = yield from self.count_unit(unit)
            seconds = (thread_time() - began) / len(shards)
            columns = [*zip(*shards, strict=True), counts, [seconds] * len(shards), [unit] * len(shards)]
            yield pa.table(columns, schema=_SCHEMA)

    def tally(self, rows: pa.Table) -> Counter[str]:
        by_unit: Counter[int] = Counter()
        for unit, weight, count in zip(*(rows[name].to_pylist() for name in ("unit", "weight", "count")), strict=True):
            by_unit[unit] += weight * int(count)
        return Counter(rows=rows.num_rows, seeds=by_unit.total(), squares=sum(seeds**2 for seeds in by_unit.values()))

    def find_flaw(self, rows: pa.Table) -> str | None:
        repeated = [shard for shard, times in Counter(rows["shard"].to_pylist()).items() if times > 1]
        return f"shard {repeated[0]} is stored twice" if repeated else None

    def check_unit(self, unit: int, rows: pa.Table, again: list[int], rng: Random) -> Generator[None, None, list[str]]:
        stored = rows.to_pylist()
        if [(row["shard"], row["weight"]) for row in stored] != self.shards_of(unit):
            return [f"{self.name_of(unit)} has other shards or weights than the plan"]
        flaws = []
        for row in (stored[place] for place in again):
            if (count := (yield from self.count_image(row["shard"], rng))) != row["count"]:
                flaws.append(f"shard {row['shard']} is stored as {row['count']}, but a symmetric image counts {count}")
        return flaws

    def summarise(self, totals: Totals) -> CountResult:
        total = totals.tally["seeds"]
        labellings = factorial(self.order) if self.is_normalized() else 1
        result = CountResult(
            order=self.order,
            method=self.method,
            count=total * labellings if totals.complete else None,
            normalized=total if totals.complete and self.is_normalized() else None,
            partial_sum=total,
            complete=totals.complete,
            fraction_done=totals.fraction_done,
        )
        front, units = totals.front, totals.units
        if totals.complete or front["units"] < FEWEST_FOR_AN_ESTIMATE:
            return result
        value, error = from_sums(front["units"], front["seeds"], front["squares"], units, units)
        return replace(
            result, running_estimate=value, running_estimate_error=error, running_estimate_units=front["units"]
        )


def count_plan(name: str, units: int) -> FixedPlan:
    """Makes blocks of about 32 units, but at least 128 blocks, so that there are enough to share out."""
    units = max(units, 1)  # even a count of nothing stores its table
    return FixedPlan(name, units, min(units, max(128, units // 32), MOST_BLOCKS))
