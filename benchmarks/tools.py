"""Builds the baselines, and times whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
BUILD = HERE.parent / "build" / "baselines"
MAGICSEEDS = (sys.executable, "-c", "from magicseeds.pipeline.cli import main; main()")  # any release has this
MIB = 2**20


class ProcessResult(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str  # standard output, then standard error


@cache
def baseline(name: str, order: int | None = None) -> str:
    """Compiles a C program from baselines/, and returns its path."""
    BUILD.mkdir(parents=True, exist_ok=True)
    program = BUILD / f"{name}{order or ''}"
    flags = ["-O3", "-march=native", *([f"-DORDER={order}"] if order else [])]
    subprocess.run(["cc", *flags, "-o", program, HERE / "baselines" / f"{name}.c", "-lm"], check=True)
    return str(program)


# Linux starts a child's peak memory at its parent's size, so a small launcher process starts the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def timed(*command: object, stdin: str = "", **environment: str) -> ProcessResult:
    """Runs a command, and returns its wall time, peak memory and output."""
    with tempfile.NamedTemporaryFile("r") as figures:
        words = [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *map(str, command)]
        done = subprocess.run(words, input=stdin, capture_output=True, text=True, env=os.environ | environment)
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        seconds, peak = figures.read().split()
    return ProcessResult(
        float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024), done.stdout + done.stderr
    )


def number_after(output: str, name: str) -> float:
    """Returns the number that follows the word `name` in a program's output."""
    words = output.split()
    return float(words[words.index(name) + 1])


def interleaved_medians(*measures: Callable[[], float], rounds: int = 5) -> list[float]:
    """Returns the median of each measurement. They alternate, so that other load on the machine affects all equally."""
    return [
        median(values) for values in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)
    ]


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def second_worker(ours: Callable[[int], float], baseline_rate: Callable[[], float], rounds: int = 3) -> str:
    """Compares the speed-up from a second worker with that from a second copy of a baseline.

    `ours` takes a number of workers and returns seconds.
    """

    def copies(count: int) -> float:
        with ThreadPoolExecutor(count) as pool:
            return sum(pool.map(lambda _: baseline_rate(), range(count)))

    one, alone, two, paired = interleaved_medians(
        lambda: ours(1), lambda: copies(1), lambda: ours(2), lambda: copies(2), rounds=rounds
    )
    gain, possible = one / two, paired / alone
    return (
        f"{one:.1f} s on one worker and {two:.1f} s on two: {gain:.2f} times as fast, "
        f"{gain / possible:.0%} of the baseline's {possible:.2f}"
    )
