"""The moves that turn a seed into another of its main class: M-transformations, rotations and reflections.

The four **views** of a square are itself, its mirror image and their transposes. A move takes one view, and applies one
permutation to both its rows and its columns, in a way that keeps both diagonals. The result is an **image**. There are
4 · 2^m · m! moves, with m = n // 2.
"""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from random import Random

import numpy as np

from .board import EMPTY

PLAIN, MIRRORED, TRANSPOSED = 0, 1, 2  # the bits of a view
EVERY_VIEW = (PLAIN, MIRRORED, TRANSPOSED, MIRRORED | TRANSPOSED)


def with_opposites(order: int, upper: list[int]) -> list[int]:
    """Extends the images of the upper half of the lines to a permutation that commutes with reversal."""
    return upper + [order // 2] * (order % 2) + [order - 1 - line for line in reversed(upper)]


def line_permutations(order: int) -> Iterator[list[int]]:
    """Yields the permutations that commute with reversal. Applied to both rows and columns, they keep the diagonals."""
    half = order // 2
    for pairs, flips in product(permutations(range(half)), product((False, True), repeat=half)):
        yield with_opposites(order, [order - 1 - i if flip else i for i, flip in zip(pairs, flips, strict=True)])


@cache
def line_moves(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the `line_permutations` as rows, and their inverses, which rename the symbols of a normalized view."""
    lines = np.array(list(line_permutations(order)), np.uint8)
    return lines, lines.argsort(axis=1).astype(np.int8)


@cache
def moves(order: int, views: tuple[int, ...] = EVERY_VIEW) -> np.ndarray:
    """Returns the source of each flat cell of each image, of shape (moves, n²). Move 0 is the identity."""
    lines, _ = line_moves(order)
    plain = lines[:, :, None] * np.uint8(order) + lines[:, None, :]
    every = [plain, plain[:, :, ::-1], plain.transpose(0, 2, 1), plain[:, :, ::-1].transpose(0, 2, 1)]
    return np.concatenate([every[view] for view in views]).reshape(-1, order * order)


def renamed(squares: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Replaces each symbol of each square by its entry in that square's row of `names`. EMPTY takes the last entry."""
    count, size = names.shape
    if squares.min(initial=0) == EMPTY:
        squares = np.where(squares == EMPTY, size - 1, squares)
    return names.take(np.arange(0, count * size, size)[:, None, None] + squares)  # faster than two indices


def normalize(squares: np.ndarray) -> np.ndarray:
    """Renames the symbols of each square so that its main diagonal ascends. Empty cells stay empty."""
    count, order, _ = squares.shape
    names = np.full((count, order + 1), EMPTY, np.int8)
    names[np.arange(count)[:, None], squares.diagonal(axis1=1, axis2=2)] = np.arange(order)
    return renamed(squares, names)


def images(square: np.ndarray) -> np.ndarray:
    """Returns the normalized image of a square under each move. Both its diagonals must be full."""
    return normalize(square.ravel()[moves(len(square))].reshape(-1, *square.shape))


def normalize_first_row(squares: np.ndarray) -> np.ndarray:
    """Renames the symbols of each square so that its first row ascends, which is the OEIS's convention."""
    return renamed(squares, squares[:, 0].argsort(axis=1).astype(np.int8))


def sorted_squares(squares: np.ndarray) -> np.ndarray:
    """Returns the squares sorted lexicographically by their cells, row by row."""
    count, order, _ = squares.shape
    keys = np.ascontiguousarray(squares).reshape(count, order * order).view(f"V{order * order}")
    return np.asarray(squares[keys.ravel().argsort()])


def random_image(square: np.ndarray, rng: Random) -> np.ndarray:
    """Returns a partial square after a random move and renaming, which keep the number of its completions."""
    order = len(square)
    names = np.array([*rng.sample(range(order), order), EMPTY], np.int8)
    return names[square.ravel()[moves(order)[rng.randrange(len(moves(order)))]]].reshape(order, order)
