"""The products of a shard in narrow numbers: four bits for the dense table, bytes to gather, and 16 bits for f."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..compiler.narrow_lanes import TILE
from ..compiler.simd import aligned
from . import dense, multiply
from .board import Board
from .buffers import Buffer
from .cuts import BandIndex
from .links import Links, most_cuts
from .packing import LANES, PANEL, Dense, TooNarrow, packed_table
from .pair import GROUP, LARGEST_FACTOR, TOTAL_LANES, pair, turned_shape
from .terms import Terms

LARGEST_ENTRY = 254  # of the dense table, which is built in saturating bytes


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
        return packed_table(board, bands, top, LARGEST_ENTRY, self._scratch, home, self._work)

    def _complete(self, half: Half, first: int, out: np.ndarray, first_tile: int) -> Generator[None, None, int]:
        """Finds the completions for the panel that starts at the lower band `first`, and returns the largest."""
        splits, halves = half.links.splits, 2 if half.bands - first > LANES else 1
        planes = self._work.array((splits, halves, most_cuts(half.terms, splits), LANES), np.uint8)
        panel, scratch = half.dense.panels[(half.first_band + first) // PANEL], multiply.new_scratch(planes)
        largest = multiply.complete_panel(half.terms, half.links, panel, scratch, first_tile, out)
        if largest > LARGEST_FACTOR:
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
