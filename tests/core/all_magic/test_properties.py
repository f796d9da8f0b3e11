"""The properties of magic squares, as columns and in `inspect`, against naive definitions."""

import numpy as np
import pytest

from magicseeds import enumerate_seeds, inspect, magic
from magicseeds.core.all_magic.properties import MAGIC_PROPERTIES, properties_of

import naive

# G. Pfeffermann's square of 1890, the first that was known to be bimagic.
BIMAGIC = [
    [56, 34, 8, 57, 18, 47, 9, 31],
    [33, 20, 54, 48, 7, 29, 59, 10],
    [26, 43, 13, 23, 64, 38, 4, 49],
    [19, 5, 35, 30, 53, 12, 46, 60],
    [15, 25, 63, 2, 41, 24, 50, 40],
    [6, 55, 17, 11, 36, 58, 32, 45],
    [61, 16, 42, 52, 27, 1, 39, 22],
    [44, 62, 28, 37, 14, 51, 21, 3],
]
SOURCES = {
    "order 4": (lambda: enumerate_seeds(4, magic=True).to_numpy(), [48, 48, 48, 0, 144]),
    "order 1": (lambda: [[[1]]], [1, 1, 0, 1, 1]),
    "bimagic": (lambda: [BIMAGIC], [0, 0, 0, 1, 0]),
    "most-perfect": (lambda: magic(12, sample=9, where="most_perfect").to_numpy(), [9, 0, 9, 0, 0]),
    "only pandiagonal": (lambda: magic(12, sample=9, where="pandiagonal,associative").to_numpy(), [9, 9, 0, 0, 0]),
    "from seeds": (lambda: magic(7, sample=9, where="pandiagonal,associative").to_numpy(), [9, 9, 0, 0, 9]),
    "random": (lambda: enumerate_seeds(6, magic=True, sample=9).to_numpy(), [0, 0, 0, 0, 0]),
}


@pytest.mark.parametrize("name", SOURCES)
def test_each_property(name):
    make, totals = SOURCES[name]
    squares = np.array(make(), np.int16)
    expected = {key: list(map(getattr(naive, f"is_{key}"), squares.tolist())) for key in MAGIC_PROPERTIES}
    assert list(map(sum, expected.values())) == totals
    for lowest in (0, 1):
        found = properties_of(squares - 1 + lowest, MAGIC_PROPERTIES)
        assert {key: values.tolist() for key, values in found.items()} == expected
    for shift in (0, -7, 10**18):
        inspected = inspect(squares.astype(np.int64) + shift)
        assert {key: [getattr(each, key) for each in inspected] for key in MAGIC_PROPERTIES} == expected
        assert all((key in each.failures) != getattr(each, key) for each in inspected for key in MAGIC_PROPERTIES)


def test_inspect_gives_the_reasons_only_for_a_magic_square_of_different_numbers():
    with_gaps, seed = inspect([[[16, 2, 12], [6, 10, 14], [8, 18, 4]], magic(5).seeds[0]])
    assert with_gaps.failures["from_seeds"] == "its numbers have gaps"
    assert with_gaps.failures["bimagic"] == "squared, row 1 adds up to 332, but row 0 to 404"
    assert "most-perfect   no: its order is odd" in str(with_gaps)
    assert (seed.magic, seed.bimagic, "bimagic" in seed.failures, "bimagic" in str(seed)) == (True, False, False, False)
