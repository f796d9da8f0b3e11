"""The base classes of the counting jobs.

A count is split into **shards**, and equals the sum of weight × count over them. A shard's **weight** is the number of
shards that symmetry makes equal to it. Units are in a pseudo-random order, so the finished ones are a random sample,
which gives the **running estimate** of an unfinished count.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from itertools import islice
from math import factorial
from random import Random
from time import thread_time
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from magicseeds.core.squares.board import EMPTY
from magicseeds.core.squares.notation import parse_unchecked
from magicseeds.core.stats import Estimated, from_sample, from_sums, shuffled
from magicseeds.core.steps import Steps

from ...choices import CountMethod, Kind
from ...display.amounts import format_duration
from ...errors import InputError
from ...job.base import MAX_BLOCKS, Job, Plan, Totals
from ...job.mixins import CostModel, Validator
from ...options import Selection
from ...store.compatibility import added_field
from ...store.digest import MEASURED
from .results import CountResult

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

MIN_EFFECTIVE_SAMPLES = 10  # for a standard error
_NOTICE_SAMPLES, _NOTICE_SECONDS = 16, 3600
_MIN_TIMED_SECONDS = 100  # a count that may take this long is timed first, to warn of its cost
UNIT_SECONDS = 2e-4  # the overhead of a unit
ROW_BYTES = 12  # on disk, as measured at orders 9 and 10


def has_effective_sample_size(total: float, sum_of_squares: float) -> bool:
    """Returns whether a sample gives a reliable standard error. Zeros and tiny values add nothing to its size."""
    return total > 0 and total * total >= MIN_EFFECTIVE_SAMPLES * sum_of_squares


class UnitCost(NamedTuple):
    """The measured or estimated cost of one unit."""

    seconds: float
    table_bytes: int
    stored_bytes: int
    seeds: float | None = None  # the unit's contribution to the count, if the same sample estimates that too
    is_exact: bool = False  # whether `seeds` is exact


@dataclass(frozen=True)
class CountJob(Job[CountResult], CostModel, Validator):
    """A count of seeds. A given square in `named` only names symbols, so its table counts all the normalized seeds."""

    order: int
    _: KW_ONLY
    named: str | None = added_field(None)

    is_summed = True
    returns_rows = False
    rate_of = "seeds"
    row_noun: ClassVar[str] = "shard"  # what a row of its table stands for
    result_type: ClassVar[type[CountResult]] = CountResult
    max_timed_units: ClassVar[int] = 150  # the units that an estimate samples

    @property
    @abstractmethod
    def method(self) -> CountMethod:
        """Its name as the argument `method`."""

    @abstractmethod
    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        """Yields the measured cost of every unit, in a random order."""

    def shuffled_units(self, random_seed: int) -> Iterator[int]:
        units = self.plan().units
        return (int(shuffled(np.array([position]), units, random_seed)[0]) for position in range(units))

    def pattern_blocks(self, pattern: object) -> Selection:
        """Checks a pattern's number, and returns its blocks."""
        raise InputError(f"only `method='quarters'` has patterns, and this count is by {self.method}")

    def given_square(self) -> str | None:
        return self.named

    def given_flag(self) -> str:
        """Returns the end of a command that gives that square."""
        return f" --given - <<< {given}" if (given := self.given_square()) else ""

    def is_normalized(self) -> bool:
        """Returns whether its result is the normalized seeds, and not the completions of a given square."""
        return self.given_square() is None

    def completions_per_seed(self) -> int:
        """Returns how many completions each seed of the table stands for: the renamings of the unnamed symbols."""
        return factorial(self.order - int((parse_unchecked(self.named) != EMPTY).sum())) if self.named else 1

    def squares_per_normalized(self) -> int:
        """Returns how many squares a normalized one stands for."""
        return factorial(self.order)

    def kind_counted(self) -> Kind | None:
        return None

    def with_routes(self, notice: str) -> str:
        """Adds any faster routes to the warning of a long count."""
        from .routes import faster_routes  # it imports every method

        return " ".join([notice, *faster_routes(self)])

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

    def exact_result(self, totals: Totals) -> CountResult:
        """Returns the result without a running estimate."""
        total = totals.tally["seeds"]
        images = self.squares_per_normalized() if self.is_normalized() else self.completions_per_seed()
        return self.result_type(
            order=self.order,
            method=self.method,
            kind=self.kind_counted(),
            count=total * images if totals.complete else None,
            normalized=total if totals.complete and self.is_normalized() else None,
            partial_sum=total,
            complete=totals.complete,
            fraction_done=totals.fraction_done,
        )

    def summarise(self, totals: Totals) -> CountResult:
        result = self.exact_result(totals)
        front, units = totals.front, totals.units
        if totals.complete or not has_effective_sample_size(front["seeds"], front["squares"]):
            return result
        value, error = from_sums(front["units"], front["seeds"], front["squares"], units, units)
        return replace(
            result, running_estimate=value, running_estimate_error=error, running_estimate_units=front["units"]
        )


@dataclass(frozen=True)
class ShardwiseCount(CountJob):
    """A count that stores a row for each shard."""

    @abstractmethod
    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        """Returns the number and the weight of each shard of a unit."""

    @abstractmethod
    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        """Returns the count of each shard of a unit, and yields heartbeats meanwhile."""

    @abstractmethod
    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        """Counts a random symmetric image of a shard, which must give the same number by a different search."""

    @abstractmethod
    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        """Measures a unit's cost within about a second. For a long unit it times a part, and extrapolates."""

    def may_be_long(self) -> bool:
        return self.rough_seconds() > _MIN_TIMED_SECONDS

    def sampled_seconds(self) -> Estimated:
        """Estimates the CPU time of the whole count by timing a few units."""
        self.warm_up()
        times = [cost.seconds for cost in islice(self.sample_costs(0), _NOTICE_SAMPLES)]
        return from_sample(times, self.plan().units)

    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        rng = Random(random_seed)
        return (self.sample_cost(unit, rng) for unit in self.shuffled_units(random_seed))

    def cost_notice(self, fraction: float) -> str | None:
        if not self.may_be_long():
            return None
        seconds, error = (fraction * figure for figure in self.sampled_seconds())
        cost = f"{format_duration(seconds, error)} of CPU time, based on a quick sample"
        return self.with_routes(f"This will take {cost}.") if seconds > _NOTICE_SECONDS else None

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

    def check_unit(self, unit: int, rows: pa.Table, recompute: list[int], rng: Random) -> Steps[list[str]]:
        stored = rows.to_pylist()
        if [(row["shard"], row["weight"]) for row in stored] != self.shards_of(unit):
            return [f"{self.name_of(unit)} has other shards or weights than the plan"]
        flaws = []
        for row in (stored[index] for index in recompute):
            if (count := (yield from self.count_image(row["shard"], rng))) != row["count"]:
                flaws.append(f"shard {row['shard']} is stored as {row['count']}, but a symmetric image counts {count}")
        return flaws


def count_plan(name: str, units: int) -> Plan:
    """Returns a plan with about 32 units in a block, but at least 128 blocks if possible, to divide among parts."""
    units = max(units, 1)  # even a count of nothing stores its table
    return Plan(name, units, min(units, max(128, units // 32), MAX_BLOCKS))
