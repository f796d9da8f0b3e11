import os
import shutil
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

from support import ROOT, program
from support.services import slurm_in

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A test that uses one of these needs a system program, many processes or several seconds, so `make test` leaves it out.
SLOW_FIXTURES = {"baseline", "installed", "machine", "order8", "server", "scheduler", "slurm", "text_of", "user_files"}

# With Dask's default monitoring, an idle cluster uses a tenth of a core.
LITTLE_MONITORING = {
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.tick.interval": "500ms",
    "distributed.worker.memory.monitor-interval": "2s",
    "distributed.worker.profile.enabled": False,
}


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def no_programs_unless_slow(request, monkeypatch):
    """Empties PATH for the quick tests, so that one which needs a system program fails on every machine."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("PATH", os.devnull)


@pytest.fixture(params=["threads", pytest.param("dask", marks=pytest.mark.slow)])
def executor(request):
    """The options that run a small job on each executor. Dask's worker is in this process, so patches reach it."""
    return {"config": {"kind": "local"}} if request.param == "dask" else {}


@pytest.fixture
def interruptible():
    """Makes SIGINT raise KeyboardInterrupt in this process. A shell's background job starts with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def small_blocks(monkeypatch):
    """Splits listings into blocks of about 200,000 rows. Pass its value to `start` as `constants` for a subprocess."""
    name, seconds = "magicseeds.pipeline.commands.enumerate.listing.BLOCK_SECONDS", 2e-4
    monkeypatch.setattr(name, seconds)
    return {name: seconds}


@pytest.fixture(scope="session")
def baseline(tmp_path_factory):
    def build(name, *flags):
        binary = tmp_path_factory.mktemp("baseline") / name
        source = ROOT / "benchmarks" / "baselines" / f"{name}.c"
        subprocess.run([program("cc"), "-O2", *flags, "-o", binary, source, "-lm"], check=True)
        return binary

    return build


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder that the package's wheel is installed in."""
    folder, ignored = tmp_path_factory.mktemp("wheel"), shutil.ignore_patterns(".*", "build", "results", "*.egg-info")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignored)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder / "site", source]
    subprocess.run(install, check=True)
    return folder / "site"


@pytest.fixture(scope="session")
def scheduler():
    """The address of a real cluster of two worker processes."""
    import dask.config
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with dask.config.set(LITTLE_MONITORING):
        cluster = LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """The environment in which SLURM's commands find a real controller and node."""
    with slurm_in(tmp_path_factory.mktemp("slurm")) as environment:
        yield environment
