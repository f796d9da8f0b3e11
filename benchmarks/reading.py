"""Reading files of squares, compared with NumPy's own reader."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from magicseeds.core import from_string, to_string
from magicseeds.pipeline import iter_seeds
from magicseeds.pipeline.formats.writing import OUTPUT_FORMATS, render

from .tools import MAGICSEEDS, MIB, ProcessResult, interleaved_medians, seconds_of, timed

SQUARES = 100_000


def _write(folder: str, form: str, times: int = 1) -> Path:
    text = b"".join(render(seeds, OUTPUT_FORMATS[form], 0).tobytes() for seeds in iter_seeds(10, sample=SQUARES // 10))
    (file := Path(folder, f"{form}-{times}.txt")).write_bytes(text.replace(b"\0", b"") * 10 * times)
    return file


def _seconds(*words: object) -> float:
    return timed(*MAGICSEEDS, *words).seconds


def inspecting() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        grid, line = _write(folder, "grid"), _write(folder, "line")
        measures = [partial(_seconds, "inspect", *words) for words in ((line,), (grid,), (grid, "--json"))]
        *ours, reference = interleaved_medians(*measures, lambda: seconds_of(lambda: np.loadtxt(grid, int)), rounds=2)
    for name, seconds in zip(("a square on each line", "grids", "grids, to JSON"), ours, strict=True):
        yield f"{SQUARES:,} of order 10, {name}: {seconds:.1f} s, {seconds / reference:.0f} times loadtxt's"


def _analyse(file: Path) -> ProcessResult:
    return timed(*MAGICSEEDS, "analyse", file, "--where", "intercalates < 0")


def analysing() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        reference = seconds_of(partial(np.loadtxt, _write(folder, "grid"), int))
        for form in ("line", "grid"):
            file = _write(folder, form)
            once, tenfold = min(_analyse(file), _analyse(file)), _analyse(_write(folder, form, 10))
            yield (
                f"{SQUARES:,} squares as {form}: {once.seconds:.1f} s, {once.seconds / reference:.0f} times loadtxt's "
                f"{reference:.2f} s; {once.peak_bytes / MIB:.0f} MiB, "
                f"and {tenfold.peak_bytes / MIB:.0f} MiB for ten times that"
            )


def converting() -> Iterator[str]:
    seeds = np.tile(next(iter_seeds(10, sample=1000))[:1000], (1000, 1, 1))
    strings = to_string(seeds)
    column = pa.array(strings)
    calls: dict[str, Callable[[], object]] = {
        "to_string": partial(to_string, seeds),
        "from_string of a list": partial(from_string, strings),
        "from_string of an Arrow column": partial(from_string, column),
    }
    measures = [partial(seconds_of, call) for call in calls.values()]
    *ours, reference = interleaved_medians(
        *measures, lambda: 100 * seconds_of(lambda: [*map(from_string, strings[::100])])
    )
    for name, seconds in zip(calls, ours, strict=True):
        yield f"{name}: {len(seeds) / seconds:,.0f} squares/s, {reference / seconds:.0f} times a loop of from_string"


ALL = [inspecting, analysing, converting]
