"""Builds a table: the number of ways for up to four symbols to cover each **footprint**, or set of free cells.

A **left union** places the first two symbols, and a **right union** the other two. Bitsets test 512 left unions against
a right one at once. Each disjoint pair, a **match**, costs one addition to the table.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, sum_over_bits, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.matches import append_matches
from ..compiler.simd import aligned, and_not, load, splat, store
from .geometry import PART, PART_BITS, PART_ROWS, ROW_BITS
from .layout import Layout
from .transversals import (
    BUFFER_FULL,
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


class MatchBuffers(NamedTuple):
    """The buffers in which a table's unions are listed and matched."""

    left: Pairs
    right: Pairs
    covering: np.ndarray  # [row, some of its cells]: the chunk's left unions that have one of them
    disjoint: np.ndarray  # a bitset of the chunk's left unions that are disjoint from one right union
    numbers: np.ndarray  # [side, left union of the chunk]
    ways: np.ndarray  # [left union of the chunk]
    matches: np.ndarray  # the left unions that are disjoint from each right union of a batch
    ends: np.ndarray  # [right union]: where its matches end
    indices: np.ndarray  # [match]: its index in the table
    amounts: np.ndarray  # [match]: the ways to add


def new_match_buffers() -> MatchBuffers:
    """Returns buffers that serve a table of any order."""
    covering, batch = aligned(2 * PART_ROWS * _ROW_VALUES * _WORDS, np.int64), _BATCH + 2 * _CHUNK
    return MatchBuffers(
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
    """Builds, for each set of one or two cells of a row, a bitset of the left unions that intersect it.

    A right union has at most two cells in a row, so no larger set is needed.

    Args:
        lefts: Shape (at most 512,). The cells of each left union of the chunk.
        covering: Shape (8 rows, 64 sets, 8 words), flattened. Receives the bitsets.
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
def _locate_matches(buffers: MatchBuffers, first: int, end: int, part_offsets: np.ndarray) -> None:
    """Computes the index in the table and the amount to add for each match of a batch.

    Args:
        buffers: Holds the matches. Its `indices` and `amounts` receive the results.
        first: The first right union of the batch.
        end: One past its last right union.
        part_offsets: Shape (2, part numbers). The offset of each part in the table.
    """
    in_upper, in_lower = buffers.numbers[0], buffers.numbers[1]
    ways, matches, indices, amounts = buffers.ways, buffers.matches, buffers.indices, buffers.amounts
    begin = as_int64(0)
    for right in range(first, end):
        entry, stop = buffers.right.entries[unsigned(right)], as_int64(buffers.ends[unsigned(right)])
        uppers = part_offsets[0, unsigned(entry & PART) :]
        lowers = part_offsets[1, unsigned((entry >> PART_BITS) & PART) :]
        for k in range(begin, stop):
            left = matches[unsigned(k)]
            indices[unsigned(k)] = uppers[in_upper[left]] + lowers[in_lower[left]]
            amounts[unsigned(k)] = ways[left] << (entry >> WAYS_SHIFT)  # at most 2^7 << 2 * 4
        begin = stop


@helper
def _add_matches(buffers: MatchBuffers, found: int, table: np.ndarray) -> int:
    """Adds the located matches to the table, and returns the sum of their amounts.

    This is a separate pass, since a processor may stall loads until the addresses of earlier stores are known.

    Args:
        buffers: Holds the `indices` and `amounts`.
        found: The number of matches.
        table: Shape (entries,). The table to update.
    """
    indices, amounts = buffers.indices, buffers.amounts
    store(indices, found, splat(indices, 0))
    store(amounts, found, splat(amounts, 0))
    for k in range(0, found, 4):
        a, b, c, d = indices[unsigned(k)], indices[unsigned(k + 1)], indices[unsigned(k + 2)], indices[unsigned(k + 3)]
        table[a] += amounts[unsigned(k)]
        table[b] += amounts[unsigned(k + 1)]
        table[c] += amounts[unsigned(k + 2)]
        table[d] += amounts[unsigned(k + 3)]
    added = 0
    for k in range(found):
        added += amounts[k]
    return added


@inline
def _add_disjoint(
    buffers: MatchBuffers, lefts: int, rights: int, weight: int, part_offsets: np.ndarray, table: np.ndarray
) -> int:
    """Adds every disjoint pair of a left and a right union to the table, and returns the ways added.

    Args:
        buffers: Holds the unions.
        lefts: The number of left unions.
        rights: The number of right unions.
        weight: A multiplier for every way.
        part_offsets: Shape (2, part numbers). The offset of each part in the table.
        table: Shape (entries,). The table to update.
    """
    added, covering, matches, disjoint_lefts = 0, buffers.covering, buffers.matches, buffers.disjoint
    for first in range(0, lefts, _CHUNK):
        size = min(_CHUNK, lefts - first)
        _index_chunk(buffers.left.cells[first : first + size], covering)
        for left, entry in enumerate(buffers.left.entries[first : first + size]):
            buffers.numbers[0, left], buffers.numbers[1, left] = entry & PART, (entry >> PART_BITS) & PART
            buffers.ways[left] = weight << (entry >> WAYS_SHIFT)
        for word in range(_WORDS):
            disjoint_lefts[word] = -1 if size >= 64 * (word + 1) else (1 << max(size - 64 * word, 0)) - 1
        everything, words, found, first_pending = load(disjoint_lefts, 0), (size + 63) >> 6, as_int64(0), as_int64(0)
        for right in range(rights):
            cells, disjoint_bits = buffers.right.cells[unsigned(right)], everything
            for row in range(2 * PART_ROWS):
                in_row = (cells >> (row * ROW_BITS)) & (_ROW_VALUES - 1)
                disjoint_bits = and_not(disjoint_bits, load(covering, (row * _ROW_VALUES + in_row) * _WORDS))
            store(disjoint_lefts, 0, disjoint_bits)
            for word in range(words):
                found = append_matches(matches, found, 64 * word, disjoint_lefts[unsigned(word)])
            buffers.ends[unsigned(right)] = found
            if found >= _BATCH or right == rights - 1:
                _locate_matches(buffers, first_pending, right + 1, part_offsets)
                added += _add_matches(buffers, found, table)
                found, first_pending = 0, right + 1
    return added


@kernel
def tabulate(
    buffers: MatchBuffers,
    transversals: Transversals,
    symbols: tuple[int, int, int, int],
    held: int,
    weights: np.ndarray,
    part_offsets: np.ndarray,
    table: np.ndarray,
) -> int:
    """Fills a table with the number of ways for four symbols to cover each footprint.

    Args:
        buffers: Scratch space.
        transversals: The transversals of every symbol.
        symbols: The two left symbols, and then the two right ones. Symbol n stands for no symbol.
        held: The mask of the fixed cells that the four symbols hold.
        weights: Shape (2^(held cells),). A multiplier for each key of the left symbols. If it is empty, they are all 1.
        part_offsets: Shape (2, part numbers). The offset of each part in the table.
        table: Shape (entries + PADDING,), all zero. Receives the ways.

    Returns:
        The sum of the ways, or BUFFER_FULL if a key has too many unions.
    """
    keys = chain_pairs(buffers.left, transversals, symbols[0], symbols[1], held)
    right_keys = chain_pairs(buffers.right, transversals, symbols[2], symbols[3], held)
    added = 0
    for key in buffers.left.keys[:keys]:
        weight, others = as_int64(weights[key]) if len(weights) else 1, key ^ ((1 << popcount(held)) - 1)
        if weight and buffers.right.heads[others]:
            lefts = list_unions(buffers.left, transversals, as_int64(key))
            rights = list_unions(buffers.right, transversals, others)
            if lefts == BUFFER_FULL or rights == BUFFER_FULL:
                added = BUFFER_FULL
                break
            added += _add_disjoint(buffers, lefts, rights, weight, part_offsets, table)
    unchain_pairs(buffers.left, keys)
    unchain_pairs(buffers.right, right_keys)
    return added


@kernel
def add_image(
    layout: Layout,
    table: np.ndarray,
    image_numbers: np.ndarray,
    part_offsets: np.ndarray,
    target: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Adds a table's image under a move to another table.

    Args:
        layout: The layout of `table`.
        table: Shape (entries,). The source table.
        image_numbers: Shape (2 · PART_BITS,). The entry of `Geometry.numbers` for the image of each free cell.
        part_offsets: Shape (2, part numbers). The offset of each part in `target`.
        target: Shape (target entries,). The table to update.
        scratch: Shape (2, MAX_WIDTH). Scratch space.
    """
    uppers, lowers, lower_images, indices = part_offsets[0], part_offsets[1], scratch[0], scratch[1]
    for patch in range(layout.patches[0]):
        entry, width = layout.offsets[patch], layout.starts[1, patch + 1] - layout.starts[1, patch]
        for k in range(width):
            lower_images[k] = sum_over_bits(layout.cells[1, layout.starts[1, patch] + k] << PART_BITS, image_numbers)
        for part in range(layout.starts[0, patch], layout.starts[0, patch + 1]):
            upper_image = sum_over_bits(as_int64(layout.cells[0, part]), image_numbers)
            for k in range(width):
                numbers = upper_image + lower_images[k]
                indices[k] = uppers[unsigned(numbers & PART)] + lowers[unsigned(numbers >> PART_BITS)]
            for k in range(width):
                target[unsigned(indices[k])] += table[unsigned(entry + k)]
            entry += width
