"""Builds the dense table: for each cut and lower band, the number of the band's partitions into symbols with that cut.

The table has a row for each slot of the hash, and a vector lane for each band. It is built by dynamic programming,
adding the rows of the bands from the bottom; a table's **height** is the number of rows added. Consecutive bands share
their first rows, so each shared row is added once for all their lanes.
"""

from functools import cache
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, sum_over_bits, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import add_saturated, prefetch
from ..compiler.simd import aligned, load, reduce_max, splat, store
from .board import DIGIT_BITS, MAX_COLUMNS, SUMS_OF, Board
from .cuts import (
    CODES,
    FIELDS,
    MARK,
    MARKED_COLUMN,
    BandHash,
    PerfectHash,
    all_cuts,
    build_hash,
    cuts_by_slot,
    field_of,
    slot_of,
)

_BATCH = 256  # additions are deferred in batches, so that their rows can be prefetched
_UNMARKED = -1  # in place of the column of a row's diagonal cell
_ASSIGNMENTS = 120  # the ways to assign a row's cells to five symbols
_ALLOWED = FIELDS  # an extension has a code for each cell of a row, and at this index the mask of the allowed cells


class Lookup(NamedTuple):
    """Lookup tables for one order: a hash for all descending sums of fewer rows than a band, and row assignments."""

    entry_of: np.ndarray  # [height, columns with the sum 2, columns with the sum 3]
    pilots: np.ndarray
    pilot_starts: np.ndarray  # [entry]
    cuts: np.ndarray  # by slot
    slot_starts: np.ndarray  # [entry]
    assignments: np.ndarray  # [assignment, symbol]: which cell of the row it gets
    assignments_within: np.ndarray  # [symbol, mask of cells, word]: a bitset of the assignments that give it one
    fields: np.ndarray  # [height]: the masks with that many columns, padded with zeros


class Scratch(NamedTuple):
    """The buffers in which a dense table is built."""

    tables: np.ndarray  # [height, slot, lane]; all zero between uses
    column_bits: np.ndarray  # [height, column]: 1 << its position in that table's descending sums
    entries: np.ndarray  # [height]: the index of that table's hash in the lookup tables
    extensions: np.ndarray  # [field of the smaller table]: see `_list_extensions`
    pending: np.ndarray  # [slot in the larger table or in the smaller, addition]


@cache
def lookup_of(order: int) -> Lookup:
    """Returns the lookup tables of an order."""
    boxes, entry_of = order // 2, np.zeros((FIELDS - 1, order + 1, order + 1), np.int64)
    hashes, by_slot = list[PerfectHash](), []
    for height in range(1, boxes - 1):
        for digits in combinations_with_replacement(range(height, -1, -1), order):
            if sum(digits) == height * boxes:
                entry_of[height, digits.count(2), digits.count(3)] = len(hashes)
                cuts = all_cuts(digits, height, is_marked=False)
                hashes.append(build_hash(cuts))
                by_slot.append(cuts_by_slot(cuts, hashes[-1]))
    assignments = np.array(
        [[*assignment, *[0] * (FIELDS - boxes)] for assignment in permutations(range(boxes))], np.uint8
    )
    within = np.zeros((FIELDS, 1 << FIELDS, 2 * 64), np.bool_)
    within[:, :, : len(assignments)] = (np.arange(1 << FIELDS)[:, None] >> assignments.T[:, None, :]) & 1
    sets = np.arange(1 << order)
    fields = [np.sort(np.where(np.bitwise_count(sets) == height, sets, 0))[::-1] for height in range(boxes)]
    return Lookup(
        entry_of,
        np.concatenate([perfect_hash.pilots for perfect_hash in hashes]),
        np.cumsum([0, *(len(perfect_hash.pilots) for perfect_hash in hashes)]),
        np.concatenate(by_slot),
        np.cumsum([0, *(perfect_hash.slots for perfect_hash in hashes)]),
        assignments,
        np.packbits(within, axis=2, bitorder="little").view(np.int64),
        np.array(fields),
    )


def new_scratch(order: int, dtype: type) -> Scratch:
    """Returns the buffers for dense tables whose entries have this type."""
    max_slots = int(np.diff(lookup_of(order).slot_starts).max())
    return Scratch(
        aligned((order // 2 - 1, max_slots, 64 // np.dtype(dtype).itemsize), dtype),
        np.zeros((FIELDS, MAX_COLUMNS), np.int64),
        np.zeros(FIELDS, np.int64),
        aligned((MARK, 8), np.int64),
        np.zeros((2, _BATCH + _ASSIGNMENTS), np.uint32),
    )


@helper
def _choose_entry(lookup: Lookup, scratch: Scratch, height: int, sums: int) -> None:
    """Chooses the hash for one table.

    Args:
        lookup: The lookup tables.
        scratch: Its `entries` receives the hash's index, and its `column_bits` each column's bit in that hash.
        height: The height of the table.
        sums: The packed column sums of its rows.
    """
    position, twos, threes = 0, 0, 0
    for wanted in range(height, -1, -1):
        for column in range(MAX_COLUMNS):
            if ((sums >> (DIGIT_BITS * column)) & 15) == wanted:
                scratch.column_bits[height, column] = 1 << position
                position, twos, threes = position + 1, twos + (wanted == 2), threes + (wanted == 3)
    scratch.entries[height] = lookup.entry_of[height, twos, threes]


@helper
def _list_extensions(
    lookup: Lookup, scratch: Scratch, height: int, row: int, marked: int, column_bits: np.ndarray
) -> None:
    """Lists how a row can extend each field: the field's code with each cell added, and a mask of the cells it lacks.

    Args:
        lookup: The lookup tables.
        scratch: Its `extensions` receives the result.
        height: The height of the smaller table, to which the row is added.
        row: The mask of the row's columns.
        marked: The column of the row's diagonal cell, or _UNMARKED.
        column_bits: Shape (columns,). The bit of each column in the larger table's hash.
    """
    for columns in lookup.fields[height]:
        if columns == 0:
            break
        extension = scratch.extensions[unsigned(sum_over_bits(columns, scratch.column_bits[height]))]
        field = sum_over_bits(columns, column_bits)
        extension[_ALLOWED], cells = 0, row
        for cell in range(popcount(row)):
            column = lowest_bit(cells)
            mark = MARK if column == marked else 0
            extension[cell] = CODES[unsigned(field | column_bits[column] | mark)]
            extension[_ALLOWED] |= ((~columns >> column) & 1) << cell
            cells &= cells - 1
    scratch.extensions[0, _ALLOWED] = (1 << FIELDS) - 1  # an empty field rules nothing out


@inline
def _add_pending(pending: np.ndarray, size: int, smaller: np.ndarray, larger: np.ndarray) -> None:
    """Performs the pending additions, with saturation.

    Args:
        pending: Shape (2, capacity). The slots in the larger table, and those in the smaller.
        size: The number of additions.
        smaller: Shape (slots, lanes). The table to read.
        larger: Shape (slots, lanes). The table to update.
    """
    lanes = smaller.shape[1]
    for k in range(size):
        target, source = pending[0, k] * lanes, pending[1, k] * lanes
        store(larger, target, add_saturated(load(larger, target), load(smaller, source)))


@helper
def _add_row(lookup: Lookup, scratch: Scratch, height: int, pilots: np.ndarray, larger: np.ndarray) -> None:
    """Extends each cut of one table by a row in every way, adds the results to the next table, and clears the first.

    Args:
        lookup: The lookup tables.
        scratch: Holds the smaller table, and the row's extensions.
        height: The height of the smaller table.
        pilots: Shape (buckets,). The pilots of the larger table's hash.
        larger: Shape (slots, lanes). The table to update.
    """
    entry, extensions, pending, size = scratch.entries[height], scratch.extensions, scratch.pending, 0
    cuts = lookup.cuts[lookup.slot_starts[entry] : lookup.slot_starts[entry + 1]]
    smaller, lanes = scratch.tables[height], larger.shape[1]
    for slot in range(len(cuts)):
        if reduce_max(load(smaller, slot * lanes)) == 0:
            continue
        cut = cuts[slot]
        for word in range(2):
            assignments = -1
            for symbol in range(FIELDS):
                assignments &= lookup.assignments_within[
                    symbol, unsigned(extensions[unsigned(field_of(cut, symbol)), _ALLOWED]), word
                ]
            while assignments:
                assignment, key = unsigned(64 * word + lowest_bit(assignments)), np.uint64(0)
                for symbol in range(FIELDS):
                    key += np.uint64(
                        extensions[unsigned(field_of(cut, symbol)), lookup.assignments[assignment, symbol]]
                    )
                target = slot_of(as_int64(key), pilots, len(larger))
                prefetch(larger, target * lanes)
                pending[0, unsigned(size)], pending[1, unsigned(size)] = target, slot
                size += 1
                assignments &= assignments - 1
        if size >= _BATCH:
            _add_pending(pending, size, smaller, larger)
            size = 0
    _add_pending(pending, size, smaller, larger)
    for slot in range(len(cuts)):
        store(smaller, slot * lanes, splat(smaller, 0))


@helper
def _start_band(lookup: Lookup, scratch: Scratch, rows: np.ndarray, lane: int) -> None:
    """Chooses a band's hash at each height, and starts the table of height 1 with the one partition of its last row.

    Args:
        lookup: The lookup tables.
        scratch: Receives the choices and the table.
        rows: Shape (k − 1,). The band's rows.
        lane: The band's lane.
    """
    sums = 0
    for height in range(1, len(rows)):
        sums += SUMS_OF[rows[len(rows) - height]]
        _choose_entry(lookup, scratch, height, sums)
    entry = scratch.entries[1]
    for slot in range(lookup.slot_starts[entry + 1] - lookup.slot_starts[entry]):
        scratch.tables[1, slot, lane] = lookup.cuts[lookup.slot_starts[entry] + slot] != 0


@inline
def _shared_rows(bands: np.ndarray, band: int) -> int:
    """Returns how many leading rows a band shares with the next band."""
    shared = 0
    while band + 1 < len(bands) and bands[band, shared] == bands[band + 1, shared]:
        shared += 1
    return shared


@kernel
def _fill(
    lookup: Lookup,
    scratch: Scratch,
    bands: np.ndarray,
    lanes: np.ndarray,
    band_hash: BandHash,
    marked: int,
    table: np.ndarray,
) -> None:
    """Adds the partitions of each band to its lane of a dense table.

    Args:
        lookup: The lookup tables.
        scratch: Scratch space, with the same type of entry as `table`.
        bands: Shape (bands, k − 1). The rows of each band as masks. Bands that share leading rows are consecutive.
        lanes: Shape (at least bands,). The lane of each band.
        band_hash: The hash for the cuts of whole bands.
        marked: The column of the diagonal cell in a band's first row, or _UNMARKED.
        table: Shape (slots, lanes of a vector). The table to update.
    """
    full_height = bands.shape[1]
    for band in range(len(bands)):
        rows = bands[band]
        _start_band(lookup, scratch, rows, lanes[band])
        for height in range(1, full_height - _shared_rows(bands, band)):
            row = rows[full_height - 1 - height]
            if height + 1 == full_height:
                _list_extensions(lookup, scratch, height, row, marked, band_hash.column_bits)
                pilots, larger = band_hash.shared.pilots, table
            else:
                entry = scratch.entries[height + 1]
                _list_extensions(lookup, scratch, height, row, as_int64(_UNMARKED), scratch.column_bits[height + 1])
                pilots = lookup.pilots[lookup.pilot_starts[entry] : lookup.pilot_starts[entry + 1]]
                larger = scratch.tables[height + 1, : lookup.slot_starts[entry + 1] - lookup.slot_starts[entry]]
            _add_row(lookup, scratch, height, pilots, larger)


def fill_table(
    board: Board, bands: np.ndarray, lanes: np.ndarray, band_hash: BandHash, scratch: Scratch, table: np.ndarray
) -> None:
    """Adds each band's partitions to its lane of a table of shape (slots, lanes of a vector), with saturation."""
    rows = np.column_stack([board.lower_rows[box][bands[:, box - 1]] for box in range(1, board.boxes)])
    marked = MARKED_COLUMN if board.pattern > 1 else _UNMARKED
    _fill(lookup_of(board.order), scratch, rows, lanes, band_hash, marked, table)
