"""`append_matches` appends `first` plus the position of each set bit of a word to a list, and returns its new size."""

import numpy as np

from .avx512 import AVAILABLE, first_positions
from .bits import append_bits, popcount
from .jit import inline
from .simd import VECTOR_BYTES, splat, store

OVERRUN = 64  # entries that may be written past the end of the list


@inline
def _append_by_scalars(out: np.ndarray, size: int, first: int, word: int) -> int:
    return append_bits(out, size, first, word, 4)


@inline
def _append_by_vector(out: np.ndarray, size: int, first: int, word: int) -> int:
    if popcount(word) * out.itemsize > VECTOR_BYTES:
        return append_bits(out, size, first, word, 4)
    store(out, size, first_positions(out, word) + splat(out, first))
    return size + popcount(word)


append_matches = _append_by_vector if AVAILABLE else _append_by_scalars
