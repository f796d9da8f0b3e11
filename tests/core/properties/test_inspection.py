"""Inspection is exact where fixed-width sums would overflow."""

import numpy as np
import pytest

from magicseeds.core import check_sums
from magicseeds.core.properties.inspection import Inspection, inspect_squares

LO_SHU = [[8, 1, 6], [3, 5, 7], [4, 9, 2]]


def inspected(square):
    [fields] = inspect_squares(square[None], np.zeros((1, *square.shape), bool), np.zeros(1, int)).fields()
    return Inspection(*fields)


def test_sums_that_are_equal_only_after_overflow():
    assert not check_sums(np.outer([1, -1, 1, -1], [2**62] * 4)).semi_magic
    assert check_sums(np.full((3, 3), 2**64 - 1, np.uint64)).target == 3 * (2**64 - 1)
    assert check_sums([[10**5000 * cell for cell in row] for row in LO_SHU]).associative
    wrapping = 2**62 * np.array([[1, 1, -1, -1], [-1, -1, 1, 1], [1, 1, -1, -1], [-1, -1, 1, 1]])  # opposites: ±2^63
    found = inspected(wrapping)
    assert found.magic
    assert f"add up to {-(2**63)}, but the corners to {2**63}" in found.failures["associative"]


@pytest.mark.parametrize(
    ("shift", "dtype"), [(2**63 - 10, np.int64), (-(2**63) - 1, np.int64), (2**63, np.uint64), (118, np.int8)]
)
def test_inspection_is_exact_at_the_limits_of_a_dtype(shift, dtype):
    rows = [[cell + shift for cell in row] for row in LO_SHU]
    found = inspected(np.array(rows, dtype))
    assert (found.magic, found.associative, found.pandiagonal) == (True, True, False)
    assert found.failures["pandiagonal"].endswith(f"not {15 + 3 * shift}")
    assert found.to_json()["rows"] == rows
    assert (3 * found.digits[0] + found.digits[1] + 1).tolist() == LO_SHU
