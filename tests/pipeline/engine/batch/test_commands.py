"""Tests which cluster each batch command reaches, and how the commands fail.

Stub scripts replace the commands, since two real SLURM clusters would need its accounting database.
"""

import gc
import logging
import os
from contextlib import closing

import psutil
import pytest

from magicseeds.pipeline.engine.batch import autoscaler as autoscaler_module, commands as module
from magicseeds.pipeline.engine.batch.autoscaler import Autoscaler, Demand
from magicseeds.pipeline.engine.batch.commands import CommandFailed, Commands
from magicseeds.pipeline.engine.batch.script import JobFactory

from support import wait_until
from support.batch import shell_script

pytestmark = pytest.mark.slow  # the stubs need a shell and its tools

SCHEDULER = "tcp://127.0.0.1:1"  # no job runs, so nothing connects to it

# A job is a file CLUSTER/ID that holds its state. Ids start at 7, and a job goes to the least busy cluster.
SBATCH = """
directive=$(sed -n 's/^#SBATCH \\(--clusters=\\|-M \\)//p' "$1")
named=${SBATCH_CLUSTERS:-${SLURM_CLUSTERS:-$directive}}
cluster=$(for c in $(echo "${named:-home}" | tr , ' '); do echo "$(ls $c | wc -l) $c"; done | sort | sed 's/.* //;q')
id=$((7 + $(ls $cluster | wc -l)))
echo "PENDING $cluster-is-busy" > $cluster/$id
echo "You have 7 hours left of 2000."
grep -q -e --parsable "$1" && exec echo "$id${named:+;$cluster}"
echo "Submitted batch job $id${named:+ on cluster $cluster}"
"""
CHOOSE = "cluster=${SLURM_CLUSTERS:-home}; for word; do case $word in --clusters=*) cluster=${word#*=};; esac; done"
SQUEUE = 'cd $cluster || exit 1; echo "CLUSTER: $cluster"; for id in $(ls); do echo "$id main $(cat $id)"; done'
SCANCEL = "for id; do case $id in [0-9]*) rm $cluster/$id;; esac; done"


@pytest.fixture(autouse=True)
def stub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(autoscaler_module, "_MIN_DELAY", 0.1)
    for name, lines in {"sbatch": [SBATCH], "squeue": [CHOOSE, SQUEUE], "scancel": [CHOOSE, SCANCEL]}.items():
        shell_script(tmp_path / name, *lines)
    for cluster in ("home", "east", "west"):
        (tmp_path / cluster).mkdir()
    (tmp_path / "home" / "7").write_text("RUNNING None")  # another job of the user's
    return lambda name, *lines: shell_script(tmp_path / name, *lines)


def maker(system="slurm", **keys):
    return JobFactory(system, {"cores": 1, "memory": "1GB"} | keys, None)


def queued(folder):
    return sorted(str(job.relative_to(folder)) for job in folder.glob("*/[0-9]"))


@pytest.mark.parametrize(
    ("directives", "variable", "job"),
    [
        (["--clusters=east"], None, "east/7"),
        (["-M east", "--parsable"], None, "east/7"),
        ([], "SBATCH_CLUSTERS", "west/7"),
        ([], "SLURM_CLUSTERS", "west/7"),
        ([], None, "home/8"),
        (["--parsable"], None, "home/8"),
    ],
)
def test_a_job_is_listed_and_cancelled_on_its_own_cluster(tmp_path, monkeypatch, directives, variable, job):
    if variable:
        monkeypatch.setenv(variable, "west")
    commands = Commands(maker(job_extra_directives=directives), SCHEDULER)
    handle = commands.submit("name")
    gc.collect()  # a finalizer of dask-jobqueue's job would cancel by the id alone
    assert queued(tmp_path) == sorted([job, "home/7"])
    monkeypatch.setenv("SLURM_CLUSTERS", "east,west")
    assert commands.listing([handle])[0][handle].description == f"PENDING, {job[:4]}-is-busy"
    assert commands.cancel([handle]) == []
    assert queued(tmp_path) == ["home/7"]


def test_two_clusters_may_give_the_same_id(tmp_path, caplog):
    with closing(Autoscaler(maker(job_extra_directives="--clusters=east,west", min_jobs=2), SCHEDULER)) as autoscaler:
        autoscaler.start()
        wait_until(lambda: all(f"{cluster}-is-busy" in autoscaler.waiting_for() for cluster in ("east", "west")))
        assert queued(tmp_path) == ["east/7", "home/7", "west/7"]
        (tmp_path / "west" / "7").unlink()
        wait_until(lambda: "job 7 on cluster west ended" in caplog.text and len(queued(tmp_path)) == 3)
        assert "cluster east" not in caplog.text
    assert queued(tmp_path) == ["home/7"]


def test_a_cluster_that_is_down_hides_only_its_own_jobs(tmp_path):
    commands = Commands(maker(job_extra_directives="--clusters=east,west"), SCHEDULER)
    east, west = commands.submit("a"), commands.submit("b")
    (tmp_path / "east").rename(tmp_path / "down")
    listing, failures = commands.listing([east, west])
    assert (list(listing), len(failures)) == ([west], 1)
    [warning] = commands.cancel([east, west])
    assert "`scancel --clusters=east 7` failed" in warning
    assert queued(tmp_path) == ["down/7", "home/7"]
    assert commands.cancel([west]) == []  # the command fails, but only because the job has ended


def test_the_run_continues_while_one_job_is_not_stuck(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(autoscaler_module, "STUCK_SECONDS", 0)
    with closing(Autoscaler(maker(job_extra_directives="--clusters=east,west", max_jobs=2), SCHEDULER)) as autoscaler:
        autoscaler.start()
        autoscaler.report(Demand(tasks=2, tasks_done=0, workers={}))
        wait_until(lambda: len(queued(tmp_path)) == 3)
        (tmp_path / "east" / "7").write_text("PENDING InvalidAccount")
        wait_until(lambda: "Continuing without" in caplog.text or autoscaler._failure)
        autoscaler.report(Demand(tasks=1, tasks_done=0, workers={}))
        wait_until(lambda: len(queued(tmp_path)) == 2)
        assert queued(tmp_path) == ["home/7", "west/7"]


def test_a_job_that_could_not_be_launched_is_replaced(tmp_path, caplog):
    with closing(Autoscaler(maker(), SCHEDULER)) as autoscaler:
        autoscaler.start()
        (tmp_path / "home" / "8").write_text("PENDING launch failed requeued held")
        wait_until(lambda: "Trying again, since job 8 could not be launched" in caplog.text)


def test_an_interrupt_does_not_cut_the_cancelling_short(tmp_path, stub, caplog, interruptible):
    """The stub interrupts this process, and cancels the job only after that."""
    caplog.set_level(logging.INFO, "magicseeds")
    stub("scancel", f"kill -INT {os.getpid()}; sleep 0.5", CHOOSE, SCANCEL)
    autoscaler = Autoscaler(maker(), SCHEDULER)
    autoscaler.start()
    with pytest.raises(KeyboardInterrupt):
        autoscaler.close()
    assert queued(tmp_path) == ["home/7"]
    assert "Still cancelling" in caplog.text


@pytest.mark.parametrize(
    ("system", "keys", "output", "calls"),
    [
        ("pbs", {}, "7.head", ["qstat -u me", "qdel 7"]),
        ("pbs", {"queue": "long@east"}, "7.east", ["qstat -u me @east", "qdel 7.east@east"]),
        ("pbs", {"job_extra_directives": "-q @east"}, "7.east", ["qstat -u me @east", "qdel 7.east@east"]),
        (
            "htcondor",
            {"submit_command_extra": ["-remote", "east"]},
            "1 job(s) submitted to cluster 7.",
            ["condor_q -name east me -af:j JobStatus HoldReason", "condor_rm -name east 7.0"],
        ),
    ],
)
def test_other_systems_address_the_jobs_own_server(tmp_path, monkeypatch, stub, system, keys, output, calls):
    monkeypatch.setenv("LOGNAME", "me")
    for name in ("qsub", "condor_submit"):
        stub(name, f"echo '{output}'")
    for name in ("qstat", "qdel", "condor_q", "condor_rm"):
        stub(name, f'echo {name} "$@" >> calls')
    commands = Commands(maker(system, **keys), SCHEDULER)
    handle = commands.submit("name")
    commands.listing([handle])
    commands.cancel([handle])
    assert (tmp_path / "calls").read_text().splitlines() == calls


def test_a_command_that_hangs_is_ended_without_the_help_of_coreutils(tmp_path, monkeypatch, stub):
    stub("timeout", "echo \"timeout: unrecognized option '--verbose'\" >&2; exit 125")
    commands = Commands(maker(), SCHEDULER)
    assert commands.submit("name").job_id == "8"
    stub("sbatch", "sleep 600 & echo $! > child; wait")
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 1)
    with pytest.raises(CommandFailed, match="did not answer within 1 s"):
        commands.submit("name")
    child = int((tmp_path / "child").read_text())
    wait_until(lambda: child not in {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"})


def test_no_other_number_is_mistaken_for_the_id(stub):
    stub("sbatch", "echo 'Maintenance in 7 days'")
    with pytest.raises(CommandFailed, match="printed no job id: 'Maintenance in 7 days'"):
        Commands(maker(), SCHEDULER).submit("name")
