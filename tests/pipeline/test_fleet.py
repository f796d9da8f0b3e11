"""A fleet on a real SLURM. Its jobs only sleep, and each test tells it when their workers come and go."""

from contextlib import closing

import pytest

from magicseeds.pipeline import RunError
from magicseeds.pipeline.runner.batch import fleet as module
from magicseeds.pipeline.runner.batch.fleet import Demand, Fleet
from magicseeds.pipeline.runner.batch.script import JobMaker

from services import free_port
from support import wait_until


@pytest.fixture(autouse=True)
def impatient(slurm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_CONF", slurm["SLURM_CONF"])
    monkeypatch.setattr(module, "RETURN_SECONDS", 1)
    monkeypatch.setattr(module, "_LONGEST_PAUSE", 0.1)


def new_fleet(walltime):
    table = {"cores": 1, "memory": "1GB", "walltime": walltime, "job_script_prologue": "exec sleep 600"}
    fleet = Fleet(JobMaker("slurm", table, None), f"tcp://127.0.0.1:{free_port()}")
    fleet.start()
    return closing(fleet)


def workers_come_and_go(fleet, seconds, tasks=0):
    """Those of the next job connect before the fleet has seen it run, stay for so long, and do so many tasks."""
    [(name, job)] = wait_until(lambda: list(fleet._jobs.items()))
    before = fleet._demand.tasks_done
    fleet.report(Demand(tasks=1, tasks_done=before, workers={name: 1}))
    wait_until(lambda: job.joined and job.last_seen - job.joined >= seconds)
    fleet.report(Demand(tasks=1, tasks_done=before + tasks, workers={}))
    wait_until(lambda: fleet._failure or set(fleet._jobs) - {name})
    fleet.report(fleet._demand)


def test_jobs_that_connect_at_once_and_fit_no_task_stop_the_run():
    with new_fleet(walltime="0:02") as fleet:
        for _ in range(2):
            workers_come_and_go(fleet, seconds=1.1)
        with pytest.raises(RunError, match="raise walltime"):
            workers_come_and_go(fleet, seconds=1.1)


def test_jobs_that_keep_losing_their_workers_stop_the_run_unless_tasks_end(caplog):
    with new_fleet(walltime="10:00") as fleet:
        for tasks in (0, 1, 0, 0, 0):
            workers_come_and_go(fleet, seconds=0, tasks=tasks)
        with pytest.raises(RunError, match=r"in 4 tries: job \d+ lost its workers before any task ended"):
            workers_come_and_go(fleet, seconds=0)
    assert caplog.text.count("Trying again") == 4
