import subprocess

import pytest
from hypothesis import settings

from services import slurm_in
from support import ROOT, program

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def baseline(tmp_path_factory):
    def build(name, *flags):
        binary = tmp_path_factory.mktemp("baseline") / name
        source = ROOT / "benchmarks" / "baselines" / f"{name}.c"
        subprocess.run([program("cc"), "-O2", *flags, "-o", binary, source, "-lm"], check=True)
        return binary

    return build


@pytest.fixture(scope="session")
def scheduler():
    """The address of a real cluster of two worker processes."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """The environment in which SLURM's commands find a real controller and node."""
    with slurm_in(tmp_path_factory.mktemp("slurm")) as environment:
        yield environment
