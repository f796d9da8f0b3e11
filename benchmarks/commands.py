"""Every command, through the command line and through Python, beside what its work should need.

That **floor** is the time that the Python call spends in kernels and in PyArrow's Parquet writer, plus the time in
which `loadtxt` or PyArrow alone reads its input. Jobs have one worker.
"""

import inspect
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from shutil import rmtree
from time import thread_time
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pyarrow.parquet as pq
from numba.core.dispatcher import Dispatcher

import magicseeds as ms

from .tools import HERE, MAGICSEEDS, seconds_of, timed

VARIABLE = "MAGICSEEDS_COMMANDS"  # if it is set, only the commands that contain its text are timed
_FLAGS = {"properties": "with", "source": "from"}
_HARD = str(HERE.parent / "tests" / "data" / "n10_10_mates.txt")


class Case(NamedTuple):
    function: Callable[..., object]
    arguments: tuple[object, ...]
    keywords: dict[str, Any]

    def words(self) -> list[str]:
        words = [self.function.__name__.removesuffix("_seeds").replace("_", "-"), *map(str, self.arguments)]
        for name, value in self.keywords.items():
            words += [f"--{_FLAGS.get(name, name).replace('_', '-')}", *([] if value is True else [str(value)])]
        return words

    def on_one_worker(self) -> "Case":
        is_job = "workers" in inspect.signature(self.function).parameters
        is_single = self.function is ms.magic and not {"sample", "limit"} & self.keywords.keys()
        return self._replace(keywords=self.keywords | {"workers": 1}) if is_job and not is_single else self


def _case(function: Callable[..., object], *arguments: object, **keywords: object) -> Case:
    return Case(function, arguments, keywords)


# The files and runs are those of `_write_inputs`.
SMALL = [
    _case(ms.count, 7),
    _case(ms.count, 7, classes=True),
    _case(ms.count, 7, kind="self_orthogonal"),
    _case(ms.count, 4, magic=True),
    _case(ms.estimate, 7),
    _case(ms.enumerate_seeds, 6),
    _case(ms.enumerate_seeds, 11, sample=10),
    _case(ms.enumerate_seeds, 6, magic=True, sample=10),
    _case(ms.analyse, "one.txt", properties="transversals"),
    _case(ms.inspect, "one.txt"),
    _case(ms.mates, _HARD),
    _case(ms.pairs, 5),
    _case(ms.magic, 7),
    _case(ms.hunt, 8, squares=10),
    _case(ms.graph, _HARD),
    _case(ms.spectrum, 8, "transversals", squares=1000),
    _case(ms.sweep, orders=5),
    _case(ms.loubere, 9),
    _case(ms.oeis, "A274171", to=6),
    _case(ms.status, "small-run"),
    _case(ms.verify, "small-run"),
    _case(ms.report, "small-run"),
    _case(ms.job_script, "slurm"),
]
LARGE = [
    _case(ms.count, 9, part="3/32"),
    _case(ms.count, given="first-row.txt"),
    _case(ms.count, given="two-rows.txt", part="1/16"),
    _case(ms.count, 9, kind="doubly_self_orthogonal"),
    _case(ms.count, 10, kind="horizontally_symmetric", classes=True),
    _case(ms.count, 9, kind="self_orthogonal", classes=True),
    _case(ms.count, 5, magic=True),
    _case(ms.estimate, 13),
    _case(ms.enumerate_seeds, 9, limit=1_000_000),
    _case(ms.enumerate_seeds, 9, limit=10_000_000, out="out"),
    _case(ms.enumerate_seeds, 8, classes=True, limit=200_000, out="out"),
    _case(ms.enumerate_seeds, 9, kind="centrally_symmetric", limit=1_000_000, out="out"),
    _case(ms.enumerate_seeds, 11, sample=50_000, properties="transversals,intercalates", out="out"),
    _case(ms.enumerate_seeds, 5, magic=True, limit=5_000_000, out="out"),
    _case(ms.enumerate_seeds, 7, magic=True, sample=1000),
    _case(ms.analyse, "seeds.txt", properties="intercalates"),
    _case(ms.analyse, "seeds.txt", properties="canonical", out="out"),
    _case(ms.analyse, "seeds.csv", properties="intercalates", out="out"),
    _case(ms.analyse, "listing", where="intercalates > 40", out="out"),
    _case(ms.analyse, "magic.txt", properties="pandiagonal,from_seeds", out="out"),
    _case(ms.inspect, "seeds.txt"),
    _case(ms.inspect, "magic.txt"),
    _case(ms.mates, "some-seeds.txt"),
    _case(ms.pairs, 8, limit=100_000, out="out"),
    _case(ms.magic, 1001),
    _case(ms.magic, 1002),
    _case(ms.magic, 9, sample=1_000_000, out="out"),
    _case(ms.magic, 24, sample=50_000, out="out"),
    _case(ms.hunt, 9, squares=10_000, out="out"),
    _case(ms.graph, "self-orthogonal"),
    _case(ms.spectrum, 11, "diagonal_transversals", squares=50_000),
    _case(ms.sweep, orders=11, family="general", out="out"),
    _case(ms.loubere, 999, dx=2),
    _case(ms.oeis, "A287644", to=7),
    _case(ms.status, "listing"),
    _case(ms.verify, "listing"),
    _case(ms.report, "listing"),
    _case(ms.run, "quickstart"),
]


def _write_grids(name: str, squares: np.ndarray) -> None:
    grids = ("\n".join(" ".join(map(str, row)) for row in square) for square in squares.tolist())
    Path(name).write_text("\n\n".join(grids) + "\n")


def _write_inputs() -> None:
    seeds = ms.enumerate_seeds(9, sample=200_000, seed=41).to_numpy()
    rows = np.indices(seeds.shape[1:])[0]
    _write_grids("one.txt", seeds[:1])
    _write_grids("some-seeds.txt", seeds[:50_000])
    _write_grids("seeds.txt", seeds)
    _write_grids("two-rows.txt", np.where(rows < 2, seeds[:1], -1))
    _write_grids("first-row.txt", np.where(rows[:8, :8] == 0, np.arange(8), -1)[None])
    _write_grids("magic.txt", ms.magic(7, sample=100_000).to_numpy())
    lines = (f"{number},{square}\n" for number, square in enumerate(ms.to_string(seeds)))
    Path("seeds.csv").write_text("id,square\n" + "".join(lines))
    ms.count(6, out="small-run")
    ms.enumerate_seeds(8, limit=5_000_000, out="listing")
    ms.enumerate_seeds(9, kind="self_orthogonal", classes=True, out="self-orthogonal")


def _reading_seconds(case: Case) -> float:
    """Times `loadtxt` or PyArrow alone on a case's input, if it has one."""
    path = Path(str(case.arguments[0]) if case.arguments else "none")
    if path.suffix in (".txt", ".csv") and not path.is_absolute():
        return seconds_of(partial(np.loadtxt, path.with_suffix(".txt"), int))
    files = [] if case.function is ms.status else sorted(path.glob("*/*.parquet"))  # it reads only footers
    return seconds_of(lambda: [pq.read_table(file, use_threads=False) for file in files])


class _Timed:
    """Stands in for a function, and appends the CPU time of each call to a list."""

    def __init__(self, function: Any, seconds: list[float]) -> None:
        self._function, self._seconds = function, seconds

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)  # so that other kernels can still call it

    def __get__(self, instance: object, owner: type) -> Any:
        return partial(self, instance)

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        start = thread_time()
        try:
            return self._function(*arguments, **keywords)
        finally:
            self._seconds.append(thread_time() - start)


@contextmanager
def _timing_the_floor() -> Iterator[list[float]]:
    for module in walk_packages(import_module("magicseeds.core").__path__, "magicseeds.core."):
        import_module(module.name)
    seconds: list[float] = []
    modules = [module for name, module in sys.modules.items() if name.startswith("magicseeds.")]
    kernels = [(each, name) for each in modules for name, value in vars(each).items() if isinstance(value, Dispatcher)]
    with ExitStack() as patches:
        for owner, name in [*kernels, (pq.ParquetWriter, "write_table")]:
            patches.enter_context(patch.object(owner, name, _Timed(getattr(owner, name), seconds)))
        yield seconds


def _measure(case: Case, is_small: bool) -> str:
    def clean() -> None:
        for folder in ("out", "runs"):
            rmtree(folder, ignore_errors=True)

    job = case.on_one_worker()
    for _ in range(2):  # the first may compile
        clean()
        if "Compiling" not in (command := timed(*MAGICSEEDS, *job.words())).output:
            break
    for _ in range(1 + is_small):  # loading the kernels would be most of a small call
        clean()
        with _timing_the_floor() as calls:
            python = seconds_of(partial(job.function, *job.arguments, **job.keywords))
    floor = sum(calls) + _reading_seconds(case)
    figures = f"{command.seconds:.2f} s as a command, {python:.3f} s in Python, floor {floor:.3f} s"
    return f"{' '.join(case.words()).replace(_HARD, 'FILE')}: {figures}"


def every_command() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _write_inputs()
        start_up = min(timed(sys.executable, "-c", "import numba, pyarrow.parquet").seconds for _ in range(3))
        yield f"Python starts and imports Numba and PyArrow in {start_up:.2f} s"
        for case in (case for case in SMALL + LARGE if os.environ.get(VARIABLE, "") in " ".join(case.words())):
            yield _measure(case, case in SMALL)


ALL = [every_command]
