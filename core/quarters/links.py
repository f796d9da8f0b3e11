"""The middle factor. A middle cut that misses an upper cut leaves a lower cut, whose row of the dense table counts.

A **link** is one word that says: add this row to these two sums. The sums are those of a **batch** of upper cuts, with
one sum for each cut and split. A row that counts several times has a link for each time.

The cuts of the two middle rows, each with the splits that can give it.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.matches import OVERRUN, append_matches
from ..compiler.simd import VECTOR_BYTES, aligned, and_not, load, splat, store
from .board import Board
from .buffers import Buffer
from .cuts import FIELD, FIELD_BITS, FIELDS, BandIndex, field_of, key_of, slot_of
from .terms import Terms, colourings_of, middle_diagonals, row_cuts

SUM_BITS = 16  # a link names each of its two sums in so many bits, and its row of the dense table in the upper 32
SUM_BYTES = 2 * VECTOR_BYTES  # a sum has a byte for each band of a panel
MAX_LINKS = VECTOR_BYTES // 8  # of one middle cut: it has at most 16 splits, since it is at most four free paths
HALF_BITS = 5  # a field's columns are looked up in two halves
WORDS = VECTOR_BYTES // 8


class Middles(NamedTuple):
    splits: int
    cuts: np.ndarray
    ways: np.ndarray  # [middle]: how many colourings each of its splits has with this cut
    links: np.ndarray  # [middle, link]: where its sums stand, two by two; an odd one out is paired with a spare sum
    link_counts: np.ndarray
    clashing: np.ndarray  # [vector of middles, half of a field, its columns, word]: the middles that take one of those


def _colourings(board: Board, rows: np.ndarray, diagonals: int) -> np.ndarray:
    cuts = row_cuts(board, rows)
    return cuts[(cuts & diagonals) == diagonals].reshape(len(rows), -1)


def _clashing(cuts: np.ndarray) -> np.ndarray:
    """The middles that pad the last vector clash with everything."""
    vectors = -(-len(cuts) // (64 * WORDS))
    starts = np.add.outer(FIELD_BITS * np.arange(FIELDS), [0, HALF_BITS]).ravel()
    takes = np.ones((len(starts), HALF_BITS, vectors * 64 * WORDS), np.bool_)
    takes[:, :, : len(cuts)] = (cuts & (1 << np.add.outer(starts, np.arange(HALF_BITS)))[:, :, None]) != 0
    words = np.packbits(takes, axis=2, bitorder="little").view(np.int64).reshape(len(starts), HALF_BITS, -1, WORDS)
    clashing = aligned((vectors, len(starts), 1 << HALF_BITS, WORDS), np.int64)
    for bit in range(HALF_BITS):
        clashing[:, :, 1 << bit : 2 << bit] = clashing[:, :, : 1 << bit] | words[:, bit].swapaxes(0, 1)[:, :, None]
    return clashing


def middles_of(board: Board, splits: np.ndarray) -> Middles:
    uppers, lowers = (_colourings(board, splits[:, side], middle_diagonals(board)[side]) for side in range(2))
    split, upper, lower = np.nonzero((uppers[:, :, None] & lowers[:, None, :]) == 0)
    cuts, middle = np.unique(uppers[split, upper] | lowers[split, lower], return_inverse=True)
    ways = np.bincount(middle * len(splits) + split, minlength=len(cuts) * len(splits)).reshape(-1, len(splits))
    middle, split = np.nonzero(ways)
    sums = np.full((len(cuts), 2 * MAX_LINKS), len(splits) * SUM_BYTES)
    sums[middle, (ways > 0).cumsum(axis=1)[middle, split] - 1] = split * SUM_BYTES
    links = sums[:, 0::2] | (sums[:, 1::2] << SUM_BITS)
    link_counts = (np.count_nonzero(ways, axis=1) + 1) // 2
    return Middles(len(splits), cuts, ways.max(axis=1, initial=0), links, link_counts, _clashing(cuts))


SUMS_IN_A_BATCH = 128  # they stay in the first-level cache
ROW_SHIFT = 2 * SUM_BITS
LOOK_AHEAD = 48  # links that may be read past the last, to fetch their rows early
_FULL = -1
_MIDDLE_BITS = 16  # a split has at most 24 × 24 middle cuts, and there are at most 70 splits
_FIELD_ONES = sum(1 << (FIELD_BITS * symbol) for symbol in range(FIELDS))
_ALL_FIELDS = FIELD * _FIELD_ONES


class Links(NamedTuple):
    splits: int
    links: np.ndarray
    starts: np.ndarray  # [derangement, batch]: its first link


class _Scratch(NamedTuple):
    open: np.ndarray  # a bit for each middle of one vector that misses the upper cut
    found: np.ndarray  # each upper cut of the batch with each middle that misses it, as one number
    rows: np.ndarray  # the row of the dense table that each of those leads to
    times: np.ndarray  # how many times that row counts


@inline
def cuts_in_a_batch(splits: int) -> int:
    return SUMS_IN_A_BATCH // (splits + 1)


@inline
def _has_empty_field(cut: int) -> bool:
    return ((cut - _FIELD_ONES) & ~cut & (_FIELD_ONES << (FIELD_BITS - 1))) != 0


@inline
def _has_twins(cut: int) -> bool:
    """Rotating five fields by one and by two brings every two of them together."""
    by_one = ((cut >> FIELD_BITS) | (cut << (4 * FIELD_BITS))) & _ALL_FIELDS
    by_two = ((cut >> (2 * FIELD_BITS)) | (cut << (3 * FIELD_BITS))) & _ALL_FIELDS
    return _has_empty_field(cut ^ by_one) | _has_empty_field(cut ^ by_two)


@helper
def _namings(cut: int) -> int:
    """Symbols with equal fields can take the pieces of a partition in any sequence."""
    namings = 1
    for symbol in range(1, FIELDS):
        twins = 0
        for other in range(symbol):
            twins += field_of(cut, symbol) == field_of(cut, other) != 0
        namings *= 1 + twins
    return namings


@inline
def _find_middles(m: Middles, cuts: np.ndarray, open_bits: np.ndarray, found: np.ndarray) -> int:
    size, clashing = as_int64(0), m.clashing
    for place in range(len(cuts)):
        for vector in range(len(clashing)):
            missing, first = splat(open_bits, -1), vector * 64 * WORDS
            for half in range(2 * FIELDS):
                columns = (field_of(cuts[place], half // 2) >> (HALF_BITS * (half % 2))) & ((1 << HALF_BITS) - 1)
                entry = ((vector * 2 * FIELDS + half) << HALF_BITS) + columns
                missing = and_not(missing, load(clashing, entry * WORDS))
            store(open_bits, 0, missing)
            for word in range(min(WORDS, (len(m.cuts) - first + 63) >> 6)):
                size = append_matches(
                    found, size, (place << _MIDDLE_BITS) + first + 64 * word, open_bits[unsigned(word)]
                )
    return size


@inline
def _place_and_middle(found: int) -> tuple[int, int]:
    return unsigned(as_int64(found) >> _MIDDLE_BITS), unsigned(as_int64(found) & ((1 << _MIDDLE_BITS) - 1))


@inline
def _find_rows(m: Middles, cuts: np.ndarray, whole: int, top: BandIndex, size: int, s: _Scratch) -> None:
    for k in range(size):
        place, middle = _place_and_middle(s.found[unsigned(k)])
        lower_cut = whole ^ cuts[place] ^ m.cuts[middle]
        s.rows[unsigned(k)] = slot_of(key_of(lower_cut, top.codes), top.shared.pilots, top.shared.slots)
        s.times[unsigned(k)] = m.ways[middle] * _namings(lower_cut) if _has_twins(lower_cut) else m.ways[middle]


@inline
def _write_links(m: Middles, found: int, carries: np.ndarray, s: _Scratch, links: np.ndarray, size: int) -> int:
    room, sums_of_a_cut = len(links) - MAX_LINKS - LOOK_AHEAD, (m.splits + 1) * SUM_BYTES * (1 + (1 << SUM_BITS))
    for k in range(found):
        place, middle = _place_and_middle(s.found[unsigned(k)])
        row, left = s.rows[unsigned(k)], s.times[unsigned(k)]
        count, pairs = m.link_counts[middle], load(m.links, as_int64(middle) * MAX_LINKS)
        while True:
            if size > room:
                return _FULL
            store(links, size, pairs + splat(links, (row << ROW_SHIFT) + as_int64(place) * sums_of_a_cut))
            size, left = size + count, left - 1
            if left == 0:
                row, left = as_int64(carries[unsigned(row)]), s.times[unsigned(k)]
                if row == 0:
                    break
    return size


@kernel
def _link(
    m: Middles, t: Terms, wholes: np.ndarray, top: BandIndex, carries: np.ndarray, s: _Scratch, out: Links
) -> int:
    size, step = as_int64(0), cuts_in_a_batch(m.splits)
    for derangement in range(len(wholes)):
        cuts = t.cuts[t.cut_starts[derangement] : t.cut_starts[derangement + 1]]
        batches = (len(cuts) + step - 1) // step
        for batch in range(batches):
            out.starts[derangement, batch] = size
            own_cuts = cuts[batch * step : (batch + 1) * step]
            found = _find_middles(m, own_cuts, s.open, s.found)
            _find_rows(m, own_cuts, wholes[derangement], top, found, s)
            size = _write_links(m, found, carries, s, out.links, size)
            if size == _FULL:
                return _FULL
        out.starts[derangement, batches:] = size
    return size


def most_cuts(terms: Terms, splits: int) -> int:
    """Gives the cuts of the derangement that has the most, rounded up to whole batches."""
    step = SUMS_IN_A_BATCH // (splits + 1)
    return -(-int(np.diff(terms.cut_starts).max()) // step) * step


class Linker:
    """It has buffers of its own, so each result replaces the one before."""

    def __init__(self) -> None:
        self._links, self._starts, self._lists, self._middles = Buffer(), Buffer(), Buffer(), Buffer()

    def link(self, board: Board, terms: Terms, middles: Middles, top: BandIndex, carries: np.ndarray) -> Links:
        step = SUMS_IN_A_BATCH // (middles.splits + 1)
        starts = self._starts.array((len(board.derangements), most_cuts(terms, middles.splits) // step + 1), np.int64)
        longest = step * len(middles.cuts) + OVERRUN
        lists = self._lists.array((2, longest), np.int64)
        scratch = _Scratch(aligned(WORDS, np.int64), self._middles.array((longest,), np.uint32), *lists)
        room = 10 * middles.splits * int(terms.cut_starts[-1]) + 1000  # at a guess
        while True:
            links = Links(middles.splits, self._links.at_least(room, np.int64), starts)
            if _link(middles, terms, colourings_of(board).wholes, top, carries, scratch, links) != _FULL:
                return links
            room = 2 * len(links.links)
