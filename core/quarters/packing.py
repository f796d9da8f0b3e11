"""Packs the dense table in four bits an entry, since fetching its cache lines is what limits the speed.

A **panel** is the table of 128 bands, in which a cut's entries fill one cache line. The few entries above 15 **carry**
their excess to a chain of **spare rows**, which follow the rows of the slots. Here a row is always one of the table.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, kernel
from ..compiler.lanes import TILE, minimum, shift_left
from ..compiler.simd import VECTOR_BYTES, load, reduce_max, splat, store
from .board import Board
from .buffers import Buffer
from .cuts import BandHash
from .dense import Scratch, fill_table

LANES = VECTOR_BYTES  # the bands in the low four bits of a panel's bytes, and again in the high four
PANEL = 2 * LANES
MAX_NIBBLE = 15
SPARE_ROWS = 8192  # at first; a table that needs more is rebuilt with four times as many
_BUFFER_FULL, _TOO_LARGE = -1, -2

# The multiply stage separates a vector's even bytes from its odd ones, which restores the order of the bands.
LANE_OF_BAND = np.concatenate([np.arange(0, LANES, 2), np.arange(1, LANES, 2)])
assert LANES == 2 * TILE


class NarrowOverflow(Exception):
    """A number overflows the narrow kernels, so the shard must be retried with the wide ones."""


class Dense(NamedTuple):
    """The dense table of some lower bands, in panels."""

    bands: int
    band_hash: BandHash
    panels: np.ndarray  # [panel, row, lane]: a row for each slot, and then the spare rows
    carries: np.ndarray  # [row]: the spare row that must be added to it, or 0


@helper
def _carry(excess: np.ndarray, row: int, shift: int, panel: np.ndarray, carries: np.ndarray, used: int) -> int:
    """Stores the excess of a row in its chain of spare rows. Returns the number of rows in use, or _BUFFER_FULL.

    Args:
        excess: Shape (LANES,). What did not fit in four bits. It is reduced to zero.
        row: The row that overflowed.
        shift: 0 for the low four bits of the panel's bytes, or 4 for the high ones.
        panel: Shape (slots + spare rows, LANES). The panel to update.
        carries: Shape (slots + spare rows,). The next row of each row's chain, or 0. It is extended as needed.
        used: The number of rows in use, which is the index of the next free spare row.
    """
    while reduce_max(load(excess, 0)):
        if carries[row] == 0:
            if used == len(panel):
                return _BUFFER_FULL
            carries[row] = used
            used += 1
        row = as_int64(carries[row])
        taken = minimum(load(excess, 0), splat(excess, MAX_NIBBLE))
        store(panel, row * LANES, load(panel, row * LANES) | shift_left(taken, shift))
        store(excess, 0, load(excess, 0) - taken)
    return used


@kernel
def _pack(table: np.ndarray, shift: int, limit: int, panel: np.ndarray, carries: np.ndarray, used: int) -> int:
    """Moves a table of bytes into the low or the high four bits of a panel, and clears the table.

    Args:
        table: Shape (slots, LANES). The entries of up to LANES bands.
        shift: 0 for the low four bits, which must be packed first, or 4 for the high ones.
        limit: The largest entry allowed.
        panel: Shape (slots + spare rows, LANES). Receives the entries.
        carries: Shape (slots + spare rows,). The next row of each row's chain, or 0. All panels share it.
        used: The number of rows in use.

    Returns:
        The new number of rows in use, _BUFFER_FULL if the spare rows ran out, or _TOO_LARGE if an entry exceeds the
            limit.
    """
    for slot in range(len(table)):
        entries = load(table, slot * LANES)
        taken = minimum(entries, splat(table, MAX_NIBBLE))
        store(panel, slot * LANES, (load(panel, slot * LANES) | shift_left(taken, shift)) if shift else taken)
        store(table, slot * LANES, entries - taken)
        largest = reduce_max(entries)
        if largest > limit:
            return _TOO_LARGE
        if largest > MAX_NIBBLE:
            used = _carry(table[unsigned(slot)], slot, shift, panel, carries, used)
            if used == _BUFFER_FULL:
                break
    return used


def packed_table(
    board: Board, bands: np.ndarray, band_hash: BandHash, limit: int, scratch: Scratch, buffer: Buffer, work: Buffer
) -> Generator[None, None, Dense]:
    """Builds the packed table in `buffer`, retrying with more spare rows if they run out.

    `work` holds the unpacked table. It raises NarrowOverflow if an entry exceeds `limit`.
    """
    slots = band_hash.shared.slots
    spare = SPARE_ROWS
    while True:
        panels = buffer.array((-(-len(bands) // PANEL), slots + spare, LANES), np.uint8)
        panels[:, slots:] = 0
        table, carries, used = work.zeros((slots, LANES), np.uint8), np.zeros(slots + spare, np.uint32), slots
        for first in range(0, len(bands), LANES):
            fill_table(board, bands[first : first + LANES], LANE_OF_BAND, band_hash, scratch, table)
            used = _pack(table, 4 if first % PANEL else 0, limit, panels[first // PANEL], carries, used)
            if used == _TOO_LARGE:
                raise NarrowOverflow
            if used == _BUFFER_FULL:
                break
            yield
        else:
            return Dense(len(bands), band_hash, panels, carries)
        spare *= 4
