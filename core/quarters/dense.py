"""The dense factor: for each cut, a lane for each lower band, with the band's partitions into symbols with that cut.

It is built a row at a time, from the bottom. Neighbouring bands share their first rows, so the table of all their
other rows takes each of those rows just once, in all their lanes together.

The dense factor in four bits an entry, so that one cache line has a cut's entries for 128 bands: a **panel**.

Fetching those lines is what bounds the speed. The few entries past 15 carry their excess over to spare rows.
"""

from collections.abc import Generator
from functools import cache
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import TILE, add_saturated, greatest, minimum, prefetch, shift_left
from ..compiler.simd import VECTOR_BYTES, aligned, load, splat, store
from .board import DIGIT_BITS, MAX_COLUMNS, SUMS_OF, Board
from .buffers import Buffer
from .cuts import (
    CODES,
    FIELDS,
    MARK,
    MARKED_COLUMN,
    BandIndex,
    Index,
    all_cuts,
    cuts_by_slot,
    field_of,
    index_of,
    slot_of,
)

_BATCH = 256  # additions that wait, so that their rows can be fetched ahead
_UNMARKED = -1  # in place of the column of a row's diagonal cell
_DEALS = 120  # the ways to deal a row's cells out to five symbols
_FITTING = FIELDS  # an offer has a code for each cell of a row, and then the set of the cells that fit


class Catalogue(NamedTuple):
    """The hashes for every set of descending sums of fewer rows than a band has, and the ways to deal out a row."""

    entry_of: np.ndarray  # [height, columns with the sum 2, columns with the sum 3]
    pilots: np.ndarray
    pilot_starts: np.ndarray  # [entry]
    cuts: np.ndarray  # by slot
    slot_starts: np.ndarray  # [entry]
    deals: np.ndarray  # [deal, symbol]: which cell of the row it gets
    deals_within: np.ndarray  # [symbol, a set of the row's cells, word]: the deals that give it one of those
    fields: np.ndarray  # [height]: the sets of so many columns, and then zeros


class Scratch(NamedTuple):
    tables: np.ndarray  # [height, slot, lane]; all zero between uses
    places: np.ndarray  # [height, column]: where it stands in that table's descending sums
    entries: np.ndarray  # [height]: that table's entry of the catalogue
    offers: np.ndarray  # [field of the smaller table]
    waiting: np.ndarray  # [slot in the larger table or in the smaller, addition]


@cache
def catalogue_of(order: int) -> Catalogue:
    boxes, entry_of = order // 2, np.zeros((FIELDS - 1, order + 1, order + 1), np.int64)
    indexes, by_slot = list[Index](), []
    for height in range(1, boxes - 1):
        for digits in combinations_with_replacement(range(height, -1, -1), order):
            if sum(digits) == height * boxes:
                entry_of[height, digits.count(2), digits.count(3)] = len(indexes)
                cuts = all_cuts(digits, height, is_marked=False)
                indexes.append(index_of(cuts))
                by_slot.append(cuts_by_slot(cuts, indexes[-1]))
    deals = np.array([[*deal, *[0] * (FIELDS - boxes)] for deal in permutations(range(boxes))], np.uint8)
    within = np.zeros((FIELDS, 1 << FIELDS, 2 * 64), np.bool_)
    within[:, :, : len(deals)] = (np.arange(1 << FIELDS)[:, None] >> deals.T[:, None, :]) & 1
    sets = np.arange(1 << order)
    fields = [np.sort(np.where(np.bitwise_count(sets) == height, sets, 0))[::-1] for height in range(boxes)]
    return Catalogue(
        entry_of,
        np.concatenate([index.pilots for index in indexes]),
        np.cumsum([0, *(len(index.pilots) for index in indexes)]),
        np.concatenate(by_slot),
        np.cumsum([0, *(index.slots for index in indexes)]),
        deals,
        np.packbits(within, axis=2, bitorder="little").view(np.int64),
        np.array(fields),
    )


def new_scratch(order: int, dtype: type) -> Scratch:
    most_slots = int(np.diff(catalogue_of(order).slot_starts).max())
    return Scratch(
        aligned((order // 2 - 1, most_slots, 64 // np.dtype(dtype).itemsize), dtype),
        np.zeros((FIELDS, MAX_COLUMNS), np.int64),
        np.zeros(FIELDS, np.int64),
        aligned((MARK, 8), np.int64),
        np.zeros((2, _BATCH + _DEALS), np.uint32),
    )


@helper
def _choose_entry(c: Catalogue, s: Scratch, height: int, sums: int) -> None:
    """Finds the hash for a table with these sums, and where each column stands in it."""
    place, twos, threes = 0, 0, 0
    for wanted in range(height, -1, -1):
        for column in range(MAX_COLUMNS):
            if ((sums >> (DIGIT_BITS * column)) & 15) == wanted:
                s.places[height, column] = place
                place, twos, threes = place + 1, twos + (wanted == 2), threes + (wanted == 3)
    s.entries[height] = c.entry_of[height, twos, threes]


@inline
def _moved(columns: int, places: np.ndarray) -> int:
    moved = 0
    while columns:
        moved |= 1 << places[unsigned(lowest_bit(columns))]
        columns &= columns - 1
    return moved


@helper
def _list_offers(c: Catalogue, s: Scratch, height: int, row: int, marked: int, places: np.ndarray) -> None:
    """For each field of the smaller table: its code with each cell of the row, and the cells that it lacks."""
    for columns in c.fields[height]:
        if columns == 0:
            break
        offer, field = s.offers[unsigned(_moved(columns, s.places[height]))], _moved(columns, places)
        offer[_FITTING], cells = 0, row
        for cell in range(popcount(row)):
            column = lowest_bit(cells)
            mark = MARK if column == marked else 0
            offer[cell] = CODES[unsigned(field | (1 << places[column]) | mark)]
            offer[_FITTING] |= ((~columns >> column) & 1) << cell
            cells &= cells - 1
    s.offers[0, _FITTING] = (1 << FIELDS) - 1  # an empty field rules nothing out


@inline
def _add_waiting(waiting: np.ndarray, size: int, smaller: np.ndarray, larger: np.ndarray) -> None:
    lanes = smaller.shape[1]
    for k in range(size):
        target, source = waiting[0, k] * lanes, waiting[1, k] * lanes
        store(larger, target, add_saturated(load(larger, target), load(smaller, source)))


@helper
def _add_row(c: Catalogue, s: Scratch, height: int, pilots: np.ndarray, larger: np.ndarray) -> None:
    """Gives each cut of the table of this height one more row in every way, and empties that table."""
    entry, offers, waiting, size = s.entries[height], s.offers, s.waiting, 0
    cuts = c.cuts[c.slot_starts[entry] : c.slot_starts[entry + 1]]
    smaller, lanes = s.tables[height], larger.shape[1]
    for slot in range(len(cuts)):
        if greatest(load(smaller, slot * lanes)) == 0:
            continue
        cut = cuts[slot]
        for word in range(2):
            deals = -1
            for symbol in range(FIELDS):
                deals &= c.deals_within[symbol, unsigned(offers[unsigned(field_of(cut, symbol)), _FITTING]), word]
            while deals:
                deal, key = unsigned(64 * word + lowest_bit(deals)), np.uint64(0)
                for symbol in range(FIELDS):
                    key += np.uint64(offers[unsigned(field_of(cut, symbol)), c.deals[deal, symbol]])
                target = slot_of(as_int64(key), pilots, len(larger))
                prefetch(larger, target * lanes)
                waiting[0, unsigned(size)], waiting[1, unsigned(size)] = target, slot
                size += 1
                deals &= deals - 1
        if size >= _BATCH:
            _add_waiting(waiting, size, smaller, larger)
            size = 0
    _add_waiting(waiting, size, smaller, larger)
    for slot in range(len(cuts)):
        store(smaller, slot * lanes, splat(smaller, 0))


@helper
def _start_band(c: Catalogue, s: Scratch, rows: np.ndarray, lane: int) -> None:
    """Its last row alone has one cut, and one partition."""
    sums = 0
    for height in range(1, len(rows)):
        sums += SUMS_OF[rows[len(rows) - height]]
        _choose_entry(c, s, height, sums)
    entry = s.entries[1]
    for slot in range(c.slot_starts[entry + 1] - c.slot_starts[entry]):
        s.tables[1, slot, lane] = c.cuts[c.slot_starts[entry] + slot] != 0


@inline
def _shared_rows(bands: np.ndarray, band: int) -> int:
    """Counts the first rows that the next band has too."""
    shared = 0
    while band + 1 < len(bands) and bands[band, shared] == bands[band + 1, shared]:
        shared += 1
    return shared


@kernel
def _fill(
    c: Catalogue, s: Scratch, bands: np.ndarray, lanes: np.ndarray, top: BandIndex, marked: int, table: np.ndarray
) -> None:
    full_height = bands.shape[1]
    for band in range(len(bands)):
        rows = bands[band]
        _start_band(c, s, rows, lanes[band])
        for height in range(1, full_height - _shared_rows(bands, band)):
            row = rows[full_height - 1 - height]
            if height + 1 == full_height:
                _list_offers(c, s, height, row, marked, top.places)
                _add_row(c, s, height, top.shared.pilots, table)
            else:
                entry = s.entries[height + 1]
                larger = s.tables[height + 1, : c.slot_starts[entry + 1] - c.slot_starts[entry]]
                _list_offers(c, s, height, row, as_int64(_UNMARKED), s.places[height + 1])
                _add_row(c, s, height, c.pilots[c.pilot_starts[entry] : c.pilot_starts[entry + 1]], larger)


def fill_table(
    board: Board, bands: np.ndarray, lanes: np.ndarray, top: BandIndex, scratch: Scratch, table: np.ndarray
) -> None:
    """Adds to a table of shape (slots, lanes of a vector), with each band in its lane. Too large a sum saturates."""
    rows = np.column_stack([board.lower_rows[box][bands[:, box - 1]] for box in range(1, board.boxes)])
    _fill(
        catalogue_of(board.order), scratch, rows, lanes, top, MARKED_COLUMN if board.pattern > 1 else _UNMARKED, table
    )


LANES = VECTOR_BYTES  # the bands in the low four bits of a panel's bytes, and again in the high four
PANEL = 2 * LANES
MAX_NIBBLE = 15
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
        row = as_int64(carries[row])
        taken = minimum(load(rest, 0), splat(rest, MAX_NIBBLE))
        store(panel, row * LANES, load(panel, row * LANES) | shift_left(taken, shift))
        store(rest, 0, load(rest, 0) - taken)
    return used


@kernel
def _pack(table: np.ndarray, shift: int, limit: int, panel: np.ndarray, carries: np.ndarray, used: int) -> int:
    """Moves a table of bytes into the low or the high half of a panel, and leaves it empty."""
    for slot in range(len(table)):
        entries = load(table, slot * LANES)
        taken = minimum(entries, splat(table, MAX_NIBBLE))
        store(panel, slot * LANES, (load(panel, slot * LANES) | shift_left(taken, shift)) if shift else taken)
        store(table, slot * LANES, entries - taken)
        largest = greatest(entries)
        if largest > limit:
            return _TOO_LARGE
        if largest > MAX_NIBBLE:
            used = _carry(table[unsigned(slot)], slot, shift, panel, carries, used)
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
