"""Counting, drawing and completing all magic squares on one thread. The count is compared with `magic.c`."""

from collections.abc import Callable, Iterator
from functools import partial
from time import process_time

import numpy as np

from magicseeds.core.published import MAGIC
from magicseeds.pipeline import count, enumerate_seeds

from .tools import MAGICSEEDS, baseline, interleaved_medians, number_after, timed

PUZZLES = 10  # for each number of empty cells


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def _checked_count() -> None:
    assert count(5, magic=True, workers=1).normalized == MAGIC[None].values[5]


def _baseline_seconds() -> float:
    output = timed(baseline("magic"), 5).output
    assert number_after(output, "squares") == MAGIC[None].values[5]
    return number_after(output, "seconds")


def magic5() -> Iterator[str]:
    _checked_count()
    ours, command, theirs = interleaved_medians(
        partial(_cpu_seconds, _checked_count),
        lambda: timed(*MAGICSEEDS, "count", 5, "--magic", "--workers", 1).seconds,
        _baseline_seconds,
        rounds=3,
    )
    yield f"{ours:.2f} s, {ours / theirs:.3f} of the baseline's {theirs:.1f} s; the whole command takes {command:.1f} s"


def random_magic() -> Iterator[str]:
    enumerate_seeds(4, magic=True, sample=1)
    for order, size in ((4, 20_000), (6, 5000), (8, 1000), (10, 250), (12, 64)):
        seconds = _cpu_seconds(partial(enumerate_seeds, order, magic=True, sample=size, workers=1))
        yield f"order {order}: {size / seconds:,.0f} squares/s"


def magic_completions() -> Iterator[str]:
    """Times the first completion of random squares with random cells emptied."""
    enumerate_seeds(3, magic=True)
    rng = np.random.default_rng(0)
    for order in (6, 8, 10, 12):
        times = []
        for tenths in range(2, 10):
            for square in enumerate_seeds(order, magic=True, sample=PUZZLES, seed=tenths).to_numpy():
                is_empty = rng.permutation(order**2).reshape(order, order) < tenths * order**2 // 10
                given = np.ma.masked_array(square, is_empty)
                times.append(_cpu_seconds(partial(enumerate_seeds, magic=True, given=given, limit=1, workers=1)))
        yield f"order {order}, {len(times)} squares: a median of {np.median(times):.2f} s, at most {max(times):.1f} s"


ALL = [magic5, random_magic, magic_completions]
