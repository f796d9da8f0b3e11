"""Hunting among random squares, compared with `hunt.c`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from time import thread_time

from magicseeds.pipeline.commands.hunt.job import Hunt
from magicseeds.pipeline.job.base import UnitMetadata

from .tools import MAGICSEEDS, baseline, interleaved_medians, number_after, second_worker, timed

SQUARES = {9: 20_000, 10: 4000}  # about two seconds of each order


def _our_rate(job: Hunt) -> float:
    start, work = thread_time(), Counter[str]()
    for piece in (piece for unit in range(job.plan().units) for piece in job.compute(unit)):
        if isinstance(piece, UnitMetadata):
            work += piece.sums
    return work["seeds"] / (thread_time() - start)


def _baseline_rate(order: int) -> float:
    output = timed(baseline("hunt"), order, 2).output
    return number_after(output, "seeds") / number_after(output, "seconds")


def hunting() -> Iterator[str]:
    for order, squares in SQUARES.items():
        job = Hunt(order, squares)
        job.warm_up()
        ours, theirs = interleaved_medians(partial(_our_rate, job), partial(_baseline_rate, order))
        yield f"order {order}: {ours:,.0f} seeds/s, {ours / theirs:.2f} times the baseline's {theirs:,.0f}"


def hunting_second_worker() -> Iterator[str]:
    def seconds(workers: int) -> float:
        with TemporaryDirectory() as folder:
            return timed(*MAGICSEEDS, "hunt", 10, "--squares", 100_000, "--workers", workers, "--out", folder).seconds

    Hunt(10, 1).warm_up()
    yield second_worker(seconds, partial(_baseline_rate, 10), rounds=1)


ALL = [hunting, hunting_second_worker]
