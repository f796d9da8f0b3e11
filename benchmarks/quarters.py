"""Counting order 10 by quarters, compared with `quarters.c`, on the shards of tests/data/order10_quarters.csv."""

import csv
import sys
from collections.abc import Iterator
from time import thread_time

from magicseeds.core.quarters.board import board_of, sums_from
from magicseeds.core.quarters.counter import Shard, ShardCounter, Side, whole_shard
from magicseeds.core.quarters.fillings import contribution_of, orbit_sums
from magicseeds.core.steps import finish
from magicseeds.pipeline.commands.count.quarters import QuartersCount

from .tools import HERE, MIB, baseline, number_after, second_worker, timed

Row = dict[str, str]
HOUR = 3600
LARGEST: Row = {"pattern": "0", "upper": "2222222222", "middle": "1111111111"}  # 7014 × 7014 bands


def rows_for(use: str) -> list[Row]:
    with (HERE.parent / "tests" / "data" / "order10_quarters.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["use"] == use]


def medium_rows() -> list[Row]:
    """Returns a few shards of about a second each."""
    return [row for row in rows_for("benchmark") if 100_000 < int(row["uppers"]) * int(row["lowers"]) < 250_000][:6]


def share_and_seconds(counter: ShardCounter, row: Row, splits: slice = slice(None)) -> tuple[int, float]:
    """Returns one shard's share of the count, and the CPU time.

    As for the baseline, that includes both sides' tables.
    """
    board, start = board_of(10, int(row["pattern"])), thread_time()
    second = board.turned(4 * board.ones - sums_from(row["upper"]))
    shard = whole_shard(board, second, sums_from(row["middle"]))
    [matrix] = finish(
        counter.count(board, Side(second, board.bands(second)), [Shard(shard.first, shard.splits[splits])])
    )
    return contribution_of(board, orbit_sums(board, matrix)), thread_time() - start


def _checked_seconds(counter: ShardCounter, row: Row) -> float:
    share, seconds = share_and_seconds(counter, row)
    assert share == int(row["share"]), row
    return seconds


def _baseline_seconds(rows: list[Row]) -> list[float]:
    """Returns the baseline's time for each shard. The first is also run as a warm-up, to take the page faults."""
    shards = "".join(f"{row['pattern']} {row['upper']} {row['middle']}\n" for row in [rows[0], *rows])
    lines = timed(baseline("quarters", 10), "shards", stdin=shards).output.splitlines()
    return [number_after(line, "seconds") for line in lines[1:]]


def _hours(rows: list[Row], seconds: list[float]) -> float:
    return sum(float(row["stands_for"]) * taken for row, taken in zip(rows, seconds, strict=True)) / HOUR


def quarters() -> Iterator[str]:
    rows, counter, ours, theirs = rows_for("benchmark"), ShardCounter(10), list[float](), list[float]()
    QuartersCount(10).warm_up()
    for first in range(0, len(rows), 12):
        turn = rows[first : first + 12]
        _checked_seconds(counter, turn[0])
        print(f"quarters: shard {first} of {len(rows)}", file=sys.stderr, flush=True)
        ours += [_checked_seconds(counter, row) for row in turn]
        theirs += _baseline_seconds(turn)
    own, other = sum(ours), sum(theirs)
    yield f"{len(rows)} shards in {own:.0f} s, {own / other:.0%} of the baseline's {other:.0f} s"
    hours, other_hours = _hours(rows, ours), _hours(rows, theirs)
    yield f"a projected {hours:.0f} core-hours, {hours / other_hours:.0%} of the baseline's {other_hours:.0f}"


_ON_WORKERS = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from benchmarks.quarters import ShardCounter, medium_rows, share_and_seconds
counters = [ShardCounter(10) for _ in range(int(sys.argv[1]))]
with ThreadPoolExecutor(len(counters)) as pool:
    for _ in range(2):
        start = time.perf_counter()
        list(pool.map(lambda counter: [share_and_seconds(counter, row) for row in medium_rows()], counters))
print("seconds", (time.perf_counter() - start) / len(counters))
"""


def quarters_second_worker() -> Iterator[str]:
    """Workers are threads of one process, as in a local run. Like the baseline's copies, all count the same shards."""
    rows = medium_rows()
    QuartersCount(10).warm_up()
    yield second_worker(
        lambda workers: number_after(timed(sys.executable, "-c", _ON_WORKERS, workers).output, "seconds"),
        lambda: 1 / sum(_baseline_seconds(rows)),
        rounds=2,
    )


_LARGEST = """
import distributed  # a worker's memory includes it
from benchmarks.quarters import LARGEST, ShardCounter, rows_for, share_and_seconds
counter = ShardCounter(10)
for row in rows_for("largest_side"):
    assert share_and_seconds(counter, row)[0] == int(row["share"]), row
print("seconds", share_and_seconds(counter, LARGEST, splits=slice(1))[1])
"""


def quarters_largest() -> Iterator[str]:
    run = timed(sys.executable, "-c", _LARGEST)
    yield (
        f"the shards with the largest sides are right; one split of the largest shard took "
        f"{number_after(run.output, 'seconds'):.0f} s; {run.peak_bytes / MIB:.0f} MiB at most"
    )


ALL = [quarters, quarters_second_worker, quarters_largest]
