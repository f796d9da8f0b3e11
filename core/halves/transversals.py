"""Lists every way to place one symbol: a diagonal transversal through its cell of the main diagonal.

Lists unions: the free cells that two symbols cover together, for one set of fixed cells at a time.

A set of fixed cells is squeezed here: it has a bit only for each cell that the table's symbols hold, with no gaps. A
key is such a set for two symbols.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import hashed, lowest_bit, popcount, unsigned
from ..compiler.jit import helper
from .geometry import geometry_of


class Transversals(NamedTuple):
    """The transversals of all symbols, in groups that have the same symbol and the same fixed cells.

    Symbol n stands for no symbol, and has one transversal with no cells.
    """

    first_group: np.ndarray  # [symbol]
    fixed: np.ndarray  # [group]
    start: np.ndarray  # [group]: its first transversal
    cells: np.ndarray  # [transversal]: its free cells
    numbers: np.ndarray  # [transversal]: the numbers of its two parts


def _placements(order: int, symbol: int) -> np.ndarray:
    """Returns three rows, with the fixed cells, the free cells and the numbers of each transversal of a symbol."""
    board = geometry_of(order)
    on_anti = 1 << order  # counts as one more column, which a transversal must take once
    taken = np.array([(1 << symbol) | (on_anti * (2 * symbol == order - 1))])
    sums = np.zeros((3, 1), np.int64)
    for r in (r for r in range(order) if r != symbol):
        cells = [(r, c) for c in range(order) if c != r]
        takes = np.array([(1 << c) | (on_anti * (r + c == order - 1)) for _, c in cells])
        adds = [
            (1 << board.fixed[cell], 0, 0)
            if cell in board.fixed
            else (0, 1 << board.free[cell], board.numbers[board.free[cell]])
            for cell in cells
        ]
        parents, choices = np.nonzero((taken[:, None] & takes) == 0)
        taken, sums = taken[parents] | takes[choices], sums[:, parents] + np.array(adds).T[:, choices]
    return sums[:, taken >= on_anti]


@cache
def transversals_of(order: int) -> Transversals:
    """Returns the transversals of every symbol of an order."""
    by_symbol = [_placements(order, symbol) for symbol in range(order)] + [np.zeros((3, 1), np.int64)]
    by_symbol = [ways[:, np.argsort(ways[0], kind="stable")] for ways in by_symbol]
    groups = [np.unique(ways[0], return_counts=True) for ways in by_symbol]
    return Transversals(
        first_group=np.cumsum([0] + [len(fixed) for fixed, _ in groups]),
        fixed=np.concatenate([fixed for fixed, _ in groups]),
        start=np.cumsum(np.concatenate([[0], *(sizes for _, sizes in groups)])),
        cells=np.concatenate([ways[1] for ways in by_symbol]),
        numbers=np.concatenate([ways[2] for ways in by_symbol]),
    )


FULL = -1
WAYS_SHIFT = 48  # an entry holds a union's numbers below this bit, and the binary logarithm of its ways above
_MAX_HELD = 20  # four symbols, each with a cell in the anti-diagonal and in four lines of the cross
_MAX_GROUPS = 4**5  # of one symbol: four choices in each of those five lines
MAX_UNIONS = 1 << 16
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
        groups=np.empty((2, _MAX_GROUPS), np.int64),
        squeezed=np.empty((2, _MAX_GROUPS), np.int64),
        keys=np.empty(_MAX_GROUPS**2, np.int32),
        heads=np.zeros(1 << _MAX_HELD, np.int32),
        links=np.empty((_MAX_GROUPS**2 + 1, 3), np.int32),
        cells=np.empty(MAX_UNIONS, np.int64),
        entries=np.empty(MAX_UNIONS, np.int64),
        slots=np.zeros(1 << _SLOT_BITS, np.uint16),
    )


@helper
def _groups_within(ways: Transversals, symbol: int, held: int, groups: np.ndarray, squeezed: np.ndarray) -> int:
    """Lists a symbol's groups whose fixed cells are all held, with those cells squeezed. Returns how many there are."""
    size = 0
    for group in range(ways.first_group[symbol], ways.first_group[symbol + 1]):
        fixed = ways.fixed[unsigned(group)]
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
                key, size = unsigned(pairs.squeezed[0, i] | pairs.squeezed[1, j]), size + 1
                pairs.keys[unsigned(keys)] = key
                keys += pairs.heads[key] == 0
                link = pairs.links[unsigned(size)]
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
        union, entry = cells[unsigned(i)], entries[unsigned(i)]
        slot = hashed(union, 1 << _SLOT_BITS)
        twin = pairs.slots[slot]
        seen = (twin < kept) & (entries[twin] == entry)
        cells[unsigned(kept)], entries[unsigned(kept)] = union, entry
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
        if size + (ways.start[first + 1] - ways.start[first]) * (end - begin) > MAX_UNIONS:
            return FULL
        for i in range(ways.start[first], ways.start[first + 1]):
            cells, numbers = ways.cells[unsigned(i)], ways.numbers[unsigned(i)]
            for j in range(begin, end):
                pairs.cells[unsigned(size)] = cells | ways.cells[unsigned(j)]
                pairs.entries[unsigned(size)] = numbers + ways.numbers[unsigned(j)]
                size += (cells & ways.cells[unsigned(j)]) == 0
    return _merge_equal(pairs, size)
