"""The squares from which fresh walks start. Those with extreme values are nearly all symmetric.

A **product** replaces each cell of a smaller Latin square by a **block**: a cyclic table on its own symbols. Any
**twist** of a block, by a reflection or a shift, leaves a Latin square. Twists give the dihedral groups, the
turn-squares, and loops with more intercalates than any group of their order.
"""

import numpy as np

from ..squares.board import EMPTY
from .diagonals import draw_transversal
from .draws import Draws
from .groups import random_group, trivial_group
from .orbits import ALL_KEPT, Orbits, complete, set_group

_BACKTRACKS = 200
_MAX_PROLONGATION_TRIES = 8


def symmetric_square(orbits: Orbits, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
    """Returns a random square with a random group of symmetries, and the group, to which it sets `orbits`."""
    order = len(orbits.option_of)
    square = np.full((order, order), EMPTY, np.int8)
    while True:
        set_group(orbits, group := random_group(order, draws))
        if complete(orbits, group, square, ALL_KEPT, draws.stream, _BACKTRACKS, square):
            return square, group


def factors_of(order: int, draws: Draws) -> list[int]:
    """Returns a random list of factors whose product is the order."""
    if order == 1:
        return []
    factor = draws.choice([factor for factor in range(2, order + 1) if order % factor == 0])
    return [factor, *factors_of(order // factor, draws)]


def product(outer: np.ndarray, block: int, draws: Draws) -> np.ndarray:
    """Returns a product with blocks of the order `block`: all plain, or some reflected, or some shifted."""
    fractions = draws.fractions(3 * outer.size).reshape(3, len(outer), 1, len(outer), 1)
    reflected, shifted = draws.choice([(0, 0), (0, 0), (0.5, 0), (0.5, 0), (0, 0.1), (0, 0.5)])
    (row_signs, column_signs), lines = np.where(fractions[:2] < reflected, -1, 1), np.arange(block)
    within = row_signs * lines[:, None, None] + column_signs * lines + (fractions[2] < shifted)
    return (outer[:, None, :, None] * block + within % block).reshape(len(outer) * block, -1).astype(np.int8)


def _completed(orbits: Orbits, partial: np.ndarray, draws: Draws) -> np.ndarray | None:
    set_group(orbits, group := trivial_group())
    return partial if complete(orbits, group, partial, ALL_KEPT, draws.stream, _BACKTRACKS, partial) else None


def prolonged(orbits: Orbits, square: np.ndarray, draws: Draws) -> np.ndarray | None:
    """Adds a row, a column and a symbol, which takes the place of a transversal. Returns None if that fails.

    After the first try one cell may count as another symbol, so that a square without a transversal can be used too.
    """
    order, altered = len(square), square.copy()
    columns = np.empty(order, np.int64)
    for _ in range(_MAX_PROLONGATION_TRIES):
        if draw_transversal(orbits.cover, altered, draws.stream, columns):
            partial = np.pad(square, (0, 1), constant_values=EMPTY)
            partial[np.arange(order), columns] = EMPTY
            return _completed(orbits, partial, draws)
        altered[draws.below(order), draws.below(order)] = draws.below(order)
    return None


def contracted(orbits: Orbits, square: np.ndarray, draws: Draws) -> np.ndarray | None:
    """Removes a random cell's row, column and symbol, and mends the rest. Returns None if that fails.

    Where that symbol was in an intercalate with the cell, the other symbol of the intercalate takes its place. The rows
    and columns of its other cells are drawn anew: where they cross or, failing that, the whole rows.
    """
    order = len(square)
    row, column = draws.below(order), draws.below(order)
    symbol = square[row, column]
    rows, columns = np.nonzero(square == symbol)
    is_hard = square[rows, column] != square[row, columns]
    for redrawn in (columns[is_hard], np.arange(order)):
        partial = square.copy()
        partial[rows, columns] = square[rows, column]
        partial[np.ix_(rows[is_hard], redrawn)] = EMPTY
        partial = np.delete(np.delete(partial - (partial > symbol), row, 0), column, 1)
        if (found := _completed(orbits, np.ascontiguousarray(partial), draws)) is not None:
            return found
    return None
