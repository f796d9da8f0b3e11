"""Counting by halves, beside `halves.c`."""

from collections.abc import Iterator
from functools import partial
from time import thread_time

from magicseeds.core.halves.shards import all_shards
from magicseeds.core.steps import finish
from magicseeds.pipeline.commands.count.halves import HalvesCount

from .tools import MAGICSEEDS, MIB, baseline, figure, in_turns, second_worker, timed

RESIDUE, MODULUS = 7, 37  # 60 of the 2226 shards
SLICES = 10  # short turns, since a shared machine's speed changes by the second


def _baseline_seconds(residue: int = RESIDUE, modulus: int = MODULUS) -> float:
    return figure(timed(baseline("halves", 9), residue, modulus).output, "seconds")


def order9_shards() -> Iterator[str]:
    job, shards = HalvesCount(9), all_shards(9)[0].tolist()
    job.warm_up()

    def seconds(residue: int, modulus: int) -> float:
        began = thread_time()
        finish(job.count_shards(shards[residue::modulus]))
        return thread_time() - began

    listing = min(_baseline_seconds(1, 1) for _ in range(3))  # that residue takes no shard
    ours = theirs = 0.0
    for residue in range(RESIDUE, MODULUS * SLICES, MODULUS):
        piece = (residue, MODULUS * SLICES)
        own, other = in_turns(partial(seconds, *piece), partial(_baseline_seconds, *piece))
        ours, theirs = ours + own, theirs + other - listing
    sample = len(shards[RESIDUE::MODULUS])
    yield f"{sample} shards in {ours:.2f} s, {ours / theirs:.0%} of the baseline's {theirs:.2f} s"


def order9() -> Iterator[str]:
    peaks = []

    def seconds(workers: int) -> float:
        run = timed(*MAGICSEEDS, "count", 9, "--workers", workers)
        peaks.append(run.peak_bytes)
        return run.seconds

    HalvesCount(9).warm_up()
    yield second_worker(seconds, lambda: 1 / _baseline_seconds(), rounds=1) + f"; {max(peaks) / MIB:.0f} MiB at most"


ALL = [order9_shards, order9]
