"""The autoscaler on a real SLURM. Its jobs only sleep, and each test reports their workers connecting and leaving."""

import re
import subprocess
from contextlib import closing

import pytest

from magicseeds.pipeline import RunError
from magicseeds.pipeline.engine.batch import autoscaler as module
from magicseeds.pipeline.engine.batch.autoscaler import Autoscaler, Demand
from magicseeds.pipeline.engine.batch.script import JobFactory

from support import wait_until
from support.services import free_port


@pytest.fixture(autouse=True)
def short_delays(slurm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_CONF", slurm["SLURM_CONF"])
    monkeypatch.setattr(module, "RECONNECT_SECONDS", 1)
    monkeypatch.setattr(module, "_MAX_DELAY", 0.1)
    monkeypatch.setattr(module, "_MIN_DELAY", 0.5)


def new_autoscaler(walltime="10:00", **keys):
    table = {"cores": 1, "memory": "1GB", "walltime": walltime, "job_script_prologue": "exec sleep 600"} | keys
    autoscaler = Autoscaler(JobFactory("slurm", table, None), f"tcp://127.0.0.1:{free_port()}")
    autoscaler.start()
    return closing(autoscaler)


def connect_and_leave(autoscaler, seconds, tasks=0):
    """Simulates the next job's worker: it connects before any poll, stays `seconds`, finishes `tasks` and leaves."""
    [(name, job)] = wait_until(lambda: list(autoscaler._jobs.items()))
    before = autoscaler._demand.tasks_done
    autoscaler.report(Demand(tasks=1, tasks_done=before, workers={name: 1}))
    wait_until(lambda: job.connected and job.last_seen - job.connected >= seconds)
    autoscaler.report(Demand(tasks=1, tasks_done=before + tasks, workers={}))
    wait_until(lambda: autoscaler._failure or set(autoscaler._jobs) - {name})
    autoscaler.report(autoscaler._demand)


def test_jobs_that_connect_at_once_and_fit_no_task_stop_the_run():
    with new_autoscaler(walltime="0:02") as autoscaler:
        for _ in range(2):
            connect_and_leave(autoscaler, seconds=1.1)
        with pytest.raises(RunError, match="raise walltime"):
            connect_and_leave(autoscaler, seconds=1.1)


def test_jobs_that_keep_losing_their_workers_stop_the_run_unless_tasks_end(caplog):
    with new_autoscaler(walltime="10:00") as autoscaler:
        for tasks in (0, 1, 0, 0, 0):
            connect_and_leave(autoscaler, seconds=0, tasks=tasks)
        with pytest.raises(RunError, match=r"in 4 tries: job \d+ lost its workers before any task ended"):
            connect_and_leave(autoscaler, seconds=0)
    assert caplog.text.count("Trying again") == 4


def queue(slurm, name):
    command = ["squeue", "--noheader", "--format=%i", "--states=PENDING,RUNNING", f"--name={name}"]
    return subprocess.check_output(command, env=slurm, text=True).split()


@pytest.fixture(scope="module")
def closed_partition(slurm):
    """Creates a partition for one account. Denying a QOS or a known account would need SLURM's accounting database."""
    command = ["scontrol", "create", "PartitionName=closed", "Nodes=ALL", "AllowAccounts=physics"]
    subprocess.run(command, env=slurm, check=True)


@pytest.mark.usefixtures("closed_partition")
@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"walltime": "2-0"}, "Partition(TimeLimit|Config)"),  # depends on which SLURM scheduler ran last
        ({"walltime": "unlimited", "job_extra_directives": "--hold"}, "JobHeld"),
        ({"queue": "closed"}, "can't use this partition .closed allows physics|AccountNotAllowed"),  # varies by version
    ],
)
def test_a_job_that_can_never_start(slurm, monkeypatch, keys, reason):
    monkeypatch.setattr(module, "STUCK_SECONDS", 0.5)
    with (
        new_autoscaler(job_name="never", **keys) as autoscaler,
        pytest.raises(RunError, match=f"can never start .*({reason})"),
    ):
        wait_until(lambda: autoscaler.report(autoscaler._demand), 30)
    assert not queue(slurm, "never")


@pytest.mark.usefixtures("closed_partition")
def test_the_refusal_of_one_partition_among_several_stops_no_run(slurm, monkeypatch, caplog):
    """SLURM gives such a reason even while the job is only waiting its turn in another partition."""
    monkeypatch.setattr(module, "STUCK_SECONDS", 0)
    subprocess.run(["scontrol", "create", "PartitionName=short", "Nodes=ALL", "MaxTime=1"], env=slurm, check=True)
    with new_autoscaler(queue="closed,short") as autoscaler:
        [job] = autoscaler._jobs.values()
        wait_until(lambda: re.search("[Pp]artition|NotAllowed", job.state), 30)
        subprocess.run(["scontrol", "update", "PartitionName=short", "MaxTime=60"], env=slurm, check=True)
        wait_until(lambda: autoscaler.report(autoscaler._demand) or job.started, 60)
    assert caplog.text == ""


def test_a_briefly_blocked_job_is_not_cancelled(slurm, caplog):
    with new_autoscaler(job_name="passing", job_extra_directives="--hold") as autoscaler:
        [job], [job_id] = autoscaler._jobs.values(), queue(slurm, "passing")
        wait_until(lambda: job.stuck_since)
        subprocess.run(["scontrol", "release", job_id], env=slurm, check=True)
        wait_until(lambda: job.started)
        autoscaler.report(autoscaler._demand)
        assert (queue(slurm, "passing"), job.stuck_since, caplog.text) == ([job_id], None, "")


def test_the_users_defaults_for_slurms_commands_hide_no_job(slurm, monkeypatch, caplog):
    filters = {"PARTITION": "other", "ACCOUNT": "other", "QOS": "other"}
    defaults = {
        "SQUEUE": filters | {"STATES": "SUSPENDED", "NAMES": "other", "USERS": "nobody", "FORMAT2": "name"},
        "SCANCEL": filters | {"STATE": "SUSPENDED", "NAME": "other", "USER": "nobody", "INTERACTIVE": "true"},
        "SBATCH": {"WAIT": "1", "ARRAY_INX": "0-1"},
    }
    for command, values in defaults.items():
        for name, value in values.items():
            monkeypatch.setenv(f"{command}_{name}", value)
    with new_autoscaler(job_name="hidden") as autoscaler:
        wait_until(lambda: "running" in autoscaler.waiting_for() or caplog.text)
        assert (len(queue(slurm, "hidden")), caplog.text) == (1, "")
    assert not queue(slurm, "hidden")
