"""Lists every way to place one symbol: a diagonal transversal through its cell of the main diagonal."""

from functools import cache
from typing import NamedTuple

import numpy as np

from .geometry import geometry_of


class Transversals(NamedTuple):
    """The transversals of all symbols, in groups that have the same symbol and the same fixed cells.

    Symbol n stands for no symbol, and has one transversal with no cells.
    """

    first_group: np.ndarray  # [symbol]
    fixed: np.ndarray  # [group]
    start: np.ndarray  # [group]: its first transversal
    cells: np.ndarray  # [transversal]: its free cells
    numbers: np.ndarray  # [transversal]: the numbers of its two parts


def _placements(order: int, symbol: int) -> np.ndarray:
    """Returns three rows, with the fixed cells, the free cells and the numbers of each transversal of a symbol."""
    board = geometry_of(order)
    on_anti = 1 << order  # counts as one more column, which a transversal must take once
    taken = np.array([(1 << symbol) | (on_anti * (2 * symbol == order - 1))])
    sums = np.zeros((3, 1), np.int64)
    for r in (r for r in range(order) if r != symbol):
        cells = [(r, c) for c in range(order) if c != r]
        takes = np.array([(1 << c) | (on_anti * (r + c == order - 1)) for _, c in cells])
        adds = [
            (1 << board.fixed[cell], 0, 0)
            if cell in board.fixed
            else (0, 1 << board.free[cell], board.numbers[board.free[cell]])
            for cell in cells
        ]
        parents, choices = np.nonzero((taken[:, None] & takes) == 0)
        taken, sums = taken[parents] | takes[choices], sums[:, parents] + np.array(adds).T[:, choices]
    return sums[:, taken >= on_anti]


@cache
def transversals_of(order: int) -> Transversals:
    """Returns the transversals of every symbol of an order."""
    by_symbol = [_placements(order, symbol) for symbol in range(order)] + [np.zeros((3, 1), np.int64)]
    by_symbol = [ways[:, np.argsort(ways[0], kind="stable")] for ways in by_symbol]
    groups = [np.unique(ways[0], return_counts=True) for ways in by_symbol]
    return Transversals(
        first_group=np.cumsum([0] + [len(fixed) for fixed, _ in groups]),
        fixed=np.concatenate([fixed for fixed, _ in groups]),
        start=np.cumsum(np.concatenate([[0], *(sizes for _, sizes in groups)])),
        cells=np.concatenate([ways[1] for ways in by_symbol]),
        numbers=np.concatenate([ways[2] for ways in by_symbol]),
    )
