"""Pseudo-random numbers from our own code, so that a stored run does not depend on a library's version."""

import hashlib

import numpy as np

from ..compiler.jit import helper, kernel


def new_stream(random_seed: int) -> np.ndarray:
    """Returns the state of a new stream of random numbers. Drawing from the stream changes it in place."""
    return np.array([random_seed % 2**64], np.uint64)


@helper
def below(stream: np.ndarray, bound: int) -> int:
    """Returns the stream's next number in range(bound), by SplitMix64."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (stream[0] ^ (stream[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((mixed ^ (mixed >> np.uint64(31))) % np.uint64(bound)))


@kernel
def fill_with_fractions(stream: np.ndarray, out: np.ndarray) -> None:
    """Fills an array with the stream's next numbers, uniform from 0 up to but not including 1."""
    for i in range(len(out)):
        out[i] = below(stream, 2**53) / 2**53


def mixed_seed(*numbers: int) -> int:
    """Returns one random seed made from several numbers, so that different numbers give unrelated streams."""
    return int.from_bytes(hashlib.sha256(repr(numbers).encode()).digest()[:8])
