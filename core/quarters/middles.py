"""The cuts of the two middle rows, each with the splits that can give it."""

from typing import NamedTuple

import numpy as np

from ..compiler.simd import VECTOR_BYTES, aligned
from .board import Board
from .colourings import middle_diagonals, row_cuts
from .cuts import FIELD_BITS, FIELDS

SUM_BITS = 16  # a link names each of its two sums in so many bits, and its row of the dense table in the upper 32
SUM_BYTES = 2 * VECTOR_BYTES  # a sum has a byte for each band of a panel
MOST_LINKS = VECTOR_BYTES // 8  # of one middle cut: it has at most 16 splits, since it is at most four free paths
HALF_BITS = 5  # a field's columns are looked up in two halves
WORDS = VECTOR_BYTES // 8


class Middles(NamedTuple):
    splits: int
    cuts: np.ndarray
    ways: np.ndarray  # [middle]: how many colourings each of its splits has with this cut
    links: np.ndarray  # [middle, link]: where its sums stand, two by two; an odd one out is paired with a spare sum
    link_counts: np.ndarray
    clashing: np.ndarray  # [vector of middles, half of a field, its columns, word]: the middles that take one of those


def _colourings(board: Board, rows: np.ndarray, diagonals: int) -> np.ndarray:
    cuts = row_cuts(board, rows)
    return cuts[(cuts & diagonals) == diagonals].reshape(len(rows), -1)


def _clashing(cuts: np.ndarray) -> np.ndarray:
    """The middles that pad the last vector clash with everything."""
    vectors = -(-len(cuts) // (64 * WORDS))
    starts = np.add.outer(FIELD_BITS * np.arange(FIELDS), [0, HALF_BITS]).ravel()
    takes = np.ones((len(starts), HALF_BITS, vectors * 64 * WORDS), np.bool_)
    takes[:, :, : len(cuts)] = (cuts & (1 << np.add.outer(starts, np.arange(HALF_BITS)))[:, :, None]) != 0
    words = np.packbits(takes, axis=2, bitorder="little").view(np.int64).reshape(len(starts), HALF_BITS, -1, WORDS)
    clashing = aligned((vectors, len(starts), 1 << HALF_BITS, WORDS), np.int64)
    for bit in range(HALF_BITS):
        clashing[:, :, 1 << bit : 2 << bit] = clashing[:, :, : 1 << bit] | words[:, bit].swapaxes(0, 1)[:, :, None]
    return clashing


def middles_of(board: Board, splits: np.ndarray) -> Middles:
    uppers, lowers = (_colourings(board, splits[:, side], middle_diagonals(board)[side]) for side in range(2))
    split, upper, lower = np.nonzero((uppers[:, :, None] & lowers[:, None, :]) == 0)
    cuts, middle = np.unique(uppers[split, upper] | lowers[split, lower], return_inverse=True)
    ways = np.bincount(middle * len(splits) + split, minlength=len(cuts) * len(splits)).reshape(-1, len(splits))
    middle, split = np.nonzero(ways)
    sums = np.full((len(cuts), 2 * MOST_LINKS), len(splits) * SUM_BYTES)
    sums[middle, (ways > 0).cumsum(axis=1)[middle, split] - 1] = split * SUM_BYTES
    links = sums[:, 0::2] | (sums[:, 1::2] << SUM_BITS)
    link_counts = (np.count_nonzero(ways, axis=1) + 1) // 2
    return Middles(len(splits), cuts, ways.max(axis=1, initial=0), links, link_counts, _clashing(cuts))
