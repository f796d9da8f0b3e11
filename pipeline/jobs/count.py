"""What every count has in common: its table of shards, and how they add up."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import factorial
from time import thread_time
from typing import Any, ClassVar

import pyarrow as pa

from .base import Job, Plan, Result, Totals

_SCHEMA = pa.schema(
    [
        ("shard", pa.int64()),
        ("weight", pa.int64()),
        ("count", pa.decimal128(38, 0)),
        ("seconds", pa.float64()),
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
        """The number and weight of each shard of a unit. Units take the shards in a pseudo-random order."""

    @abstractmethod
    def count_shard(self, shard: int) -> Iterator[int]:
        """Numbers that add up to the shard's count."""

    def is_normalized(self) -> bool:
        return True

    def name_of(self, unit: int) -> str:
        return "shard " + " or ".join(str(shard) for shard, _ in self.shards_of(unit))

    def schema(self) -> pa.Schema:
        return _SCHEMA

    def compute(self, unit: int) -> Iterator[pa.Table | None]:
        for shard, weight in self.shards_of(unit):
            began, count = thread_time(), 0
            for step in self.count_shard(shard):
                count += step
                yield None
            yield pa.table([[shard], [weight], [count], [thread_time() - began]], schema=_SCHEMA)

    def tally(self, rows: pa.Table) -> Counter[str]:
        weights, counts = rows["weight"].to_pylist(), rows["count"].to_pylist()
        return Counter(rows=rows.num_rows, seeds=sum(w * int(c) for w, c in zip(weights, counts, strict=True)))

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
    """Blocks of about 256 units: at least 128 of them to share out, and at most 4096 files."""
    units = max(units, 1)  # even a count of nothing stores its table
    return Plan(name, units, min(units, max(128, units // 256), 4096))
