"""The properties that a dataset of magic squares can have as columns. Each is true or false."""

from collections.abc import Collection
from functools import cache

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import helper, kernel
from ..magic.many import flags_of
from ..squares.board import lines_of

MAGIC_PROPERTIES = {
    "pandiagonal": "Every broken diagonal has the magic sum.",
    "associative": "Any two cells that are opposite through the centre add up alike.",
    "most_perfect": "All 2x2 blocks add up alike, and so do any two cells that are n/2 apart on a diagonal.",
    "bimagic": "It stays magic when every number is squared.",
    "from_seeds": "Its two digits in base n are seeds.",
}
_OWN = ("most_perfect", "bimagic", "from_seeds")


@helper
def _is_most_perfect(square: np.ndarray) -> bool:
    n, half = len(square), len(square) // 2
    for row in range(n):
        for column in range(n):
            block = (
                square[row, column] + square[row - 1, column] + square[row, column - 1] + square[row - 1, column - 1]
            )
            if block != 2 * (n * n + 1) or square[row, column] + square[row - half, column - half] != n * n + 1:
                return False
    return n % 2 == 0


@helper
def _is_bimagic(cells: np.ndarray, lines: np.ndarray) -> bool:
    size = len(cells)
    for line in lines:
        total = 0
        for cell in line:
            total += cells[unsigned(cell)] ** 2
        if 6 * total != len(line) * (size + 1) * (2 * size + 1):
            return False
    return True


@helper
def _is_from_seeds(cells: np.ndarray, lines: np.ndarray, seen: np.ndarray) -> bool:
    """`seen` is room for the last line that has held each high digit and each low one."""
    seen[:] = -1
    for index, line in enumerate(lines):
        for cell in line:
            high, low = divmod(cells[unsigned(cell)] - 1, len(line))
            if seen[0, high] == index or seen[1, low] == index:
                return False
            seen[0, high] = seen[1, low] = index
    return True


@kernel
def _find_flags(squares: np.ndarray, flat: np.ndarray, lines: np.ndarray, seen: np.ndarray, out: np.ndarray) -> None:
    """Tests magic squares for the properties in _OWN.

    Args:
        squares, flat: The squares, of shape (k, n, n), and the same of shape (k, n²).
        lines: The flat cells of each row, column and diagonal.
        seen: Room for int64 of shape (2, n).
        out: Receives a row of flags for each property, bool of shape (3, k).
    """
    for i in range(len(squares)):
        out[0, i], out[1, i] = _is_most_perfect(squares[i]), _is_bimagic(flat[i], lines)
        out[2, i] = _is_from_seeds(flat[i], lines, seen)


@cache
def _lines(order: int) -> np.ndarray:
    return np.array([cells for _, cells in lines_of(order)])


def counted_from_one(squares: np.ndarray) -> np.ndarray:
    """Returns a copy of some squares, with 1 added to every number of those that hold a 0."""
    return squares + (squares == 0).any(axis=(1, 2), keepdims=True) if not squares.all() else np.array(squares)


def properties_of(squares: np.ndarray, names: Collection[str]) -> dict[str, np.ndarray]:
    """Returns the named properties of magic squares, as int16 of shape (k, n, n). Their numbers start at 0 or 1."""
    (count, order, _), squares = squares.shape, counted_from_one(squares)
    found = flags_of(squares) if set(names) - set(_OWN) else {}
    if set(names) & set(_OWN):
        out = np.empty((len(_OWN), count), bool)
        _find_flags(squares, squares.reshape(count, order * order), _lines(order), np.empty((2, order), np.int64), out)
        found |= dict(zip(_OWN, out, strict=True))
    return {name: found[name] for name in names}
