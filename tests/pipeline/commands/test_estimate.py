import signal
from collections import Counter

import numpy as np
import pytest

from magicseeds.core.stats import shuffled
from magicseeds.pipeline import count, estimate, status, verify
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.commands.count.halves import HalvesCount
from magicseeds.pipeline.commands.count.quarters import QuartersCount
from magicseeds.pipeline.display.amounts import format_size
from magicseeds.pipeline.engine.result import Rows, Totals
from magicseeds.pipeline.store.blockfile import Provenance, UnitRows
from magicseeds.pipeline.store.opening import prepare_run

from support import cli_here, cli_json, published, start, table_of, wait_until

ABOUT_95 = range(90, 100)  # of 100 tries; 100 would mean that the errors are too large


@pytest.mark.slow
def test_the_estimate_covers_order_8(monkeypatch):
    monkeypatch.setattr(BacktrackCount, "max_timed_units", 2)
    tries = [estimate(8, samples=200, seed=seed) for seed in range(100)]
    covered = sum(abs(found.normalized - published("normalized", 8)) <= 2 * found.normalized_error for found in tries)
    assert covered in ABOUT_95


def test_the_running_estimate_covers_order_8():
    job, covered = BacktrackCount(8), 0
    tallies = [
        job.tally(rows) + Counter(units=1) for unit in range(job.plan().units) for rows in job.compute(unit) if rows
    ]
    for seed in range(100):
        front = sum((tallies[unit] for unit in shuffled(np.arange(40), len(tallies), seed)), Counter())
        found = job.summarise(Totals(Rows(job, 40), front, False, 0.1, front, len(tallies)))
        covered += abs(found.running_estimate - published("normalized", 8)) <= 2 * found.running_estimate_error
    assert covered in ABOUT_95


def test_the_running_estimate_stops_at_the_first_gap(tmp_path, monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.commands.count.base.MIN_HITS", 1)
    job = HalvesCount(8)
    store, maker = prepare_run(str(tmp_path), job), Provenance("host", "", 0, 1)
    store.begin()
    for block, skipped in ((0, 12), (1, None)):
        units = [unit for unit in store.plan.units_of(block)[:15] if unit != skipped]
        store.extend(block, {unit: UnitRows([*job.compute(unit)][-1], maker) for unit in units})
    found, rows = status(tmp_path), table_of(tmp_path / "shards").to_pylist()
    front = sum(row["weight"] * int(row["count"]) for row in rows if row["unit"] < 12)
    assert found.running_estimate_units == 12
    assert found.running_estimate == pytest.approx(front * store.plan.units / 12)
    assert found.partial_sum > front


def test_an_unfinished_run_labels_its_figures(tmp_path):
    count(8, out=tmp_path, part="1/4")
    text = cli_here("status", tmp_path).stdout
    assert "Exact sum of the finished shards" in text
    assert "Running estimate" in text
    assert count(8, out=tmp_path).running_estimate is None


@pytest.mark.slow
def test_order_10_agrees_with_the_independent_samplers(monkeypatch):
    monkeypatch.setattr(QuartersCount, "max_timed_units", 4)
    found = estimate(10)
    assert abs(found.normalized - 1.51e23) < 2 * np.hypot(found.normalized_error, 0.02e23) < 0.1e23
    assert (found.method, found.timed_samples) == ("quarters", 4)
    assert min(found.core_seconds, found.core_seconds_error, found.worker_bytes, found.storage_bytes) > 0


@pytest.mark.parametrize("samples", [20, 100])
def test_no_error_rests_on_a_few_hits(samples):
    for seed in range(10):
        found = estimate(7, kind="centrally_symmetric", samples=samples, seed=seed)
        if found.normalized_error is None:
            assert "±" not in str(found).splitlines()[0]
        else:
            assert abs(found.normalized - 2816) < 3 * found.normalized_error


def test_an_estimate_that_searched_everything_is_exact():
    found = estimate(7, kind="centrally_symmetric")
    assert (found.normalized, found.normalized_error) == (2816, 0)


def test_no_running_estimate_rests_on_a_few_hits(tmp_path):
    found = count(7, kind="centrally_symmetric", part="0/6", out=tmp_path)
    assert found.partial_sum > 0
    assert found.running_estimate is None


def test_an_estimate_by_another_method():
    assert cli_json("estimate", 6, "--method", "halves", "--samples", 4)["method"] == "halves"


def test_orders_without_seeds_or_without_an_exact_run():
    assert estimate(3, samples=10).normalized == 0
    found = cli_json("estimate", 12, "--samples", 60)
    assert found["normalized"] > found["normalized_error"] > 0
    assert found["core_seconds"] is None


@pytest.mark.slow
@pytest.mark.parametrize("words", ["10", "10 --method halves", "9 --method backtrack"])
def test_a_long_count_says_its_cost_and_can_be_stopped(tmp_path, words):
    run = start("count", *words.split(), "--out", tmp_path)
    assert any("of core time" in line for line in run.stderr)
    wait_until((tmp_path / "manifest.json").exists)
    run.send_signal(signal.SIGINT)
    run.communicate(timeout=30)
    assert run.returncode == 130
    assert not status(tmp_path).complete
    assert verify(tmp_path).ok


@pytest.mark.parametrize(
    ("size", "error", "words"), [(337e3, 3.72e-4, "337 kB"), (337e3, 372, "337 ± 0.37 kB"), (4e9, 0.5e9, "4 ± 0.5 GB")]
)
def test_an_error_has_the_unit_of_its_figure(size, error, words):
    assert format_size(size, error) == words
