"""Converts between arrays of squares and Arrow columns, and validates stored columns.

A Latin square is stored as a string with one character for each cell, and a magic square as a list of numbers.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import isqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.errors import InputError
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.squares.board import are_latin
from magicseeds.core.squares.notation import from_characters, to_characters
from magicseeds.core.squares.sums import are_magic

PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
_NOT_SQUARE = "the number of cells in a square is not n²"


def square_column(squares: np.ndarray) -> pa.Array:
    """Returns a string column for Latin squares of shape (k, n, n)."""
    count, order, _ = squares.shape
    offsets = np.arange(count + 1, dtype=np.int32) * np.int32(order * order)
    characters = to_characters(np.ascontiguousarray(squares), order - 1)
    return pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(characters))


def squares_of(column: pa.ChunkedArray, order: int) -> np.ndarray:
    """Returns the Latin squares of a string column, with shape (k, n, n)."""
    fixed = column.cast(pa.binary(order * order)).combine_chunks()
    if len(fixed) == 0:
        return np.empty((0, order, order), np.int8)
    characters = np.frombuffer(fixed.buffers()[1], np.uint8, len(fixed) * order**2, fixed.offset * order**2)
    return from_characters(characters, order)


def numbers_column(squares: np.ndarray) -> pa.Array:
    """Returns a list column for magic squares of shape (k, n, n)."""
    count, order, _ = squares.shape
    return pa.ListArray.from_arrays(np.arange(count + 1, dtype=np.int32) * np.int32(order * order), squares.ravel())


def numbers_of(column: pa.ChunkedArray, order: int) -> np.ndarray:
    """Returns the magic squares of a list column, with shape (k, n, n)."""
    lists = column.cast(pa.list_(column.type.value_type, order * order)).combine_chunks()
    return np.asarray(lists.flatten().to_numpy().reshape(-1, order, order))


def pairs_of(table: pa.Table, order: int) -> np.ndarray:
    """Returns the pairs in the columns `first` and `second`, with shape (k, 2, n, n)."""
    return np.stack([squares_of(table["first"], order), squares_of(table["second"], order)], axis=1)


def one_square_per_row(table: pa.Table) -> pa.Table:
    """Interleaves the two seeds of each pair in one column `square`. A table of single squares is returned as is."""
    if "square" in table.column_names:
        return table
    both = pa.chunked_array([*table["first"].chunks, *table["second"].chunks], pa.string())
    return pa.table({"square": both.take(np.arange(len(both)).reshape(2, -1).T.ravel())})


def split_by_order(table: pa.Table) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Splits a table wherever the order changes, and yields each slice with its squares as an array."""
    are_lists = pa.types.is_list(table["square"].type)
    lengths = (pc.list_value_length if are_lists else pc.binary_length)(table["square"]).to_numpy()
    for first, end in pairwise(np.flatnonzero(np.diff(lengths, prepend=-1, append=-1)).tolist()):
        group = table.slice(first, end - first)
        yield group, (numbers_of if are_lists else squares_of)(group["square"], isqrt(lengths[first]))


def stacked(column: pa.ChunkedArray, order: int | None) -> np.ndarray:
    """Returns a column's squares with shape (k, n, n). `order` gives the shape if there are none."""
    return stacked_arrays([squares for _, squares in split_by_order(pa.table({"square": column}))], order or 0)


def stacked_arrays(arrays: list[np.ndarray], order: int = 0) -> np.ndarray:
    """Concatenates arrays of squares. Raises InputError if their orders differ."""
    if len(orders := {squares.shape[-1] for squares in arrays}) > 1:
        raise InputError(f"one array cannot hold squares of the orders {min(orders)} and {max(orders)}")
    if len(arrays) < 2:
        return arrays[0] if arrays else np.empty((0, order, order), np.int8)
    return (np.ma.concatenate if any(map(np.ma.is_masked, arrays)) else np.concatenate)(arrays)


def storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Returns a user's column in a primitive type that Parquet stores unchanged. Any other type becomes text."""
    dtype = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_timestamp(dtype) and dtype.tz is None:
        return column.cast(pa.timestamp("ms") if dtype.unit == "s" else dtype)
    if pa.types.is_integer(dtype) or dtype in (pa.bool_(), pa.float32(), pa.float64(), pa.date32()):
        return column.cast(dtype)
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        try:
            values = column.to_pylist()
        except (ValueError, OverflowError):  # such as lists of times in nanoseconds
            raise InputError(f"a column of the type {dtype} cannot be kept: convert it to text, or remove it") from None
        return pa.chunked_array([[None if value is None else str(value) for value in values]], pa.string())


def flaw_in_squares(
    column: pa.ChunkedArray, *, are_seeds: bool, order: int | None = None, kind: str | None = None
) -> str | None:
    """Describes the first square that is not Latin, or not of the order or kind given. Returns None if all are valid.

    With `are_seeds`, the diagonals are checked too.
    """
    try:
        for group, squares in split_by_order(pa.table({"square": column})):
            if order and squares.shape[1] != order:
                return f"a square is not of order {order}"
            if len(wrong := np.flatnonzero(~are_latin(squares, diagonals=are_seeds))):
                return f"{group['square'][wrong[0]]} is {'not a seed' if are_seeds else 'not Latin'}"
            if kind and len(wrong := np.flatnonzero(~KINDS[kind].holds(squares))):
                return f"{group['square'][wrong[0]]} is not {kind}"
    except pa.ArrowInvalid:
        return _NOT_SQUARE
    return None


def flaw_in_magic_squares(
    rows: pa.Table,
    order: int | None,
    flags_of: Callable[[np.ndarray], dict[str, np.ndarray]],
    from_one: Callable[[np.ndarray], np.ndarray] = np.array,
) -> str | None:
    """Describes the first square that is not magic, is not of the order given, or disagrees with a column of flags.

    `flags_of` computes those columns, and `from_one` copies squares so that their numbers should be 1 to n².
    """
    try:
        for group, stored in split_by_order(rows):
            if order and stored.shape[1] != order:
                return f"a square is not of order {order}"
            if len(wrong := np.flatnonzero(~are_magic(squares := from_one(stored)))):
                return f"{stored[wrong[0]].tolist()} is not a magic square"
            for name, holds in flags_of(squares).items():
                if not np.array_equal(holds, group[name].to_numpy()):
                    return f"the column {name} does not agree with the squares"
    except pa.ArrowInvalid:
        return _NOT_SQUARE
    return None
