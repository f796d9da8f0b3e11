"""Counting by quarters. A row stands for a unit: some hundreds of shards of one pattern."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from time import thread_time
from typing import ClassVar

import pyarrow as pa

from magicseeds.core.quarters.board import ORDERS, Board, board_of
from magicseeds.core.quarters.cost import sample_seconds
from magicseeds.core.quarters.fillings import box_permutations, orbits_of, share_of
from magicseeds.core.quarters.units import Units
from magicseeds.core.quarters.workshop import Side, Workshop, whole_shard
from magicseeds.core.steps import Steps, finish

from ...display.amounts import time_in_words
from ..base import Piece
from ..memo import per_job, per_thread
from ..plan import FixedPlan
from ..result import Totals
from .base import EXACT, CountJob, UnitCost
from .quarters_result import QuartersResult, summarise_patterns

# These are the plan, so they must not change. The blocks of each pattern go by its share of the cost.
PLAN = "quarters-1"
BLOCKS_BY_PATTERN = {6: (1, 1), 8: (4, 4, 4), 10: (112, 112, 800)}
UNITS_IN_A_BLOCK = 4

_TYPICAL_UNIT_SECONDS = 60  # at order 10; it serves only the notice, which must not delay the first task
_own_workshop = per_thread(Workshop)


@per_job
def _units_of(board: Board) -> Units:
    return Units(board, BLOCKS_BY_PATTERN[board.order][board.pattern] * UNITS_IN_A_BLOCK)


@dataclass(frozen=True)
class QuartersCount(CountJob):
    kind: ClassVar[str] = "count-quarters"
    method: ClassVar[str] = "quarters"
    rate_of: ClassVar[str] = "shards"
    row_is: ClassVar[str] = "unit"
    most_timed: ClassVar[int] = 40

    def describe(self) -> str:
        return f"count {self.order} --method quarters"

    def schema(self) -> pa.Schema:
        sizes = [(name, pa.int64()) for name in ("pattern", "shards", "footprints")]
        return pa.schema([*super().schema(), *sizes, ("sums", pa.list_(pa.field("element", EXACT)))])

    def plan(self) -> FixedPlan:
        blocks = sum(BLOCKS_BY_PATTERN[self.order])
        return FixedPlan(PLAN, blocks * UNITS_IN_A_BLOCK, blocks)

    @per_job
    def _blocks(self) -> list[tuple[int, int]]:
        """Lists each block's pattern, and its place in that. The patterns take turns, so that all advance alike."""
        sizes = BLOCKS_BY_PATTERN[self.order]
        blocks = [(pattern, place) for pattern, size in enumerate(sizes) for place in range(size)]
        return sorted(blocks, key=lambda block: Fraction(block[1], sizes[block[0]]))

    def blocks_of(self, pattern: int) -> tuple[int, ...]:
        return tuple(block for block, (own, _) in enumerate(self._blocks()) if own == pattern)

    def locate(self, unit: int) -> tuple[Units, int]:
        """Gives the units of this unit's pattern, and its number among them."""
        pattern, place = self._blocks()[unit // UNITS_IN_A_BLOCK]
        return _units_of(board_of(self.order, pattern)), place * UNITS_IN_A_BLOCK + unit % UNITS_IN_A_BLOCK

    def prepare_blocks(self, blocks: Iterable[int]) -> None:
        for block in blocks:
            self.locate(block * UNITS_IN_A_BLOCK)

    def name_of(self, unit: int) -> str:
        return f"unit {unit}"

    def _planned_columns(self, unit: int) -> dict[str, int]:
        units, number = self.locate(unit)
        shards, footprints = units.size_of(number)
        sizes = {"pattern": units.board.pattern, "shards": shards, "footprints": footprints}
        return {"shard": unit, "weight": units.board.choices, "unit": unit, **sizes}

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        (units, number), began = self.locate(unit), thread_time()
        sums = yield from units.count(_own_workshop(self.order), number, box_permutations(units.board)[0])
        found = {"count": share_of(units.board, sums), "sums": sums, "seconds": thread_time() - began}
        yield pa.Table.from_pylist([self._planned_columns(unit) | found], self.schema())

    def tally(self, rows: pa.Table) -> Counter[str]:
        return super().tally(rows) + Counter(shards=sum(rows["shards"].to_pylist()))

    def check_unit(self, unit: int, rows: pa.Table, again: list[int], rng: Random) -> Steps[list[str]]:
        planned, (units, number) = self._planned_columns(unit), self.locate(unit)
        if rows.select(list(planned)).to_pylist() != [planned]:
            return [f"unit {unit} has other shards or weights than the plan"]
        stored = [int(total) for total in rows["sums"][0].as_py()]
        if len(stored) != len(orbits_of(units.board)) or share_of(units.board, stored) != rows["count"][0].as_py():
            return [f"the count of unit {unit} is not what its sums add up to"]
        if again:
            boxes = rng.choice(box_permutations(units.board)[1:])
            if (yield from units.count(_own_workshop(self.order), number, boxes)) != stored:
                return [f"unit {unit} is stored with other sums than a symmetric image of it has"]
        return []

    def summarise(self, totals: Totals) -> QuartersResult:
        plan, patterns = self.plan(), range(len(BLOCKS_BY_PATTERN[self.order]))
        blocks = [[plan.units_of(block) for block in self.blocks_of(pattern)] for pattern in patterns]
        rows = [row for piece in totals.rows.pieces() for row in piece.to_pylist()]
        return summarise_patterns(self.exact_figures(totals), blocks, rows)

    def worker_bytes(self) -> int:
        return 7 * 2**29 if self.order == max(ORDERS) else 0

    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        shop, rng = Workshop(self.order), Random(random_seed)  # its memory goes when the sampling ends
        for unit in self.shuffled_units(random_seed):
            units, number = self.locate(unit)
            yield UnitCost(sample_seconds(units, number, shop, rng), 0, 12 * len(orbits_of(units.board)))

    def cost_notice(self, share: float) -> str | None:
        if self.order < max(ORDERS):
            return None
        seconds = time_in_words(share * self.plan().units * _TYPICAL_UNIT_SECONDS)
        advice = f"To measure that here, run `estimate({self.order})`."
        return f"This will take about {seconds} of core time on a recent server. {advice}"

    def warm_up(self) -> None:
        board = board_of(min(ORDERS), 0)
        shards = _units_of(board).shards
        sums, middle = int(shards.second[0]), int(shards.middle[0])
        finish(Workshop(board.order).count(board, Side(sums, board.bands(sums)), [whole_shard(board, sums, middle)]))
