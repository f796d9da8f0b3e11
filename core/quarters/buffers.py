"""Memory that is used again from shard to shard, since the first touch of a fresh page is slow."""

from math import prod

import numpy as np

from ..compiler.simd import VECTOR_BYTES


class Buffer:
    """It grows to the largest array that is asked of it. Pages that are never touched take no memory."""

    def __init__(self) -> None:
        self._bytes = np.empty(0, np.uint8)

    def _grow(self, size: int) -> None:
        self._bytes = np.empty(0, np.uint8)  # frees the old pages first
        size += size // 4
        raw = np.empty(size + VECTOR_BYTES, np.uint8)
        self._bytes = raw[-raw.ctypes.data % VECTOR_BYTES :][:size]

    def array(self, shape: tuple[int, ...], dtype: type) -> np.ndarray:
        """Gives an array that starts on a cache line, with any contents. It replaces the one given before."""
        size = prod(shape) * np.dtype(dtype).itemsize
        if size > len(self._bytes):
            self._grow(size)
        return self._bytes[:size].view(dtype).reshape(shape)

    def zeros(self, shape: tuple[int, ...], dtype: type) -> np.ndarray:
        array = self.array(shape, dtype)
        array.fill(0)
        return array

    def at_least(self, length: int, dtype: type) -> np.ndarray:
        """Gives all of the buffer, for a list whose length is not yet known."""
        return self.array((max(length, len(self._bytes) // np.dtype(dtype).itemsize),), dtype)
