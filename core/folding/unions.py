"""The options of a half as the kernel takes them, and the lists of disjoint unions that it builds from their parts."""

from math import prod
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import helper
from ..compiler.matches import append_sparse_matches
from ..compiler.simd import VECTOR_BYTES, aligned
from ..squares.bit_sets import SCAN, disjoint_sets
from .options import Options
from .profiles import BOTTOM, TOP

LANES = VECTOR_BYTES // 4
MAX_LEVELS = 12
MAX_PARTS = 2**32 // SCAN  # `extend` packs a part and one of SCAN unions into a uint32

# The first list of each use: one for each level on each side, and two more.
TOPS, BOTTOMS, SCRATCH = 0, MAX_LEVELS, 2 * MAX_LEVELS
_LISTS = SCRATCH + 2


class Half(NamedTuple):
    """The options of a half's traces, concatenated.

    Attributes:
        first_boundaries: Where the boundaries of each trace start, and where the last end.
        profiles: The profile of each boundary.
        first_parts: For each side, where the parts of each boundary start, and where the last end.
        cells, weights: The parts.
    """

    first_boundaries: np.ndarray
    profiles: np.ndarray
    first_parts: np.ndarray
    cells: np.ndarray
    weights: np.ndarray


def half_of(lists: list[Options]) -> Half:
    """Concatenates the traces' options. Raises OverflowError if they are too many for the kernel's integers."""
    sizes = [[np.bincount(options.sides[side].boundaries) for options in lists] for side in (TOP, BOTTOM)]
    parts = [options.sides[side] for side in (TOP, BOTTOM) for options in lists]
    totals = [[np.bincount(side.boundaries, side.weights) for side in options.sides] for options in lists]
    if prod(float(top @ bottom) for top, bottom in totals) > 2.0**62:
        raise OverflowError("a half has too many options for 64 bits")
    firsts = np.concatenate([[0], *sizes[TOP], *sizes[BOTTOM]]).cumsum()
    if firsts[-1] > MAX_PARTS:
        raise OverflowError("a half has too many parts for 32 bits")
    boundaries = len(firsts) // 2
    return Half(
        np.cumsum([0] + [len(options.profiles) for options in lists]),
        np.concatenate([options.profiles for options in lists]),
        np.stack([firsts[: boundaries + 1], firsts[boundaries:]]),
        np.concatenate([side.cells for side in parts]),
        np.concatenate([side.weights for side in parts]),
    )


class Unions(NamedTuple):
    """Some lists of unions. List k starts at k · `capacity` in the flat arrays.

    Attributes:
        cells, weights: The cells of each union, and the number of ways to cover them.
        tags: A number that each union inherits from the one that it extends.
        sizes: The length of each list.
    """

    cells: np.ndarray
    weights: np.ndarray
    tags: np.ndarray
    sizes: np.ndarray
    capacity: int


def new_unions(capacity: int) -> Unions:
    cells, tags = aligned((2, _LISTS * capacity), np.uint32)
    return Unions(cells, np.zeros(_LISTS * capacity, np.int64), tags, np.zeros(_LISTS, np.int64), capacity)


def start_list(unions: Unions, which: int, cells: np.ndarray) -> None:
    """Fills a list with some sets. Each has the weight 1, and its position as its tag."""
    span = slice(which * unions.capacity, which * unions.capacity + len(cells))
    unions.cells[span], unions.weights[span], unions.tags[span] = cells, 1, np.arange(len(cells))
    unions.sizes[which] = len(cells)


@helper
def extend(unions: Unions, source: int, half: Half, side: int, boundary: int) -> bool:
    """Joins each union of a list with each disjoint part of a boundary. Returns False if they may not fit.

    Args:
        unions: Holds the list, and receives the new unions as the next list.
        source: The number of the list.
        half: The options.
        side: TOP or BOTTOM.
        boundary: The boundary whose parts on that side are added.
    """
    cells, weights, tags = unions.cells, unions.weights, unions.tags
    start, count = source * unions.capacity, unions.sizes[source]
    first = end = start + unions.capacity
    for at in range(start, start + count, SCAN):
        # Listing the matches first avoids a mispredicted branch for each part. They borrow the new tags' space.
        listed = end
        for part in range(half.first_parts[side, boundary], half.first_parts[side, boundary + 1]):
            if listed + 2 * SCAN > first + unions.capacity:
                return False
            word = disjoint_sets(cells, at, start + count, half.cells[unsigned(part)], LANES)
            listed = append_sparse_matches(tags, listed, part * SCAN, word)
        for position in range(end, listed):
            new = unsigned(position)
            old, added = unsigned(at + (tags[new] & SCAN - 1)), unsigned(tags[new] // SCAN)
            cells[new], tags[new] = cells[old] | half.cells[added], tags[old]
            weights[new] = weights[old] * half.weights[added]
        end = listed
    unions.sizes[source + 1] = end - first
    return True
