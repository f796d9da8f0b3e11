"""Squares as an Arrow column of strings, and back."""

import numpy as np
import pyarrow as pa

from magicseeds.core.notation import from_characters, to_characters


def square_column(squares: np.ndarray) -> pa.Array:
    count, order, _ = squares.shape
    offsets = np.arange(count + 1, dtype=np.int32) * np.int32(order * order)
    return pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(to_characters(squares, order - 1)))


def squares_of(column: pa.ChunkedArray, order: int) -> np.ndarray:
    fixed = column.cast(pa.binary(order * order)).combine_chunks()
    if len(fixed) == 0:
        return np.empty((0, order, order), np.int8)
    characters = np.frombuffer(fixed.buffers()[1], np.uint8, len(fixed) * order**2, fixed.offset * order**2)
    return from_characters(characters, order)
