"""Lists unions: the free cells that two symbols cover together, for one set of fixed cells at a time.

A set of fixed cells is squeezed here: it has a bit only for each cell that the table's symbols hold, with no gaps. A
key is such a set for two symbols.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import at, hashed, lowest_bit, popcount
from ..compiler.jit import helper
from .transversals import Transversals

FULL = -1
WAYS_SHIFT = 48  # an entry holds a union's numbers below this bit, and the binary logarithm of its ways above
_MOST_HELD = 20  # four symbols, each with a cell in the anti-diagonal and in four lines of the cross
_MOST_GROUPS = 4**5  # of one symbol: four choices in each of those five lines
MOST_UNIONS = 1 << 16
_SLOT_BITS = 13


class Pairs(NamedTuple):
    """The pairs of a group of each of two symbols, chained by the fixed cells that they hold together."""

    groups: np.ndarray  # [symbol, k]: a group that keeps to the held cells
    squeezed: np.ndarray  # [symbol, k]: its fixed cells
    keys: np.ndarray  # the distinct sets of fixed cells
    heads: np.ndarray  # [set of fixed cells]: its first pair, from 1
    links: np.ndarray  # [pair]: its two groups, and the next pair
    cells: np.ndarray  # [union]
    entries: np.ndarray  # [union]: its numbers and its ways
    slots: np.ndarray  # a cache of recent unions, to merge equal ones


def new_pairs() -> Pairs:
    """Returns the buffers for the unions of two symbols."""
    return Pairs(
        groups=np.empty((2, _MOST_GROUPS), np.int64),
        squeezed=np.empty((2, _MOST_GROUPS), np.int64),
        keys=np.empty(_MOST_GROUPS**2, np.int32),
        heads=np.zeros(1 << _MOST_HELD, np.int32),
        links=np.empty((_MOST_GROUPS**2 + 1, 3), np.int32),
        cells=np.empty(MOST_UNIONS, np.int64),
        entries=np.empty(MOST_UNIONS, np.int64),
        slots=np.zeros(1 << _SLOT_BITS, np.uint16),
    )


@helper
def _groups_within(ways: Transversals, symbol: int, held: int, groups: np.ndarray, squeezed: np.ndarray) -> int:
    """Lists a symbol's groups whose fixed cells are all held, with those cells squeezed. Returns how many there are."""
    size = 0
    for group in range(ways.first_group[symbol], ways.first_group[symbol + 1]):
        fixed = ways.fixed[at(group)]
        if (fixed & ~held) == 0:
            groups[size], squeezed[size] = group, 0
            while fixed:
                squeezed[size] |= 1 << popcount(held & ((1 << lowest_bit(fixed)) - 1))
                fixed &= fixed - 1
            size += 1
    return size


@helper
def chain_pairs(pairs: Pairs, ways: Transversals, first: int, second: int, held: int) -> int:
    """Chains the disjoint pairs of two symbols' groups by their keys, and returns the number of different keys."""
    firsts = _groups_within(ways, first, held, pairs.groups[0], pairs.squeezed[0])
    seconds = _groups_within(ways, second, held, pairs.groups[1], pairs.squeezed[1])
    keys = size = 0
    for i in range(firsts):
        for j in range(seconds):
            if (pairs.squeezed[0, i] & pairs.squeezed[1, j]) == 0:
                key, size = at(pairs.squeezed[0, i] | pairs.squeezed[1, j]), size + 1
                pairs.keys[at(keys)] = key
                keys += pairs.heads[key] == 0
                link = pairs.links[at(size)]
                link[0], link[1], link[2] = pairs.groups[0, i], pairs.groups[1, j], pairs.heads[key]
                pairs.heads[key] = size
    return keys


@helper
def unchain_pairs(pairs: Pairs, keys: int) -> None:
    """Clears the chains, so that the buffers can serve the next table."""
    for key in pairs.keys[:keys]:
        pairs.heads[key] = 0


@helper
def _merge_equal(pairs: Pairs, size: int) -> int:
    """Merges two equal unions with equal ways into one with twice the ways, and returns how many unions are left.

    It may miss some, which costs time but changes no count.
    """
    cells, entries, kept = pairs.cells, pairs.entries, 0
    for i in range(size):
        union, entry = cells[at(i)], entries[at(i)]
        slot = hashed(union, 1 << _SLOT_BITS)
        twin = pairs.slots[slot]
        seen = (twin < kept) & (entries[twin] == entry)
        cells[at(kept)], entries[at(kept)] = union, entry
        entries[twin] += seen << WAYS_SHIFT
        pairs.slots[slot] = kept
        kept += not seen
    return kept


@helper
def list_unions(pairs: Pairs, ways: Transversals, key: int) -> int:
    """Lists the unions that hold just these fixed cells. Returns how many, or FULL."""
    size, pair = 0, pairs.heads[key]
    while pair:
        first, second, pair = pairs.links[pair]
        begin, end = ways.start[second], ways.start[second + 1]
        if size + (ways.start[first + 1] - ways.start[first]) * (end - begin) > MOST_UNIONS:
            return FULL
        for i in range(ways.start[first], ways.start[first + 1]):
            cells, numbers = ways.cells[at(i)], ways.numbers[at(i)]
            for j in range(begin, end):
                pairs.cells[at(size)] = cells | ways.cells[at(j)]
                pairs.entries[at(size)] = numbers + ways.numbers[at(j)]
                size += (cells & ways.cells[at(j)]) == 0
    return _merge_equal(pairs, size)
