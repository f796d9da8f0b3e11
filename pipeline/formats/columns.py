"""Squares as an Arrow column, and back. A Latin square is a string, and a magic square a list of numbers.

The check of stored Latin squares that needs no computing again.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import isqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.kinds.table import KINDS
from magicseeds.core.squares.board import are_latin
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


def numbers_column(squares: np.ndarray) -> pa.Array:
    count, order, _ = squares.shape
    return pa.ListArray.from_arrays(np.arange(count + 1, dtype=np.int32) * np.int32(order * order), squares.ravel())


def numbers_of(column: pa.ChunkedArray, order: int) -> np.ndarray:
    lists = column.cast(pa.list_(column.type.value_type, order * order)).combine_chunks()
    return np.asarray(lists.flatten().to_numpy().reshape(-1, order, order))


def pairs_of(rows: pa.Table, order: int) -> np.ndarray:
    return np.stack([squares_of(rows["first"], order), squares_of(rows["second"], order)], axis=1)


def one_square_a_row(rows: pa.Table) -> pa.Table:
    """Puts the two seeds of each pair one after the other. A table of single squares stays as it is."""
    if "square" in rows.column_names:
        return rows
    both = pa.chunked_array([*rows["first"].chunks, *rows["second"].chunks], pa.string())
    return pa.table({"square": both.take(np.arange(len(both)).reshape(2, -1).T.ravel())})


def runs_of_one_order(rows: pa.Table) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Cuts a table wherever the order changes, and gives each run of rows with its squares."""
    are_lists = pa.types.is_list(rows["square"].type)
    lengths = (pc.list_value_length if are_lists else pc.binary_length)(rows["square"]).to_numpy()
    for first, end in pairwise(np.flatnonzero(np.diff(lengths, prepend=-1, append=-1)).tolist()):
        run = rows.slice(first, end - first)
        yield run, (numbers_of if are_lists else squares_of)(run["square"], isqrt(lengths[first]))


def flaw_in_squares(
    column: pa.ChunkedArray, *, are_seeds: bool, order: int | None = None, kind: str | None = None
) -> str | None:
    """Says what is wrong with the first square that is not what its job stores."""
    try:
        for run, squares in runs_of_one_order(pa.table({"square": column})):
            if order and squares.shape[1] != order:
                return f"a square is not of order {order}"
            if len(wrong := np.flatnonzero(~are_latin(squares, diagonals=are_seeds))):
                return f"{run['square'][wrong[0]]} is {'no seed' if are_seeds else 'not Latin'}"
            if kind and len(wrong := np.flatnonzero(~KINDS[kind].holds(squares))):
                return f"{run['square'][wrong[0]]} is not {kind}"
    except pa.ArrowInvalid:
        return "the cells of a square make no square"
    return None
