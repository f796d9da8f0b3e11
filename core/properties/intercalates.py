"""Intercalates, which need no search."""

import numpy as np


def intercalates(squares: np.ndarray) -> np.ndarray:
    """Counts each square's 2×2 Latin subsquares: two rows that exchange their symbols in two columns."""
    count, order, _ = squares.shape
    cells = np.ascontiguousarray(squares.transpose(1, 2, 0))  # with the squares last, each test is one long vector
    total = np.zeros(count, np.int64)
    for top in range(order - 1):
        same = cells[top, None, :, None] == cells[top + 1 :, None, :]  # [other row, column, other column, square]
        total += (same & same.transpose(0, 2, 1, 3)).sum(axis=(0, 1, 2), dtype=np.uint8)
    return total // 2
