"""Finds a Latin square's transversals: the sets of one cell from each row and column that hold every symbol once.

It meets in the middle: it lists the partial transversals of the upper rows and of the lower rows, or half-transversals,
and joins them through a hash table. That costs at most about n! / (n // 2)! steps, and as many words of memory.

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
_BATCH_HALVES = 20_000_000  # the most halves listed in one kernel call
_ON_MAIN, _ON_ANTI = 1 << (2 * MAX_ORDER), 2 << (2 * MAX_ORDER)
_TAKEN_BITS = 32
_TAKEN = (1 << _TAKEN_BITS) - 1


class HalfBuffers(NamedTuple):
    """The buffers in which upper and lower halves of transversals are listed and matched."""

    halves: np.ndarray  # [upper, lower or spare, half]
    heads: np.ndarray  # [hash of a half's low bits]: the first upper half's index plus 1, or 0
    chain: np.ndarray  # [upper half]: the next one with the same hash, numbered likewise


def max_halves(order: int) -> int:
    """Returns an upper bound on the number of halves in one list. Stored blocks depend on it, through the costs."""
    return perm(order, (order + 1) // 2)


def new_half_buffers(order: int) -> HalfBuffers:
    """Returns the buffers for squares of one order."""
    size, slots = max_halves(order) + 1, 1 << min(perm(order, order // 2).bit_length() + 1, 23)
    return HalfBuffers(np.empty((3, size), np.int64), np.zeros(slots, np.int32), np.empty(size, np.int32))


@helper
def _list_halves(square: np.ndarray, first: int, end: int, diagonal: bool, out: np.ndarray, spare: np.ndarray) -> int:
    """Lists every way to take one cell from each of some rows, and returns how many there are.

    It extends all of them by one row at a time, which needs no branches.

    Args:
        square: A Latin square, int8 of shape (n, n).
        first: The first row.
        end: The row after the last.
        diagonal: Whether a half may take at most one cell from each diagonal.
        out: Receives the halves, int64 of shape (max_halves(n) + 1,).
        spare: Scratch space of the same shape.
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
def find_transversals(buffers: HalfBuffers, square: np.ndarray, diagonal: bool, out: np.ndarray) -> int:
    """Returns the number of a square's transversals.

    Args:
        buffers: Buffers from `new_half_buffers(n)`.
        square: A Latin square, int8 of shape (n, n).
        diagonal: Whether to take only diagonal transversals.
        out: Receives as many of the packed transversals as fit, int64 of shape (k,). It may be empty.
    """
    n, heads, chain, uppers, lowers = len(square), buffers.heads, buffers.chain, buffers.halves[0], buffers.halves[1]
    upper_count = _list_halves(square, as_int64(0), n // 2, diagonal, uppers, buffers.halves[2])
    lower_count = _list_halves(square, n // 2, n, diagonal, lowers, buffers.halves[2])
    for i in range(upper_count):
        slot = hashed(uppers[unsigned(i)] & _TAKEN, len(heads))
        chain[unsigned(i)], heads[slot] = heads[slot], i + 1
    everything, found = ((1 << (2 * n)) - 1) | (diagonal * (_ON_MAIN | _ON_ANTI)), 0
    hits, kept = buffers.halves[2], 0
    for lower in lowers[:lower_count]:  # most slots are empty, and this drops their halves without a branch
        hits[unsigned(kept)] = lower
        kept += heads[hashed(everything ^ (lower & _TAKEN), len(heads))] != 0
    for lower in hits[:kept]:
        wanted = everything ^ (lower & _TAKEN)
        entry = heads[hashed(wanted, len(heads))]
        while entry:
            upper, entry = uppers[unsigned(entry - 1)], chain[unsigned(entry - 1)]
            if (upper & _TAKEN) == wanted:
                if found < len(out):
                    out[unsigned(found)] = (upper >> _TAKEN_BITS) | ((lower >> _TAKEN_BITS) << (COLUMN_BITS * (n // 2)))
                found += 1
    for upper in uppers[:upper_count]:
        heads[hashed(upper & _TAKEN, len(heads))] = 0
    return found


@kernel
def _count_each(buffers: HalfBuffers, squares: np.ndarray, diagonal: bool, out: np.ndarray) -> None:
    """Counts the transversals of each square.

    Args:
        buffers: Buffers from `new_half_buffers(n)`.
        squares: Latin squares, int8 of shape (k, n, n).
        diagonal: Whether to take only diagonal transversals.
        out: Receives the counts, int64 of shape (k,).
    """
    for i in range(len(squares)):
        out[i] = find_transversals(buffers, squares[i], diagonal, out[:0])


def list_transversals(square: np.ndarray, diagonal: bool) -> np.ndarray:
    """Returns the packed transversals of one Latin square, or only the diagonal ones."""
    buffers, square = new_half_buffers(len(square)), np.ascontiguousarray(square, np.int8)
    found = np.empty(find_transversals(buffers, square, diagonal, np.empty(0, np.int64)), np.int64)
    find_transversals(buffers, square, diagonal, found)
    return found


def batches(squares: np.ndarray) -> Iterator[slice]:
    """Yields slices of the squares whose transversals can be found in well under a second."""
    size = max(1, _BATCH_HALVES // max_halves(squares.shape[1]))
    return (slice(first, first + size) for first in range(0, len(squares), size))


def count_transversals(squares: np.ndarray, diagonal: bool) -> Generator[None, None, np.ndarray]:
    """Returns each square's number of transversals, or of diagonal ones. It yields after each batch."""
    buffers, counts = new_half_buffers(squares.shape[1]), np.empty(len(squares), np.int64)
    for batch in batches(squares):
        _count_each(buffers, np.ascontiguousarray(squares[batch]), diagonal, counts[batch])
        yield
    return counts
