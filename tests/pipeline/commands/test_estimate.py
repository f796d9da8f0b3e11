"""`estimate`."""

import numpy as np
import pytest

from magicseeds.pipeline import estimate
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.commands.count.quarters import QuartersCount

from support import cli_json, published

EXPECTED_COVERAGE = range(90, 100)  # of 100 trials; 100 would mean that the standard errors are too large


@pytest.mark.slow
def test_the_estimate_has_95_percent_coverage(monkeypatch):
    monkeypatch.setattr(BacktrackCount, "max_timed_units", 2)
    tries = [estimate(8, samples=200, seed=seed) for seed in range(100)]
    covered = sum(abs(found.normalized - published("normalized", 8)) <= 2 * found.normalized_error for found in tries)
    assert covered in EXPECTED_COVERAGE


@pytest.mark.slow
def test_order_10_agrees_with_the_independent_samplers(monkeypatch):
    monkeypatch.setattr(QuartersCount, "max_timed_units", 4)
    found = estimate(10)
    assert abs(found.normalized - 1.51e23) < 2 * np.hypot(found.normalized_error, 0.02e23) < 0.1e23
    assert (found.method, found.timed_samples) == ("quarters", 4)
    assert min(found.core_seconds, found.core_seconds_error, found.worker_bytes, found.storage_bytes) > 0


@pytest.mark.parametrize("samples", [20, 100])
def test_a_small_effective_sample_gives_no_standard_error(samples):
    for seed in range(10):
        found = estimate(7, kind="centrally_symmetric", samples=samples, seed=seed)
        if found.normalized_error is None:
            assert "±" not in str(found).splitlines()[0]
        else:
            assert abs(found.normalized - 2816) < 3 * found.normalized_error


def test_an_estimate_that_searched_everything_is_exact():
    found = estimate(7, kind="centrally_symmetric")
    assert (found.normalized, found.normalized_error) == (2816, 0)


def test_an_estimate_by_another_method():
    assert cli_json("estimate", 6, "--method", "halves", "--samples", 4)["method"] == "halves"


def test_orders_without_seeds_or_without_an_exact_run():
    assert estimate(3, samples=10).normalized == 0
    found = cli_json("estimate", 12, "--samples", 60)
    assert found["normalized"] > found["normalized_error"] > 0
    assert found["core_seconds"] is None
