"""The command `estimate`. It never interrupts or drops a slow sample, since that would bias the estimate."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

import numpy as np

from magicseeds.core.backtrack.sampling import draw_completions
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.stats import estimate_maximum, from_sample, mixed_seed

from .. import checks
from ..choices import CountMethod, Kind
from ..display.amounts import format_duration, format_size, format_with_error, pluralize
from ..display.answers import Answer
from ..display.progress import show_progress
from ..errors import InputError
from ..formats.reading.reader import ReadSettings
from .count.base import CountJob, UnitCost, has_effective_sample_size
from .count.methods import MAX_COUNT_ORDER, count_job
from .sources import checked_kind, order_and_given

Value = TypeVar("Value")

DRAWS_PER_SAMPLE = 64  # nine in ten are dead ends
DEFAULT_SAMPLES, MIN_SAMPLES = 1000, 4
COUNT_TIME_FRACTION = 0.25  # of `seconds`; the rest goes to estimating the cost
# The fixed size of a worker (without its tables) and of a stored file, as measured at orders 9 and 10.
WORKER_BYTES, FILE_BYTES = 350e6, 2600


@dataclass(frozen=True, repr=False)
class Estimate(Answer):
    """The result of `estimate`. Each `_error` is one standard error.

    Attributes:
        order, kind: What was estimated. `kind` is None for all seeds.
        samples, timed_samples: The number of samples behind the count, and behind the costs.
        normalized: The estimated number of normalized seeds.
        normalized_error: It is None if a few samples dominate the estimate, which may then be far off.
        method: The method whose cost is projected. It and the costs are None where no method can count the order.
        core_seconds, worker_bytes, storage_bytes: The CPU time, the memory of a worker, and the run's size.
        core_seconds_error, worker_bytes_error, storage_bytes_error: Their errors.
    """

    order: int
    samples: int
    normalized: float
    normalized_error: float | None
    method: CountMethod | None = None
    timed_samples: int = 0
    core_seconds: float | None = None
    core_seconds_error: float | None = None
    worker_bytes: float | None = None
    worker_bytes_error: float | None = None
    storage_bytes: float | None = None
    storage_bytes_error: float | None = None
    kind: Kind | None = None

    _in_repr = ("order", "normalized", "normalized_error", "core_seconds")

    def _lines(self) -> Iterator[str]:
        title = f"Order {self.order}, {self.kind}" if self.kind else f"Order {self.order}"
        samples = pluralize(self.samples, "sample")
        if (error := self.normalized_error) is not None:
            yield f"{title}: about {format_with_error(self.normalized, error)} normalized seeds, from {samples}."
        elif self.normalized:
            yield f"{title}: there are some seeds, but {samples} found too few of them to estimate their number."
        else:
            yield f"{title}: {samples} found no seed, so seeds are rare or there are none."
        if self.method is None:
            yield "No method can count this order exactly, so there is no cost estimate."
        else:
            yield f"Counting them by {self.method}, projected from {self.timed_samples:,} of its units on this machine:"
            yield f"  CPU time           {format_duration(self.core_seconds or 0, self.core_seconds_error or 0)}"
            yield f"  memory per worker  {format_size(self.worker_bytes or 0, self.worker_bytes_error or 0)}"
            yield f"  storage            {format_size(self.storage_bytes or 0, self.storage_bytes_error or 0)}"
        yield "Each ± is one standard error."


def _take_samples(
    samples: Iterator[Value], title: str, max_samples: int, seconds: float | None, shown: bool
) -> list[Value]:
    """Takes `max_samples` samples or, with `seconds`, all those that start within that time."""
    taken, began = list[Value](), time.monotonic()
    with show_progress(f"Estimating {title}", "samples", shown=shown) as progress:
        for sample in samples:
            taken.append(sample)
            done = len(taken) / max_samples if seconds is None else (time.monotonic() - began) / seconds
            if done >= 1 and len(taken) >= min(max_samples, MIN_SAMPLES):
                break
            progress.update(min(done, 1), len(taken))
    return taken


def _seeds_from(samples: list[float], scale: int) -> tuple[float, float | None]:
    """Returns the estimated number of seeds and its standard error, or None if that would be unreliable."""
    value, error = from_sample(samples, scale)
    return value, error if has_effective_sample_size(sum(samples), sum(sample**2 for sample in samples)) else None


def _count_samples(order: int, seed: int) -> Iterator[float]:
    start = normalized_start(order)
    draw_completions(start, 1, 0)  # compiles, before the clock starts
    return (float(np.mean(draw_completions(start, DRAWS_PER_SAMPLE, mixed_seed(seed, k))[1])) for k in count())


def _costs(job: CountJob, seed: int, max_samples: int, seconds: float | None, shown: bool) -> list[UnitCost]:
    with show_progress("Planning", shown=shown):
        job.warm_up()
        job.plan()
    return _take_samples(job.sample_costs(seed), "the cost", max_samples, seconds, shown)


def _projected(job: CountJob, costs: list[UnitCost]) -> tuple[float, float, float, float, float, float]:
    """Returns the core seconds, the memory of a worker and the storage, each with its error."""
    units, files = job.plan().units, job.plan().blocks
    memory: tuple[float, float] = (job.worker_bytes(), 0)  # a method with a fixed memory budget reports no tables
    if any(cost.table_bytes for cost in costs) or not job.worker_bytes():
        memory = estimate_maximum([WORKER_BYTES + cost.table_bytes for cost in costs])
    storage = from_sample([cost.stored_bytes + FILE_BYTES * files / units for cost in costs], units)
    return (*from_sample([cost.seconds for cost in costs], units), *memory, *storage)


def estimate(
    order: int,
    *,
    kind: Kind | None = None,
    method: CountMethod = "auto",
    seconds: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    progress: bool = False,
) -> Estimate:
    """Estimates the normalized seeds of an order from random draws, and what it would cost to count them exactly.

    Args:
        order: From 1 to 12, to 13 for the kind "pandiagonal", and to 16 for "doubly_symmetric".
        kind: Estimate only the seeds of this kind, as `count` takes it, and the cost of counting them.
        method: The method whose cost to project. "auto" is the one that `count` would take.
        seconds: Sample for about this long.
        samples: Or take this many samples, of 64 draws each. The default of 1000 gives an error of about 2%.
            With `kind` a sample is a part of one shard, and the default is 150.
        seed: The random seed. The default is 0.
        progress: Whether to show the progress on standard error.

    Returns:
        The estimates, each with its standard error.

    Example:
        >>> found = estimate(7, samples=100)
        >>> found.normalized_error is not None and abs(found.normalized - 171200) < 3 * found.normalized_error
        True
    """
    kind, seed = checked_kind(kind), checks.random_seed(seed)
    order, _ = order_and_given(order, None, ReadSettings(), kind, may_fold=True)
    if seconds is not None and samples is not None:
        raise InputError("give either `seconds` or `samples`")
    job = count_job(SearchSpace(order), kind, method)
    samples = None if samples is None else checks.integer("samples", samples, 2, 10**7)
    for_count = seconds = None if seconds is None else checks.number("seconds", seconds, 0.01, 86400)
    if kind:
        costs = _costs(job, seed, samples or job.max_timed_units, seconds, progress)
        seeds = _seeds_from([cost.seeds or 0 for cost in costs], job.plan().units)
        if len(costs) == job.plan().units and all(cost.is_exact for cost in costs):
            seeds = (seeds[0], 0)
        return Estimate(order, len(costs), *seeds, job.method, len(costs), *_projected(job, costs), kind=kind)
    if seconds and order <= MAX_COUNT_ORDER:
        for_count, seconds = seconds * COUNT_TIME_FRACTION, seconds * (1 - COUNT_TIME_FRACTION)
    means = _take_samples(_count_samples(order, seed), "the count", samples or DEFAULT_SAMPLES, for_count, progress)
    if order > MAX_COUNT_ORDER:
        return Estimate(order, len(means), *_seeds_from(means, 1))
    costs = _costs(job, seed, min(samples or DEFAULT_SAMPLES, job.max_timed_units), seconds, progress)
    return Estimate(order, len(means), *_seeds_from(means, 1), job.method, len(costs), *_projected(job, costs))
