"""Adds vectors to the rows of a half's table, through an **accumulator**.

The bottom parts of the first trace can be **factored out**, as in Horner's rule. The accumulator then has a row for
each union of the other traces' parts, and is multiplied by the first trace's only once for each of its boundaries.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline
from ..compiler.lanes import prefetch
from ..compiler.simd import load, splat, store
from ..squares.bit_sets import SCAN
from .profiles import BOTTOM, Index
from .unions import LANES, SCRATCH, Half, Unions, extend

NO_ROW = 2**32 - 1
_PREFETCHED_ROWS = 4


class Table(NamedTuple):
    """A row of whole vectors of uint32 for each bottom set, and the numbering of those sets."""

    rows: np.ndarray
    numbering: Index


class Accumulator(NamedTuple):
    """The rows that the kernel adds to.

    Attributes:
        factored: The number of traces that are factored out, 0 or 1.
        table: The half's own table if that number is 0. Otherwise its offsets start as NO_ROW, and a low part gets its
            rows when it first occurs. All the unions have the same counts, so its high parts form one group.
        cells, totals: The union of each row, and the exact sum of the row.
        weights: The weight of each row in the list that is being added. It is 0 between lists.
        used: One entry, the number of rows that low parts have got.
        targets: The rows that a list is added to.
    """

    factored: int
    table: Table
    cells: np.ndarray
    totals: np.ndarray
    weights: np.ndarray
    used: np.ndarray
    targets: np.ndarray


@helper
def _add_rows(unions: Unions, which: int, source: np.ndarray, targets: np.ndarray, rows: np.ndarray) -> None:
    """For each union of a list, adds its weight times a row of `source` to one of `rows`.

    Args:
        unions, which: The lists, and the number of this one. Its tags are the rows of `source`.
        source, rows: Tables of the same width.
        targets: The row to add to, for each union.
    """
    first, width = which * unions.capacity, rows.shape[1]
    for number in range(unions.sizes[which]):
        union = unsigned(first + number)
        times, origin = splat(source, unions.weights[union]), unions.tags[union] * width
        at, ahead = targets[unsigned(number)] * width, targets[unsigned(number + _PREFETCHED_ROWS)] * width
        for lane in range(0, width, LANES):
            prefetch(rows, ahead + lane)
            store(rows, at + lane, load(rows, at + lane) + load(source, origin + lane) * times)


@inline
def _split(numbering: Index, cells: int) -> tuple[int, int]:
    """Returns the low and the high part that number a union."""
    cells, low_bits = cells ^ numbering.flipped, numbering.low_bits & 63
    return unsigned(cells & (1 << low_bits) - 1), unsigned(cells >> low_bits)


@inline
def clear_row(rows: np.ndarray, row: int) -> None:
    for lane in range(0, rows.shape[1], LANES):
        store(rows, row * rows.shape[1] + lane, splat(rows, 0))


@inline
def accumulate(sums: Accumulator, unions: Unions, first: int, end: int, vector: np.ndarray, total: int) -> int:
    """Adds a vector, times the weight of each of some unions, to that union's row, until no row is free.

    Args:
        sums: The accumulator.
        unions, first, end: The lists, and where these unions start and end.
        vector, total: A table of one row, and its exact sum.

    Returns:
        The position of the first union that it did not add.
    """
    numbering, found, used = sums.table.numbering, 0, sums.used[0]
    while first < end:
        cells = as_int64(unions.cells[unsigned(first)])
        low, high = _split(numbering, cells)
        if numbering.offsets[low] == NO_ROW:
            if used + numbering.group_sizes[high] > len(sums.table.rows):
                break
            numbering.offsets[low] = used
            used += numbering.group_sizes[high]
        row = numbering.offsets[low] + numbering.ranks[high]
        sums.targets[unsigned(found)], sums.cells[row] = row, cells
        found += sums.weights[row] == 0
        sums.weights[row] += unions.weights[unsigned(first)]
        first += 1
    for number in range(found):
        row, merged = sums.targets[number], unsigned(SCRATCH * unions.capacity + number)
        unions.weights[merged], unions.tags[merged] = sums.weights[row], 0
        sums.totals[row] += total * sums.weights[row]
        sums.weights[row] = 0
    sums.used[0], unions.sizes[SCRATCH] = used, found
    _add_rows(unions, as_int64(SCRATCH), vector, sums.targets, sums.table.rows)
    return first


@helper
def flush(sums: Accumulator, unions: Unions, half: Half, boundary: int, table: Table) -> int:
    """Adds the accumulator, times a boundary's bottom parts, to a table, and empties it. Returns the sum that it added.

    Args:
        sums: The accumulator. If no trace is factored out, it has nothing to flush.
        unions: Its SCRATCH lists must have room for SCAN times the boundary's parts.
        half, boundary: The options, and the first trace's boundary.
        table: The half's table.
    """
    batch, joined, added = SCRATCH * unions.capacity, (SCRATCH + 1) * unions.capacity, 0
    row = 0
    while row < sums.used[0]:
        size = 0
        while size < SCAN and row < sums.used[0]:
            at = batch + size
            unions.cells[at], unions.weights[at], unions.tags[at] = sums.cells[row], 1, row
            size += sums.totals[row] != 0
            row += 1
        unions.sizes[SCRATCH] = size
        extend(unions, as_int64(SCRATCH), half, as_int64(BOTTOM), boundary)
        for number in range(unions.sizes[SCRATCH + 1]):
            union = unsigned(joined + number)
            low, high = _split(table.numbering, as_int64(unions.cells[union]))
            sums.targets[number] = table.numbering.offsets[low] + table.numbering.ranks[high]
            added += unions.weights[union] * sums.totals[unions.tags[union]]
        _add_rows(unions, as_int64(SCRATCH + 1), sums.table.rows, sums.targets, table.rows)
        for done in range(batch, batch + size):
            low, _ = _split(sums.table.numbering, as_int64(unions.cells[done]))
            sums.table.numbering.offsets[low], sums.totals[unions.tags[done]] = NO_ROW, 0
            clear_row(sums.table.rows, as_int64(unions.tags[done]))
    sums.used[0] = 0
    return added
