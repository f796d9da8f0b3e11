"""The job that counts the completions of a partial square by halves (see docs/halves.md).

The colourings of each prefix are split round-robin into **shares**, and each share is a shard.
"""

from collections.abc import Generator
from dataclasses import dataclass
from random import Random
from time import thread_time

import numpy as np

from magicseeds.core.backtrack.search import MIN_SHARDS
from magicseeds.core.completions.counter import CompletionCounter
from magicseeds.core.completions.prefixes import weighted_prefixes
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.squares.notation import parse_unchecked, to_string
from magicseeds.core.stats import shuffled
from magicseeds.core.steps import finish

from ...engine.memo import per_job, per_thread
from ...job.base import Plan
from .base import ROW_BYTES, ShardwiseCount, UnitCost, count_plan

# This constant defines stored units, so never retune it.
MIN_SEEDS_PER_SHARE = 100_000_000

_SET_UP_SECONDS = 0.05  # for each prefix
_SAMPLED_COLOURINGS = 100


@per_thread
def _thread_counter(prefix: str) -> CompletionCounter:
    return CompletionCounter(parse_unchecked(prefix))


@dataclass(frozen=True)
class CompletionsCount(ShardwiseCount):
    given: str

    tag = "count-completions"
    method = "halves"

    def given_square(self) -> str:
        return self.given

    def describe(self) -> str:
        return f"count {self.order} --method halves{self.given_flag()}"

    def _rough_seeds(self) -> int:
        return SearchSpace(self.order, self.given).rough_rows(classes=False)

    @per_job
    def _prefixes(self) -> tuple[np.ndarray, np.ndarray]:
        return weighted_prefixes(parse_unchecked(self.given), self._rough_seeds())

    @per_job
    def _seeds_per_prefix(self) -> int:
        return self._rough_seeds() // max(int(self._prefixes()[1].sum()), 1)

    def _shares(self) -> int:
        enough = -(-MIN_SHARDS // max(len(self._prefixes()[0]), 1))
        return max(1, min(enough, self._seeds_per_prefix() // MIN_SEEDS_PER_SHARE))

    @per_job
    def _shards(self) -> np.ndarray:
        size = len(self._prefixes()[0]) * self._shares()
        return shuffled(np.arange(size), size) if size else np.arange(0)

    def plan(self) -> Plan:
        return count_plan("completions-1", len(self._shards()))

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        shards, weights = self._shards()[unit : unit + 1].tolist(), self._prefixes()[1]
        return [(shard, int(weights[shard // self._shares()])) for shard in shards]

    def _search(self, shard: int, rng: Random | None = None) -> tuple[CompletionCounter, list[int]]:
        """Returns a shard's counter and colourings. With `rng`, the counter makes another search."""
        number, share = divmod(shard, self._shares())
        prefix = self._prefixes()[0][number]
        counter = CompletionCounter(prefix, rng) if rng else _thread_counter(to_string(prefix))
        return counter, counter.colourings[share :: self._shares()].tolist()

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        [(shard, _)] = self.shards_of(unit)
        counter, colourings = self._search(shard)
        return [(yield from counter.count(colourings))]

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        counter, colourings = self._search(shard, rng)
        return counter.count(colourings)

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        seconds, table_bytes = 0.0, 0
        for shard, _ in self.shards_of(unit):
            began = thread_time()
            counter, colourings = self._search(shard)
            ready, step = thread_time(), len(colourings) // _SAMPLED_COLOURINGS + 1
            finish(counter.count(colourings[rng.randrange(step) :: step]))
            seconds, table_bytes = ready - began + step * (thread_time() - ready), counter.table_bytes
        return UnitCost(seconds, table_bytes, ROW_BYTES)

    def rough_seconds(self) -> float:
        # A fit to the measured times: a prefix with 10¹² completions takes three minutes.
        return len(self._prefixes()[0]) * (_SET_UP_SECONDS + 180 * float(self._seeds_per_prefix() / 1e12) ** 0.6)

    def warm_up(self) -> None:
        counter = CompletionCounter(normalized_start(4))
        finish(counter.count(counter.colourings.tolist()))
