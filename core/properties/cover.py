"""Finds the partitions of the board into given transversals: an exact cover search that can pause and go on.

Each level holds the transversals that miss all those chosen, and branches on the cell that the fewest of them take.
The time is exponential in the order: about a millisecond for a typical seed of order 11, and half a second at order 12.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import at, has_zero_digit, variable
from ..compiler.jit import helper, inline, kernel
from .transversals import COLUMN_BITS

MAX_ORDER = 12
_COLUMNS = 1 << COLUMN_BITS
_ONES = int("1" * MAX_ORDER, _COLUMNS)

# A level's transversals lie in the pool from _START to _END. Those before _OTHERS take the cell that it branches on,
# and _NEXT is the one of them to try next.
_START, _NEXT, _OTHERS, _END = range(4)


class Cover(NamedTuple):
    """The whole state of a search, so that one kernel call can go on where another paused."""

    pool: np.ndarray  # the lists of all levels; the caller puts the first here
    levels: np.ndarray  # [level]: its four places in the pool
    depth: np.ndarray  # [0]: the level in hand, or -1 once the search is over
    takers: np.ndarray  # [row * _COLUMNS + column]: how many of a level's transversals take that cell


def new_cover(order: int, most_transversals: int) -> Cover:
    """Returns the buffers for a search among up to so many transversals."""
    pool = np.empty(order * most_transversals + 1, np.int64)  # each list is shorter than the one before
    return Cover(pool, np.zeros((order, 4), np.int64), np.zeros(1, np.int64), np.zeros(MAX_ORDER * _COLUMNS, np.uint32))


def fraction_searched(cover: Cover) -> float:
    """Estimates the part of a paused search that is done, taking the branches of a level as equally large."""
    fraction, share = 0.0, 1.0
    for start, due, others, _ in cover.levels[: cover.depth[0] + 1].tolist():
        share /= max(others - start, 1)
        fraction += share * max(due - start - 1, 0)
    return fraction


@inline
def _column(transversal: int, row: int) -> int:
    """Returns the column that a transversal takes in a row."""
    return (transversal >> (COLUMN_BITS * row)) & (_COLUMNS - 1)


@helper
def _open_level(cover: Cover, n: int, depth: int, start: int, end: int) -> None:
    """Starts a level on the transversals from `start` to `end` of the pool.

    It finds the cell that the fewest of them take, and moves those to the front. If an uncovered cell has none, the
    level gets no branches.
    """
    pool, takers, level = cover.pool, cover.takers, cover.levels[depth]
    level[_START], level[_NEXT], level[_OTHERS], level[_END] = start, start, start, end
    takers[:] = 0
    for transversal in pool[start:end]:
        for row in range(n):
            takers[at(row * _COLUMNS + _column(transversal, row))] += 1
    reached, fewest = 0, np.uint32(2**32 - 1)
    for cell in range(MAX_ORDER * _COLUMNS):
        reached += takers[at(cell)] != 0
        fewest = min(fewest, np.uint32(takers[at(cell)] - np.uint32(1)))  # a cell with none wraps round
    if reached < n * (n - depth):
        return
    cell = 0
    while takers[at(cell)] != fewest + 1:
        cell += 1
    for i in range(start, end):
        if _column(pool[at(i)], cell >> COLUMN_BITS) == (cell & (_COLUMNS - 1)):
            pool[at(i)], pool[level[_OTHERS]] = pool[level[_OTHERS]], pool[at(i)]
            level[_OTHERS] += 1


@kernel
def begin(cover: Cover, n: int, transversals: int) -> None:
    """Starts a search among the first so many transversals of the pool."""
    cover.depth[0] = 0
    _open_level(cover, n, variable(0), variable(0), transversals)


@kernel
def advance(cover: Cover, n: int, fuel: int, most: int, out: np.ndarray) -> int:
    """Searches on for about `fuel` steps or `most` partitions. Returns how many it found, and writes those that fit."""
    pool, depth, found = cover.pool, cover.depth[0], 0
    ones = _ONES >> (COLUMN_BITS * (MAX_ORDER - n))
    while depth >= 0 and fuel > 0 and found < most:
        level = cover.levels[at(depth)]
        if level[_NEXT] == level[_OTHERS]:
            depth -= 1
            continue
        chosen, end = pool[at(level[_NEXT])], level[_END]
        level[_NEXT] += 1
        if depth == n - 1:
            for k in range(n if found < len(out) else 0):
                out[found, k] = pool[cover.levels[k, _NEXT] - 1]
            found += 1
            continue
        for other in pool[level[_OTHERS] : level[_END]]:
            pool[at(end)] = other
            end += not has_zero_digit(other ^ chosen, ones)  # a zero digit is a cell that both take
        fuel -= level[_END] - level[_OTHERS] + n * (end - level[_END] + _COLUMNS)
        if end - level[_END] >= n - 1 - depth:
            depth += 1
            _open_level(cover, n, depth, level[_END], end)
    cover.depth[0] = depth
    return found
