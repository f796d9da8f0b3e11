"""Counting by halves, compared with `halves.c`."""

from collections.abc import Iterator
from functools import partial
from time import thread_time

from magicseeds.core.halves.shards import all_shards
from magicseeds.core.steps import finish
from magicseeds.pipeline.commands.count.halves import HalvesCount

from .tools import MAGICSEEDS, MIB, baseline, interleaved_medians, number_after, second_worker, timed

RESIDUE, MODULUS = 7, 37  # 60 of the 2226 shards
SLICES = 10  # the two programs alternate often, since a shared machine's speed varies from second to second


def _baseline_seconds(residue: int = RESIDUE, modulus: int = MODULUS) -> float:
    return number_after(timed(baseline("halves", 9), residue, modulus).output, "seconds")


def order9_shards() -> Iterator[str]:
    job, shards = HalvesCount(9), all_shards(9)[0].tolist()
    job.warm_up()

    def seconds(residue: int, modulus: int) -> float:
        start = thread_time()
        finish(job.count_shards(shards[residue::modulus]))
        return thread_time() - start

    setup = min(_baseline_seconds(1, 1) for _ in range(3))  # this selects no shard, so it times only the set-up
    ours = theirs = 0.0
    for residue in range(RESIDUE, MODULUS * SLICES, MODULUS):
        piece = (residue, MODULUS * SLICES)
        own, other = interleaved_medians(partial(seconds, *piece), partial(_baseline_seconds, *piece))
        ours, theirs = ours + own, theirs + other - setup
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
