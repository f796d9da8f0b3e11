"""Sweeping Loubère walks: a block is a run of consecutive parameter sets of one order."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from magicseeds.core.loubere.classify import CLASSES, FAILURES, classify
from magicseeds.core.loubere.rules import predict
from magicseeds.core.loubere.walk import AXES, STARTS, VECTOR_FIELDS, Walk, centred_start, extension_jump, start_above

from ..arguments.ranges import in_words
from ..display.tables import text_table
from .base import UNIQUE, DatasetJob
from .memo import per_job
from .plan import FixedPlan
from .result import Result, Totals

PARAMETERS = {"extension": ("start", "jump", "dx", "dy"), "general": VECTOR_FIELDS}
NAMED_VALUES = {"start": STARTS, "jump": AXES}
TOTALS = ("walks", *CLASSES, "mispredicted")
BLOCK_WALKS, BLOCK_CELLS = 1_000_000, 500_000_000  # a block stops at either: a few seconds
PIECES = 16  # of a block
BYTES_A_WALK = 2


@dataclass(frozen=True, repr=False)
class SweepResult(Result):
    """The answer of `sweep`. Its rows are the walks; without `out`, they are walked again when they are asked for.

    Attributes:
        orders: For each order, its number of walks, and how many are in each class.
    """

    family: str
    orders: list[dict[str, int]]

    _in_repr = ("family", "walks", "complete")

    @property
    def walks(self) -> int:
        return sum(row["walks"] for row in self.orders)

    def findings(self) -> Iterator[str]:
        yield text_table(list(self.orders[0]), ([f"{value:,}" for value in row.values()] for row in self.orders))


@dataclass(frozen=True)
class Sweep(DatasetJob):
    orders: tuple[int, ...]
    family: str = "extension"
    ranges: tuple[tuple[str, tuple[Any, ...]], ...] = ()  # a parameter that is not here takes all its values

    kind: ClassVar[str] = "sweep"

    def describe(self) -> str:
        flags = [f" --{name.replace('_', '-')}={in_words(values)}" for name, values in self.ranges]
        return f"sweep --orders {in_words(self.orders)} --family {self.family}" + "".join(flags)

    def schema(self) -> pa.Schema:
        extension = [("dx", pa.int32()), ("dy", pa.int32()), ("jump", pa.string()), ("start", pa.string())]
        return pa.schema(
            [(name, pa.int32()) for name in Walk._fields]
            + (extension if self.family == "extension" else [])
            + [("filled", pa.int32())]
            + [(name, pa.bool_()) for name in (*CLASSES, *FAILURES, "predicted_magic", "mispredicted")]
            + [pa.field("square_id", pa.int64(), metadata=UNIQUE)]
        )

    def values(self, order: int) -> dict[str, np.ndarray]:
        """Gives the values that each parameter takes. The last parameter changes fastest."""
        given = dict(self.ranges)
        values = {
            name: np.array(given.get(name, NAMED_VALUES.get(name, range(order)))) for name in PARAMETERS[self.family]
        }
        return values if self.family == "extension" else {name: np.unique(row % order) for name, row in values.items()}

    def walks(self, order: int) -> int:
        return prod(map(len, self.values(order).values()))

    @per_job
    def _first_blocks(self) -> list[int]:
        return list(accumulate((-(-self.walks(order) // _block_size(order)) for order in self.orders), initial=0))

    def plan(self) -> FixedPlan:
        return FixedPlan("parameter-grid-1", self._first_blocks()[-1], self._first_blocks()[-1])

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[pa.Table]:
        place = bisect_right(self._first_blocks(), unit) - 1
        order = self.orders[place]
        size = _block_size(order)
        first = (unit - self._first_blocks()[place]) * size
        end = min(first + size, self.walks(order))
        for begin in range(first, end, size // PIECES):
            yield self._rows(order, np.arange(begin, min(begin + size // PIECES, end)))

    def _rows(self, order: int, numbers: np.ndarray) -> pa.Table:
        values = self.values(order)
        places = np.unravel_index(numbers, [len(row) for row in values.values()])
        columns = {name: row[place] for (name, row), place in zip(values.items(), places, strict=True)}
        walks = _extension_walks(order, **columns) if self.family == "extension" else Walk(order, **columns)
        found, predicted = classify(walks), predict(walks)
        columns |= walks._asdict() | found
        columns["order"] = np.full(len(numbers), order)
        columns["predicted_magic"] = predicted.magic
        columns["mispredicted"] = np.any(
            [found[name] != getattr(predicted, name) for name in ("filled", *CLASSES)], axis=0
        )
        return pa.table(columns, schema=self.schema())

    def tally(self, rows: pa.Table) -> Counter[str]:
        tally, orders = super().tally(rows), rows["order"].to_numpy()
        for order in np.unique(orders).tolist():
            tally[f"{order}/walks"] = int(np.count_nonzero(orders == order))
            for name in TOTALS[1:]:
                tally[f"{order}/{name}"] = int(np.count_nonzero(rows[name].to_numpy() & (orders == order)))
        return tally

    def find_flaw(self, rows: pa.Table) -> str | None:
        wrong = np.flatnonzero(rows["magic"].to_numpy() != rows["predicted_magic"].to_numpy())
        if len(wrong) == 0:
            return None
        [walk] = rows.slice(wrong[0], 1).select(Walk._fields).to_pylist()
        return f"the walk {walk} breaks the rules"

    def summarise(self, totals: Totals) -> SweepResult:
        orders = [
            {"order": order} | {name: totals.tally[f"{order}/{name}"] for name in TOTALS} for order in self.orders
        ]
        return SweepResult(totals.complete, totals.fraction_done, self.family, orders)

    def warm_up(self) -> None:
        self._rows(3, np.arange(1))

    def estimated_bytes(self) -> int:
        return BYTES_A_WALK * sum(map(self.walks, self.orders))


def _block_size(order: int) -> int:
    return min(BLOCK_WALKS, BLOCK_CELLS // order**2)


def _extension_walks(order: int, start: np.ndarray, jump: np.ndarray, dx: np.ndarray, dy: np.ndarray) -> Walk:
    jump_row, jump_col = extension_jump(-dy, dx, jump == "x")
    starts = zip(centred_start(order, jump_row, jump_col), start_above(order), strict=True)
    start_row, start_col = (np.where(start == "centred", centred, above) for centred, above in starts)
    return Walk(order, start_row, start_col, -dy % order, dx % order, jump_row % order, jump_col % order)
