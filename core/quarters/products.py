"""The products of a shard in narrow numbers: four bits for the dense table, bytes to gather, and 16 bits for f.

The products of a shard in wide numbers, by plain loops. They are several times slower, and serve the rare shard
whose numbers do not fit the narrow kernels.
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
from .cuts import BandIndex
from .dense import LANES, PANEL, Dense, TooNarrow, packed_table
from .links import SUM_BYTES, SUMS_IN_A_BATCH, Links, cuts_in_a_batch, most_cuts
from .multiply import row_of, sums_of
from .pair import GROUP, MAX_FACTOR, TOTAL_LANES, pair, turned_shape
from .terms import Terms

MAX_ENTRY = 254  # of the dense table, which is built in saturating bytes


class Half(NamedTuple):
    """The three factors of one half's completions."""

    terms: Terms
    links: Links
    dense: Dense
    first_band: int  # with `bands`, the lower bands of the dense table that are meant; it starts a panel
    bands: int


def _tiles(bands: int) -> int:
    return -(-bands // TILE)


def safe_rows(largest: int, other_largest: int) -> int:
    """A 32-bit lane takes two products from each row of a tile."""
    return min((2**32 - 1) // max(2 * largest * other_largest, 1), TILE)


class NarrowProducts:
    entry_bits = 4  # of the dense table
    completion_bytes = 2

    def __init__(self, order: int) -> None:
        self._scratch = dense.new_scratch(order, np.uint8)
        self._work, self._completions = Buffer(), Buffer()

    def tabulate(self, board: Board, bands: np.ndarray, top: BandIndex, home: Buffer) -> Generator[None, None, Dense]:
        return packed_table(board, bands, top, MAX_ENTRY, self._scratch, home, self._work)

    def _complete(self, half: Half, first: int, out: np.ndarray, first_tile: int) -> Generator[None, None, int]:
        """Finds the completions for the panel that starts at the lower band `first`, and returns the largest."""
        splits, halves = half.links.splits, 2 if half.bands - first > LANES else 1
        planes = self._work.array((splits, halves, most_cuts(half.terms, splits), LANES), np.uint8)
        panel, scratch = half.dense.panels[(half.first_band + first) // PANEL], multiply.new_scratch(planes)
        largest = multiply.complete_panel(half.terms, half.links, panel, scratch, first_tile, out)
        if largest > MAX_FACTOR:
            raise TooNarrow
        yield
        return largest

    def matrix(self, held: Half, passing: Half) -> Generator[None, None, np.ndarray]:
        """Returns the sum of the products of the halves' completions, by their derangements.

        One half's completions are held whole. The other's pass by, a panel at a time.
        """
        splits, count = held.links.splits, len(held.terms.term_starts)
        padded = -(-count // GROUP) * GROUP
        tiles_of_a_panel, tile = min(PANEL // TILE, _tiles(passing.bands)), (padded, TILE, TILE)
        room = self._completions.array(
            (_tiles(passing.bands) + tiles_of_a_panel, splits, _tiles(held.bands), *tile), np.uint16
        )
        whole = room[tiles_of_a_panel:].reshape(splits, _tiles(held.bands), -1, *tile)
        largest_held = 0
        for first in range(0, held.bands, PANEL):
            largest_held = max(largest_held, (yield from self._complete(held, first, whole, first // TILE)))
        totals, turned = aligned((padded, padded, TOTAL_LANES), np.int64), aligned(turned_shape(padded), np.uint16)
        for first in range(0, passing.bands, PANEL):
            tiles = _tiles(min(PANEL, passing.bands - first))
            part = room[:tiles].reshape(splits, tiles, -1, *tile)
            largest = yield from self._complete(passing, first, part, 0)
            rows = safe_rows(largest_held, largest)
            for split in range(splits):
                pair(whole[split], first // TILE, passing.bands, part[split], rows, turned, totals)
        return totals.sum(axis=2)[:count, :count]


@kernel
def _gather(links: Links, derangement: int, panel: np.ndarray, sums: np.ndarray) -> None:
    """Fills sums[cut · (splits + 1) + split, lane]."""
    starts, sums_in_a_batch = links.starts[derangement], cuts_in_a_batch(links.splits) * (links.splits + 1)
    sums[:] = 0
    for batch in range(len(starts) - 1):
        for link in links.links[starts[batch] : starts[batch + 1]]:
            for start in sums_of(link):
                target, entries = sums[batch * sums_in_a_batch + start // SUM_BYTES], panel[row_of(link)]
                for lane in range(TILE):
                    target[lane] += entries[lane]


@kernel
def _multiply(t: Terms, derangement: int, sums: np.ndarray, out: np.ndarray) -> None:
    """Fills out[split, derangement, upper band, lane]."""
    starts, splits = t.term_starts[derangement], len(out)
    for split in range(splits):
        for band in range(t.bands):
            completions = out[split, derangement, band]
            completions[:] = 0
            for term in t.terms[starts[band] : starts[band + 1]]:
                gathered = sums[unsigned(term * (splits + 1) + split)]
                for lane in range(TILE):
                    completions[lane] += gathered[lane]


class WideProducts:
    """A band has under 6000 partitions with one cut, by Brègman's bound on each row, so 16 bits hold the dense table.

    A gathered sum counts the ways to fill six rows, so it is under 120² · 6000 and 32 bits hold it.
    """

    entry_bits = 16
    completion_bytes = 8

    def __init__(self, order: int) -> None:
        self._scratch = dense.new_scratch(order, np.uint16)

    def tabulate(self, board: Board, bands: np.ndarray, top: BandIndex, home: Buffer) -> Generator[None, None, Dense]:
        panels = home.zeros((-(-len(bands) // TILE), top.shared.slots, TILE), np.uint16)
        for panel, first in zip(panels, range(0, len(bands), TILE), strict=True):
            dense.fill_table(board, bands[first : first + TILE], np.arange(TILE), top, self._scratch, panel)
            yield
        return Dense(len(bands), top, panels, np.zeros(top.shared.slots, np.uint32))

    def _complete(self, half: Half, first: int) -> Generator[None, None, np.ndarray]:
        """Returns the completions for the tile of lower bands from `first` on."""
        splits, count = half.links.splits, len(half.terms.term_starts)
        sums = np.empty((most_cuts(half.terms, splits) * (splits + 1) + SUMS_IN_A_BATCH, TILE), np.uint32)
        out = np.empty((splits, count, half.terms.bands, TILE), np.int64)
        for derangement in range(count):
            _gather(half.links, derangement, half.dense.panels[(half.first_band + first) // TILE], sums)
            _multiply(half.terms, derangement, sums, out)
            yield
        return out[:, :, :, : half.bands - first]

    def matrix(self, held: Half, passing: Half) -> Generator[None, None, np.ndarray]:
        """Returns the same as `NarrowProducts.matrix`, in Python's integers."""
        tiles = []
        for first in range(0, held.bands, TILE):
            tiles.append((yield from self._complete(held, first)))
        total = np.zeros((len(held.terms.term_starts),) * 2, object)
        for first in range(0, passing.bands, TILE):
            part = yield from self._complete(passing, first)
            for number, tile in enumerate(tiles):
                ours, theirs = tile[:, :, first : first + TILE], part[:, :, number * TILE : (number + 1) * TILE]
                if int(ours.max()) * int(theirs.max()) * ours[:, 0].size >= 2**63:
                    ours, theirs = ours.astype(object), theirs.astype(object)
                total += np.tensordot(ours, theirs, axes=([0, 2, 3], [0, 3, 2])).astype(object)
                yield
        return total
