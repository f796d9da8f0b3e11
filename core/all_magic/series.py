"""Lists the magic series of an order, and the ways to take them as rows.

A **series** is a set of n numbers with the magic sum. The rows of a magic square partition its numbers into series, and
so do its columns. The **first row** and the **first column** are those that hold the **pivot**: the middle number of an
odd order, and otherwise 1. Transposing a square swaps the two, and its **complement** has n² + 1 − k for each k. So the
search takes each unordered pair of series through the pivot once, and only one of a pair and its complement.

Once the first row is fixed, a set of the other numbers is a bit mask, which fits 32 bits up to order 6.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import kernel
from ..squares.sums import magic_constant

ORDERS = range(4, 7)
MASK_BITS = 32
_MAX_MISSING_ROWS = 4


@cache
def all_series(order: int) -> np.ndarray:
    """Returns the series in lexicographic order, of shape (k, n)."""
    heads = np.array(list(combinations(range(1, order * order), order - 1)), np.int8)
    last = magic_constant(order) - heads.sum(axis=1)
    return np.column_stack([heads, last])[(last > heads[:, -1]) & (last <= order * order)]


def _complement(series: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(len(series) ** 2 + 1 - number for number in reversed(series))


def _pivot(order: int) -> int:
    return (order * order + 1) // 2 if order % 2 else 1


@cache
def _through_the_pivot(order: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the series that hold the pivot, the index of each one's complement, and the other series.

    A series is next to its complement, and those that are their own come last. At an even order each counts as its own.
    """
    series = all_series(order)
    has_pivot = (series == _pivot(order)).any(axis=1)
    own = [tuple(each) for each in series[has_pivot].tolist()]
    if order % 2 == 0:
        return np.array(own), np.arange(len(own)), series[~has_pivot]
    own.sort(key=lambda each: (each == _complement(each), min(each, _complement(each))))
    return np.array(own), np.array([own.index(_complement(each)) for each in own]), series[~has_pivot]


@cache
def first_row_indices(order: int) -> list[int]:
    """Returns the series through the pivot that the search takes as the first row."""
    _, complements, _ = _through_the_pivot(order)
    return np.flatnonzero(complements >= np.arange(len(complements))).tolist()


class FirstRow(NamedTuple):
    """A first row, and the series that can go with it as masks.

    Attributes:
        numbers: Its own numbers, with the pivot first.
        others: The number that each bit of a mask stands for.
        rows: The series that miss it, by ascending lowest bit.
        columns: The series that meet it once. They are in **groups**, one for each of its numbers but the last, whose
            column is whatever the others leave. Above its mask, a first column has its **weight**: 2 if its squares
            stand for their complements too, and otherwise 1.
        starts: The index of each group's first column, and then their total number.
    """

    numbers: tuple[int, ...]  # a tuple, so that kernels know the order when they are compiled
    others: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    starts: np.ndarray

    def with_share(self, share: int, shares: int) -> "FirstRow":
        """Returns it with only every `shares`-th of the first columns."""
        kept, others = self.columns[share : self.starts[1] : shares], self.columns[self.starts[1] :]
        starts = np.append(0, self.starts[1:] - self.starts[1] + len(kept))
        return self._replace(columns=np.concatenate([kept, others]), starts=starts)

    def left_after(self, rows: Iterable[int]) -> int:
        """Returns the mask of the numbers that it and some other rows leave."""
        return (1 << len(self.others)) - 1 - sum(rows)


def first_row(order: int, index: int, complemented: bool = False) -> FirstRow:
    """Returns one of the `first_row_indices`. `complemented` gives another search, which finds as many squares."""
    through, complements, rest = _through_the_pivot(order)
    pivot = _pivot(order)
    # The numbers that are far from the mean are in the fewest series, so their columns are chosen first.
    numbers = np.array(sorted(through[index], key=lambda number: (number != pivot, -abs(2 * number - order**2 - 1))))
    later = through[index + 1 :]
    weights = 1 + ((np.arange(index + 1, len(through)) != complements[index]) & (complements[index] != index))
    if complemented:
        numbers, later, rest = (order * order + 1 - each for each in (np.append(pivot, numbers[:0:-1]), later, rest))
    others = np.setdiff1d(np.arange(1, order * order + 1), numbers)
    bits = np.zeros(order * order + 1, np.int64)
    bits[others], bits[numbers] = 1 << np.arange(len(others)), 1 << MASK_BITS + np.arange(order)
    in_row, masks = np.divmod(bits[np.vstack([later, rest])].sum(axis=1), 2**MASK_BITS)
    masks[: len(later)] |= weights << MASK_BITS
    rows, groups = masks[in_row == 0], [masks[in_row == 1 << group] for group in range(order - 1)]
    rows, starts = rows[np.argsort(rows & -rows, kind="stable")], np.cumsum([0, *map(len, groups)])
    return FirstRow(tuple(numbers.tolist()), others, rows, np.concatenate(groups), starts)


def next_rows(first: FirstRow, above: Iterable[int]) -> np.ndarray:
    """Returns the rows that can follow those `above`: each is within the numbers that are left, and has the least."""
    left = first.left_after(above)
    return np.asarray(first.rows[(first.rows & ~left == 0) & (first.rows & left & -left != 0)])


def row_prefixes(first: FirstRow, above: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    """Yields the ways to choose the next rows, until so few are missing that all their partitions fit in memory."""
    if len(first.numbers) - 1 - len(above) <= _MAX_MISSING_ROWS:
        yield above
        return
    for row in next_rows(first, above).tolist():
        yield from row_prefixes(first, (*above, row))


@kernel
def _list_partitions(lists: np.ndarray, left: int, state: np.ndarray, out: np.ndarray) -> int:
    """Lists the partitions of some numbers into series, and returns how many there are, even if `out` is too short.

    Args:
        lists: Row 0 has the series within those numbers, as in `FirstRow.rows`, and a 0 after them. Each later row
            receives those that are still open at its depth. It is int64 of shape (m, k + 1), for m rows.
        left: The numbers, as a mask.
        state: Room for the index of each depth's next series, int64 of shape (m,). It must be zero.
        out: Receives the partitions, of shape (p, m).
    """
    depth, count, last = 0, 0, len(state) - 2
    while depth >= 0:
        row = lists[depth, state[depth]]
        if row & left & -left == 0:
            depth -= 1
            left |= lists[depth, state[depth] - 1]
            continue
        state[depth] += 1
        if depth == last:  # the numbers that remain have the magic sum
            if count < len(out):
                for above in range(last + 1):
                    out[count, above] = lists[above, state[above] - 1]
                out[count, last + 1] = left ^ row
            count += 1
            continue
        source, size = state[depth], 0
        while lists[unsigned(depth), unsigned(source)]:
            lists[unsigned(depth + 1), unsigned(size)] = other = lists[unsigned(depth), unsigned(source)]
            source, size = source + 1, size + (other & row == 0)
        depth, left = depth + 1, left ^ row
        lists[depth, size] = state[depth] = 0
    return count


def row_partitions(first: FirstRow, above: tuple[int, ...] = ()) -> np.ndarray:
    """Returns the masks of the other n − 1 rows in each partition that starts with the rows `above`."""
    left, missing = first.left_after(above), len(first.numbers) - 1 - len(above)
    rows = first.rows[first.rows & ~left == 0]
    lists, out = np.zeros((missing, len(rows) + 1), np.int64), np.empty((2**14, missing), np.int64)
    lists[0, :-1] = rows
    while (count := _list_partitions(lists, left, np.zeros(missing, np.int64), out)) > len(out):
        out = np.empty((count, missing), np.int64)
    return np.hstack([np.tile(np.array(above, np.int64), (count, 1)), out[:count]])
