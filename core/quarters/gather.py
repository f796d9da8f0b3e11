"""Multiplies the links by one panel of the dense table, for one derangement.

The result has a **plane** for each split and each half of the panel, with a vector of bytes for each upper cut. A
plane is about as large as the second-level cache. A sum past 255 saturates, and its batch is noted, to be mended.
"""

import numpy as np

from ..compiler.bits import at
from ..compiler.jit import helper, inline
from ..compiler.narrow_lanes import add_saturated, any_lane_is, maximum, prefetch, shift_right
from ..compiler.simd import load, splat, store
from .links import LOOK_AHEAD, ROW_SHIFT, Links, cuts_in_a_batch
from .middles import SUM_BITS, SUM_BYTES
from .packing import LANES, LARGEST_NIBBLE

SATURATED = 255


@inline
def row_of(link: int) -> int:
    return link >> ROW_SHIFT


@inline
def sums_of(link: int) -> tuple[int, int]:
    return link & ((1 << SUM_BITS) - 1), (link >> SUM_BITS) & ((1 << SUM_BITS) - 1)


@inline
def _add_links(links: np.ndarray, first: int, end: int, panel: np.ndarray, sums: np.ndarray, both_halves: bool) -> None:
    nibble = splat(panel, LARGEST_NIBBLE)
    for k in range(first, end):
        prefetch(panel, row_of(links[at(k + LOOK_AHEAD)]) * LANES)
        link = links[at(k)]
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
        noted[at(saturated)] = batch
        saturated += _move_to_planes(sums, batch * step, planes)
    return saturated
