"""Sets of cells as bit masks, with a test for disjoint ones and lookup tables that apply moves to them."""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import inline
from ..compiler.simd import load, splat, zero_lanes

SCAN = 64  # the sets that `disjoint_sets` tests at once


def subset_sums(values: np.ndarray) -> np.ndarray:
    """Returns the sum of each subset of the values on the last axis, indexed by the subset's bits."""
    sums = np.zeros((*values.shape[:-1], 1 << values.shape[-1]), values.dtype)
    for bit in range(values.shape[-1]):
        np.add(sums[..., : 1 << bit], values[..., bit, None], out=sums[..., 1 << bit : 2 << bit])
    return sums


class SetAction(NamedTuple):
    """The action of some moves on the sets that the first half of the symbols may cover."""

    by_byte: np.ndarray  # [move, byte of a set, its value]: the image of those cells
    flips: np.ndarray  # [move]: all the cells if it exchanges the halves, which complements the image, and else 0

    def images(self, sets: int | np.ndarray) -> np.ndarray:
        """Returns the image of one set, or of a vector of them, under each move. The moves are the last axis."""
        images = self.flips
        for byte in range(self.by_byte.shape[1]):
            images = images ^ self.by_byte[:, byte, sets >> 8 * byte & 0xFF].T
        return images


def set_action(cell_images: np.ndarray, flips: np.ndarray) -> SetAction:
    """Builds the tables from the bit that each move sends each cell to, of shape (moves, a multiple of 8)."""
    return SetAction(subset_sums(cell_images.reshape(len(flips), -1, 8)), flips)


@inline
def image_of(action: SetAction, move: int, cells: int, size: int) -> int:
    """Returns the image of a set under one move. Its `size` in bytes should be a constant, which unrolls the loop."""
    image: int = action.flips[unsigned(move)]
    for byte in range(size):
        image ^= action.by_byte[unsigned(move), byte, unsigned(cells >> 8 * byte & 0xFF)]
    return image


@inline
def disjoint_sets(sets: np.ndarray, first: int, end: int, cells: int, lanes: int) -> int:
    """Returns a bit for each of up to SCAN sets that has none of some cells.

    Args:
        sets: It always reads SCAN of them.
        first, end: The position of the first set to test, and the end of the list.
        cells: The cells to avoid.
        lanes: The sets in one vector. It should be a constant, which unrolls the loop.
    """
    probe, word = splat(sets, cells), 0
    for lane in range(0, SCAN, lanes):
        word |= zero_lanes(load(sets, first + lane) & probe) << lane
    return word if end - first >= SCAN else word & (1 << end - first) - 1
