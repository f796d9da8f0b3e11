"""Squares as strings: their cells by rows, one base-36 digit each, with a dot for an empty cell."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import isqrt
from typing import Any, TypeAlias, overload

import numpy as np
import numpy.typing as npt

from ..errors import InputError
from .board import EMPTY, as_squares, first_cell, is_integer_stack

# A type checker tells one square from many by their nesting, or by the number of axes in an array's type.
_Square: TypeAlias = Sequence[Sequence[float | None]] | np.ndarray[tuple[int, int], Any]
_Squares: TypeAlias = Sequence[_Square] | np.ndarray[tuple[int, int, int], Any]

_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz.", np.uint8)  # EMPTY indexes the dot
MAX_STRING_ORDER = 36  # so it is the highest order of a dataset of Latin squares
_MAX_SYMBOL = MAX_STRING_ORDER - 1
_VALUES = np.full(256, EMPTY, np.int8)
_VALUES[_DIGITS[:-1]] = range(_MAX_SYMBOL + 1)
# The tables of `bytes.translate`. EMPTY is the byte 255, and a character that is no digit becomes 127.
_DIGIT_OF_BYTE = _DIGITS.tobytes().ljust(256, b".")
_VALUE_OF_BYTE = np.where(np.isin(np.arange(256), _DIGITS), _VALUES, 127).astype(np.int8).tobytes()


def to_characters(squares: np.ndarray, highest: int) -> np.ndarray:
    """Returns the ASCII code of each cell of full int8 squares, whose symbols go up to `highest`."""
    characters = squares.view(np.uint8) + np.uint8(ord("0"))
    if highest > 9:
        characters += (squares > 9) * np.uint8(ord("a") - ord("0") - 10)
    return characters


def from_characters(characters: np.ndarray, order: int) -> np.ndarray:
    """Returns the int8 squares, of shape (k, n, n), that these ASCII codes encode, without validation."""
    values = characters - np.uint8(ord("0"))
    if values.max(initial=0) > 9:  # there are letters or dots
        values = np.frombuffer(bytearray(characters.data).translate(_VALUES.data), np.uint8)
    return values.view(np.int8).reshape(-1, order, order)


def parse_unchecked(text: str) -> np.ndarray:
    """Returns the int8 square, as kernels take it, of a string that we wrote ourselves. There is no validation."""
    return from_characters(np.frombuffer(text.encode(), np.uint8), isqrt(len(text)))[0]


def read_digits(text: object) -> np.ndarray:
    """Parses a string as an int64 square with any entries. Raises InputError if it is malformed."""
    if not isinstance(text, str):
        raise InputError(f"`text` must be a string, not of type {type(text).__name__}")
    if stray := re.search(r"[^0-9a-z.]", text):
        raise InputError(f"the string holds {stray[0]!r}, but a cell is one of 0 to 9, a to z, or a dot if it is empty")
    if not text or isqrt(len(text)) ** 2 != len(text):
        raise InputError(f"the string has {len(text)} characters, but a square has 1, 4, 9, 16, ... cells")
    return parse_unchecked(text).astype(np.int64)


def _to_strings(squares: np.ndarray) -> list[str]:
    count, order, _ = squares.shape
    if count and (squares.min() < EMPTY or squares.max() > _MAX_SYMBOL):
        index, *cell = np.argwhere((squares < EMPTY) | (squares > _MAX_SYMBOL))[0].tolist()
        raise InputError(
            f"{f'square {index + 1}: ' * (count > 1)}cell {tuple(cell)} holds {squares[index, *cell]}, "
            f"but a string can hold only 0 to {_MAX_SYMBOL}, and -1 as empty"
        )
    cells = squares.reshape(count, order * order).astype(np.uint8).tobytes()
    text = cells.translate(_DIGIT_OF_BYTE).decode()
    return [text[start : start + order * order] for start in range(0, len(text), order * order)]


@overload
def to_string(square: _Square) -> str: ...
@overload
def to_string(square: _Squares) -> list[str]: ...
@overload
def to_string(square: npt.ArrayLike) -> Any: ...
def to_string(square: Any) -> Any:
    """Writes a square as a string: its cells by rows, one base-36 digit each, with a dot for an empty cell.

    Args:
        square: n rows of n whole numbers from 0 to 35, as lists or an array. A cell is empty if it is -1, masked,
            NaN or None. It may also be many squares of one order, in the shape (k, n, n).

    Returns:
        The string of n² characters, or for many squares a list of them.

    Raises:
        InputError: If it has another shape, or an entry is not a whole number from -1 to 35.

    Example:
        >>> to_string([[0, 1], [1, -1]])
        '011.'
        >>> to_string([[[0, 1], [1, 0]], [[1, 0], [0, 1]]])
        ['0110', '1001']
    """
    if is_integer_stack(square):
        return _to_strings(square)  # fast path: no copy in int64
    square = np.asarray(square).tolist() if getattr(square, "ndim", None) == 1 else square  # a column of arrays
    strings = _to_strings(as_squares(square))
    return strings if len(strings) != 1 or np.asarray(square, object).ndim == 3 else strings[0]


def _from_one_string(text: object) -> np.ndarray:
    square = read_digits(text)
    order = len(square)
    highest = order - 1 if 0 in square else order
    if cell := first_cell(square > highest):
        raise InputError(
            f"cell {cell} holds {square[cell]}, but order {order} has the symbols 0 to {order - 1} or 1 to {order}"
        )
    return square


def _from_many_strings(texts: list[Any]) -> np.ndarray:
    if not texts:
        return np.empty((0, 0, 0), np.int8)
    order = isqrt(len(texts[0])) if isinstance(texts[0], str) else 0
    if set(map(type, texts)) == {str} and set(map(len, texts)) == {order * order} != {0}:
        codes = bytearray("".join(texts), "ascii", "replace").translate(_VALUE_OF_BYTE)
        squares = np.frombuffer(codes, np.int8).reshape(-1, order, order)
        highest = squares.max(axis=(1, 2)) if squares.max() >= order else np.zeros(1, np.int8)
        if highest.max() <= min(order, _MAX_SYMBOL) and squares[np.flatnonzero(highest == order)].all():
            return squares
    each = []
    for number, text in enumerate(texts, 1):  # the slow path, which finds the fault
        try:
            each.append(_from_one_string(text))
            if len(each[-1]) != order:
                raise InputError(f"it has order {len(each[-1])}, but the first has order {order}")
        except InputError as error:
            raise InputError(f"string {number}: {error}") from None
    return np.array(each, np.int8)


@overload
def from_string(text: str) -> np.ndarray[tuple[int, int], np.dtype[np.int64]]: ...  # type: ignore[overload-overlap]
@overload
def from_string(text: Iterable[str]) -> np.ndarray[tuple[int, int, int], np.dtype[np.int8]]: ...
def from_string(text: str | Iterable[str]) -> np.ndarray:
    """Reads a square of symbols from its string, or many from a whole `square` column of a dataset.

    Args:
        text: The n² cells by rows, each one of 0 to 9 and a to z, or a dot if it is empty. The symbols run from 0 to
            n − 1, or from 1 to n. It may also be a list, an array or a column of such strings, all of one order.

    Returns:
        An int64 array of shape (n, n), with the symbols as they are written, and -1 for an empty cell. Many squares
        have the shape (k, n, n) and the type int8, to save memory: widen them before arithmetic.

    Raises:
        InputError: If `text` is not a string, its length is not a square, it holds any other character, or it
            holds a symbol that its order cannot have.

    Example:
        >>> from_string("011.").tolist()
        [[0, 1], [1, -1]]
        >>> from_string(["0110", "1001"]).shape
        (2, 2, 2)
    """
    if isinstance(text, str | bytes | Mapping) or not isinstance(text, Iterable) or getattr(text, "ndim", 1) != 1:
        return _from_one_string(text)
    return _from_many_strings(np.asarray(text).tolist() if hasattr(text, "__array__") else list(text))
