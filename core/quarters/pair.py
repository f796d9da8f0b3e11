"""Multiplies the two halves' completions, footprint by footprint, for every pair of derangements.

The first half's upper bands are the second half's lower bands, so a tile of one meets a transposed tile of the other.
"""

from typing import Any

import numpy as np

from ..compiler.bits import as_int64
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import TILE, TILE_COLUMNS, as_lanes_of, multiply_pairs, prefetch, shift_right, transpose_tile
from ..compiler.simd import REGISTER_BYTES, VECTOR_BYTES, load, splat, store

GROUP = 4  # derangements that are taken together; their number is padded to a multiple of this
MAX_FACTOR = 2**15 - 1
TOTAL_LANES = VECTOR_BYTES // 8
_TILE_SIZE = TILE * TILE
_SPACED = _TILE_SIZE + TILE  # tiles that lay a power of two apart would compete for the same sets of the cache
_WORDS = np.zeros(1, np.uint32)
_ROW_STARTS = np.arange(0, _TILE_SIZE, TILE, dtype=np.uint32)


@inline
def _zeros() -> tuple[Any, Any, Any, Any]:
    zero = splat(_WORDS, 0)
    return zero, zero, zero, zero


@inline
def _load_group(tiles: np.ndarray, start: int) -> tuple[Any, Any, Any, Any]:
    """Loads the same row of four transposed tiles."""
    return (
        load(tiles, start),
        load(tiles, start + _SPACED),
        load(tiles, start + 2 * _SPACED),
        load(tiles, start + 3 * _SPACED),
    )


@inline
def _added(sums: Any, row: Any, others: Any) -> tuple[Any, Any, Any, Any]:
    return (
        sums[0] + multiply_pairs(row, others[0]),
        sums[1] + multiply_pairs(row, others[1]),
        sums[2] + multiply_pairs(row, others[2]),
        sums[3] + multiply_pairs(row, others[3]),
    )


@inline
def _add_to_totals(sums: Any, totals: np.ndarray, entry: int) -> None:
    for other in range(GROUP):
        pairs, place = as_lanes_of(totals, sums[other]), (entry + other) * TOTAL_LANES
        store(totals, place, load(totals, place) + (pairs & splat(totals, 2**32 - 1)) + shift_right(pairs, 32))


@inline
def _pair_four_by_four(
    tiles: np.ndarray, one: int, turned: np.ndarray, other: int, first: int, end: int, totals: np.ndarray
) -> None:
    """Sixteen sums fit the registers of AVX-512."""
    a, b, c, d = _zeros(), _zeros(), _zeros(), _zeros()
    for row in range(first, end):
        others, start = _load_group(turned, other * _SPACED + row * TILE), one * _TILE_SIZE + row * TILE
        a = _added(a, load(tiles, start), others)
        b = _added(b, load(tiles, start + _TILE_SIZE), others)
        c = _added(c, load(tiles, start + 2 * _TILE_SIZE), others)
        d = _added(d, load(tiles, start + 3 * _TILE_SIZE), others)
    count = len(totals)
    _add_to_totals(a, totals, one * count + other)
    _add_to_totals(b, totals, (one + 1) * count + other)
    _add_to_totals(c, totals, (one + 2) * count + other)
    _add_to_totals(d, totals, (one + 3) * count + other)


@inline
def _pair_one_by_four(
    tiles: np.ndarray, one: int, turned: np.ndarray, other: int, first: int, end: int, totals: np.ndarray
) -> None:
    """Other processors have room for four sums."""
    for own in range(one, one + GROUP):
        sums = _zeros()
        for row in range(first, end):
            others = _load_group(turned, other * _SPACED + row * TILE)
            sums = _added(sums, load(tiles, own * _TILE_SIZE + row * TILE), others)
        _add_to_totals(sums, totals, own * len(totals) + other)


_pair_groups = _pair_four_by_four if REGISTER_BYTES == VECTOR_BYTES else _pair_one_by_four


@helper
def _pair_tiles(
    tiles: np.ndarray, rows: int, turned: np.ndarray, safe_rows: int, coming: np.ndarray, totals: np.ndarray
) -> None:
    """Meanwhile it fetches the tiles that follow these in memory, and those that are to be transposed next."""
    count, fetched = len(totals), 0
    share = count * _TILE_SIZE // (count // GROUP) ** 2
    for other in range(0, count, GROUP):
        for one in range(0, count, GROUP):
            for place in range(fetched, fetched + share, TILE):
                prefetch(tiles, count * _TILE_SIZE + place)
                prefetch(coming, place)
            fetched += share
            for first in range(0, rows, safe_rows):
                _pair_groups(tiles, one, turned, other, first, min(first + safe_rows, rows), totals)


@inline
def _transpose(tile: np.ndarray, turned: np.ndarray) -> None:
    for column in range(0, TILE, TILE_COLUMNS):
        transpose_tile(turned, column * TILE, tile, _ROW_STARTS, column)


def turned_shape(derangements: int) -> tuple[int, ...]:
    return (derangements, _SPACED)


@kernel
def pair(
    held: np.ndarray,
    first_tile: int,
    uppers: int,
    others: np.ndarray,
    safe_rows: int,
    turned: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Adds to totals[derangement of `held`, derangement of `others`, lane], for one split.

    The lower bands of `others` are the upper bands of `held` from `first_tile` on, and `held` has `uppers` in all.
    A 32-bit lane can take the products of `safe_rows` rows.
    """
    for lower in range(len(held)):
        for tile in range(len(others)):
            for derangement in range(len(totals)):
                _transpose(others[tile, lower, derangement], turned[derangement])
            rows = as_int64(min(TILE, uppers - (first_tile + tile) * TILE))
            is_last = tile + 1 == len(others)
            coming = others[0, min(lower + 1, len(held) - 1)] if is_last else others[tile + 1, lower]
            _pair_tiles(held[lower, first_tile + tile], rows, turned, safe_rows, coming, totals)
