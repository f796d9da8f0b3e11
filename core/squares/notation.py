"""Squares as strings: their cells by rows, one base-36 digit each, with a dot for an empty cell."""

import re
from math import isqrt

import numpy as np
import numpy.typing as npt

from ..errors import InputError
from .board import EMPTY, as_squares, first_cell

_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz.", np.uint8)  # EMPTY indexes the dot
_MAX_SYMBOL = 35
_VALUES = np.full(256, EMPTY, np.int8)
_VALUES[_DIGITS[:-1]] = range(_MAX_SYMBOL + 1)


def to_characters(squares: np.ndarray, highest: int) -> np.ndarray:
    """Returns the ASCII code of each cell of full int8 squares, whose symbols go up to `highest`."""
    characters = squares.view(np.uint8) + np.uint8(ord("0"))
    if highest > 9:
        characters += (squares > 9) * np.uint8(ord("a") - ord("0") - 10)
    return characters


def from_characters(characters: np.ndarray, order: int) -> np.ndarray:
    """Returns the int8 squares, of shape (k, n, n), that these ASCII codes encode, without validation."""
    return _VALUES[characters].reshape(-1, order, order)


def search_square(text: str) -> np.ndarray:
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
    return search_square(text).astype(np.int64)


def to_string(square: npt.ArrayLike) -> str:
    """Writes a square as a string: its cells by rows, one base-36 digit each, with a dot for an empty cell.

    Args:
        square: n rows of n whole numbers from 0 to 35, as lists or an array. A cell is empty if it is -1, masked,
            NaN or None.

    Returns:
        The string of n² characters.

    Raises:
        InputError: If it is not one square, or an entry is not a whole number from -1 to 35.

    Example:
        >>> to_string([[0, 1], [1, -1]])
        '011.'
    """
    squares = as_squares(square)
    if len(squares) != 1:
        raise InputError(f"a string holds one square, not {len(squares)}")
    [values] = squares
    if cell := first_cell((values < EMPTY) | (values > _MAX_SYMBOL)):
        raise InputError(
            f"cell {cell} holds {values[cell]}, but a string can hold only 0 to {_MAX_SYMBOL}, and -1 as empty"
        )
    return _DIGITS[values].tobytes().decode()


def from_string(text: str) -> np.ndarray:
    """Reads a square of symbols from its string, such as a value of a dataset's `square` column.

    Args:
        text: The n² cells by rows, each one of 0 to 9 and a to z, or a dot if it is empty. The symbols run from 0 to
            n − 1, or from 1 to n.

    Returns:
        An int64 array of shape (n, n), with the symbols as they are written, and -1 for an empty cell.

    Raises:
        InputError: If `text` is not a string, its length is not a square, it holds any other character, or it
            holds a symbol that its order cannot have.

    Example:
        >>> from_string("011.").tolist()
        [[0, 1], [1, -1]]
    """
    square = read_digits(text)
    order = len(square)
    highest = order - 1 if 0 in square else order
    if cell := first_cell(square > highest):
        raise InputError(
            f"cell {cell} holds {square[cell]}, but order {order} has the symbols 0 to {order - 1} or 1 to {order}"
        )
    return square
