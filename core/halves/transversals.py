"""Lists the transversals of each symbol, and the unions of two symbols.

A **transversal** is a way to place one symbol: a cell in each row, column and diagonal, including the symbol's own cell
of the main diagonal. A **group** is a symbol's transversals with the same fixed cells. A **union** is the set of free
cells that two disjoint transversals cover.

A mask of fixed cells is **compressed** to one bit for each cell that the table's symbols hold. A **key** is the
compressed mask of two symbols. Unions are listed for one key at a time.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import hashed, lowest_bit, popcount, unsigned
from ..compiler.jit import helper
from .geometry import geometry_of

BUFFER_FULL = -1
WAYS_SHIFT = 48  # an entry holds a union's numbers below this bit, and the binary logarithm of its ways above
_MAX_HELD = 20  # four symbols, each with a cell in the anti-diagonal and in four lines of the cross
_MAX_GROUPS = 4**5  # of one symbol: four choices in each of those five lines
MAX_UNIONS = 1 << 16
_SLOT_BITS = 13


class Transversals(NamedTuple):
    """The transversals of all symbols, in groups that have the same symbol and the same fixed cells.

    Symbol n stands for no symbol, and has one transversal with no cells.
    """

    first_group: np.ndarray  # [symbol]
    fixed: np.ndarray  # [group]
    start: np.ndarray  # [group]: its first transversal
    cells: np.ndarray  # [transversal]: its free cells
    numbers: np.ndarray  # [transversal]: the numbers of its two parts


class Pairs(NamedTuple):
    """The disjoint pairs of a group of each of two symbols, in a linked list for each key, and one key's unions."""

    groups: np.ndarray  # [symbol, k]: a group whose fixed cells are all held
    compressed: np.ndarray  # [symbol, k]: its fixed cells, compressed
    keys: np.ndarray  # the distinct keys
    heads: np.ndarray  # [key]: the first pair of its linked list, counted from 1, or 0
    links: np.ndarray  # [pair]: its two groups, and the next pair
    cells: np.ndarray  # [union]
    entries: np.ndarray  # [union]: its numbers and its ways
    slots: np.ndarray  # a cache of recent unions, to merge equal ones


def _list_transversals(order: int, symbol: int) -> np.ndarray:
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
    by_symbol = [_list_transversals(order, symbol) for symbol in range(order)] + [np.zeros((3, 1), np.int64)]
    by_symbol = [ways[:, np.argsort(ways[0], kind="stable")] for ways in by_symbol]
    groups = [np.unique(ways[0], return_counts=True) for ways in by_symbol]
    return Transversals(
        first_group=np.cumsum([0] + [len(fixed) for fixed, _ in groups]),
        fixed=np.concatenate([fixed for fixed, _ in groups]),
        start=np.cumsum(np.concatenate([[0], *(sizes for _, sizes in groups)])),
        cells=np.concatenate([ways[1] for ways in by_symbol]),
        numbers=np.concatenate([ways[2] for ways in by_symbol]),
    )


def new_pairs() -> Pairs:
    """Returns the buffers for the unions of two symbols."""
    return Pairs(
        groups=np.empty((2, _MAX_GROUPS), np.int64),
        compressed=np.empty((2, _MAX_GROUPS), np.int64),
        keys=np.empty(_MAX_GROUPS**2, np.int32),
        heads=np.zeros(1 << _MAX_HELD, np.int32),
        links=np.empty((_MAX_GROUPS**2 + 1, 3), np.int32),
        cells=np.empty(MAX_UNIONS, np.int64),
        entries=np.empty(MAX_UNIONS, np.int64),
        slots=np.zeros(1 << _SLOT_BITS, np.uint16),
    )


@helper
def _groups_within(
    transversals: Transversals, symbol: int, held: int, groups: np.ndarray, compressed: np.ndarray
) -> int:
    """Lists a symbol's groups whose fixed cells are all held, and returns how many there are.

    Args:
        transversals: The transversals of every symbol.
        symbol: The symbol.
        held: The mask of the fixed cells that the table's symbols hold.
        groups: Shape (max groups,). Receives the index of each group.
        compressed: Shape (max groups,). Receives its fixed cells, compressed.
    """
    size = 0
    for group in range(transversals.first_group[symbol], transversals.first_group[symbol + 1]):
        fixed = transversals.fixed[unsigned(group)]
        if (fixed & ~held) == 0:
            groups[size], compressed[size] = group, 0
            while fixed:
                compressed[size] |= 1 << popcount(held & ((1 << lowest_bit(fixed)) - 1))
                fixed &= fixed - 1
            size += 1
    return size


@helper
def chain_pairs(pairs: Pairs, transversals: Transversals, first: int, second: int, held: int) -> int:
    """Links the disjoint pairs of two symbols' groups into a list for each key, and returns the number of keys.

    Args:
        pairs: Receives the lists. Its `heads` must be all zero.
        transversals: The transversals of every symbol.
        first: One symbol.
        second: The other symbol.
        held: The mask of the fixed cells that the table's symbols hold.
    """
    firsts = _groups_within(transversals, first, held, pairs.groups[0], pairs.compressed[0])
    seconds = _groups_within(transversals, second, held, pairs.groups[1], pairs.compressed[1])
    keys = size = 0
    for i in range(firsts):
        for j in range(seconds):
            if (pairs.compressed[0, i] & pairs.compressed[1, j]) == 0:
                key, size = unsigned(pairs.compressed[0, i] | pairs.compressed[1, j]), size + 1
                pairs.keys[unsigned(keys)] = key
                keys += pairs.heads[key] == 0
                link = pairs.links[unsigned(size)]
                link[0], link[1], link[2] = pairs.groups[0, i], pairs.groups[1, j], pairs.heads[key]
                pairs.heads[key] = size
    return keys


@helper
def unchain_pairs(pairs: Pairs, keys: int) -> None:
    """Clears the lists of the first `keys` keys, so that the buffers can be reused for the next table."""
    for key in pairs.keys[:keys]:
        pairs.heads[key] = 0


@helper
def _merge_equal(pairs: Pairs, size: int) -> int:
    """Merges duplicates among the first `size` unions, and returns how many unions are left.

    Two equal unions with equal ways become one with twice the ways. The cache may miss a duplicate, which costs time
    but changes no count.
    """
    cells, entries, kept = pairs.cells, pairs.entries, 0
    for i in range(size):
        union, entry = cells[unsigned(i)], entries[unsigned(i)]
        slot = hashed(union, 1 << _SLOT_BITS)
        cached = pairs.slots[slot]
        seen = (cached < kept) & (entries[cached] == entry)
        cells[unsigned(kept)], entries[unsigned(kept)] = union, entry
        entries[cached] += seen << WAYS_SHIFT
        pairs.slots[slot] = kept
        kept += not seen
    return kept


@helper
def list_unions(pairs: Pairs, transversals: Transversals, key: int) -> int:
    """Lists the unions with one key, and returns how many there are, or BUFFER_FULL.

    Args:
        pairs: Holds the lists from `chain_pairs`. Its `cells` and `entries` receive the unions.
        transversals: The transversals of every symbol.
        key: The compressed mask of the fixed cells that the two symbols hold.
    """
    size, pair = 0, pairs.heads[key]
    while pair:
        first, second, pair = pairs.links[pair]
        begin, end = transversals.start[second], transversals.start[second + 1]
        if size + (transversals.start[first + 1] - transversals.start[first]) * (end - begin) > MAX_UNIONS:
            return BUFFER_FULL
        for i in range(transversals.start[first], transversals.start[first + 1]):
            cells, numbers = transversals.cells[unsigned(i)], transversals.numbers[unsigned(i)]
            for j in range(begin, end):
                pairs.cells[unsigned(size)] = cells | transversals.cells[unsigned(j)]
                pairs.entries[unsigned(size)] = numbers + transversals.numbers[unsigned(j)]
                size += (cells & transversals.cells[unsigned(j)]) == 0
    return _merge_equal(pairs, size)
