"""The buffers of one thread, which grow as needed, and the calls of the kernels that use them."""

from collections.abc import Generator
from math import prod
from operator import mul

import numpy as np

from ..compiler.simd import aligned
from ..squares.bit_sets import SCAN
from .cases import MAX_SIDE_CELLS
from .join import DONE, FULL, PAUSED, Search, multiply, tabulate
from .profiles import BOTTOM, Side, number_sets
from .rows import NO_ROW, Accumulator, Table
from .unions import BOTTOMS, LANES, MAX_LEVELS, TOPS, Half, new_unions, start_list

# Factoring out a trace saves time only if the others have this many choices of boundaries.
MIN_FACTORED_CHOICES = 10_000

_LOW_PARTS = 1 << MAX_SIDE_CELLS // 2
_EMPTY_UNION = np.zeros(1, np.uint32)


class Workspace:
    """Joins the halves on one slice at a time."""

    def __init__(self) -> None:
        self._unions = new_unions(0)
        self._buffers: dict[str, np.ndarray] = {}
        self._offsets, self._free_offsets = np.zeros(_LOW_PARTS, np.uint32), np.full(_LOW_PARTS, NO_ROW, np.uint32)

    def _buffer(self, name: str, size: int, dtype: type = np.uint32) -> np.ndarray:
        """Returns a buffer as its last user left it, or a zeroed one if it had to grow."""
        if name not in self._buffers or size > len(self._buffers[name]):
            self._buffers[name] = aligned(size * 5 // 4, dtype)
        return self._buffers[name][:size]

    def sets(self, side: Side, profile: int) -> np.ndarray:
        """Numbers a side's sets that have a profile, and returns them. The next call overwrites them."""
        sets = self._buffer("sets", side.max_sets, np.int64)
        return sets[: number_sets(side.ranking, profile, self._offsets, sets)]

    def _accumulator(self, half: Half, table: Table) -> Accumulator:
        factored = int(prod(np.diff(half.first_boundaries)[1:].tolist()) >= MIN_FACTORED_CHOICES)
        size, width = table.rows.shape
        if factored:
            size = max(size, table.numbering.largest_group)
            rows = self._buffer("accumulator", size * width).reshape(size, width)
            table = Table(rows, table.numbering._replace(offsets=self._free_offsets, flipped=0))
        cells, totals, weights = np.zeros((3, size), np.int64)
        targets = self._buffer("targets", self._unions.capacity)
        return Accumulator(factored, table, cells, totals, weights, np.zeros(1, np.int64), targets)

    def _tabulate(self, half: Half, profile: int, outside: np.ndarray, table: Table) -> Generator[None, None, int]:
        """Fills a half's table, and returns the exact sum of its entries. It must avoid `outside` in each column."""
        boundaries, left = np.zeros((2, MAX_LEVELS), np.int64)
        left[0], status, level, total = profile, PAUSED, -1, 0
        capacity = max(len(outside), SCAN * int(np.diff(half.first_parts[BOTTOM]).max())) + 2 * SCAN
        top_sums = self._buffer("top sums", table.rows.shape[1])[None]
        table.rows.fill(0)
        while status != DONE:
            yield None
            if capacity > self._unions.capacity:
                self._unions = new_unions(1 << capacity.bit_length())
            search, sums = Search(boundaries, left, self._unions, top_sums), self._accumulator(half, table)
            start_list(search.unions, TOPS, outside)
            start_list(search.unions, BOTTOMS + sums.factored, _EMPTY_UNION)
            status, level, flushed = tabulate(half, search, level, sums, table)
            total += flushed + int(sums.totals.sum())
            if status == FULL:
                capacity = 2 * self._unions.capacity
        return total

    def join(
        self, halves: list[Half], top: Side, bottom: Side, needed: int, sets: np.ndarray, weights: np.ndarray
    ) -> Generator[None, None, int]:
        """Returns the weighted number of ways for the first half to cover one of some top sets, and the other the rest.

        The sets have one profile, and `needed` is its sum with that of the first half's bottom sets. Raises
        OverflowError if a number does not fit its type.
        """
        profile, width = int(top.profile_of(sets[0])), len(sets) + -len(sets) % LANES
        rows = len(self.sets(bottom, needed - profile))
        tables = self._buffer("tables", 2 * rows * width).reshape(2, rows, width)
        covered = Table(tables[0], bottom.index(self._offsets, 0))
        first = yield from self._tabulate(halves[0], profile, top.all_cells ^ sets, covered)
        if not first:
            return 0
        uncovered = Table(tables[1], bottom.index(self._offsets, bottom.all_cells))
        second = yield from self._tabulate(halves[1], top.full_profile - profile, sets, uncovered)
        products = self._buffer("products", width, np.int64)
        stored, highest = multiply(tables, products)
        if stored != first + second or highest * second >= 2**63:
            raise OverflowError("a slice has too many covers for its tables")  # a wrapped entry lowers their sum
        return sum(map(mul, weights.tolist(), products.tolist()))
