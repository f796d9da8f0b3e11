"""Reads the numbers that a user gives as integers, with no rounding and no overflow."""

import reprlib
from numbers import Number
from typing import Any

import numpy as np

from .errors import InputError

INT64 = np.iinfo(np.int64)
_MAX_NESTING = 3  # a list of squares, each a list of rows, each a list of cells


def _exact_integer(value: Any) -> int | None:
    """Returns the integer that equals a value, or None if there is none. Booleans do not count as numbers."""
    if not isinstance(value, Number) or isinstance(value, bool | complex | np.complexfloating | np.timedelta64):
        return None
    try:
        integer = int(value)  # type: ignore[call-overload]
    except (OverflowError, TypeError, ValueError):
        return None
    return integer if integer == value else None


def whole_number(name: str, value: object) -> int:
    """Returns a whole number of any type as a Python int. For anything else it raises InputError with this name."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.tolist()
    if (integer := _exact_integer(value)) is None:
        raise InputError(f"`{name}` must be a whole number, not {_short_repr(value)}")
    return integer


def _short_repr(value: object) -> str:
    """Returns a value as a message shows it: short, and on one line."""
    return " ".join(reprlib.repr(value.item() if isinstance(value, np.generic) else value).split())


def _masks_as_none(values: object, levels: int) -> object:
    """Returns nested lists with None for each masked entry, since NumPy drops the masks of the arrays in a list."""
    if isinstance(values, np.ma.MaskedArray):
        return values.tolist() if np.ma.is_masked(values) else values.data
    if levels and isinstance(values, list | tuple) and not set(map(type, values)) <= {int, float}:
        return [_masks_as_none(item, levels - 1) for item in values]
    return values


def _as_array(values: object, what: str) -> np.ndarray:
    """Returns the values as an array that holds each of them exactly."""
    if isinstance(values, np.ndarray):
        return np.asarray(values)
    plain = _masks_as_none(values, _MAX_NESTING)
    try:
        array = np.asarray(plain)
    except ValueError:
        raise InputError(f"the rows of {what} differ in length") from None
    # NumPy turns a list's integers into floats if it holds a float, or one number from 2^63 on. That rounds large ones.
    if array.dtype.kind == "f" and (np.abs(array) >= np.float64(2**53)).any():
        return np.array(plain, object)
    return array


def _read_one_by_one(array: np.ndarray, masked: np.ndarray, what: str) -> tuple[np.ndarray, np.ndarray]:
    """The slow path of `read_integers`, for Python objects and for numbers that do not fit int64."""
    integers: list[int] = []
    missing: list[bool] = []
    for value, is_masked in zip(array.flat, masked.flat, strict=True):
        is_missing = is_masked or value is None or (isinstance(value, float | np.floating) and value != value)
        if (integer := 0 if is_missing else _exact_integer(value)) is None:
            raise InputError(f"{what} must hold whole numbers, not {_short_repr(value)}")
        integers.append(integer)
        missing.append(is_missing)
    fits = all(INT64.min <= integer <= INT64.max for integer in integers)
    exact = np.array(integers, np.int64 if fits else object)
    return exact.reshape(array.shape), np.array(missing, bool).reshape(array.shape)


def read_integers(values: object, what: str) -> tuple[np.ndarray, np.ndarray]:
    """Returns a new array of the exact integers in an array or nested lists, and a mask of those that are missing.

    The array is int64 if every number fits, and else holds Python ints. An entry is missing if it is masked, NaN or
    None, and the array has 0 there. Any other entry that is not an integer raises InputError, which names `what`.
    """
    array = _as_array(values, what)
    if array.dtype.kind not in "iufO":
        raise InputError(f"{what} must hold whole numbers, not values of type {array.dtype.type.__name__}")
    masked = np.array(np.ma.getmaskarray(values)) if np.ma.isMaskedArray(values) else np.zeros(array.shape, bool)
    if array.dtype.kind != "O":
        missing = (masked | np.isnan(array)) if array.dtype.kind == "f" else masked
        known = np.where(missing, 0, array) if missing.any() else array
        if _fits_int64(known):
            return known.astype(np.int64), missing
    return _read_one_by_one(array, masked, what)


def _fits_int64(numbers: np.ndarray) -> bool:
    """Returns whether int64 holds every one of these integers or floats exactly."""
    if numbers.dtype.kind == "f":
        return bool(((np.abs(numbers) < np.float64(2**63)) & (numbers == np.floor(numbers))).all())
    return np.can_cast(numbers.dtype, np.int64) or int(numbers.max(initial=0)) <= INT64.max


def widened(integers: np.ndarray, addends: int) -> np.ndarray:
    """Casts integers to a type in which no sum or difference of `addends` entries overflows: int64, or Python ints."""
    largest = max(int(integers.max()), -int(integers.min()))
    return integers.astype(np.int64 if largest * addends <= INT64.max else object, copy=False)
