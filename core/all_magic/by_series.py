"""The search by series, as a `Search`. The kernel gives one square of each orbit, and the rest are its images."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from math import ceil, perm
from random import Random
from threading import local
from time import thread_time
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import inline, kernel
from ..squares.symmetry import moves
from .columns import Found, new_workspace, search
from .diagonals import diagonals_of
from .query import Query, Size, orientation_count
from .series import FirstRow, first_row, first_row_indices, next_rows, row_partitions, row_prefixes

MAX_COUNT_ORDER = 5
_ROUGH_SIZES = {4: Size(0.01, 1e3), 5: Size(2, 3e8), 6: Size(1e10, 2e19)}
_SQUARES_PER_PARTITION = {4: 5, 5: 300, 6: 70_000_000}  # at most, roughly; it defines stored blocks, so never retune it
_GIVEN_SECONDS = 5  # to test the images of every square of order 5
_PARTITIONS_PER_STEP, _IMAGES_PER_STEP = 512, 2**17  # these order the rows of stored blocks, so never retune them
_SAMPLED_SHARES = 32

_buffers = local()  # each thread keeps its latest workspace


@inline
def _fits(square: np.ndarray, move: np.ndarray, given: np.ndarray, ascending: np.ndarray) -> bool:
    for cell, number in given:
        if square[move[unsigned(cell)]] != number:
            return False
    fits = True
    for low, high in ascending:
        fits &= square[move[unsigned(low)]] < square[move[unsigned(high)]]
    return fits


@kernel
def _write_images(
    squares: np.ndarray, moved: np.ndarray, given: np.ndarray, ascending: np.ndarray, out: np.ndarray
) -> int:
    """Writes the wanted images of some squares, and returns their number.

    Args:
        squares: Flat squares, int16 of shape (k, n²).
        moved: The source of each cell under each move, as `moves` gives it.
        given: Pairs of a flat cell and the number that it must hold.
        ascending: Pairs of flat cells whose numbers must ascend.
        out: Receives the flat images. It must have room for them all.
    """
    size = 0
    for move in moved:
        probe, number = (move[given[0, 0]], given[0, 1]) if len(given) else (move[0], 0)
        for square in squares:
            if (number == 0 or square[probe] == number) and _fits(square, move, given, ascending):  # a fast path first
                for cell in range(len(square)):
                    out[unsigned(size), cell] = square[move[cell]]
                size += 1
    return size


def _run(first: FirstRow, partitions: np.ndarray, room: int = 0) -> tuple[int, Found]:
    """Returns the weight of the pairs of diagonals and, unless `room` is 0, their squares."""
    order = len(first.numbers)
    if getattr(_buffers, "order", None) != order:
        _buffers.order, _buffers.workspace = order, new_workspace(order)
    found = Found(np.empty((room, order, order), np.int16), np.empty(room, np.int8))
    weight, size = search(_buffers.workspace, first, diagonals_of(order), partitions, found)
    return _run(first, partitions, size) if size > room else (weight, Found(*(each[:size] for each in found)))


class Piece(NamedTuple):
    """A range of the partitions that start with some rows, and every `shares`-th of their first columns."""

    first: int  # the index of the first row
    above: tuple[int, ...] = ()
    partitions: tuple[int, int | None] = (0, None)
    share: int = 0
    shares: int = 1


@dataclass(frozen=True)
class SeriesSearch:
    """It takes no kind. It tests each square against the given cells, so it suits only a few of those."""

    query: Query

    plan_name = "first-rows-1"

    def _rows_of(self, piece: Piece, complemented: bool) -> tuple[FirstRow, np.ndarray]:
        first = first_row(self.query.order, piece.first, complemented).with_share(piece.share, piece.shares)
        return first, row_partitions(first, piece.above)[slice(*piece.partitions)]

    def _images(self, found: Found, complemented: bool) -> Iterator[np.ndarray]:
        order, start, ascending = self.query.order, self.query.start(), self.query.ascending()
        given = np.column_stack([np.flatnonzero(start), start[start > 0]])
        squares = np.vstack([found.squares, order * order + 1 - found.squares[found.weights == 2]])
        squares = (order * order + 1 - squares if complemented else squares).reshape(-1, order * order)
        step = _IMAGES_PER_STEP // len(moves(order))
        for batch in np.split(squares, range(step, len(squares), step)):
            out = np.empty((len(batch) * len(moves(order)), order * order), np.int16)
            size = _write_images(batch, moves(order), given, ascending, out)
            yield out[:size].reshape(-1, order, order).copy()  # a view would keep the whole buffer alive

    def squares_in(self, piece: Piece, complemented: bool = False) -> Iterator[np.ndarray]:
        first, partitions = self._rows_of(piece, complemented)
        for start in range(0, len(partitions), _PARTITIONS_PER_STEP):
            _, found = _run(first, partitions[start : start + _PARTITIONS_PER_STEP], room=2**16)
            yield from self._images(found, complemented)

    def _normalized(self, first: FirstRow, partitions: np.ndarray) -> int:
        return _run(first, partitions)[0] * len(moves(self.query.order)) // orientation_count(self.query.order)

    def _images_each(self) -> int:
        """Returns how many of a square's orientations the query covers, before any given number is compared."""
        return orientation_count(self.query.order) if self.query.given else 1

    def shards(self) -> list[Piece]:
        return list(map(Piece, first_row_indices(self.query.order)))

    def count(self, piece: Piece, rng: Random | None = None) -> Generator[None, None, int]:
        yield None
        if self.query.start().any():
            return sum(map(len, self.squares_in(piece, complemented=bool(rng))))
        return self._normalized(*self._rows_of(piece, complemented=bool(rng))) * self._images_each()

    def blocks(self, max_squares: int) -> Iterator[list[Piece]]:
        order = self.query.order
        if _ROUGH_SIZES[order].squares <= max_squares / 100:
            yield self.shards()
            return
        size, shares = (
            max(max_squares // _SQUARES_PER_PARTITION[order], 1),
            ceil(_SQUARES_PER_PARTITION[order] / max_squares),
        )
        for index in first_row_indices(order):
            for above in row_prefixes(first := first_row(order, index)):
                for start in range(0, len(row_partitions(first, above)), size):
                    yield from ([Piece(index, above, (start, start + size), share, shares)] for share in range(shares))

    def rough_size(self) -> Size:
        order, given = self.query.order, np.count_nonzero(self.query.start())
        seconds, squares = _ROUGH_SIZES[order]
        return Size(seconds + _GIVEN_SECONDS * bool(given), self._images_each() * squares / perm(order * order, given))

    def sample(self, random_seed: int) -> Size:
        """It takes one random choice of each row, and a share of the first columns. It ignores given numbers."""
        order, rng = self.query.order, Random(random_seed)
        weight, index = len(first_row_indices(order)), rng.choice(first_row_indices(order))
        first, rows = first_row(order, index).with_share(rng.randrange(_SAMPLED_SHARES), _SAMPLED_SHARES), list[int]()
        for _ in range(order - 1):
            if len(choices := next_rows(first, rows)) == 0:
                return Size(0, 0)
            weight, rows = weight * len(choices), [*rows, int(choices[rng.randrange(len(choices))])]
        began = thread_time()
        squares = self._normalized(first, np.array([rows]))
        return Size(weight * _SAMPLED_SHARES * (thread_time() - began), weight * _SAMPLED_SHARES * squares)

    def warm_up(self) -> None:
        order = self.query.order
        row_partitions(first_row(4, 0))
        next(self._images(_run(first_row(order, 0), np.empty((0, order - 1), np.int64))[1], complemented=False))
