"""Random seeds: each block draws its own share of them, from its own stream."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import ClassVar

import pyarrow as pa

from magicseeds.core.backtrack.sampling import draw_evenly, weight_cap
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.squares.notation import from_string, to_string
from magicseeds.core.stats.rng import mixed_seed

from ..base import MOST_BLOCKS, Plan
from ..memo import per_job
from ..stream import first_rows
from .base import BLOCK_SECONDS
from .listing import Enumeration

_TRIES_AT_ONCE = 2048  # about one in a hundred is kept


@per_job
def _cap_of(start: str) -> float:
    """By the square alone, so that jobs which differ only in their columns share one pilot."""
    return weight_cap(from_string(start))


@dataclass(frozen=True)
class Sample(Enumeration):
    size: int = 1
    seed: int = 0

    kind: ClassVar[str] = "enumerate-sample"

    def describe_selection(self) -> str:
        return f"{super().describe_selection()} --sample {self.size} --seed {self.seed}"

    def own_columns(self) -> tuple[str, ...]:
        return ("square", "weight")

    def weighted_by(self) -> str:
        return "weight"

    def cap(self) -> float:
        return _cap_of(to_string(self.start()))

    def _block_count(self) -> int:
        seconds = self.seconds_for_a_row(self.order) + 1e-6 * 2**self.order  # a draw visits the sets of symbols
        return min(1 + int(self.size * seconds / BLOCK_SECONDS), self.size, MOST_BLOCKS)

    def plan(self) -> Plan:
        blocks = None if self.limit else self._block_count()
        return Plan("even-draws-1", blocks, blocks)

    def has_unit(self, unit: int) -> bool:
        return unit < self._block_count()

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        seeds = (mixed_seed(self.seed, unit, turn) for turn in count())
        draws = (self.rows_of(*draw_evenly(self.start(), self.cap(), _TRIES_AT_ONCE, seed)) for seed in seeds)
        return first_rows(draws, len(range(unit, self.size, self._block_count())))

    def candidates(self) -> int:
        return self.size

    def warm_up(self) -> None:
        super().warm_up()
        draw_evenly(normalized_start(4), 1, 1, 0)
