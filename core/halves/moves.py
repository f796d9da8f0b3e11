"""The moves that keep the split into halves, and what they do to shards."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import at
from ..compiler.jit import kernel
from ..squares.symmetry import line_permutations
from .centre import KINDS
from .geometry import geometry_of

_CHUNKS, _CHUNK_BITS = 6, 7  # order 10 has 42 fixed cells


class Moves(NamedTuple):
    """The moves of one order that keep the split into halves. The first is the identity."""

    symbols: np.ndarray  # [move, symbol]: where a symbol goes, and its row and column with it
    transposes: np.ndarray
    swaps: np.ndarray  # whether it exchanges the halves
    free: np.ndarray  # [move, free bit]: where that cell goes
    fixed: np.ndarray  # [chunk, the bits of that chunk, move]: where those cells go
    flips: np.ndarray  # all fixed cells for a move that swaps, and else none

    def cell_images(self, cells: int | np.ndarray) -> np.ndarray:
        """Returns the image of each set of fixed cells under each move, which is the last axis."""
        chunks = (self.fixed[k, (cells >> (k * _CHUNK_BITS)) & ((1 << _CHUNK_BITS) - 1)] for k in range(_CHUNKS))
        return sum(chunks, np.zeros(1, np.int64))

    def images(self, shards: int | np.ndarray) -> np.ndarray:
        """Returns the shard that each move, which is the last axis, turns each shard into. A shard keeps its kind."""
        return (self.cell_images(shards) ^ self.flips) | np.asarray(shards & KINDS)[..., None]

    def least_images(self, shards: np.ndarray) -> np.ndarray:
        """Returns the least colouring of each colouring's orbit, without holding all the images at once."""
        least = np.empty_like(shards)
        _find_least_images(self.fixed, self.flips, shards, least)
        return least


@kernel
def _find_least_images(fixed: np.ndarray, flips: np.ndarray, shards: np.ndarray, least: np.ndarray) -> None:
    for i, shard in enumerate(shards):
        best = shard
        for move in range(len(flips)):
            image = flips[move]
            for k in range(_CHUNKS):
                image ^= fixed[k, at((shard >> (k * _CHUNK_BITS)) & ((1 << _CHUNK_BITS) - 1)), at(move)]
            best = min(best, image)
        least[i] = best


@cache
def moves_of(order: int) -> Moves:
    """Returns the moves that keep an order's two halves, or in an odd order exchange them."""
    board = geometry_of(order)
    first, second = (set(half.symbols) for half in board.halves)
    allowed = (first, second) if order % 2 else (first,)  # in an even order the first half keeps the centre
    kept = [
        (to, transpose)
        for to in line_permutations(order)
        if {to[symbol] for symbol in first} in allowed and to[board.cross[0]] in board.cross
        for transpose in (False, True)
    ]
    free = np.zeros((len(kept), len(board.numbers)), np.int64)
    fixed = np.zeros((_CHUNKS, 1 << _CHUNK_BITS, len(kept)), np.int64)
    for move, (to, transpose) in enumerate(kept):
        for (r, c), bit in (board.free | board.fixed).items():
            image = (to[c], to[r]) if transpose else (to[r], to[c])
            if image in board.free:
                free[move, bit] = board.free[image]
            else:
                chunk, place = divmod(bit, _CHUNK_BITS)
                fixed[chunk, :, move] |= ((np.arange(1 << _CHUNK_BITS) >> place) & 1) << board.fixed[image]
    symbols, transposes = (np.array(column) for column in zip(*kept, strict=True))
    swaps = np.isin(symbols[:, 0], list(second))
    return Moves(symbols, transposes, swaps, free, fixed, swaps * board.all_fixed)
