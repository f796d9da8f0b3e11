"""The moves that turn a seed into another of its main class.

A move takes one of four **views** of a square, and permutes its rows and columns alike in a way that keeps both
diagonals. There are 4 · 2^m · m! of them, m = n // 2.
"""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from random import Random

import numpy as np

from .board import EMPTY

PLAIN, MIRRORED, TRANSPOSED = 0, 1, 2  # the bits of a view
EVERY_VIEW = (PLAIN, MIRRORED, TRANSPOSED, MIRRORED | TRANSPOSED)


def line_permutations(order: int) -> Iterator[list[int]]:
    """Yields the permutations that commute with reversal. Applied to rows and columns alike, they keep both
    diagonals.
    """
    half = order // 2
    middle = [half] if order % 2 else []
    for pairs, flips in product(permutations(range(half)), product((False, True), repeat=half)):
        top = [order - 1 - i if flip else i for i, flip in zip(pairs, flips, strict=True)]
        yield top + middle + [order - 1 - i for i in reversed(top)]


@cache
def line_moves(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns those permutations as rows, and their inverses, which rename the symbols of a normalized view."""
    lines = np.array(list(line_permutations(order)), np.uint8)
    return lines, lines.argsort(axis=1).astype(np.int8)


@cache
def moves(order: int, views: tuple[int, ...] = EVERY_VIEW) -> np.ndarray:
    """Returns a row for each move, with the flat cell that each cell of the image comes from. Row 0 is the identity."""
    lines, _ = line_moves(order)
    plain = lines[:, :, None] * np.uint8(order) + lines[:, None, :]
    every = [plain, plain[:, :, ::-1], plain.transpose(0, 2, 1), plain[:, :, ::-1].transpose(0, 2, 1)]
    return np.concatenate([every[view] for view in views]).reshape(-1, order * order)


def normalize(squares: np.ndarray) -> np.ndarray:
    """Renames the symbols of each square so that its main diagonal ascends. Empty cells stay empty."""
    count, order, _ = squares.shape
    names = np.full((count, order + 1), EMPTY, np.int8)
    names[np.arange(count)[:, None], squares.diagonal(axis1=1, axis2=2)] = np.arange(order)
    return names[np.arange(count)[:, None, None], squares]


def images(square: np.ndarray) -> np.ndarray:
    """Returns the normalized image of a square under each move. Both its diagonals must be full."""
    return normalize(square.ravel()[moves(len(square))].reshape(-1, *square.shape))


def normalize_first_row(squares: np.ndarray) -> np.ndarray:
    """Renames the symbols of each square so that its first row ascends, as the OEIS has it."""
    names = squares[:, 0].argsort(axis=1).astype(np.int8)
    return names[np.arange(len(squares))[:, None, None], squares]


def in_sequence(squares: np.ndarray) -> np.ndarray:
    """Sorts squares by their cells, row by row."""
    count, order, _ = squares.shape
    texts = np.ascontiguousarray(squares).reshape(count, order * order).view(f"V{order * order}")
    return np.asarray(squares[texts.ravel().argsort()])


def random_image(square: np.ndarray, chance: Random) -> np.ndarray:
    """Returns a partial square after a random move and renaming, which keep the number of its completions."""
    order = len(square)
    names = np.array([*chance.sample(range(order), order), EMPTY], np.int8)
    return names[square.ravel()[moves(order)[chance.randrange(len(moves(order)))]]].reshape(order, order)
