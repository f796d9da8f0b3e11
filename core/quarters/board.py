"""The board of one pattern: its boxes, the rows that the first half may have, and its derangements.

With k = n/2, box i has the upper row i, the lower row i, and the columns i and k + i. A **row** is the bit mask of the
columns where the first half has a cell. **Sums** are column sums, packed in one integer with a 4-bit digit for each
column, so that one addition adds them all. A **band** is a choice of the upper or of the lower row of every box but box
0. A **side** is all the lower bands with the same sums.

A half-turn maps the second half's rows to first-half rows. So a shard has two sides: the first is the first half's
lower bands, and the second is the second half's, whose opposites are the first half's upper bands.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, permutations
from math import comb
from typing import Any

import numpy as np

from ..squares.bit_sets import subset_sums

ORDERS = (6, 8, 10)
MAX_COLUMNS = max(ORDERS)
DIGIT_BITS = 4

SUMS_OF = subset_sums(1 << DIGIT_BITS * np.arange(MAX_COLUMNS))  # by a row's mask of columns
ONES = int(SUMS_OF[-1])
GUARDS = 8 * ONES  # a digit that goes below 0 or past 7 has this bit


def fits(sums: Any, limit: int) -> Any:
    """Returns whether each digit is from 0 to `limit`, even after a subtraction. It accepts arrays too."""
    return ((sums | (sums + (7 - limit) * ONES)) & GUARDS) == 0


def sums_from(digits: str) -> int:
    """Parses sums that are written with column 0 first."""
    return int(digits[::-1], 1 << DIGIT_BITS)


@dataclass(frozen=True)
class Board:
    """The board of one order, with the colouring of the diagonals that a pattern gives."""

    order: int
    pattern: int  # boxes 0 to pattern − 1 are column boxes, and the others are row boxes

    @property
    def boxes(self) -> int:
        return self.order // 2

    @property
    def all_columns(self) -> int:
        return (1 << self.order) - 1

    @property
    def ones(self) -> int:
        """The sums with a 1 in every column."""
        return int(SUMS_OF[self.all_columns])

    @property
    def choices(self) -> int:
        """The number of ways to choose the column boxes, with their transposes."""
        return comb(self.boxes, self.pattern) * (1 if 2 * self.pattern == self.boxes else 2)

    @cached_property
    def derangements(self) -> list[tuple[int, ...]]:
        """For each symbol of a half, named by its main-diagonal box, the box of its anti-diagonal cell."""
        every = permutations(range(self.boxes))
        return [boxes for boxes in every if all(box != symbol for symbol, box in enumerate(boxes))]

    @cached_property
    def lower_rows(self) -> list[np.ndarray]:
        """For each box, the lower rows that the first half may have, ascending."""
        rows = np.sort([sum(1 << column for column in row) for row in combinations(range(self.order), self.boxes)])
        return [
            rows[((rows >> box) & 1 == (box < self.pattern)) & ((rows >> (self.boxes + box)) & 1 == 0)]
            for box in range(self.boxes)
        ]

    def opposite(self, rows: Any) -> Any:
        """Rotates rows by a half-turn and takes their complements. This maps lower rows to upper rows and back."""
        others = self.all_columns ^ rows
        return ((others >> self.boxes) | (others << self.boxes)) & self.all_columns

    def turned(self, sums: Any) -> Any:
        """Returns the sums after a half-turn, which exchanges the two columns of every box."""
        bits = DIGIT_BITS * self.boxes
        return (sums >> bits) | ((sums & ((1 << bits) - 1)) << bits)

    def first_sums(self, second: Any, middle: Any) -> Any:
        """Returns the sums of a shard's first side, from those of its second side and of its middle rows."""
        return self.ones + self.turned(second) - middle

    def digits(self, sums: int) -> list[int]:
        """Unpacks sums into a list, with column 0 first."""
        return [(sums >> (DIGIT_BITS * column)) & 15 for column in range(self.order)]

    def bands(self, sums: int) -> np.ndarray:
        """Lists the lower bands with these sums, ascending, as indices into `lower_rows` for boxes 1 and up."""
        bands, remainders = np.zeros((1, 0), np.int64), np.array([sums])
        for box in range(1, self.boxes):
            after = remainders[:, None] - SUMS_OF[self.lower_rows[box]]
            parents, indices = np.nonzero(fits(after, self.boxes - 1 - box))
            bands, remainders = np.column_stack([bands[parents], indices]), after[parents, indices]
        return bands

    def splits(self, middle: int) -> np.ndarray:
        """Lists the pairs of an upper and a lower row of box 0 that have these sums together."""
        lowers = self.lower_rows[0]
        uppers = self.opposite(lowers)
        upper_indices, lower_indices = np.nonzero(SUMS_OF[uppers][:, None] + SUMS_OF[lowers] == middle)
        return np.column_stack([uppers[upper_indices], lowers[lower_indices]])


board_of = cache(Board)
