"""Computes the matrix of a shard within a memory budget.

A footprint S of a shard is a band of its second side, a band of its first side and a split. So its matrix is

    M[d, e] = Σ_{strips of the second side}                  _sum_over_second_strips
              Σ_{strips of the first side} Σ_{split groups}  _sum_over_first_strips
              Σ_{slices of the second strip}                 _sum_over_slices
              Σ_S f_d(S) · f_e(the other cells)              Products.matrix

A **strip** is a range of bands whose dense table fits the budget. It is sliced further, until the values of f fit the
budget too. How a shard is divided never changes the result.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from ..steps import Steps, as_part
from .board import Board
from .buffers import Buffer
from .cuts import BandHash, band_hash_of
from .incidence import Incidence, IncidenceBuilder
from .links import Linker, middles_of
from .packing import PANEL, Dense, NarrowOverflow
from .products import Half, NarrowProducts, WideProducts

MIB = 2**20
SECOND_TABLE_BYTES, FIRST_TABLE_BYTES, F_BYTES = 768 * MIB, 384 * MIB, 1024 * MIB
# The splits of a group share their links, but in a large shard a smaller group fits the CPU caches better.
MIN_SPLITS, MAX_SPLITS = 6, 20

Products = NarrowProducts | WideProducts


class Side(NamedTuple):
    """Some or all of the lower bands that have one set of sums."""

    sums: int
    bands: np.ndarray


class Shard(NamedTuple):
    """A shard's first side and splits. A part of a shard has only some of their bands or splits."""

    first: Side
    splits: np.ndarray

    def size(self) -> int:
        """Returns a rough measure of the work for each band of the second side."""
        return len(self.first.bands) * len(self.splits)


class _Strip(NamedTuple):
    """A range of one side's bands, with their dense table."""

    bands: np.ndarray
    dense: Dense


def whole_shard(board: Board, second_sums: int, middle: int) -> Shard:
    """Returns the shard with these sums of its second side and of its middle rows."""
    sums = board.first_sums(second_sums, middle)
    return Shard(Side(sums, board.bands(sums)), board.splits(middle))


class ShardCounter:
    """Computes the matrices of shards, in reusable buffers. Each thread needs its own."""

    def __init__(self, order: int) -> None:
        self.order = order
        self._narrow = NarrowProducts(order)
        self._first_buffer, self._second_buffer = Buffer(), Buffer()
        self._first_builder, self._second_builder = IncidenceBuilder(), IncidenceBuilder()
        self._first_linker, self._second_linker = Linker(), Linker()
        self._cached_table: tuple[tuple[Products, Board, bytes], _Strip] | None = None
        self._cached_incidence: tuple[tuple[Board, bytes], Incidence] | None = None

    def count(self, board: Board, second: Side, shards: list[Shard]) -> Steps[list[np.ndarray]]:
        """Returns the matrix M of each shard. The shards share their second side, and so its dense tables.

        A shard that overflows the narrow kernels is retried with the wide ones.
        """
        matrices = yield from self._sum_over_second_strips(self._narrow, board, second, shards)
        failed = [index for index, matrix in enumerate(matrices) if matrix is None]
        if failed:
            retried = yield from self._sum_over_second_strips(
                WideProducts(self.order), board, second, [shards[index] for index in failed]
            )
            for index, matrix in zip(failed, retried, strict=True):
                matrices[index] = matrix
        return [np.asarray(matrix) for matrix in matrices]

    def _sum_over_second_strips(
        self, products: Products, board: Board, second: Side, shards: list[Shard]
    ) -> Steps[list[np.ndarray | None]]:
        """Returns each shard's matrix, summed over the strips of the second side, or None if it overflows."""
        zero = np.zeros((len(board.derangements),) * 2, object)
        matrices: list[np.ndarray | None] = [zero] * len(shards)
        done, size = 0.0, len(second.bands) * sum(shard.size() for shard in shards)
        for bands, band_hash in self._strips(products, board, second, SECOND_TABLE_BYTES):
            try:
                strip = yield from self._second_strip(products, board, bands, band_hash)
            except NarrowOverflow:
                return [None] * len(shards)
            for index, shard in enumerate(shards):
                fraction = len(bands) * shard.size() / size
                try:
                    if matrices[index] is not None:
                        matrix = yield from as_part(
                            self._sum_over_first_strips(products, board, strip, shard), done, fraction
                        )
                        matrices[index] = matrices[index] + matrix
                except NarrowOverflow:
                    matrices[index] = None
                done += fraction
        return matrices

    def _sum_over_first_strips(
        self, products: Products, board: Board, second: _Strip, shard: Shard
    ) -> Steps[np.ndarray]:
        """Returns the matrix for one strip of the second side, summed over first strips and split groups."""
        total, done = np.zeros((len(board.derangements),) * 2, object), 0
        for bands, band_hash in self._strips(products, board, shard.first, FIRST_TABLE_BYTES):
            first = _Strip(bands, (yield from products.tabulate(board, bands, band_hash, self._first_buffer)))
            incidence = self._first_builder.build(board, bands)
            split_bytes = len(bands) * len(second.bands) * len(board.derangements) * products.f_bytes
            limit = min(max(F_BYTES // (2 * split_bytes), MIN_SPLITS), MAX_SPLITS)
            for splits in split_groups(shard.splits, limit):
                total += yield from self._sum_over_slices(products, board, second, first, incidence, splits)
                done += len(bands) * len(splits)
                yield done / shard.size()
        return total

    def _sum_over_slices(
        self, products: Products, board: Board, second: _Strip, first: _Strip, incidence: Incidence, splits: np.ndarray
    ) -> Generator[None, None, np.ndarray]:
        """Returns the matrix for two strips and one split group, summed over the slices of the second strip.

        Each half takes its incidence matrix from one side and its dense table from the other. `incidence` is the first
        strip's.
        """
        middles, turned_middles = middles_of(board, splits), middles_of(board, board.opposite(splits[:, ::-1]))
        second_half_links = self._first_linker.link(
            board, incidence, turned_middles, second.dense.band_hash, second.dense.carries
        )
        yield
        band_bytes = (len(first.bands) + PANEL) * len(splits) * len(board.derangements) * products.f_bytes
        total = np.zeros((len(board.derangements),) * 2, object)
        for part in _even_slices(len(second.bands), F_BYTES // band_bytes):
            second_incidence = self._second_incidence(board, second.bands[part])
            yield
            first_half_links = self._second_linker.link(
                board, second_incidence, middles, first.dense.band_hash, first.dense.carries
            )
            first_half = Half(second_incidence, first_half_links, first.dense, 0, len(first.bands))
            second_half = Half(incidence, second_half_links, second.dense, part.start, second_incidence.bands)
            total += (yield from products.matrix(second_half, first_half)).T.astype(object)
        return total

    def _strips(self, products: Products, board: Board, side: Side, capacity: int) -> list[tuple[np.ndarray, BandHash]]:
        """Divides a side into strips whose dense tables take at most `capacity` bytes."""
        band_hash = band_hash_of(board.digits(side.sums), is_marked=board.pattern > 1)
        limit = 8 * capacity // (band_hash.shared.slots * products.entry_bits)
        return [(side.bands[part], band_hash) for part in _even_slices(len(side.bands), limit)]

    def _second_strip(
        self, products: Products, board: Board, bands: np.ndarray, band_hash: BandHash
    ) -> Generator[None, None, _Strip]:
        """Returns a strip of the second side with its dense table. The latest one is cached."""
        key = (products, board, bands.tobytes())
        if self._cached_table is None or self._cached_table[0] != key:
            self._cached_table = None
            dense = yield from products.tabulate(board, bands, band_hash, self._second_buffer)
            self._cached_table = (key, _Strip(bands, dense))
        return self._cached_table[1]

    def _second_incidence(self, board: Board, bands: np.ndarray) -> Incidence:
        """Returns a slice's incidence matrices. The latest are cached, since most shards take a side as one slice."""
        key = (board, bands.tobytes())
        if self._cached_incidence is None or self._cached_incidence[0] != key:
            self._cached_incidence = None
            self._cached_incidence = (key, self._second_builder.build(board, bands))
        return self._cached_incidence[1]


def _even_slices(size: int, limit: int) -> Iterator[slice]:
    """Divides a range into the fewest slices of at most `limit` bands, of about equal sizes, at panel boundaries."""
    panels = -(-size // PANEL)
    pieces = -(-panels // max(limit // PANEL, 1))
    for piece in range(pieces):
        yield slice(panels * piece // pieces * PANEL, min(panels * (piece + 1) // pieces * PANEL, size))


def split_groups(splits: np.ndarray, limit: int) -> list[np.ndarray]:
    """Bisects the splits by column into groups of at most `limit`. This keeps together the splits that share links."""
    if len(splits) <= limit:
        return [splits]
    differing = int(np.bitwise_or.reduce(splits[:, 0] ^ splits[0, 0]))
    has_column = (splits[:, 0] & differing & -differing) != 0
    return split_groups(splits[has_column], limit) + split_groups(splits[~has_column], limit)
