"""Listing pairs, and writing magic squares compared with pyarrow alone."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from magicseeds.core.published import ORTHOGONAL_PAIRS
from magicseeds.pipeline import MagicResult, magic, status

from .tools import MAGICSEEDS, MIB, seconds_of, timed

ROWS = 50_000_000


def _seconds_to_the_first_block(*command: object) -> float:
    with tempfile.TemporaryDirectory() as out:
        start, words = time.perf_counter(), [*map(str, command), "--out", out]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and not any(Path(out).glob("magic/*.parquet")):
                time.sleep(0.05)
            run.kill()
            return time.perf_counter() - start


def magic_squares() -> Iterator[str]:
    made = magic(8, limit=2_000_000)
    assert isinstance(made, MagicResult)
    table = made.to_arrow().combine_chunks()
    command = (*MAGICSEEDS, "magic", 8, "--all", "--limit", ROWS, "--workers", 2)
    with tempfile.TemporaryDirectory() as out:

        def reference() -> float:
            return len(table) / seconds_of(lambda: pq.write_table(table, Path(out, "bare"), compression="zstd"))

        before, run, after = reference(), timed(*command, "--out", Path(out, "run")), reference()
    rate, alone = ROWS / run.seconds, (before + after) / 2
    yield (
        f"{rate / 1e6:.2f}M squares/s on 2 workers, each at {rate / 2 / alone:.0%} of pyarrow's {alone / 1e6:.2f}M; "
        f"{run.peak_bytes / MIB:.0f} MiB; the first block after {_seconds_to_the_first_block(*command):.1f} s"
    )


def pairs8() -> Iterator[str]:
    timed(*MAGICSEEDS, "pairs", 5)
    with tempfile.TemporaryDirectory() as out:
        run = timed(*MAGICSEEDS, "pairs", 8, "--workers", 2, "--out", out)
        assert len(status(out)) == ORTHOGONAL_PAIRS.values[8]
    yield f"all {ORTHOGONAL_PAIRS.values[8]:,} pairs in {run.seconds:.0f} s on 2 workers"


ALL = [magic_squares, pairs8]
