"""Multiplies the terms by the gathered planes. That gives f: the half's completions of each footprint.

The completions are kept in square tiles of 16-bit numbers, by [split, tile of lower bands, tile of upper bands,
derangement, upper band, lower band]. One that does not fit saturates.

Multiplies the links by one panel of the dense table, for one derangement.

The result has a **plane** for each split and each half of the panel, with a vector of bytes for each upper cut. A
plane is about as large as the second-level cache. A sum past 255 saturates, and its batch is noted, to be mended.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import (
    TILE,
    add_saturated,
    any_lane_is,
    as_lanes_of,
    greatest,
    maximum,
    prefetch,
    shift_left,
    shift_right,
    store_past_caches,
)
from ..compiler.simd import aligned, load, splat, store
from .dense import LANE_OF_BAND, LANES, MAX_NIBBLE
from .links import LOOK_AHEAD, ROW_SHIFT, SUM_BITS, SUM_BYTES, SUMS_IN_A_BATCH, Links, cuts_in_a_batch
from .terms import Terms

SATURATED = 255


@inline
def row_of(link: int) -> int:
    return link >> ROW_SHIFT


@inline
def sums_of(link: int) -> tuple[int, int]:
    return link & ((1 << SUM_BITS) - 1), (link >> SUM_BITS) & ((1 << SUM_BITS) - 1)


@inline
def _add_links(links: np.ndarray, first: int, end: int, panel: np.ndarray, sums: np.ndarray, both_halves: bool) -> None:
    nibble = splat(panel, MAX_NIBBLE)
    for k in range(first, end):
        prefetch(panel, row_of(links[unsigned(k + LOOK_AHEAD)]) * LANES)
        link = links[unsigned(k)]
        entries = load(panel, row_of(link) * LANES)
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
    """Empties a batch's sums into the planes, and tells whether one of them is saturated."""
    splits, halves, cuts, _ = planes.shape
    largest, step = splat(sums, 0), cuts_in_a_batch(splits)
    for split in range(splits):
        for half in range(halves):
            start = ((split * halves + half) * cuts + first_cut) * LANES
            for cut in range(step):
                place = (cut * (splits + 1) + split) * SUM_BYTES + half * LANES
                largest = maximum(largest, load(sums, place))
                store(planes, start + cut * LANES, load(sums, place))
                store(sums, place, splat(sums, 0))
                prefetch(planes, start + (step + cut) * LANES)
    return any_lane_is(largest, SATURATED)


@helper
def gather(
    links: Links,
    derangement: int,
    cuts: int,
    panel: np.ndarray,
    sums: np.ndarray,
    planes: np.ndarray,
    noted: np.ndarray,
) -> int:
    """Fills the planes, and returns the number of batches that it has noted as saturated."""
    step, starts, saturated = cuts_in_a_batch(links.splits), links.starts[derangement], 0
    for batch in range((cuts + step - 1) // step):
        if planes.shape[1] == 2:
            _add_links(links.links, starts[batch], starts[batch + 1], panel, sums, True)
        else:
            _add_links(links.links, starts[batch], starts[batch + 1], panel, sums, False)
        noted[unsigned(saturated)] = batch
        saturated += _move_to_planes(sums, batch * step, planes)
    return saturated


_TERMS_AT_ONCE = 256  # so many bytes cannot overflow 16 bits
_LARGEST = 2**16 - 1


class Scratch(NamedTuple):
    planes: np.ndarray  # [split, half of the panel, cut, lane]
    noted: np.ndarray  # the saturated batches
    sums: np.ndarray  # of a batch, in bytes
    exact_sums: np.ndarray


def new_scratch(planes: np.ndarray) -> Scratch:
    size = SUMS_IN_A_BATCH * SUM_BYTES
    return Scratch(planes, np.empty(planes.shape[2] + 1, np.int64), aligned(size, np.uint8), np.empty(size, np.int32))


@inline
def _add_terms(terms: np.ndarray, first: int, end: int, plane: np.ndarray, out: np.ndarray) -> tuple[Any, Any]:
    """Adds the bytes two to a lane, and the odd ones apart as well. The even ones' sums are then the difference."""
    both, odd = splat(out, 0), splat(out, 0)
    for k in range(first, end):
        pairs = as_lanes_of(out, load(plane, as_int64(terms[unsigned(k)]) * LANES))
        both, odd = both + pairs, odd + shift_right(pairs, 8)
    return both - shift_left(odd, 8), odd


@helper
def _multiply(t: Terms, derangement: int, plane: np.ndarray, out: np.ndarray) -> int:
    """Fills in one or two tiles of lower bands, for every upper band. Returns the largest number."""
    tiles, upper_tiles, derangements, _, _ = out.shape
    largest, tile_size = splat(out, 0), TILE * TILE
    terms, starts = t.terms, t.term_starts[derangement]
    for band in range(len(starts) - 1):
        first, end = starts[unsigned(band)], starts[unsigned(band + 1)]
        even, odd = _add_terms(terms, first, min(first + _TERMS_AT_ONCE, end), plane, out)
        while first + _TERMS_AT_ONCE < end:
            first += _TERMS_AT_ONCE
            more_even, more_odd = _add_terms(terms, first, min(first + _TERMS_AT_ONCE, end), plane, out)
            even, odd = add_saturated(even, more_even), add_saturated(odd, more_odd)
        largest = maximum(largest, maximum(even, odd))
        place = ((band // TILE) * derangements + derangement) * tile_size + (band % TILE) * TILE
        store_past_caches(out, place, even)
        if tiles == 2:
            store_past_caches(out, place + upper_tiles * derangements * tile_size, odd)
    return greatest(largest)


@helper
def _add_excess(t: Terms, derangement: int, cut: int, exact: np.ndarray, out: np.ndarray) -> int:
    """Adds what a saturated sum lacks to every band that has its cut as a term."""
    largest, starts = 0, t.term_starts[derangement]
    for band in range(t.bands):
        times = 0
        for k in range(starts[band], starts[band + 1]):
            times += t.terms[unsigned(k)] == cut
        for lower in range(len(out) * TILE if times else 0):
            excess = max(exact[lower - lower % LANES + LANE_OF_BAND[lower % LANES]] - SATURATED, 0)
            row = out[lower // TILE, band // TILE, derangement, band % TILE]
            row[lower % TILE] = min(row[lower % TILE] + times * excess, _LARGEST)
            largest = max(largest, as_int64(row[lower % TILE]))
    return largest


@helper
def _mend(
    t: Terms, links: Links, derangement: int, batch: int, panel: np.ndarray, exact: np.ndarray, out: np.ndarray
) -> int:
    """Gathers a saturated batch again in wide numbers, and corrects the completions. Returns the largest of those."""
    exact[:] = 0
    for link in links.links[links.starts[derangement, batch] : links.starts[derangement, batch + 1]]:
        entries = panel[row_of(link)]
        for start in sums_of(link):
            for lane in range(LANES):
                exact[unsigned(start + lane)] += entries[lane] & MAX_NIBBLE
                exact[unsigned(start + LANES + lane)] += entries[lane] >> 4
    largest, step = 0, cuts_in_a_batch(links.splits)
    for cut in range(step):
        for split in range(links.splits):
            sums, most = exact[(cut * (links.splits + 1) + split) * SUM_BYTES :][:SUM_BYTES], 0
            for lane in range(SUM_BYTES):
                most = max(most, sums[lane])
            if most > SATURATED:
                largest = max(largest, _add_excess(t, derangement, batch * step + cut, sums, out[split, :4]))
    return largest


@kernel
def complete_panel(t: Terms, links: Links, panel: np.ndarray, s: Scratch, first_tile: int, out: np.ndarray) -> int:
    """Finds the completions for the lower bands of one panel, which start at `first_tile`. Returns the largest."""
    largest = 0
    for derangement in range(len(t.term_starts)):
        cuts = t.cut_starts[derangement + 1] - t.cut_starts[derangement]
        saturated = gather(links, derangement, cuts, panel, s.sums, s.planes, s.noted)
        for split in range(links.splits):
            for half in range(s.planes.shape[1]):
                tiles = out[split, first_tile + 2 * half : first_tile + 2 * half + 2]
                largest = max(largest, _multiply(t, derangement, s.planes[split, half], tiles))
        for batch in s.noted[:saturated]:
            largest = max(largest, _mend(t, links, derangement, batch, panel, s.exact_sums, out[:, first_tile:]))
    return largest
