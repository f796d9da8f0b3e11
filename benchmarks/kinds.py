"""Counting the kinds of seed on one thread, compared with `kinds.c`."""

from collections.abc import Iterator
from functools import partial
from time import thread_time

from magicseeds.core.kinds.space import KindSpace
from magicseeds.core.published import SEEDS
from magicseeds.pipeline.commands.count.kinds import KindCount

from .tools import baseline, interleaved_medians, number_after, timed

HOUR = 3600
BASELINE_SHARE, OUR_SHARE = 0.0005, 0.004  # the fractions of order 10 that are counted


def _count_units(job: KindCount, units: range) -> tuple[int, float]:
    """Returns the number of seeds in the units, and the CPU time. As for the baseline, that includes the set-up."""
    KindSpace.lists.cache_clear()
    KindSpace.searches.cache_clear()
    start = thread_time()
    seeds = sum(job.tally(rows)["seeds"] for unit in units for rows in job.compute(unit) if rows is not None)
    return seeds, thread_time() - start


def _checked_seconds(job: KindCount) -> float:
    seeds, seconds = _count_units(job, range(job.plan().units))
    assert seeds == SEEDS[job.seed_kind].values[job.order]
    return seconds


def _baseline_seconds(*arguments: object) -> float:
    return number_after(timed(baseline("kinds"), *arguments).output, "seconds")


def kinds9() -> Iterator[str]:
    for kind in ("self_orthogonal", "centrally_symmetric"):
        job = KindCount(9, kind)
        job.warm_up()
        ours, theirs = interleaved_medians(
            partial(_checked_seconds, job), partial(_baseline_seconds, kind, 9), rounds=3
        )
        yield f"{kind} in {ours:.2f} s, {ours / theirs:.0%} of the baseline's {theirs:.2f} s"


def kinds10() -> Iterator[str]:
    """Each program counts a random sample of its own branches, and its time is extrapolated to the whole count."""
    job = KindCount(10, "self_orthogonal")
    job.warm_up()
    units = job.plan().units
    some = range(round(OUR_SHARE * units))
    ours, theirs = interleaved_medians(
        lambda: _count_units(job, some)[1] * units / len(some),
        partial(_baseline_seconds, job.seed_kind, 10, BASELINE_SHARE),
        rounds=1,
    )
    yield f"a projected {ours / HOUR:.1f} core-hours, {ours / theirs:.0%} of the baseline's {theirs / HOUR:.1f}"


ALL = [kinds9, kinds10]
