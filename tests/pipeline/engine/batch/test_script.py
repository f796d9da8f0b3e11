"""The job script of each batch system. Only SLURM is installed, so the others are checked against their manuals."""

import os
from unittest.mock import patch

import dask.config
import dask.system
import dask_jobqueue  # noqa: F401  # it loads the defaults that a site's settings change
import pytest

from magicseeds.pipeline import InputError, count, job_script
from magicseeds.pipeline.engine.batch.systems import SYSTEMS
from magicseeds.pipeline.engine.executors import local_threads

from support import cli_here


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
def test_an_abbreviated_wall_time_is_parsed_by_its_systems_rules(system, walltime):
    assert "--lifetime 6480s" in script(system, walltime=walltime)


@pytest.mark.parametrize("walltime", ["unlimited", "INFINITE", "00:00:00", 0])
@pytest.mark.parametrize("system", SYSTEMS)
def test_an_unlimited_wall_time_is_requested_or_refused(system, walltime):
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
def test_a_string_is_accepted_in_place_of_a_list(key):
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
def test_a_bad_cluster_table_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        script(**keys)


@pytest.mark.parametrize(("order", "memory"), [(5, "300MB"), (10, "4GB")])
def test_too_little_memory_is_refused(order, memory):
    with pytest.raises(InputError, match=r"memory in \[cluster\] is .* needs"):
        count(order, config={"kind": "slurm", "cores": 2, "memory": memory})
