"""Bit masks of the symbols in each line of a partial square.

`used` always means these masks: int64 of shape (2n + 2,), for the rows, then the columns, then the two diagonals.
"""

import numpy as np

from ..compiler.jit import helper, kernel
from ..squares.board import EMPTY


@helper
def toggle(used: np.ndarray, n: int, r: int, c: int, bit: int) -> None:
    """Adds a symbol to the lines through a cell, or removes it if it is there.

    Args:
        used: The lines' masks, which are updated.
        n: The order.
        r: The cell's row.
        c: The cell's column.
        bit: 1 << symbol, or the exclusive or of several such bits.
    """
    used[r] ^= bit
    used[n + c] ^= bit
    used[2 * n] ^= bit * (r == c)
    used[2 * n + 1] ^= bit * (r + c == n - 1)


@helper
def allowed(used: np.ndarray, n: int, r: int, c: int) -> int:
    """Returns a bit mask of the symbols that no line through cell (r, c) holds."""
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
    """Returns the cell for a step below 2n: the main diagonal, then the anti-diagonal. A centre cell comes twice."""
    return (step, step) if step < n else (step - n, 2 * n - 1 - step)


@kernel
def is_viable(square: np.ndarray, used: np.ndarray) -> bool:
    """Forward checking: returns whether each open cell allows a symbol, and each symbol fits every row and column.

    Args:
        square: A partial square, int8 of shape (n, n).
        used: Receives the square's masks. Its shape is at least (2n + 2,).
    """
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
