"""`enumerate`: listing seeds in search order."""

import shlex
import signal
import subprocess

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from magicseeds.core import from_string
from magicseeds.pipeline import enumerate_seeds, iter_seeds, status
from magicseeds.pipeline.commands.enumerate.listing import Listing
from magicseeds.pipeline.engine.run import run_job
from magicseeds.pipeline.options import Settings

import naive
from support import (
    MAGICSEEDS,
    cli_here,
    cli_json,
    files_of,
    start,
    table_of,
)


@pytest.fixture(scope="module")
def order7(baseline):
    return subprocess.check_output([baseline("backtrack"), "list", "7", "1000000"], text=True).split()


def squares_in(folder):
    return table_of(folder / "seeds")["square"].to_pylist()


def test_each_parquet_library_reads_the_baselines_list(tmp_path, order7):
    assert cli_json("enumerate", 7, "--out", tmp_path)["rows"] == len(order7)
    seeds = str(tmp_path / "seeds")
    assert pq.read_table(seeds)["square"].to_pylist() == order7
    assert list(pd.read_parquet(seeds)["square"]) == order7
    assert list(dd.read_parquet(seeds)["square"].compute(scheduler="sync")) == order7
    assert list(duckdb.sql(f"select square from '{seeds}/*.parquet'").df()["square"]) == order7


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_many_blocks_keep_the_order(tmp_path, order7, workers):
    run_job(Listing(7, block_rows=9000), Settings(out=tmp_path, workers=workers))
    assert len(files_of(tmp_path / "seeds")) > 15
    assert squares_in(tmp_path) == order7


@pytest.mark.parametrize("limit", [1, 20_000, 171_199, 171_200, 500_000])
def test_a_limit_gives_the_first_rows(tmp_path, order7, scheduler, limit):
    job, settings = Listing(7, limit=limit, block_rows=9000), Settings(out=tmp_path, scheduler=scheduler)
    result = run_job(job, settings)
    assert (result.complete, result.rows) == (True, min(limit, len(order7)))
    assert squares_in(tmp_path) == order7[:limit]
    for lost in {files_of(tmp_path / "seeds")[place] for place in (0, -1)}:
        lost.unlink()
    assert not status(tmp_path).complete
    assert run_job(job, settings) == result
    assert squares_in(tmp_path) == order7[:limit]


def test_all_labellings_are_printed_in_the_search_order():
    assert cli_here("enumerate", 5, "--all").stdout.split() == naive.completions(np.full((5, 5), -1))


@pytest.mark.parametrize("order", [9, 10, 11, 12])
def test_large_orders_with_a_limit(order):
    seeds = np.concatenate(list(iter_seeds(order, limit=40)))
    assert len(np.unique(seeds, axis=0)) == 40
    assert all(naive.is_seed(seed.tolist()) for seed in seeds)


@pytest.mark.slow
def test_a_closed_pipe_is_quiet():
    cli_here("enumerate", 4)  # compiles the kernels now, so that no notice of it appears below
    command = f"set -o pipefail; {shlex.join(MAGICSEEDS)} enumerate 9 --limit 5000000 | head -1"
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    notes = [line for line in done.stderr.splitlines() if "time left" not in line]  # a busy machine shows progress
    assert (done.returncode, notes) == (0, [])
    assert naive.is_seed(from_string(done.stdout.strip()).tolist())


def test_grids_and_json():
    assert cli_here("enumerate", 4, "--limit", 1, "--format", "grid", "--base", 1).stdout == (
        "1 3 4 2\n4 2 1 3\n2 4 3 1\n3 1 2 4\n\n"
    )
    answer = cli_json("enumerate", 4)
    assert (answer["rows"], answer["complete"], answer["squares"][0]) == (2, True, "0231310213202013")


def test_an_order_without_seeds_is_an_empty_dataset(tmp_path):
    result = enumerate_seeds(3, out=tmp_path)
    assert (result.complete, result.rows, squares_in(tmp_path)) == (True, 0, [])


def test_the_listing_plan_is_unchanged():
    plan = Listing(7, all_labellings=True).plan()
    assert (plan.name, plan.blocks) == ("runs-of-prefixes-1", 418)


@pytest.mark.slow
def test_a_printed_search_for_rare_rows_warns_and_shows_progress():
    search = start("enumerate", 11, "--where", "self_orthogonal", "--limit", 1)
    notes = (line for line in search.stderr if not line.startswith(("Compiling", "Sizing")))
    advice, progress = next(notes), next(notes)
    search.send_signal(signal.SIGINT)
    assert search.communicate(timeout=30)[1].endswith("interrupted; with --out, a run can be resumed\n")
    assert "with --kind self_orthogonal" in advice
    assert "0 rows after" in progress


def test_normalizing_by_the_first_row():
    squares = cli_json("enumerate", 6, "--normalize", "row")["squares"]
    assert sorted(squares) == sorted(naive.completions([list(range(6))] + [[-1] * 6] * 5))
