"""Computes f = incidence · (links · dense table) in narrow integers, for one panel of the dense table at a time.

The gather stage computes links · panel. Its result has a **plane** for each split and each half of the panel, with a
vector of bytes for each upper cut. A plane is about as large as the L2 cache. A sum above 255 saturates, and its batch
is recorded and corrected afterwards.

The multiply stage computes incidence · plane. This gives the values of f. They are stored in square tiles of saturating
16-bit integers, by [split, tile of lower bands, tile of upper bands, derangement, upper band, lower band].
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import (
    TILE,
    add_saturated,
    as_lanes_of,
    maximum,
    prefetch,
    shift_left,
    shift_right,
    store_non_temporal,
)
from ..compiler.simd import REGISTER_BYTES, VECTOR_BYTES, aligned, load, reduce_max, splat, store, zero_lanes
from .incidence import INDEX_LOOK_AHEAD, Incidence
from .links import LOOK_AHEAD, SUM_BITS, SUM_BYTES, SUMS_IN_A_BATCH, TABLE_ROW_SHIFT, Links, cuts_in_a_batch
from .packing import LANE_OF_BAND, LANES, MAX_NIBBLE

SATURATED = 255

_ADDENDS_AT_ONCE = 256  # a sum of this many bytes cannot overflow 16 bits
_LARGEST = 2**16 - 1
_LINKS_AHEAD = 512  # the links are streamed from memory, and the hardware's own prefetch falls behind
_PREFETCHES_PLANES = REGISTER_BYTES < VECTOR_BYTES  # processors with AVX-512 mostly have an L2 cache that holds a plane


class Scratch(NamedTuple):
    """The buffers of `compute_panel`."""

    planes: np.ndarray  # [split, half of the panel, cut, lane]
    saturated_batches: np.ndarray  # the saturated batches
    sums: np.ndarray  # of a batch, in bytes
    exact_sums: np.ndarray  # of a saturated batch, in 32 bits


def new_scratch(planes: np.ndarray) -> Scratch:
    """Returns the buffers that go with these planes."""
    size = SUMS_IN_A_BATCH * SUM_BYTES
    return Scratch(planes, np.empty(planes.shape[2] + 1, np.int64), aligned(size, np.uint8), np.empty(size, np.int32))


@inline
def table_row_of(link: int) -> int:
    """Returns a link's row of the dense table."""
    return link >> TABLE_ROW_SHIFT


@inline
def sums_of(link: int) -> tuple[int, int]:
    """Returns the offsets of a link's two sums."""
    return link & ((1 << SUM_BITS) - 1), (link >> SUM_BITS) & ((1 << SUM_BITS) - 1)


@inline
def _add_links(links: np.ndarray, first: int, end: int, panel: np.ndarray, sums: np.ndarray, both_halves: bool) -> None:
    """Adds each link's row of the panel to its two sums, with saturation.

    Args:
        links: Shape (links + LOOK_AHEAD,).
        first: The first link of the batch.
        end: One past its last link.
        panel: Shape (rows, LANES). A panel of the packed dense table.
        sums: Shape (SUMS_IN_A_BATCH · SUM_BYTES,). The sums to update.
        both_halves: Whether the high four bits of the panel's bytes are in use too.
    """
    nibble = splat(panel, MAX_NIBBLE)
    for k in range(first, end):
        prefetch(panel, table_row_of(links[unsigned(k + LOOK_AHEAD)]) * LANES)
        prefetch(links, k + _LINKS_AHEAD)
        link = links[unsigned(k)]
        entries = load(panel, table_row_of(link) * LANES)
        one, other = sums_of(link)
        low = entries & nibble
        store(sums, one, add_saturated(load(sums, one), low))
        store(sums, other, add_saturated(load(sums, other), low))
        if both_halves:
            high = shift_right(entries, 4)
            store(sums, one + LANES, add_saturated(load(sums, one + LANES), high))
            store(sums, other + LANES, add_saturated(load(sums, other + LANES), high))


@inline
def _move_to_planes(sums: np.ndarray, first_cut: int, planes: np.ndarray) -> bool:
    """Moves a batch's sums into the planes, and returns whether any is saturated.

    Args:
        sums: Shape (SUMS_IN_A_BATCH · SUM_BYTES,). The batch's sums. Those that are moved are cleared.
        first_cut: The index of the batch's first upper cut.
        planes: Shape (splits, halves of the panel, cuts, LANES). Receives the sums.
    """
    splits, halves, cuts, _ = planes.shape
    largest, batch_size = splat(sums, 0), cuts_in_a_batch(splits)
    for split in range(splits):
        for half in range(halves):
            start = ((split * halves + half) * cuts + first_cut) * LANES
            for cut in range(batch_size):
                offset = (cut * (splits + 1) + split) * SUM_BYTES + half * LANES
                largest = maximum(largest, load(sums, offset))
                store(planes, start + cut * LANES, load(sums, offset))
                store(sums, offset, splat(sums, 0))
                prefetch(planes, start + (batch_size + cut) * LANES)
    return zero_lanes(largest - splat(sums, SATURATED)) != 0


@helper
def gather(
    links: Links,
    derangement: int,
    cuts: int,
    panel: np.ndarray,
    sums: np.ndarray,
    planes: np.ndarray,
    saturated_batches: np.ndarray,
) -> int:
    """Computes links · panel for one derangement, and returns the number of saturated batches.

    Args:
        links: The links of every derangement.
        derangement: The index of the derangement.
        cuts: Its number of upper cuts.
        panel: Shape (rows, LANES). A panel of the packed dense table.
        sums: Shape (SUMS_IN_A_BATCH · SUM_BYTES,). Scratch space, all zero but for the dummy sums.
        planes: Shape (splits, halves of the panel, cuts, LANES). Receives the result.
        saturated_batches: Shape (at least batches,). Receives the index of each saturated batch.
    """
    batch_size, starts, saturated = cuts_in_a_batch(links.splits), links.starts[derangement], 0
    for batch in range((cuts + batch_size - 1) // batch_size):
        if planes.shape[1] == 2:
            _add_links(links.links, starts[batch], starts[batch + 1], panel, sums, True)
        else:
            _add_links(links.links, starts[batch], starts[batch + 1], panel, sums, False)
        saturated_batches[unsigned(saturated)] = batch
        saturated += _move_to_planes(sums, batch * batch_size, planes)
    return saturated


@inline
def _add_indexed(indices: np.ndarray, first: int, end: int, plane: np.ndarray, out: np.ndarray) -> tuple[Any, Any]:
    """Returns the 16-bit sums of the even bytes and of the odd bytes of some rows of a plane.

    It sums the bytes in pairs, as 16-bit lanes, and the odd bytes separately. The even sums are the difference.

    Args:
        indices: `Incidence.indices`, which select rows of the plane.
        first: The position of the first index to use.
        end: One past the last, at most _ADDENDS_AT_ONCE after `first`.
        plane: Shape (cuts, LANES).
        out: Any array of uint16. It only sets the type of the lanes.
    """
    both, odd = splat(out, 0), splat(out, 0)
    for k in range(first, end):
        if _PREFETCHES_PLANES:
            prefetch(plane, as_int64(indices[unsigned(k + INDEX_LOOK_AHEAD)]) * LANES)
        pairs = as_lanes_of(out, load(plane, as_int64(indices[unsigned(k)]) * LANES))
        both, odd = both + pairs, odd + shift_right(pairs, 8)
    return both - shift_left(odd, 8), odd


@helper
def _multiply(incidence: Incidence, derangement: int, plane: np.ndarray, out: np.ndarray) -> int:
    """Computes incidence · plane for one derangement, and returns the largest value.

    Args:
        incidence: The incidence matrices of every derangement.
        derangement: The index of the derangement.
        plane: Shape (cuts, LANES). The gathered sums for one split and half of a panel.
        out: Shape (1 or 2 lower tiles, upper tiles, derangements, TILE, TILE). Receives the values of f.
    """
    tiles, upper_tiles, derangements, _, _ = out.shape
    largest, tile_size = splat(out, 0), TILE * TILE
    cut_indices, starts = incidence.indices, incidence.band_starts[derangement]
    for band in range(len(starts) - 1):
        first, end = starts[unsigned(band)], starts[unsigned(band + 1)]
        even, odd = _add_indexed(cut_indices, first, min(first + _ADDENDS_AT_ONCE, end), plane, out)
        while first + _ADDENDS_AT_ONCE < end:
            first += _ADDENDS_AT_ONCE
            more_even, more_odd = _add_indexed(cut_indices, first, min(first + _ADDENDS_AT_ONCE, end), plane, out)
            even, odd = add_saturated(even, more_even), add_saturated(odd, more_odd)
        largest = maximum(largest, maximum(even, odd))
        offset = ((band // TILE) * derangements + derangement) * tile_size + (band % TILE) * TILE
        store_non_temporal(out, offset, even)
        if tiles == 2:
            store_non_temporal(out, offset + upper_tiles * derangements * tile_size, odd)
    return reduce_max(largest)


@helper
def _add_excess(incidence: Incidence, derangement: int, cut: int, exact: np.ndarray, out: np.ndarray) -> int:
    """Adds what saturation lost to every band that has this cut. Returns the largest value it updated.

    Args:
        incidence: The incidence matrices of every derangement.
        derangement: The index of the derangement.
        cut: The index of the upper cut.
        exact: Shape (SUM_BYTES,). The exact sums for that cut and one split.
        out: Shape (up to 4 lower tiles, upper tiles, derangements, TILE, TILE). The values of f to update.
    """
    largest, starts = 0, incidence.band_starts[derangement]
    for band in range(incidence.bands):
        repeats = 0
        for k in range(starts[band], starts[band + 1]):
            repeats += incidence.indices[unsigned(k)] == cut
        for lower in range(len(out) * TILE if repeats else 0):
            excess = max(exact[lower - lower % LANES + LANE_OF_BAND[lower % LANES]] - SATURATED, 0)
            row = out[lower // TILE, band // TILE, derangement, band % TILE]
            row[lower % TILE] = min(row[lower % TILE] + repeats * excess, _LARGEST)
            largest = max(largest, as_int64(row[lower % TILE]))
    return largest


@helper
def _correct_batch(
    incidence: Incidence,
    links: Links,
    derangement: int,
    batch: int,
    panel: np.ndarray,
    exact: np.ndarray,
    out: np.ndarray,
) -> int:
    """Gathers a saturated batch again in 32 bits and corrects the values of f. Returns the largest that it updated.

    Args:
        incidence: The incidence matrices of every derangement.
        links: The links of every derangement.
        derangement: The index of the derangement.
        batch: The index of the saturated batch.
        panel: Shape (rows, LANES). A panel of the packed dense table.
        exact: Shape (SUMS_IN_A_BATCH · SUM_BYTES,). Scratch space.
        out: Shape (splits, lower tiles, upper tiles, derangements, TILE, TILE), from the panel's first tile on. The
            values of f to update.
    """
    exact[:] = 0
    for link in links.links[links.starts[derangement, batch] : links.starts[derangement, batch + 1]]:
        entries = panel[table_row_of(link)]
        for start in sums_of(link):
            for lane in range(LANES):
                exact[unsigned(start + lane)] += entries[lane] & MAX_NIBBLE
                exact[unsigned(start + LANES + lane)] += entries[lane] >> 4
    largest, batch_size = 0, cuts_in_a_batch(links.splits)
    for cut in range(batch_size):
        for split in range(links.splits):
            sums, largest_sum = exact[(cut * (links.splits + 1) + split) * SUM_BYTES :][:SUM_BYTES], 0
            for lane in range(SUM_BYTES):
                largest_sum = max(largest_sum, sums[lane])
            if largest_sum > SATURATED:
                largest = max(
                    largest, _add_excess(incidence, derangement, batch * batch_size + cut, sums, out[split, :4])
                )
    return largest


@kernel
def compute_panel(
    incidence: Incidence, links: Links, panel: np.ndarray, scratch: Scratch, first_tile: int, out: np.ndarray
) -> int:
    """Computes the values of f for the lower bands of one panel, and returns the largest.

    Args:
        incidence: The incidence matrices of the upper bands.
        links: The links from their cuts to the dense table.
        panel: Shape (rows, LANES). A panel of the packed dense table.
        scratch: Scratch space.
        first_tile: The tile of lower bands in `out` at which the panel starts.
        out: Shape (splits, lower tiles, upper tiles, derangements, TILE, TILE). Receives the values of f.
    """
    largest = 0
    for derangement in range(len(incidence.band_starts)):
        cuts = incidence.cut_starts[derangement + 1] - incidence.cut_starts[derangement]
        saturated = gather(links, derangement, cuts, panel, scratch.sums, scratch.planes, scratch.saturated_batches)
        for split in range(links.splits):
            for half in range(scratch.planes.shape[1]):
                tiles = out[split, first_tile + 2 * half : first_tile + 2 * half + 2]
                largest = max(largest, _multiply(incidence, derangement, scratch.planes[split, half], tiles))
        for batch in scratch.saturated_batches[:saturated]:
            value = _correct_batch(incidence, links, derangement, batch, panel, scratch.exact_sums, out[:, first_tile:])
            largest = max(largest, value)
    return largest
