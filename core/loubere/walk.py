"""A walk puts 1 at its start and steps on. Where that cell is taken it jumps instead; where that is too, it stops."""

from math import gcd
from typing import Any, NamedTuple

import numpy as np

VERDICTS = ("magic", "semi_magic", "not_magic", "incomplete")
AXES = ("y", "x")
STARTS = ("centred", "above")


class Walk(NamedTuple):
    """Rows run down and columns right, from 0, modulo the order. Arrays in the six vector fields make many walks."""

    order: int
    start_row: Any
    start_col: Any
    step_row: Any
    step_col: Any
    jump_row: Any
    jump_col: Any


VECTOR_FIELDS = Walk._fields[1:]


def centred_start(order: int, jump_row: Any, jump_col: Any) -> tuple[Any, Any]:
    """The centre plus half the jump, in an odd order."""
    half = (order + 1) // 2
    return (order // 2 + jump_row * half) % order, (order // 2 + jump_col * half) % order


def start_above(order: int) -> tuple[int, int]:
    return (order // 2 - 1) % order, order // 2


def extension_jump(step_row: Any, step_col: Any, along_x: Any) -> tuple[Any, Any]:
    """Twice the step's part along one axis."""
    return 2 * step_row * (1 - along_x), 2 * step_col * along_x


def walk_square(walk: Walk) -> np.ndarray:
    """The square that a walk leaves, with 0 where it never came. It goes a lap at a time, from jump to jump."""
    n = walk.order
    row, col, step_row, step_col, jump_row, jump_col = (part % n for part in walk[1:])
    square, lap, placed = np.zeros((n, n), np.int64), np.arange(n // gcd(step_row, step_col, n)), 0
    while square[row, col] == 0:
        rows, cols = (row + lap * step_row) % n, (col + lap * step_col) % n
        square[rows, cols] = placed + 1 + lap
        row, col, placed = (rows[-1] + jump_row) % n, (cols[-1] + jump_col) % n, placed + len(lap)
    return square
