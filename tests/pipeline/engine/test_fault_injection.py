"""Seeded faults, five to a run. `make faults` sets how many runs there are."""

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


class Victim:
    def __init__(self, seed, out, scheduler):
        self.chance, self.out, self.scheduler = Random(seed), out, scheduler
        table, self.command, self.run = JOBS[seed % len(JOBS)]
        self.table = out / table

    def some_file(self):
        manifest = [path for path in [self.out / "manifest.json"] if path.exists()]
        return self.chance.choice(manifest if manifest and self.chance.random() < 0.1 else files_of(self.table))

    def lose_work(self):
        """Gives the next command something to do, and leaves it a block."""
        files = files_of(self.table)
        for file in self.chance.sample(files, len(files) // 2):
            file.unlink()

    def truncate(self):
        file = self.some_file()
        file.write_bytes(file.read_bytes()[: self.chance.randrange(file.stat().st_size - 1)])

    def flip_a_bit(self):
        content = bytearray((file := self.some_file()).read_bytes())
        content[self.chance.randrange(len(content))] ^= 1 << self.chance.randrange(8)
        file.write_bytes(content)

    def delete(self):
        self.some_file().unlink()

    def copy(self):
        source, target = self.chance.sample(files_of(self.table), 2)
        shutil.copy(source, self.chance.choice([target, self.table / "copy.parquet", self.table / "00009999.parquet"]))

    def kill_the_client(self):
        self.lose_work()
        process = start(*self.command.split(), "--out", self.out, "--dashboard")  # its address shows that work begins
        while process.poll() is None and not process.stderr.readline().startswith("Dashboard"):
            pass
        time.sleep(self.chance.uniform(0, 0.6))
        process.kill()
        process.communicate()

    def fill_the_disk(self):
        self.lose_work()
        limit = self.chance.randrange(600, 1000)  # room for the cluster's keys, but for no block
        process = start(*self.command.split(), "--out", self.out, *ON_DASK, **files_up_to(limit))
        assert f"cannot write to {self.out}: File too large" in process.communicate()[1].splitlines()[-1]
        assert process.returncode == 1

    def kill_a_worker(self):
        self.lose_work()
        with Client(self.scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            pid = self.chance.choice(sorted(client.run(os.getpid).values()))
        killer = threading.Timer(self.chance.uniform(0.05, 0.3), os.kill, (pid, signal.SIGKILL))
        killer.start()
        self.run(out=self.out, scheduler=self.scheduler)
        killer.join()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("unbroken") for _ in JOBS]
    return [(folder, run(out=folder), verify(folder).digest) for folder, (_, _, run) in zip(folders, JOBS, strict=True)]


@pytest.mark.parametrize("seed", range(RUNS))
def test_faults(seed, tmp_path, scheduler, unbroken):
    folder, answer, digest = unbroken[seed % len(JOBS)]
    victim = Victim(seed, shutil.copytree(folder, tmp_path / "run"), scheduler)
    to_processes = [victim.kill_the_client, victim.kill_a_worker, victim.fill_the_disk]
    to_files = [victim.truncate, victim.flip_a_bit, victim.delete, victim.copy]
    for faults in (
        [to_processes[(seed + seed // 3) % 3], victim.flip_a_bit],
        *zip(victim.chance.choices(to_files, k=3)),
    ):
        for fault in faults:
            fault()
            with suppress(RunError, InputError):
                if status(victim.out).complete:
                    assert status(victim.out) == answer
                    assert all((victim.table / file.name).exists() for file in files_of(folder / victim.table.name))
                    assert not [
                        cause for cause in verify(victim.out).problems if "checksum" in cause or "footer" in cause
                    ]
        verify(victim.out, repair=True)
        assert victim.run(out=victim.out) == answer
        assert verify(victim.out).digest == digest


def batch_faults(folder):
    return [
        {"job_name": "limited", "max_jobs": 2},
        {"job_script_prologue": DIES_ONCE},
        {"job_extra_directives": "--begin=now+5"},  # its first job is cancelled
        retiring_once(folder),
    ]


@pytest.mark.parametrize("seed", range(RUNS // 3))
def test_faults_of_a_batch_system(seed, tmp_path, slurm, unbroken):
    folder, _, digest = unbroken[seed % len(JOBS)]
    victim = Victim(seed, shutil.copytree(folder, tmp_path / "run"), scheduler=None)
    victim.lose_work()
    faults = batch_faults(tmp_path)
    keys = faults[seed % len(faults)] | victim.chance.choice(faults)
    run = BatchRun(slurm, tmp_path, [*victim.command.split(), "--out", "run"], **keys)
    if "job_extra_directives" in keys:
        run.cancel_a_job()
    run.end()
    assert verify(victim.out).digest == digest
