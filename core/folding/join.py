"""The kernel that tabulates one half: the number of ways for its options to cover each bottom set and top set.

It backtracks over the traces, choosing a boundary for each, until every line has its target number of top cells. For
each choice it counts the ways to cover each column's top set, and adds that vector to the row of each bottom union.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import inline, kernel
from .profiles import BOTTOM, DIGIT_STARTS, TOP, lower_bound
from .rows import Accumulator, Table, accumulate, clear_row, flush
from .unions import BOTTOMS, LANES, TOPS, Half, Unions, extend

DONE, PAUSED, FULL = 0, 1, 2
_WORK_PER_CALL = 1 << 27  # in vector operations; well under a second


class Search(NamedTuple):
    """The state of the search, which is kept between calls of the kernel. Level k has a boundary for k traces.

    Attributes:
        boundaries: The boundary that is tried at each level.
        left: What remains of the profile at each level.
        unions: Those of the parts chosen so far. A top one starts from the cells outside a column's set, so it grows
            only within that set, and its tag is the column.
        top_sums: One row, with the number of ways to cover each column's set.
    """

    boundaries: np.ndarray
    left: np.ndarray
    unions: Unions
    top_sums: np.ndarray


@inline
def _build_unions(half: Half, search: Search, level: int, factored: int) -> int:
    """Extends the unions of a level by the chosen boundaries, while a column is left.

    Args:
        half, search: As in `tabulate`.
        level: The last level whose unions are up to date.
        factored: The number of traces whose bottom parts are left out.

    Returns:
        The last level that has a top union, or -1 if the unions may not fit.
    """
    unions, levels = search.unions, len(half.first_boundaries) - 1
    while level < levels:
        if not extend(unions, TOPS + level, half, as_int64(TOP), search.boundaries[level]):
            return -1
        if unions.sizes[TOPS + level + 1] == 0:
            break
        if level >= factored and not extend(unions, BOTTOMS + level, half, as_int64(BOTTOM), search.boundaries[level]):
            return -1
        level += 1
    return level


@inline
def _sum_tops(search: Search, source: int) -> int:
    """Sets `top_sums` from a list of top unions, and returns their total."""
    unions, total = search.unions, 0
    clear_row(search.top_sums, as_int64(0))
    for at in range(source * unions.capacity, source * unions.capacity + unions.sizes[source]):
        search.top_sums[0, unions.tags[unsigned(at)]] += unions.weights[unsigned(at)]
        total += unions.weights[unsigned(at)]
    return total


@inline
def _first_boundary(half: Half, level: int, left: int) -> int:
    """Returns the first boundary to try at a level. At the last level it must have exactly the profile `left`."""
    low, high = half.first_boundaries[level], half.first_boundaries[level + 1]
    return lower_bound(half.profiles, low, high, left) if level == len(half.first_boundaries) - 2 else low


@kernel
def tabulate(half: Half, search: Search, level: int, sums: Accumulator, table: Table) -> tuple[int, int, int]:
    """Adds to a half's table, until it is done, has used up its work budget, or has no room for its unions.

    Args:
        half: Its options.
        search: The state of the search. `left[0]` is the profile of the top cells that the half must cover.
        level: The level to resume from, or -1 to begin.
        sums: The accumulator, which is flushed before the kernel returns.
        table: The half's table.

    Returns:
        DONE, PAUSED or FULL, the level to resume from, and the exact sum of what it flushed.
    """
    boundaries, left, unions, last = search.boundaries, search.left, search.unions, len(half.first_boundaries) - 2
    if level < 0:
        level, boundaries[0] = 0, _first_boundary(half, as_int64(0), left[0])
    status, built, work, added, vectors = PAUSED, as_int64(0), 0, 0, table.rows.shape[1] // LANES
    while work < _WORK_PER_CALL:
        boundary = boundaries[level]
        work += 1
        if boundary == half.first_boundaries[level + 1] or half.profiles[boundary] > left[level]:
            if level == 0:
                return DONE, level, added
            level -= 1
        elif level < last:
            rest = left[level] - half.profiles[boundary]
            if (rest ^ left[level] ^ half.profiles[boundary]) & DIGIT_STARTS == 0:
                level += 1
                left[level], boundaries[level] = rest, _first_boundary(half, level, rest)
                continue
        else:
            built = _build_unions(half, search, built, sums.factored)
            if built < 0:
                status = FULL
                break
            level = min(built, last)  # if no column is left, the later levels are skipped
            work += 4 * unions.sizes[TOPS + level]
            if built > last:
                total, first = _sum_tops(search, TOPS + built), (BOTTOMS + built) * unions.capacity
                end = first + unions.sizes[BOTTOMS + built]
                work += (end - first) * (4 + vectors)
                while first < end:
                    first = accumulate(sums, unions, first, end, search.top_sums, total)
                    if first < end:
                        added += flush(sums, unions, half, boundaries[0], table)
        if level == 0:
            work += 16 * sums.used[0] * vectors
            added += flush(sums, unions, half, boundaries[0], table)
        built = min(built, level)
        boundaries[level] += 1
    return status, level, added + flush(sums, unions, half, boundaries[0], table)


@kernel
def multiply(tables: np.ndarray, sums: np.ndarray) -> tuple[int, int]:
    """Writes the dot product of each column of two tables to `sums`.

    Args:
        tables: The two halves' tables, uint32 of shape (2, bottom sets, width).
        sums: Receives the products, int64 of shape (at least width,).

    Returns:
        The sum of all their entries, and a bound on the highest entry of the first.
    """
    first, second, total, bits = tables[0], tables[1], 0, 0
    for column in range(first.shape[1]):
        sums[column] = 0
    for row in range(first.shape[0]):
        for column in range(first.shape[1]):
            one, other = as_int64(first[row, column]), as_int64(second[row, column])
            sums[column] += one * other
            total, bits = total + one + other, bits | one
    return total, bits
