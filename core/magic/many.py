"""Makes and judges magic squares by the million. They have the shape (k, n, n), and hold 1 to n² as int16."""

import numpy as np

from ..compiler.bits import at
from ..compiler.jit import helper, kernel
from ..squares.sums import magic_constant
from .labellings import Both

MAX_ORDER = 100


@kernel
def _fill(pairs: np.ndarray, places: np.ndarray, firsts: np.ndarray, seconds: np.ndarray, out: np.ndarray) -> None:
    n = firsts.shape[1]
    for i in range(len(out)):
        first, second = pairs[places[i], 0], pairs[places[i], 1]
        for cell in range(n * n):
            out[i, cell] = n * firsts[i, at(first[cell])] + seconds[i, at(second[cell])] + 1


def squares_from(pairs: np.ndarray, places: np.ndarray, labellings: Both) -> np.ndarray:
    """Makes a square of the pair at each place, under that row's two labellings."""
    order = pairs.shape[-1]
    out = np.empty((len(places), order * order), np.int16)
    _fill(np.array(pairs).reshape(len(pairs), 2, order * order), places, *labellings, out)
    return out.reshape(-1, order, order)


@helper
def _is_pandiagonal(square: np.ndarray) -> bool:
    n = len(square)
    for shift in range(1, n):
        right, left = 0, 0
        for row in range(n):
            column = row + shift if row + shift < n else row + shift - n
            right += square[row, column]
            left += square[row, n - 1 - column]
        if 2 * right != n * (n * n + 1) or left != right:
            return False
    return True


@helper
def _is_associative(square: np.ndarray) -> bool:
    n = len(square)
    for row in range(n):
        for column in range(n):
            if square[row, column] + square[n - 1 - row, n - 1 - column] != n * n + 1:
                return False
    return True


@kernel
def _find_flags(squares: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(squares)):
        out[0, i], out[1, i] = _is_pandiagonal(squares[i]), _is_associative(squares[i])


def flags_of(squares: np.ndarray) -> dict[str, np.ndarray]:
    """Tells which of some magic squares are pandiagonal, and which are associative."""
    out = np.empty((2, len(squares)), bool)
    _find_flags(squares, out)
    return {"pandiagonal": out[0], "associative": out[1]}


def are_magic(squares: np.ndarray) -> np.ndarray:
    """Tells which squares hold 1 to n², with the magic sum in every row, column and diagonal."""
    count, order, _ = squares.shape
    cells = np.ascontiguousarray(squares.transpose(1, 2, 0), np.int32)
    sums = np.vstack([cells.sum(axis=0), cells.sum(axis=1), cells.trace(), cells[::-1].trace()])
    is_normal = np.sort(squares.reshape(count, order * order), axis=1) == np.arange(1, order * order + 1)
    return np.asarray(is_normal.all(axis=1) & (sums == magic_constant(order)).all(axis=0))
