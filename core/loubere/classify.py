"""Walks many squares cell by cell, and classifies each by its own sums."""

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline, kernel
from .walk import Walk

CLASSES = ("complete", "semi_magic", "magic", "pandiagonal", "associative")
FAILURES = ("rows_fail", "columns_fail", "main_diagonal_fails", "anti_diagonal_fails")
MAX_SWEPT_ORDER = 501  # identifiers fit 63 bits up to order 676


@inline
def _wrap(value: int, n: int) -> int:
    """Returns a value from 0 to 2n − 1 modulo n, without a division."""
    return value - n if value >= n else value


@helper
def _fill(square: np.ndarray, vectors: np.ndarray) -> int:
    """Walks one square, and returns the number of cells filled.

    It rewrites `vectors` to the simplest walk that makes the same square, so that equal squares get equal
    identifiers.
    """
    n = len(square)
    row, col, step_row, step_col, jump_row, jump_col = vectors
    square[:] = 0
    filled = jumps = 0
    while square[unsigned(row), unsigned(col)] == 0:
        filled += 1
        square[unsigned(row), unsigned(col)] = filled
        next_row, next_col = _wrap(row + step_row, n), _wrap(col + step_col, n)
        if square[unsigned(next_row), unsigned(next_col)]:
            next_row, next_col = _wrap(row + jump_row, n), _wrap(col + jump_col, n)
            jumps += 1
        row, col = next_row, next_col
    if step_row == 0 and step_col == 0:  # it only ever jumped
        vectors[2], vectors[3], jumps = jump_row, jump_col, 1
    if jumps == 1:  # its one jump found no room
        vectors[4] = vectors[5] = 0
    return filled


@helper
def _least_image(n: int, vectors: np.ndarray) -> int:
    """Returns the least of a walk's eight turned and mirrored forms, each read as six digits in base n."""
    least = n**6
    for image in range(8):
        code = 0
        for part in range(6):
            value = vectors[part ^ (image >> 2)]
            if (image >> (part & 1)) & 1:
                value = n - 1 - value if part < 2 else _wrap(n - value, n)
            code = code * n + value
        least = min(least, code)
    return least


@helper
def _misses(square: np.ndarray, row: int, col: int, down: int, right: int) -> bool:
    """Tells whether the line from a cell in one direction, wrapping round, misses the magic constant."""
    n, total = len(square), 0
    for _ in range(n):
        total += square[unsigned(row), unsigned(col)]
        row, col = _wrap(row + down, n), _wrap(col + right, n)
    return total != n * (n * n + 1) // 2


@helper
def _judge(square: np.ndarray, complete: bool, flags: np.ndarray) -> None:
    """Writes to `flags` whether a square is in each of the CLASSES, and then whether it has each of the FAILURES."""
    n = len(square)
    zero, one, left = as_int64(0), as_int64(1), n - 1
    rows = columns = False
    for i in range(n):
        rows = rows or _misses(square, i, zero, zero, one)
        columns = columns or _misses(square, zero, i, one, zero)
    main, anti = _misses(square, zero, zero, one, one), _misses(square, zero, left, one, left)
    magic = pandiagonal = associative = not (rows or columns or main or anti)
    for i in range(n if magic else 0):
        pandiagonal = pandiagonal and not (_misses(square, zero, i, one, one) or _misses(square, zero, i, one, left))
        for j in range(n):
            associative &= square[i, j] + square[n - 1 - i, n - 1 - j] == n * n + 1
    for place, flag in enumerate(
        (complete, not (rows or columns), magic, pandiagonal, associative, rows, columns, main, anti)
    ):
        flags[place] = flag


@kernel
def _classify_all(
    vectors: np.ndarray, square: np.ndarray, filled: np.ndarray, codes: np.ndarray, flags: np.ndarray
) -> None:
    for i in range(len(vectors)):
        filled[i] = _fill(square, vectors[i])
        codes[i] = _least_image(len(square), vectors[i])
        _judge(square, filled[i] == square.size, flags[i])


def classify(walks: Walk) -> dict[str, np.ndarray]:
    """Walks and judges many walks, whose fields are arrays, and returns a column for each finding.

    The columns are `filled`, the CLASSES, the FAILURES, and `square_id`, which is equal for two walks exactly when
    their squares are turned or mirrored forms of each other.
    """
    n, vectors = walks.order, np.column_stack(walks[1:]).astype(np.int64) % walks.order
    filled, codes = np.empty(len(vectors), np.int32), np.empty(len(vectors), np.int64)
    flags = np.zeros((len(vectors), len(CLASSES + FAILURES)), bool)
    _classify_all(vectors, np.empty((n, n), np.int32), filled, codes, flags)
    smaller_orders = sum(order**6 for order in range(n))
    return {
        "filled": filled,
        **dict(zip(CLASSES + FAILURES, flags.T, strict=True)),
        "square_id": codes + smaller_orders,
    }
