"""What every count has in common: its table of shards, and how they add up."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import factorial
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from magicseeds.core.stats.estimates import from_sums
from magicseeds.core.stats.shuffle import shuffled

from ..base import MEASURED, SummedJob
from ..result import Totals
from .result import CountResult

EXACT = pa.decimal128(38, 0)
_SCHEMA = pa.schema(
    [
        ("shard", pa.int64()),
        ("weight", pa.int64()),
        ("count", EXACT),
        pa.field("seconds", pa.float64(), metadata=MEASURED),
        ("unit", pa.int64()),
    ]
)
MIN_HITS = 10


def has_enough_hits(total: float, squares: float) -> bool:
    """Whether a sample with this sum and sum of squares can judge its own error.

    It needs the weight of MIN_HITS equal values. Zeros add nothing to that, nor do values that a few others dwarf.
    """
    return total > 0 and total * total >= MIN_HITS * squares


class UnitCost(NamedTuple):
    seconds: float
    table_bytes: int
    stored_bytes: int
    seeds: float | None = None  # the unit's part of the count, where the same sample estimates that
    is_exact: bool = False  # whether that is no estimate


@dataclass(frozen=True)
class CountJob(SummedJob):
    order: int

    rate_of: ClassVar[str] = "seeds"
    method: ClassVar[str]
    row_is: ClassVar[str] = "shard"  # what a row of its table stands for
    most_timed: ClassVar[int] = 150  # the units that an estimate samples

    @abstractmethod
    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        """Yields the measured cost of every unit, in a random sequence."""

    def shuffled_units(self, random_seed: int) -> Iterator[int]:
        units = self.plan().units
        return (int(shuffled(np.array([position]), units, random_seed)[0]) for position in range(units))

    def is_normalized(self) -> bool:
        return True

    def kind_counted(self) -> str | None:
        return None

    def schema(self) -> pa.Schema:
        return _SCHEMA

    def tally(self, rows: pa.Table) -> Counter[str]:
        by_unit: Counter[int] = Counter()
        for unit, weight, count in zip(*(rows[name].to_pylist() for name in ("unit", "weight", "count")), strict=True):
            by_unit[unit] += weight * int(count)
        return Counter(rows=rows.num_rows, seeds=by_unit.total(), squares=sum(seeds**2 for seeds in by_unit.values()))

    def find_flaw(self, rows: pa.Table) -> str | None:
        repeated = [shard for shard, times in Counter(rows["shard"].to_pylist()).items() if times > 1]
        return f"shard {repeated[0]} is stored twice" if repeated else None

    def exact_figures(self, totals: Totals) -> CountResult:
        total = totals.tally["seeds"]
        labellings = factorial(self.order) if self.is_normalized() else 1
        return CountResult(
            order=self.order,
            method=self.method,
            kind=self.kind_counted(),
            count=total * labellings if totals.complete else None,
            normalized=total if totals.complete and self.is_normalized() else None,
            partial_sum=total,
            complete=totals.complete,
            fraction_done=totals.fraction_done,
        )

    def summarise(self, totals: Totals) -> CountResult:
        result = self.exact_figures(totals)
        front, units = totals.front, totals.units
        if totals.complete or not has_enough_hits(front["seeds"], front["squares"]):
            return result
        value, error = from_sums(front["units"], front["seeds"], front["squares"], units, units)
        return replace(
            result, running_estimate=value, running_estimate_error=error, running_estimate_units=front["units"]
        )
