import asyncio
import os
import random
import signal
import threading
import time
from pathlib import Path

import psutil
import pytest
from distributed import Scheduler, Status, Worker

from magicseeds.pipeline import InputError, count, status
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.engine.job import Plan

from support import (
    LONG_COUNT,
    ON_DASK,
    cli,
    cli_here,
    cli_json,
    files_of,
    files_up_to,
    published,
    start,
    table_of,
    wait_until,
)

COUNT = (*LONG_COUNT, "--part", "0/128")
LISTING = ("enumerate", 8, "--limit", 3_000_000)


def stamps(table):
    return {file.name: file.stat().st_mtime_ns for file in files_of(table)}


@pytest.mark.slow
@pytest.mark.parametrize(("command", "table"), [(COUNT, "shards"), (LISTING, "seeds")])
def test_killed_and_resumed_equals_unbroken(tmp_path, small_blocks, command, table):
    unbroken, broken, chance = tmp_path / "unbroken", tmp_path / "broken", random.Random(1)
    answer = cli_json(*command, "--out", unbroken)
    stored = {}
    for _ in range(2):
        process = start(*command, "--out", broken, "--workers", 1, *ON_DASK, constants=small_blocks)
        wait_until(lambda before=stored: len(stamps(broken / table)) > len(before))
        time.sleep(chance.uniform(0, 0.1))
        process.kill()
        process.communicate()
        stored = stamps(broken / table)
        assert not status(broken).complete
    assert cli_json(*command, "--out", broken) == answer
    assert stored.items() < stamps(broken / table).items()
    first, second = (table_of(run / table) for run in (unbroken, broken))
    assert all(first[name] == second[name] for name in first.column_names if name != "seconds")
    assert not list((broken / "staging").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stores_what_is_done(tmp_path, stop):
    process = start(*LONG_COUNT, "--out", tmp_path)
    wait_until(lambda: files_of(tmp_path / "shards"))
    listening = [link for link in psutil.Process(process.pid).net_connections() if link.status == "LISTEN"]
    assert {link.laddr.ip for link in listening} == {"127.0.0.1"}
    process.send_signal(stop)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert 0 < status(tmp_path).fraction_done < 1


@pytest.mark.slow
def test_a_run_that_was_suspended_goes_on(tmp_path):
    """Dask takes a worker for dead after five minutes without a word from it, or here after five seconds."""
    impatient = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "100ms"}
    process = start(*COUNT, "--out", tmp_path, *ON_DASK, env=impatient)
    try:
        wait_until(lambda: files_of(tmp_path / "shards"))
        process.send_signal(signal.SIGSTOP)
        time.sleep(6)
        process.send_signal(signal.SIGCONT)
        _, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    assert "Part 0/128 of count 8" in errors


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ON_DASK], ids=["threads", "dask"])
def test_a_disk_that_takes_no_more(tmp_path, flags):
    cli_here("enumerate", 4)  # compiles while files may still be large
    command = ("enumerate", 7, "--out", tmp_path, *flags)
    failed = cli(*command, status=1, **files_up_to(50_000))
    assert failed.stderr.splitlines()[-1] == f"magicseeds: cannot write to {tmp_path}: File too large"
    assert files_of(tmp_path / "seeds") == []
    assert cli_json(*command)["rows"] == published("normalized", 7)


def test_damage_is_never_totalled_and_is_computed_again(tmp_path):
    count(7, out=tmp_path)
    cut, flipped, copied, original = files_of(tmp_path / "shards")[:4]
    cut.write_bytes(cut.read_bytes()[:-9])
    flipped.write_bytes(bytes(byte ^ (place == 40) for place, byte in enumerate(flipped.read_bytes())))
    copied.write_bytes(original.read_bytes())
    (tmp_path / "shards" / "notes.txt").write_text("mine")
    errors = cli_here("status", tmp_path, status=1).stderr
    assert all(words in errors for words in (cut.name, "2 more", "notes.txt"))
    assert count(7, out=tmp_path).normalized == published("normalized", 7)
    assert len(list((tmp_path / "damaged").iterdir())) == 3


def test_a_lost_manifest_comes_back_from_the_blocks(tmp_path):
    result, manifest = count(5, out=tmp_path), tmp_path / "manifest.json"
    content = manifest.read_bytes()
    manifest.unlink()
    assert status(tmp_path) == count(5, out=tmp_path) == result
    assert manifest.read_bytes() == content


def test_a_retired_plan_opens_but_does_not_resume(tmp_path, monkeypatch):
    result = count(7, out=tmp_path, part="0/2")
    monkeypatch.setattr(BacktrackCount, "plan", lambda job: Plan("prefixes-2", 5, 5))
    assert status(tmp_path) == result
    with pytest.raises(InputError, match="retired plan prefixes-1"):
        count(7, out=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [0, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.4, 0.8])
def test_an_early_interrupt_is_clean(seconds):
    process = start("count", 9)
    wait_until(lambda: catches_sigterm(process.pid))  # until then the interpreter itself is starting
    time.sleep(seconds)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert errors.splitlines()[-1].startswith("magicseeds: interrupted")


@pytest.mark.slow
@pytest.mark.parametrize("server", [Scheduler, Worker])
def test_an_interrupt_while_the_cluster_starts_leaves_nothing_open(monkeypatch, interruptible, server):
    started, start_unsafe = [], server.start_unsafe

    async def start_and_interrupt(self):
        await start_unsafe(self)
        started.append(self)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.sleep(0.2)
        return self

    monkeypatch.setattr(server, "start_unsafe", start_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        count(7, config={"threads": 1})
    assert [each.status for each in started] == [Status.closed]


@pytest.mark.slow
def test_a_terminals_ctrl_c_is_clean_while_worker_processes_start(tmp_path):
    (tmp_path / "local.toml").write_text("[cluster]\nprocesses = 2\n")
    process = start("count", 9, "--config", tmp_path / "local.toml", start_new_session=True)
    wait_until(lambda: has_a_worker_process(process.pid))
    time.sleep(0.1)  # into their imports
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in errors


def has_a_worker_process(pid):
    processes = (each.info for each in psutil.process_iter(["ppid", "cmdline"]))
    return any(each["ppid"] == pid and "spawn_main" in str(each["cmdline"]) for each in processes)


def catches_sigterm(pid):
    caught = Path(f"/proc/{pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return int(caught, 16) & (1 << (signal.SIGTERM - 1))
