"""What every count has in common: its table of shards, and how they add up."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from math import factorial
from random import Random
from time import thread_time
from typing import Any, ClassVar

import pyarrow as pa

from .base import MEASURED, MOST_BLOCKS, Job, Plan, Result, Totals

_SCHEMA = pa.schema(
    [
        ("shard", pa.int64()),
        ("weight", pa.int64()),
        ("count", pa.decimal128(38, 0)),
        pa.field("seconds", pa.float64(), metadata=MEASURED),
        ("unit", pa.int64()),
    ]
)


@dataclass(frozen=True)
class CountResult(Result):
    order: int
    method: str
    count: int | None  # all seeds, or the completions of a given square; None until the run is complete
    normalized: int | None
    partial_sum: int  # weight × count over the stored shards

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

    def is_normalized(self) -> bool:
        return True

    def name_of(self, unit: int) -> str:
        shards = self.shards_of(unit)
        return f"shard {shards[0][0] if shards else 0}" + f", with the other {len(shards) - 1} of its unit," * (
            len(shards) > 1
        )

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
        return CountResult(
            order=self.order,
            method=self.method,
            count=total * labellings if totals.complete else None,
            normalized=total if totals.complete and self.is_normalized() else None,
            partial_sum=total,
            complete=totals.complete,
            fraction_done=totals.fraction_done,
        )


def count_plan(name: str, units: int) -> Plan:
    """Blocks of about 256 units, and at least 128 of them to share out."""
    units = max(units, 1)  # even a count of nothing stores its table
    return Plan(name, units, min(units, max(128, units // 256), MOST_BLOCKS))
