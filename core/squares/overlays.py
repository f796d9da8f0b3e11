"""What shows when one square is laid over another. Each function takes many at once, with symbols from 0."""

import numpy as np


def _pairs_seen(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Tells for each pair of squares and each two symbols whether some cell has both. `second` may be one square."""
    count, order, _ = first.shape
    size = order + 1  # EMPTY takes the spare first row and column
    seen = np.zeros(count * size * size, bool)
    seen[(np.arange(count)[:, None, None] * size + first + 1) * size + second + 1] = True
    return seen.reshape(count, size, size)[:, 1:, 1:]


def are_orthogonal(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Tells whether every pair of symbols appears."""
    return np.asarray(_pairs_seen(first, second).all(axis=(1, 2)))


def may_be_renamings(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Tells whether one square is the other with its symbols renamed, in the cells that both have filled."""
    seen = _pairs_seen(first, second)
    pairs = np.count_nonzero(seen, axis=(1, 2))
    may_be = pairs <= first.shape[1]  # most fail here, and the rest is slow
    for axis in (1, 2):
        may_be[may_be] = seen[may_be].any(axis=axis).sum(axis=1) == pairs[may_be]
    return np.asarray(may_be)
