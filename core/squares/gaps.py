"""When 0 or −1 marks an empty cell, and when it is a number. Each function takes squares of shape (k, n, n)."""

import numpy as np


def ranks_of(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Numbers each square's different entries from 0. An empty cell gets −1."""
    count, order, _ = values.shape
    flat, is_empty = values.reshape(count, order * order), empty.reshape(count, order * order)
    flat = np.where(is_empty, np.where(is_empty, flat.max(), flat).min(axis=1, keepdims=True), flat)
    places = flat.argsort(axis=1)
    ascending = np.take_along_axis(flat, places, axis=1)
    ranks = np.zeros(flat.shape, np.int64)
    np.put_along_axis(ranks, places[:, 1:], np.cumsum(ascending[:, 1:] != ascending[:, :-1], axis=1), axis=1)
    return np.where(empty, -1, ranks.reshape(values.shape))


def lines_that_repeat(lines: np.ndarray) -> np.ndarray:
    """Tells which lines of ranks, along the last axis, hold one twice."""
    ascending = np.sort(lines, axis=-1)
    return np.asarray(((ascending[..., 1:] == ascending[..., :-1]) & (ascending[..., 1:] >= 0)).any(axis=-1))


def are_partial_latin(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    ranks = ranks_of(values, empty)
    repeats = lines_that_repeat(ranks) | lines_that_repeat(ranks.swapaxes(1, 2))
    return np.asarray((ranks.max(axis=(1, 2)) < values.shape[1]) & ~repeats.any(axis=1))


def with_minus_ones(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Adds the cells that hold −1 to the empty ones, in each square whose other cells are a partial Latin square."""
    marked = empty | (values == -1)
    may_be = np.flatnonzero((marked & ~empty).any(axis=(1, 2)) & (values.min(axis=(1, 2)) == -1))
    if len(may_be):
        empty, chosen = empty.copy(), may_be[are_partial_latin(values[may_be], marked[may_be])]
        empty[chosen] = marked[chosen]
    return empty


def have_zeros_as_gaps(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Tells which squares have the symbols 1 to n, and zeros that cannot be another symbol.

    Zero is a symbol in a square that has other gaps, or that lacks n and has about one zero in each row.
    """
    order, zeros = values.shape[1], values == 0
    count, has_n = np.count_nonzero(zeros, axis=(1, 2)), values.max(axis=(1, 2)) == order
    found = np.where(has_n, count > 0, count >= 2 * order) & ~empty.any(axis=(1, 2))
    found &= (values.min(axis=(1, 2)) == 0) & (values.max(axis=(1, 2)) <= order)
    if found.any():
        found[found] = are_partial_latin(values[found], zeros[found])
    return np.asarray(found)
