"""Runs on a real SLURM. They mostly wait, so those with injected faults run concurrently."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from magicseeds.pipeline import count, status

from support import LONG_COUNT, MAGICSEEDS, ROOT, cli, files_of, published, refusal, start, wait_until
from support.batch import DIES_ONCE, BatchRun, retiring_once, shell_script, write_config
from support.services import free_port

SLOW_UNITS = """
import time
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
def slow(job, *arguments):
    for _ in range({tenths}):
        time.sleep(0.1)
        yield
    yield from super(BacktrackCount, job).compute(*arguments)
BacktrackCount.compute = slow
"""

# Dask starts a worker's periodic callbacks as soon as it has connected.
DIES_CONNECTED = """
import os, signal
from tornado.ioloop import PeriodicCallback
def die_with_the_nanny():
    os.kill(os.getppid(), signal.SIGKILL)
    os._exit(1)
def dask_setup(worker):
    if not os.path.exists("died-once"):
        os.mkdir("died-once")
        worker.periodic_callbacks["die"] = PeriodicCallback(die_with_the_nanny, 1)
"""


def preloaded(folder, code):
    (folder / "fault.py").write_text(code)
    return ["--preload", "fault.py"]


def slow_units(folder, tenths):
    return preloaded(folder, SLOW_UNITS.format(tenths=tenths))


def on_another_node(folder):
    """Returns a Python wrapper that points the worker at a closed port, as if it ran on another node."""
    moved = f'$(echo "$@" | sed -E "s/(127.0.0.1):[0-9]+/\\1:{free_port()}/")'
    return shell_script(folder / "python", f"exec {sys.executable} {moved}")


FAULTS = {
    "limited": lambda folder: {"max_jobs": 3},
    "cancelled-pending": lambda folder: {"job_extra_directives": "--begin=now+6"},
    "cancelled-running": lambda folder: {"worker_extra_args": slow_units(folder, 1)},
    "dies-once": lambda folder: {"job_script_prologue": DIES_ONCE},
    "dies-connected": lambda folder: {"worker_extra_args": preloaded(folder, DIES_CONNECTED)},
    "dies": lambda folder: {"job_script_prologue": ["echo module python/9 not found >&2", "exit 1"]},
    "unreachable": lambda folder: {"python": on_another_node(folder), "death_timeout": 10},
    "retiring": lambda folder: retiring_once(folder, slow_units(folder, 5)),
    "too-short": lambda folder: {"walltime": "0:06", "worker_extra_args": slow_units(folder, 600)},
}
FAILING = ("dies", "unreachable", "too-short")


def run_with_fault(slurm, folder, name):
    run = BatchRun(slurm, folder, ("count", 7, "--out", "run"), job_name=name, **FAULTS[name](folder))
    try:
        if name == "cancelled-running":
            wait_until(lambda: files_of(folder / "run" / "shards"))
        if name.startswith("cancelled"):
            run.cancel_a_job()
        run.answer, run.errors = run.end(status=1 if name in FAILING else 0)
    finally:
        run.process.terminate()
    return run


@pytest.fixture(scope="module")
def faulty_runs(slurm, tmp_path_factory):
    count(5)  # compiles the kernels
    with ThreadPoolExecutor(len(FAULTS)) as pool:
        yield {name: pool.submit(run_with_fault, slurm, tmp_path_factory.mktemp(name), name) for name in FAULTS}


def finished(faulty_runs, name):
    run = faulty_runs[name].result()
    assert json.loads(run.answer)["normalized"] == str(published("normalized", 7))
    return run


def last_line(faulty_runs, name):
    run = faulty_runs[name].result()
    assert run.answer == ""
    return run.errors.splitlines()[-1]


def test_a_limit_on_submissions_is_shown_and_the_run_finishes(faulty_runs):
    assert "QOSMaxSubmitJobPerUserLimit" in finished(faulty_runs, "limited").errors


def test_a_job_that_is_cancelled_while_pending_is_replaced(faulty_runs):
    assert "ended before it connected" in finished(faulty_runs, "cancelled-pending").errors


def test_a_cancelled_worker_is_replaced(faulty_runs):
    assert len(list(finished(faulty_runs, "cancelled-running").folder.glob("magicseeds-logs/*.err"))) == 2


def test_a_job_that_dies_at_its_start_is_replaced(faulty_runs):
    assert "ended before it connected" in finished(faulty_runs, "dies-once").errors


def test_a_job_that_dies_as_it_connects_is_not_taken_for_unreachable(faulty_runs):
    assert "Trying again" in finished(faulty_runs, "dies-connected").errors


def test_jobs_that_keep_dying_stop_the_run_with_their_log(faulty_runs):
    assert "module python/9 not found" in last_line(faulty_runs, "dies")


def test_workers_that_cannot_reach_the_scheduler(faulty_runs):
    line = last_line(faulty_runs, "unreachable")
    assert all(words in line for words in ("set interface or host", "magicseeds-logs/", "ends: "))


def test_workers_that_retire_at_their_wall_time_are_replaced(faulty_runs):
    logs = finished(faulty_runs, "retiring").folder.glob("magicseeds-logs/*.err")
    assert sorted("worker-lifetime-reached" in log.read_text() for log in logs) == [False, True]


def test_too_short_a_wall_time_stops_the_run(faulty_runs):
    assert "raise walltime" in last_line(faulty_runs, "too-short")


def test_a_waiting_run_shows_the_pending_reason(slurm, tmp_path):
    run = BatchRun(slurm, tmp_path, ("count", 5), job_name="held", job_extra_directives="--hold")
    line = next(line for line in run.process.stderr if line.startswith("Waiting for workers"))
    run.process.terminate()
    run.end(status=130)
    assert "PENDING, JobHeld" in line


def test_a_dropped_terminal_leaves_no_job_and_stores_what_is_done(slurm, tmp_path):
    """The kernel sends SIGHUP as the terminal closes, and every write to it fails from then on."""
    window, terminal = os.openpty()

    def take_the_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
        os.login_tty(terminal)

    def on_the_terminal(*words, **options):
        return subprocess.Popen([*MAGICSEEDS, *map(str, words)], preexec_fn=take_the_terminal, **options)

    # This scancel is slow, so that the autoscaler writes its waiting notice to the closed terminal.
    shell_script(tmp_path / "scancel", f'touch cancelling; sleep 3.5; exec {shutil.which("scancel")} "$@"')
    environment = slurm | {"PATH": f"{tmp_path}:{slurm['PATH']}", "TERM": "xterm"}
    command = (*LONG_COUNT, "--out", "run")
    run = BatchRun(environment, tmp_path, command, launch=on_the_terminal, job_name="dropped")
    os.close(terminal)
    try:
        with open(window, "rb", buffering=0) as screen:
            wait_until(lambda: screen.read(4096) and files_of(tmp_path / "run" / "shards"))
        wait_until(lambda: (tmp_path / "cancelling").exists() or run.process.poll() is not None)
        for echo in (signal.SIGHUP, signal.SIGTERM, signal.SIGHUP):  # from the shell, and from the login manager
            run.process.send_signal(echo)
            time.sleep(0.1)
        assert run.process.wait(60) == 130
    finally:
        run.process.kill()
    wait_until(lambda: not run.jobs(), 60)
    assert 0 < status(tmp_path / "run").fraction_done < 1


def test_a_hangup_that_ends_the_reader_of_a_pipe_leaves_no_job(slurm, tmp_path):
    launch = partial(start, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    run = BatchRun(slurm, tmp_path, ("count", 5), launch=launch, job_name="piped", job_extra_directives="--hold")
    wait_until(run.jobs)
    run.process.stdout.close()
    run.process.stderr.close()
    run.process.send_signal(signal.SIGHUP)
    assert (run.process.wait(60), run.jobs()) == (130, [])


def test_a_run_under_nohup_outlives_a_hangup(slurm, tmp_path):
    launch = partial(start, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    run = BatchRun(slurm, tmp_path, ("count", 5), launch=launch, job_name="nohup")
    wait_until(run.jobs)
    run.process.send_signal(signal.SIGHUP)
    assert json.loads(run.end()[0])["normalized"] == str(published("normalized", 5))


def test_a_job_that_is_not_bound_to_its_cores_uses_only_those(slurm, tmp_path):
    code = "from magicseeds.pipeline.engine.executors import local_threads; print(local_threads(None))"
    command = ["sbatch", "--cpus-per-task=1", "--output=threads", f"--wrap={sys.executable} -c '{code}'"]
    subprocess.run(command, env=slurm, cwd=tmp_path, check=True)
    assert wait_until(lambda: (tmp_path / "threads").exists() and (tmp_path / "threads").read_text().strip()) == "1"


def test_a_job_that_slurm_refuses(slurm, tmp_path):
    write_config(tmp_path, queue="absent")
    assert (
        "invalid partition"
        in refusal("count", 5, "--config", "slurm.toml", through=cli, env=slurm, cwd=tmp_path).lower()
    )


def test_verify_recomputes_on_the_batch_system(slurm, tmp_path):
    count(6, out=tmp_path / "run")
    command = ("verify", "run", "--recompute", 1)
    answer, _ = BatchRun(slurm, tmp_path, command, job_name="my check", account="a; b").end()
    assert json.loads(answer)["recomputed"] == len(status(tmp_path / "run"))
    assert list(tmp_path.glob("magicseeds-logs/my check-*.err"))


def test_a_job_array_of_parts_gives_the_count(slurm, tmp_path):
    """Runs the shipped script for order 10, scaled down to order 7."""
    script = (ROOT / "configs" / "order10.sbatch").read_text()
    for large, small in {"count 10": "count 7", "0-63": "0-1", "/64": "/2"}.items():
        assert large in script
        script = script.replace(large, small)
    environment = slurm | {"PATH": f"{sys.prefix}/bin:{slurm['PATH']}"}
    subprocess.run(
        ["sbatch", "--wait"], input=script, text=True, env=environment, cwd=tmp_path, check=True, timeout=120
    )
    assert status(tmp_path / "runs" / "count-10").normalized == published("normalized", 7)
