"""Writing datasets, compared with pyarrow alone."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from magicseeds.pipeline.commands.enumerate.listing import Listing
from magicseeds.pipeline.engine.run import iter_rows

from .tools import MAGICSEEDS, MIB, ProcessResult, interleaved_medians, seconds_of, timed

ROWS = 100_000_000


def _enumerate(rows: int, workers: int) -> ProcessResult:
    with tempfile.TemporaryDirectory() as out:
        return timed(*MAGICSEEDS, "enumerate", 8, "--limit", rows, "--workers", workers, "--out", out)


def listing() -> Iterator[str]:
    table = pa.concat_tables(iter_rows(Listing(8, limit=10_000_000)))
    runs = []

    def ours() -> float:
        runs.append(_enumerate(ROWS, 2))
        return ROWS / runs[-1].seconds / 2

    def reference() -> float:
        with tempfile.TemporaryDirectory() as out:
            path = Path(out, "seeds.parquet")
            return len(table) / seconds_of(
                lambda: pq.write_table(table, path, compression="zstd", use_dictionary=False)
            )

    def pyarrow_on_two_threads() -> float:
        with ThreadPoolExecutor(2) as pool:
            return sum(pool.map(lambda _: reference(), range(2))) / 2

    rate, alone, paired = interleaved_medians(ours, reference, pyarrow_on_two_threads, rounds=3)
    yield (
        f"{rate / 1e6:.2f}M rows/s for each of 2 workers: {rate / alone:.0%} of pyarrow's {alone / 1e6:.2f}M alone, "
        f"and {rate / paired:.0%} of its {paired / 1e6:.2f}M on each of 2 threads"
    )
    peak, tenth = max(run.peak_bytes for run in runs), max(_enumerate(ROWS // 10, 2).peak_bytes for _ in runs)
    yield f"peak memory {peak / MIB:.0f} MiB, and {tenth / MIB:.0f} MiB for a tenth of the rows"


def sweeping() -> Iterator[str]:
    timed(*MAGICSEEDS, "sweep", "--orders", 3)
    with tempfile.TemporaryDirectory() as out:
        sweep = timed(*MAGICSEEDS, "sweep", "--orders", 15, "--family", "general", "--workers", 2, "--out", out)
        report = timed(*MAGICSEEDS, "report", out)
        table = pq.read_table(Path(out, "walks"))
        reference = seconds_of(lambda: pq.write_table(table, Path(out, "bare.parquet"), compression="zstd"))
    yield (
        f"{len(table):,} walks of order 15 in {sweep.seconds:.1f} s and {sweep.peak_bytes / MIB:.0f} MiB on 2 workers, "
        f"{sweep.seconds / reference:.1f} times pyarrow's time to write them; the report in {report.seconds:.1f} s"
    )


ALL = [listing, sweeping]
