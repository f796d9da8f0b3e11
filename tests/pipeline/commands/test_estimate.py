"""`estimate`."""

from math import factorial

import numpy as np
import pytest

from magicseeds.core.backtrack.sampling import draw_completions
from magicseeds.core.squares.board import EMPTY, normalized_start
from magicseeds.pipeline import count, estimate
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.commands.count.quarters import QuartersCount

import naive
from support import cli_here, cli_json, published, refusal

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
    assert (found.normalized, found.normalized_error, found.exact) == (2816, 0, True)
    assert "exactly 2,816 normalized seeds" in str(found)


def test_an_estimate_by_another_method():
    assert cli_json("estimate", 6, "--method", "halves", "--samples", 4)["method"] == "halves"


def test_orders_without_seeds_or_without_an_exact_run():
    assert estimate(3, samples=10).normalized == 0
    found = cli_json("estimate", 12, "--samples", 60)
    assert found["normalized"] > found["normalized_error"] > 0
    assert found["core_seconds"] is None


def some_seed(order):
    squares, weights = draw_completions(normalized_start(order), 64, random_seed=0)
    return squares[weights.argmax()]


def without_last_rows(order, rows):
    square = some_seed(order)
    square[-rows:] = EMPTY
    return square


def thinned(order, share):
    """Returns a seed that has about this share of its cells left."""
    return np.where(np.random.default_rng(order).random((order, order)) < share, some_seed(order), EMPTY)


@pytest.fixture
def only_draws(monkeypatch):
    """Turns off the exact search and the timing of units."""
    monkeypatch.setattr("magicseeds.pipeline.commands.estimate.command.count_if_quick", lambda square: None)
    monkeypatch.setattr("magicseeds.pipeline.commands.estimate.command._costs", lambda *arguments: [])


def test_the_highest_order():
    found = estimate(16, samples=16)
    assert 0 < found.normalized_error < found.normalized / 3
    assert found.count == pytest.approx(found.normalized * factorial(16))
    assert "from 1 to 16, not 17" in refusal("estimate", 17)
    assert "orders 1 to 16" in refusal("estimate", "--given", "-", input="0" + "." * 288)
    assert "from 1 to 12, not 13" in refusal("estimate", 13, "--kind", "self_orthogonal")
    assert "estimate 16 gives" in refusal("count", 16)
    assert "estimate" not in refusal("count", 17)


def test_the_default_sample_is_smaller_where_draws_are_slow(monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.commands.estimate.command.draw_completions", lambda *_: (None, np.ones(1)))
    assert [estimate(order).samples for order in (11, 14, 15, 16)] == [1000, 1000, 500, 250]


@pytest.mark.parametrize("square", [thinned(7, 0.15), without_last_rows(8, 5), without_last_rows(10, 4)], ids=len)
def test_estimates_of_completions_have_95_percent_coverage(only_draws, square):
    exact = count(given=square).count
    tries = [estimate(given=square, samples=300, seed=seed) for seed in range(100)]
    assert sum(abs(found.count - exact) <= 2 * found.count_error for found in tries) in EXPECTED_COVERAGE


@pytest.mark.parametrize("order", [13, 14, 15, 16])
def test_draws_at_high_orders_agree_with_an_exact_search(request, order):
    square = without_last_rows(order, 4)
    exact = estimate(given=square)
    request.getfixturevalue("only_draws")
    found = estimate(given=square, samples=1000)
    assert (exact.exact, found.exact, found.method) == (True, False, None)
    assert abs(found.count - exact.count) < 3 * found.count_error < 0.3 * exact.count


@pytest.mark.parametrize(
    "square", [thinned(6, 0.2), thinned(7, 0.4), *map(without_last_rows, (13, 16), (2, 2))], ids=len
)
def test_a_well_filled_square_is_counted_exactly(square):
    found = estimate(given=square)
    assert (found.count, found.count_error, found.exact) == (len(naive.completions(square)), 0, True)


@pytest.mark.parametrize("order", [1, 8, 16])
def test_a_full_square_has_one_completion(order):
    assert f"order {order} has exactly 1 completion," in str(estimate(given=some_seed(order)))


def test_squares_without_completions():
    assert "contradicts itself" in refusal("estimate", "--given", "-", input="00" + "." * 254)
    blocked = "0123456789abcde." + "." * 31 + "f" + "." * 208
    for given in ("0" + "." * 8, "01.." + "..3." + "." * 8, blocked):
        assert "has no completions" in cli_here("estimate", "--given", "-", input=given).stdout


def test_too_few_finished_draws_give_no_error_and_no_cost():
    found = estimate(given=thinned(12, 0.25), samples=10)
    assert (found.count_error, found.exact, found.method) == (None, False, None)
    assert "±" not in str(found)


def test_the_keys_of_completions_are_those_of_count(tmp_path):
    (path := tmp_path / "given.txt").write_text("1 x x x x x x\n" + "x x x x x x x\n" * 6)
    flags = ("--given", path, "--empty", "x", "--input-base", 1)
    found, exact = cli_json("estimate", *flags, "--samples", 100), published("normalized", 7) * factorial(6)
    assert abs(found["count"] - exact) < 3 * found["count_error"] < exact / 3
    assert (found["order"], found["normalized"], found["method"]) == (7, None, "backtrack")
    assert found["core_seconds"] > 0


def test_completions_of_a_kind():
    arguments = {"given": "0" + "." * 48, "kind": "pandiagonal"}
    found = estimate(**arguments)
    assert found.count == count(**arguments).count > 0
    assert "completions of the kind pandiagonal" in str(found)
