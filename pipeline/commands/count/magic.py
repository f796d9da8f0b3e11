"""The job that counts magic squares. A shard is a piece of its search, and has the weight 1."""

from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import repeat
from random import Random
from time import thread_time
from typing import Any, cast

import numpy as np
import pyarrow as pa

from magicseeds.core.all_magic.query import Query, Search, orientation_count
from magicseeds.core.all_magic.series import ORDERS as SERIES_ORDERS
from magicseeds.core.magic.direct import why_none_exists
from magicseeds.core.stats import shuffled
from magicseeds.core.steps import finish

from ... import checks
from ...choices import CountMethod, MagicKind
from ...engine.memo import per_job
from ...errors import InputError
from ...job.base import Job, Plan
from ..magic_search import describe, is_faster_by_series, published_figure, search_for, suits_series
from .base import ROW_BYTES, ShardwiseCount, UnitCost, count_plan
from .results import MagicCountResult

MAX_ESTIMATED_ORDER = SERIES_ORDERS[-1]
_MAX_SECONDS = 3.2e7  # of CPU time: a year
_MAX_EXACT_SECONDS = 10  # an estimate of a shorter count takes whole shards


@dataclass(frozen=True)
class MagicCount(ShardwiseCount):
    magic_kind: MagicKind | None = None
    given: tuple[int, ...] | None = None
    by_series: bool = False

    tag = "count-magic"
    rate_of = "magic squares"
    result_type = MagicCountResult

    @property
    def method(self) -> CountMethod:
        return "series" if self.by_series else "backtrack"

    @property
    def max_timed_units(self) -> int:  # type: ignore[override]
        return self.plan().units if self._is_short() else 1000 if self.by_series else 100

    def query(self) -> Query:
        return Query(self.order, self.magic_kind, self.given)

    def search(self) -> Search:
        return search_for(self.query(), self.by_series)

    def describe(self) -> str:
        return describe("count", self.query(), f" --method {self.method}")

    def is_normalized(self) -> bool:
        return self.given is None

    def with_routes(self, notice: str) -> str:
        return notice  # those are for seeds

    def squares_per_normalized(self) -> int:
        return orientation_count(self.order)

    def kind_counted(self) -> MagicKind | None:  # type: ignore[override]
        return self.magic_kind

    @per_job
    def _shards(self) -> tuple[list[Any], list[int]]:
        """Returns the pieces, and the index of each unit's piece."""
        pieces = self.search().shards()
        return pieces, shuffled(np.arange(len(pieces)), len(pieces)).tolist()

    def plan(self) -> Plan:
        return count_plan(self.search().plan_name, len(self._shards()[0]))

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        return [(shard, 1) for shard in self._shards()[1][unit : unit + 1]]

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        [(shard, _)] = self.shards_of(unit)
        return [(yield from self.search().count(self._shards()[0][shard]))]

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        return self.search().count(self._shards()[0][shard], rng)

    def tally(self, rows: pa.Table) -> Counter[str]:
        tally = super().tally(rows)
        return Counter({**tally, self.rate_of: tally["seeds"]})

    def _is_short(self) -> bool:
        return self.rough_seconds() <= _MAX_EXACT_SECONDS

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        if not self._is_short():
            seconds, squares = (figure / self.plan().units for figure in self.search().sample(rng.getrandbits(64)))
            return UnitCost(seconds, 0, ROW_BYTES, squares)
        began, squares = thread_time(), sum(finish(self.count_unit(unit)) if self.shards_of(unit) else [])
        return UnitCost(thread_time() - began, 0, ROW_BYTES, squares, is_exact=True)

    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        """A long count's samples are of the mean unit, so there is no end to them."""
        if self._is_short():
            return super().sample_costs(random_seed)
        return map(self.sample_cost, repeat(0), repeat(Random(random_seed)))

    def rough_seconds(self) -> float:
        return self.search().rough_size().seconds

    def check_feasible(self) -> None:
        if self.rough_seconds() <= _MAX_SECONDS:
            return
        cause = "counting these completions" if self.given else f"counting the magic squares of order {self.order}"
        advice = "`enumerate(magic=True, sample=10)` draws some"
        if can_estimate(self.query()):
            advice = f"`estimate({'' if self.given else f'{self.order}, '}magic=True)` gives an estimate"
        raise InputError(f"{cause} would take over a year of CPU time{published_figure(self.query())}; {advice}")

    def warm_up(self) -> None:
        self.search().warm_up()


def can_estimate(query: Query) -> bool:
    """Past order 6 a few rare samples dominate the estimate of a whole order, and its error would mislead."""
    return (
        query.given is not None
        or query.order <= MAX_ESTIMATED_ORDER
        or bool(why_none_exists(query.order, query.wanted()))
    )


def magic_count_job(query: Query, method: str, resumed: Job | None = None) -> MagicCount:
    """Returns the job that counts a query. "auto" takes the method of the run being resumed, or else the fastest."""
    method = checks.choice("method for magic squares", method, ("auto", "series", "backtrack"))
    if method == "series" and not suits_series(query):
        raise InputError("series takes orders 4 to 6, with no `kind`, and at order 6 no `given`")
    if method == "auto" and isinstance(resumed, MagicCount) and resumed.query() == query:
        return resumed
    by_series = is_faster_by_series(query) if method == "auto" else method == "series"
    return MagicCount(query.order, cast(MagicKind | None, query.kind), query.given, by_series)
