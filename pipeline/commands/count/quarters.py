"""The job that counts by quarters, and its result (see docs/quarters.md).

The count is a sum over up to three **patterns**. Each row of the table is a unit: some hundreds of shards of one
pattern. A finished pattern also gives exact counts for classes of fillings, and these cross-check one another.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import hypot
from random import Random
from time import thread_time
from typing import Any, ClassVar, NamedTuple

import pyarrow as pa

from magicseeds.core.quarters.board import ORDERS, Board, board_of
from magicseeds.core.quarters.counter import ShardCounter, Side, whole_shard
from magicseeds.core.quarters.fillings import ClassCount, box_permutations, class_counts, contribution_of, orbits_of
from magicseeds.core.quarters.units import Units, sample_seconds
from magicseeds.core.squares.fillings import filling_classes
from magicseeds.core.stats import from_sums
from magicseeds.core.steps import Steps, finish

from ... import checks
from ...display.amounts import format_duration, format_with_error, pluralize
from ...display.tables import text_table
from ...engine.memo import per_job, per_thread
from ...job.base import Piece, Plan, Totals
from ...options import Selection
from .base import EXACT, CountJob, UnitCost, has_effective_sample_size
from .results import CountResult

# These constants define stored units, so never retune them. Each pattern has blocks in proportion to its cost.
PLAN = "quarters-1"
BLOCKS_BY_PATTERN = {6: (1, 1), 8: (4, 4, 4), 10: (112, 112, 800)}
UNITS_PER_BLOCK = 4

_UNIT_SECONDS = {6: 0.01, 8: 0.15, 10: 60}  # typical figures, since timing a unit would delay the first task
_thread_counter = per_thread(ShardCounter)


class Filling(NamedTuple):
    """A class of fillings of the two diagonals whose count is known exactly."""

    filling: str  # the least anti-diagonal of the class, from the top row
    class_size: int
    count: int  # type: ignore[assignment]  # the normalized seeds with each filling of the class
    ways: int  # how many independent computations gave that count


class Pattern(NamedTuple):
    """The progress of one pattern."""

    pattern: int
    units_done: int
    units: int
    partial_sum: int
    estimate: float | None = None  # of its final sum, based on `estimate_units` units
    estimate_error: float | None = None
    estimate_units: int = 0

    def in_words(self) -> str:
        if self.units_done == self.units:
            return f"Pattern {self.pattern} is finished, with the sum {self.partial_sum:,}."
        progress = f"Pattern {self.pattern} has {self.units_done:,} of its {self.units:,} units"
        if self.estimate is None:
            return f"{progress}."
        return f"{progress}, and its sum will be about {format_with_error(self.estimate, self.estimate_error or 0)}."


@dataclass(frozen=True, repr=False)
class QuartersResult(CountResult):
    """The result of `count` by quarters. If its classes disagree, it gives no total.

    Attributes:
        patterns: For each pattern: its `units_done` of its `units`, its exact `partial_sum`, and its `estimate`.
        fillings: The classes of fillings that are known exactly, each with its `filling`, `class_size` and `count`.
        filling_classes: How many classes of fillings the order has.
        disagreements: A line for each class whose computations gave different counts.
    """

    patterns: list[Pattern] = field(default_factory=list)
    fillings: list[Filling] = field(default_factory=list)
    filling_classes: int = 0
    disagreements: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "patterns": [row._asdict() | {"partial_sum": str(row.partial_sum)} for row in self.patterns],
            "fillings": [row._asdict() | {"count": str(row.count)} for row in self.fillings],
        }

    def _flaws(self) -> list[str]:
        return self.disagreements

    def _verdict(self) -> str:
        if self.disagreements:
            classes = pluralize(len(self.disagreements), "class", "classes")
            return f"The check fails: {classes} of fillings got conflicting counts."
        if not self.fillings:
            return f"None of the {self.filling_classes} classes of fillings is known until a pattern is finished."
        known, single = len(self.fillings), sum(row.ways == 1 for row in self.fillings)
        share = "all" if known == self.filling_classes else f"{known} of the"
        words = f"Exact counts are known for {share} {self.filling_classes} classes of fillings."
        if known > single:
            ways = sum(row.ways for row in self.fillings) - single
            words += f" The check passes for {known - single} of them, computed in {ways} ways that agree."
        if single:
            words += f" For {single} there is only one way, so nothing cross-checks {'them' if single > 1 else 'it'}."
        return words

    def _checks(self) -> Iterator[str]:
        yield self._verdict()
        if self.fillings:
            rows = ([row.filling, f"{row.class_size:,}", f"{row.count:,}", str(row.ways)] for row in self.fillings)
            yield text_table(Filling._fields, rows)

    def _estimate_basis(self) -> str:
        unfinished = [row for row in self.patterns if row.units_done < row.units]
        names = " and ".join(str(row.pattern) for row in unfinished)
        units = sum(row.estimate_units for row in unfinished)
        basis = f"{units:,} units of pattern{'s' if len(unfinished) > 1 else ''} {names}"
        return basis if len(unfinished) == len(self.patterns) else f"{basis} and the exact sum of the rest"

    def _findings(self) -> Iterator[str]:
        if self.disagreements:
            yield "There is no total. `verify(recompute=1, repair=True)` finds and discards the bad units."
            yield from self.disagreements
        else:
            yield from super()._findings()
            if not self.complete:
                yield from (row.in_words() for row in self.patterns)
        yield from self._checks()


def _front(blocks: list[range], values: dict[int, int]) -> list[int]:
    """Returns the values before the first gap, as in `Survey`. A block with none belongs to another part."""
    front: list[int] = []
    for block in blocks:
        if any(unit in values for unit in block):
            for unit in block:
                if unit not in values:
                    return front
                front.append(values[unit])
    return front


def _pattern(pattern: int, blocks: list[range], rows: list[dict[str, Any]]) -> Pattern:
    values = {row["unit"]: row["weight"] * int(row["count"]) for row in rows}
    units, front = sum(map(len, blocks)), _front(blocks, values)
    known = Pattern(pattern, len(values), units, sum(values.values()))
    total, sum_of_squares = sum(front), sum(value**2 for value in front)
    if len(front) < units and not has_effective_sample_size(total, sum_of_squares):
        return known
    value, error = from_sums(len(front), total, sum_of_squares, units, units)
    return known._replace(estimate=value, estimate_error=error, estimate_units=len(front))


def _disagreement(found: ClassCount) -> str:
    return f"the class of the filling {found.filling} came out as {' and '.join(map(str, sorted(set(found.counts))))}"


def summarise_patterns(plain: CountResult, blocks: list[list[range]], rows: list[dict[str, Any]]) -> QuartersResult:
    """Adds the patterns and the cross-check to a result. `blocks[pattern]` lists the units of each block."""
    patterns, finished = [], {}
    for pattern, own_blocks in enumerate(blocks):
        own_rows = [row for row in rows if row["pattern"] == pattern]
        patterns.append(_pattern(pattern, own_blocks, own_rows))
        if patterns[-1].units_done == patterns[-1].units:
            finished[pattern] = [sum(map(int, sums)) for sums in zip(*(row["sums"] for row in own_rows), strict=True)]
    classes = class_counts(plain.order, finished)
    result = QuartersResult(
        **vars(plain),
        patterns=patterns,
        fillings=[Filling(*row[:2], int(row.counts[0]), len(row.counts)) for row in classes if row.agrees],
        filling_classes=len(filling_classes(plain.order)[0]),
        disagreements=[_disagreement(row) for row in classes if not row.agrees],
    )
    if result.disagreements:
        return replace(result, count=None, normalized=None)
    if result.complete or any(row.estimate is None for row in patterns):
        return result
    return replace(
        result,
        running_estimate=sum(row.estimate or 0 for row in patterns),
        running_estimate_error=hypot(*(row.estimate_error or 0 for row in patterns)),
        running_estimate_units=sum(row.estimate_units for row in patterns),
    )


@per_job
def _units_of(board: Board) -> Units:
    return Units(board, BLOCKS_BY_PATTERN[board.order][board.pattern] * UNITS_PER_BLOCK)


@dataclass(frozen=True)
class QuartersCount(CountJob):
    tag = "count-quarters"
    method = "quarters"
    rate_of = "shards"
    row_noun: ClassVar[str] = "unit"
    max_timed_units: ClassVar[int] = 40

    def describe(self) -> str:
        return f"count {self.order} --method quarters{self.given_flag()}"

    def schema(self) -> pa.Schema:
        sizes = [(name, pa.int64()) for name in ("pattern", "shards", "footprints")]
        return pa.schema([*super().schema(), *sizes, ("sums", pa.list_(pa.field("element", EXACT)))])

    def plan(self) -> Plan:
        blocks = sum(BLOCKS_BY_PATTERN[self.order])
        return Plan(PLAN, blocks * UNITS_PER_BLOCK, blocks)

    @per_job
    def _blocks(self) -> list[tuple[int, int]]:
        """Returns each block's pattern and its index there. Patterns are interleaved, so they advance together."""
        sizes = BLOCKS_BY_PATTERN[self.order]
        blocks = [(pattern, index) for pattern, size in enumerate(sizes) for index in range(size)]
        return sorted(blocks, key=lambda block: Fraction(block[1], sizes[block[0]]))

    def blocks_of(self, pattern: int) -> tuple[int, ...]:
        return tuple(block for block, (own, _) in enumerate(self._blocks()) if own == pattern)

    def pattern_blocks(self, pattern: object) -> Selection:
        number = checks.integer("pattern", pattern, 0, len(BLOCKS_BY_PATTERN[self.order]) - 1)
        return Selection(f"pattern {number}", self.blocks_of(number))

    def locate(self, unit: int) -> tuple[Units, int]:
        """Returns the units of this unit's pattern, and its index among them."""
        pattern, index = self._blocks()[unit // UNITS_PER_BLOCK]
        return _units_of(board_of(self.order, pattern)), index * UNITS_PER_BLOCK + unit % UNITS_PER_BLOCK

    def prepare_blocks(self, blocks: Iterable[int]) -> None:
        for block in blocks:
            self.locate(block * UNITS_PER_BLOCK)

    def name_of(self, unit: int) -> str:
        return f"unit {unit}"

    def _planned_columns(self, unit: int) -> dict[str, int]:
        units, number = self.locate(unit)
        shards, footprints = units.size_of(number)
        sizes = {"pattern": units.board.pattern, "shards": shards, "footprints": footprints}
        return {"shard": unit, "weight": units.board.choices, "unit": unit, **sizes}

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        (units, number), began = self.locate(unit), thread_time()
        sums = yield from units.count(_thread_counter(self.order), number, box_permutations(units.board)[0])
        found = {"count": contribution_of(units.board, sums), "sums": sums, "seconds": thread_time() - began}
        yield pa.Table.from_pylist([self._planned_columns(unit) | found], self.schema())

    def tally(self, rows: pa.Table) -> Counter[str]:
        return super().tally(rows) + Counter(shards=sum(rows["shards"].to_pylist()))

    def check_unit(self, unit: int, rows: pa.Table, recompute: list[int], rng: Random) -> Steps[list[str]]:
        planned, (units, number) = self._planned_columns(unit), self.locate(unit)
        if rows.select(list(planned)).to_pylist() != [planned]:
            return [f"unit {unit} has other shards or weights than the plan"]
        stored = [int(total) for total in rows["sums"][0].as_py()]
        is_whole = len(stored) == len(orbits_of(units.board))
        if not is_whole or contribution_of(units.board, stored) != rows["count"][0].as_py():
            return [f"the count of unit {unit} is not what its sums add up to"]
        if recompute:
            boxes = rng.choice(box_permutations(units.board)[1:])
            if (yield from units.count(_thread_counter(self.order), number, boxes)) != stored:
                return [f"unit {unit} is stored with other sums than a symmetric image of it has"]
        return []

    def summarise(self, totals: Totals) -> QuartersResult:
        plan, patterns = self.plan(), range(len(BLOCKS_BY_PATTERN[self.order]))
        blocks = [[plan.units_of(block) for block in self.blocks_of(pattern)] for pattern in patterns]
        rows = [row for piece in totals.table.pieces() for row in piece.to_pylist()]
        return summarise_patterns(self.exact_result(totals), blocks, rows)

    def rough_seconds(self) -> float:
        return self.plan().units * _UNIT_SECONDS[self.order]

    def worker_bytes(self) -> int:
        return 7 * 2**29 if self.order == max(ORDERS) else 0

    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        counter, rng = ShardCounter(self.order), Random(random_seed)  # its memory is freed when the sampling ends
        for unit in self.shuffled_units(random_seed):
            units, number = self.locate(unit)
            yield UnitCost(sample_seconds(units, number, counter, rng), 0, 12 * len(orbits_of(units.board)))

    def cost_notice(self, fraction: float) -> str | None:
        if self.order < max(ORDERS):
            return None
        seconds = format_duration(fraction * self.rough_seconds())
        advice = f"To measure that here, run `estimate({self.order})`."
        return self.with_routes(f"This will take about {seconds} of CPU time on a recent server. {advice}")

    def warm_up(self) -> None:
        board = board_of(min(ORDERS), 0)
        shards = _units_of(board).shards
        sums, middle = int(shards.second[0]), int(shards.middle[0])
        finish(
            ShardCounter(board.order).count(board, Side(sums, board.bands(sums)), [whole_shard(board, sums, middle)])
        )
