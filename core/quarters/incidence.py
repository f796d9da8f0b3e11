"""Builds the incidence matrix, which is the sparse factor of f = incidence · links · dense table.

An **assignment** gives each cell of an upper band to a symbol of the half. For each derangement, the **incidence
matrix** counts the assignments of each band that have each cut.

Fields are assigned by role, so that the middle rows are the same for every derangement. Field 0 is the symbol with box
0's main-diagonal cell, and field 1 is the symbol with box 0's anti-diagonal cell.
"""

from functools import cache
from itertools import permutations
from math import factorial
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, hashed, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import TILE
from .board import Board
from .buffers import Buffer
from .cuts import FIELD_BITS, MARK, MARKED_COLUMN

INDEX_LOOK_AHEAD = 48  # the prefetch distance, so this many indices may be read past the last
_BUFFER_FULL = -1
_MAX_ASSIGNMENTS = 24 * 6**3  # a row with one diagonal cell has 24 ways, and a row with two has 6


class Assignments(NamedTuple):
    """The ways for a half's symbols to fill each single upper row, for each derangement."""

    cuts: np.ndarray  # [derangement, box − 1, index of the opposite row in `lower_rows`, way]
    counts: np.ndarray  # [derangement, box − 1, index]: the number of ways
    reserved: np.ndarray  # [derangement]: the column that a symbol keeps free for the lower band's diagonal cell
    full_cuts: np.ndarray  # [derangement]: XOR with an upper and a middle cut turns this into the lower cut


class Incidence(NamedTuple):
    """The incidence matrix of some upper bands for each derangement, in compressed sparse row (CSR) form."""

    bands: int
    indices: np.ndarray  # the index of each assignment's cut within its derangement, in order of first use
    band_starts: np.ndarray  # [derangement, band]: its first index; the bands are padded to whole tiles
    cuts: np.ndarray  # the distinct upper cuts, which include the reserved column
    cut_starts: np.ndarray  # [derangement]: its first cut


class _Scratch(NamedTuple):
    """The buffers of `_build`."""

    partial: np.ndarray  # [rows done]: the assignments of the band's first rows
    sizes: np.ndarray
    hash_table: np.ndarray  # [slot]: the index of a cut plus one, or 0, with linear probing


def bit_of(field: int, column: int) -> int:
    """Returns the bit of a cut that says that this field has this column."""
    return 1 << (FIELD_BITS * field + column)


def row_cuts(board: Board, rows: np.ndarray) -> np.ndarray:
    """Returns every way to assign the cells of each row to the symbols, as cuts of shape (rows, ways)."""
    columns = np.nonzero((rows[:, None] >> np.arange(board.order)) & 1)[1].reshape(len(rows), board.boxes)
    assigned = columns[:, np.array(list(permutations(range(board.boxes))))]
    return np.asarray((1 << (assigned + FIELD_BITS * np.arange(board.boxes))).sum(axis=2))


def middle_diagonals(board: Board) -> tuple[int, int]:
    """Returns the diagonal cells that a half has in the upper middle row and in the lower one, as two cuts."""
    if board.pattern:
        return bit_of(0, 0), bit_of(1, 0)
    return bit_of(0, 0) | bit_of(1, board.boxes), 0


@cache
def assignments_of(board: Board) -> Assignments:
    """Returns the assignments of every upper row of a board."""
    boxes, derangements = board.boxes, board.derangements
    shape = (len(derangements), boxes - 1, max(map(len, board.lower_rows)))
    cuts, counts = np.zeros((*shape, factorial(boxes - 1)), np.int64), np.zeros(shape, np.int64)
    reserved = np.zeros(len(derangements), np.int64)
    every = [row_cuts(board, board.opposite(rows)) for rows in board.lower_rows]
    for number, derangement in enumerate(derangements):
        symbols = list(dict.fromkeys([0, derangement.index(0), *range(boxes)]))
        anti_field = [symbols.index(derangement.index(box)) for box in range(boxes)]
        if board.pattern > 1:
            reserved[number] = bit_of(anti_field[MARKED_COLUMN], MARKED_COLUMN)
        forbidden = sum(middle_diagonals(board)) | reserved[number]
        for box in range(1, boxes):
            needed = bit_of(symbols.index(box), box)
            if box >= board.pattern:
                needed |= bit_of(anti_field[box], boxes + box)
            valid = (every[box] & (needed | forbidden)) == needed
            rows, ways = np.nonzero(valid)
            cuts[number, box - 1, rows, valid.cumsum(axis=1)[rows, ways] - 1] = every[box][rows, ways]
            counts[number, box - 1, : len(valid)] = valid.sum(axis=1)
    everything = sum(board.all_columns << (FIELD_BITS * field) for field in range(boxes))
    marks = (reserved >> MARKED_COLUMN) * MARK
    return Assignments(cuts, counts, reserved, (everything ^ reserved) | marks)


@inline
def _add_row(before: np.ndarray, ways: np.ndarray, after: np.ndarray) -> int:
    """Writes to `after` the union of each disjoint pair of a cut in `before` and one in `ways`. Returns how many."""
    size = 0
    for way in ways:
        for cut in before:
            after[unsigned(size)] = cut | way
            size += (cut & way) == 0
    return size


@helper
def _assign_band(assignments: Assignments, derangement: int, bands: np.ndarray, band: int, scratch: _Scratch) -> None:
    """Lists the cuts of a band's assignments, reusing the leading rows that it shares with the previous band.

    Args:
        assignments: The assignments of single rows.
        derangement: The index of the derangement.
        bands: Shape (bands, k − 1). Each band's rows, as indices into `Board.lower_rows`.
        band: The index of the band. The previous call must have been for the band before it, unless it is 0.
        scratch: Its `partial` and `sizes` receive the cuts after each row.
    """
    first = 0
    while band and bands[band, first] == bands[band - 1, first]:
        first += 1
    for row in range(first, bands.shape[1]):
        index = bands[band, row]
        ways = assignments.cuts[derangement, row, index, : assignments.counts[derangement, row, index]]
        scratch.sizes[row + 1] = _add_row(scratch.partial[row, : scratch.sizes[row]], ways, scratch.partial[row + 1])


@helper
def _number_cuts(
    found: np.ndarray, hash_table: np.ndarray, cuts: np.ndarray, distinct: int, indices: np.ndarray
) -> int:
    """Converts cuts to their indices, and returns the new number of distinct cuts.

    Args:
        found: Shape (assignments,). The cuts to convert.
        hash_table: Shape (a power of two,). The index plus one of each distinct cut, or 0. New cuts are inserted.
        cuts: Shape (capacity,). The distinct cuts. New ones are appended.
        distinct: The number of distinct cuts so far.
        indices: Shape (at least assignments,). Receives the index of each cut in `found`.
    """
    for index in range(len(found)):
        cut = found[index]
        slot = hashed(cut, len(hash_table))
        while hash_table[slot] and cuts[unsigned(hash_table[slot] - 1)] != cut:
            slot = unsigned(as_int64(slot + np.uint64(1)) & (len(hash_table) - 1))
        if hash_table[slot] == 0:
            cuts[unsigned(distinct)] = cut
            distinct += 1
            hash_table[slot] = distinct
        indices[index] = hash_table[slot] - 1
    return distinct


@kernel
def _build(assignments: Assignments, bands: np.ndarray, scratch: _Scratch, out: Incidence) -> int:
    """Builds the incidence matrix of every derangement, and returns the number of indices, or _BUFFER_FULL.

    Args:
        assignments: The assignments of single rows.
        bands: Shape (bands, k − 1). Lower bands from `Board.bands`, whose opposites are the upper bands.
        scratch: Scratch space.
        out: Receives the indices and the distinct cuts.
    """
    size, height, capacity = 0, bands.shape[1], len(out.indices) - INDEX_LOOK_AHEAD
    for derangement in range(len(assignments.reserved)):
        cuts, distinct = out.cuts[out.cut_starts[derangement] :], as_int64(0)
        scratch.hash_table[:] = 0
        scratch.partial[0, 0], scratch.sizes[0] = assignments.reserved[derangement], 1
        for band in range(len(bands)):
            _assign_band(assignments, derangement, bands, band, scratch)
            found = scratch.partial[height, : scratch.sizes[height]]
            if size + len(found) > capacity or 2 * (distinct + len(found)) > len(scratch.hash_table):
                return _BUFFER_FULL
            out.band_starts[derangement, band] = size
            distinct = _number_cuts(found, scratch.hash_table, cuts, distinct, out.indices[size:])
            size += len(found)
        out.band_starts[derangement, len(bands) :] = size
        out.cut_starts[derangement + 1] = out.cut_starts[derangement] + distinct
    return size


class IncidenceBuilder:
    """Builds incidence matrices in reusable buffers, so each result invalidates the previous one."""

    def __init__(self) -> None:
        self._indices, self._cuts, self._hash_table = Buffer(), Buffer(), Buffer()
        self._partial = np.empty((5, _MAX_ASSIGNMENTS + 1), np.int64)

    def build(self, board: Board, bands: np.ndarray) -> Incidence:
        """Returns the incidence matrices of the upper bands that are opposite to these lower bands."""
        count, padded = len(board.derangements), -(-len(bands) // TILE) * TILE
        capacity = 1 << (40 * len(bands) + 2000).bit_length()  # a first guess at twice the cuts of a derangement
        while True:
            scratch = _Scratch(self._partial, np.zeros(5, np.int64), self._hash_table.array((capacity,), np.uint32))
            incidence = Incidence(
                len(bands),
                self._indices.at_least(4 * count * capacity, np.uint32),
                np.zeros((count, padded + 1), np.int64),
                self._cuts.array((count * capacity // 2,), np.int64),
                np.zeros(count + 1, np.int64),
            )
            if _build(assignments_of(board), bands, scratch, incidence) != _BUFFER_FULL:
                return incidence
            capacity *= 2
