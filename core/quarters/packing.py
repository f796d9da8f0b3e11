"""The dense factor in four bits an entry, so that one cache line has a cut's entries for 128 bands: a **panel**.

Fetching those lines is what bounds the speed. The few entries past 15 carry their excess over to spare rows.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..compiler.bits import at, variable
from ..compiler.jit import helper, kernel
from ..compiler.narrow_lanes import TILE, greatest, minimum, shift_left
from ..compiler.simd import VECTOR_BYTES, load, splat, store
from .board import Board
from .buffers import Buffer
from .cuts import BandIndex
from .dense import Scratch, fill_table

LANES = VECTOR_BYTES  # the bands in the low four bits of a panel's bytes, and again in the high four
PANEL = 2 * LANES
LARGEST_NIBBLE = 15
SPARE_ROWS = 8192  # at first; a table that needs more is built again
_FULL, _TOO_LARGE = -1, -2

# Multiplying parts the even bytes of a vector from the odd ones, and so brings the bands back in sequence.
LANE_OF_BAND = np.concatenate([np.arange(0, LANES, 2), np.arange(1, LANES, 2)])
assert LANES == 2 * TILE


class TooNarrow(Exception):
    """A number does not fit the narrow kernels, so the shard needs the wide ones."""


class Dense(NamedTuple):
    bands: int
    top: BandIndex
    panels: np.ndarray  # [panel, row, lane]: a row for each slot, and then the spare rows
    carries: np.ndarray  # [row]: the spare row that must be added to it, or 0


@helper
def _carry(rest: np.ndarray, row: int, shift: int, panel: np.ndarray, carries: np.ndarray, used: int) -> int:
    """Puts what a row could not take into its chain of spare rows. Returns the rows in use, or _FULL."""
    while greatest(load(rest, 0)):
        if carries[row] == 0:
            if used == len(panel):
                return _FULL
            carries[row] = used
            used += 1
        row = variable(carries[row])
        taken = minimum(load(rest, 0), splat(rest, LARGEST_NIBBLE))
        store(panel, row * LANES, load(panel, row * LANES) | shift_left(taken, shift))
        store(rest, 0, load(rest, 0) - taken)
    return used


@kernel
def _pack(table: np.ndarray, shift: int, limit: int, panel: np.ndarray, carries: np.ndarray, used: int) -> int:
    """Moves a table of bytes into the low or the high half of a panel, and leaves it empty."""
    for slot in range(len(table)):
        entries = load(table, slot * LANES)
        taken = minimum(entries, splat(table, LARGEST_NIBBLE))
        store(panel, slot * LANES, (load(panel, slot * LANES) | shift_left(taken, shift)) if shift else taken)
        store(table, slot * LANES, entries - taken)
        largest = greatest(entries)
        if largest > limit:
            return _TOO_LARGE
        if largest > LARGEST_NIBBLE:
            used = _carry(table[at(slot)], slot, shift, panel, carries, used)
            if used == _FULL:
                break
    return used


def packed_table(
    board: Board, bands: np.ndarray, top: BandIndex, limit: int, scratch: Scratch, home: Buffer, work: Buffer
) -> Generator[None, None, Dense]:
    """Builds the dense factor in the buffer `home`. It raises TooNarrow if an entry passes the limit."""
    slots = top.shared.slots
    spare = SPARE_ROWS
    while True:
        panels = home.array((-(-len(bands) // PANEL), slots + spare, LANES), np.uint8)
        panels[:, slots:] = 0
        table, carries, used = work.zeros((slots, LANES), np.uint8), np.zeros(slots + spare, np.uint32), slots
        for first in range(0, len(bands), LANES):
            fill_table(board, bands[first : first + LANES], LANE_OF_BAND, top, scratch, table)
            used = _pack(table, 4 if first % PANEL else 0, limit, panels[first // PANEL], carries, used)
            if used == _TOO_LARGE:
                raise TooNarrow
            if used == _FULL:
                break
            yield
        else:
            return Dense(len(bands), top, panels, carries)
        spare *= 4
