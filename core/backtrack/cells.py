"""Bit masks of the symbols that each line holds: rows, then columns, then the two diagonals."""

import numpy as np

from ..compiler.jit import helper, kernel
from ..squares.board import EMPTY


@helper
def toggle(used: np.ndarray, n: int, r: int, c: int, bit: int) -> None:
    """Adds a symbol to the lines through a cell, or takes it away again."""
    used[r] ^= bit
    used[n + c] ^= bit
    used[2 * n] ^= bit * (r == c)
    used[2 * n + 1] ^= bit * (r + c == n - 1)


@helper
def allowed(used: np.ndarray, n: int, r: int, c: int) -> int:
    """Returns a bit mask of the symbols that no line through a cell holds."""
    taken = used[r] | used[n + c] | (used[2 * n] * (r == c)) | (used[2 * n + 1] * (r + c == n - 1))
    return ~taken & ((1 << n) - 1)


@helper
def mark_symbols(square: np.ndarray, used: np.ndarray) -> None:
    """Sets `used` to the symbols that each line of a partial square holds."""
    n = len(square)
    for line in range(2 * n + 2):
        used[line] = 0
    for r in range(n):
        for c in range(n):
            if square[r, c] != EMPTY:
                toggle(used, n, r, c, 1 << square[r, c])


@helper
def diagonal_cell(n: int, step: int) -> tuple[int, int]:
    """Returns the cell of one of the first 2n steps of a search. The centre of an odd order comes up twice."""
    return (step, step) if step < n else (step - n, 2 * n - 1 - step)


@kernel
def is_viable(square: np.ndarray, used: np.ndarray) -> bool:
    """Tells whether each open cell still has a symbol, and each symbol a cell in every row and column."""
    n = len(square)
    mark_symbols(square, used)
    for i in range(n):
        in_row, in_column = used[i], used[n + i]
        for j in range(n):
            if square[i, j] == EMPTY:
                if allowed(used, n, i, j) == 0:
                    return False
                in_row |= allowed(used, n, i, j)
            if square[j, i] == EMPTY:
                in_column |= allowed(used, n, j, i)
        if (in_row & in_column) != (1 << n) - 1:
            return False
    return True
