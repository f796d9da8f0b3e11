"""The command `estimate`. It never interrupts or drops a slow sample, since that would bias the estimate."""

import time
from collections.abc import Iterator
from itertools import count
from typing import Any, Literal, NamedTuple, TypeVar, Unpack, overload

from magicseeds.core.backtrack.constrained import count_if_quick
from magicseeds.core.backtrack.sampling import MAX_DRAW_ORDER, draw_completions, draw_steps
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import MAX_SEARCH_ORDER
from magicseeds.core.stats import estimate_maximum, from_sample, mixed_seed

from ... import checks
from ...choices import CountMethod, Kind, MagicKind
from ...display.progress import show_progress
from ...errors import InputError
from ...formats.reading.reader import ReadSettings
from ...options import ReadingOptions, with_options
from ..count.base import CountJob, UnitCost, has_effective_sample_size
from ..count.methods import MAX_COUNT_ORDER, count_job
from ..sources import Source, checked_kind, checked_reading, order_and_given
from .results import CompletionsEstimate, Estimate, MagicEstimate

Value = TypeVar("Value")

DRAWS_PER_SAMPLE = 64  # nine in ten are dead ends
DEFAULT_SAMPLES, MIN_SAMPLES = 1000, 4
# With a given square, more draws are dead ends, and a unit may take seconds to time.
GIVEN_SAMPLES, GIVEN_TIMED_UNITS = 10_000, 20
MAX_DEFAULT_STEPS = 250 * DRAWS_PER_SAMPLE * 2**18  # 250 samples of order 16
COUNT_TIME_FRACTION = 0.25  # of `seconds`; the rest goes to estimating the cost
# The fixed size of a worker (without its tables) and of a stored file, as measured at orders 9 and 10.
WORKER_BYTES, FILE_BYTES = 350e6, 2600


class _Count(NamedTuple):
    """An estimate of the normalized seeds, or of a given square's completions."""

    value: float
    error: float | None  # None if it would be unreliable
    samples: int
    exact: bool = False


class _Sampling(NamedTuple):
    """The validated arguments that say how to sample."""

    samples: int | None
    seconds: float | None
    seed: int
    shown: bool

    def for_fraction(self, fraction: float) -> "_Sampling":
        """Returns the settings for a step that gets this fraction of `seconds`."""
        return self._replace(seconds=self.seconds and self.seconds * fraction)


def _take_samples(samples: Iterator[Value], title: str, max_samples: int, sampling: _Sampling) -> list[Value]:
    """Takes `max_samples` samples or, with `seconds`, all those that start within that time."""
    taken, began, seconds = list[Value](), time.monotonic(), sampling.seconds
    with show_progress(f"Estimating {title}", "samples", shown=sampling.shown) as progress:
        for sample in samples:
            taken.append(sample)
            done = len(taken) / max_samples if seconds is None else (time.monotonic() - began) / seconds
            if done >= 1 and len(taken) >= min(max_samples, MIN_SAMPLES):
                break
            progress.update(min(done, 1), len(taken))
    return taken


def _count_from(samples: list[float], scale: int) -> _Count:
    value, error = from_sample(samples, scale)
    is_reliable = has_effective_sample_size(sum(samples), sum(sample**2 for sample in samples))
    return _Count(value, error if is_reliable else None, len(samples))


def _count_by_draws(space: SearchSpace, sampling: _Sampling) -> _Count:
    start = space.start()
    draw_completions(start, 1, 0)  # compiles, before the clock starts
    weights = (draw_completions(start, DRAWS_PER_SAMPLE, mixed_seed(sampling.seed, k))[1] for k in count())
    affordable = MAX_DEFAULT_STEPS // (DRAWS_PER_SAMPLE * draw_steps(start))
    samples = sampling.samples or min(GIVEN_SAMPLES if space.given else DEFAULT_SAMPLES, affordable)
    return _count_from(_take_samples((float(each.mean()) for each in weights), "the count", samples, sampling), 1)


def _costs(job: CountJob, max_samples: int, sampling: _Sampling) -> list[UnitCost]:
    with show_progress("Planning", shown=sampling.shown):
        job.warm_up()
        job.plan()
    return _take_samples(job.sample_costs(sampling.seed), "the cost", max_samples, sampling)


def _sample_units(job: CountJob, sampling: _Sampling) -> tuple[_Count, list[UnitCost]]:
    """Draws would almost never hit a kind or a magic square, so the same units give the count and the cost."""
    costs = _costs(job, sampling.samples or job.max_timed_units, sampling)
    found = _count_from([cost.seeds or 0 for cost in costs], job.plan().units * job.completions_per_seed())
    is_exact = len(costs) == job.plan().units and all(cost.is_exact for cost in costs)
    return found._replace(error=0, exact=True) if is_exact else found, costs


def _sample_any_seeds(space: SearchSpace, job: CountJob, sampling: _Sampling) -> tuple[_Count, list[UnitCost]]:
    """Returns the count, and the costs of some units if they can be timed."""
    if space.given and (completions := count_if_quick(space.start())) is not None:
        return _Count(float(completions), 0, samples=0, exact=True), []
    if space.order > (MAX_SEARCH_ORDER if space.given else MAX_COUNT_ORDER):
        return _count_by_draws(space, sampling), []
    found = _count_by_draws(space, sampling.for_fraction(COUNT_TIME_FRACTION))
    if space.given and found.error is None:  # a unit's time is extrapolated by such draws too
        return found, []
    units = min(sampling.samples or DEFAULT_SAMPLES, GIVEN_TIMED_UNITS if space.given else job.max_timed_units)
    return found, _costs(job, units, sampling.for_fraction(1 - COUNT_TIME_FRACTION))


def _projected(job: CountJob, costs: list[UnitCost]) -> dict[str, Any]:
    """Returns a result's fields for the CPU time, the memory of a worker and the storage."""
    units, files = job.plan().units, job.plan().blocks
    memory: tuple[float, float] = (job.worker_bytes(), 0)  # a method with a fixed memory budget reports no tables
    if any(cost.table_bytes for cost in costs) or not job.worker_bytes():
        memory = estimate_maximum([WORKER_BYTES + cost.table_bytes for cost in costs])
    figures = {
        "core_seconds": from_sample([cost.seconds for cost in costs], units),
        "worker_bytes": memory,
        "storage_bytes": from_sample([cost.stored_bytes + FILE_BYTES * files / units for cost in costs], units),
    }
    fields: dict[str, Any] = {"method": job.method, "timed_samples": len(costs)}
    for name, (value, error) in figures.items():
        fields |= {name: value, f"{name}_error": error}
    return fields


def _result(
    result: type[Estimate], job: CountJob, found: _Count, costs: list[UnitCost], kind: object
) -> Estimate | CompletionsEstimate:
    shared: dict[str, Any] = {"order": job.order, "kind": kind, "samples": found.samples, "exact": found.exact}
    shared |= _projected(job, costs) if costs else {}
    if not job.is_normalized():
        return CompletionsEstimate(count=found.value, count_error=found.error, **shared)
    images = job.squares_per_normalized()
    shared |= {"count": found.value * images, "count_error": found.error and found.error * images}
    return result(normalized=found.value, normalized_error=found.error, **shared)


def _estimate_magic(
    order: int | None, kind: object, given: Source | None, method: str, reading: ReadSettings, sampling: _Sampling
) -> Estimate | CompletionsEstimate:
    from ..count.magic import MAX_ESTIMATED_ORDER, can_estimate, magic_count_job  # seeds need not load these
    from ..magic_search import checked_query, published_figure

    if not can_estimate(query := checked_query(order, kind, given, reading)):
        raise InputError(f"`magic` estimates whole orders up to {MAX_ESTIMATED_ORDER}{published_figure(query)}")
    job = magic_count_job(query, method)
    return _result(MagicEstimate, job, *_sample_units(job, sampling), query.kind)


class _Options(ReadingOptions, total=False):
    """The keywords that do not decide the type of the result."""

    kind: Kind | MagicKind | None
    method: CountMethod
    seconds: float | None
    samples: int | None
    seed: int | None
    progress: bool


@overload
def estimate(order: int, *, magic: Literal[True], given: None = None, **options: Unpack[_Options]) -> MagicEstimate: ...
@overload
def estimate(order: int, *, magic: bool = False, given: None = None, **options: Unpack[_Options]) -> Estimate: ...
@overload
def estimate(
    order: int | None = None, *, magic: bool = False, given: Source, **options: Unpack[_Options]
) -> CompletionsEstimate: ...
@overload
def estimate(
    order: int | None = None, *, magic: bool = False, given: Source | None = None, **options: Unpack[_Options]
) -> Estimate | CompletionsEstimate: ...
@with_options
def estimate(
    order: int | None = None,
    *,
    magic: bool = False,
    kind: Kind | MagicKind | None = None,
    given: Source | None = None,
    method: CountMethod = "auto",
    seconds: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    progress: bool = False,
    **options: Unpack[ReadingOptions],
) -> Estimate | CompletionsEstimate:
    """Estimates the seeds of an order, or a square's completions, and what it would cost to count them exactly.

    Args:
        order: From 1 to 16. With `kind` it goes as far as in `count`. With `given` it may be left out.
        magic: Estimate magic squares instead, as `count` takes them: to order 6, or with `given` to 12.
        kind: Estimate only the seeds of this kind, as `count` takes it, and the cost of counting them.
        given: A partial square whose completions to estimate. If a short search can count them, the number is exact.
        method: The method whose cost to project. "auto" is the one that `count` would take.
        seconds: Sample for about this long.
        samples: Or take this many samples, of 64 draws each. The default of 1000 gives an error of about 2%. It is
            10,000 with `given`, and less where draws are slow: 250 at order 16.
            With `kind` a sample is a part of one shard, and the default is 150. So it is with `magic`, where the
            default is 1000, or 100 with `kind` or `given`.
        seed: The random seed. The default is 0.
        progress: Whether to show the progress on standard error.

    Returns:
        The estimates, each with its standard error.

    Example:
        >>> found = estimate(7, samples=100)
        >>> found.normalized_error is not None and abs(found.normalized - 171200) < 3 * found.normalized_error
        True
        >>> estimate(given="0231" + "." * 12).count
        2.0
    """
    seed, reading = checks.random_seed(seed), checked_reading(**options)
    if seconds is not None and samples is not None:
        raise InputError("give either `seconds` or `samples`")
    samples = None if samples is None else checks.integer("samples", samples, 2, 10**7)
    seconds = None if seconds is None else checks.number("seconds", seconds, 0.01, 86400)
    sampling = _Sampling(samples, seconds, seed, progress)
    if checks.boolean("magic", magic):
        return _estimate_magic(order, kind, given, method, reading, sampling)
    kind = checked_kind(kind)
    space = SearchSpace(*order_and_given(order, given, reading, kind, may_fold=True, max_order=MAX_DRAW_ORDER))
    job = count_job(space, kind, method)
    found, costs = _sample_units(job, sampling) if kind else _sample_any_seeds(space, job, sampling)
    return _result(Estimate, job, found, costs, kind)
