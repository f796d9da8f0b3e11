"""Multiplies the factors of both halves into a matrix M, in narrow or in wide integers.

The narrow kernels are the fast path: four bits for the dense table, bytes for the gathered sums, and 16 bits for f. The
wide kernels are plain loops and several times slower. They are the fallback for the rare shard that overflows.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import kernel
from ..compiler.lanes import TILE
from ..compiler.simd import aligned
from . import dense, multiply
from .board import Board
from .buffers import Buffer
from .cuts import BandHash
from .incidence import Incidence
from .links import SUM_BYTES, SUMS_IN_A_BATCH, Links, cuts_in_a_batch, max_cuts
from .multiply import sums_of, table_row_of
from .packing import LANES, PANEL, Dense, NarrowOverflow, packed_table
from .pair import GROUP, MAX_FACTOR, PADDED_TILE, TOTAL_LANES, pair

MAX_ENTRY = 254  # of the dense table, which is built in saturating bytes


class Half(NamedTuple):
    """The three factors of one half's f."""

    incidence: Incidence
    links: Links
    dense: Dense
    first_band: int  # the first lower band of the dense table to use, which must start a panel
    bands: int  # how many lower bands to use


def _tiles(bands: int) -> int:
    """Returns the number of tiles that hold this many bands."""
    return -(-bands // TILE)


def safe_rows(largest: int, other_largest: int) -> int:
    """Returns how many rows of a tile a 32-bit lane can sum without overflow. Each row adds two products to it."""
    return min((2**32 - 1) // max(2 * largest * other_largest, 1), TILE)


class NarrowProducts:
    """The fast path. It raises NarrowOverflow if an entry of the dense table or a value of f is too large."""

    entry_bits = 4  # of the dense table
    f_bytes = 2

    def __init__(self, order: int) -> None:
        self._scratch = dense.new_scratch(order, np.uint8)
        self._work, self._values = Buffer(), Buffer()

    def tabulate(
        self, board: Board, bands: np.ndarray, band_hash: BandHash, buffer: Buffer
    ) -> Generator[None, None, Dense]:
        """Builds the packed dense table of some lower bands in `buffer`."""
        return packed_table(board, bands, band_hash, MAX_ENTRY, self._scratch, buffer, self._work)

    def _compute(self, half: Half, first: int, out: np.ndarray, first_tile: int) -> Generator[None, None, int]:
        """Computes the values of f for the panel that starts at the lower band `first`, and returns the largest."""
        splits, halves = half.links.splits, 2 if half.bands - first > LANES else 1
        planes = self._work.array((splits, halves, max_cuts(half.incidence, splits), LANES), np.uint8)
        panel, scratch = half.dense.panels[(half.first_band + first) // PANEL], multiply.new_scratch(planes)
        largest = multiply.compute_panel(half.incidence, half.links, panel, scratch, first_tile, out)
        if largest > MAX_FACTOR:
            raise NarrowOverflow
        yield
        return largest

    def matrix(self, stored: Half, streamed: Half) -> Generator[None, None, np.ndarray]:
        """Returns the dot products of the halves' f, by [derangement of `stored`, derangement of `streamed`].

        All the values of f of `stored` are kept in memory. Those of `streamed` are computed one panel at a time.
        """
        splits, count = stored.links.splits, len(stored.incidence.band_starts)
        padded = -(-count // GROUP) * GROUP
        tiles_of_a_panel, tile = min(PANEL // TILE, _tiles(streamed.bands)), (padded, TILE, TILE)
        storage = self._values.array(
            (_tiles(streamed.bands) + tiles_of_a_panel, splits, _tiles(stored.bands), *tile), np.uint16
        )
        whole = storage[tiles_of_a_panel:].reshape(splits, _tiles(stored.bands), -1, *tile)
        largest_stored = 0
        for first in range(0, stored.bands, PANEL):
            largest_stored = max(largest_stored, (yield from self._compute(stored, first, whole, first // TILE)))
        totals = aligned((padded, padded, TOTAL_LANES), np.int64)
        transposed = aligned((padded, PADDED_TILE), np.uint16)
        for first in range(0, streamed.bands, PANEL):
            tiles = _tiles(min(PANEL, streamed.bands - first))
            part = storage[:tiles].reshape(splits, tiles, -1, *tile)
            largest = yield from self._compute(streamed, first, part, 0)
            rows = safe_rows(largest_stored, largest)
            for split in range(splits):
                pair(whole[split], first // TILE, streamed.bands, part[split], rows, transposed, totals)
        return totals.sum(axis=2)[:count, :count]


@kernel
def _gather(links: Links, derangement: int, panel: np.ndarray, sums: np.ndarray) -> None:
    """Computes links · panel for one derangement, in 32 bits.

    Args:
        links: The links of every derangement.
        derangement: The index of the derangement.
        panel: Shape (slots, TILE). The dense table for one tile of lower bands.
        sums: Shape (at least cuts · (splits + 1), TILE). Receives the sums, in row cut · (splits + 1) + split.
    """
    starts, sums_in_a_batch = links.starts[derangement], cuts_in_a_batch(links.splits) * (links.splits + 1)
    sums[:] = 0
    for batch in range(len(starts) - 1):
        for link in links.links[starts[batch] : starts[batch + 1]]:
            for start in sums_of(link):
                target, entries = sums[batch * sums_in_a_batch + start // SUM_BYTES], panel[table_row_of(link)]
                for lane in range(TILE):
                    target[lane] += entries[lane]


@kernel
def _multiply(incidence: Incidence, derangement: int, sums: np.ndarray, out: np.ndarray) -> None:
    """Computes incidence · sums for one derangement, in 64 bits.

    Args:
        incidence: The incidence matrices of every derangement.
        derangement: The index of the derangement.
        sums: The result of `_gather`.
        out: Shape (splits, derangements, upper bands, TILE). Receives the values of f.
    """
    starts, splits = incidence.band_starts[derangement], len(out)
    for split in range(splits):
        for band in range(incidence.bands):
            values = out[split, derangement, band]
            values[:] = 0
            for cut in incidence.indices[starts[band] : starts[band + 1]]:
                gathered = sums[unsigned(cut * (splits + 1) + split)]
                for lane in range(TILE):
                    values[lane] += gathered[lane]


class WideProducts:
    """The fallback, whose integers are wide enough for any shard.

    A band has under 6000 partitions with one cut, by Brègman's bound on each row, so 16 bits hold the dense table. A
    gathered sum counts the ways to fill six rows, so it is under 120² · 6000 and 32 bits hold it.
    """

    entry_bits = 16
    f_bytes = 8

    def __init__(self, order: int) -> None:
        self._scratch = dense.new_scratch(order, np.uint16)

    def tabulate(
        self, board: Board, bands: np.ndarray, band_hash: BandHash, buffer: Buffer
    ) -> Generator[None, None, Dense]:
        """Builds the dense table of some lower bands in `buffer`, with one tile of bands in each panel."""
        panels = buffer.zeros((-(-len(bands) // TILE), band_hash.shared.slots, TILE), np.uint16)
        for panel, first in zip(panels, range(0, len(bands), TILE), strict=True):
            dense.fill_table(board, bands[first : first + TILE], np.arange(TILE), band_hash, self._scratch, panel)
            yield
        return Dense(len(bands), band_hash, panels, np.zeros(band_hash.shared.slots, np.uint32))

    def _compute(self, half: Half, first: int) -> Generator[None, None, np.ndarray]:
        """Returns the values of f for the tile of lower bands from `first` on."""
        splits, count = half.links.splits, len(half.incidence.band_starts)
        sums = np.empty((max_cuts(half.incidence, splits) * (splits + 1) + SUMS_IN_A_BATCH, TILE), np.uint32)
        out = np.empty((splits, count, half.incidence.bands, TILE), np.int64)
        for derangement in range(count):
            _gather(half.links, derangement, half.dense.panels[(half.first_band + first) // TILE], sums)
            _multiply(half.incidence, derangement, sums, out)
            yield
        return out[:, :, :, : half.bands - first]

    def matrix(self, stored: Half, streamed: Half) -> Generator[None, None, np.ndarray]:
        """Returns the same as `NarrowProducts.matrix`, in Python's integers."""
        tiles = []
        for first in range(0, stored.bands, TILE):
            tiles.append((yield from self._compute(stored, first)))
        total = np.zeros((len(stored.incidence.band_starts),) * 2, object)
        for first in range(0, streamed.bands, TILE):
            part = yield from self._compute(streamed, first)
            for number, tile in enumerate(tiles):
                stored_tile = tile[:, :, first : first + TILE]
                streamed_tile = part[:, :, number * TILE : (number + 1) * TILE]
                if int(stored_tile.max()) * int(streamed_tile.max()) * stored_tile[:, 0].size >= 2**63:
                    stored_tile, streamed_tile = stored_tile.astype(object), streamed_tile.astype(object)
                total += np.tensordot(stored_tile, streamed_tile, axes=([0, 2, 3], [0, 3, 2])).astype(object)
                yield
        return total
