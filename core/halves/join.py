"""The join: places one more symbol in every way that each footprint of a table leaves open.

An upper and a lower part of the symbol's transversals are compatible when their columns are. An **edge** adds one such
part to a part of the table, and leads from that part's offset to the result's offset in the other table. So for one
patch and one set of columns, every upper edge combines with every lower edge. The cost is one addition or
multiplication for each such pair of edges.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import TILE_COLUMNS, TILE_ROWS, multiply_pairs, transpose_tile
from ..compiler.matches import OVERRUN, append_matches
from ..compiler.simd import aligned, and_not, load, reduce_add, splat
from .geometry import PART, PART_BITS, PART_ROWS, bits_of, geometry_of
from .layout import ABSENT, MAX_WIDTH, WIDTH_BITS, Layout
from .transversals import transversals_of

PADDING = 64  # entries that a vector may read past the end of a table
_MAX_EDGES = 24 * MAX_WIDTH  # four columns go to four rows in 24 ways
_LAST_LANES = np.repeat(np.array([0, 0xFFFF], np.uint16), TILE_ROWS)  # the vector at k has its last k lanes set


class Placements(NamedTuple):
    """The parts of a symbol's transversals with one set of fixed cells, grouped by the upper part's columns."""

    starts: np.ndarray  # [side, set of columns]: its first part
    bits: np.ndarray  # [side, part, row]: its cells, padded with the sentinel cell PART_BITS
    numbers: np.ndarray  # [side, part]


class JoinBuffers(NamedTuple):
    """The buffers of a join."""

    covering: np.ndarray  # [side, word, cell]: the patch's parts that have that cell
    matches: np.ndarray  # [edge]: the number of the symbol's part and the index of the table's part, packed together
    sources: np.ndarray  # [side, edge]: the offset in this table
    targets: np.ndarray  # [side, edge]: the offset in the other table
    columns: np.ndarray  # [this table or the other, column, row]: the rows of 32 upper edges


@lru_cache(maxsize=4096)
def placements_of(order: int, group: int) -> Placements:
    """Returns the upper and lower parts of one group of transversals."""
    board, transversals = geometry_of(order), transversals_of(order)
    column_of = {bit: c for (_, c), bit in board.free.items()}
    by_columns: dict[frozenset[int], tuple[dict[int, int], dict[int, int]]] = {}
    span = slice(transversals.start[group], transversals.start[group + 1])
    for cells, numbers in zip(transversals.cells[span].tolist(), transversals.numbers[span].tolist(), strict=True):
        upper, lower = by_columns.setdefault(frozenset(column_of[bit] for bit in bits_of(cells & PART)), ({}, {}))
        upper[cells & PART], lower[cells >> PART_BITS] = numbers & PART, numbers >> PART_BITS
    starts = np.array([np.cumsum([0] + [len(sides[side]) for sides in by_columns.values()]) for side in range(2)])
    shape = (2, starts.max())
    placements = Placements(starts, np.full((*shape, PART_ROWS), PART_BITS, np.uint8), np.zeros(shape, np.int64))
    for side in range(2):
        for k, (cells, number) in enumerate(part for sides in by_columns.values() for part in sides[side].items()):
            placements.bits[side, k, : cells.bit_count()], placements.numbers[side, k] = bits_of(cells), number
    return placements


def new_join_buffers() -> JoinBuffers:
    """Returns buffers that serve a join of any order."""
    edges = (2, _MAX_EDGES + max(OVERRUN, TILE_ROWS))
    return JoinBuffers(
        np.zeros((2, MAX_WIDTH // 64, PART_BITS + 1), np.int64),
        np.zeros(edges[1], np.uint32),
        np.zeros(edges, np.uint32),
        np.zeros(edges, np.uint32),
        aligned((2, MAX_WIDTH + TILE_COLUMNS, TILE_ROWS), np.uint16),
    )


@inline
def _index_parts(cells: np.ndarray, covering: np.ndarray) -> None:
    """Builds a bitset for each cell, of the parts that contain it.

    Args:
        cells: Shape (parts,). The cells of each part on one side of a patch.
        covering: Shape (words, PART_BITS + 1). Receives the bitsets. That of the sentinel cell, PART_BITS, has the
            unused bits of the last word set, so that they never match.
    """
    covering[: (len(cells) + 63) >> 6] = 0
    for i in range(len(cells)):
        remaining = as_int64(cells[i])
        while remaining:
            covering[unsigned(i >> 6), unsigned(lowest_bit(remaining))] |= 1 << (i & 63)
            remaining &= remaining - 1
    if len(cells) & 63:
        covering[len(cells) >> 6, PART_BITS] = -1 << (len(cells) & 63)


@inline
def _list_edges(
    buffers: JoinBuffers,
    layout: Layout,
    patch: int,
    side: int,
    placements: Placements,
    column_set: int,
    complement: bool,
    board_numbers: int,
    part_offsets: np.ndarray,
) -> int:
    """Lists the edges of one side of a patch, and returns how many there are.

    Args:
        buffers: Its `covering` must index this patch. Its `sources` and `targets` receive the edges.
        layout: The layout of the source table.
        patch: The index of the patch.
        side: 0 for the upper parts, or 1 for the lower.
        placements: The parts of the joined symbol's transversals.
        column_set: Which set of columns of `placements` to use.
        complement: Whether an edge leads to the cells that the part and the symbol leave, and not to those they cover.
        board_numbers: As in `join`.
        part_offsets: Shape (2, part numbers). The offset of each part in the other table, or ABSENT.
    """
    first, size = layout.starts[side, patch], layout.starts[side, patch + 1] - layout.starts[side, patch]
    matches, bits, edges = buffers.matches, placements.bits[side], 0
    for word in range((size + 63) >> 6):
        covering = buffers.covering[side, word]
        for k in range(placements.starts[side, column_set], placements.starts[side, column_set + 1]):
            taken = covering[PART_BITS]
            for row in range(PART_ROWS):
                taken |= covering[bits[unsigned(k), row]]
            edges = append_matches(
                matches, edges, placements.numbers[side, unsigned(k)] * MAX_WIDTH + 64 * word, ~taken
            )
    numbers, sources, targets = layout.numbers[side, first:], buffers.sources[side], buffers.targets[side]
    width = layout.starts[1, patch + 1] - layout.starts[1, patch]
    offset, stride = (0, 1) if side else (layout.offsets[patch], width)
    whole_side = board_numbers >> PART_BITS if side else board_numbers & PART
    for edge in range(edges):
        part = matches[unsigned(edge)] & (MAX_WIDTH - 1)
        number = numbers[unsigned(part)] + (matches[unsigned(edge)] >> WIDTH_BITS)
        target = part_offsets[side, unsigned(whole_side - number if complement else number)]
        if target == ABSENT:  # all these edges lead to one patch, and the other table lacks it
            return 0
        sources[unsigned(edge)], targets[unsigned(edge)] = offset + part * stride, target
    return edges


@helper
def _add(buffers: JoinBuffers, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray) -> int:
    """Adds the source entry of each pair of edges to its target entry, and returns the sum that it added.

    Args:
        buffers: Holds the edges.
        uppers: The number of upper edges.
        lowers: The number of lower edges.
        table: Shape (entries,). The source table.
        other: Shape (other entries,). The target table, which is updated.
    """
    added, sources, targets = 0, buffers.sources[1], buffers.targets[1]
    for upper in range(uppers):
        row, other_row = table[buffers.sources[0, upper] :], other[buffers.targets[0, upper] :]
        for lower in range(lowers):
            ways = row[sources[lower]]
            other_row[targets[lower]] += ways
            added += ways
    return added


@helper
def _multiply(buffers: JoinBuffers, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray) -> int:
    """Returns the sum, over all pairs of edges, of the source entry times the target entry.

    The arguments are those of `_add`, but `other` is only read.
    """
    total, sources, targets = 0, buffers.sources[1], buffers.targets[1]
    for upper in range(uppers):
        row, other_row = table[buffers.sources[0, upper] :], other[buffers.targets[0, upper] :]
        for lower in range(lowers):
            total += as_int64(row[sources[lower]]) * as_int64(other_row[targets[lower]])
    return total


@inline
def _span(offsets: np.ndarray) -> tuple[int, int]:
    """Returns the start and the end of the smallest range that contains all the offsets."""
    begin, end = as_int64(MAX_WIDTH), as_int64(0)
    for k in range(len(offsets)):
        begin, end = min(begin, as_int64(offsets[k])), max(end, as_int64(offsets[k]) + 1)
    return begin, end


@inline
def _transpose(table: np.ndarray, rows: np.ndarray, span: tuple[int, int], columns: np.ndarray) -> None:
    """Transposes 32 rows of a table, so that each column becomes a vector.

    Args:
        table: Shape (entries,).
        rows: The offset of each row in `table`. The first 32 are used.
        span: The start and the end of the columns to copy.
        columns: Shape (columns, 32). Receives the result.
    """
    for column in range(span[0], span[1], TILE_COLUMNS):
        transpose_tile(columns, column * TILE_ROWS, table, rows, column)


@helper
def _multiply_vectors(
    buffers: JoinBuffers, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray, batch: int
) -> int:
    """Returns the same as `_multiply`, but processes 32 upper edges at once.

    Their rows are transposed first, so that a lower edge loads just one vector from each table.

    Args:
        buffers: Holds the edges, and the space for the transposed rows.
        uppers: The number of upper edges.
        lowers: The number of lower edges.
        table: Shape (entries,). The source table, with entries below 2¹⁵.
        other: Shape (other entries,). The target table, with entries below 2¹⁵.
        batch: How many lower edges a 32-bit lane can sum without overflow.
    """
    sources, targets = buffers.sources[1, :lowers], buffers.targets[1, :lowers]
    own_columns, other_columns = buffers.columns[0], buffers.columns[1]
    source_span, target_span, total = _span(sources), _span(targets), 0
    # The last tile is padded with copies of a real edge, whose products are masked out.
    buffers.sources[0, uppers : uppers + TILE_ROWS] = buffers.sources[0, 0]
    buffers.targets[0, uppers : uppers + TILE_ROWS] = buffers.targets[0, 0]
    for first_upper in range(0, uppers, TILE_ROWS):
        _transpose(table, buffers.sources[0, first_upper:], source_span, own_columns)
        _transpose(other, buffers.targets[0, first_upper:], target_span, other_columns)
        padding = load(_LAST_LANES, max(first_upper + TILE_ROWS - uppers, 0))
        for first in range(0, lowers, batch):
            sums = splat(buffers.sources, 0)
            for lower in range(first, min(first + batch, lowers)):
                factors = and_not(load(own_columns, as_int64(sources[unsigned(lower)]) * TILE_ROWS), padding)
                sums = sums + multiply_pairs(
                    factors, load(other_columns, as_int64(targets[unsigned(lower)]) * TILE_ROWS)
                )
            total += reduce_add(sums)
    return total


@kernel
def join(
    buffers: JoinBuffers,
    layout: Layout,
    table: np.ndarray,
    placements: Placements,
    board_numbers: int,
    multiplying: bool,
    vector_edges: int,
    part_offsets: np.ndarray,
    other: np.ndarray,
) -> int:
    """Places one more symbol on each footprint of a table, and adds to another table or multiplies by it.

    Args:
        buffers: Scratch space.
        layout: The layout of `table`.
        table: Shape (entries + PADDING,). The number of ways for each footprint.
        placements: The parts of the joined symbol's transversals.
        board_numbers: The numbers of the two parts that have every free cell, the lower one shifted by PART_BITS.
        multiplying: If true, each entry is multiplied by the entry of `other` for the remaining cells. If false, it is
            added to the entry of `other` for the covered cells.
        vector_edges: How many lower edges a 32-bit lane can sum without overflow, or 0 if an entry may reach 2¹⁵,
            which is too large for vectors.
        part_offsets: Shape (2, part numbers). The offset of each part in `other`, or ABSENT.
        other: Shape (other entries + PADDING,). The table to multiply by or to add to.

    Returns:
        The sum of the products, or of the entries added.
    """
    total = 0
    for patch in range(layout.patches[0]):
        if layout.offsets[patch] == layout.offsets[patch + 1]:
            continue
        for side in range(2):
            _index_parts(
                layout.cells[side, layout.starts[side, patch] : layout.starts[side, patch + 1]], buffers.covering[side]
            )
        for column_set in range(placements.starts.shape[1] - 1):
            uppers = _list_edges(
                buffers, layout, patch, as_int64(0), placements, column_set, multiplying, board_numbers, part_offsets
            )
            if uppers == 0:
                continue
            lowers = _list_edges(
                buffers, layout, patch, as_int64(1), placements, column_set, multiplying, board_numbers, part_offsets
            )
            if lowers == 0:
                continue
            if not multiplying:
                total += _add(buffers, uppers, lowers, table, other)
            elif vector_edges:
                total += _multiply_vectors(buffers, uppers, lowers, table, other.view(np.uint16), vector_edges)
            else:
                total += _multiply(buffers, uppers, lowers, table, other)
    return total
