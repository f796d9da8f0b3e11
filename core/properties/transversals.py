"""Finds a Latin square's transversals: the sets of one cell from each row and column that hold every symbol once.

It lists the choices for the upper rows and for the lower rows, and matches them through a hash table. That costs at
most about n! / (n // 2)! steps and as many words of memory.

A transversal is one word, with four bits for the column that it takes in each row. Half of one is a word too: its low
bits say which columns, symbols and diagonals it takes, and its high bits hold its columns.
"""

from collections.abc import Generator, Iterator
from math import perm
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, hashed, unsigned
from ..compiler.jit import helper, kernel
from ..partitions.options import COLUMN_BITS

MAX_ORDER = 14
_BATCH_HALVES = 20_000_000
_ON_MAIN, _ON_ANTI = 1 << (2 * MAX_ORDER), 2 << (2 * MAX_ORDER)
_TAKEN_BITS = 32
_TAKEN = (1 << _TAKEN_BITS) - 1


class Meeting(NamedTuple):
    """The buffers in which upper and lower halves of transversals are listed and matched."""

    halves: np.ndarray  # [upper, lower or spare, half]
    heads: np.ndarray  # [hash of what it takes]: the first upper half, from 1
    links: np.ndarray  # [upper half]: the next with that hash


def most_halves(order: int) -> int:
    """Returns an upper bound on the number of halves in one list. Pinned costs depend on it."""
    return perm(order, (order + 1) // 2)


def new_meeting(order: int) -> Meeting:
    """Returns the buffers for squares of one order."""
    size, slots = most_halves(order) + 1, 1 << min(perm(order, order // 2).bit_length() + 1, 23)
    return Meeting(np.empty((3, size), np.int64), np.zeros(slots, np.int32), np.empty(size, np.int32))


@helper
def _list_halves(square: np.ndarray, first: int, end: int, diagonal: bool, out: np.ndarray, spare: np.ndarray) -> int:
    """Writes to `out` every way to take a cell from each row from `first` to `end`, and returns how many there are.

    It extends all of them by one row at a time, which needs no branches.
    """
    n, size = len(square), as_int64(1)
    old, new = (spare, out) if (end - first) % 2 else (out, spare)
    old[0] = 0
    for r in range(first, end):
        kept = 0
        for c in range(n):
            takes = (
                (1 << c)
                | (1 << (n + square[r, c]))
                | (diagonal * ((_ON_MAIN * (c == r)) | (_ON_ANTI * (c == n - 1 - r))))
            )
            cell = takes | (c << (_TAKEN_BITS + COLUMN_BITS * (r - first)))
            for i in range(size):
                half = old[unsigned(i)]
                new[unsigned(kept)] = half | cell
                kept += (half & takes) == 0
        old, new, size = new, old, kept
    return size


@kernel
def find_transversals(m: Meeting, square: np.ndarray, diagonal: bool, out: np.ndarray) -> int:
    """Returns the number of a square's transversals, or of its diagonal ones, and writes as many as fit to `out`."""
    n, heads, links, uppers, lowers = len(square), m.heads, m.links, m.halves[0], m.halves[1]
    upper_count = _list_halves(square, as_int64(0), n // 2, diagonal, uppers, m.halves[2])
    lower_count = _list_halves(square, n // 2, n, diagonal, lowers, m.halves[2])
    for i in range(upper_count):
        slot = hashed(uppers[unsigned(i)] & _TAKEN, len(heads))
        links[unsigned(i)], heads[slot] = heads[slot], i + 1
    everything, found = ((1 << (2 * n)) - 1) | (diagonal * (_ON_MAIN | _ON_ANTI)), 0
    for lower in lowers[:lower_count]:
        wanted = everything ^ (lower & _TAKEN)
        link = heads[hashed(wanted, len(heads))]
        while link:
            upper, link = uppers[unsigned(link - 1)], links[unsigned(link - 1)]
            if (upper & _TAKEN) == wanted:
                if found < len(out):
                    out[unsigned(found)] = (upper >> _TAKEN_BITS) | ((lower >> _TAKEN_BITS) << (COLUMN_BITS * (n // 2)))
                found += 1
    for upper in uppers[:upper_count]:
        heads[hashed(upper & _TAKEN, len(heads))] = 0
    return found


@kernel
def _count_each(m: Meeting, squares: np.ndarray, diagonal: bool, out: np.ndarray) -> None:
    for i in range(len(squares)):
        out[i] = find_transversals(m, squares[i], diagonal, out[:0])


def batches(squares: np.ndarray) -> Iterator[slice]:
    """Cuts some squares into batches whose transversals are found in well under a second."""
    size = max(1, _BATCH_HALVES // most_halves(squares.shape[1]))
    return (slice(first, first + size) for first in range(0, len(squares), size))


def count_transversals(squares: np.ndarray, diagonal: bool) -> Generator[None, None, np.ndarray]:
    """Returns each square's number of transversals, or of diagonal ones. It yields after each batch."""
    meeting, counts = new_meeting(squares.shape[1]), np.empty(len(squares), np.int64)
    for batch in batches(squares):
        _count_each(meeting, np.ascontiguousarray(squares[batch]), diagonal, counts[batch])
        yield
    return counts
