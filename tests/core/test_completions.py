"""Counting the completions of a partial square by halves."""

import csv
from math import factorial
from pathlib import Path
from random import Random

import numpy as np
import pytest

from magicseeds.core.backtrack.sampling import rough_count
from magicseeds.core.backtrack.search import count_in_steps
from magicseeds.core.completions import prefixes
from magicseeds.core.completions.counter import CompletionCounter
from magicseeds.core.completions.lists import CELLS, KEY_SHIFT, MAX_EMPTY_CELLS, list_options, pairs_of
from magicseeds.core.completions.prefixes import only_names_symbols, weighted_prefixes
from magicseeds.core.squares.bit_sets import SCAN
from magicseeds.core.squares.board import EMPTY, empty_square, normalized_start
from magicseeds.core.steps import finish

import naive
from support import published, random_seeds


def partial(order, filled, seed):
    square = random_seeds(order, 1, seed)[0].astype(np.int8)
    square.ravel()[np.random.default_rng(seed).permutation(order * order)[filled:]] = EMPTY
    return square


def by_halves(square, rng=None):
    counter = CompletionCounter(square, rng)
    return finish(counter.count(counter.colourings.tolist()))


@pytest.mark.parametrize(("order", "filled"), [(1, 0), (1, 1), (4, 0), (4, 3), (4, 16), (5, 2), (7, 14), (8, 24)])
def test_it_agrees_with_the_naive_search(order, filled):
    square = partial(order, filled, seed=filled)
    assert by_halves(square) == len(list(naive.completions(square.tolist()))) > 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("order", "filled"), [(7, 5), (8, 14), (9, 24)])
def test_it_agrees_with_backtracking_however_the_symbols_are_paired(order, filled, seed):
    square = partial(order, filled, seed)
    assert by_halves(square) == by_halves(square, Random(seed)) == sum(count_in_steps(square))


@pytest.mark.parametrize("order", range(1, 8))
def test_it_gives_the_published_counts(order):
    assert by_halves(normalized_start(order)) == published("normalized", order)


@pytest.mark.parametrize("row", range(0, 20, 4))
def test_a_filling_of_order_8_has_the_count_that_the_baseline_found(row):
    with (Path(__file__).parents[1] / "data" / "order8_fillings.csv").open() as file:
        known = list(csv.DictReader(file))[row]
    square = normalized_start(8)
    square[range(8), range(7, -1, -1)] = list(map(int, known["filling"]))
    assert by_halves(square) == int(known["count"])


def test_a_symbol_with_no_option_leaves_no_completion():
    square = empty_square(5)
    square[0, :4], square[1, 4] = range(4), 4
    assert by_halves(square) == 0


def test_the_ways_of_a_pair_add_up_to_the_disjoint_options():
    lists, _ = list_options(partial(8, 10, seed=1))
    first, second = lists[-2:]
    ways = 1 << (pairs_of(first, second).unions[:-SCAN] >> KEY_SHIFT)
    assert ways.max() > 1
    assert ways.sum() == np.count_nonzero(first[:, None] & second == 0)


def test_an_overflow_is_an_error():
    counter = CompletionCounter(normalized_start(7))
    for pairs in counter._pairs:
        pairs.unions[:] = pairs.unions & CELLS | 9 << KEY_SHIFT
    with pytest.raises(OverflowError):
        finish(counter.count(counter.colourings.tolist()))


@pytest.mark.parametrize(("order", "filled"), [(4, 0), (5, 2), (6, 0), (7, 5)])
def test_prefixes_that_differ_by_a_renaming_are_counted_once(monkeypatch, order, filled):
    monkeypatch.setattr(prefixes, "_MAX_UNNAMED_SEEDS", -1)
    square = partial(order, filled, seed=2) if filled else empty_square(order)
    found, weights = weighted_prefixes(square, rough_count(square, 4096))
    expected = sum(count_in_steps(square)) if filled else published("normalized", order) * factorial(order)
    assert weights.min() > 1
    assert weights @ [sum(count_in_steps(prefix)) for prefix in found] == expected


def test_the_prefixes_of_order_9_fit_a_word():
    square = partial(9, 14, seed=3)
    found, weights = weighted_prefixes(square, rough_count(square, 4096))
    assert set(np.count_nonzero(found == EMPTY, axis=(1, 2))) == {MAX_EMPTY_CELLS}
    assert len(found) == len(weights) > 1


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([], True),
        ([(2, column) for column in range(5)], True),
        ([(0, 4), (4, 0), (2, 2)], True),
        ([(0, 0), (0, 3), (3, 3)], True),
        ([(0, 1), (1, 2)], False),
        ([(0, 0), (0, 1), (1, 0)], False),
    ],
)
def test_cells_only_name_symbols_if_every_two_share_a_line(cells, expected):
    square = empty_square(5)
    for symbol, cell in enumerate(cells):
        square[cell] = symbol
    assert only_names_symbols(square) == expected
