"""Squares as an Arrow column of strings, and back."""

from collections.abc import Iterator
from itertools import pairwise
from math import isqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.squares.notation import from_characters, to_characters


def square_column(squares: np.ndarray) -> pa.Array:
    count, order, _ = squares.shape
    offsets = np.arange(count + 1, dtype=np.int32) * np.int32(order * order)
    characters = to_characters(np.ascontiguousarray(squares), order - 1)
    return pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(characters))


def squares_of(column: pa.ChunkedArray, order: int) -> np.ndarray:
    fixed = column.cast(pa.binary(order * order)).combine_chunks()
    if len(fixed) == 0:
        return np.empty((0, order, order), np.int8)
    characters = np.frombuffer(fixed.buffers()[1], np.uint8, len(fixed) * order**2, fixed.offset * order**2)
    return from_characters(characters, order)


def runs_of_one_order(rows: pa.Table) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Cuts a table wherever the order changes, and gives each run of rows with its squares."""
    lengths = pc.binary_length(rows["square"]).to_numpy()
    for first, end in pairwise(np.flatnonzero(np.diff(lengths, prepend=-1, append=-1)).tolist()):
        run = rows.slice(first, end - first)
        yield run, squares_of(run["square"], isqrt(lengths[first]))
