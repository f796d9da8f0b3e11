"""Running on a Dask cluster, and the ways in which the cluster can fail."""

import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

from magicseeds.pipeline import RunError, count, enumerate_seeds, verify
from magicseeds.pipeline.engine import dask_executor as workers
from magicseeds.pipeline.engine.cluster import connect
from magicseeds.pipeline.options import Settings

from support import LONG_COUNT, files_of, published, start, wait_until
from support.services import free_port, running


def test_a_worker_with_different_code_stops_the_run(scheduler, monkeypatch):
    monkeypatch.setattr(workers, "code_fingerprint", lambda: "another build")
    with pytest.raises(RunError, match="runs other code"):
        count(6, scheduler=scheduler)


def test_only_datasets_need_shared_storage(tmp_path, scheduler):
    def blind(on):
        from magicseeds.pipeline.store.folder import LocalFolder

        LocalFolder.seeing = getattr(LocalFolder, "seeing", (LocalFolder.read, LocalFolder.write))
        LocalFolder.read, LocalFolder.write = (lambda *_, **__: None,) * 2 if on else LocalFolder.seeing

    with Client(scheduler, set_as_default=False) as client:
        client.run(blind, True)
        try:
            assert count(6, out=tmp_path / "count", scheduler=scheduler).normalized == published("normalized", 6)
            with pytest.raises(RunError, match="needs storage that the client and the workers share"):
                enumerate_seeds(6, out=tmp_path / "seeds", scheduler=scheduler)
        finally:
            client.run(blind, False)


@pytest.mark.slow
def test_a_lost_scheduler(tmp_path):
    port, dask = free_port(), (sys.executable, "-m", "dask")
    address, local = f"tcp://127.0.0.1:{port}", ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")
    with (
        running(*dask, "scheduler", "--port", port, *local) as scheduler,
        running(*dask, "worker", address, "--no-nanny", *local),
    ):
        Client(address, timeout=60, set_as_default=False).close()
        process = start(*LONG_COUNT, "--scheduler", address, "--out", tmp_path)
        wait_until(lambda: files_of(tmp_path / "shards"))
        scheduler.kill()
        _, errors = process.communicate(timeout=100)
    assert process.returncode == 1
    assert "lost the scheduler" in errors.splitlines()[-1]
    assert "Traceback" not in errors
    assert verify(tmp_path).ok


SCRIPT = """
import logging
from magicseeds.pipeline import count

logging.basicConfig(level=logging.WARNING)
print("started")
for config in ({"kind": "local"}, {"processes": 2}):
    print(count(6, config=config).normalized)
logging.getLogger("distributed").warning("the caller's own cluster is heard")
assert __spec__ is None
"""


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_gets_no_logs_from_dask(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stderr.splitlines() == ["WARNING:distributed:the caller's own cluster is heard"]
    assert done.stdout.split() == ["started", *[str(published("normalized", 6))] * 2]


@pytest.mark.slow
def test_workers_that_dask_has_paused_stop_the_run(monkeypatch):
    monkeypatch.setattr(workers, "PAUSED_SECONDS", 2)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50, "protocol": "tcp://"}
    with LocalCluster(n_workers=1, processes=False, memory_limit="10MB", **options) as cluster:
        wait_until(lambda: not cluster.scheduler.running)
        with pytest.raises(RunError, match="paused every worker"):
            count(7, scheduler=cluster.scheduler_address)


@pytest.mark.slow
def test_local_processes_share_out_every_core(monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.engine.cluster.local_threads", lambda workers: 3)
    with connect(Settings(config={"processes": 2})) as workers:
        assert sorted(workers.client.nthreads().values()) == [1, 2]
