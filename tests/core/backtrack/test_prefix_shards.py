"""The limit on the number of shards that a chosen depth makes."""

import tracemalloc

import numpy as np
import pytest

from magicseeds.core import InputError
from magicseeds.core.backtrack import search as shards
from magicseeds.core.backtrack.search import prefix_shards
from magicseeds.core.squares.board import branch, empty_square, normalized_start, open_cells
from magicseeds.core.squares.fillings import filling_classes

from support import slow_case


def alone(square):
    return square[None], np.ones(1, np.int64)


@pytest.mark.parametrize("depth", [30, 60, 10**30])
@pytest.mark.parametrize("order", [8, 9, 10, 12])
def test_a_depth_with_too_many_shards_is_refused_before_any_is_built(order, depth):
    prefix_shards(*alone(normalized_start(5)), 20)  # compiles
    starts = filling_classes(order) if order <= 10 else alone(empty_square(order))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"`depth` {depth} makes over 5,000,000 shards"):
            prefix_shards(*starts, depth)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("starts", [alone(normalized_start(6)), alone(empty_square(5)), slow_case(filling_classes(7))])
def test_a_depth_is_refused_just_when_it_or_a_smaller_one_passes_the_limit(monkeypatch, starts):
    prefixes, widest = starts[0], 0
    for depth, cell in enumerate(open_cells(prefixes[0]), 1):
        prefixes, _ = branch(prefixes, cell)
        widest = max(widest, len(prefixes))
        monkeypatch.setattr(shards, "MAX_SHARDS_AT_DEPTH", widest)
        assert np.array_equal(prefix_shards(*starts, depth)[0], prefixes)
        monkeypatch.setattr(shards, "MAX_SHARDS_AT_DEPTH", widest - 1)
        with pytest.raises(InputError):
            prefix_shards(*starts, depth)
