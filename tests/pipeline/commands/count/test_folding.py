"""`count` and `estimate` by folding."""

import pytest

from magicseeds.pipeline import count, estimate, verify
from magicseeds.pipeline.commands.count.folding import FoldingCount

HORIZONTAL, DOUBLE, CENTRAL = SYMMETRIC = "horizontally_symmetric", "doubly_symmetric", "centrally_symmetric"


@pytest.mark.parametrize("kind", SYMMETRIC)
@pytest.mark.parametrize("order", range(1, 9))
def test_folding_agrees_with_backtracking(order, kind):
    folded, searched = (count(order, kind=kind, method=method) for method in ("folding", "backtrack"))
    assert (folded.method, searched.method) == ("folding", "backtrack")
    assert (folded.normalized, folded.count) == (searched.normalized, searched.count)


@pytest.mark.parametrize("order", [13, 14, 15])
def test_the_orders_between_12_and_16_have_no_doubly_symmetric_seed(order):
    assert count(order, kind=DOUBLE).normalized == 0


def test_auto_chooses_folding_unless_it_resumes_a_backtracking_run(tmp_path):
    assert count(8, kind=CENTRAL).method == "folding"
    assert count(8, kind=CENTRAL, symmetry=False, part="0/100").method == "backtrack"
    count(8, kind=CENTRAL, method="backtrack", out=tmp_path, part="0/2")
    resumed = count(8, kind=CENTRAL, out=tmp_path)
    assert (resumed.method, resumed.normalized) == ("backtrack", 135168)


def test_recomputing_finds_a_wrong_slice(tmp_path, monkeypatch):
    def spoiled(job, unit):
        return [found + (unit == 3) for found in (yield from right(job, unit))]

    right = FoldingCount.count_unit
    monkeypatch.setattr(FoldingCount, "count_unit", spoiled)
    count(9, kind=CENTRAL, out=tmp_path)
    assert verify(tmp_path).ok
    assert "a symmetric image counts" in verify(tmp_path, recompute=1).problems[0]


def test_an_estimate_from_every_unit_is_exact():
    found = estimate(9, kind=CENTRAL)
    assert (found.method, found.normalized, found.normalized_error) == ("folding", 327254016, 0)


@pytest.mark.slow
def test_an_estimate_from_some_units():
    found = estimate(12, kind=HORIZONTAL, samples=60)
    assert abs(found.normalized - 3554720161586962791137280) < 3 * found.normalized_error < found.normalized
