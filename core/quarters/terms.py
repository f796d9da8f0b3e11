"""Lists the terms, which are the sparse factor of f = terms · links · dense table.

A **colouring** of an upper band assigns each of its cells to a symbol of the half. Each colouring gives a **term**: the
index of its cut, among the distinct upper cuts of its derangement.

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

TERM_LOOK_AHEAD = 48  # the prefetch distance, so this many terms may be read past the last
_BUFFER_FULL = -1
_MAX_COLOURINGS = 24 * 6**3  # a row with one diagonal cell has 24 ways, and a row with two has 6


class Colourings(NamedTuple):
    """The ways for a half's symbols to fill each single upper row, for each derangement."""

    cuts: np.ndarray  # [derangement, box − 1, index of the opposite row in `lower_rows`, way]
    counts: np.ndarray  # [derangement, box − 1, index]: the number of ways
    reserved: np.ndarray  # [derangement]: the column that a symbol keeps free for the lower band's diagonal cell
    full_cuts: np.ndarray  # [derangement]: XOR with an upper and a middle cut turns this into the lower cut


class Terms(NamedTuple):
    """The terms of some upper bands, for each derangement."""

    bands: int
    terms: np.ndarray  # the index of each colouring's cut within its derangement, in order of first use
    term_starts: np.ndarray  # [derangement, band]: its first term; the bands are padded to whole tiles
    cuts: np.ndarray  # the distinct upper cuts, which include the reserved column
    cut_starts: np.ndarray  # [derangement]: its first cut


class _Scratch(NamedTuple):
    """The buffers of `_list_terms`."""

    partial: np.ndarray  # [rows done]: the colourings of the band's first rows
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
def colourings_of(board: Board) -> Colourings:
    """Returns the colourings of every upper row of a board."""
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
    return Colourings(cuts, counts, reserved, (everything ^ reserved) | marks)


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
def _colour_band(colourings: Colourings, derangement: int, bands: np.ndarray, band: int, scratch: _Scratch) -> None:
    """Lists the cuts of a band's colourings, reusing the leading rows that it shares with the previous band.

    Args:
        colourings: The colourings of single rows.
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
        ways = colourings.cuts[derangement, row, index, : colourings.counts[derangement, row, index]]
        scratch.sizes[row + 1] = _add_row(scratch.partial[row, : scratch.sizes[row]], ways, scratch.partial[row + 1])


@helper
def _number_cuts(found: np.ndarray, hash_table: np.ndarray, cuts: np.ndarray, distinct: int, terms: np.ndarray) -> int:
    """Converts cuts to terms, and returns the new number of distinct cuts.

    Args:
        found: Shape (colourings,). The cuts to convert.
        hash_table: Shape (a power of two,). The index plus one of each distinct cut, or 0. New cuts are inserted.
        cuts: Shape (capacity,). The distinct cuts. New ones are appended.
        distinct: The number of distinct cuts so far.
        terms: Shape (at least colourings,). Receives the index of each cut in `found`.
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
        terms[index] = hash_table[slot] - 1
    return distinct


@kernel
def _list_terms(colourings: Colourings, bands: np.ndarray, scratch: _Scratch, out: Terms) -> int:
    """Lists the terms of every derangement and band, and returns their number, or _BUFFER_FULL.

    Args:
        colourings: The colourings of single rows.
        bands: Shape (bands, k − 1). Lower bands from `Board.bands`, whose opposites are coloured.
        scratch: Scratch space.
        out: Receives the terms and the distinct cuts.
    """
    size, height, capacity = 0, bands.shape[1], len(out.terms) - TERM_LOOK_AHEAD
    for derangement in range(len(colourings.reserved)):
        cuts, distinct = out.cuts[out.cut_starts[derangement] :], as_int64(0)
        scratch.hash_table[:] = 0
        scratch.partial[0, 0], scratch.sizes[0] = colourings.reserved[derangement], 1
        for band in range(len(bands)):
            _colour_band(colourings, derangement, bands, band, scratch)
            found = scratch.partial[height, : scratch.sizes[height]]
            if size + len(found) > capacity or 2 * (distinct + len(found)) > len(scratch.hash_table):
                return _BUFFER_FULL
            out.term_starts[derangement, band] = size
            distinct = _number_cuts(found, scratch.hash_table, cuts, distinct, out.terms[size:])
            size += len(found)
        out.term_starts[derangement, len(bands) :] = size
        out.cut_starts[derangement + 1] = out.cut_starts[derangement] + distinct
    return size


class TermLister:
    """Lists terms in reusable buffers, so each result invalidates the previous one."""

    def __init__(self) -> None:
        self._terms, self._cuts, self._hash_table = Buffer(), Buffer(), Buffer()
        self._partial = np.empty((5, _MAX_COLOURINGS + 1), np.int64)

    def list_terms(self, board: Board, bands: np.ndarray) -> Terms:
        """Returns the terms of the upper bands that are opposite to these lower bands."""
        count, padded = len(board.derangements), -(-len(bands) // TILE) * TILE
        capacity = 1 << (40 * len(bands) + 2000).bit_length()  # a first guess at twice the cuts of a derangement
        while True:
            scratch = _Scratch(self._partial, np.zeros(5, np.int64), self._hash_table.array((capacity,), np.uint32))
            terms = Terms(
                len(bands),
                self._terms.at_least(4 * count * capacity, np.uint32),
                np.zeros((count, padded + 1), np.int64),
                self._cuts.array((count * capacity // 2,), np.int64),
                np.zeros(count + 1, np.int64),
            )
            if _list_terms(colourings_of(board), bands, scratch, terms) != _BUFFER_FULL:
                return terms
            capacity *= 2
