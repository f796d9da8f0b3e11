"""The sparse factor: each upper band's colourings, for each derangement. A **term** is the number of one's cut."""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import at, hashed, variable
from ..compiler.jit import helper, inline, kernel
from ..compiler.narrow_lanes import TILE
from .board import Board
from .buffers import Buffer
from .colourings import Colourings, colourings_of

_FULL = -1
_MOST_COLOURINGS = 24 * 6**3  # a row with one diagonal cell has 24 ways, and a row with two has 6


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
            after[at(size)] = cut | way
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
        while numbers[slot] and cuts[at(numbers[slot] - 1)] != cut:
            slot = at(variable(slot + np.uint64(1)) & (len(numbers) - 1))
        if numbers[slot] == 0:
            cuts[at(known)] = cut
            known += 1
            numbers[slot] = known
        terms[place] = numbers[slot] - 1
    return known


@kernel
def _list_terms(c: Colourings, bands: np.ndarray, s: _Scratch, t: Terms) -> int:
    """Returns _FULL if the terms or the cuts of a derangement need more room."""
    size, height = 0, bands.shape[1]
    for derangement in range(len(c.reserved)):
        cuts, known = t.cuts[t.cut_starts[derangement] :], variable(0)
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
        self._partial = np.empty((5, _MOST_COLOURINGS + 1), np.int64)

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
