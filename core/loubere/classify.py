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

    Args:
        square: Receives the square, int32 of shape (n, n).
        vectors: The row and column of the start, the step and the jump, each below n, of shape (6,). They are rewritten
            to the simplest walk that makes the same square, so that equal squares get equal identifiers.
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
    if jumps == 1:  # its only jump landed on a filled cell
        vectors[4] = vectors[5] = 0
    return filled


@helper
def _least_image(n: int, vectors: np.ndarray) -> int:
    """Returns the least of a walk's eight rotations and reflections, each read as six digits in base n."""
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
def _line_fails(square: np.ndarray, row: int, col: int, down: int, right: int) -> bool:
    """Returns whether a line, which may wrap round the edges, does not add up to the magic constant.

    Args:
        square: The square, int32 of shape (n, n).
        row: The row of the line's first cell.
        col: The column of that cell.
        down: The rows from one cell to the next, from 0 to n.
        right: The columns from one cell to the next, from 0 to n.
    """
    n, total = len(square), 0
    for _ in range(n):
        total += square[unsigned(row), unsigned(col)]
        row, col = _wrap(row + down, n), _wrap(col + right, n)
    return total != n * (n * n + 1) // 2


@helper
def is_pandiagonal(square: np.ndarray) -> bool:
    """Returns whether every broken diagonal of a magic square adds up to the magic constant."""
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
def is_associative(square: np.ndarray) -> bool:
    """Returns whether all pairs of opposite cells add up to n² + 1."""
    n = len(square)
    for row in range(n):
        for column in range(n):
            if square[row, column] + square[n - 1 - row, n - 1 - column] != n * n + 1:
                return False
    return True


@helper
def _set_flags(square: np.ndarray, complete: bool, flags: np.ndarray) -> None:
    """Classifies one square by its sums.

    Args:
        square: The square, int32 of shape (n, n).
        complete: Whether the walk filled every cell.
        flags: Receives a boolean for each of the CLASSES, and then one for each of the FAILURES.
    """
    n = len(square)
    zero, one, left = as_int64(0), as_int64(1), n - 1
    rows = columns = False
    for i in range(n):
        rows = rows or _line_fails(square, i, zero, zero, one)
        columns = columns or _line_fails(square, zero, i, one, zero)
    main, anti = _line_fails(square, zero, zero, one, one), _line_fails(square, zero, left, one, left)
    magic = not (rows or columns or main or anti)
    pandiagonal, associative = magic and is_pandiagonal(square), magic and is_associative(square)
    for index, flag in enumerate(
        (complete, not (rows or columns), magic, pandiagonal, associative, rows, columns, main, anti)
    ):
        flags[index] = flag


@kernel
def _classify_all(
    vectors: np.ndarray, square: np.ndarray, filled: np.ndarray, codes: np.ndarray, flags: np.ndarray
) -> None:
    """Walks and classifies each walk.

    Args:
        vectors: The walks, as `_fill` takes and rewrites them, int64 of shape (k, 6).
        square: Scratch space, int32 of shape (n, n).
        filled: Receives the number of cells that each walk fills, of shape (k,).
        codes: Receives each walk's `_least_image`, int64 of shape (k,).
        flags: Receives each walk's flags, bool of shape (k, len(CLASSES + FAILURES)).
    """
    for i in range(len(vectors)):
        filled[i] = _fill(square, vectors[i])
        codes[i] = _least_image(len(square), vectors[i])
        _set_flags(square, filled[i] == square.size, flags[i])


def classify(walks: Walk) -> dict[str, np.ndarray]:
    """Walks and classifies many walks, whose fields are arrays, and returns a column for each finding.

    The columns are `filled`, the CLASSES, the FAILURES, and `square_id`, which is equal for two walks exactly when
    their squares are rotations or reflections of each other.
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
