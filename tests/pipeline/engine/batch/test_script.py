"""Tests the scripts and listings of every batch system. Only SLURM is installed, so the rest follow their manuals."""

import json
import os
from unittest.mock import patch

import dask.config
import dask.system
import dask_jobqueue  # noqa: F401  # it loads the defaults that a site's settings change
import pytest

from magicseeds.pipeline import InputError, count, job_script
from magicseeds.pipeline.engine.batch.systems import SYSTEMS, parse_listing
from magicseeds.pipeline.engine.executors import local_threads

from support import cli, cli_here, published, refusal
from support.batch import shell_script, write_config


def script(system="slurm", **keys):
    return job_script({"kind": system, "cores": 4, "memory": "8GiB"} | keys)


def test_the_shipped_job_script(tmp_path):
    text = cli_here("job-script", "slurm", cwd=tmp_path).stdout
    wanted = ("#SBATCH -t 01:00:00", "--lifetime 3240s", "--host 127.0.0.1", "-e magicseeds-logs/", "--memory-limit 0")
    assert all(words in text for words in wanted)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("system", "lines"),
    [
        ("slurm", ["#SBATCH -t 02:00:00", "#SBATCH --cpus-per-task=4", "#SBATCH --mem=8G"]),
        ("pbs", ["#PBS -l walltime=02:00:00", "#PBS -l select=1:ncpus=4:mem=8192MB"]),
        ("moab", ["#PBS -l walltime=02:00:00", "#PBS -l nodes=1:ppn=4,mem=8192mb"]),
        ("sge", ["#$ -l h_rt=02:00:00", "#$ -pe smp 4", "#$ -l mem_free=2048M", "#$ -S /bin/bash"]),
        ("lsf", ["#BSUB -W 02:00", "#BSUB -n 4", '#BSUB -R "rusage[mem=8192MB]"']),
        ("oar", ["#OAR -l /nodes=1/core=4,walltime=02:00:00"]),
        ("htcondor", ["periodic_remove = JobStatus == 2 && time() - EnteredCurrentStatus > 7200"]),
    ],
)
def test_each_system_gets_its_own_directives(system, lines):
    text = script(system, walltime="02:00:00", local_directory="/my dir; true")
    assert set(lines) <= set(text.splitlines())
    assert all(words in text for words in ("--lifetime 6480s", "'/my dir; true'"))


@pytest.mark.parametrize(("system", "walltime"), [("lsf", "02:00"), ("lsf", 120), ("slurm", "0-2"), ("pbs", "120:00")])
def test_a_short_wall_time_is_read_as_its_system_would(system, walltime):
    assert "--lifetime 6480s" in script(system, walltime=walltime)


@pytest.mark.parametrize("walltime", ["unlimited", "INFINITE", "00:00:00", 0])
@pytest.mark.parametrize("system", SYSTEMS)
def test_no_time_limit_is_asked_for_or_refused(system, walltime):
    asked = {"slurm": [f"#SBATCH -t {walltime}"], "sge": ["#$ -l h_rt=INFINITY"], "htcondor": []}
    if system in asked:
        lines = script(system, walltime=walltime).splitlines()
        limits = ("#SBATCH -t", "h_rt", "periodic_remove", "--lifetime")
        assert [line for line in lines if any(limit in line for limit in limits)] == asked[system]
    else:
        with pytest.raises(InputError, match=r"no time limit.*give the longest time"):
            script(system, walltime=walltime)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_core_is_used_or_the_table_is_refused(system):
    with pytest.raises(InputError, match=r"3 of the 7 would be idle: set processes to 1 or 7, or cores to 4 or 8$"):
        script(system, cores=7, processes=4)
    with pytest.raises(InputError, match=r"set processes to 1, 2, 3, 4, 6 or 12, or cores to 10 or 15$"):
        script(system, cores=12, processes=5)
    assert all(words in script(system, cores=12, processes=4) for words in ("--nthreads 3 ", "--nworkers 4 "))
    assert "--nthreads 7 " in script(system, cores=7)


@pytest.mark.parametrize(
    ("variables", "threads"),
    [
        ({}, 16),
        ({"SLURM_CPUS_PER_TASK": "3", "SLURM_CPUS_ON_NODE": "6"}, 3),
        ({"SLURM_CPUS_ON_NODE": "6"}, 6),
        ({"SLURM_CPUS_PER_TASK": "64"}, 16),
        ({"SLURM_CPUS_PER_TASK": "0", "SLURM_CPUS_ON_NODE": "many"}, 16),
        ({"NSLOTS": "3"}, 3),
        ({"LSB_DJOB_NUMPROC": "3"}, 3),
        ({"PBS_NUM_PPN": "3"}, 3),
        ({"PBS_JOBID": "7.head", "NCPUS": "3"}, 3),
        ({"NCPUS": "3"}, 16),
    ],
)
def test_a_job_uses_the_cores_that_it_was_given(monkeypatch, variables, threads):
    monkeypatch.setattr(dask.system, "CPU_COUNT", 16)
    with patch.dict(os.environ, variables, clear=True):
        assert (local_threads(None), local_threads(5)) == (threads, 5)


def test_the_users_own_directives_replace_ours():
    text = script("sge", job_extra_directives=["-pe threads 4"], resource_spec="h_rss=2G")
    assert (text.count("-pe "), "mem_free" in text) == (1, False)
    assert "#$ -pe omp 4" in script("sge", parallel_environment="omp")


def test_the_sites_settings_are_kept():
    site = {"interface": "ib0", "worker-extra-args": ["--resources", "a=1"], "walltime": "00:10:00", "cores": 3}
    with dask.config.set({f"jobqueue.slurm.{key}": value for key, value in site.items()}):
        text = job_script({"kind": "slurm", "memory": "2GB"})
        assert all(words in text for words in ("--interface ib0", "--resources a=1", "--lifetime 540s", "task=3"))
        assert "--host" not in text
        assert "--interface" not in script(host="127.0.0.1")
    assert "--lifetime 1620s" in script()  # dask-jobqueue's own default is half an hour
    assert "--lifetime " not in script(worker_extra_args="--lifetime=1h") + script(walltime="UNLIMITED")


@pytest.mark.parametrize("key", ["job_script_prologue", "env_extra", "job_extra_directives", "worker_extra_args"])
def test_a_string_is_a_list_of_one(key):
    assert "module load python" in script(**{key: "module load python"})
    assert script(**{key: "module load python"}) == script(**{key: ["module load python"]})


def test_names_are_quoted():
    lines = script(account="my project", job_name="a; $(b)", queue=7).splitlines()
    assert {"#SBATCH -A 'my project'", "#SBATCH -J 'a; $(b)'", "#SBATCH -p 7"} <= set(lines)


def test_a_tls_path_may_hold_backslashes_and_spaces(tmp_path):
    (file := tmp_path / "my \\keys\\a.pem").touch()
    assert f"--tls-key '{file}'" in script(security={"tls_worker_key": str(file)})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"qeueu": "a"}, "did you mean 'queue'"),
        ({"disk": "1GB"}, "unknown key"),
        ({"queue": "a\nb"}, "queue in .* must be one line"),
        ({"queue": ["a"]}, "queue in .* must be text"),
        ({"cores": "2"}, "cores in .* must be a whole number"),
        ({"processes": 0}, "at least 1"),
        ({"processes": 5}, "at most cores"),
        ({"memory": "much"}, "a size such as"),
        ({"min_jobs": 3, "max_jobs": 2}, "at most max_jobs"),
        ({"min_jobs": "a"}, "whole number"),
        ({"worker_extra_args": 3}, "a list of strings"),
        ({"scheduler_options": "a"}, "a table"),
        ({"nanny": "no"}, "true or false"),
        ({"interface": "a; b"}, "free of spaces"),
        ({"death_timeout": "soon"}, "a number of seconds"),
        ({"walltime": "1h"}, "must be a time"),
        ({"config_name": "absent"}, "names no section"),
    ],
)
def test_bad_tables(keys, words):
    with pytest.raises(InputError, match=words):
        script(**keys)


@pytest.mark.parametrize(("order", "memory"), [(5, "300MB"), (10, "4GB")])
def test_a_memory_that_the_work_cannot_fit_is_refused(order, memory):
    with pytest.raises(InputError, match=r"memory in \[cluster\] is .* needs"):
        count(order, config={"kind": "slurm", "cores": 2, "memory": memory})


# Each has a running job, a waiting one and one that has ended.
LISTINGS = {
    "slurm": "1 main RUNNING None\n2 main PENDING Priority\n3 main COMPLETING None",
    "pbs": "Job ID Username Queue Jobname SessID NDS TSK Memory Time S Time\n"
    "1.head me workq magicseeds 4321 1 4 8gb 02:00 R 00:01\n"
    "2.head me workq magicseeds   -- 1 4 8gb 02:00 Q    --\n"
    "3.head me workq magicseeds 4322 1 4 8gb 02:00 E 01:59",
    "sge": "job-ID prior name user state submit/start at queue slots\n"
    "  1 0.555 magicseeds me r  01/02/2025 10:00:00 all.q@n1 4\n"
    "  2 0.000 magicseeds me qw 01/02/2025 10:00:00          4\n"
    "  3 0.555 magicseeds me dr 01/02/2025 10:00:00 all.q@n1 4",
    "lsf": "JOBID USER STAT QUEUE\n1 me RUN normal head n1\n2 me PEND normal head\n3 me EXIT normal head n1",
    "oar": "1: Running\n2: Waiting\n3: Terminated",
    "moab": "1 me Running 4 1:59:00 Thu Jan 2\nMoab.2 me Idle 4 2:00:00 Thu Jan 2\n2 active jobs 8 of 16 in use",
    "htcondor": "1.0 2 undefined\n2.0 1 undefined\n3.0 4 undefined",
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_systems_listing_is_read(system):
    jobs = parse_listing(SYSTEMS[system], LISTINGS[system])
    assert {int(float(job)): listed[:2] for job, listed in jobs.items()} == {1: (True, False), 2: (False, False)}


def classify(system, line, directives=""):
    [listed] = parse_listing(SYSTEMS[system], line, directives).values()
    return "stuck" if listed.is_stuck else "failed" if listed.has_failed else "waiting"


SLURM_REASONS = {
    "stuck": "InvalidAccount InvalidQOS QOSNotAllowed AccountNotAllowed MaxMemPerLimit JobHeldUser JobHeldAdmin "
    "PartitionTimeLimit PartitionNodeLimit PartitionConfig BadConstraints DependencyNeverSatisfied ReservationDeleted "
    "QOSMaxWallDurationPerJobLimit AssocMaxMemPerJob QOSMaxCpuPerNode QOSMinCpuNotSatisfied QOSMinGRES "
    "ReservationInvalid BurstBufferOperation",
    "waiting": "None Priority Resources BeginTime Dependency Reservation ReqNodeNotAvail PartitionDown Licenses "
    "QOSMaxJobsPerUserLimit QOSMaxNodePerUserLimit QOSGrpCPUMinutesLimit AssocMaxJobsLimit MaxJobsPerAccount",
    "failed": "JobHoldMaxRequeue",
}


@pytest.mark.parametrize("expected", SLURM_REASONS)
def test_slurms_reasons_are_told_apart(expected):
    reasons = SLURM_REASONS[expected].split()
    assert {reason: classify("slurm", f"1 main PENDING {reason}") for reason in reasons} == dict.fromkeys(
        reasons, expected
    )


# The forms that SLURM 17.11 to 26.05 prints in place of a code. Some hold names, which a site may choose freely.
@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("Job's QOS not permitted to use this partition (gpu allows high,long not normal)", "stuck"),
        ("Job's QOS not permitted to use this partition (gpu denies low,normal including normal)", "stuck"),
        ("Job's QOS not known, so it can't use this partition (gpu allows high)", "stuck"),
        ("Job's account not permitted to use this partition (gpu allows physics not art)", "stuck"),
        ("Job's account not permitted to use this partition (gpu denies guests including guests)", "stuck"),
        ("Job's account not known, so it can't use this partition (gpu allows physics)", "stuck"),
        ("uid 1000 not in group permitted to use this partition (gpu). groups allowed: staff", "stuck"),
        ("Reservation course was deleted", "stuck"),
        ("Reservation course is invalid", "stuck"),
        ("job requeued in special exit state", "stuck"),
        ("burst_buffer/lua: setup: no such pool", "stuck"),
        ("Burst buffer pre_run error", "stuck"),
        ("job requeued in held state", "failed"),
        ("launch failed requeued held", "failed"),
        ("launch failure limit exceeded requeued held", "failed"),
        ("user env retrieval failed requeued held", "failed"),
        ("Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions", "waiting"),
        ("ReqNodeNotAvail, Reserved for maintenance", "waiting"),
        ("ReqNodeNotAvail, UnavailableNodes:twoGpusPerNode[1-3],rack_HOLD", "waiting"),
    ],
)
def test_slurms_sentences_are_told_apart(reason, expected):
    line = f"1 gpu PENDING {reason}"
    assert classify("slurm", line) == expected
    assert parse_listing(SYSTEMS["slurm"], line)["1"].description == f"PENDING, {reason}"


@pytest.mark.parametrize(
    ("system", "line", "directives", "expected"),
    [
        ("slurm", "1 main REQUEUE_HOLD None", "", "stuck"),
        ("slurm", "1 main STAGE_OUT burst_buffer/lua: Stage-out in progress", "", "waiting"),
        ("slurm", "1 main ? InvalidReason", "", "waiting"),  # from an squeue that is older than the controller
        ("slurm", "1 main,short PENDING PartitionTimeLimit", "", "waiting"),
        (
            "slurm",
            "1 main,gpu PENDING Job's QOS not known, so it can't use this partition (gpu allows a)",
            "",
            "waiting",
        ),
        ("slurm", "1 main,gpu PENDING JobHeldUser", "", "stuck"),
        ("pbs", "1.head me workq magicseeds -- 1 4 8gb 02:00 H --", "", "stuck"),
        ("pbs", "1.head me workq magicseeds -- 1 4 8gb 02:00 H --", "-W depend=afterok:5", "waiting"),
        ("sge", "1 0.000 magicseeds me hqw 01/02/2025 10:00:00 4", "", "stuck"),
        ("sge", "1 0.000 magicseeds me hqw 01/02/2025 10:00:00 4", "-hold_jid 5", "waiting"),
        ("sge", "1 0.000 magicseeds me Eqw 01/02/2025 10:00:00 4", "", "failed"),
        ("lsf", "1 me PSUSP normal head", "", "stuck"),
        ("oar", "1: Hold", "", "stuck"),
        ("moab", "1 me BatchHold 4 2:00:00 Thu Jan 2", "", "stuck"),
        ("htcondor", "1.0 5 via condor_hold (by user me)", "", "stuck"),
        ("htcondor", "1.0 5 Error from slot1@n1: Failed to execute", "", "failed"),
        ("htcondor", "1.0 5 Spooling input data files", "", "waiting"),
    ],
)
def test_a_held_job_is_known_on_every_system(system, line, directives, expected):
    assert classify(system, line, directives) == expected


def stub_lsf(folder, **commands):
    for name, text in commands.items():
        shell_script(folder / name, text)
    write_config(folder, kind="lsf")
    return {"env": os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}, "cwd": folder}


@pytest.mark.slow
def test_a_refusal_by_lsf_is_shown(tmp_path):
    options = stub_lsf(tmp_path, bsub="echo 'Bad queue name. Job not submitted.' >&2; exit 255")
    assert "Bad queue name" in refusal("count", 5, "--config", "slurm.toml", through=cli, **options)


@pytest.mark.slow
def test_a_run_continues_where_jobs_cannot_be_listed(tmp_path):
    bsub = (
        'cat > job; setsid sh -c "sleep 4; exec sh job" >/dev/null 2>&1 & echo "Job <$!> is submitted to queue <a1>."'
    )
    options = stub_lsf(tmp_path, bsub=bsub, bkill='kill -- "-$1"; echo "$1" > killed', bjobs="exit 1")
    done = cli("count", 5, "--config", "slurm.toml", "--json", **options)
    assert json.loads(done.stdout)["normalized"] == str(published("normalized", 5))
    assert "Cannot list the jobs" in done.stderr
    assert (tmp_path / "killed").read_text().strip().isdigit()
