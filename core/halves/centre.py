"""An even order needs only the seeds whose first half holds the two cells where the anti-diagonal meets the cross.

Any two pairs of opposite symbols, but for the cross's own, could make the first half, and the moves show that every
choice counts alike. So a seed may be counted under just those choices that take in the symbols of its two centre
cells, with a weight that makes up for the others. That weight depends on whether those two symbols are opposite.
"""

from fractions import Fraction
from math import comb

import numpy as np

from .geometry import Geometry, bits_of

# A shard is a colouring of the fixed cells with one of these bits. With neither, it has the seeds of both kinds.
OPPOSITE, UNRELATED = 1 << 42, 1 << 43
KINDS = OPPOSITE | UNRELATED


def centre_cells(board: Geometry) -> int:
    return board.fixed_in(rows=board.cross) & board.fixed_in(columns=board.cross)


def kind_weights(order: int) -> dict[int, Fraction]:
    """For each kind, all the choices of two pairs over those that take in the centre's symbols."""
    pairs = order // 2 - 1
    return {OPPOSITE: Fraction(comb(pairs, 2), pairs - 1), UNRELATED: Fraction(comb(pairs, 2))}


def keys_of_kind(board: Geometry, held: int, kind: int) -> np.ndarray:
    """For each squeezed set of held cells, 1 if one pair of opposite symbols may take it, or else 0."""
    squeezed = sum(1 << (held & (1 << bit) - 1).bit_count() for bit in bits_of(centre_cells(board)))
    takes_one = np.bitwise_count(np.arange(1 << held.bit_count()) & squeezed) == 1
    return (takes_one == (kind == UNRELATED)).astype(np.int64)
