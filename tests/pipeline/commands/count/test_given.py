"""`count` and `estimate` with a given square, and the routes that a long count names."""

from math import factorial

import numpy as np
import pytest

from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.notation import to_string
from magicseeds.pipeline import InputError, count, estimate, verify
from magicseeds.pipeline.commands.count import completions
from magicseeds.pipeline.commands.count.methods import count_job
from magicseeds.pipeline.commands.count.routes import faster_routes

from support import published, random_seeds


def given(order, keep, seed=0):
    """Returns the cells of a random seed for which `keep(row, column)` holds."""
    return np.where(keep(*np.indices((order, order))), random_seeds(order, 1, seed)[0], -1)


LINES = {
    "row": lambda r, c: r == 0,
    "column": lambda r, c: c == 2,
    "diagonal": lambda r, c: r == c,
    "three cells": lambda r, c: (r == 1) & (c < 3),
    "nothing": lambda r, c: r < 0,
}


def diagonals(r, c):
    return (r == c) | (r + c == len(r) - 1)


@pytest.mark.parametrize("keep", LINES.values(), ids=LINES)
@pytest.mark.parametrize(("order", "kind"), [(5, None), (5, "pandiagonal"), (4, "doubly_symmetric")])
def test_cells_that_only_name_symbols_have_the_count_of_a_search(order, kind, keep):
    square = given(order, keep)
    found, searched = (count(given=square, kind=kind, symmetry=symmetry) for symmetry in (True, False))
    assert (found.count, found.normalized) == (searched.count, None)
    assert found.count == count(order, kind=kind).normalized * factorial(order - np.count_nonzero(square >= 0)) > 0


def test_a_first_row_takes_the_plan_of_the_whole_order(tmp_path):
    for order in (8, 9, 10):
        job = count_job(SearchSpace(order, to_string(given(order, LINES["row"]))))
        assert job.plan() == count_job(SearchSpace(order)).plan()
    assert count(given=given(8, LINES["three cells"]), out=tmp_path).count == published("normalized", 8) * factorial(5)
    assert verify(tmp_path, recompute=0.1).ok
    with pytest.raises(InputError, match="must be a count of"):
        count(classes=True, source=tmp_path)


def test_an_estimate_of_a_kind_counts_the_renamings():
    found = estimate(given=given(7, LINES["three cells"]), kind="centrally_symmetric")
    assert (found.count, found.exact) == (published("centrally_symmetric", 7) * factorial(4), True)


@pytest.mark.parametrize("keep", [LINES["row"], lambda r, c: (r == 0) | (r + c == 3)], ids=["names", "search"])
def test_a_run_that_searches_the_completions_resumes_as_it_began(tmp_path, keep):
    square = given(7, keep)
    count(given=square, symmetry=False, out=tmp_path, part="0/2")
    assert count(given=square, out=tmp_path).count == count(given=square).count


def test_a_count_by_halves_resumes_and_verifies(monkeypatch, tmp_path):
    monkeypatch.setattr(completions, "MIN_SEEDS_PER_SHARE", 10_000)
    square = given(7, lambda r, c: (r == 0) | (r + c == 1))
    count(given=square, method="halves", out=tmp_path, part="0/2")
    found = count(given=square, out=tmp_path)
    assert (found.method, found.count) == ("halves", count(given=square).count)
    assert found.to_arrow().num_rows > 1
    assert verify(tmp_path, recompute=1).ok


@pytest.mark.slow
def test_many_completions_are_counted_by_halves():
    guess = estimate(given=given(9, lambda r, c: r < 2), samples=300)
    assert count_job(SearchSpace(9, to_string(given(9, diagonals)))).method == "halves"
    assert guess.method == "halves"


def test_halves_and_backtracking_agree_and_few_completions_take_backtracking():
    square = given(8, diagonals)
    by_halves, searched = count(given=square, method="halves"), count(given=square)
    assert (by_halves.method, searched.method, by_halves.count) == ("halves", "backtrack", searched.count)


@pytest.mark.long
def test_the_squares_with_one_more_cell_add_up_to_the_published_count():
    square, total = np.full((8, 8), -1), 0
    square[0] = range(8)
    for symbol in range(1, 8):
        square[1, 0] = symbol
        total += count(given=square).count
    assert total == published("normalized", 8)


@pytest.mark.long
def test_halves_and_backtracking_agree_on_billions_of_completions():
    square = given(9, lambda r, c: diagonals(r, c) | ((r == 2) & (c < 4)), seed=1)
    by_halves, searched = count(given=square), count(given=square, symmetry=False)
    assert (by_halves.method, by_halves.count) == ("halves", searched.count)
    assert searched.count > 10**9


def test_halves_refuses_a_given_square_past_order_9():
    with pytest.raises(InputError, match="up to 9"):
        count(given=given(10, diagonals), method="halves")


def routes(order, keep=None, kind=None, method="auto"):
    square = keep and to_string(given(order, keep))
    return " ".join(faster_routes(count_job(SearchSpace(order, square), kind, method)))


def test_a_long_count_names_the_faster_routes():
    assert "by halves" in routes(9, diagonals, method="backtrack")
    assert "by quarters" in routes(10, method="halves")
    assert "A274171" in routes(10, LINES["row"])
    assert "default search" not in routes(10)
    assert routes(10, lambda r, c: r < 2) == ""


@pytest.mark.parametrize("seed", range(3))
def test_a_filling_of_order_10_is_sent_to_its_row_of_the_table(seed, pytestconfig):
    square = given(10, diagonals, seed)
    notice = count_job(SearchSpace(10, to_string(square))).with_routes("Long.")
    filling = notice.split("the row ")[1].split()[0]
    assert f"| {filling} |" in (pytestconfig.rootpath / "docs" / "order10.md").read_text()
