"""The search for spectra: the values that it finds against those of `spectrum.c`, and a second worker."""

import secrets
import tempfile
import time
from collections.abc import Iterator

from magicseeds.core.spectra.goal import Goal
from magicseeds.pipeline import SpectrumProperty, spectrum
from magicseeds.pipeline.commands.spectrum.job import SpectrumSearch
from magicseeds.pipeline.commands.spectrum.schedule import default_squares
from magicseeds.pipeline.engine.inputs import pack, unpack

from .tools import MAGICSEEDS, MIB, baseline, number_after, second_worker, timed

SECONDS = 60
CASES: dict[SpectrumProperty, list[int]] = {
    "intercalates": [13, 19],
    "transversals": [10, 11, 12],
    "diagonal_transversals": [11, 12],
}


def _values_by_time(goal: Goal, random_seed: int) -> list[tuple[float, int]]:
    """Runs a search's rounds on one thread. Returns the seconds and the values after each unit within SECONDS."""
    job = SpectrumSearch(*goal, 2 * default_squares(goal), random_seed)
    job.warm_up()
    frontier, history, unit, began = job.new_frontier(), list[tuple[float, int]](), 0, time.perf_counter()
    while True:
        for work in frontier.next_round():
            *_, rows = job.compute(unit, unpack(pack(work)))
            frontier.absorb(rows)
            if (seconds := time.perf_counter() - began) > SECONDS:
                return history
            history.append((seconds, frontier.values()))
            unit += 1
            if frontier.is_over():
                return history


def spectra() -> Iterator[str]:
    """Each search has a new random seed."""
    for name, orders in CASES.items():
        for order in orders:
            output = timed(baseline("spectrum"), order, name, SECONDS, secrets.randbits(30)).output
            theirs, history = number_after(output, "values"), _values_by_time(Goal(order, name), secrets.randbits(30))
            ours, reached = history[-1][1], next((seconds for seconds, values in history if values >= theirs), None)
            yield (
                f"{name} at order {order}: {ours:,} values, {ours / theirs:.1%} of the baseline's {theirs:,.0f}, "
                + ("which it did not reach" if reached is None else f"which it reached in {reached:.1f} s")
            )


def _baseline_rate() -> float:
    return number_after(timed(baseline("spectrum"), 11, "transversals", 5).output, "squares")


def _with_a_second_worker(order: int, name: str) -> str:
    peaks = []

    def seconds(workers: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            done = timed(*MAGICSEEDS, "spectrum", order, name, "--workers", workers, "--out", folder)
        peaks.append(done.peak_bytes)
        return done.seconds

    return f"{name} at order {order}: {second_worker(seconds, _baseline_rate, rounds=1)}; {max(peaks) / MIB:.0f} MiB"


def spectra_workers() -> Iterator[str]:
    """Whole commands into Parquet, with the default number of squares."""
    spectrum(7, "transversals", squares=1)
    yield _with_a_second_worker(19, "intercalates")
    yield _with_a_second_worker(12, "transversals")


ALL = [spectra, spectra_workers]
