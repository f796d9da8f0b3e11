"""Lays out a table: a footprint's index is the offset of its upper part plus the offset of its lower part.

An upper and a lower part are compatible exactly when their column sums add up to the half's totals. So the table is a
matrix for each set of column sums, with no gaps and no hashing. Such a block of the table is a **patch**.
"""

from functools import cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import helper, kernel
from .geometry import PART, PART_BITS, PART_ROWS, ROW_BITS, geometry_of

ABSENT = -1  # the offset of a part that the table does not have
WIDTH_BITS = 10
MAX_WIDTH = 1 << WIDTH_BITS  # the most parts on one side of a patch that the buffers of a join can hold
_ROW_SETS = comb(ROW_BITS, ROW_BITS // 2)
_MAX_PARTS = _ROW_SETS**PART_ROWS
_MAX_PATCHES = 38_165  # the ways for eight sums from 0 to 4 to total 16, their most frequent total
_KEY_RADIX, _KEY_COLUMNS = 6, 7  # a column has 0 to 5 cells of a half, and seven sums determine the eighth
_GUARDS = 0x88888888  # column sums take four bits each; a guard bit stays set unless its sum goes negative

# Four attributes describe a set of cells of one part, and each is a sum over its cells: their bits, their number,
# their column sums, and a key that packs those sums tightly.
_CELLS, _NUMBER, _SUMS, _KEY = range(4)
_PATCH = _SUMS  # once a part is listed its sums are not needed, so that slot holds its patch


class Layout(NamedTuple):
    """The parts of a table, patch by patch. The first index is 0 for upper parts and 1 for lower ones."""

    patches: np.ndarray  # [0]: how many there are
    offsets: np.ndarray  # [patch]: its first entry
    starts: np.ndarray  # [side, patch]: its first part
    cells: np.ndarray  # [side, part]
    numbers: np.ndarray  # [side, part]


class _Scratch(NamedTuple):
    """The buffers in which a layout is computed."""

    parts: np.ndarray  # [side, part, attribute]
    patch_of: np.ndarray  # [key]: the patch's number plus one
    sizes: np.ndarray  # [side, patch]


def new_layout() -> Layout:
    """Returns an empty layout with room for any table."""
    starts, parts = (2, _MAX_PATCHES + 2), (2, _MAX_PARTS)
    return Layout(
        np.zeros(1, np.int64),
        np.zeros(_MAX_PATCHES + 2, np.int64),
        np.zeros(starts, np.int64),
        np.empty(parts, np.int32),
        np.empty(parts, np.int32),
    )


def _key(column: int) -> int:
    """Returns what one cell of a column adds to a part's key."""
    return _KEY_RADIX**column if column < _KEY_COLUMNS else 0


@cache
def _row_sets(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the attributes of each subset of a row's cells, by [row, size, subset], and the number of subsets."""
    board = geometry_of(order)
    row_sets = np.zeros((2 * PART_ROWS, ROW_BITS + 1, _ROW_SETS, 4), np.int64)
    counts = np.zeros(row_sets.shape[:2], np.int64)
    for row in range(2 * PART_ROWS):
        shift, cells = row // PART_ROWS * PART_BITS, []
        for (_, c), bit in board.free.items():
            if bit // ROW_BITS == row:
                column = board.outer.index(c)
                cells.append(
                    (1 << (bit - shift), (board.numbers[bit] >> shift) & PART, 1 << (4 * column), _key(column))
                )
        for size in range(len(cells) + 1):
            counts[row, size] = comb(len(cells), size)
            for k, chosen in enumerate(combinations(cells, size)):
                row_sets[row, size, k] = np.sum(chosen, axis=0)
    return row_sets, counts


@helper
def _list_parts(row_sets: np.ndarray, counts: np.ndarray, sizes: np.ndarray, totals: int, parts: np.ndarray) -> int:
    """Lists the parts with given row sizes whose column sums do not exceed the totals, and returns how many.

    Args:
        row_sets: Shape (4 rows, sizes, subsets, 4 attributes). This side's rows of `_row_sets`.
        counts: Shape (4 rows, sizes). The number of subsets of each size.
        sizes: Shape (4,). The number of cells that a part has in each row.
        totals: The number of cells that a footprint has in each column, in four bits each.
        parts: Shape (max parts + 1, 4 attributes). Receives the parts.
    """
    size, last = 0, row_sets[3, sizes[3]]
    for a in row_sets[0, sizes[0], : counts[0, sizes[0]]]:
        for b in row_sets[1, sizes[1], : counts[1, sizes[1]]]:
            for c in row_sets[2, sizes[2], : counts[2, sizes[2]]]:
                remaining = (totals | _GUARDS) - a[_SUMS] - b[_SUMS] - c[_SUMS]
                if (remaining & _GUARDS) != _GUARDS:
                    continue
                cells = a[_CELLS] + b[_CELLS] + c[_CELLS]
                number = a[_NUMBER] + b[_NUMBER] + c[_NUMBER]
                key = a[_KEY] + b[_KEY] + c[_KEY]
                for d in range(counts[3, sizes[3]]):
                    parts[unsigned(size), _CELLS] = cells + last[d, _CELLS]
                    parts[unsigned(size), _NUMBER] = number + last[d, _NUMBER]
                    parts[unsigned(size), _KEY] = key + last[d, _KEY]
                    size += ((remaining - last[d, _SUMS]) & _GUARDS) == _GUARDS
    return size


@helper
def _find_patches(scratch: _Scratch, uppers: int, lowers: int, total_key: int) -> int:
    """Finds each part's patch and each patch's size, and returns the number of patches.

    Patch 0 collects the lower parts that match no upper part.

    Args:
        scratch: Its `parts` holds the listed parts and receives their patches. Its `sizes` receives the sizes.
        uppers: The number of upper parts.
        lowers: The number of lower parts.
        total_key: The key of the column totals, which is the sum of the keys of two compatible parts.
    """
    patches = 1
    scratch.sizes[:, 0] = 0
    for part in scratch.parts[0, :uppers]:
        if scratch.patch_of[unsigned(part[_KEY])] == 0:
            scratch.patch_of[unsigned(part[_KEY])] = patches
            scratch.sizes[:, patches] = 0
            patches += 1
        part[_PATCH] = scratch.patch_of[unsigned(part[_KEY])]
        scratch.sizes[0, unsigned(part[_PATCH])] += 1
    for part in scratch.parts[1, :lowers]:
        part[_PATCH] = scratch.patch_of[unsigned(total_key - part[_KEY])]
        scratch.sizes[1, unsigned(part[_PATCH])] += 1
    for part in scratch.parts[0, :uppers]:
        scratch.patch_of[unsigned(part[_KEY])] = 0
    return patches


@helper
def _write_parts(parts: np.ndarray, side: int, ranks: np.ndarray, layout: Layout, part_offsets: np.ndarray) -> None:
    """Writes one side's parts into the layout, patch by patch, and records the offset of each.

    Args:
        parts: Shape (parts, 4 attributes). The parts, with their patches.
        side: 0 for the upper parts, or 1 for the lower.
        ranks: Shape (patches,). The parts written to each patch so far, which must start at 0.
        layout: Its `starts` and `offsets` must be set. Its `cells` and `numbers` receive the parts.
        part_offsets: Shape (part numbers,). Receives each part's offset in the table.
    """
    starts, cells, numbers = layout.starts[side], layout.cells[side], layout.numbers[side]
    for part in parts:
        patch = part[_PATCH]
        width = layout.starts[1, unsigned(patch + 1)] - layout.starts[1, unsigned(patch)]
        if width:
            rank = ranks[unsigned(patch)]
            ranks[unsigned(patch)] += 1
            cells[unsigned(starts[unsigned(patch)] + rank)] = part[_CELLS]
            numbers[unsigned(starts[unsigned(patch)] + rank)] = part[_NUMBER]
            part_offsets[unsigned(part[_NUMBER])] = rank if side else layout.offsets[unsigned(patch)] + rank * width


@kernel
def _lay_out(
    row_sets: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
    totals: int,
    total_key: int,
    scratch: _Scratch,
    layout: Layout,
    part_offsets: np.ndarray,
) -> int:
    """Computes the layout of the footprints with given row and column sums, and returns the table's size.

    Args:
        row_sets: Shape (8 rows, sizes, subsets, 4 attributes). From `_row_sets`.
        counts: Shape (8 rows, sizes). The number of subsets of each size.
        sizes: Shape (8,). The number of cells that a footprint has in each row.
        totals: The number of cells that a footprint has in each column, in four bits each.
        total_key: The key of those totals.
        scratch: Scratch space.
        layout: Receives the layout.
        part_offsets: Shape (2, part numbers). Receives each part's offset in the table.
    """
    uppers = _list_parts(row_sets[:PART_ROWS], counts[:PART_ROWS], sizes[:PART_ROWS], totals, scratch.parts[0])
    lowers = _list_parts(row_sets[PART_ROWS:], counts[PART_ROWS:], sizes[PART_ROWS:], totals, scratch.parts[1])
    layout.patches[0] = patches = _find_patches(scratch, uppers, lowers, total_key)
    for patch in range(patches):
        entries = scratch.sizes[0, patch] * scratch.sizes[1, patch]
        layout.offsets[patch + 1] = layout.offsets[patch] + entries
        for side in range(2):
            layout.starts[side, patch + 1] = layout.starts[side, patch] + (scratch.sizes[side, patch] if entries else 0)
            scratch.sizes[side, patch] = 0
    for side in range(2):
        _write_parts(
            scratch.parts[side, : lowers if side else uppers], side, scratch.sizes[side], layout, part_offsets[side]
        )
    return layout.offsets[patches]


class LayoutBuilder:
    """Lays out tables, with scratch space of its own."""

    def __init__(self, order: int) -> None:
        self._board = board = geometry_of(order)
        self._lines = [(i, board.row_index(i), board.fixed_in((i,)), board.fixed_in((), (i,))) for i in board.outer]
        self._scratch = _Scratch(
            np.empty((2, _MAX_PARTS + 1, 4), np.int32),
            np.zeros(_KEY_RADIX**_KEY_COLUMNS, np.uint16),
            np.zeros((2, _MAX_PATCHES + 1), np.int64),
        )

    def new_part_offsets(self) -> np.ndarray:
        """Returns an array for the offset of each part, by [side, the part's number], filled with ABSENT."""
        return np.full((2, self._board.part_numbers()), ABSENT, np.int32)

    def lay_out(self, symbols: tuple[int, ...], held: int, layout: Layout, part_offsets: np.ndarray) -> int:
        """Computes the layout and the offsets for symbols that hold these fixed cells. Returns the table's size."""
        sizes, totals, total_key = np.zeros(2 * PART_ROWS, np.int64), 0, 0
        for column, (line, row, in_row, in_column) in enumerate(self._lines):
            off_diagonal = len(symbols) - (line in symbols)
            sizes[row] = off_diagonal - (held & in_row).bit_count()
            total = off_diagonal - (held & in_column).bit_count()
            if min(total, sizes[row]) < 0:
                layout.patches[0] = 0
                return 0
            totals, total_key = totals + (total << (4 * column)), total_key + total * _key(column)
        size = _lay_out(*_row_sets(self._board.order), sizes, totals, total_key, self._scratch, layout, part_offsets)
        if np.diff(layout.starts[:, : layout.patches[0] + 1]).max() > MAX_WIDTH:
            raise OverflowError("a side of a patch overflowed")
        return size
