"""Sample squares of order 4, and helpers that compare collections of squares."""

import numpy as np

from magicseeds.core import to_string

import naive

PAIR = ["0231310213202013", "0312213030211203"]  # two orthogonal seeds
SEED = PAIR[0]
SEED_ROWS = [[0, 2, 3, 1], [3, 1, 0, 2], [1, 3, 2, 0], [2, 0, 1, 3]]


def is_magic(square):
    return naive.is_magic(square.tolist())


def as_set(squares):
    """Returns the squares as a set of bytes, and asserts that none is repeated."""
    found = {square.astype(np.int16).tobytes() for square in squares}
    assert len(found) == len(squares)
    return found


def sorted_strings(squares):
    return sorted(map(to_string, squares))
