"""Memory that is reused from shard to shard, since page faults make a fresh allocation slow."""

from math import prod

import numpy as np

from ..compiler.simd import VECTOR_BYTES


class Buffer:
    """A reusable buffer that grows to the largest array requested. Pages that are never touched take no memory."""

    def __init__(self) -> None:
        self._bytes = np.empty(0, np.uint8)

    def _grow(self, size: int) -> None:
        self._bytes = np.empty(0, np.uint8)  # frees the old pages first
        size += size // 4
        raw = np.empty(size + VECTOR_BYTES, np.uint8)
        self._bytes = raw[-raw.ctypes.data % VECTOR_BYTES :][:size]

    def array(self, shape: tuple[int, ...], dtype: type) -> np.ndarray:
        """Returns an uninitialized array that is aligned to a cache line. It invalidates the previous array."""
        size = prod(shape) * np.dtype(dtype).itemsize
        if size > len(self._bytes):
            self._grow(size)
        return self._bytes[:size].view(dtype).reshape(shape)

    def zeros(self, shape: tuple[int, ...], dtype: type) -> np.ndarray:
        """Returns the same as `array`, filled with zeros."""
        array = self.array(shape, dtype)
        array.fill(0)
        return array

    def at_least(self, length: int, dtype: type) -> np.ndarray:
        """Returns the whole buffer, with at least `length` items, for a list whose length is not yet known."""
        return self.array((max(length, len(self._bytes) // np.dtype(dtype).itemsize),), dtype)
