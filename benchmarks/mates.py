"""Searching squares for mates, compared with `mates.c`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from magicseeds.core import to_string
from magicseeds.pipeline import iter_seeds, mates

from .tools import HERE, MAGICSEEDS, baseline, interleaved_medians, number_after, second_worker, seconds_of, timed

SQUARES = {9: 10_000, 10: 4000}
HARD = {"n11_19139_mates.txt": 19_139, "n12_2199_mates.txt": 2199}


def _random_seeds(order: int) -> str:
    """Returns the text of a file with one random seed on each line."""
    return "".join(f"{to_string(seed)}\n" for seeds in iter_seeds(order, sample=SQUARES[order]) for seed in seeds)


def _baseline_rate(text: str) -> float:
    return number_after(timed(baseline("mates"), stdin=text).output, "per_second")


def _compare(order: int) -> str:
    text = _random_seeds(order)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "seeds.txt")).write_text(text)
        ours, theirs = interleaved_medians(
            lambda: SQUARES[order] / seconds_of(lambda: mates(file)), lambda: _baseline_rate(text)
        )
    return f"order {order}: {ours:,.0f} squares/s from a file, {ours / theirs:.1f} times the baseline's {theirs:,.0f}"


def mate_search() -> Iterator[str]:
    return map(_compare, SQUARES)


def hard_mates() -> Iterator[str]:
    """The baseline is too slow for these squares, so its speed-up from a second copy is measured on easy ones."""
    easy = _random_seeds(10)
    for name, count in HARD.items():
        file = HERE.parent / "tests" / "data" / name

        def seconds(workers: int, file: Path = file, count: int = count) -> float:
            run = timed(*MAGICSEEDS, "mates", file, "--workers", workers)
            assert f"{count:,} mates" in run.output
            return run.seconds

        timed(*MAGICSEEDS, "mates", file, "--limit", 1)
        yield f"{name}: {second_worker(seconds, lambda: _baseline_rate(easy), rounds=1)}"


def classes8() -> Iterator[str]:
    columns = ("--with", "transversals,diagonal_transversals,intercalates,mates,canonical,centrally_symmetric")
    timed(*MAGICSEEDS, "enumerate", 5, "--classes", *columns)
    with tempfile.TemporaryDirectory() as out:
        run = timed(*MAGICSEEDS, "enumerate", 8, "--classes", *columns, "--workers", 2, "--out", out)
    yield f"the main classes of order 8, with six properties, in {run.seconds:.0f} s on 2 workers"


ALL = [mate_search, hard_mates, classes8]
