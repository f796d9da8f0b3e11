"""Where a footprint stands in its table: at the place of its upper part plus the place of its lower part.

An upper and a lower part fit together exactly when their column sums make up the half's totals. So the table
is a matrix for each set of column sums, with no gaps and no hashing. Such a matrix is a patch.
"""

from functools import cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import helper, kernel
from .geometry import PART, PART_BITS, PART_ROWS, ROW_BITS, geometry_of

NOWHERE = -1
WIDTH_BITS = 10
WIDEST = 1 << WIDTH_BITS  # parts on one side of a patch, which the buffers of a join have room for
_ROW_SETS = comb(ROW_BITS, ROW_BITS // 2)
_MAX_PARTS = _ROW_SETS**PART_ROWS
_MAX_PATCHES = 38_165  # the ways for eight sums from 0 to 4 to total 16, their commonest total
_KEY_RADIX, _KEY_COLUMNS = 6, 7  # a column has 0 to 5 cells of a half, and seven sums settle the eighth
_GUARDS = 0x88888888  # column sums take four bits each; a guard bit survives a subtraction that fits

# Four facts describe a set of cells of one part, and each adds up over its cells: their bits, their number, their
# column sums, and a key that packs those sums tightly.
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
    """The buffers in which a layout is worked out."""

    found: np.ndarray  # [side, part, fact]
    patch_of: np.ndarray  # [key]: the patch's number plus one
    sizes: np.ndarray  # [side, patch]


@cache
def _row_sets(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the facts of each set of a row's cells, by [row place, size, set], and how many sets each size has."""
    board = geometry_of(order)
    facts = np.zeros((2 * PART_ROWS, ROW_BITS + 1, _ROW_SETS, 4), np.int64)
    counts = np.zeros(facts.shape[:2], np.int64)
    for place in range(2 * PART_ROWS):
        shift, cells = place // PART_ROWS * PART_BITS, []
        for (_, c), bit in board.free.items():
            if bit // ROW_BITS == place:
                column = board.outer.index(c)
                cells.append(
                    (1 << (bit - shift), (board.numbers[bit] >> shift) & PART, 1 << (4 * column), _key(column))
                )
        for size in range(len(cells) + 1):
            counts[place, size] = comb(len(cells), size)
            for k, chosen in enumerate(combinations(cells, size)):
                facts[place, size, k] = np.sum(chosen, axis=0)
    return facts, counts


def _key(column: int) -> int:
    """Returns what one cell of a column adds to a part's key."""
    return _KEY_RADIX**column if column < _KEY_COLUMNS else 0


@helper
def _list_parts(facts: np.ndarray, counts: np.ndarray, sizes: np.ndarray, totals: int, found: np.ndarray) -> int:
    """Lists the parts whose four rows have these sizes and whose column sums fit the totals. Returns how many."""
    size, last = 0, facts[3, sizes[3]]
    for a in facts[0, sizes[0], : counts[0, sizes[0]]]:
        for b in facts[1, sizes[1], : counts[1, sizes[1]]]:
            for c in facts[2, sizes[2], : counts[2, sizes[2]]]:
                room = (totals | _GUARDS) - a[_SUMS] - b[_SUMS] - c[_SUMS]
                if (room & _GUARDS) != _GUARDS:
                    continue
                cells, number, key = (
                    a[_CELLS] + b[_CELLS] + c[_CELLS],
                    a[_NUMBER] + b[_NUMBER] + c[_NUMBER],
                    a[_KEY] + b[_KEY] + c[_KEY],
                )
                for d in range(counts[3, sizes[3]]):
                    found[unsigned(size), _CELLS] = cells + last[d, _CELLS]
                    found[unsigned(size), _NUMBER] = number + last[d, _NUMBER]
                    found[unsigned(size), _KEY] = key + last[d, _KEY]
                    size += ((room - last[d, _SUMS]) & _GUARDS) == _GUARDS
    return size


@helper
def _find_patches(s: _Scratch, uppers: int, lowers: int, total_key: int) -> int:
    """Finds each part's patch and each patch's size, and returns the number of patches.

    Patch 0 takes the lower parts that fit no upper part.
    """
    patches = 1
    s.sizes[:, 0] = 0
    for part in s.found[0, :uppers]:
        if s.patch_of[unsigned(part[_KEY])] == 0:
            s.patch_of[unsigned(part[_KEY])] = patches
            s.sizes[:, patches] = 0
            patches += 1
        part[_PATCH] = s.patch_of[unsigned(part[_KEY])]
        s.sizes[0, unsigned(part[_PATCH])] += 1
    for part in s.found[1, :lowers]:
        part[_PATCH] = s.patch_of[unsigned(total_key - part[_KEY])]
        s.sizes[1, unsigned(part[_PATCH])] += 1
    for part in s.found[0, :uppers]:
        s.patch_of[unsigned(part[_KEY])] = 0
    return patches


@helper
def _place_parts(found: np.ndarray, side: int, ranks: np.ndarray, layout: Layout, places: np.ndarray) -> None:
    """Writes one side's parts into the layout, patch by patch, and each one's place in the table into `places`."""
    starts, cells, numbers = layout.starts[side], layout.cells[side], layout.numbers[side]
    for part in found:
        patch = part[_PATCH]
        width = layout.starts[1, unsigned(patch + 1)] - layout.starts[1, unsigned(patch)]
        if width:
            rank = ranks[unsigned(patch)]
            ranks[unsigned(patch)] += 1
            cells[unsigned(starts[unsigned(patch)] + rank)] = part[_CELLS]
            numbers[unsigned(starts[unsigned(patch)] + rank)] = part[_NUMBER]
            places[unsigned(part[_NUMBER])] = rank if side else layout.offsets[unsigned(patch)] + rank * width


@kernel
def _lay_out(
    facts: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
    totals: int,
    total_key: int,
    s: _Scratch,
    layout: Layout,
    places: np.ndarray,
) -> int:
    """Fills in the layout and the places for these row sizes and column totals, and returns the table's size."""
    uppers = _list_parts(facts[:PART_ROWS], counts[:PART_ROWS], sizes[:PART_ROWS], totals, s.found[0])
    lowers = _list_parts(facts[PART_ROWS:], counts[PART_ROWS:], sizes[PART_ROWS:], totals, s.found[1])
    layout.patches[0] = patches = _find_patches(s, uppers, lowers, total_key)
    for patch in range(patches):
        entries = s.sizes[0, patch] * s.sizes[1, patch]
        layout.offsets[patch + 1] = layout.offsets[patch] + entries
        for side in range(2):
            layout.starts[side, patch + 1] = layout.starts[side, patch] + (s.sizes[side, patch] if entries else 0)
            s.sizes[side, patch] = 0
    for side in range(2):
        _place_parts(s.found[side, : lowers if side else uppers], side, s.sizes[side], layout, places[side])
    return layout.offsets[patches]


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


class Planner:
    """Lays out tables, with scratch space of its own."""

    def __init__(self, order: int) -> None:
        self._board = board = geometry_of(order)
        self._lines = [(i, board.row_place(i), board.fixed_in((i,)), board.fixed_in((), (i,))) for i in board.outer]
        self._scratch = _Scratch(
            np.empty((2, _MAX_PARTS + 1, 4), np.int32),
            np.zeros(_KEY_RADIX**_KEY_COLUMNS, np.uint16),
            np.zeros((2, _MAX_PATCHES + 1), np.int64),
        )

    def new_places(self) -> np.ndarray:
        """Returns an array for the place of each part, by [side, the part's number], with NOWHERE for all."""
        return np.full((2, self._board.part_numbers()), NOWHERE, np.int32)

    def lay_out(self, symbols: tuple[int, ...], held: int, layout: Layout, places: np.ndarray) -> int:
        """Fills in the layout and the places for symbols that hold these fixed cells. Returns the table's size."""
        sizes, totals, total_key = np.zeros(2 * PART_ROWS, np.int64), 0, 0
        for column, (line, place, in_row, in_column) in enumerate(self._lines):
            off_diagonal = len(symbols) - (line in symbols)
            sizes[place] = off_diagonal - (held & in_row).bit_count()
            total = off_diagonal - (held & in_column).bit_count()
            if min(total, sizes[place]) < 0:
                layout.patches[0] = 0
                return 0
            totals, total_key = totals + (total << (4 * column)), total_key + total * _key(column)
        size = _lay_out(*_row_sets(self._board.order), sizes, totals, total_key, self._scratch, layout, places)
        if np.diff(layout.starts[:, : layout.patches[0] + 1]).max() > WIDEST:
            raise OverflowError("a side of a patch overflowed")
        return size
