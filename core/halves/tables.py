"""Builds a table: the number of ways for up to four symbols to cover each set of free cells.

A left union places the first two symbols, and a right union the other two. Bitsets test 512 left unions against a
right one at once, and each pair that shares no cell, a match, costs one addition to the table.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.matches import append_matches
from ..compiler.simd import aligned, and_not, load, splat, store
from .geometry import PART, PART_BITS, PART_ROWS, ROW_BITS
from .layout import Layout
from .transversals import (
    FULL,
    MAX_UNIONS,
    WAYS_SHIFT,
    Pairs,
    Transversals,
    chain_pairs,
    list_unions,
    new_pairs,
    unchain_pairs,
)

_WORDS = 8
_CHUNK = 64 * _WORDS  # left unions in one vector of bits
_ROW_VALUES = 1 << ROW_BITS
_BATCH = 2048  # matches found before they are added
_SINGLE_CELLS = np.array(
    [(bit // ROW_BITS * _ROW_VALUES + (1 << (bit % ROW_BITS))) * _WORDS for bit in range(2 * PART_BITS)]
)


class Matcher(NamedTuple):
    """The buffers in which a table's unions are listed and matched."""

    left: Pairs
    right: Pairs
    covering: np.ndarray  # [row, some of its cells]: the chunk's left unions that have one of them
    open: np.ndarray  # the chunk's left unions that miss one right union
    numbers: np.ndarray  # [side, left union of the chunk]
    ways: np.ndarray  # [left union of the chunk]
    matches: np.ndarray  # the left unions that miss each right union of a batch
    ends: np.ndarray  # [right union]: where its matches end
    spots: np.ndarray  # [match]: its place in the table
    amounts: np.ndarray


def new_matcher() -> Matcher:
    """Returns buffers that serve a table of any order."""
    covering, batch = aligned(2 * PART_ROWS * _ROW_VALUES * _WORDS, np.int64), _BATCH + 2 * _CHUNK
    return Matcher(
        new_pairs(),
        new_pairs(),
        covering,
        aligned(_WORDS, np.int64),
        np.zeros((2, _CHUNK), np.uint32),
        np.zeros(_CHUNK, np.uint16),
        np.zeros(batch, np.uint16),
        np.zeros(MAX_UNIONS, np.int32),
        np.zeros(batch, np.uint32),
        np.zeros(batch, np.uint16),
    )


@helper
def _index_chunk(lefts: np.ndarray, covering: np.ndarray) -> None:
    """Writes to `covering`, for each set of one or two cells of a row, a bitset of the left unions that meet it.

    A right union has at most two cells in a row, so no larger set is needed.
    """
    for row in range(2 * PART_ROWS):
        for cell in range(ROW_BITS):
            store(covering, (row * _ROW_VALUES + (1 << cell)) * _WORDS, splat(covering, 0))
    for i, cells in enumerate(lefts):
        while cells:
            bit = lowest_bit(cells)
            covering[unsigned(_SINGLE_CELLS[unsigned(bit)] + (i >> 6))] |= 1 << (i & 63)
            cells &= cells - 1
    for row in range(0, 2 * PART_ROWS * _ROW_VALUES, _ROW_VALUES):
        for a in range(ROW_BITS):
            for b in range(a):
                either = load(covering, (row + (1 << a)) * _WORDS) | load(covering, (row + (1 << b)) * _WORDS)
                store(covering, (row + (1 << a) + (1 << b)) * _WORDS, either)


@helper
def _locate_matches(m: Matcher, first: int, end: int, places: np.ndarray) -> None:
    """Finds where in the table to add each match of the right unions from `first` to `end`, and how much."""
    in_upper, in_lower = m.numbers[0], m.numbers[1]
    ways, matches, spots, amounts, begin = m.ways, m.matches, m.spots, m.amounts, as_int64(0)
    for right in range(first, end):
        entry, stop = m.right.entries[unsigned(right)], as_int64(m.ends[unsigned(right)])
        uppers, lowers = places[0, unsigned(entry & PART) :], places[1, unsigned((entry >> PART_BITS) & PART) :]
        for k in range(begin, stop):
            left = matches[unsigned(k)]
            spots[unsigned(k)] = uppers[in_upper[left]] + lowers[in_lower[left]]
            amounts[unsigned(k)] = ways[left] << (entry >> WAYS_SHIFT)  # at most 2^7 << 2 * 4
        begin = stop


@helper
def _add_matches(m: Matcher, found: int, table: np.ndarray) -> int:
    """Adds the located matches to the table, and returns the sum of their amounts.

    This is a pass of its own, since a processor may hold loads back until earlier stores have their addresses.
    """
    spots, amounts = m.spots, m.amounts
    store(spots, found, splat(spots, 0))
    store(amounts, found, splat(amounts, 0))
    for k in range(0, found, 4):
        a, b, c, d = spots[unsigned(k)], spots[unsigned(k + 1)], spots[unsigned(k + 2)], spots[unsigned(k + 3)]
        table[a] += amounts[unsigned(k)]
        table[b] += amounts[unsigned(k + 1)]
        table[c] += amounts[unsigned(k + 2)]
        table[d] += amounts[unsigned(k + 3)]
    added = 0
    for k in range(found):
        added += amounts[k]
    return added


@inline
def _add_disjoint(m: Matcher, lefts: int, rights: int, weight: int, places: np.ndarray, table: np.ndarray) -> int:
    """Adds every left union with every right union that it misses. Returns the ways added."""
    added, covering, matches, open_lefts = 0, m.covering, m.matches, m.open
    for first in range(0, lefts, _CHUNK):
        size = min(_CHUNK, lefts - first)
        _index_chunk(m.left.cells[first : first + size], covering)
        for left, entry in enumerate(m.left.entries[first : first + size]):
            m.numbers[0, left], m.numbers[1, left] = entry & PART, (entry >> PART_BITS) & PART
            m.ways[left] = weight << (entry >> WAYS_SHIFT)
        for word in range(_WORDS):
            open_lefts[word] = -1 if size >= 64 * (word + 1) else (1 << max(size - 64 * word, 0)) - 1
        everything, words, found, waiting = load(open_lefts, 0), (size + 63) >> 6, as_int64(0), as_int64(0)
        for right in range(rights):
            cells, missing = m.right.cells[unsigned(right)], everything
            for row in range(2 * PART_ROWS):
                in_row = (cells >> (row * ROW_BITS)) & (_ROW_VALUES - 1)
                missing = and_not(missing, load(covering, (row * _ROW_VALUES + in_row) * _WORDS))
            store(open_lefts, 0, missing)
            for word in range(words):
                found = append_matches(matches, found, 64 * word, open_lefts[unsigned(word)])
            m.ends[unsigned(right)] = found
            if found >= _BATCH or right == rights - 1:
                _locate_matches(m, waiting, right + 1, places)
                added += _add_matches(m, found, table)
                found, waiting = 0, right + 1
    return added


@kernel
def tabulate(
    m: Matcher,
    ways: Transversals,
    symbols: tuple[int, int, int, int],
    held: int,
    weighted: bool,
    weights: np.ndarray,
    places: np.ndarray,
    table: np.ndarray,
) -> int:
    """Adds to an empty table the ways for four symbols that hold these fixed cells. Returns their sum, or FULL.

    If `weighted`, each way counts `weights[key]` times, where `key` is the squeezed set of the first two symbols'
    fixed cells.
    """
    keys = chain_pairs(m.left, ways, symbols[0], symbols[1], held)
    right_keys = chain_pairs(m.right, ways, symbols[2], symbols[3], held)
    added = 0
    for key in m.left.keys[:keys]:
        weight, others = as_int64(weights[key]) if weighted else 1, key ^ ((1 << popcount(held)) - 1)
        if weight and m.right.heads[others]:
            lefts, rights = list_unions(m.left, ways, as_int64(key)), list_unions(m.right, ways, others)
            if lefts == FULL or rights == FULL:
                added = FULL
                break
            added += _add_disjoint(m, lefts, rights, weight, places, table)
    unchain_pairs(m.left, keys)
    unchain_pairs(m.right, right_keys)
    return added


@inline
def _sum_over(cells: int, values: np.ndarray) -> int:
    """Returns the sum of the values of a set's cells."""
    total = 0
    while cells:
        total += values[unsigned(lowest_bit(cells))]
        cells &= cells - 1
    return total


@kernel
def add_image(
    layout: Layout, table: np.ndarray, moved: np.ndarray, places: np.ndarray, target: np.ndarray, scratch: np.ndarray
) -> None:
    """Adds a table's image under a move to another table. `moved` has the numbers of each free cell's image."""
    uppers, lowers, lower_images, spots = places[0], places[1], scratch[0], scratch[1]
    for patch in range(layout.patches[0]):
        entry, width = layout.offsets[patch], layout.starts[1, patch + 1] - layout.starts[1, patch]
        for k in range(width):
            lower_images[k] = _sum_over(layout.cells[1, layout.starts[1, patch] + k] << PART_BITS, moved)
        for part in range(layout.starts[0, patch], layout.starts[0, patch + 1]):
            upper_image = _sum_over(as_int64(layout.cells[0, part]), moved)
            for k in range(width):
                numbers = upper_image + lower_images[k]
                spots[k] = uppers[unsigned(numbers & PART)] + lowers[unsigned(numbers >> PART_BITS)]
            for k in range(width):
                target[unsigned(spots[k])] += table[unsigned(entry + k)]
            entry += width
