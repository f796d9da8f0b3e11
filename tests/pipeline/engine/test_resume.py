"""Resuming a run after a kill, a suspension, a full disk or damage to its files."""

import os
import random
import signal
import time

import pytest

from magicseeds.pipeline import InputError, count, status
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.job.base import Plan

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


def modification_times(table):
    return {file.name: file.stat().st_mtime_ns for file in files_of(table)}


@pytest.mark.slow
@pytest.mark.parametrize(("command", "table"), [(COUNT, "shards"), (LISTING, "seeds")])
def test_a_killed_and_resumed_run_equals_an_uninterrupted_one(tmp_path, small_blocks, command, table):
    unbroken, broken, rng = tmp_path / "unbroken", tmp_path / "broken", random.Random(1)
    answer = cli_json(*command, "--out", unbroken)
    stored = {}
    for _ in range(2):
        process = start(*command, "--out", broken, "--workers", 1, *ON_DASK, constants=small_blocks)
        wait_until(lambda before=stored: len(modification_times(broken / table)) > len(before))
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        process.communicate()
        stored = modification_times(broken / table)
        assert not status(broken).complete
    assert cli_json(*command, "--out", broken) == answer
    assert stored.items() < modification_times(broken / table).items()
    first, second = (table_of(run / table) for run in (unbroken, broken))
    assert all(first[name] == second[name] for name in first.column_names if name != "seconds")
    assert not list((broken / "staging").iterdir())


@pytest.mark.slow
def test_a_suspended_run_continues(tmp_path):
    """Dask drops a worker after five minutes without a heartbeat. Here that timeout is five seconds."""
    short_timeout = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "100ms"}
    process = start(*COUNT, "--out", tmp_path, *ON_DASK, env=short_timeout)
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
def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path, flags):
    cli_here("enumerate", 4)  # compiles the kernels before the limit on file size applies
    command = ("enumerate", 7, "--out", tmp_path, *flags)
    failed = cli(*command, status=1, **files_up_to(50_000))
    assert failed.stderr.splitlines()[-1] == f"magicseeds: cannot write to {tmp_path}: File too large"
    assert files_of(tmp_path / "seeds") == []
    assert cli_json(*command)["rows"] == published("normalized", 7)


def test_damaged_blocks_are_not_counted_and_are_recomputed(tmp_path):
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


def test_a_retired_plan_opens_but_does_not_resume(tmp_path, monkeypatch):
    result = count(7, out=tmp_path, part="0/2")
    monkeypatch.setattr(BacktrackCount, "plan", lambda job: Plan("prefixes-2", 5, 5))
    assert status(tmp_path) == result
    with pytest.raises(InputError, match="retired plan prefixes-1"):
        count(7, out=tmp_path)
