"""Cuts, and a perfect hash that gives each a slot in a dense table.

A **cut** is one word with a 12-bit field for each symbol of a half: the columns that it takes in some rows. A lower
band has a diagonal cell only in pattern 2, and the field of the symbol that takes it has the bit MARK too.

A lower band does not care what its symbols are called. So a cut's **key** is the sum of a random code for each field,
which needs no sorting. Every cut that is ever looked up is known beforehand, and the hash is built to tell all of them
apart, so a look-up compares nothing. Sums that differ only in the sequence of their columns share one hash.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline, kernel
from ..stats import shuffled
from .board import DIGIT_BITS, MAX_COLUMNS, SUMS_OF

FIELDS, FIELD_BITS = 5, 12  # orders below 10 leave the last fields empty
FIELD = (1 << FIELD_BITS) - 1
MARK = 1 << MAX_COLUMNS
MARKED_COLUMN = 1

_ONES = int(SUMS_OF[-1])
_CUTS_IN_A_BUCKET = 3
_GOLDEN = 0x9E3779B97F4A7C15

CODES = shuffled(np.arange(2 * MARK), 2**60) << 4
CODES[0] = 0


class Index(NamedTuple):
    """A key's high bits choose a bucket, whose pilot scatters the bucket's keys to slots that no others have."""

    pilots: np.ndarray
    slots: int


@inline
def field_of(cut: int, symbol: int) -> int:
    return (cut >> (FIELD_BITS * symbol)) & FIELD


@inline
def key_of(cut: int, codes: np.ndarray) -> int:
    key = np.uint64(0)  # unsigned, since LLVM assumes that a signed sum never wraps
    for symbol in range(FIELDS):
        key += np.uint64(codes[unsigned(field_of(cut, symbol))])
    return as_int64(key)


@inline
def _scaled(word: np.uint64, size: int) -> int:
    return as_int64(((word >> np.uint64(32)) * np.uint64(size)) >> np.uint64(32))


@inline
def _piloted(key: int, pilot: int, slots: int) -> int:
    return _scaled(np.uint64(key) * np.uint64(_GOLDEN) * np.uint64(2 * pilot + 1), slots)


@inline
def slot_of(key: int, pilots: np.ndarray, slots: int) -> int:
    return _piloted(key, pilots[unsigned(_scaled(np.uint64(key), len(pilots)))], slots)


@helper
def _list_cuts(fields: np.ndarray, rest: int, symbols: int, cut: int, out: np.ndarray, size: int) -> int:
    """Appends every way to give `symbols` more symbols one of the descending `fields` each, with the sums `rest`."""
    if symbols == 0:
        if size < len(out):
            out[size] = cut
        return size + 1
    for place in range(len(fields)):
        after = rest - SUMS_OF[fields[place]]
        if ((after | (after + (8 - symbols) * _ONES)) & (8 * _ONES)) == 0:
            size = _list_cuts(fields[place:], after, symbols - 1, (cut << FIELD_BITS) | fields[place], out, size)
        elif DIGIT_BITS * SUMS_OF[fields[place]] < rest // (symbols + 1):  # no later field has the highest column
            break
    return size


@kernel
def _list_all(fields: np.ndarray, sums: int, symbols: int, is_marked: bool, out: np.ndarray) -> int:
    """Returns the number of cuts, and writes as many as fit. A marked field has column 0."""
    size = as_int64(0)
    if not is_marked:
        return _list_cuts(fields, sums, symbols, size, out, size)
    for field in fields:
        after = sums - SUMS_OF[field]
        if field & 1 and (after & (8 * _ONES)) == 0:
            size = _list_cuts(fields, after, symbols - 1, field | MARK, out, size)
    return size


def all_cuts(digits: tuple[int, ...], height: int, is_marked: bool) -> np.ndarray:
    """Lists the cuts of so many rows with these column sums, but for the names of the symbols."""
    fields = np.flatnonzero(np.bitwise_count(np.arange(1 << len(digits))) == height)[::-1].copy()
    sums = sum(digit << (DIGIT_BITS * column) for column, digit in enumerate(digits))
    cuts = np.empty(_list_all(fields, sums, len(digits) // 2, is_marked, np.empty(0, np.int64)), np.int64)
    _list_all(fields, sums, len(digits) // 2, is_marked, cuts)
    return cuts


@helper
def _place_bucket(keys: np.ndarray, pilot: int, taken: np.ndarray) -> bool:
    for place in range(len(keys)):
        slot = _piloted(keys[place], pilot, len(taken))
        if taken[slot]:
            for placed in keys[:place]:
                taken[_piloted(placed, pilot, len(taken))] = False
            return False
        taken[slot] = True
    return True


@kernel
def _find_pilots(
    keys: np.ndarray, starts: np.ndarray, turns: np.ndarray, taken: np.ndarray, pilots: np.ndarray
) -> bool:
    for bucket in turns:
        pilot = as_int64(0)
        while not _place_bucket(keys[starts[bucket] : starts[bucket + 1]], pilot, taken):
            pilot += 1
            if pilot == 1 << 16:
                return False
        pilots[bucket] = pilot
    return True


@kernel
def _find_keys(cuts: np.ndarray, codes: np.ndarray, keys: np.ndarray) -> None:
    for place in range(len(cuts)):
        keys[place] = key_of(cuts[place], codes)


@kernel
def _find_slots(cuts: np.ndarray, codes: np.ndarray, index: Index, by_slot: np.ndarray) -> None:
    for cut in cuts:
        by_slot[slot_of(key_of(cut, codes), index.pilots, index.slots)] = cut


def index_of(cuts: np.ndarray) -> Index:
    """Builds the hash. It can only succeed if it gives each of the cuts a slot of its own."""
    keys = np.empty(len(cuts), np.int64)
    _find_keys(cuts, CODES, keys)
    keys = np.sort(keys.view(np.uint64))
    pilots = np.zeros(len(cuts) // _CUTS_IN_A_BUCKET + 1, np.uint16)
    buckets = ((keys >> np.uint64(32)) * np.uint64(len(pilots))) >> np.uint64(32)
    sizes = np.bincount(buckets.astype(np.int64), minlength=len(pilots))
    starts, fullest_first = np.cumsum(np.append(0, sizes)), np.argsort(-sizes.astype(np.int16), kind="stable")
    slots = len(cuts) + len(cuts) // 12 + 8
    if not _find_pilots(keys.view(np.int64), starts, fullest_first, np.zeros(slots, np.bool_), pilots):
        raise AssertionError("two cuts have the same key")
    return Index(pilots, slots)


def cuts_by_slot(cuts: np.ndarray, index: Index) -> np.ndarray:
    """An empty slot gets 0."""
    by_slot = np.zeros(index.slots, np.int64)
    _find_slots(cuts, CODES, index, by_slot)
    return by_slot


@cache
def _shared_index(digits: tuple[int, ...], is_marked: bool) -> Index:
    return index_of(all_cuts(digits, len(digits) // 2 - 1, is_marked))


class BandIndex(NamedTuple):
    """The slots of the cuts of the lower bands with one set of sums."""

    shared: Index
    places: np.ndarray  # [column]: where it stands in the sorted sums that the index is for
    codes: np.ndarray  # [field]: its code, by the board's own columns


def band_index(digits: list[int], is_marked: bool) -> BandIndex:
    """The shared hash is for descending sums, but a marked column comes first."""
    columns = sorted(range(len(digits)), key=lambda c: (not (is_marked and c == MARKED_COLUMN), -digits[c]))
    places, moved = np.argsort(columns), np.zeros(1, np.int64)
    for place in [*places.tolist(), *range(len(digits), MAX_COLUMNS + 1)]:
        moved = np.concatenate([moved, moved | (1 << place)])
    return BandIndex(_shared_index(tuple(digits[c] for c in columns), is_marked), places, CODES[moved])
