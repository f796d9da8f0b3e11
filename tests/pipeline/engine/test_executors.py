"""Both executors give the same results, and small jobs never start Dask."""

import subprocess
import sys
import threading
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from magicseeds.pipeline import analyse, count, enumerate_seeds, magic, mates, pairs, sweep, verify
from magicseeds.pipeline.engine import executors
from magicseeds.pipeline.engine.executors import ThreadExecutor

from support import files_of, table_of, wait_until
from support.squares import PAIR

JOBS = {
    "count": partial(count, 6),
    "halves": partial(count, 5, method="halves"),
    "quarters": partial(count, 6, method="quarters"),
    "kind": partial(count, 5, kind="pandiagonal"),
    "listing": partial(enumerate_seeds, 7, limit=1000, properties="mates"),
    "classes": partial(enumerate_seeds, 7, kind="self_orthogonal", classes=True),
    "sample": partial(enumerate_seeds, 8, sample=50),
    "analyse": partial(analyse, PAIR, properties="mates"),
    "mates": partial(mates, PAIR),
    "pairs": partial(pairs, 5),
    "magic": partial(magic, 4, all=True),
    "sweep": partial(sweep, "3-7"),
}


def stored_rows(run):
    [table] = {file.parent for folder in run.iterdir() for file in files_of(folder)}
    rows = table_of(table)
    return [file.name for file in files_of(table)], rows.select([n for n in rows.column_names if n != "seconds"])


@pytest.mark.parametrize("name", JOBS)
def test_both_executors_store_the_same_run(tmp_path, monkeypatch, name):
    here, on_dask = tmp_path / "here", tmp_path / "dask"
    with monkeypatch.context() as patch:
        patch.setattr("magicseeds.pipeline.engine.cluster.connect", None)
        answer = str(JOBS[name](out=here))
    monkeypatch.setattr(executors, "DASK_START_SECONDS", 0)
    assert str(JOBS[name](out=on_dask)) == answer
    assert (here / "manifest.json").read_bytes() == (on_dask / "manifest.json").read_bytes()
    assert stored_rows(here) == stored_rows(on_dask)
    assert verify(here).digest == verify(on_dask).digest


def test_a_small_count_imports_no_dask():
    code = "import sys, magicseeds; print(magicseeds.count(7).normalized, 'dask' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["171200", "False"]


def test_a_larger_count_runs_on_dask(monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.engine.cluster.connect", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        count(8, symmetry=False)


def test_a_stream_is_the_same_on_any_executor(monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.engine.run._PREFETCH_DELAY", 0)
    monkeypatch.setattr("magicseeds.pipeline.commands.enumerate.listing.BLOCK_SECONDS", 0.001)
    listing = partial(enumerate_seeds, 7, limit=30_001, properties="intercalates")
    alone = listing(workers=1).to_arrow()
    assert alone.num_rows == 30_001
    assert listing(workers=3).to_arrow() == listing(dashboard=True).to_arrow() == alone
    assert mates(PAIR, dashboard=True).to_arrow() == mates(PAIR).to_arrow()


def test_prefetching_stops_at_a_full_buffer_and_when_the_reader_stops(monkeypatch):
    monkeypatch.setattr(executors, "MAX_PREFETCH_BYTES", 1000)
    made, threads = [], threading.active_count()

    def endless():
        while True:
            made.append(threading.current_thread())
            yield np.zeros(400, np.uint8)

    with closing(ThreadExecutor(2)) as executor, closing(executor.stream([lambda: [1], endless])) as items:
        assert next(items) == 1
        wait_until(lambda: len(made) >= 3)
    assert len(made) == 3
    assert threading.active_count() <= threads


def test_an_error_in_a_prefetched_call_is_raised_in_order():
    with closing(ThreadExecutor(2)) as executor:
        items = executor.stream([lambda: [1], lambda: [2], lambda: [1 / 0]])
        assert (next(items), next(items)) == (1, 2)
        with pytest.raises(ZeroDivisionError):
            next(items)
