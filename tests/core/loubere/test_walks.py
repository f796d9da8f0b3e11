"""Walking, predicting and classifying Loubère walks, against the oracle."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from magicseeds.core import Walk, check_sums, predict, walk_square
from magicseeds.core.loubere.classify import CLASSES, FAILURES, classify
from magicseeds.core.loubere.explain import explain
from magicseeds.core.squares.sums import DIRECTIONS, magic_constant

import naive


@given(st.integers(1, 21), st.lists(st.integers(-50, 50), min_size=6, max_size=6))
def test_one_walk_agrees_with_the_oracle_and_the_rules(order, vectors):
    walk, rows = Walk(order, *vectors), naive.walk(order, *vectors)
    assert walk_square(walk).tolist() == rows
    assert predict(walk).filled == np.count_nonzero(rows)
    assert predict(walk).magic == all(sum(line) == magic_constant(order) for line in naive.lines(rows))


@pytest.mark.parametrize("order", [3, 4, 5, 9, 15])
def test_the_kernel_agrees_with_the_sums_of_the_oracles_squares(order):
    vectors = np.random.default_rng(order).integers(order, size=(1500, 6))
    found = classify(Walk(order, *vectors.T))
    for i, walk in enumerate(vectors.tolist()):
        square = np.array(naive.walk(order, *walk))
        sums = check_sums(square, magic_constant(order))
        assert [found[name][i] for name in CLASSES] == [square.all(), *(getattr(sums, name) for name in CLASSES[1:])]
        assert [found[name][i] for name in FAILURES] == [
            direction in {line.kind for line in sums.failing} for direction in DIRECTIONS
        ]


def test_identifiers_are_equal_just_for_turned_and_mirrored_squares():
    pairs = set()
    for order in (1, 2, 3, 4):
        vectors = np.indices((order,) * 6).reshape(6, -1)
        shapes = (naive.least_turn_or_mirror(naive.walk(order, *walk)) for walk in vectors.T.tolist())
        pairs |= set(zip(classify(Walk(order, *vectors))["square_id"].tolist(), shapes, strict=True))
    assert len(pairs) == len({number for number, _ in pairs}) == len({shape for _, shape in pairs})


def test_the_suggested_start_is_magic():
    walks = [Walk(9, *vectors) for vectors in np.random.default_rng(0).integers(9, size=(500, 6)).tolist()]
    repairs = [(walk, start) for walk in walks if (start := explain(walk).magic_start)]
    assert len(repairs) > 20
    for walk, start in repairs:
        repaired = explain(Walk(9, *start, *walk[3:]))
        assert (repaired.verdict, repaired.rows[4, 4]) == ("magic", 41)
