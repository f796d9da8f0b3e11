"""Signals: an interrupt at any moment stores finished work and exits cleanly."""

import asyncio
import os
import signal
import threading
import time
from pathlib import Path

import psutil
import pytest
from distributed import Scheduler, Status, Worker

from magicseeds.pipeline import count, status, verify

from support import (
    LONG_COUNT,
    files_of,
    start,
    wait_until,
)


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
def test_ctrl_c_is_clean_while_worker_processes_start(tmp_path):
    (tmp_path / "local.toml").write_text("[cluster]\nprocesses = 2\n")
    process = start("count", 9, "--config", tmp_path / "local.toml", start_new_session=True)
    wait_until(lambda: has_a_worker_process(process.pid))
    time.sleep(0.1)  # so that the signal arrives during their imports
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


@pytest.mark.slow
@pytest.mark.parametrize("words", ["10", "10 --method halves", "9 --method backtrack"])
def test_a_long_count_prints_its_cost_and_can_be_interrupted(tmp_path, words):
    run = start("count", *words.split(), "--out", tmp_path)
    assert any("of CPU time" in line for line in run.stderr)
    wait_until((tmp_path / "manifest.json").exists)
    run.send_signal(signal.SIGINT)
    run.communicate(timeout=30)
    assert run.returncode == 130
    assert not status(tmp_path).complete
    assert verify(tmp_path).ok
