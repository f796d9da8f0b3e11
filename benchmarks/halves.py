"""Counting by halves, compared with `halves.c`."""

from collections.abc import Iterator
from functools import partial
from time import thread_time

import numpy as np

from magicseeds import count, enumerate_seeds
from magicseeds.core.halves.shards import all_shards
from magicseeds.core.steps import finish
from magicseeds.pipeline.commands.count.halves import HalvesCount

from .backtracking import rows_rate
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


def completions() -> Iterator[str]:
    """The baseline's time is projected from its rate at order 9."""
    seed, (rows, columns) = enumerate_seeds(9, sample=1, seed=2).to_numpy()[0], np.indices((9, 9))
    for name, kept in {"both diagonals": (rows == columns) | (rows + columns == 8), "two rows": rows < 2}.items():
        found = count(given=np.where(kept, seed, -1))
        seconds, theirs = sum(found.to_arrow()["seconds"].to_pylist()), found.partial_sum / rows_rate(9)
        yield f"{name}: {found.count:,} in {seconds:.0f} s of CPU time, {seconds / theirs:.1%} of rows' {theirs:.0f} s"


ALL = [order9_shards, order9, completions]
