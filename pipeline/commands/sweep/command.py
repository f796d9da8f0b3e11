"""The function `sweep` and its job. A block is some consecutive parameter sets of one order."""

import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from typing import Any, Unpack, get_args

import numpy as np
import pyarrow as pa

from magicseeds.core.loubere.classify import CLASSES, FAILURES, MAX_SWEPT_ORDER, classify
from magicseeds.core.loubere.rules import predict
from magicseeds.core.loubere.walk import AXES, STARTS, VECTOR_FIELDS, Walk, centred_start, extension_jump, start_above

from ... import checks
from ...checks import Range, format_ranges, parse_ranges, split_items
from ...choices import WalkFamily
from ...display.amounts import format_approx, format_size
from ...display.tables import text_table
from ...engine.memo import per_job
from ...engine.run import run_job
from ...errors import InputError
from ...job.base import Job, Plan, Totals
from ...job.mixins import CostModel, Validator
from ...job.result import Result
from ...options import RunOptions, Settings, with_options
from ...store.digest import UNIQUE

PARAMETERS = {"extension": ("start", "jump", "dx", "dy"), "general": VECTOR_FIELDS}
NAMED_VALUES = {"start": STARTS, "jump": AXES}
TOTALS = ("walks", *CLASSES, "mispredicted")
BLOCK_WALKS, BLOCK_CELLS = 1_000_000, 500_000_000  # a block ends at either limit, after a few seconds
PIECES_PER_BLOCK = 16
BYTES_PER_WALK = 2
MAX_STEP = 10_000
MAX_UNSTORED_CELLS = 10**13  # about a day on one core


@dataclass(frozen=True, repr=False)
class SweepResult(Result):
    """The result of `sweep`. Its rows are the walks; without `out`, they are recomputed on demand.

    Attributes:
        family: The family of the walks.
        orders: For each order, its number of walks, and how many are in each class.
    """

    family: WalkFamily
    orders: list[dict[str, int]]

    _in_repr = ("family", "walks", "complete")

    @property
    def walks(self) -> int:
        """The number of walks, of all orders together."""
        return sum(row["walks"] for row in self.orders)

    def _findings(self) -> Iterator[str]:
        yield text_table(list(self.orders[0]), ([f"{value:,}" for value in row.values()] for row in self.orders))


@dataclass(frozen=True)
class Sweep(Job[SweepResult], CostModel, Validator):
    orders: tuple[int, ...]
    family: WalkFamily = "extension"
    ranges: tuple[tuple[str, tuple[Any, ...]], ...] = ()  # a parameter that is not here takes all its values

    tag = "sweep"
    returns_rows = False

    def describe(self) -> str:
        flags = [f" --{name.replace('_', '-')}={format_ranges(values)}" for name, values in self.ranges]
        return f"sweep --orders {format_ranges(self.orders)} --family {self.family}" + "".join(flags)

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
        """Returns the values that each parameter takes. The last parameter changes fastest."""
        given = dict(self.ranges)
        values = {
            name: np.array(given.get(name, NAMED_VALUES.get(name, range(order)))) for name in PARAMETERS[self.family]
        }
        return values if self.family == "extension" else {name: np.unique(row % order) for name, row in values.items()}

    def walks(self, order: int) -> int:
        return prod(map(len, self.values(order).values()))

    @per_job
    def _first_blocks(self) -> list[int]:
        """Returns the first block of each order, followed by the total number of blocks."""
        return list(accumulate((-(-self.walks(order) // _block_size(order)) for order in self.orders), initial=0))

    def plan(self) -> Plan:
        return Plan("parameter-grid-1", self._first_blocks()[-1], self._first_blocks()[-1])

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[pa.Table]:
        index = bisect_right(self._first_blocks(), unit) - 1
        order = self.orders[index]
        size = _block_size(order)
        first = (unit - self._first_blocks()[index]) * size
        end = min(first + size, self.walks(order))
        for begin in range(first, end, size // PIECES_PER_BLOCK):
            yield self._rows(order, np.arange(begin, min(begin + size // PIECES_PER_BLOCK, end)))

    def _rows(self, order: int, numbers: np.ndarray) -> pa.Table:
        values = self.values(order)
        indices = np.unravel_index(numbers, [len(row) for row in values.values()])
        columns = {name: row[index] for (name, row), index in zip(values.items(), indices, strict=True)}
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

    def cells(self) -> int:
        return sum(self.walks(order) * order**2 for order in self.orders)

    def rough_seconds(self) -> float:
        return self.cells() * 6e-9

    def estimated_bytes(self) -> int:
        return BYTES_PER_WALK * sum(map(self.walks, self.orders))


def _block_size(order: int) -> int:
    return min(BLOCK_WALKS, BLOCK_CELLS // order**2)


def _extension_walks(order: int, start: np.ndarray, jump: np.ndarray, dx: np.ndarray, dy: np.ndarray) -> Walk:
    jump_row, jump_col = extension_jump(-dy, dx, jump == "x")
    starts = zip(centred_start(order, jump_row, jump_col), start_above(order), strict=True)
    start_row, start_col = (np.where(start == "centred", centred, above) for centred, above in starts)
    return Walk(order, start_row, start_col, -dy % order, dx % order, jump_row % order, jump_col % order)


def _values(name: str, value: object, family: str) -> tuple[Any, ...]:
    if name not in PARAMETERS[family]:
        raise InputError(f"the {family} family has no {name}: its parameters are {', '.join(PARAMETERS[family])}")
    if name not in NAMED_VALUES:
        return parse_ranges(name, value, -MAX_STEP, MAX_STEP)
    chosen = {checks.choice(name, item, NAMED_VALUES[name]) for item in split_items(name, value)}
    return tuple(value for value in NAMED_VALUES[name] if value in chosen)


@with_options
def sweep(
    orders: Range | None = None,
    *,
    family: WalkFamily = "extension",
    start: Range | None = None,
    jump: Range | None = None,
    dx: Range | None = None,
    dy: Range | None = None,
    start_row: Range | None = None,
    start_col: Range | None = None,
    step_row: Range | None = None,
    step_col: Range | None = None,
    jump_row: Range | None = None,
    jump_col: Range | None = None,
    **options: Unpack[RunOptions],
) -> SweepResult:
    """Runs every Loubère walk of a family, and classifies the square that each makes.

    A range is a number, a list of numbers, or a string such as "3,5,7-15". By default a parameter takes all values.

    Args:
        orders: A range of orders, up to 501.
        family: "extension", the Loubère method with other steps, or "general", which is all n⁶ walks.
        start, jump: For the extension: "centred" or "above", and "y" or "x".
        dx, dy: For the extension: ranges of the step's columns to the right, and of its rows up.
        start_row, start_col, step_row, step_col, jump_row, jump_col: For the general family: ranges, modulo the order.

    Returns:
        The totals of each order in `orders`. `to_arrow()` and `to_pandas()` give a row for each walk.

    Example:
        >>> [row["magic"] for row in sweep("3-7", start="centred").orders]
        [8, 32, 72]
    """
    settings = Settings(**options)
    family = checks.choice("family", family, get_args(WalkFamily))
    ranges = dict(zip(PARAMETERS["extension"], (start, jump, dx, dy), strict=True))
    ranges |= zip(PARAMETERS["general"], (start_row, start_col, step_row, step_col, jump_row, jump_col), strict=True)
    if orders is None:
        raise InputError("a sweep needs `orders`, such as 3,5,7-15")
    requested = parse_ranges("orders", orders, 1, MAX_SWEPT_ORDER)
    swept = tuple(order for order in requested if order % 2 or family == "general")
    if not swept:
        raise InputError("the extension needs an odd order; only the general family takes even ones")
    values = tuple((name, _values(name, ranges[name], family)) for name in sorted(ranges) if ranges[name] is not None)
    job = Sweep(swept, family, values)
    if settings.out is None and job.cells() > MAX_UNSTORED_CELLS:
        walks, size = format_approx(sum(map(job.walks, swept))), format_size(job.estimated_bytes())
        raise InputError(f"{walks} walks are too large a sweep to run without `out`, where they would take {size}")
    if skipped := sorted(set(requested) - set(swept)):
        logging.getLogger("magicseeds").info("Skipping even orders, which have no centre: %s.", format_ranges(skipped))
    return run_job(job, settings)
