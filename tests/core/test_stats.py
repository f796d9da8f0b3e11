"""Estimates with their standard errors, and random permutations."""

from statistics import stdev

import numpy as np
import pytest
from hypothesis import given, strategies as st

from magicseeds.core.stats import from_sample, from_sums, shuffled


@given(st.floats(1e-9, 1e30), st.integers(1, 2000))
def test_equal_samples_have_no_error(value, size):
    values = [value] * size
    assert from_sample(values, 7) == (pytest.approx(7 * value), 0)
    assert from_sums(size, sum(values), sum(value * value for value in values), 7).error == 0


def test_a_small_spread_among_large_values_is_kept():
    values = [10**15 + k for k in (0, 1, 5, 2)]
    expected = pytest.approx(stdev(values) / 2)
    assert from_sample(list(map(float, values)), 1).error == expected
    assert from_sums(4, sum(values), sum(value * value for value in values)).error == expected


@given(st.integers(0, 3000))
def test_shuffled_is_a_permutation(size):
    assert sorted(shuffled(np.arange(size), size)) == list(range(size))
