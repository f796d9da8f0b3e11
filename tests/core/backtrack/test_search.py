"""Counting and listing by backtracking, against the oracle and the published counts."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from magicseeds.core import to_string
from magicseeds.core.backtrack import search
from magicseeds.core.backtrack.rows import search as kernel
from magicseeds.core.backtrack.sampling import draw_completions
from magicseeds.core.backtrack.search import count_in_steps, list_in_steps, prefix_shards
from magicseeds.core.backtrack.workspace import new_workspace
from magicseeds.core.squares.board import EMPTY, normalized_start, search_sequence
from magicseeds.core.squares.fillings import filling_classes

import naive
from support import long_case, published


def listed(square):
    return [to_string(seed) for seeds in list_in_steps([square]) for seed in seeds]


def drawn_seed(order, random_seed):
    squares, weights = draw_completions(normalized_start(order), 400, random_seed)
    return squares[weights > 0][0]


def weighted_total(prefixes, weights):
    return sum(int(weight) * sum(count_in_steps(prefix)) for prefix, weight in zip(prefixes, weights, strict=True))


@pytest.mark.parametrize("order", range(1, 9))
def test_published_counts(order):
    assert weighted_total(*filling_classes(order)) == published("normalized", order)


@pytest.mark.parametrize(("order", "symmetry"), [*product(range(1, 7), [True, False]), (7, True), long_case(7, False)])
def test_every_depth_gives_the_same_total(order, symmetry):
    starts = filling_classes(order) if symmetry else (normalized_start(order)[None], np.ones(1, int))
    workspace, nowhere = new_workspace(), np.empty(0, np.int8)
    # Deep in order 7 there are millions of prefixes, so it skips some depths.
    deep = [21, 28, 35, 41, 42, 48] if symmetry else [42]
    for depth in [*range(13), *deep] if order == 7 else range(order * order):
        prefixes, weights = prefix_shards(*starts, depth)
        counts = [kernel(workspace, prefix, search.BUDGET, False, nowhere) for prefix in prefixes]
        assert np.dot(counts, weights) == published("normalized", order)


@given(st.integers(4, 12), st.integers(0, 10**6))
def test_partial_squares_agree_with_the_oracle(order, random_seed):
    random = np.random.default_rng(random_seed)
    square = random.permutation(order).astype(np.int8)[drawn_seed(order, random_seed)]
    square.ravel()[random.permutation(order * order)[: random.integers(4 * order + 1)]] = EMPTY
    r, c, value = random.integers(order, size=3).tolist()
    if square[r, c] == EMPTY and naive.fits(square.tolist(), r, c, value):
        square[r, c] = value  # often a dead end
    expected = naive.completions(square)
    assert listed(square) == expected
    assert sum(count_in_steps(square)) == len(expected)


@pytest.mark.parametrize(("order", "cells_kept"), [(8, 26), (9, 40), (10, 58), (11, 80), (12, 102)])
def test_listing_is_sorted_and_as_long_as_the_count(order, cells_kept):
    square = drawn_seed(order, 1)
    for cell in search_sequence(order)[cells_kept:]:
        square[cell] = EMPTY
    seeds = listed(square)
    assert seeds == sorted(set(seeds))
    assert len(seeds) == sum(count_in_steps(square)) > 0


def test_a_search_that_runs_out_of_budget_or_buffer_space_is_split(monkeypatch):
    def every_seed():
        return np.concatenate([seeds.copy() for seeds in list_in_steps([normalized_start(7)])])

    expected = every_seed()
    monkeypatch.setattr(search, "MAX_LISTED", 500)
    assert np.array_equal(every_seed(), expected)
    monkeypatch.setattr(search, "BUDGET", 20_000)
    assert sum(count_in_steps(normalized_start(7))) == len(expected)
