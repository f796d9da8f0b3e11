"""Counts the diagonal transversals of many relatives of one Latin square, from one list of its transversals."""

from collections.abc import Iterator
from math import gcd
from typing import Any, NamedTuple

import numpy as np

from ..compiler.bits import as_int64
from ..compiler.jit import inline, kernel
from ..compiler.simd import aligned, and_not, load_register, popcounts, reduce_add, splat, store
from ..partitions.options import column_of, columns_of, moved_options
from ..properties.transversals import find_transversals, new_transversal_buffers
from .pairing import CHUNK, CHUNK_WORDS, ROW, WORDS, Pairing, list_partners, new_pairing, sort_by_parity
from .search import relatives_from

_STRIDE = 1_000_003  # neighbours in the list of transversals are alike, so the main diagonals are taken far apart


class Counted(NamedTuple):
    """Some relatives: their numbers of diagonal transversals, and the numbers of their two diagonals in the list."""

    counts: np.ndarray
    diagonals: np.ndarray


@kernel
def _prepare(pairing: Pairing, order: int, packed: np.ndarray, chunks: np.ndarray) -> int:
    """Fills `pairing`, and writes the offset of each chunk that it uses to `chunks`. Returns their number."""
    evens, size = sort_by_parity(pairing, order, packed), 0
    for parity, members in enumerate((evens, len(packed) - evens)):
        for chunk in range((members + CHUNK - 1) // CHUNK):
            chunks[size], size = (2 * chunk + parity) * CHUNK_WORDS, size + 1
    return size


@inline
def _meeting_once(through: np.ndarray, first: int, order: int, own: int) -> Any:
    """Returns the transversals that meet a packed one just once, in the chunk at the offset `first`."""
    some = load_register(through, first + column_of(own, 0) * WORDS)
    several = splat(some, 0)
    for row in range(1, order):
        here = load_register(through, first + (row * ROW + column_of(own, row)) * WORDS)
        some, several = some | here, several | some & here
    return and_not(some, several)


@kernel
def _count(
    pairing: Pairing,
    order: int,
    packed: np.ndarray,
    chunks: np.ndarray,
    mains: np.ndarray,
    once: np.ndarray,
    out: Counted,
) -> int:
    """Counts for the relatives of some main diagonals, while `out` has room. Returns how many relatives that is.

    Args:
        pairing, chunks: As `_prepare` left them.
        order: The order n.
        packed: The transversals.
        mains: The numbers of those to take as the main diagonal.
        once: Scratch space, for a set of transversals.
        out: Receives the relatives.
    """
    through, size = pairing.through, 0
    for one in mains:
        partners = min(list_partners(pairing, order, packed, one), len(out.counts) - size)
        for k in range(len(chunks) if partners else 0):
            store(once, k * WORDS, _meeting_once(through, chunks[k], order, packed[one]))
        for other in pairing.partners[:partners]:
            total = splat(load_register(once, 0), 0)
            for k in range(len(chunks)):
                both = load_register(once, k * WORDS) & _meeting_once(through, chunks[k], order, packed[other])
                total = total + popcounts(both)
            out.counts[size], out.diagonals[size, 0], out.diagonals[size, 1] = as_int64(reduce_add(total)), one, other
            size += 1
        if size == len(out.counts):
            break
    return size


class RelativeCounter:
    """The buffers of one thread, for one square at a time. It takes only the relatives of that conjugate."""

    def __init__(self, order: int) -> None:
        self.order, self.transversals = order, 0
        self._transversal_buffers = new_transversal_buffers(order, diagonal=False)
        self._allocate(1024)

    def _allocate(self, capacity: int) -> None:
        chunks = capacity // CHUNK + 2
        self._packed, self._pairing = np.empty(capacity, np.int64), new_pairing(capacity)
        self._chunks, self._once = np.empty(chunks, np.int64), aligned(chunks * WORDS, np.int64)

    def set_square(self, square: np.ndarray) -> None:
        """Lists the transversals of a Latin square, int8 of shape (n, n)."""
        self._square, self.transversals = square, find_transversals(self._transversal_buffers, square, self._packed)
        if self.transversals > len(self._packed):
            self._allocate(self.transversals * 3 // 2)
            find_transversals(self._transversal_buffers, square, self._packed)
        self._used_chunks = _prepare(self._pairing, self.order, self._packed[: self.transversals], self._chunks)

    def batches(self, first: int, mains: int, max_relatives: int) -> Iterator[Counted]:
        """Takes each transversal as the main diagonal, from number `first` on, in batches of `mains`.

        That gives each relative once, unless a batch has more than `max_relatives`. The rest of those are left out.
        """
        count, chunks, stride = self.transversals, self._chunks[: self._used_chunks], _STRIDE
        while gcd(stride, count or 1) > 1:
            stride += 1
        for start in range(0, count, mains):
            numbers = (first + np.arange(start, min(start + mains, count)) * stride) % count
            out = Counted(np.empty(max_relatives, np.int64), np.empty((max_relatives, 2), np.int64))
            size = _count(self._pairing, self.order, self._packed, chunks, numbers, self._once, out)
            yield Counted(out.counts[:size], out.diagonals[:size])

    def are_kept(self, diagonals: np.ndarray, cell_map: np.ndarray) -> np.ndarray:
        """Returns whether a symmetry of the square, given as a map of its cells, keeps each pair of diagonals."""
        packed = self._packed[: self.transversals]
        images = np.sort(moved_options(packed, cell_map)[diagonals], axis=1)
        return np.asarray((images == np.sort(packed[diagonals], axis=1)).all(axis=1))

    def seeds(self, diagonals: np.ndarray) -> np.ndarray:
        """Returns the relatives with these diagonals, which are rows of `Counted.diagonals`."""
        mains, antis = columns_of(self._packed[diagonals.T], self.order)
        return relatives_from(np.broadcast_to(self._square, (len(mains), self.order, self.order)), mains, antis)
