"""What the runner and the store cost, when the shards cost nothing."""

import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from unittest.mock import patch

import psutil
from distributed import LocalCluster

from magicseeds.pipeline import status
from magicseeds.pipeline.commands.count.base import ShardwiseCount, UnitCost, count_plan
from magicseeds.pipeline.engine import dispatch
from magicseeds.pipeline.engine.run import run_job
from magicseeds.pipeline.engine.task import MAX_TASK_SECONDS
from magicseeds.pipeline.job.base import Plan
from magicseeds.pipeline.options import Settings
from magicseeds.pipeline.registry import JOBS, Entry

from .tools import MIB, seconds_of

SHARDS, PROCESSES, SINGLE_TASKS = 1_000_000, 16, 3000


@dataclass(frozen=True)
class Trivial(ShardwiseCount):
    shards: int = SHARDS

    tag = "trivial"
    method = "backtrack"

    def describe(self) -> str:
        return "trivial"

    def plan(self) -> Plan:
        return count_plan("trivial", self.shards)

    def shards_of(self, unit: int) -> list[tuple[int, int]]:
        return [(unit, 1)]

    def count_unit(self, unit: int) -> Generator[None, None, list[int]]:
        yield
        return [1]

    def count_image(self, shard: int, rng: Random) -> Generator[None, None, int]:
        yield
        return 1

    def sample_cost(self, unit: int, rng: Random) -> UnitCost:
        return UnitCost(0, 0, 1)

    def rough_seconds(self) -> float:
        return 0

    def warm_up(self) -> None:
        pass


def million_shards() -> Iterator[str]:
    JOBS["trivial"] = Entry(f"{__name__}:Trivial", "shards")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50, "memory_limit": 0}
    cluster = LocalCluster(n_workers=PROCESSES, threads_per_worker=1, **options)
    with cluster, tempfile.TemporaryDirectory() as out:
        settings, memory, finished = Settings(out=out, scheduler=cluster.scheduler_address), [], threading.Event()

        def watch() -> None:  # the scheduler lives in this process, with the client
            while not finished.wait(1):
                memory.append(psutil.Process().memory_info().rss / MIB)

        threading.Thread(target=watch, daemon=True).start()
        seconds = seconds_of(lambda: run_job(Trivial(1), settings))
        finished.set()
        files = sorted(Path(out, "shards").iterdir())
        assert status(out).to_json()["count"] == str(SHARDS)
        quarters = ", ".join(f"{max(memory[: len(memory) * k // 4]):.0f}" for k in (1, 2, 3, 4))
        yield f"{SHARDS:,} shards in {seconds:.0f} s and {len(files):,} files; peak MiB by each quarter: {quarters}"
        files[-1].unlink()
        began = time.time()
        run_job(Trivial(1), settings)
        yield f"a resume had redone and stored a lost block after {files[-1].stat().st_mtime - began:.1f} s"
        with patch.object(dispatch, "MAX_TASK_UNITS", 1):
            unstored = Settings(scheduler=cluster.scheduler_address)
            busy = time.process_time()
            rate = SINGLE_TASKS / seconds_of(lambda: run_job(Trivial(1, SINGLE_TASKS), unstored))
            alone = SINGLE_TASKS / (time.process_time() - busy)
        yield (
            f"{rate:.0f} tasks a second beside the workers, and {alone:.0f} in a second of the scheduling process's "
            f"own time: with tasks of {MAX_TASK_SECONDS} s, a projected {alone * MAX_TASK_SECONDS:,.0f} cores"
        )


ALL = [million_shards]
