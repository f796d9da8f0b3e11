"""Counts the completions of one prefix, a colouring at a time."""

from collections.abc import Generator, Iterable
from random import Random

import numpy as np

from .kernel import count_colouring, new_join
from .lists import CELLS, HALF, KEY_CELLS, KEY_SHIFT, list_options, middle_of, pairs_of, split_cells
from .tables import FULL, MIN_SLOTS, OVERFLOW, new_batch, new_table


def _colourings(lists: list[np.ndarray]) -> np.ndarray:
    """Returns the key cells that one option of each list can cover, by the ascending number of such choices."""
    unions, choices = np.zeros(1, np.int64), np.ones(1, np.int64)
    for options in lists:
        totals = np.zeros(1 << KEY_CELLS, np.int64)
        for key, count in zip(*np.unique(split_cells(options)[0], return_counts=True), strict=True):
            fits = unions & key == 0
            totals[unions[fits] | key] += count * choices[fits]
        unions = np.flatnonzero(totals)
        choices = totals[unions]
    return np.asarray(unions[choices.argsort(kind="stable")])


class CompletionCounter:
    """Counts the completions of a partial square that has at most MAX_EMPTY_CELLS empty cells, on one thread.

    Attributes:
        colourings: Those that the second half may have. They get larger, so the hash tables can stay small for long.
        table_bytes: The size of its lists.
    """

    def __init__(self, square: np.ndarray, rng: Random | None = None) -> None:
        """With `rng`, it pairs the symbols of each half at random, which gives the same counts by another search."""
        lists, empty = list_options(square)
        # The shortest list of a half goes with its longest, so that no list of pairs is needlessly long.
        halves = [[half[k] for k in (0, 3, 1, 2)] for half in (lists[:HALF], lists[HALF + 1 :])]
        a, b, c, d, e, f, g, h = (options for half in halves for options in (rng.sample(half, HALF) if rng else half))
        self._pairs = pairs_of(a, b), pairs_of(c, d), pairs_of(e, f), pairs_of(g, h)
        self._middle, self._empty = middle_of(lists[HALF]), (empty >> KEY_SHIFT, empty & CELLS)
        self._batch, self._join = new_batch(), new_join()
        self.table_bytes = sum(array.nbytes for pairs in self._pairs for array in pairs)
        self.colourings = _colourings(lists[HALF + 1 :])

    def count(self, colourings: Iterable[int]) -> Generator[None, None, int]:
        """Returns the completions that have one of some colourings."""
        tables, total = (new_table(MIN_SLOTS), new_table(MIN_SLOTS)), 0
        for colouring in colourings:
            arguments = self._batch, self._join, self._pairs, self._middle, self._empty, colouring
            while (found := count_colouring(tables, *arguments)) == FULL:
                slots = 2 * len(tables[0].entries)
                tables = new_table(slots), new_table(slots)
            if found == OVERFLOW:
                raise OverflowError("a set of cells has too many covers for its table")
            total += found
            yield None
        return total
