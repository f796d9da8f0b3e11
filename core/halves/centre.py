"""The rule of the centre cells, which spares an even order half of its shards.

The centre cells are the two where the anti-diagonal meets the cross. Any two pairs of opposite symbols, other than
the cross's own, could make the first half, and by symmetry every choice gives the same count. So a seed is counted
only under the choices that hold the symbols of both its centre cells, with a weight that makes up for the others.
That weight depends on the seed's kind: whether those two symbols are opposite or unrelated.
"""

from fractions import Fraction
from functools import cache
from math import comb

import numpy as np

from .geometry import bits_of, geometry_of

# A shard is a colouring of the fixed cells plus one of these bits, its kind. A bare colouring stands for both kinds.
OPPOSITE, UNRELATED = 1 << 42, 1 << 43
KINDS = OPPOSITE | UNRELATED


@cache
def centre_cells(order: int) -> int:
    """Returns the two centre cells as a set of fixed cells. In an odd order the set is empty."""
    board = geometry_of(order)
    return board.fixed_in(rows=board.cross) & board.fixed_in(columns=board.cross)


def kind_weights(order: int) -> dict[int, Fraction]:
    """Returns each kind's weight: all the choices of two pairs, over those that hold the centre cells' symbols."""
    pairs = order // 2 - 1
    return {OPPOSITE: Fraction(comb(pairs, 2), pairs - 1), UNRELATED: Fraction(comb(pairs, 2))}


def keys_of_kind(order: int, held: int, kind: int) -> np.ndarray:
    """Returns, for each squeezed set of held cells, 1 if a pair of opposite symbols may take it in this kind, or 0."""
    centre = sum(1 << (held & ((1 << bit) - 1)).bit_count() for bit in bits_of(centre_cells(order)))
    return _keys_that_split(held.bit_count(), centre, kind == UNRELATED)


@cache
def _keys_that_split(bits: int, centre: int, split: bool) -> np.ndarray:
    """Marks the sets that hold exactly one of the two centre cells if `split`, and else all the other sets."""
    return ((np.bitwise_count(np.arange(1 << bits) & centre) == 1) == split).view(np.uint8)
