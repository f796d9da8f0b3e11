"""The command `estimate`. It takes samples until there are enough, and never cuts a slow one short or drops it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

import numpy as np

from magicseeds.core.backtrack.sampling import draw_completions
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.stats import from_sample, largest_from, mixed_seed

from .. import checks
from ..display.amounts import counted, size_in_words, time_in_words, with_error
from ..display.answers import Answer
from ..display.progress import show_progress
from ..errors import InputError
from ..formats.reading.reader import Reading
from .count.base import CountJob, UnitCost, has_enough_hits
from .count.command import MAX_COUNT_ORDER, count_job, kind_count_job
from .sources import checked_kind, order_and_given

Value = TypeVar("Value")

DRAWS_IN_A_SAMPLE = 64  # nine in ten are dead ends
SAMPLES, MIN_SAMPLES = 1000, 4
SHARE_FOR_THE_COUNT = 0.25  # of the seconds, where there is a cost to estimate too
# Of a worker without its tables, and of a stored file, as in runs of orders 9 and 10.
WORKER_BYTES, FILE_BYTES = 350e6, 2600


@dataclass(frozen=True, repr=False)
class Estimate(Answer):
    """The answer of `estimate`. Each `_error` is one standard error.

    Attributes:
        kind: The kind of seed that is meant, or None for all seeds.
        normalized: The estimated number of normalized seeds.
        normalized_error: It is None if only a few samples carry the estimate, which may then be far off.
        method: The method whose cost is projected. It and the costs are None where no method can count the order.
        core_seconds, worker_bytes, storage_bytes: The processor time, the memory of a worker, and the run's size.
    """

    order: int
    samples: int
    normalized: float
    normalized_error: float | None
    method: str | None = None
    timed_samples: int = 0
    core_seconds: float | None = None
    core_seconds_error: float | None = None
    worker_bytes: float | None = None
    worker_bytes_error: float | None = None
    storage_bytes: float | None = None
    storage_bytes_error: float | None = None
    kind: str | None = None

    _in_repr = ("order", "normalized", "normalized_error", "core_seconds")

    def lines(self) -> Iterator[str]:
        title = f"Order {self.order}, {self.kind}" if self.kind else f"Order {self.order}"
        samples = counted(self.samples, "sample")
        if (error := self.normalized_error) is not None:
            yield f"{title}: about {with_error(self.normalized, error)} normalized seeds, from {samples}."
        elif self.normalized:
            yield f"{title}: there are some seeds, but {samples} met too few of them to estimate their number."
        else:
            yield f"{title}: {samples} met no seed, so seeds are rare or there are none."
        if self.method is None:
            yield "No method here counts this order exactly, so there is no cost to give."
        else:
            yield f"Counting them by {self.method}, projected from {self.timed_samples:,} of its units on this machine:"
            yield f"  core time        {time_in_words(self.core_seconds or 0, self.core_seconds_error or 0)}"
            yield f"  memory a worker  {size_in_words(self.worker_bytes or 0, self.worker_bytes_error or 0)}"
            yield f"  storage          {size_in_words(self.storage_bytes or 0, self.storage_bytes_error or 0)}"
        yield "Each ± is one standard error."


def _take(samples: Iterator[Value], title: str, most: int, seconds: float | None, shown: bool) -> list[Value]:
    """Takes `most` samples or, if it is given `seconds`, all those that start within that time."""
    taken, began = list[Value](), time.monotonic()
    with show_progress(f"Estimating {title}", "samples", shown=shown) as progress:
        for sample in samples:
            taken.append(sample)
            done = len(taken) / most if seconds is None else (time.monotonic() - began) / seconds
            if done >= 1 and len(taken) >= min(most, MIN_SAMPLES):
                break
            progress.update(min(done, 1), len(taken))
    return taken


def _seeds_from(samples: list[float], scale: int) -> tuple[float, float | None]:
    value, error = from_sample(samples, scale)
    return value, error if has_enough_hits(sum(samples), sum(sample**2 for sample in samples)) else None


def _count_samples(order: int, seed: int) -> Iterator[float]:
    start = normalized_start(order)
    draw_completions(start, 1, 0)  # compiles, before the clock starts
    return (float(np.mean(draw_completions(start, DRAWS_IN_A_SAMPLE, mixed_seed(seed, k))[1])) for k in count())


def _costs(job: CountJob, seed: int, most: int, seconds: float | None, shown: bool) -> list[UnitCost]:
    with show_progress("Planning", shown=shown):
        job.warm_up()
        job.plan()
    return _take(job.sample_costs(seed), "the cost", most, seconds, shown)


def _projected(job: CountJob, costs: list[UnitCost]) -> tuple[float, float, float, float, float, float]:
    """Gives the core seconds, the memory of a worker and the storage, each with its error."""
    units, files = job.plan().units, job.plan().blocks
    memory: tuple[float, float] = (job.worker_bytes(), 0)  # a method that keeps to a budget reports no tables
    if any(cost.table_bytes for cost in costs) or not job.worker_bytes():
        memory = largest_from([WORKER_BYTES + cost.table_bytes for cost in costs])
    storage = from_sample([cost.stored_bytes + FILE_BYTES * files / units for cost in costs], units)
    return (*from_sample([cost.seconds for cost in costs], units), *memory, *storage)


def estimate(
    order: int,
    *,
    kind: str | None = None,
    method: str = "auto",
    seconds: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    progress: bool = False,
) -> Estimate:
    """Estimates the normalized seeds of an order from random draws, and what it would cost to count them exactly.

    Args:
        order: From 1 to 12, or to 13 for the kind "pandiagonal".
        kind: Estimate only the seeds of this kind, as `count` takes it, and the cost of the search for them.
        method: The method whose cost to project. "auto" is the one that `count` would take.
        seconds: Sample for about this long.
        samples: Or take this many samples, of 64 draws each. The default of 1000 gives an error of about 2%.
            With `kind` a sample is a part of one shard, and the default is 150.
        seed: The number that the random draws start from. The default is 0.
        progress: Whether to show the progress on standard error.

    Returns:
        The estimates, each with its standard error.

    Example:
        >>> found = estimate(7, samples=100)
        >>> abs(found.normalized - 171200) < 3 * found.normalized_error
        True
    """
    kind, seed = checked_kind(kind), checks.random_seed(seed)
    order, _ = order_and_given(order, None, Reading(), kind)
    if seconds is not None and samples is not None:
        raise InputError("give either `seconds` or `samples`")
    job = kind_count_job(SearchSpace(order), kind, method) if kind else count_job(SearchSpace(order), method)
    samples = None if samples is None else checks.whole("samples", samples, 2, 10**7)
    for_count = seconds = None if seconds is None else checks.number("seconds", seconds, 0.01, 86400)
    if kind:
        costs = _costs(job, seed, samples or job.max_timed_units, seconds, progress)
        seeds = _seeds_from([cost.seeds or 0 for cost in costs], job.plan().units)
        if len(costs) == job.plan().units and all(cost.is_exact for cost in costs):
            seeds = (seeds[0], 0)
        return Estimate(order, len(costs), *seeds, job.method, len(costs), *_projected(job, costs), kind=kind)
    if seconds and order <= MAX_COUNT_ORDER:
        for_count, seconds = seconds * SHARE_FOR_THE_COUNT, seconds * (1 - SHARE_FOR_THE_COUNT)
    means = _take(_count_samples(order, seed), "the count", samples or SAMPLES, for_count, progress)
    if order > MAX_COUNT_ORDER:
        return Estimate(order, len(means), *_seeds_from(means, 1))
    costs = _costs(job, seed, min(samples or SAMPLES, job.max_timed_units), seconds, progress)
    return Estimate(order, len(means), *_seeds_from(means, 1), job.method, len(costs), *_projected(job, costs))
