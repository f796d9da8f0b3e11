"""Squares as strings: their cells by rows, one base-36 digit each, with a dot for an empty cell."""

from math import isqrt

import numpy as np

_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz.", np.uint8)  # EMPTY indexes the dot
_VALUES = np.full(256, -1, np.int8)
_VALUES[_DIGITS[:-1]] = range(36)


def to_characters(squares: np.ndarray, highest: int) -> np.ndarray:
    """The ASCII code of each cell of full squares, whose symbols go up to `highest`."""
    characters = squares.view(np.uint8) + np.uint8(ord("0"))
    if highest > 9:
        characters += (squares > 9) * np.uint8(ord("a") - ord("0") - 10)
    return characters


def from_characters(characters: np.ndarray, order: int) -> np.ndarray:
    return _VALUES[characters].reshape(-1, order, order)


def to_string(square: np.ndarray) -> str:
    return _DIGITS[square].tobytes().decode()


def from_string(text: str) -> np.ndarray:
    return from_characters(np.frombuffer(text.encode(), np.uint8), isqrt(len(text)))[0]
