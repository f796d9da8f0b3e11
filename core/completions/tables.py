"""Hash tables of the sets of cells that a half covers, and the kernels that fill them.

A union of two pairs is the sum of their words, which also adds the logarithms of their ways. An **entry** of a table
has the number of ways itself in place of that logarithm. Unions are handled in batches, so that the loops have few
branches and can prefetch.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, hashed, lowest_bit, unsigned
from ..compiler.jit import helper, inline
from ..compiler.lanes import prefetch
from ..compiler.matches import OVERRUN, append_sparse_matches
from ..compiler.simd import VECTOR_BYTES, aligned, load, splat, zero_lanes
from ..squares.bit_sets import SCAN, disjoint_sets
from .lists import CELLS, KEY_SHIFT, Pairs

FULL, OVERFLOW = -1, -2
PREFETCHED = 16
_BUCKET = VECTOR_BYTES // 8  # the entries that one probe compares
_MAX_SCANS = 64  # in a batch
_MAX_LOAD = 0.5  # a fuller table would often overflow a bucket
MIN_SLOTS = 4 * _MAX_SCANS * SCAN  # so that one batch cannot fill a table


class Table(NamedTuple):
    """A hash table with buckets of one cache line.

    Attributes:
        entries: Their number is a power of two, and an empty one is 0.
        used: The slots that are not empty. `size` has one entry, their number.
    """

    entries: np.ndarray
    used: np.ndarray
    size: np.ndarray


class Batch(NamedTuple):
    """Some **scans**, each of which tests one left union against up to SCAN right ones.

    Attributes:
        lefts, rights: For each scan: the left union, and where the right ones start.
        matches: The disjoint pairs, as SCAN times the scan plus the position in it.
        unions: Their unions.
    """

    lefts: np.ndarray
    rights: np.ndarray
    matches: np.ndarray
    unions: np.ndarray


def new_table(slots: int) -> Table:
    return Table(aligned(slots, np.int64), np.zeros(slots, np.uint32), np.zeros(1, np.int64))


def new_batch() -> Batch:
    size, (lefts, rights) = _MAX_SCANS * SCAN + OVERRUN, np.zeros((2, _MAX_SCANS), np.int64)
    return Batch(lefts, rights, np.zeros(size, np.uint16), np.zeros(size, np.int64))


@inline
def bucket_of(entries: np.ndarray, cells: int) -> int:
    return as_int64(hashed(cells & CELLS, unsigned(len(entries)) // unsigned(_BUCKET))) * _BUCKET


@inline
def slot_of(entries: np.ndarray, cells: int) -> int:
    """Returns the slot that holds a set, or the empty one where it belongs."""
    bucket = bucket_of(entries, cells)
    while True:
        found = load(entries, bucket)
        fitting = zero_lanes((found ^ splat(entries, cells)) & splat(entries, CELLS)) | zero_lanes(found)
        if fitting:
            return unsigned(bucket + lowest_bit(fitting))
        bucket = (bucket + _BUCKET) & (len(entries) - 1)


@helper
def _insert(table: Table, batch: Batch, matches: int, right: Pairs) -> int:
    """Adds the unions of a batch's first `matches` pairs to a table. Returns 0, FULL or OVERFLOW."""
    entries, unions, size, bits = table.entries, batch.unions, table.size[0], 0
    for number in range(matches):
        match = as_int64(batch.matches[number])
        scan, position = unsigned(match) // unsigned(SCAN), match & SCAN - 1
        unions[number] = batch.lefts[scan] + right.unions[unsigned(batch.rights[scan] + position)]
    for number in range(matches):
        prefetch(entries, bucket_of(entries, unions[number + PREFETCHED]))
        union = unions[number]
        slot = table.used[unsigned(size)] = slot_of(entries, union)
        size += entries[slot] == 0
        entries[slot] = (entries[slot] | union & CELLS) + ((1 << KEY_SHIFT) << (union >> KEY_SHIFT & 63))
        bits |= entries[slot]
    table.size[0] = size
    return OVERFLOW if bits < 0 else FULL if size > _MAX_LOAD * len(entries) else 0


@helper
def tabulate(table: Table, batch: Batch, left: Pairs, right: Pairs, key_cells: int) -> int:
    """Replaces a table's entries by the sets that two pairs of symbols cover. Returns 0, FULL or OVERFLOW.

    Args:
        table: The table.
        batch: Scratch space.
        left, right: The unions of each pair.
        key_cells: Those that the four symbols must cover together.
    """
    for number in range(table.size[0]):
        table.entries[table.used[number]] = 0
    table.size[0] = scans = matches = as_int64(0)
    for key in left.keys:
        if key & ~key_cells:
            continue
        start, end = as_int64(right.starts[key_cells ^ key]), as_int64(right.starts[(key_cells ^ key) + 1])
        for first in range(start, end, SCAN):
            for union in left.unions[left.starts[key] : left.starts[key + 1]]:
                batch.lefts[unsigned(scans)], batch.rights[unsigned(scans)] = union, first
                word = disjoint_sets(right.unions, first, end, union & CELLS, _BUCKET)
                matches, scans = append_sparse_matches(batch.matches, matches, scans * SCAN, word), scans + 1
                if scans == _MAX_SCANS:
                    status, scans, matches = _insert(table, batch, matches, right), 0, 0
                    if status:
                        return status
    return _insert(table, batch, matches, right)
