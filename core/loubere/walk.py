"""A walk and its square.

A walk puts 1 at its start, and moves by its step for each next number. Where that cell is taken, it moves by its jump
instead. Where that cell is taken too, it stops.
"""

from math import gcd
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..errors import InputError
from ..integers import read_integers, whole_number

VERDICTS = ("magic", "semi_magic", "not_magic", "incomplete")
AXES = ("y", "x")
STARTS = ("centred", "above")
_MAX_BUILT_ORDER = 2**15  # its square takes 8 GiB

IntOrArray: TypeAlias = int | Any  # a type checker reads it as an int, and also lets a caller pass an array


class Walk(NamedTuple):
    """The parameters of a Loubère walk, which fills a square with 1, 2, 3, … by a fixed step and a fixed jump.

    Rows run down and columns right, from 0, modulo the order. The fields are integers, which `walk_square` and
    `predict` check. For `predict`, all but the order may be arrays that broadcast together, to describe many walks.

    Args:
        order: The number of rows and columns, 1 or more.
        start_row: The row of the cell that takes the number 1.
        start_col: The column of that cell.
        step_row: The rows that it moves down for each next number.
        step_col: The columns that it moves right for each next number.
        jump_row: The rows that it moves down instead, where the step leads to a cell that is taken.
        jump_col: The columns that it moves right in that case.

    Example:
        >>> Walk(3, start_row=0, start_col=1, step_row=-1, step_col=1, jump_row=1, jump_col=0).order
        3
    """

    order: int
    start_row: IntOrArray
    start_col: IntOrArray
    step_row: IntOrArray
    step_col: IntOrArray
    jump_row: IntOrArray
    jump_col: IntOrArray


VECTOR_FIELDS = Walk._fields[1:]


def _remainders(name: str, value: object, order: int) -> Any:
    """Returns one field modulo the order: a Python int for a number, and an int64 array for several."""
    if not isinstance(value, list | tuple) and np.ndim(value) == 0:  # type: ignore[arg-type]
        return whole_number(name, value) % order
    integers, missing = read_integers(value, f"`{name}`")
    if missing.any():
        raise InputError(f"`{name}` must hold whole numbers, but one is missing")
    return (integers % order).astype(np.int64, copy=False)


def reduced(walk: Walk, highest_order: int) -> Walk:
    """Checks a walk, and returns it with every field from 0 to n − 1. Raises InputError for an invalid field."""
    if not isinstance(walk, Walk):
        raise InputError(f"`walk` must be a Walk, not of type {type(walk).__name__}")
    order = whole_number("order", walk.order)
    if not 1 <= order <= highest_order:
        raise InputError(f"`order` must be from 1 to {highest_order:,}")
    parts = [_remainders(name, value, order) for name, value in zip(VECTOR_FIELDS, walk[1:], strict=True)]
    try:
        np.broadcast(*parts)
    except ValueError:
        raise InputError("the arrays in the fields of `walk` differ in shape") from None
    return Walk(order, *parts)


def centred_start(order: int, jump_row: Any, jump_col: Any) -> tuple[Any, Any]:
    """Returns the cell at the centre plus half the jump, for an odd order."""
    half = (order + 1) // 2
    return (order // 2 + jump_row * half) % order, (order // 2 + jump_col * half) % order


def start_above(order: int) -> tuple[int, int]:
    """Returns the cell above the centre, where the classical method starts."""
    return (order // 2 - 1) % order, order // 2


def extension_jump(step_row: Any, step_col: Any, along_x: Any) -> tuple[Any, Any]:
    """Returns the jump of the extended method: twice the step's part along x if `along_x`, and else along y."""
    return 2 * step_row * (1 - along_x), 2 * step_col * along_x


def walk_square(walk: Walk) -> np.ndarray[tuple[int, int], np.dtype[np.int64]]:
    """Builds the square that a walk fills, in O(n²) time.

    Args:
        walk: One walk, of an order up to 32,768.

    Returns:
        An int64 array of shape (n, n), with the numbers that the walk placed, and 0 in the other cells.

    Raises:
        InputError: If the order is out of range, or a field is not one whole number.

    Example:
        >>> walk_square(Walk(3, 0, 1, -1, 1, 1, 0)).tolist()
        [[8, 1, 6], [3, 5, 7], [4, 9, 2]]
    """
    walk = reduced(walk, _MAX_BUILT_ORDER)
    if any(isinstance(part, np.ndarray) for part in walk):
        raise InputError("`walk` must be one walk, but its fields hold arrays")
    n, row, col, step_row, step_col, jump_row, jump_col = walk
    # A loop is the run of steps from one jump to the next, and is placed all at once.
    square, loop, placed = np.zeros((n, n), np.int64), np.arange(n // gcd(step_row, step_col, n)), 0
    while square[row, col] == 0:
        rows, cols = (row + loop * step_row) % n, (col + loop * step_col) % n
        square[rows, cols] = placed + 1 + loop
        row, col, placed = (rows[-1] + jump_row) % n, (cols[-1] + jump_col) % n, placed + len(loop)
    return square
