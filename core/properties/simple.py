"""The properties that need no search. Each takes Latin squares of shape (k, n, n), and returns k values."""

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


def _distinct_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Counts the different pairs of symbols that appear when each first square is laid over its second."""
    count, order, _ = first.shape
    seen = np.zeros((count, order * order), bool)
    seen[np.arange(count)[:, None, None], first.astype(np.int16) * order + second] = True
    return seen.sum(axis=1)


def self_orthogonal(squares: np.ndarray) -> np.ndarray:
    """Tells whether each square is orthogonal to its transpose."""
    return _distinct_pairs(squares, squares.transpose(0, 2, 1)) == squares.shape[1] ** 2


def pandiagonal(squares: np.ndarray) -> np.ndarray:
    """Tells whether every broken diagonal of each square holds every symbol."""
    order = squares.shape[1]
    rows, bits = np.arange(order)[:, None], np.left_shift(np.int16(1), squares)
    sheared = [bits[:, rows, (rows.T + slope * rows) % order] for slope in (1, -1)]
    return (np.bitwise_or.reduce(sheared, axis=2) == (1 << order) - 1).all(axis=(0, 2))


def centrally_symmetric(squares: np.ndarray) -> np.ndarray:
    """Tells whether a half turn of each square only renames its symbols."""
    return _distinct_pairs(squares, squares[:, ::-1, ::-1]) == squares.shape[1]
