"""The last stage: the dot product of the two halves' f, for every pair of derangements.

The first half's upper bands are the second half's lower bands, so a tile of one is multiplied by a transposed tile of
the other. A **tile** has the values of f of 32 upper bands by 32 lower bands.
"""

from typing import Any

import numpy as np

from ..compiler.bits import as_int64
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import TILE, TILE_COLUMNS, as_lanes_of, multiply_pairs, prefetch, shift_right, transpose_tile
from ..compiler.simd import REGISTER_BYTES, VECTOR_BYTES, load, splat, store

GROUP = 4  # derangements that are processed together; their number is padded to a multiple of this
MAX_FACTOR = 2**15 - 1
TOTAL_LANES = VECTOR_BYTES // 8
_TILE_SIZE = TILE * TILE
PADDED_TILE = _TILE_SIZE + TILE  # tiles a power of two apart would compete for the same cache sets
_WORDS = np.zeros(1, np.uint32)
_ROW_STARTS = np.arange(0, _TILE_SIZE, TILE, dtype=np.uint32)


@inline
def _zeros() -> tuple[Any, Any, Any, Any]:
    """Returns four vectors of 32-bit zeros."""
    zero = splat(_WORDS, 0)
    return zero, zero, zero, zero


@inline
def _load_group(tiles: np.ndarray, start: int) -> tuple[Any, Any, Any, Any]:
    """Loads the same row of four transposed tiles."""
    return (
        load(tiles, start),
        load(tiles, start + PADDED_TILE),
        load(tiles, start + 2 * PADDED_TILE),
        load(tiles, start + 3 * PADDED_TILE),
    )


@inline
def _added(sums: Any, row: Any, rows: Any) -> tuple[Any, Any, Any, Any]:
    """Returns four sums, each increased by the products of `row` with one of four rows."""
    return (
        sums[0] + multiply_pairs(row, rows[0]),
        sums[1] + multiply_pairs(row, rows[1]),
        sums[2] + multiply_pairs(row, rows[2]),
        sums[3] + multiply_pairs(row, rows[3]),
    )


@inline
def _add_to_totals(sums: Any, totals: np.ndarray, entry: int) -> None:
    """Widens four vectors of 32-bit sums to 64 bits, and adds them to four consecutive totals from `entry` on."""
    for other in range(GROUP):
        pairs, offset = as_lanes_of(totals, sums[other]), (entry + other) * TOTAL_LANES
        store(totals, offset, load(totals, offset) + (pairs & splat(totals, 2**32 - 1)) + shift_right(pairs, 32))


@inline
def _pair_four_by_four(
    tiles: np.ndarray, group: int, transposed: np.ndarray, other_group: int, first: int, end: int, totals: np.ndarray
) -> None:
    """Adds the dot products of four tiles with four transposed tiles. Its 16 sums fit the registers of AVX-512.

    Args:
        tiles: Shape (derangements, TILE, TILE). A tile of the stored half for each derangement.
        group: The first of the four derangements of `tiles`.
        transposed: Shape (derangements, PADDED_TILE). The transposed tiles of the streamed half.
        other_group: The first of the four derangements of `transposed`.
        first: The first row of the tiles to use.
        end: One past the last row.
        totals: Shape (derangements, derangements, TOTAL_LANES). The sums to update.
    """
    a, b, c, d = _zeros(), _zeros(), _zeros(), _zeros()
    for row in range(first, end):
        rows, start = _load_group(transposed, other_group * PADDED_TILE + row * TILE), group * _TILE_SIZE + row * TILE
        a = _added(a, load(tiles, start), rows)
        b = _added(b, load(tiles, start + _TILE_SIZE), rows)
        c = _added(c, load(tiles, start + 2 * _TILE_SIZE), rows)
        d = _added(d, load(tiles, start + 3 * _TILE_SIZE), rows)
    count = len(totals)
    _add_to_totals(a, totals, group * count + other_group)
    _add_to_totals(b, totals, (group + 1) * count + other_group)
    _add_to_totals(c, totals, (group + 2) * count + other_group)
    _add_to_totals(d, totals, (group + 3) * count + other_group)


@inline
def _pair_one_by_four(
    tiles: np.ndarray, group: int, transposed: np.ndarray, other_group: int, first: int, end: int, totals: np.ndarray
) -> None:
    """Does the same as `_pair_four_by_four` with four sums at a time, for processors without AVX-512."""
    for own in range(group, group + GROUP):
        sums = _zeros()
        for row in range(first, end):
            rows = _load_group(transposed, other_group * PADDED_TILE + row * TILE)
            sums = _added(sums, load(tiles, own * _TILE_SIZE + row * TILE), rows)
        _add_to_totals(sums, totals, own * len(totals) + other_group)


_pair_groups = _pair_four_by_four if REGISTER_BYTES == VECTOR_BYTES else _pair_one_by_four


@helper
def _pair_tiles(
    tiles: np.ndarray, rows: int, transposed: np.ndarray, safe_rows: int, upcoming: np.ndarray, totals: np.ndarray
) -> None:
    """Adds the dot products of one tile for every pair of derangements, while it prefetches the next tiles.

    Args:
        tiles: Shape (derangements, TILE, TILE). The stored half's tiles. Those after them in memory are prefetched.
        rows: The number of rows in use.
        transposed: Shape (derangements, PADDED_TILE). The transposed tiles of the streamed half.
        safe_rows: How many rows a 32-bit lane can sum without overflow.
        upcoming: The tiles that will be transposed next, which are prefetched too.
        totals: Shape (derangements, derangements, TOTAL_LANES). The sums to update.
    """
    count, prefetched = len(totals), 0
    prefetch_size = count * _TILE_SIZE // (count // GROUP) ** 2
    for other_group in range(0, count, GROUP):
        for group in range(0, count, GROUP):
            for offset in range(prefetched, prefetched + prefetch_size, TILE):
                prefetch(tiles, count * _TILE_SIZE + offset)
                prefetch(upcoming, offset)
            prefetched += prefetch_size
            for first in range(0, rows, safe_rows):
                _pair_groups(tiles, group, transposed, other_group, first, min(first + safe_rows, rows), totals)


@inline
def _transpose(tile: np.ndarray, transposed: np.ndarray) -> None:
    """Writes the transpose of a tile to the start of `transposed`."""
    for column in range(0, TILE, TILE_COLUMNS):
        transpose_tile(transposed, column * TILE, tile, _ROW_STARTS, column)


@kernel
def pair(
    stored: np.ndarray,
    first_tile: int,
    uppers: int,
    streamed: np.ndarray,
    safe_rows: int,
    transposed: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Adds the dot products of the two halves' f for one split.

    Args:
        stored: Shape (lower tiles, upper tiles, derangements, TILE, TILE). The values of f of one half.
        first_tile: The tile of `stored`'s upper bands at which the lower bands of `streamed` start.
        uppers: The number of upper bands in `stored`.
        streamed: The other half's values of f for one panel of its lower bands, with the same axes.
        safe_rows: How many rows a 32-bit lane can sum without overflow.
        transposed: Shape (derangements, PADDED_TILE). Scratch space.
        totals: Shape (derangements of `stored`, derangements of `streamed`, TOTAL_LANES). The sums to update. A dot
            product is the sum over the last axis.
    """
    for lower in range(len(stored)):
        for tile in range(len(streamed)):
            for derangement in range(len(totals)):
                _transpose(streamed[tile, lower, derangement], transposed[derangement])
            rows = as_int64(min(TILE, uppers - (first_tile + tile) * TILE))
            is_last = tile + 1 == len(streamed)
            upcoming = streamed[0, min(lower + 1, len(stored) - 1)] if is_last else streamed[tile + 1, lower]
            _pair_tiles(stored[lower, first_tile + tile], rows, transposed, safe_rows, upcoming, totals)
