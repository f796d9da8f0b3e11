"""Fillings (X-fillings), the normalized partial squares with only both diagonals full, and their classes."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from .board import EMPTY, branch, normalized_start, open_cells
from .symmetry import EVERY_VIEW, line_moves

Test = Callable[[np.ndarray], np.ndarray]  # returns a mask of the partial squares to keep


def anti_diagonals(squares: np.ndarray) -> np.ndarray:
    """Returns each square's anti-diagonal, from the top row down."""
    return np.asarray(squares[..., ::-1].diagonal(axis1=-2, axis2=-1))


def fillings(order: int, *tests: Test) -> np.ndarray:
    """Returns the fillings that pass the tests after every cell, in the search sequence."""
    squares = normalized_start(order)[None]
    for cell in (cell for cell in open_cells(squares[0]) if sum(cell) == order - 1):
        squares, _ = branch(squares, cell)
        for test in tests:
            squares = squares[test(squares)]
    return squares


def _may_be_least(squares: np.ndarray) -> np.ndarray:
    """Returns a mask of the partial fillings that could still be the least of their class.

    Symbols s and n − 1 − s form a pair, and so do those rows. The pairs that a filling has not used yet are
    interchangeable, so whenever the least filling of a class uses a new pair, it uses the first of them.
    """
    order, symbols = squares.shape[1], anti_diagonals(squares)
    pairs = np.where(symbols == EMPTY, 0, np.minimum(symbols, order - 1 - symbols))
    earlier = np.pad(np.maximum.accumulate(pairs, axis=1), ((0, 0), (1, 0)))[:, :-1]
    touched = np.maximum(earlier, np.arange(order, dtype=np.int8))
    return np.asarray(((pairs <= touched) | (symbols == touched + 1)).all(axis=1))


def anti_diagonal_images(anti: np.ndarray, views: tuple[int, ...] = EVERY_VIEW) -> np.ndarray:
    """Returns a filling's anti-diagonal after each move with one of these views, ordered as in `symmetry.moves`."""
    lines, names = line_moves(len(anti))
    mirrored = anti.argsort()  # the mirror exchanges the diagonals, and the transpose reverses the anti-diagonal
    seen = np.array([anti, mirrored, anti[::-1], mirrored[::-1]], np.int8)[list(views)]
    return np.take_along_axis(names[None], seen[:, lines], axis=2).reshape(-1, len(anti))


def stabilizer_mask(anti: np.ndarray, views: tuple[int, ...] = EVERY_VIEW) -> np.ndarray:
    """Returns a mask of the `symmetry.moves` that fix the filling with this anti-diagonal."""
    return np.asarray((anti_diagonal_images(anti, views) == anti).all(axis=1))


def filling_keys(antis: np.ndarray) -> np.ndarray:
    """Encodes each anti-diagonal as one integer. The integers ascend in the search sequence."""
    order = antis.shape[-1]
    return np.asarray(antis @ order ** np.arange(order)[::-1])


def each_filling_class(
    order: int, *tests: Test, views: tuple[int, ...] = EVERY_VIEW
) -> Iterator[tuple[np.ndarray, int]]:
    """Yields the least filling of each class that passes the tests, and the size of that class."""
    candidates = fillings(order, _may_be_least, *tests)
    keys, unseen = filling_keys(anti_diagonals(candidates)), np.ones(len(candidates), bool)
    while unseen.any():
        least = int(unseen.argmax())
        images = np.sort(filling_keys(anti_diagonal_images(anti_diagonals(candidates[least]), views)))
        indices = np.searchsorted(keys, images).clip(max=len(keys) - 1)
        unseen[indices[keys[indices] == images]] = False
        yield candidates[least].copy(), len(images) // int(np.count_nonzero(images == keys[least]))


@cache
def filling_classes(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the least filling of each class and the classes' sizes, as two arrays."""
    classes = list(each_filling_class(order))
    least = np.array([filling for filling, _ in classes], np.int8).reshape(-1, order, order)
    return least, np.array([size for _, size in classes], np.int64)
