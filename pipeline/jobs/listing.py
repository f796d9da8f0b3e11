"""Listing seeds: a block is a run of consecutive prefixes of the search order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from magicseeds.core.backtrack.search import list_in_steps, small_prefixes
from magicseeds.core.board import are_seeds, empty_square, normalized_start
from magicseeds.core.notation import from_string
from magicseeds.core.sampling import rough_count

from .base import UNIQUE, Job, Plan, Result, Totals
from .columns import square_column, squares_of
from .memo import LazyList, per_job

BLOCK_ROWS = 2_500_000  # at most, as estimated: a file of about 15 MB


@dataclass(frozen=True)
class SeedsResult(Result):
    order: int
    rows: int


@dataclass(frozen=True)
class Listing(Job):
    order: int
    all_labellings: bool = False
    given: str | None = None
    limit: int | None = None
    block_rows: int = BLOCK_ROWS

    kind: ClassVar[str] = "enumerate"
    table: ClassVar[str] = "seeds"

    def describe(self) -> str:
        words = f"enumerate {self.order}" + " --all" * self.all_labellings
        return words + f" --given - <<< {self.given}" * bool(self.given) + f" --limit {self.limit}" * bool(self.limit)

    def schema(self) -> pa.Schema:
        return pa.schema([pa.field("square", pa.string(), metadata=UNIQUE)])

    def _start(self) -> np.ndarray:
        if self.given:
            return from_string(self.given)
        return empty_square(self.order) if self.all_labellings else normalized_start(self.order)

    def _group_prefixes(self) -> Iterator[list[np.ndarray]]:
        block: list[np.ndarray] = []
        rows = 0
        for prefix, size in small_prefixes(self._start(), self.block_rows, tries=128):
            if block and rows + size > self.block_rows:
                yield block
                block, rows = [], 0
            block.append(prefix)
            rows += size
        yield block

    @per_job
    def _blocks(self) -> LazyList[list[np.ndarray]]:
        return LazyList(self._group_prefixes)

    def plan(self) -> Plan:
        blocks = None if self.limit else self._blocks().count()
        return Plan("runs-of-prefixes-1", blocks, blocks)

    def row_limit(self) -> int | None:
        return self.limit

    def has_unit(self, unit: int) -> bool:
        return self._blocks().get(unit) is not None

    def compute(self, unit: int) -> Iterator[pa.Table]:
        for squares in list_in_steps(self._blocks().get(unit) or []):
            yield pa.table([square_column(squares)], schema=self.schema())

    def find_flaw(self, rows: pa.Table) -> str | None:
        try:
            squares = squares_of(rows["square"], self.order)
        except pa.ArrowInvalid:
            return f"a square is not of order {self.order}"
        wrong = np.flatnonzero(~are_seeds(squares))
        return f"{rows['square'][wrong[0]]} is no seed" if len(wrong) else None

    def summarise(self, totals: Totals) -> SeedsResult:
        return SeedsResult(totals.complete, totals.fraction_done, self.order, totals.tally["rows"])

    def warm_up(self) -> None:
        list(list_in_steps([normalized_start(4)]))

    def estimated_rows(self) -> int:
        rows = rough_count(self._start(), 4096)
        return min(rows, self.limit or rows)

    def estimated_bytes(self) -> int:
        return self.estimated_rows() * (self.order - 1)  # zstd leaves 7 bytes of an order-8 square
