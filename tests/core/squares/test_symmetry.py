"""The moves, and the classes of fillings under them."""

import pytest

from magicseeds.core.backtrack.sampling import draw_completions
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.squares.fillings import filling_classes
from magicseeds.core.squares.symmetry import images

import naive
from support import published


def drawn_seed(order, random_seed):
    squares, weights = draw_completions(normalized_start(order), 400, random_seed)
    return squares[weights > 0][0]


def test_moves_keep_a_seed_a_seed():
    assert all(naive.is_seed(image.tolist()) for image in images(drawn_seed(7, 0)))


@pytest.mark.parametrize("order", range(1, 11))
def test_published_fillings_and_their_classes(order):
    _, sizes = filling_classes(order)
    assert len(sizes) == published("diagonal_filling_classes", order)
    assert sum(sizes) == published("diagonal_fillings", order)
