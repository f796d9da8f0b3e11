"""Pseudo-random numbers that are ours alone, so that a plan never changes with a library's version."""

import hashlib

import numpy as np

from ..compiler.jit import helper, kernel


def new_stream(seed: int) -> np.ndarray:
    return np.array([seed % 2**64], np.uint64)


@helper
def below(stream: np.ndarray, bound: int) -> int:
    """The stream's next number in range(bound), by SplitMix64."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (stream[0] ^ stream[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((mixed ^ mixed >> np.uint64(31)) % np.uint64(bound)))


@kernel
def fill_with_fractions(stream: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = below(stream, 2**53) / 2**53


def mixed_seed(*numbers: int) -> int:
    """One seed from several numbers, so that their streams have nothing in common."""
    return int.from_bytes(hashlib.sha256(repr(numbers).encode()).digest()[:8])
