"""Lists the links, which are the middle factor of f = incidence · links · dense table.

A **middle** is a cut of the two middle rows. An upper cut and a disjoint middle determine a lower cut, whose row of the
dense table must be added to a sum for that upper cut and each split that has the middle.

A **link** is one word that names a table row and two such sums. The sums are those of a **batch** of upper cuts, with
one sum for each cut and split. A table row that is added several times has a link for each time.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, has_zero_digit, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import prefetch
from ..compiler.matches import OVERRUN, append_sparse_matches
from ..compiler.simd import VECTOR_BYTES, aligned, and_not, load, splat, store
from .board import Board
from .buffers import Buffer
from .cuts import FIELD, FIELD_BITS, FIELDS, BandHash, field_of, key_of, slot_of
from .incidence import Incidence, assignments_of, middle_diagonals, row_cuts

SUM_BITS = 16  # a link names each of its two sums in this many bits, and its row of the dense table in the upper 32
SUM_BYTES = 2 * VECTOR_BYTES  # a sum has a byte for each band of a panel
MAX_LINKS = VECTOR_BYTES // 8  # of one middle cut: it has at most 16 splits, since it is at most four free paths
HALF_BITS = 5  # a field's columns are looked up in two halves
WORDS = VECTOR_BYTES // 8

SUMS_IN_A_BATCH = 128  # they stay in the L1 cache
TABLE_ROW_SHIFT = 2 * SUM_BITS
LOOK_AHEAD = 48  # the prefetch distance, so this many links may be read past the last
_BUFFER_FULL = -1
_MIDDLE_BITS = 16  # a split has at most 24 × 24 middle cuts, and there are at most 70 splits
_FIELD_ONES = sum(1 << (FIELD_BITS * symbol) for symbol in range(FIELDS))
_ALL_FIELDS = FIELD * _FIELD_ONES


class Middles(NamedTuple):
    """The distinct cuts of the middle rows for a group of splits, each with the splits that have it."""

    splits: int
    cuts: np.ndarray
    ways: np.ndarray  # [middle]: how many assignments each of its splits has with this cut
    links: np.ndarray  # [middle, link]: the offsets of its sums, in pairs; an odd one is paired with a dummy sum
    link_counts: np.ndarray
    conflicts: np.ndarray  # [vector, half of a field, its columns, word]: a bitset of the middles that take one


class Links(NamedTuple):
    """The links of every derangement, batch by batch."""

    splits: int
    links: np.ndarray
    starts: np.ndarray  # [derangement, batch]: its first link


class _Scratch(NamedTuple):
    """The buffers in which one batch's links are found."""

    disjoint: np.ndarray  # a bitset of the middles of one vector that are disjoint from the upper cut
    found: np.ndarray  # each disjoint pair of an upper cut of the batch and a middle, packed in one number
    table_rows: np.ndarray  # the row of the dense table that each of those leads to
    repeats: np.ndarray  # how many times that row counts


def _assignments(board: Board, rows: np.ndarray, diagonals: int) -> np.ndarray:
    """Returns the cuts of each row that include these diagonal cells, with shape (rows, ways)."""
    cuts = row_cuts(board, rows)
    return cuts[(cuts & diagonals) == diagonals].reshape(len(rows), -1)


def _conflicts(cuts: np.ndarray) -> np.ndarray:
    """Returns the lookup table `Middles.conflicts`. The padding of the last vector is marked as taking every column."""
    vectors = -(-len(cuts) // (64 * WORDS))
    starts = np.add.outer(FIELD_BITS * np.arange(FIELDS), [0, HALF_BITS]).ravel()
    takes = np.ones((len(starts), HALF_BITS, vectors * 64 * WORDS), np.bool_)
    takes[:, :, : len(cuts)] = (cuts & (1 << np.add.outer(starts, np.arange(HALF_BITS)))[:, :, None]) != 0
    words = np.packbits(takes, axis=2, bitorder="little").view(np.int64).reshape(len(starts), HALF_BITS, -1, WORDS)
    conflicts = aligned((vectors, len(starts), 1 << HALF_BITS, WORDS), np.int64)
    for bit in range(HALF_BITS):
        conflicts[:, :, 1 << bit : 2 << bit] = conflicts[:, :, : 1 << bit] | words[:, bit].swapaxes(0, 1)[:, :, None]
    return conflicts


def middles_of(board: Board, splits: np.ndarray) -> Middles:
    """Returns the middles of some splits, which have shape (splits, 2): an upper and a lower row each."""
    uppers, lowers = (_assignments(board, splits[:, side], middle_diagonals(board)[side]) for side in range(2))
    split, upper, lower = np.nonzero((uppers[:, :, None] & lowers[:, None, :]) == 0)
    cuts, middle = np.unique(uppers[split, upper] | lowers[split, lower], return_inverse=True)
    ways = np.bincount(middle * len(splits) + split, minlength=len(cuts) * len(splits)).reshape(-1, len(splits))
    middle, split = np.nonzero(ways)
    sums = np.full((len(cuts), 2 * MAX_LINKS), len(splits) * SUM_BYTES)
    sums[middle, (ways > 0).cumsum(axis=1)[middle, split] - 1] = split * SUM_BYTES
    links = sums[:, 0::2] | (sums[:, 1::2] << SUM_BITS)
    link_counts = (np.count_nonzero(ways, axis=1) + 1) // 2
    return Middles(len(splits), cuts, ways.max(axis=1, initial=0), links, link_counts, _conflicts(cuts))


def _cuts_in_a_batch(splits: int) -> int:
    """Returns the number of upper cuts in a batch. Each has a sum for every split, and one dummy sum."""
    return SUMS_IN_A_BATCH // (splits + 1)


cuts_in_a_batch = inline(_cuts_in_a_batch)  # for kernels


@inline
def _has_equal_fields(cut: int) -> bool:
    """Returns whether two fields are equal. Rotating five fields by one and by two compares every pair."""
    by_one = ((cut >> FIELD_BITS) | (cut << (4 * FIELD_BITS))) & _ALL_FIELDS
    by_two = ((cut >> (2 * FIELD_BITS)) | (cut << (3 * FIELD_BITS))) & _ALL_FIELDS
    return has_zero_digit(cut ^ by_one, _FIELD_ONES, FIELD_BITS) | has_zero_digit(cut ^ by_two, _FIELD_ONES, FIELD_BITS)


@helper
def _labellings(cut: int) -> int:
    """Returns the number of ways to permute the symbols whose fields are equal and not empty."""
    labellings = 1
    for symbol in range(1, FIELDS):
        equal = 0
        for other in range(symbol):
            equal += field_of(cut, symbol) == field_of(cut, other) != 0
        labellings *= 1 + equal
    return labellings


@inline
def _find_middles(middles: Middles, cuts: np.ndarray, disjoint: np.ndarray, found: np.ndarray) -> int:
    """Lists the disjoint pairs of an upper cut and a middle, and returns how many there are.

    Args:
        middles: The middles.
        cuts: Shape (cuts in the batch,). The upper cuts.
        disjoint: Shape (WORDS,). Scratch space for one vector.
        found: Shape (capacity,). Receives each pair, with the cut's index above the middle's 16 bits.
    """
    size, conflicts = as_int64(0), middles.conflicts
    for cut_index in range(len(cuts)):
        for vector in range(len(conflicts)):
            disjoint_bits, first = splat(disjoint, -1), vector * 64 * WORDS
            for half in range(2 * FIELDS):
                columns = (field_of(cuts[cut_index], half // 2) >> (HALF_BITS * (half % 2))) & ((1 << HALF_BITS) - 1)
                entry = ((vector * 2 * FIELDS + half) << HALF_BITS) + columns
                disjoint_bits = and_not(disjoint_bits, load(conflicts, entry * WORDS))
            store(disjoint, 0, disjoint_bits)
            for word in range(min(WORDS, (len(middles.cuts) - first + 63) >> 6)):
                size = append_sparse_matches(
                    found, size, (cut_index << _MIDDLE_BITS) + first + 64 * word, disjoint[unsigned(word)]
                )
    return size


@inline
def _cut_and_middle(found: int) -> tuple[int, int]:
    """Unpacks a pair from `_find_middles` into the index of its upper cut and that of its middle."""
    return unsigned(as_int64(found) >> _MIDDLE_BITS), unsigned(as_int64(found) & ((1 << _MIDDLE_BITS) - 1))


@inline
def _find_table_rows(
    middles: Middles, cuts: np.ndarray, full_cut: int, band_hash: BandHash, size: int, scratch: _Scratch
) -> None:
    """Finds each pair's row of the dense table, and how many times that row counts.

    Args:
        middles: The middles.
        cuts: Shape (cuts in the batch,). The upper cuts.
        full_cut: The derangement's entry of `Assignments.full_cuts`.
        band_hash: The hash of the dense table.
        size: The number of pairs.
        scratch: Holds the pairs in `found`. Its `table_rows` and `repeats` receive the results.
    """
    for k in range(size):
        cut_index, middle = _cut_and_middle(scratch.found[unsigned(k)])
        lower_cut = full_cut ^ cuts[cut_index] ^ middles.cuts[middle]
        scratch.table_rows[unsigned(k)] = slot_of(
            key_of(lower_cut, band_hash.codes), band_hash.shared.pilots, band_hash.shared.slots
        )
        scratch.repeats[unsigned(k)] = (
            middles.ways[middle] * _labellings(lower_cut) if _has_equal_fields(lower_cut) else middles.ways[middle]
        )


@inline
def _write_links(
    middles: Middles, found: int, carries: np.ndarray, scratch: _Scratch, links: np.ndarray, size: int
) -> int:
    """Appends the links of a batch, and returns the new number of links, or _BUFFER_FULL.

    Args:
        middles: The middles.
        found: The number of pairs in `scratch`.
        carries: Shape (rows of the dense table,). The spare row that continues each row, or 0.
        scratch: Holds the pairs, with their table rows and repeats.
        links: Shape (capacity,). Receives the links.
        size: The number of links so far.
    """
    capacity = len(links) - MAX_LINKS - LOOK_AHEAD
    sums_of_a_cut = (middles.splits + 1) * SUM_BYTES * (1 + (1 << SUM_BITS))
    for k in range(found):
        prefetch(carries, scratch.table_rows[unsigned(k)])
    for k in range(found):
        cut_index, middle = _cut_and_middle(scratch.found[unsigned(k)])
        row, remaining = scratch.table_rows[unsigned(k)], scratch.repeats[unsigned(k)]
        count, pairs = middles.link_counts[middle], load(middles.links, as_int64(middle) * MAX_LINKS)
        while True:
            if size > capacity:
                return _BUFFER_FULL
            store(links, size, pairs + splat(links, (row << TABLE_ROW_SHIFT) + as_int64(cut_index) * sums_of_a_cut))
            size, remaining = size + count, remaining - 1
            if remaining == 0:
                row, remaining = as_int64(carries[unsigned(row)]), scratch.repeats[unsigned(k)]
                if row == 0:
                    break
    return size


@kernel
def _link(
    middles: Middles,
    incidence: Incidence,
    full_cuts: np.ndarray,
    band_hash: BandHash,
    carries: np.ndarray,
    scratch: _Scratch,
    out: Links,
) -> int:
    """Lists the links of every derangement, and returns their number, or _BUFFER_FULL.

    Args:
        middles: The middles of one group of splits.
        incidence: The incidence matrices, of which only the upper cuts are used.
        full_cuts: Shape (derangements,). XOR with an upper cut and a middle turns one into the lower cut.
        band_hash: The hash of the dense table.
        carries: Shape (rows of the dense table,). The spare row that continues each row, or 0.
        scratch: Scratch space for one batch.
        out: Receives the links, and in `starts`, of shape (derangements, batches + 1), each batch's first link.
    """
    size, batch_size = as_int64(0), cuts_in_a_batch(middles.splits)
    for derangement in range(len(full_cuts)):
        cuts = incidence.cuts[incidence.cut_starts[derangement] : incidence.cut_starts[derangement + 1]]
        batches = (len(cuts) + batch_size - 1) // batch_size
        for batch in range(batches):
            out.starts[derangement, batch] = size
            own_cuts = cuts[batch * batch_size : (batch + 1) * batch_size]
            found = _find_middles(middles, own_cuts, scratch.disjoint, scratch.found)
            _find_table_rows(middles, own_cuts, full_cuts[derangement], band_hash, found, scratch)
            size = _write_links(middles, found, carries, scratch, out.links, size)
            if size == _BUFFER_FULL:
                return _BUFFER_FULL
        out.starts[derangement, batches:] = size
    return size


def max_cuts(incidence: Incidence, splits: int) -> int:
    """Returns the largest number of cuts of any derangement, rounded up to whole batches."""
    batch_size = _cuts_in_a_batch(splits)
    return -(-int(np.diff(incidence.cut_starts).max()) // batch_size) * batch_size


class Linker:
    """Lists links in reusable buffers, so each result invalidates the previous one."""

    def __init__(self) -> None:
        self._links, self._starts, self._lists, self._middles = Buffer(), Buffer(), Buffer(), Buffer()

    def link(
        self, board: Board, incidence: Incidence, middles: Middles, band_hash: BandHash, carries: np.ndarray
    ) -> Links:
        """Returns the links from the upper cuts of `incidence` to a dense table with this hash and these carries."""
        batch_size = _cuts_in_a_batch(middles.splits)
        starts = self._starts.array(
            (len(board.derangements), max_cuts(incidence, middles.splits) // batch_size + 1), np.int64
        )
        longest = batch_size * len(middles.cuts) + OVERRUN
        lists = self._lists.array((2, longest), np.int64)
        scratch = _Scratch(aligned(WORDS, np.int64), self._middles.array((longest,), np.uint32), *lists)
        full_cuts = assignments_of(board).full_cuts
        capacity = 10 * middles.splits * int(incidence.cut_starts[-1]) + 1000  # a guess, doubled until it is enough
        while True:
            links = Links(middles.splits, self._links.at_least(capacity, np.int64), starts)
            if _link(middles, incidence, full_cuts, band_hash, carries, scratch, links) != _BUFFER_FULL:
                return links
            capacity = 2 * len(links.links)
