"""The fast paths for large files: they convert lines or a table's column with only plain squares of one order."""

import re
from contextlib import suppress
from math import isqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.squares.board import EMPTY, are_latin
from magicseeds.core.squares.notation import MAX_STRING_ORDER, from_characters
from magicseeds.core.squares.sums import are_magic

from ..columns import numbers_of, squares_of
from .diagnostics import ReadLog
from .values import Batch

_ORDERS = range(4, MAX_STRING_ORDER + 1)
_MIN_MAGIC_SQUARES = 32  # fewer are left to the general reader, which names their layout
_PACKED, _NUMBERS = re.compile(r"[0-9a-z.]*+|[0-9A-Z.]*+"), re.compile(r"[0-9 ,]*+")
_TITLE = re.compile(r"[A-Za-z]{2}[\w#()]{,12}:")  # such as mate#1:


def _packed(lines: list[str], order: int) -> np.ndarray | None:
    values = from_characters(np.frombuffer("".join(lines).lower().encode(), np.uint8), order)
    has_digits = ((values >= 0) & (values < 10)).any(axis=(1, 2)).all()  # among letters alone, a is 0
    return values if has_digits and values.max() <= order else None


def _single_digits(lines: list[str]) -> np.ndarray | None:
    """Returns a row for each line if all have equally many digits, with one space between each two."""
    text, width = "\n".join([*lines, ""]).encode(), len(lines[0]) + 1
    if width % 2 or len(text) != width * len(lines):
        return None
    pairs = np.frombuffer(text, "<u2").reshape(len(lines), -1)  # a digit, and above it the separator
    zeros = np.frombuffer(b"0 " * (width // 2 - 1) + b"0\n", "<u2")
    return digits.view(np.int16) if (digits := pairs - zeros).max() <= 9 else None


def _numbers_in(lines: list[str]) -> np.ndarray:
    """Returns a row for each line, or raises ValueError. A number past 2¹⁵ is clipped, and so fits no square."""
    if (digits := _single_digits(lines)) is not None:
        return digits
    rows = np.loadtxt(lines, delimiter="," if "," in lines[0] else None, ndmin=2).clip(0, 2**15 - 1).astype(np.int16)
    return rows.reshape(len(lines), rows.shape[1])


def _magic_rows(rows: np.ndarray) -> np.ndarray | None:
    """Returns the squares if each row is a flat magic square, or raises ValueError if it has no such length."""
    values = rows.reshape(len(rows), order := isqrt(rows.shape[1]), order)
    return values if order > 2 and len(rows) >= _MIN_MAGIC_SQUARES and are_magic(values).all() else None


def _may_be_latin_rows(rows: np.ndarray) -> bool:
    """Flat magic squares could be the rows of Latin squares, unless a column has a number thrice in one's height."""
    columns = np.sort(rows[: rows.shape[1]], axis=0)
    return not (columns[2:] == columns[:-2]).any()


def _from_numbers(lines: list[str], indices: np.ndarray) -> np.ndarray | None:
    with suppress(ValueError):  # the rows differ in length, or do not divide into squares
        rows, starts = _numbers_in(lines), indices[np.diff(indices, prepend=-2) > 1]
        if len(starts) == 1 and len(rows) != rows.shape[1]:
            return None if _may_be_latin_rows(rows) else _magic_rows(rows)
        values = rows.reshape(-1, order := rows.shape[1], order)
        if order > 2 and np.array_equal(starts, indices[::order]):
            symbols = (values - values.min(axis=(1, 2), keepdims=True).clip(0, 1)).clip(0, 99).astype(np.int8)
            is_latin = order in _ORDERS and are_latin(symbols, diagonals=False).all()
            return values if is_latin else _magic_rows(values.reshape(len(values), -1))
    return None


def packed_fields(column: pa.ChunkedArray) -> np.ndarray | None:
    """Returns the squares of a table's column if all are our own strings: full, of one order, and with a 0."""
    if not pa.types.is_string(column.type) or column.null_count or not len(column):
        return None
    order = isqrt(len(column[0].as_py()))
    if order not in _ORDERS or not pc.all(pc.equal(pc.binary_length(column), order * order)).as_py():
        return None
    values = squares_of(column, order)
    return values if values.max() < order and not values.min(axis=(1, 2)).any() else None


def magic_fields(column: pa.ChunkedArray) -> np.ndarray | None:
    """Returns the squares of a table's column if all are magic, as lists of integers or as plain numbers in text."""
    with suppress(ValueError):  # as above; Arrow's errors are ValueErrors too
        if len(column) < _MIN_MAGIC_SQUARES or column.null_count:
            return None
        if pa.types.is_list(column.type) and pa.types.is_integer(column.type.value_type):
            squares = numbers_of(column.cast(pa.list_(pa.int16())), order := isqrt(len(column[0])) or 1)
            return _magic_rows(squares.reshape(len(column), order * order))
        if pa.types.is_string(column.type) and " " in column[0].as_py():
            fields = column.to_pylist()
            return _magic_rows(_numbers_in(fields)) if _NUMBERS.fullmatch("".join(fields)) else None
    return None


def plain_squares(name: str, lineno: int, lines: list[str], log: ReadLog) -> Batch | None:
    """Returns the squares if all are packed, or Latin paragraphs from 0 or 1, or magic paragraphs or lines."""
    text, titles = "".join(lines), []
    if ":" in text:
        titles = [number for number, line in enumerate(lines, lineno) if line[-1:] == ":" and _TITLE.fullmatch(line)]
        lines = lines.copy()
        for number in titles:
            lines[number - lineno] = ""
        text = "".join(lines)
    indices, filled = lineno + np.flatnonzero(np.array(lines, object).astype(bool)), list(filter(None, lines))
    order = isqrt(len(filled[0])) if filled else 0
    if order in _ORDERS and _PACKED.fullmatch(text) and set(map(len, filled)) == {order * order}:
        values = _packed(filled, order)
    else:
        values = _from_numbers(filled, indices) if text.strip() and _NUMBERS.fullmatch(text) else None
    if values is None:
        return None
    log.list_ignored(*titles)
    locations = [f"{name}, line {number}" for number in indices[:: len(filled) // len(values)].tolist()]
    return Batch(locations, values.clip(0).astype(np.int64), values == EMPTY)
