"""The board of one order: its two halves, its fixed cells and its free cells.

Sets of fixed cells are bit sets in row-major order. Sets of free cells have six bits for each outer row,
four rows for each of the two parts.

The rule of the centre cells, which spares an even order half of its shards.

The centre cells are the two where the anti-diagonal meets the cross. Any two pairs of opposite symbols, other than
the cross's own, could make the first half, and by symmetry every choice gives the same count. So a seed is counted
only under the choices that hold the symbols of both its centre cells, with a weight that makes up for the others.
That weight depends on the seed's kind: whether those two symbols are opposite or unrelated.
"""

from fractions import Fraction
from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

ORDERS = range(5, 11)
ROW_BITS, PART_ROWS = 6, 4
PART_BITS = ROW_BITS * PART_ROWS
PART = (1 << PART_BITS) - 1

# Different sets of equally many cells of a row have different sums of these weights, all less than RADIX apart.
# So a part's number is a sum over its cells, and the number of a union is the sum of its symbols' numbers.
WEIGHTS, RADIX = (0, 1, 2, 4, 7, 13), 22


class Half(NamedTuple):
    """The symbols of one half."""

    symbols: tuple[int, ...]
    tabulated: tuple[int, ...]  # the first two make the left unions, and the others the right ones
    joined: int | None  # in an even order, the symbol that is left out of the tables


class Geometry(NamedTuple):
    """How the symbols and the cells of one order are divided and numbered."""

    order: int
    halves: tuple[Half, Half]
    cross: tuple[int, ...]  # its rows, and its columns
    outer: tuple[int, ...]  # the other rows: the upper part's, then the lower part's
    fixed: dict[tuple[int, int], int]  # cell -> its bit
    free: dict[tuple[int, int], int]
    numbers: np.ndarray  # [free bit]: its number in the upper part, or in the lower part shifted by PART_BITS

    @property
    def all_fixed(self) -> int:
        """The set of all the fixed cells."""
        return (1 << len(self.fixed)) - 1

    def fixed_in(self, rows: tuple[int, ...] = (), columns: tuple[int, ...] = ()) -> int:
        """Returns the set of the fixed cells that lie in any of these rows or columns."""
        return sum(1 << bit for (r, c), bit in self.fixed.items() if r in rows or c in columns)

    def row_place(self, row: int) -> int:
        """Returns which group of six bits, from 0 to 7, holds a row's free cells."""
        part, place = divmod(self.outer.index(row), len(self.outer) // 2)
        return part * PART_ROWS + place

    def part_numbers(self) -> int:
        """Returns one more than the highest number that a part can have."""
        return sum(sum(WEIGHTS) * RADIX**row for row in range(len(self.outer) // 2)) + 1


def _half(order: int, symbols: list[int]) -> Half:
    """Returns the half of these symbols, with opposite ones side by side and any single one last."""
    inward = sorted(symbols, key=lambda symbol: (order - 1 - symbol not in symbols, min(symbol, order - 1 - symbol)))
    if order % 2:
        return Half(tuple(inward), tuple(inward), None)
    return Half(tuple(inward), tuple(inward[:-1]), inward[-1])


@cache
def geometry_of(order: int) -> Geometry:
    """Returns the board of an order."""
    # Each half takes whole pairs of opposite symbols as far as it can, since more moves keep such a split.
    # In an even order the first half always has two pairs, as `centre.py` needs, and each has a symbol of the cross.
    size = order // 2
    pairs, singles = divmod(size, 2) if order % 2 else (2, 1)
    first = [symbol for k in range(pairs) for symbol in (k, order - 1 - k)] + [size - 1] * singles
    second = [symbol for symbol in range(order) if symbol not in first and 2 * symbol != order - 1]
    cross = tuple(range((order - 1) // 2, order // 2 + 1))
    # Parts of opposite rows keep more of a table's work in the cache than a top and a bottom do.
    outer = tuple(row for k in range(cross[0]) for row in (k, order - 1 - k))
    cells = [(r, c) for r in range(order) for c in range(order) if r != c]
    fixed = [(r, c) for r, c in cells if r in cross or c in cross or r + c == order - 1]
    halves = _half(order, first), _half(order, second)
    board = Geometry(
        order, halves, cross, outer, {cell: bit for bit, cell in enumerate(fixed)}, {}, np.zeros(2 * PART_BITS, int)
    )
    for row in outer:
        part, place = divmod(board.row_place(row), PART_ROWS)
        for k, cell in enumerate(cell for cell in cells if cell[0] == row and cell not in fixed):
            board.free[cell] = bit = board.row_place(row) * ROW_BITS + k
            board.numbers[bit] = (WEIGHTS[k] * RADIX**place) << (part * PART_BITS)
    return board


def bits_of(cells: int) -> list[int]:
    """Returns the positions of the bits that are set, ascending."""
    return [bit for bit in range(cells.bit_length()) if (cells >> bit) & 1]


# A shard is a colouring of the fixed cells plus one of these bits, its kind. A bare colouring stands for both kinds.
OPPOSITE, UNRELATED = 1 << 42, 1 << 43
CASE_BITS = OPPOSITE | UNRELATED


@cache
def centre_cells(order: int) -> int:
    """Returns the two centre cells as a set of fixed cells. In an odd order the set is empty."""
    board = geometry_of(order)
    return board.fixed_in(rows=board.cross) & board.fixed_in(columns=board.cross)


def case_weights(order: int) -> dict[int, Fraction]:
    """Returns each kind's weight: all the choices of two pairs, over those that hold the centre cells' symbols."""
    pairs = order // 2 - 1
    return {OPPOSITE: Fraction(comb(pairs, 2), pairs - 1), UNRELATED: Fraction(comb(pairs, 2))}


def keys_of_case(order: int, held: int, kind: int) -> np.ndarray:
    """Returns, for each squeezed set of held cells, 1 if a pair of opposite symbols may take it in this kind, or 0."""
    centre = sum(1 << (held & ((1 << bit) - 1)).bit_count() for bit in bits_of(centre_cells(order)))
    return _keys_that_split(held.bit_count(), centre, kind == UNRELATED)


@cache
def _keys_that_split(bits: int, centre: int, split: bool) -> np.ndarray:
    """Marks the sets that hold exactly one of the two centre cells if `split`, and else all the other sets."""
    return ((np.bitwise_count(np.arange(1 << bits) & centre) == 1) == split).view(np.uint8)
