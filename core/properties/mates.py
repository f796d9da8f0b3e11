"""Counts transversals and mates, as a series of kernel calls that each take well under a second.

A mate of a Latin square is a seed that is orthogonal to it, up to renaming. The cells of each of its symbols are a
diagonal transversal of the square, so the mates are the partitions that `cover.py` finds, at the cost given there.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from ..compiler.bits import variable
from ..compiler.jit import kernel
from .cover import Cover, advance, begin, fraction_searched, new_cover
from .transversals import COLUMN_BITS, Meeting, find_transversals, most_halves, new_meeting

GAVE_UP = -1
_FUEL = 100_000_000  # for one square, in one call
_BATCH_FUEL = 200_000  # for a square among many; one that needs more is searched alone
_BATCH_TRANSVERSALS = 1000
_BATCH_HALVES = 20_000_000
_MATES_AT_ONCE = 10_000


class Step(NamedTuple):
    """What one kernel call of a search for mates found, and how far the search has come."""

    found: int
    mates: np.ndarray  # the first of them, as normalized seeds
    fraction_done: float


@kernel
def _count_each(
    m: Meeting,
    cover: Cover,
    squares: np.ndarray,
    diagonal: bool,
    with_mates: bool,
    transversals: np.ndarray,
    mates: np.ndarray,
) -> None:
    """Writes each square's number of transversals and, if `with_mates`, its number of mates or GAVE_UP."""
    n, room = squares.shape[1], _BATCH_TRANSVERSALS if with_mates else 0
    for i in range(len(squares)):
        transversals[i] = size = find_transversals(m, squares[i], diagonal, cover.pool[:room])
        if with_mates:
            mates[i] = GAVE_UP
            if size <= room:
                begin(cover, n, size)
                found = advance(cover, n, variable(_BATCH_FUEL), variable(_BATCH_FUEL), cover.levels[:0])
                mates[i] = found if cover.depth[0] < 0 else GAVE_UP


def count_in_batches(
    squares: np.ndarray, diagonal: bool, with_mates: bool = False
) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns an array of each square's number of transversals, and one of its mates. It yields after each batch.

    The second array is empty unless `with_mates`. It holds GAVE_UP for a square that needs `search_mates`.
    """
    count, order, _ = squares.shape
    meeting, cover = new_meeting(order), new_cover(order, _BATCH_TRANSVERSALS)
    transversals, mates = np.empty(count, np.int64), np.empty(count if with_mates else 0, np.int64)
    size = max(1, _BATCH_HALVES // most_halves(order))
    for batch in (slice(first, first + size) for first in range(0, count, size)):
        some = np.ascontiguousarray(squares[batch])
        _count_each(meeting, cover, some, bool(diagonal), bool(with_mates), transversals[batch], mates[batch])
        yield
    return transversals, mates


def _as_seeds(partitions: np.ndarray) -> np.ndarray:
    """Returns the normalized seed of each partition, in which each transversal holds one symbol."""
    count, order = partitions.shape
    rows = np.arange(order)
    columns = (partitions[:, :, None] >> (COLUMN_BITS * rows)) & ((1 << COLUMN_BITS) - 1)
    seeds = np.empty((count, order, order), np.int8)
    seeds[np.arange(count)[:, None, None], rows, columns] = (columns == rows).argmax(axis=2)[:, :, None]
    return seeds


def search_mates(square: np.ndarray, shown: int = 0, limit: int | None = None) -> Iterator[Step]:
    """Searches for a square's mates, up to a limit, and yields a Step for each kernel call.

    The first `shown` mates are spelled out as seeds, and the rest only counted.
    """
    square, order = np.ascontiguousarray(square, np.int8), len(square)
    meeting, wanted = new_meeting(order), 2**62 if limit is None else limit
    size = find_transversals(meeting, square, True, np.empty(0, np.int64))
    cover = new_cover(order, size)
    begin(cover, order, find_transversals(meeting, square, True, cover.pool))
    while cover.depth[0] >= 0 and wanted:
        partitions = np.empty((min(shown, _MATES_AT_ONCE), order), np.int64)
        found = advance(cover, order, _FUEL, min(wanted, _MATES_AT_ONCE), partitions)
        wanted, shown = wanted - found, max(shown - found, 0)
        yield Step(found, _as_seeds(partitions[:found]), fraction_searched(cover) if cover.depth[0] >= 0 else 1.0)


def count_mates(squares: np.ndarray) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns each square's number of diagonal transversals, and its number of mates. It yields now and then."""
    transversals, mates = yield from count_in_batches(squares, diagonal=True, with_mates=True)
    for i in np.flatnonzero(mates == GAVE_UP):
        mates[i] = 0
        for step in search_mates(squares[i]):
            mates[i] += step.found
            yield
    return transversals, mates
