"""Splits a count of completions into prefixes, and counts only one of those that differ by a renaming.

The symbols that a partial square does not use are interchangeable.
"""

from itertools import combinations

import numpy as np

from ..squares.board import EMPTY, branch, lines_of, open_cells
from .lists import MAX_EMPTY_CELLS

# This constant defines stored units, so never retune it.
_MAX_UNNAMED_SEEDS = 100_000_000  # a prefix with fewer completions is not worth splitting for its unused symbols


def only_names_symbols(square: np.ndarray) -> bool:
    """Returns whether every two filled cells share a line. Then each seed has a renaming that completes the square."""
    lines = [set(cells.tolist()) for _, cells in lines_of(len(square))]
    pairs = combinations(np.flatnonzero(square != EMPTY).tolist(), 2)
    return all(any(line.issuperset(pair) for line in lines) for pair in pairs)


def _unused_symbols(squares: np.ndarray) -> np.ndarray:
    """Returns a (k, n) mask of the symbols that each of some partial squares lacks."""
    count, order, _ = squares.shape
    unused = np.ones((count, order + 1), bool)  # EMPTY indexes the spare last column
    unused[np.arange(count)[:, None], squares.reshape(count, order * order)] = False
    return unused[:, :order]


def weighted_prefixes(square: np.ndarray, seeds: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns prefixes with at most MAX_EMPTY_CELLS empty cells, and the number of renamings that each stands for.

    `seeds` is the rough number of the square's completions.
    """
    prefixes, weights, cells = square[None], np.ones(1, np.int64), open_cells(square)
    for filled, cell in enumerate(cells):
        unused = _unused_symbols(prefixes)
        may_rename = np.any(unused.sum(axis=1) > 1) and seeds > _MAX_UNNAMED_SEEDS * int(weights.sum())
        if len(cells) - filled <= MAX_EMPTY_CELLS and not may_rename:
            break
        children, parents = branch(prefixes, cell)
        symbols, unused = children[:, cell[0], cell[1]], unused[parents]
        is_new = unused[np.arange(len(children)), symbols]
        kept = ~is_new | (symbols == unused.argmax(axis=1))
        prefixes, weights = children[kept], (weights[parents] * np.where(is_new, unused.sum(axis=1), 1))[kept]
    return prefixes, weights
