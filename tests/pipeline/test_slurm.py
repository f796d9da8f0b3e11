import json
import shlex
import subprocess

import pytest

from magicseeds.pipeline import InputError, job_script, status

from services import slurm_in
from support import MAGICSEEDS, cli, files_of, published, refusal, start, wait_until

CLUSTER = '[cluster]\nkind = "slurm"\ncores = 1\nmemory = "1GB"\nwalltime = "00:10:00"\n'


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with slurm_in(tmp_path_factory.mktemp("slurm")) as environment:
        yield environment


def jobs(slurm):
    return subprocess.check_output(["squeue", "-ho", "%i"], env=slurm, text=True).split()


def test_a_cancelled_worker_is_replaced(slurm, tmp_path):
    (tmp_path / "slurm.toml").write_text(CLUSTER)
    command = ("count", 8, "--depth", 5, "--config", "slurm.toml", "--out", "run", "--json")
    process = start(*command, env=slurm, cwd=tmp_path)
    try:
        wait_until(lambda: files_of(tmp_path / "run" / "shards") or process.poll())
        [only_job] = jobs(slurm)
        subprocess.run(["scancel", only_job], env=slurm, check=True)
        assert not status(tmp_path / "run").complete
        answer, errors = process.communicate(timeout=100)
    finally:
        process.terminate()
    assert process.returncode == 0, errors
    assert json.loads(answer)["normalized"] == str(published("normalized", 8))
    wait_until(lambda: not jobs(slurm), 60)


def test_an_array_of_parts(slurm, tmp_path):
    command = f"{shlex.join(MAGICSEEDS)} count 8 --workers 1 --out run --part $SLURM_ARRAY_TASK_ID/4"
    subprocess.run(
        ["sbatch", "--wait", "--array=0-3", "--wrap", command], env=slurm, cwd=tmp_path, check=True, timeout=120
    )
    assert status(tmp_path / "run").normalized == published("normalized", 8)


def test_a_job_that_slurm_refuses(slurm, tmp_path):
    (tmp_path / "slurm.toml").write_text(CLUSTER + 'queue = "absent"\n')
    assert "invalid partition" in refusal("count", 5, "--config", "slurm.toml", env=slurm, cwd=tmp_path).lower()


def test_the_shipped_job_script():
    script = cli("job-script", "slurm").stdout
    assert all(words in script for words in ("#SBATCH -t 01:00:00", "--lifetime 3240s", "--host 127.0.0.1"))


@pytest.mark.parametrize(
    ("kind", "walltime", "words"),
    [("pbs", "02:00:00", "#PBS"), ("sge", "02:00:00", "#$"), ("lsf", "02:00", "#BSUB"), ("slurm", "0-2", "#SBATCH")],
)
def test_other_batch_systems(kind, walltime, words):
    table = {"kind": kind, "cores": 2, "memory": "2GB", "walltime": walltime, "local_directory": "/my dir; true"}
    script = job_script(table | ({"use_stdin": True} if kind == "lsf" else {}))
    assert all(part in script for part in (words, "--lifetime 6480s", "'/my dir; true'"))


@pytest.mark.parametrize(
    ("extra", "words"), [({"qeueu": "a"}, "did you mean 'queue'"), ({"queue": "a\nb"}, "one line")]
)
def test_bad_tables(extra, words):
    with pytest.raises(InputError, match=words):
        job_script({"kind": "slurm", "cores": 2, "memory": "2GB"} | extra)
