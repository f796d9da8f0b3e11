"""Cuts, and a perfect hash that gives each one a slot in a dense table.

A **cut** is one word with a 12-bit **field** for each symbol of a half: the mask of the columns that it takes in some
rows. Transfer-matrix methods call this a signature. A lower band has a diagonal cell only in pattern 2, and the field
of the symbol that takes it also has the bit MARK.

The symbols of a lower band are interchangeable. So a cut's **key** is the sum of a random code for each field, which
does not depend on their order. Every cut that can be looked up is known in advance, and the hash has no collisions
among them, so a lookup compares nothing. Sums that differ only in the order of their columns share one hash.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline, kernel
from ..squares.bit_sets import subset_sums
from ..stats import shuffled
from .board import DIGIT_BITS, GUARDS, MAX_COLUMNS, ONES, SUMS_OF

FIELDS, FIELD_BITS = 5, 12  # orders below 10 leave the last fields empty
FIELD = (1 << FIELD_BITS) - 1
MARK = 1 << MAX_COLUMNS
MARKED_COLUMN = 1

_CUTS_IN_A_BUCKET = 3
_GOLDEN = 0x9E3779B97F4A7C15

CODES = shuffled(np.arange(2 * MARK), 2**60) << 4
CODES[0] = 0


class PerfectHash(NamedTuple):
    """A key's high bits choose a bucket. The bucket's **pilot** is a hash seed that maps its keys to unused slots."""

    pilots: np.ndarray
    slots: int


class BandHash(NamedTuple):
    """The hash for the cuts of the lower bands with one set of sums."""

    shared: PerfectHash
    column_bits: np.ndarray  # [column]: 1 << its position in the sorted sums that the shared hash is built for
    codes: np.ndarray  # [field]: its code, by the board's own columns


@inline
def field_of(cut: int, symbol: int) -> int:
    """Returns the mask of the columns that a symbol takes in a cut."""
    return (cut >> (FIELD_BITS * symbol)) & FIELD


@inline
def key_of(cut: int, codes: np.ndarray) -> int:
    """Returns the sum of the codes of a cut's fields, modulo 2⁶⁴. `codes` is indexed by field."""
    key = np.uint64(0)  # unsigned, since LLVM assumes that a signed sum never wraps
    for symbol in range(FIELDS):
        key += np.uint64(codes[unsigned(field_of(cut, symbol))])
    return as_int64(key)


@inline
def _scaled(word: np.uint64, size: int) -> int:
    """Maps a word's high 32 bits to the range from 0 to `size` − 1, without a division."""
    return as_int64(((word >> np.uint64(32)) * np.uint64(size)) >> np.uint64(32))


@inline
def _slot_with_pilot(key: int, pilot: int, slots: int) -> int:
    """Returns the slot that a key gets with this pilot."""
    return _scaled(np.uint64(key) * np.uint64(_GOLDEN) * np.uint64(2 * pilot + 1), slots)


@inline
def slot_of(key: int, pilots: np.ndarray, slots: int) -> int:
    """Returns a key's slot in the perfect hash with these pilots and this number of slots."""
    return _slot_with_pilot(key, pilots[unsigned(_scaled(np.uint64(key), len(pilots)))], slots)


@helper
def _list_cuts(fields: np.ndarray, remaining: int, symbols: int, cut: int, out: np.ndarray, size: int) -> int:
    """Appends every completion of a partial cut, with its new fields in descending order.

    Args:
        fields: Shape (fields,). The fields that may still be used, descending.
        remaining: The column sums that the remaining symbols must have.
        symbols: The number of remaining symbols.
        cut: The fields chosen so far.
        out: Shape (capacity,). Receives the cuts that fit.
        size: The number of cuts found so far.

    Returns:
        The new number of cuts, including any that did not fit.
    """
    if symbols == 0:
        if size < len(out):
            out[size] = cut
        return size + 1
    for position in range(len(fields)):
        after = remaining - SUMS_OF[fields[position]]
        if ((after | (after + (8 - symbols) * ONES)) & GUARDS) == 0:
            size = _list_cuts(fields[position:], after, symbols - 1, (cut << FIELD_BITS) | fields[position], out, size)
        elif DIGIT_BITS * SUMS_OF[fields[position]] < remaining // (symbols + 1):
            break  # no later field has the highest column
    return size


@kernel
def _list_all(fields: np.ndarray, sums: int, symbols: int, is_marked: bool, out: np.ndarray) -> int:
    """Lists the cuts with given column sums, and returns their number, including any that did not fit.

    Args:
        fields: Shape (fields,). All masks with one column for each row, descending.
        sums: The packed column sums.
        symbols: The number of symbols in a half.
        is_marked: Whether one field has the bit MARK. That field contains column 0.
        out: Shape (capacity,). Receives the cuts that fit. Pass an empty array to count them.
    """
    size = as_int64(0)
    if not is_marked:
        return _list_cuts(fields, sums, symbols, size, out, size)
    for field in fields:
        after = sums - SUMS_OF[field]
        if field & 1 and (after & GUARDS) == 0:
            size = _list_cuts(fields, after, symbols - 1, field | MARK, out, size)
    return size


def all_cuts(digits: tuple[int, ...], height: int, is_marked: bool) -> np.ndarray:
    """Lists the cuts of `height` rows with these column sums, up to the order of the symbols."""
    fields = np.flatnonzero(np.bitwise_count(np.arange(1 << len(digits))) == height)[::-1].copy()
    sums = sum(digit << (DIGIT_BITS * column) for column, digit in enumerate(digits))
    cuts = np.empty(_list_all(fields, sums, len(digits) // 2, is_marked, np.empty(0, np.int64)), np.int64)
    _list_all(fields, sums, len(digits) // 2, is_marked, cuts)
    return cuts


@helper
def _place_bucket(keys: np.ndarray, pilot: int, taken: np.ndarray) -> bool:
    """Tries a pilot on a bucket's keys. It marks their slots in `taken`, or returns False if there is a collision."""
    for position in range(len(keys)):
        slot = _slot_with_pilot(keys[position], pilot, len(taken))
        if taken[slot]:
            for placed in keys[:position]:
                taken[_slot_with_pilot(placed, pilot, len(taken))] = False
            return False
        taken[slot] = True
    return True


@kernel
def _find_pilots(
    keys: np.ndarray, starts: np.ndarray, bucket_order: np.ndarray, taken: np.ndarray, pilots: np.ndarray
) -> bool:
    """Finds a pilot for each bucket. Returns False if some bucket has none below 2¹⁶.

    Args:
        keys: Shape (cuts,). The keys, sorted by bucket.
        starts: Shape (buckets + 1,). The index of each bucket's first key.
        bucket_order: Shape (buckets,). The order in which to place the buckets.
        taken: Shape (slots,), all false. Marks the slots in use.
        pilots: Shape (buckets,). Receives the pilots.
    """
    for bucket in bucket_order:
        pilot = as_int64(0)
        while not _place_bucket(keys[starts[bucket] : starts[bucket + 1]], pilot, taken):
            pilot += 1
            if pilot == 1 << 16:
                return False
        pilots[bucket] = pilot
    return True


@kernel
def _find_keys(cuts: np.ndarray, codes: np.ndarray, keys: np.ndarray) -> None:
    """Writes the key of each cut to `keys`, given the random code of each field."""
    for position in range(len(cuts)):
        keys[position] = key_of(cuts[position], codes)


@kernel
def _find_slots(cuts: np.ndarray, codes: np.ndarray, perfect_hash: PerfectHash, by_slot: np.ndarray) -> None:
    """Writes each cut to its slot of `by_slot`, under the hash that was built for these cuts and codes."""
    for cut in cuts:
        by_slot[slot_of(key_of(cut, codes), perfect_hash.pilots, perfect_hash.slots)] = cut


def build_hash(cuts: np.ndarray) -> PerfectHash:
    """Builds a perfect hash for these cuts. It raises an error unless each one gets a slot of its own."""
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
    return PerfectHash(pilots, slots)


def cuts_by_slot(cuts: np.ndarray, perfect_hash: PerfectHash) -> np.ndarray:
    """Returns the cut in each slot, or 0 for an empty slot."""
    by_slot = np.zeros(perfect_hash.slots, np.int64)
    _find_slots(cuts, CODES, perfect_hash, by_slot)
    return by_slot


@cache
def _shared_hash(digits: tuple[int, ...], is_marked: bool) -> PerfectHash:
    """Returns the hash for the cuts of whole bands with these sorted sums."""
    return build_hash(all_cuts(digits, len(digits) // 2 - 1, is_marked))


def band_hash_of(digits: list[int], is_marked: bool) -> BandHash:
    """Returns the hash for these column sums. The shared hash has them descending, but a marked column first."""
    columns = sorted(range(len(digits)), key=lambda c: (not (is_marked and c == MARKED_COLUMN), -digits[c]))
    bits = 1 << np.append(np.argsort(columns), range(len(digits), MAX_COLUMNS + 1))
    return BandHash(_shared_hash(tuple(digits[c] for c in columns), is_marked), bits, CODES[subset_sums(bits)])
