"""The board of one order: its two halves, its fixed and free cells, and the symmetry breaking at the centre.

The **cross** is the central row and column, or two of each in an even order. The **fixed cells** are those of the cross
and the anti-diagonal, and the **free cells** are the rest; neither includes the main diagonal. A set of fixed cells is
a bit mask in row-major order. A set of free cells has six bits for each row outside the cross. Those rows form an upper
and a lower **part** of up to four rows. A part's **number** is a perfect hash of its cells.

In an even order, the **centre cells** are the two where the anti-diagonal meets the cross. Any two pairs of opposite
symbols, other than the cross's own, could form the first half, and by symmetry every choice gives the same count. So a
seed is counted only under the choices that hold the symbols of both its centre cells, with a weight that compensates
for the others. This halves the number of shards. The weight depends on the seed's case: whether those two symbols
are opposite or unrelated.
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

# A shard is a colouring of the fixed cells plus the bit of its case. A colouring with neither bit covers both cases.
OPPOSITE, UNRELATED = 1 << 42, 1 << 43
CASE_BITS = OPPOSITE | UNRELATED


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

    def row_index(self, row: int) -> int:
        """Returns which group of six bits, from 0 to 7, holds a row's free cells."""
        part, index = divmod(self.outer.index(row), len(self.outer) // 2)
        return part * PART_ROWS + index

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
    # Each half takes whole pairs of opposite symbols as far as it can, since more moves preserve such a split.
    # In an even order each has a symbol of the cross, and the first has the two pairs that the centre's rule needs.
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
        part, index = divmod(board.row_index(row), PART_ROWS)
        for k, cell in enumerate(cell for cell in cells if cell[0] == row and cell not in fixed):
            board.free[cell] = bit = board.row_index(row) * ROW_BITS + k
            board.numbers[bit] = (WEIGHTS[k] * RADIX**index) << (part * PART_BITS)
    return board


def bits_of(cells: int) -> list[int]:
    """Returns the positions of the bits that are set, ascending."""
    return [bit for bit in range(cells.bit_length()) if (cells >> bit) & 1]


@cache
def centre_cells(order: int) -> int:
    """Returns the two centre cells as a set of fixed cells. In an odd order the set is empty."""
    board = geometry_of(order)
    return board.fixed_in(rows=board.cross) & board.fixed_in(columns=board.cross)


def case_weights(order: int) -> dict[int, Fraction]:
    """Returns each case's weight: the choices of two pairs, divided by those that contain the centre's symbols."""
    pairs = order // 2 - 1
    return {OPPOSITE: Fraction(comb(pairs, 2), pairs - 1), UNRELATED: Fraction(comb(pairs, 2))}


def keys_of_case(order: int, held: int, case: int) -> np.ndarray:
    """Returns 1 for each key (see `transversals.py`) that two opposite symbols may take in this case, and else 0."""
    centre = sum(1 << (held & ((1 << bit) - 1)).bit_count() for bit in bits_of(centre_cells(order)))
    return _keys_that_split(held.bit_count(), centre, case == UNRELATED)


@cache
def _keys_that_split(bits: int, centre: int, split: bool) -> np.ndarray:
    """Returns 1 for each key with exactly one centre cell if `split`, or for each other key if not."""
    return ((np.bitwise_count(np.arange(1 << bits) & centre) == 1) == split).view(np.uint8)
