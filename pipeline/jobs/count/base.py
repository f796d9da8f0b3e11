"""What every count has in common: its table of shards, and how they add up."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import factorial
from random import Random
from time import thread_time
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from magicseeds.core.stats.estimates import from_sample, from_sums
from magicseeds.core.stats.shuffle import shuffled

from ...display.amounts import time_in_words
from ..base import MEASURED, MOST_BLOCKS, Job, Plan, Result, Totals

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
class CountResult(Result):
    order: int
    method: str
    count: int | None  # all seeds, or the completions of a given square; None until the run is complete
    normalized: int | None
    partial_sum: int  # weight × count over the stored shards
    # Of an unfinished run: what that sum will come to, with its standard error, judged by so many units.
    running_estimate: float | None = None
    running_estimate_error: float | None = None
    running_estimate_units: int | None = None

    def to_json(self) -> dict[str, Any]:
        answer = super().to_json()
        exact = {key: str(answer[key]) for key in ("count", "normalized", "partial_sum") if answer[key] is not None}
        return answer | exact


@dataclass(frozen=True)
class CountJob(Job):
    order: int

    table: ClassVar[str] = "shards"
    is_dataset: ClassVar[bool] = False
    rate_of: ClassVar[str] = "seeds"
    method: ClassVar[str]

    @abstractmethod
    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        """The name and weight of each shard of a unit. Units come in a pseudo-random order."""

    @abstractmethod
    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        """Returns the counts of those shards, and yields now and then on the way."""

    @abstractmethod
    def count_image(self, shard: int, chance: Random) -> Generator[None, None, int]:
        """Counts a random symmetric image of a shard, which takes the kernel down other paths to the same number."""

    @abstractmethod
    def sample_cost(self, unit: int, chance: Random) -> UnitCost:
        """Takes about a second at most, so it times only a share of a long unit."""

    @abstractmethod
    def may_be_long(self) -> bool:
        """Whether it is worth some seconds to find out the cost. It must answer at once."""

    def sample_costs(self, seed: int) -> Iterator[UnitCost]:
        """Of each unit once, in a random order."""
        units, chance = self.plan().units or 0, Random(seed)
        for position in range(units):
            yield self.sample_cost(int(shuffled(np.array([position]), units, seed)[0]), chance)

    def cost_notice(self, share: float) -> str | None:
        if not self.may_be_long():
            return None
        times = [cost.seconds for cost in islice(self.sample_costs(0), _SAMPLES_FOR_A_NOTICE)]
        seconds, error = from_sample(times, share * (self.plan().units or 0))
        cost = f"about {time_in_words(seconds)} of core time (± {time_in_words(error)}, from a quick sample)"
        return f"This will take {cost}." if seconds > _NOTICE_SECONDS else None

    def is_normalized(self) -> bool:
        return True

    def name_of(self, unit: int) -> str:
        shards = self.shards_of(unit)
        others = f", with the other {len(shards) - 1} of its unit," * (len(shards) > 1)
        return f"shard {shards[0][0] if shards else 0}{others}"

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

    def check_unit(
        self, unit: int, rows: pa.Table, again: list[int], chance: Random
    ) -> Generator[None, None, list[str]]:
        stored = rows.to_pylist()
        if [(row["shard"], row["weight"]) for row in stored] != self.shards_of(unit):
            return [f"{self.name_of(unit)} has other shards or weights than the plan"]
        flaws = []
        for row in (stored[place] for place in again):
            if (count := (yield from self.count_image(row["shard"], chance))) != row["count"]:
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
        front, units = totals.front, totals.units or 0
        if totals.complete or front["units"] < FEWEST_FOR_AN_ESTIMATE:
            return result
        value, error = from_sums(front["units"], front["seeds"], front["squares"], units, units)
        return replace(
            result, running_estimate=value, running_estimate_error=error, running_estimate_units=front["units"]
        )


def count_plan(name: str, units: int) -> Plan:
    """Blocks of about 32 units, and at least 128 of them to share out."""
    units = max(units, 1)  # even a count of nothing stores its table
    return Plan(name, units, min(units, max(128, units // 32), MOST_BLOCKS))
