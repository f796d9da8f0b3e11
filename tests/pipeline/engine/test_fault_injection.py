"""Injects five reproducible random faults into each run. `make faults` raises the number of runs."""

import os
import shutil
import signal
import threading
import time
from contextlib import suppress
from random import Random

import pytest
from distributed import Client

from magicseeds.pipeline import InputError, RunError, count, enumerate_seeds, status, sweep, verify

from support import ON_DASK, files_of, files_up_to, start
from support.batch import DIES_ONCE, BatchRun, retiring_once

RUNS = int(os.environ.get("MAGICSEEDS_FAULT_RUNS", 3))
JOBS = [
    ("shards", "count 8", lambda **options: count(8, **options)),
    ("seeds", "enumerate 8 --limit 4000000", lambda **options: enumerate_seeds(8, limit=4_000_000, **options)),
    ("walks", "sweep --orders 3-9 --family general", lambda **options: sweep("3-9", family="general", **options)),
]


class FaultInjector:
    def __init__(self, seed, out, scheduler):
        self.rng, self.out, self.scheduler = Random(seed), out, scheduler
        table, self.command, self.run = JOBS[seed % len(JOBS)]
        self.table = out / table

    def some_file(self):
        manifest = [path for path in [self.out / "manifest.json"] if path.exists()]
        return self.rng.choice(manifest if manifest and self.rng.random() < 0.1 else files_of(self.table))

    def lose_work(self):
        """Deletes half the blocks, so that the next command has work to do."""
        files = files_of(self.table)
        for file in self.rng.sample(files, len(files) // 2):
            file.unlink()

    def truncate(self):
        file = self.some_file()
        file.write_bytes(file.read_bytes()[: self.rng.randrange(file.stat().st_size - 1)])

    def flip_a_bit(self):
        content = bytearray((file := self.some_file()).read_bytes())
        content[self.rng.randrange(len(content))] ^= 1 << self.rng.randrange(8)
        file.write_bytes(content)

    def delete(self):
        self.some_file().unlink()

    def copy(self):
        source, target = self.rng.sample(files_of(self.table), 2)
        shutil.copy(source, self.rng.choice([target, self.table / "copy.parquet", self.table / "00009999.parquet"]))

    def kill_the_client(self):
        self.lose_work()
        process = start(*self.command.split(), "--out", self.out, "--dashboard")  # its address shows that work begins
        while process.poll() is None and not process.stderr.readline().startswith("Dashboard"):
            pass
        time.sleep(self.rng.uniform(0, 0.6))
        process.kill()
        process.communicate()

    def fill_the_disk(self):
        self.lose_work()
        limit = self.rng.randrange(600, 1000)  # room for the cluster's keys, but for no block
        process = start(*self.command.split(), "--out", self.out, *ON_DASK, **files_up_to(limit))
        assert f"cannot write to {self.out}: File too large" in process.communicate()[1].splitlines()[-1]
        assert process.returncode == 1

    def kill_a_worker(self):
        self.lose_work()
        with Client(self.scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            pid = self.rng.choice(sorted(client.run(os.getpid).values()))
        killer = threading.Timer(self.rng.uniform(0.05, 0.3), os.kill, (pid, signal.SIGKILL))
        killer.start()
        self.run(out=self.out, scheduler=self.scheduler)
        killer.join()


@pytest.fixture(scope="module")
def reference_runs(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("reference_runs") for _ in JOBS]
    return [(folder, run(out=folder), verify(folder).digest) for folder, (_, _, run) in zip(folders, JOBS, strict=True)]


@pytest.mark.parametrize("seed", range(RUNS))
def test_faults(seed, tmp_path, scheduler, reference_runs):
    folder, answer, digest = reference_runs[seed % len(JOBS)]
    injector = FaultInjector(seed, shutil.copytree(folder, tmp_path / "run"), scheduler)
    to_processes = [injector.kill_the_client, injector.kill_a_worker, injector.fill_the_disk]
    to_files = [injector.truncate, injector.flip_a_bit, injector.delete, injector.copy]
    for faults in (
        [to_processes[(seed + seed // 3) % 3], injector.flip_a_bit],
        *zip(injector.rng.choices(to_files, k=3)),
    ):
        for fault in faults:
            fault()
            with suppress(RunError, InputError):
                if status(injector.out).complete:
                    assert status(injector.out) == answer
                    assert all((injector.table / file.name).exists() for file in files_of(folder / injector.table.name))
                    assert not [
                        cause for cause in verify(injector.out).problems if "checksum" in cause or "footer" in cause
                    ]
        verify(injector.out, repair=True)
        assert injector.run(out=injector.out) == answer
        assert verify(injector.out).digest == digest


def batch_faults(folder):
    return [
        {"job_name": "limited", "max_jobs": 2},
        {"job_script_prologue": DIES_ONCE},
        {"job_extra_directives": "--begin=now+5"},  # its first job is cancelled
        retiring_once(folder),
    ]


@pytest.mark.parametrize("seed", range(RUNS // 3))
def test_faults_of_a_batch_system(seed, tmp_path, slurm, reference_runs):
    folder, _, digest = reference_runs[seed % len(JOBS)]
    injector = FaultInjector(seed, shutil.copytree(folder, tmp_path / "run"), scheduler=None)
    injector.lose_work()
    faults = batch_faults(tmp_path)
    keys = faults[seed % len(faults)] | injector.rng.choice(faults)
    run = BatchRun(slurm, tmp_path, [*injector.command.split(), "--out", "run"], **keys)
    if "job_extra_directives" in keys:
        run.cancel_a_job()
    run.end()
    assert verify(injector.out).digest == digest
