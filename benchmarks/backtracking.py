"""Counting by backtracking, compared with `backtrack rows`."""

import tempfile
from collections.abc import Iterator
from functools import partial
from time import thread_time

from magicseeds.core.backtrack.search import count_in_steps
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount

from .tools import MAGICSEEDS, baseline, interleaved_medians, number_after, second_worker, timed

PUBLIC_RECORD = 60e6  # the seeds that `rows` counts while the fastest public program counts order 8


def rows_rate(order: int, seconds: float = 3) -> float:
    """Returns the seeds per second of the baseline's method `rows`."""
    return number_after(timed(baseline("backtrack"), "rows", order, seconds).output, "per_second")


def _our_rate(job: BacktrackCount, units: Iterator[int]) -> float:
    """Returns our seeds per second over about three seconds, on the plan's next shards, which are a random sample."""
    start, seeds = thread_time(), 0
    while thread_time() - start < 3:
        [(shard, _)] = job.shards_of(next(units))
        for step in count_in_steps(job.prefix(shard)):
            seeds += step
            if thread_time() - start > 3:
                break
    return seeds / (thread_time() - start)


def kernel() -> Iterator[str]:
    for order in (8, 9):
        job = BacktrackCount(order, symmetry=False)
        job.warm_up()
        units = iter(range(job.plan().units))
        ours, theirs = interleaved_medians(partial(_our_rate, job, units), partial(rows_rate, order))
        yield f"order {order}: {ours / 1e6:.1f}M seeds/s, {ours / theirs:.1f} times rows' {theirs / 1e6:.1f}M"


def count8() -> Iterator[str]:
    timed(*MAGICSEEDS, "count", 5)
    ours, record = interleaved_medians(
        lambda: timed(*MAGICSEEDS, "count", 8).seconds, lambda: PUBLIC_RECORD / rows_rate(8)
    )
    yield f"{ours:.2f} s as a whole process, {ours / record:.0%} of the {record:.2f} s that rows needs for 60M seeds"


def scaling() -> Iterator[str]:
    def seconds(workers: int) -> float:
        return timed(*MAGICSEEDS, "count", 8, "--no-symmetry", "--part", "0/3", "--workers", workers).seconds

    yield second_worker(seconds, partial(rows_rate, 8, 10))


def compiling() -> Iterator[str]:
    for command in ("count 8", "count 7 --method halves"):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (timed(*MAGICSEEDS, *command.split(), NUMBA_CACHE_DIR=cache) for _ in range(2))
        yield f"{command}: {cold.seconds - warm.seconds:.1f} s on first use; says so: {'Compiling' in cold.output}"


ALL = [kernel, count8, scaling, compiling]
