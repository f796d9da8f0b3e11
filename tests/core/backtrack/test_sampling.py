"""Weighted random draws of seeds."""

import pytest

from magicseeds.core.backtrack.sampling import draw_completions
from magicseeds.core.squares.board import normalized_start

import naive
from support import published


@pytest.mark.parametrize("order", [6, 7, 8, 9])
def test_the_mean_weight_of_draws_is_the_count(order):
    squares, weights = draw_completions(normalized_start(order), 40_000, random_seed=1)
    assert abs(weights.mean() - published("normalized", order)) < 4 * weights.std() / 200 < 0.2 * weights.mean()
    assert all(naive.is_seed(square.tolist()) for square in squares[weights > 0][:50])
