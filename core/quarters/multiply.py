"""Multiplies the terms by the gathered planes. That gives f: the half's completions of each footprint.

The completions are kept in square tiles of 16-bit numbers, by [split, tile of lower bands, tile of upper bands,
derangement, upper band, lower band]. One that does not fit saturates.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiler.bits import at, variable
from ..compiler.jit import helper, inline, kernel
from ..compiler.narrow_lanes import (
    TILE,
    add_saturated,
    as_lanes_of,
    greatest,
    maximum,
    shift_left,
    shift_right,
    store_past_caches,
)
from ..compiler.simd import aligned, load, splat
from .gather import SATURATED, gather, row_of, sums_of
from .links import SUMS_IN_A_BATCH, Links, cuts_in_a_batch
from .middles import SUM_BYTES
from .packing import LANE_OF_BAND, LANES, LARGEST_NIBBLE
from .terms import Terms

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
        pairs = as_lanes_of(out, load(plane, variable(terms[at(k)]) * LANES))
        both, odd = both + pairs, odd + shift_right(pairs, 8)
    return both - shift_left(odd, 8), odd


@helper
def _multiply(t: Terms, derangement: int, plane: np.ndarray, out: np.ndarray) -> int:
    """Fills in one or two tiles of lower bands, for every upper band. Returns the largest number."""
    tiles, upper_tiles, derangements, _, _ = out.shape
    largest, tile_size = splat(out, 0), TILE * TILE
    terms, starts = t.terms, t.term_starts[derangement]
    for band in range(len(starts) - 1):
        first, end = starts[at(band)], starts[at(band + 1)]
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
            times += t.terms[at(k)] == cut
        for lower in range(len(out) * TILE if times else 0):
            excess = max(exact[lower - lower % LANES + LANE_OF_BAND[lower % LANES]] - SATURATED, 0)
            row = out[lower // TILE, band // TILE, derangement, band % TILE]
            row[lower % TILE] = min(row[lower % TILE] + times * excess, _LARGEST)
            largest = max(largest, variable(row[lower % TILE]))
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
                exact[at(start + lane)] += entries[lane] & LARGEST_NIBBLE
                exact[at(start + LANES + lane)] += entries[lane] >> 4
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
