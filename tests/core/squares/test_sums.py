"""Sums of lines are exact for integers of any size."""

from statistics import multimode

import numpy as np
from hypothesis import given, strategies as st

from magicseeds.core import check_sums
from magicseeds.core.squares.sums import modes

import naive


@given(st.lists(st.sampled_from([0, 1, 2**62, -(2**62), 2**63, -(2**63), 2**64, 10**30]), min_size=16, max_size=16))
def test_line_sums_are_exact(cells):
    rows = [cells[k : k + 4] for k in range(0, 16, 4)]
    assert sorted(line.total for line in check_sums(rows, 7).failing) == sorted(map(sum, naive.lines(rows)))


@given(st.lists(st.integers(-2, 2), min_size=1, max_size=12))
def test_the_commonest_total_is_the_least_of_the_most_frequent(totals):
    assert modes(np.array([totals])).tolist() == [min(multimode(totals))]
