"""The command `sweep`."""

import logging
from typing import Any, Unpack, cast

from magicseeds.core.loubere.classify import MAX_SWEPT_ORDER

from ..arguments import checks
from ..arguments.options import RunOptions, Settings, with_options
from ..arguments.ranges import Range, in_words, items_of, numbers_in
from ..display.amounts import roughly, size_in_words
from ..errors import InputError
from ..jobs.sweep import NAMED_VALUES, PARAMETERS, Sweep, SweepResult
from ..runner.run import run_job

LONGEST_STEP = 10_000
MOST_UNKEPT_CELLS = 10**13  # about a day on one core


def _values(name: str, written: object, family: str) -> tuple[Any, ...]:
    if name not in PARAMETERS[family]:
        raise InputError(f"the {family} family has no {name}: its parameters are {', '.join(PARAMETERS[family])}")
    if name not in NAMED_VALUES:
        return numbers_in(name, written, -LONGEST_STEP, LONGEST_STEP)
    chosen = {checks.choice(name, item, NAMED_VALUES[name]) for item in items_of(name, written)}
    return tuple(value for value in NAMED_VALUES[name] if value in chosen)


@with_options
def sweep(
    orders: Range | None = None,
    *,
    family: str = "extension",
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

    A range is a number, a list of numbers, or a text such as "3,5,7-15". A parameter without one takes all its values.

    Args:
        orders: A range of orders, up to 501.
        family: "extension", the Loubère method with other steps, or "general", which is all n⁶ walks.
        start, jump: Of the extension: "centred" or "above", and "y" or "x".
        dx, dy: Of the extension: ranges of the step's columns to the right, and of its rows up.
        start_row, start_col, step_row, step_col, jump_row, jump_col: Of the general family: ranges, modulo the order.

    Returns:
        The totals of each order in `orders`. `to_arrow()` and `to_pandas()` give a row for each walk.

    Example:
        >>> [row["magic"] for row in sweep("3-7", start="centred").orders]
        [8, 32, 72]
    """
    settings = Settings(**options)
    family = checks.choice("family", family, PARAMETERS)
    ranges = dict(zip(PARAMETERS["extension"], (start, jump, dx, dy), strict=True))
    ranges |= zip(PARAMETERS["general"], (start_row, start_col, step_row, step_col, jump_row, jump_col), strict=True)
    if orders is None:
        raise InputError("a sweep needs `orders`, such as 3,5,7-15")
    asked = numbers_in("orders", orders, 1, MAX_SWEPT_ORDER)
    swept = tuple(order for order in asked if order % 2 or family == "general")
    if not swept:
        raise InputError("the extension needs an odd order; only the general family takes even ones")
    values = tuple((name, _values(name, ranges[name], family)) for name in sorted(ranges) if ranges[name] is not None)
    job = Sweep(swept, family, values)
    if settings.out is None and sum(job.walks(order) * order**2 for order in swept) > MOST_UNKEPT_CELLS:
        walks, size = roughly(sum(map(job.walks, swept))), size_in_words(job.estimated_bytes())
        raise InputError(f"{walks} walks are too large a sweep to run without `out`, where they would take {size}")
    if skipped := sorted(set(asked) - set(swept)):
        logging.getLogger("magicseeds").info("Skipping even orders, which have no centre: %s.", in_words(skipped))
    return cast(SweepResult, run_job(job, settings))
