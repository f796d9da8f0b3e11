"""Random seeds. They come from a few **streams** of draws, and which seeds they are depends on nothing else.

A block is a stream's seeds, or a stretch of them where their properties are slow to compute.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import pyarrow as pa

from magicseeds.core.backtrack.sampling import draw_evenly, weight_cap
from magicseeds.core.properties.registry import rough_seconds
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.stats import mixed_seed

from ...engine.job import MAX_BLOCKS, Plan
from ...engine.memo import per_job
from ...store.compatibility import added_field
from .base import BLOCK_SECONDS
from .listing import Enumeration

_TRIES_AT_ONCE = 2048  # about one in a hundred is kept
_STRETCH_SECONDS = 4 * BLOCK_SECONDS  # each stretch draws its stream from the start, so it should not be short


@per_job
def _cap_of(space: SearchSpace) -> float:
    """It is cached by the space, so that jobs which differ only in their columns share one pilot sample."""
    return weight_cap(space.start())


@dataclass(frozen=True)
class Sample(Enumeration):
    size: int = 1
    seed: int = 0
    # The plan even-draws-1 has a stream for each block, so slow properties change its seeds. This field selects
    # even-draws-2, where they do not. `with_fixed_streams` sets it only where the two plans differ.
    fixed_streams: bool = added_field(False)

    tag = "enumerate-sample"

    def with_fixed_streams(self) -> "Sample":
        fixed = replace(self, fixed_streams=True)
        return self if fixed._streams() == self._streams() else fixed

    def selection_flags(self) -> str:
        return f" --sample {self.size} --seed {self.seed}"

    def own_columns(self) -> tuple[str, ...]:
        return ("square", "weight")

    def weighted_by(self) -> str:
        return "weight"

    def space(self) -> SearchSpace:
        return SearchSpace(self.order, self.given)

    def cap(self) -> float:
        return _cap_of(self.space())

    def _draw_seconds(self) -> float:
        return float(1e-6 * 2**self.order)  # a draw visits the sets of symbols

    def _streams(self) -> int:
        columns = [] if self.fixed_streams else self.added_columns()
        seconds = rough_seconds(self.order, columns) + self._draw_seconds()
        return min(1 + int(self.size * seconds / BLOCK_SECONDS), self.size, MAX_BLOCKS)

    def _stretches(self) -> int:
        """The number of blocks that each stream makes."""
        if not self.fixed_streams:
            return 1
        rows = self.size // self._streams()
        wanted = 1 + int(rows * self.seconds_per_row(self.order) / _STRETCH_SECONDS)
        return min(wanted, rows, MAX_BLOCKS // self._streams())

    def plan(self) -> Plan:
        name = "even-draws-2" if self.fixed_streams else "even-draws-1"
        return self.plan_of(name, lambda: self._streams() * self._stretches())

    def has_unit(self, unit: int) -> bool:
        return unit < self._streams() * self._stretches()

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        stream, stretch = divmod(unit, self._stretches())
        in_stream = len(range(stream, self.size, self._streams()))
        first, end = (in_stream * edge // self._stretches() for edge in (stretch, stretch + 1))
        start, drawn = self.space().start(), 0
        for turn in count():
            rows = self.rows_of(*draw_evenly(start, self.cap(), _TRIES_AT_ONCE, mixed_seed(self.seed, stream, turn)))
            wanted = rows[max(first - drawn, 0) : end - drawn]
            yield wanted if wanted.num_rows else None
            drawn += rows.num_rows
            if drawn >= end:
                return

    def candidates(self) -> int:
        return self.size

    def rough_seconds(self) -> float:
        return self.share_searched() * self.size * (self._draw_seconds() + self.seconds_per_row(self.order))

    def cost_notice(self, share: float) -> str | None:
        kinds = self.kinds_in_where()
        return f"It is far faster to search for those seeds directly, with `kind='{kinds[0]}'`." if kinds else None

    def warm_up(self) -> None:
        super().warm_up()
        draw_evenly(normalized_start(4), 1, 1, 0)
