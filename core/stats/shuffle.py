"""A fixed pseudo-random order of any number of items, computed one position at a time."""

import numpy as np

_ROUNDS = 6


def _scramble(values: np.ndarray, half_bits: int, seed: int) -> np.ndarray:
    """A Feistel network: a permutation of the numbers of 2 * half_bits bits."""
    shift, mask = np.uint64(half_bits), np.uint64((1 << half_bits) - 1)
    left, right = values >> shift, values & mask
    for turn in range(_ROUNDS):
        mixed = (right + np.uint64((seed * _ROUNDS + turn + 1) * 0x9E3779B97F4A7C15 % 2**64)) * np.uint64(
            0xBF58476D1CE4E5B9
        )
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x94D049BB133111EB)
        left, right = right, left ^ mixed >> np.uint64(32) & mask
    return left << shift | right


def shuffled(positions: np.ndarray, size: int, seed: int = 0) -> np.ndarray:
    """The items of range(size) that stand at these positions of the order."""
    half_bits = (size.bit_length() + 1) // 2
    items = _scramble(positions.astype(np.uint64), half_bits, seed)
    while len(outside := np.flatnonzero(items >= size)):
        items[outside] = _scramble(items[outside], half_bits, seed)
    return items.astype(np.int64)
