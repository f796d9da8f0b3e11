"""`estimate`. Samples are taken until there are enough, and a slow one is never cut short or dropped."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any, TypeVar

import numpy as np

from magicseeds.core.backtrack.sampling import draw_completions
from magicseeds.core.errors import InputError
from magicseeds.core.squares.board import MAX_SEARCH_ORDER, normalized_start
from magicseeds.core.stats.estimates import from_sample, largest_from
from magicseeds.core.stats.rng import mixed_seed

from ..arguments import checks
from ..display.progress import show_progress
from .count import MAX_COUNT_ORDER, fastest_count

Value = TypeVar("Value")

DRAWS_IN_A_SAMPLE = 64  # nine in ten are dead ends
SAMPLES, MOST_TIMED, FEWEST = 1000, 150, 4
SHARE_FOR_THE_COUNT = 0.25  # of the seconds, where there is a cost to estimate too
# Of a worker without its tables, and of a stored row and file, as in runs of orders 9 and 10.
WORKER_BYTES, ROW_BYTES, FILE_BYTES = 350e6, 12, 2600


@dataclass(frozen=True)
class Estimate:
    """Each error is one standard error. Past order 10 there is no exact run, and so no cost."""

    order: int
    samples: int
    normalized: float
    normalized_error: float
    method: str | None = None
    timed_samples: int = 0
    core_seconds: float | None = None
    core_seconds_error: float | None = None
    worker_bytes: float | None = None
    worker_bytes_error: float | None = None
    storage_bytes: float | None = None
    storage_bytes_error: float | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def _take(samples: Iterator[Value], title: str, most: int, seconds: float | None, progress: bool) -> list[Value]:
    """So many samples or, given seconds, those that start within that time."""
    taken, began = list[Value](), time.monotonic()
    with show_progress(title, "samples", shown=progress) as show:
        for sample in samples:
            taken.append(sample)
            done = len(taken) / most if seconds is None else (time.monotonic() - began) / seconds
            if done >= 1 and len(taken) >= min(most, FEWEST):
                break
            show(done, len(taken))
    return taken


def _count_samples(order: int, seed: int) -> Iterator[float]:
    start = normalized_start(order)
    draw_completions(start, 1, 0)  # compiles, before the clock starts
    return (float(np.mean(draw_completions(start, DRAWS_IN_A_SAMPLE, mixed_seed(seed, k))[1])) for k in count())


def estimate(
    order: int,
    *,
    seconds: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    progress: bool = False,
) -> Estimate:
    """Estimates the normalized seeds of an order, and what it would cost to count them exactly."""
    order, seed = checks.whole("order", order, 1, MAX_SEARCH_ORDER), checks.seed(seed)
    if seconds is not None and samples is not None:
        raise InputError("give either seconds or samples")
    size = SAMPLES if samples is None else checks.whole("samples", samples, 2, 10**7)
    for_count = seconds = None if seconds is None else checks.number("seconds", seconds, 0.01, 86400)
    if seconds and order <= MAX_COUNT_ORDER:
        for_count, seconds = seconds * SHARE_FOR_THE_COUNT, seconds * (1 - SHARE_FOR_THE_COUNT)
    means = _take(_count_samples(order, seed), "the count", size, for_count, progress)
    seeds = (order, len(means), *from_sample(means, 1))
    if order > MAX_COUNT_ORDER:
        return Estimate(*seeds)
    job = fastest_count(order)
    job.warm_up()
    units, files = job.plan().units or 0, job.plan().blocks or 0
    costs = _take(job.sample_costs(seed), "the cost", min(size, MOST_TIMED), seconds, progress)
    times, tables, rows = zip(*costs, strict=True)
    memory = largest_from([WORKER_BYTES + size for size in tables])
    storage = from_sample([ROW_BYTES * shards + FILE_BYTES * files / units for shards in rows], units)
    return Estimate(*seeds, job.method, len(costs), *from_sample(times, units), *memory, *storage)
