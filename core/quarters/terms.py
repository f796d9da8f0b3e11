"""The sparse factor: each upper band's colourings, for each derangement. A **term** is the number of one's cut.

The ways for a half's symbols to fill one upper row, for each derangement.

Fields are given out by role, so that the middle rows look the same to every derangement. Field 0 is the symbol with
box 0's main-diagonal cell, and field 1 is the symbol with box 0's anti-diagonal cell.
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


class Colourings(NamedTuple):
    cuts: np.ndarray  # [derangement, box − 1, place of the opposite row in `lower_rows`, way]
    counts: np.ndarray  # [derangement, box − 1, place]
    reserved: np.ndarray  # [derangement]: the column that a symbol keeps free for the lower band's diagonal cell
    wholes: np.ndarray  # [derangement]: less an upper and a middle cut, this leaves the lower band's cut


def bit_of(field: int, column: int) -> int:
    return 1 << (FIELD_BITS * field + column)


def row_cuts(board: Board, rows: np.ndarray) -> np.ndarray:
    """Gives every way to deal the cells of each row out to the symbols, as cuts of shape (rows, ways)."""
    columns = np.nonzero((rows[:, None] >> np.arange(board.order)) & 1)[1].reshape(len(rows), board.boxes)
    dealt = columns[:, np.array(list(permutations(range(board.boxes))))]
    return np.asarray((1 << (dealt + FIELD_BITS * np.arange(board.boxes))).sum(axis=2))


def middle_diagonals(board: Board) -> tuple[int, int]:
    """Gives the diagonal cells that a half has in the upper middle row, and in the lower one."""
    if board.pattern:
        return bit_of(0, 0), bit_of(1, 0)
    return bit_of(0, 0) | bit_of(1, board.boxes), 0


@cache
def colourings_of(board: Board) -> Colourings:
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
            good = (every[box] & (needed | forbidden)) == needed
            rows, ways = np.nonzero(good)
            cuts[number, box - 1, rows, good.cumsum(axis=1)[rows, ways] - 1] = every[box][rows, ways]
            counts[number, box - 1, : len(good)] = good.sum(axis=1)
    everything = sum(board.all_columns << (FIELD_BITS * field) for field in range(boxes))
    marks = (reserved >> MARKED_COLUMN) * MARK
    return Colourings(cuts, counts, reserved, (everything ^ reserved) | marks)


_FULL = -1
_MAX_COLOURINGS = 24 * 6**3  # a row with one diagonal cell has 24 ways, and a row with two has 6


class Terms(NamedTuple):
    bands: int
    terms: np.ndarray  # cuts are numbered within their derangement, by first use
    term_starts: np.ndarray  # [derangement, band]: its first term; the bands are padded to whole tiles
    cuts: np.ndarray  # with the reserved column
    cut_starts: np.ndarray  # [derangement]: its first cut


class _Scratch(NamedTuple):
    partial: np.ndarray  # [rows done]: the colourings of the band's first rows
    sizes: np.ndarray
    numbers: np.ndarray  # [hash of a cut]: its number plus one


@inline
def _add_row(before: np.ndarray, ways: np.ndarray, after: np.ndarray) -> int:
    size = 0
    for way in ways:
        for cut in before:
            after[unsigned(size)] = cut | way
            size += (cut & way) == 0
    return size


@helper
def _colour_band(c: Colourings, derangement: int, bands: np.ndarray, band: int, s: _Scratch) -> None:
    """It starts at the first row that differs from the band before."""
    first = 0
    while band and bands[band, first] == bands[band - 1, first]:
        first += 1
    for row in range(first, bands.shape[1]):
        place = bands[band, row]
        ways = c.cuts[derangement, row, place, : c.counts[derangement, row, place]]
        s.sizes[row + 1] = _add_row(s.partial[row, : s.sizes[row]], ways, s.partial[row + 1])


@helper
def _number_cuts(found: np.ndarray, numbers: np.ndarray, cuts: np.ndarray, known: int, terms: np.ndarray) -> int:
    """Writes the terms for some cuts, and returns how many different cuts are known then."""
    for place in range(len(found)):
        cut = found[place]
        slot = hashed(cut, len(numbers))
        while numbers[slot] and cuts[unsigned(numbers[slot] - 1)] != cut:
            slot = unsigned(as_int64(slot + np.uint64(1)) & (len(numbers) - 1))
        if numbers[slot] == 0:
            cuts[unsigned(known)] = cut
            known += 1
            numbers[slot] = known
        terms[place] = numbers[slot] - 1
    return known


@kernel
def _list_terms(c: Colourings, bands: np.ndarray, s: _Scratch, t: Terms) -> int:
    """Returns _FULL if the terms or the cuts of a derangement need more room."""
    size, height = 0, bands.shape[1]
    for derangement in range(len(c.reserved)):
        cuts, known = t.cuts[t.cut_starts[derangement] :], as_int64(0)
        s.numbers[:] = 0
        s.partial[0, 0], s.sizes[0] = c.reserved[derangement], 1
        for band in range(len(bands)):
            _colour_band(c, derangement, bands, band, s)
            found = s.partial[height, : s.sizes[height]]
            if size + len(found) > len(t.terms) or 2 * (known + len(found)) > len(s.numbers):
                return _FULL
            t.term_starts[derangement, band] = size
            known = _number_cuts(found, s.numbers, cuts, known, t.terms[size:])
            size += len(found)
        t.term_starts[derangement, len(bands) :] = size
        t.cut_starts[derangement + 1] = t.cut_starts[derangement] + known
    return size


class TermLister:
    """It has buffers of its own, so each listing replaces the one before."""

    def __init__(self) -> None:
        self._terms, self._cuts, self._numbers = Buffer(), Buffer(), Buffer()
        self._partial = np.empty((5, _MAX_COLOURINGS + 1), np.int64)

    def list_terms(self, board: Board, bands: np.ndarray) -> Terms:
        """Takes lower bands, and colours their opposites."""
        count, padded = len(board.derangements), -(-len(bands) // TILE) * TILE
        room = 1 << (40 * len(bands) + 2000).bit_length()  # twice the cuts of a derangement, at a guess
        while True:
            scratch = _Scratch(self._partial, np.zeros(5, np.int64), self._numbers.array((room,), np.uint32))
            terms = Terms(
                len(bands),
                self._terms.at_least(4 * count * room, np.uint32),
                np.zeros((count, padded + 1), np.int64),
                self._cuts.array((count * room // 2,), np.int64),
                np.zeros(count + 1, np.int64),
            )
            if _list_terms(colourings_of(board), bands, scratch, terms) != _FULL:
                return terms
            room *= 2
