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
MAGICSEEDS = (sys.executable, "-m", "magicseeds.pipeline")
MIB = 2**20


class Finished(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str  # standard output, then standard error


@cache
def baseline(name: str, order: int | None = None) -> str:
    BUILD.mkdir(parents=True, exist_ok=True)
    program = BUILD / f"{name}{order or ''}"
    flags = ["-O3", "-march=native", *([f"-DORDER={order}"] if order else [])]
    subprocess.run(["cc", *flags, "-o", program, HERE / "baselines" / f"{name}.c", "-lm"], check=True)
    return str(program)


# Linux starts a child's peak memory at its parent's size, so a small process stands between.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - began} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def timed(*command: object, stdin: str = "", **environment: str) -> Finished:
    with tempfile.NamedTemporaryFile("r") as figures:
        words = [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *map(str, command)]
        done = subprocess.run(words, input=stdin, capture_output=True, text=True, env=os.environ | environment)
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        seconds, peak = figures.read().split()
    return Finished(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024), done.stdout + done.stderr)


def figure(output: str, name: str) -> float:
    """The number that follows a word in a baseline's output."""
    words = output.split()
    return float(words[words.index(name) + 1])


def in_turns(*measures: Callable[[], float], rounds: int = 5) -> list[float]:
    """The median of each measure. They take turns, so that a busy spell of the machine hits them alike."""
    return [
        median(values) for values in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)
    ]


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def second_worker(ours: Callable[[int], float], baseline_rate: Callable[[], float], rounds: int = 3) -> str:
    """Compares what a second worker gains with what a second copy of a baseline gains. `ours` gives seconds."""

    def copies(count: int) -> float:
        with ThreadPoolExecutor(count) as pool:
            return sum(pool.map(lambda _: baseline_rate(), range(count)))

    one, alone, two, paired = in_turns(
        lambda: ours(1), lambda: copies(1), lambda: ours(2), lambda: copies(2), rounds=rounds
    )
    gain, possible = one / two, paired / alone
    return (
        f"{one:.1f} s on one worker and {two:.1f} s on two: {gain:.2f} times as fast, "
        f"{gain / possible:.0%} of the baseline's {possible:.2f}"
    )
