"""The kernel that tabulates one half: the number of ways for its options to cover each bottom set and top set.

It backtracks over the traces, choosing a boundary for each, until every line has its target number of top cells. For
each choice it lists the disjoint unions of top parts and of bottom parts, and adds their outer product to the table.
The top sets are the table's columns, so that product is a vector operation for each bottom set.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import prefetch
from ..compiler.simd import VECTOR_BYTES, load, splat, store, zero_lanes
from .options import Options
from .profiles import BOTTOM, DIGIT_STARTS, TOP, Index, lower_bound

LANES = VECTOR_BYTES // 4
MAX_LISTS = 16
_PREFETCHED_SETS = 4
_WORK_PER_CALL = 1 << 27  # in vector operations; well under a second
DONE, PAUSED, FULL = 0, 1, 2


class Half(NamedTuple):
    """The options of a half's traces, concatenated.

    Attributes:
        first_boundaries: Where the boundaries of each trace start, and where the last end.
        profiles: The profile of each boundary.
        first_parts: For each side, where the parts of each boundary start, and where the last end.
        cells, weights: The parts.
    """

    first_boundaries: np.ndarray
    profiles: np.ndarray
    first_parts: np.ndarray
    cells: np.ndarray
    weights: np.ndarray


def half_of(lists: list[Options]) -> Half:
    """Concatenates the traces' options. Raises OverflowError unless all their sums of products fit in 63 bits."""
    sizes = [[np.bincount(options.sides[side].boundaries) for options in lists] for side in (TOP, BOTTOM)]
    parts = [options.sides[side] for side in (TOP, BOTTOM) for options in lists]
    totals = [[np.bincount(side.boundaries, side.weights) for side in options.sides] for options in lists]
    if prod(float(top @ bottom) for top, bottom in totals) > 2.0**62:
        raise OverflowError("a half has too many options for 64 bits")
    firsts = np.concatenate([[0], *sizes[TOP], *sizes[BOTTOM]]).cumsum()
    boundaries = len(firsts) // 2
    return Half(
        np.cumsum([0] + [len(options.profiles) for options in lists]),
        np.concatenate([options.profiles for options in lists]),
        np.stack([firsts[: boundaries + 1], firsts[boundaries:]]),
        np.concatenate([side.cells for side in parts]),
        np.concatenate([side.weights for side in parts]),
    )


class Search(NamedTuple):
    """The state of the search, which is kept between calls of the kernel. Level k has a boundary for k traces.

    Attributes:
        boundaries: The boundary that is tried at each level.
        left: What remains of the profile at each level.
        cells, weights, sizes: The disjoint unions of the parts chosen so far, by side and level, and their counts.
        sums: The total weight of each set on one side, which is zero between uses.
        touched: The sets whose sum is not zero.
        top_sums: The sums of the top sets that are columns of the table, and after them a spare entry for the others.
    """

    boundaries: np.ndarray
    left: np.ndarray
    cells: np.ndarray
    weights: np.ndarray
    sizes: np.ndarray
    sums: np.ndarray
    touched: np.ndarray
    top_sums: np.ndarray


@inline
def _disjoint(cells: np.ndarray, at: int, count: int, part: int) -> int:
    """Returns a bit for each of up to 64 sets that has no cell in common with a part.

    Args:
        cells: The sets, as uint32. It always reads 64 of them.
        at: The index of the first set to test.
        count: The number of sets from there on.
        part: The part's cells.
    """
    probe, word = splat(cells, part), 0
    for lane in range(0, 64, LANES):
        word |= zero_lanes(load(cells, at + lane) & probe) << lane
    return word if count >= 64 else word & (1 << count) - 1


@helper
def _extend(half: Half, search: Search, side: int, level: int) -> bool:
    """Makes the next level's unions from this level's and its boundary. Returns False if they may not fit.

    Args:
        half: The options.
        search: Holds this level's unions and its boundary, and receives the next level's unions.
        side: TOP or BOTTOM.
        level: The number of traces that the unions place so far.
    """
    cells, weights, boundary = search.cells, search.weights, search.boundaries[level]
    capacity = len(cells) // (2 * MAX_LISTS)
    source, count = (2 * level + side) * capacity, search.sizes[side, level]
    first = end = source + 2 * capacity
    for part in range(half.first_parts[side, boundary], half.first_parts[side, boundary + 1]):
        if end + count + 64 > first + capacity:
            return False
        added, weight = half.cells[part], half.weights[part]
        for at in range(source, source + count, 64):
            word = _disjoint(cells, at, source + count - at, added)
            while word:
                old = unsigned(at + lowest_bit(word))
                cells[unsigned(end)], weights[unsigned(end)] = cells[old] | added, weights[old] * weight
                end += 1
                word &= word - 1
    search.sizes[side, level + 1] = end - first
    return True


@helper
def _sum_unions(half: Half, search: Search, side: int, level: int, index: Index, flipped: int) -> int:
    """Extends the last level's unions by its boundary's parts, into `sums`. Returns the number of `touched` sets.

    Args:
        half, search, side: As in `_extend`.
        level: The last level.
        index: The numbering of this side's sets.
        flipped: 0 to number the cells that a union covers, or all bits to number the others.
    """
    cells, weights, sums, touched = search.cells, search.weights, search.sums, search.touched
    boundary = search.boundaries[level]
    offsets, ranks, low_bits = index.offsets, index.ranks, index.low_bits & 63
    source, count = (2 * level + side) * (len(cells) // (2 * MAX_LISTS)), search.sizes[side, level]
    found, low_mask = 0, (1 << low_bits) - 1
    for at in range(source, source + count, 64):
        for part in range(half.first_parts[side, boundary], half.first_parts[side, boundary + 1]):
            added, weight = half.cells[unsigned(part)], half.weights[unsigned(part)]
            word = _disjoint(cells, at, source + count - at, added)
            while word:
                old = unsigned(at + lowest_bit(word))
                union = cells[old] ^ added ^ flipped
                number = offsets[unsigned(union & low_mask)] + ranks[unsigned(union >> low_bits)]
                touched[unsigned(found)] = number
                found += sums[number] == 0
                sums[number] += weights[old] * weight
                word &= word - 1
    return found


@inline
def _take_top_sums(search: Search, found: int, columns: np.ndarray, width: int) -> int:
    """Moves the sums of the top sets into `top_sums`, and returns the total of those that have a column.

    Args:
        search: Holds the `sums`, which are cleared, and receives the `top_sums`.
        found: The number of `touched` top sets.
        columns: The column of each top set, as in `tabulate`.
        width: The table's number of columns, a multiple of LANES.
    """
    top_sums, sums, total = search.top_sums, search.sums, 0
    for lane in range(0, width, LANES):
        store(top_sums, lane, splat(top_sums, 0))
    for position in range(found):
        number = search.touched[position]
        column = min(columns[number], width)
        top_sums[column] = sums[number]
        total += sums[number] * (column < width)
        sums[number] = 0
    return total


@inline
def _add_product(search: Search, found: int, table: np.ndarray) -> int:
    """Adds `top_sums`, times the sum of each bottom set, to that set's row of the table. Returns the total of the sums.

    Args:
        search: Holds the `top_sums`, and the `sums`, which are cleared.
        found: The number of `touched` bottom sets.
        table: The table to update, uint32 of shape (bottom sets, width).
    """
    top_sums, sums, width, total = search.top_sums, search.sums, table.shape[1], 0
    for position in range(found):
        number = search.touched[position]
        times, at = splat(top_sums, sums[number]), as_int64(number) * width
        ahead = as_int64(search.touched[position + _PREFETCHED_SETS]) * width
        for lane in range(0, width, LANES):
            prefetch(table, ahead + lane)
            store(table, at + lane, load(table, at + lane) + load(top_sums, lane) * times)
        total += sums[number]
        sums[number] = 0
    return total


@inline
def _first_boundary(half: Half, level: int, left: int) -> int:
    """Returns the first boundary to try at a level. At the last level it must have exactly the profile `left`."""
    low, high = half.first_boundaries[level], half.first_boundaries[level + 1]
    return lower_bound(half.profiles, low, high, left) if level == len(half.first_boundaries) - 2 else low


@kernel
def tabulate(
    half: Half,
    search: Search,
    level: int,
    top: Index,
    bottom: Index,
    flipped: tuple[int, int],
    columns: np.ndarray,
    table: np.ndarray,
) -> tuple[int, int, int]:
    """Adds to a half's table, until it is done, has used up its work budget, or has no room for its unions.

    Args:
        half: Its options.
        search: The state of the search. `left[0]` is the profile of the top cells that the half must cover.
        level: The level to resume from, or -1 to begin.
        top, bottom: The numbering of each side's sets.
        flipped: For each side, 0 to number the cells that the half covers, or all bits to number the others.
        columns: The column of each top set. For one that has none, it is at least the table's width.
        table: A row for each bottom set, of whole vectors.

    Returns:
        DONE, PAUSED or FULL, the level to resume from, and the exact sum of what it added to the table.
    """
    boundaries, left, last = search.boundaries, search.left, len(half.first_boundaries) - 2
    if level < 0:
        level, boundaries[0] = 0, _first_boundary(half, as_int64(0), left[0])
    built = work = added = as_int64(0)  # the unions are up to date for `built` levels
    while work < _WORK_PER_CALL:
        boundary = boundaries[level]
        work += 1
        if boundary == half.first_boundaries[level + 1] or half.profiles[boundary] > left[level]:
            if level == 0:
                return DONE, level, added
            level -= 1
            built = min(built, level)
        elif level < last:
            rest = left[level] - half.profiles[boundary]
            if (rest ^ left[level] ^ half.profiles[boundary]) & DIGIT_STARTS == 0:
                level += 1
                left[level], boundaries[level] = rest, _first_boundary(half, level, rest)
                continue
        else:
            while built < last:
                if not (_extend(half, search, as_int64(TOP), built) and _extend(half, search, as_int64(BOTTOM), built)):
                    return FULL, level, added
                built += 1
            found = _sum_unions(half, search, as_int64(TOP), last, top, flipped[TOP])
            work += 4 * found
            top_total = _take_top_sums(search, found, columns, table.shape[1]) if found else 0
            if top_total:
                found = _sum_unions(half, search, as_int64(BOTTOM), last, bottom, flipped[BOTTOM])
                added += top_total * _add_product(search, found, table)
                work += found * (4 + table.shape[1] // LANES)
        boundaries[level] += 1
    return PAUSED, level, added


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
