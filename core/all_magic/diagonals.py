"""Numbers the permutations that can be a diagonal, so that the pairs of diagonals are found with bitsets.

A **candidate** takes one cell from each row and column. Two can be the diagonals if they are symmetrically placed (see
`relatives`).
"""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..compiler.jit import kernel
from ..partitions.options import COLUMN_BITS
from ..relatives.pairing import WORD_BITS, can_be_diagonals


class Diagonals(NamedTuple):
    """The candidates of an order, padded to whole words.

    Attributes:
        rows: For each column, the row of each candidate's cell in it. It is uint8 of shape (n, 64 · words).
        valid: The bitset of the candidates that are not padding. Kernels know a tuple's length when compiled.
        partners: For each candidate, the bitset of those that it can pair with, of shape (64 · words, words).
    """

    rows: np.ndarray
    valid: tuple[int, ...]
    partners: np.ndarray


@kernel
def _find_partners(order: int, packed: np.ndarray, out: np.ndarray) -> None:
    """Sets `out[i, j]` to whether the packed permutations i and j are symmetrically placed."""
    for i in range(len(packed)):
        for j in range(len(packed)):
            out[i, j] = can_be_diagonals(order, packed[i], packed[j])


def _as_bitsets(flags: np.ndarray) -> np.ndarray:
    return np.packbits(flags, axis=-1, bitorder="little").view(np.int64)


@cache
def diagonals_of(order: int) -> Diagonals:
    """Returns the candidates of an order."""
    every = list(permutations(range(order)))
    rows = np.array(every + [(0,) * order] * (-len(every) % WORD_BITS))
    is_valid, are_partners = np.arange(len(rows)) < len(every), np.empty((len(rows), len(rows)), bool)
    _find_partners(order, (rows << COLUMN_BITS * np.arange(order)).sum(axis=1), are_partners)
    valid, partners = tuple(_as_bitsets(is_valid).tolist()), _as_bitsets(are_partners & is_valid)
    return Diagonals(np.ascontiguousarray(rows.T, np.uint8), valid, partners)
