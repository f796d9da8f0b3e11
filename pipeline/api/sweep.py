"""`sweep`."""

import logging
from typing import Any, TypedDict, Unpack, cast

from magicseeds.core.errors import InputError
from magicseeds.core.loubere.classify import MAX_SWEPT_ORDER

from ..arguments import checks
from ..arguments.options import RunOptions, settings_from, split_options
from ..arguments.ranges import Range, in_words, items_of, numbers_in
from ..display.amounts import roughly, size_in_words
from ..jobs.sweep import NAMED_VALUES, PARAMETERS, Sweep, SweepResult
from ..runner.run import run_job

LONGEST_STEP = 10_000
MOST_UNKEPT_CELLS = 10**13  # about a day on one core


class Ranges(TypedDict, total=False):
    """A parameter without a range takes all its values."""

    start: Range | None
    jump: Range | None
    dx: Range | None
    dy: Range | None
    start_row: Range | None
    start_col: Range | None
    step_row: Range | None
    step_col: Range | None
    jump_row: Range | None
    jump_col: Range | None


class SweepOptions(Ranges, RunOptions, total=False):
    pass


def _values(name: str, written: object, family: str) -> tuple[Any, ...]:
    if name not in PARAMETERS[family]:
        raise InputError(f"the {family} family has no {name}: its parameters are {', '.join(PARAMETERS[family])}")
    if name not in NAMED_VALUES:
        return numbers_in(name, written, -LONGEST_STEP, LONGEST_STEP)
    chosen = {checks.choice(name, item, NAMED_VALUES[name]) for item in items_of(name, written)}
    return tuple(value for value in NAMED_VALUES[name] if value in chosen)


def sweep(orders: Range | None = None, *, family: str = "extension", **options: Unpack[SweepOptions]) -> SweepResult:
    """Runs and classifies every walk of a family, over ranges such as "3,5,7-15" or lists of numbers."""
    ranges, running = split_options(options, Ranges)
    settings, family = settings_from(running), checks.choice("family", family, PARAMETERS)
    if orders is None:
        raise InputError("a sweep needs orders, such as 3,5,7-15")
    asked = numbers_in("orders", orders, 1, MAX_SWEPT_ORDER)
    swept = tuple(order for order in asked if order % 2 or family == "general")
    if not swept:
        raise InputError("the extension needs an odd order; only the general family takes even ones")
    values = tuple((name, _values(name, ranges[name], family)) for name in sorted(ranges) if ranges[name] is not None)
    job = Sweep(swept, family, values)
    if settings.out is None and sum(job.walks(order) * order**2 for order in swept) > MOST_UNKEPT_CELLS:
        walks, size = roughly(sum(map(job.walks, swept))), size_in_words(job.estimated_bytes())
        raise InputError(f"{walks} walks are too large a sweep to run without a folder, where they would take {size}")
    if skipped := sorted(set(asked) - set(swept)):
        logging.getLogger("magicseeds").info("Skipping even orders, which have no centre: %s.", in_words(skipped))
    return cast(SweepResult, run_job(job, settings))
