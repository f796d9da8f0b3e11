"""The buffers of one thread, which grow as needed, and the calls of the kernels that use them."""

from collections.abc import Generator
from operator import mul

import numpy as np

from ..compiler.simd import aligned
from .cases import MAX_SIDE_CELLS
from .join import DONE, FULL, LANES, MAX_LISTS, PAUSED, Half, Search, multiply, tabulate
from .profiles import Index, Side, number_sets


def _new_search(capacity: int, sets: int) -> Search:
    """Allocates a search for `capacity` unions at each level, and `sets` sets on each side."""
    cells, weights = aligned(2 * MAX_LISTS * capacity, np.uint32), np.zeros(2 * MAX_LISTS * capacity, np.int64)
    sizes = np.zeros((2, MAX_LISTS), np.int64)
    sizes[:, 0] = weights[0] = weights[capacity] = 1  # level 0 has the empty union
    boundaries, left = np.zeros((2, MAX_LISTS), np.int64)
    sums, touched = np.zeros(sets, np.int64), np.zeros(sets + LANES, np.uint32)
    return Search(boundaries, left, cells, weights, sizes, sums, touched, aligned(sets + 2 * LANES, np.uint32))


class Workspace:
    """Joins the halves on one slice at a time. Call `number`, fill `columns` and `weights`, and then call `join`.

    Attributes:
        columns: The column of each top set in the tables.
        weights: The weight of each column.
    """

    def __init__(self) -> None:
        self._capacity, self._tables = 1 << 10, aligned(0, np.uint32)
        self._offsets = np.zeros((2, 1 << MAX_SIDE_CELLS // 2), np.uint32)
        self._allocate(1 << 10)

    def _allocate(self, sets: int) -> None:
        self._search, self.columns = _new_search(self._capacity, sets), np.zeros(sets, np.uint32)
        self._sets, self.weights, self._sums = np.zeros((3, sets + LANES), np.int64)

    def number(self, top: Side, bottom: Side, profiles: tuple[int, int]) -> np.ndarray:
        """Numbers the sets of each side that have its profile, and returns the top ones."""
        if (sets := max(top.max_sets, bottom.max_sets)) > len(self.columns):
            self._allocate(sets)
        self._bottom_sets = number_sets(bottom.ranking, profiles[1], self._offsets[1], self._sets)
        self._indexes = [
            Index(offsets, side.ranking.ranks, side.ranking.low_bits)
            for offsets, side in zip(self._offsets, (top, bottom), strict=True)
        ]
        self._flipped = (0, 0), (top.all_cells, bottom.all_cells)
        self._profiles = profiles[0], top.full_profile - profiles[0]
        return self._sets[: number_sets(top.ranking, profiles[0], self._offsets[0], self._sets)]

    def _tabulate(
        self, half: Half, profile: int, flipped: tuple[int, int], table: np.ndarray
    ) -> Generator[None, None, int]:
        """Fills a half's table, and returns the exact sum of its entries."""
        (top, bottom), status, level, total = self._indexes, PAUSED, -1, 0
        self._search.left[0] = profile
        while status != DONE:
            yield None
            status, level, added = tabulate(half, self._search, level, top, bottom, flipped, self.columns, table)
            total += added
            if status == FULL:
                self._capacity *= 4
                larger = _new_search(self._capacity, len(self.columns))
                self._search = larger._replace(boundaries=self._search.boundaries, left=self._search.left)
        return total

    def join(self, halves: list[Half], columns: int) -> Generator[None, None, int]:
        """Returns the weighted number of ways for the first half to cover a column's set, and the second the rest.

        Raises OverflowError if a number does not fit its type.
        """
        width = columns + -columns % LANES
        if (size := 2 * self._bottom_sets * width) > len(self._tables):
            self._tables = aligned(size * 5 // 4, np.uint32)
        tables, totals = self._tables[:size].reshape(2, self._bottom_sets, width), []
        for half, profile, flipped, table in zip(halves, self._profiles, self._flipped, tables, strict=True):
            table.fill(0)
            totals.append((yield from self._tabulate(half, profile, flipped, table)))
            if not totals[-1]:
                return 0
        stored, highest = multiply(tables, self._sums)
        if stored != sum(totals) or highest * totals[1] >= 2**63:
            raise OverflowError("a slice has too many covers for its tables")  # a wrapped entry lowers their sum
        return sum(map(mul, self.weights[:columns].tolist(), self._sums[:columns].tolist()))
