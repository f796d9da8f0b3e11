"""A fixed pseudo-random permutation of any number of items. Each position costs constant time and no memory."""

import numpy as np

_ROUNDS = 6


def _scramble(values: np.ndarray, half_bits: int, random_seed: int) -> np.ndarray:
    """Permutes the numbers of 2 * half_bits bits by a Feistel network, and returns the images of `values`."""
    shift, mask = np.uint64(half_bits), np.uint64((1 << half_bits) - 1)
    left, right = values >> shift, values & mask
    for turn in range(_ROUNDS):
        key = np.uint64((random_seed * _ROUNDS + turn + 1) * 0x9E3779B97F4A7C15 % 2**64)
        mixed = (right + key) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x94D049BB133111EB)
        left, right = right, left ^ ((mixed >> np.uint64(32)) & mask)
    return (left << shift) | right


def shuffled(positions: np.ndarray, size: int, random_seed: int = 0) -> np.ndarray:
    """Returns the items that stand at these positions when range(size) is shuffled with this random seed."""
    half_bits = (size.bit_length() + 1) // 2
    items = _scramble(positions.astype(np.uint64), half_bits, random_seed)
    while len(outside := np.flatnonzero(items >= size)):
        items[outside] = _scramble(items[outside], half_bits, random_seed)
    return items.astype(np.int64)
