"""What all counts share: their result, their table of shards, and how those add up."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from math import factorial
from random import Random
from time import thread_time
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from magicseeds.core.stats import Estimated, from_sample, from_sums, shuffled

from ...display.amounts import counted, time_in_words, with_error
from ...engine.job import MAX_BLOCKS, Job, Plan
from ...engine.result import Result, Totals
from ...errors import InputError
from ...options import Selection
from ...store.digest import MEASURED
from ...store.store import Store
from ...store.survey import Survey


@dataclass(frozen=True, repr=False)
class CountResult(Result):
    """The answer of `count`. Its rows are the shards of a stored run.

    Attributes:
        kind: The kind of seed that was counted, or None for all seeds.
        count: All the seeds, or the completions of a given square. It is None until the run is complete.
        normalized: The seeds whose main diagonal ascends. It is None until then too, and with a given square.
        partial_sum: The exact sum of weight × count over the finished shards.
        running_estimate: What the sum of an unfinished run will come to. It has a standard error, and the number
            of units that it is judged by.
    """

    order: int
    method: str
    count: int | None
    normalized: int | None
    partial_sum: int
    running_estimate: float | None = None
    running_estimate_error: float | None = None
    running_estimate_units: int | None = None
    kind: str | None = field(default=None, kw_only=True)

    _in_repr = ("order", "method", "normalized", "count", "complete")

    def to_json(self) -> dict[str, Any]:
        answer = super().to_json()
        exact = {key: str(answer[key]) for key in ("count", "normalized", "partial_sum") if answer[key] is not None}
        return answer | exact

    def estimate_basis(self) -> str:
        """Says what the running estimate rests on."""
        return f"{self.running_estimate_units:,} units, taken in a pseudo-random order"

    def findings(self) -> Iterator[str]:
        title = f"Order {self.order}, {self.kind or f'by {self.method}'}"
        of_kind = f" of the kind {self.kind}" if self.kind else ""
        if self.count is None:
            yield f"{title}. Exact sum of the finished shards: {self.partial_sum:,}"
        elif self.normalized is None:
            yield f"The square of order {self.order} has {counted(self.count, 'completion')}{of_kind}."
        else:
            yield f"{title}: {counted(self.normalized, 'normalized seed')}, {self.count:,} in all."
        if self.running_estimate is not None:
            estimate = with_error(self.running_estimate, self.running_estimate_error or 0)
            yield f"Running estimate of the whole sum, from {self.estimate_basis()}: {estimate}"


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
class CountJob(Job):
    order: int

    is_summed = True
    returns_rows = False
    rate_of = "seeds"
    method: ClassVar[str]
    row_is: ClassVar[str] = "shard"  # what a row of its table stands for
    max_timed_units: ClassVar[int] = 150  # the units that an estimate samples

    @abstractmethod
    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        """Yields the measured cost of every unit, in a random sequence."""

    def shuffled_units(self, random_seed: int) -> Iterator[int]:
        units = self.plan().units
        return (int(shuffled(np.array([position]), units, random_seed)[0]) for position in range(units))

    def pattern_blocks(self, pattern: object) -> Selection:
        """Checks a pattern's number, and returns its blocks."""
        raise InputError(f"only `method='quarters'` has patterns, and this count is by {self.method}")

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

    def report(self, store: Store, survey: Survey, result: CountResult) -> dict[str, Any]:
        from .report import page_values  # matplotlib is slow to import

        return page_values(self, store, survey, result)

    def summarise(self, totals: Totals) -> CountResult:
        result = self.exact_figures(totals)
        front, units = totals.front, totals.units
        if totals.complete or not has_enough_hits(front["seeds"], front["squares"]):
            return result
        value, error = from_sums(front["units"], front["seeds"], front["squares"], units, units)
        return replace(
            result, running_estimate=value, running_estimate_error=error, running_estimate_units=front["units"]
        )


_NOTICE_SAMPLES, _NOTICE_SECONDS = 16, 3600
_TIMED_FROM_SECONDS = 100  # a count that may take this long is worth some seconds of timing
UNIT_SECONDS = 2e-4  # the cost of any unit, beside its kernel
ROW_BYTES = 12  # stored, as in runs of orders 9 and 10


@dataclass(frozen=True)
class ShardwiseCount(CountJob):
    """A count that stores a row for each shard."""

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

    def may_be_long(self) -> bool:
        return self.rough_seconds() > _TIMED_FROM_SECONDS

    def sampled_seconds(self) -> Estimated:
        """Estimates the core time of the whole count by timing a few units."""
        self.warm_up()
        times = [cost.seconds for cost in islice(self.sample_costs(0), _NOTICE_SAMPLES)]
        return from_sample(times, self.plan().units)

    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        rng = Random(random_seed)
        return (self.sample_cost(unit, rng) for unit in self.shuffled_units(random_seed))

    def cost_notice(self, share: float) -> str | None:
        if not self.may_be_long():
            return None
        seconds, error = (share * figure for figure in self.sampled_seconds())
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


def count_plan(name: str, units: int) -> Plan:
    """Makes blocks of about 32 units, but at least 128 blocks, so that there are enough to share out."""
    units = max(units, 1)  # even a count of nothing stores its table
    return Plan(name, units, min(units, max(128, units // 32), MAX_BLOCKS))
