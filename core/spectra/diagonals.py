"""Draws a transversal of a Latin square, or two that can be its diagonals, without listing any. It suits any order."""

import numpy as np

from ..compiler.bits import as_int64
from ..compiler.jit import helper, kernel
from .cover import NO_ITEM, Cover, add_option, clear, restart, solve

_BACKTRACKS_PER_CELL = 10


@kernel
def draw_transversal(cover: Cover, square: np.ndarray, stream: np.ndarray, out: np.ndarray) -> bool:
    """Writes the column that a random transversal takes in each row to `out`, and returns whether it found one."""
    order = len(square)
    clear(cover, 3 * order)
    for row in range(order):
        for column in range(order):
            add_option(cover, (row, order + column, 2 * order + square[row, column], as_int64(NO_ITEM)))
    restart(cover)
    size = solve(cover, stream, _BACKTRACKS_PER_CELL * square.size)
    for option in cover.chosen[:size]:
        out[option // order] = option % order
    return size > 0


@helper
def _draw_anti_diagonal(
    cover: Cover, square: np.ndarray, main: np.ndarray, stream: np.ndarray, out: np.ndarray
) -> bool:
    """Pairs the rows off, so that exchanging their columns in `main` gives a transversal too.

    The items are the rows, the symbols, and in an odd order the centre, which the row without a partner takes.
    """
    order = len(square)
    clear(cover, 2 * order + order % 2)
    for row in range(order):
        for other in range(row):
            one, two = order + square[row, main[other]], order + square[other, main[row]]
            if one != two:
                add_option(cover, (row, other, one, two))
        if order % 2:
            add_option(cover, (row, row, order + square[row, main[row]], 2 * order))
    restart(cover)
    size = solve(cover, stream, _BACKTRACKS_PER_CELL * square.size)
    for option in cover.chosen[:size]:
        row, other = cover.items_of[option, 0], cover.items_of[option, 1]
        other = other if other < order else row
        out[row], out[other] = main[other], main[row]
    return size > 0


@kernel
def draw_diagonals(cover: Cover, conjugates: np.ndarray, stream: np.ndarray, tries: int, out: np.ndarray) -> int:
    """Finds two symmetrically placed transversals. Returns the number of the try that did, from 0, or else `tries`.

    Args:
        cover: Scratch space, from `new_cover`.
        conjugates: Three conjugates of a Latin square, int8 of shape (3, n, n). Try t searches number t % 3.
        stream: The random generator's state. It is advanced.
        tries: The most main diagonals to try.
        out: Receives the column of each diagonal in each row, int64 of shape (2, n).
    """
    for attempt in range(tries):
        square = conjugates[attempt % 3]
        if draw_transversal(cover, square, stream, out[0]) and _draw_anti_diagonal(
            cover, square, out[0], stream, out[1]
        ):
            return attempt
    return tries
