"""Treats the rows, columns and symbols of a Latin square alike.

Each is a **point**: its **role** (row 0, column 1, symbol 2) times ROLE, plus its index. An entry of the square is a
**triple** of points, and two points of different roles lie in exactly one triple. A **symmetry**, or autoparatopism,
is a permutation of the points that keeps the set of triples. It is a table of 256 bytes, as `bytes.translate` takes.
"""

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import inline

ROLE = 64
INDEX = ROLE - 1
TABLE_SIZE = 256

Triple = tuple[int, int, int]


@inline
def third(cube: np.ndarray, one: int, other: int) -> int:
    """Returns the third point of the triple that has two points. `cube` is the square, as `chain.moves` holds it."""
    low, high = min(one, other), max(one, other)
    roles = (low >> 6) + (high >> 6)
    return (3 - roles) * ROLE + lowest_bit(cube[unsigned(roles - 1), unsigned(low & INDEX), unsigned(high & INDEX)])


@inline
def triple_of(row: int, column: int, symbol: int) -> Triple:
    return as_int64(row), ROLE + column, 2 * ROLE + symbol


@inline
def image_of(symmetry: np.ndarray, triple: Triple) -> Triple:
    """Returns the row, the column and the symbol to which a symmetry sends three points, in any order."""
    a, b, c = (
        as_int64(symmetry[unsigned(triple[0])]),
        as_int64(symmetry[unsigned(triple[1])]),
        as_int64(symmetry[unsigned(triple[2])]),
    )
    row, symbol = min(a, b, c), max(a, b, c)
    return row, (a + b + c - row - symbol) & INDEX, symbol & INDEX
