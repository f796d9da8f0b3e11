"""The estimate that an unfinished count gives of its total."""

from collections import Counter

import numpy as np
import pytest

from magicseeds.core.stats import shuffled
from magicseeds.pipeline import count, status
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.commands.count.halves import HalvesCount
from magicseeds.pipeline.job.base import RunTable, Totals
from magicseeds.pipeline.store.blockfile import Provenance, UnitRows
from magicseeds.pipeline.store.opening import prepare_run

from support import cli_here, published, table_of

EXPECTED_COVERAGE = range(90, 100)  # of 100 trials; 100 would mean that the standard errors are too large


def test_the_running_estimate_has_95_percent_coverage():
    job, covered = BacktrackCount(8), 0
    tallies = [
        job.tally(rows) + Counter(units=1) for unit in range(job.plan().units) for rows in job.compute(unit) if rows
    ]
    for seed in range(100):
        front = sum((tallies[unit] for unit in shuffled(np.arange(40), len(tallies), seed)), Counter())
        found = job.summarise(Totals(RunTable(job, 40), front, False, 0.1, front, len(tallies)))
        covered += abs(found.running_estimate - published("normalized", 8)) <= 2 * found.running_estimate_error
    assert covered in EXPECTED_COVERAGE


def test_the_running_estimate_stops_at_the_first_gap(tmp_path, monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.commands.count.base.MIN_EFFECTIVE_SAMPLES", 1)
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


def test_a_small_effective_sample_gives_no_running_estimate(tmp_path):
    found = count(7, kind="centrally_symmetric", part="0/6", out=tmp_path)
    assert found.partial_sum > 0
    assert found.running_estimate is None
