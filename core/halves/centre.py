"""An even order needs only the seeds whose first half holds the two cells where the anti-diagonal meets the cross.

Any two pairs of opposite symbols, but for the cross's own, could make the first half, and the moves show that every
choice counts alike. So a seed may be counted under just those choices that take in the symbols of its two centre
cells, with a weight that makes up for the others. That weight depends on whether those two symbols are opposite.
"""

from fractions import Fraction
from functools import cache
from math import comb

import numpy as np

from .geometry import bits_of, geometry_of

# A shard is a colouring of the fixed cells with one of these bits. With neither, it has the seeds of both kinds.
OPPOSITE, UNRELATED = 1 << 42, 1 << 43
KINDS = OPPOSITE | UNRELATED


@cache
def centre_cells(order: int) -> int:
    board = geometry_of(order)
    return board.fixed_in(rows=board.cross) & board.fixed_in(columns=board.cross)


def kind_weights(order: int) -> dict[int, Fraction]:
    """For each kind, all the choices of two pairs over those that take in the centre's symbols."""
    pairs = order // 2 - 1
    return {OPPOSITE: Fraction(comb(pairs, 2), pairs - 1), UNRELATED: Fraction(comb(pairs, 2))}


def keys_of_kind(order: int, held: int, kind: int) -> np.ndarray:
    """For each squeezed set of held cells, 1 if one pair of opposite symbols may take it, or else 0."""
    centre = sum(1 << (held & (1 << bit) - 1).bit_count() for bit in bits_of(centre_cells(order)))
    return _keys_that_split(held.bit_count(), centre, kind == UNRELATED)


@cache
def _keys_that_split(bits: int, centre: int, split: bool) -> np.ndarray:
    return ((np.bitwise_count(np.arange(1 << bits) & centre) == 1) == split).view(np.uint8)
