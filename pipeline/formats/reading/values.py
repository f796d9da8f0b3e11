"""Converts raw squares to batches of arrays."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from math import isqrt

import numpy as np
import pyarrow as pa

from magicseeds.core.squares.board import EMPTY, as_squares_with_gaps, have_zeros_as_gaps, mark_minus_ones_empty
from magicseeds.core.squares.notation import from_characters

from ...errors import InputError
from .cells import HOLE, PAIR_SEPARATOR, parse_cell
from .items import RawSquare
from .symbols import with_numbers

_BATCH_CELLS = 200_000
_DIGITS, _NUMBERS = ".0123456789abcdefghijklmnopqrstuvwxyz", re.compile(r"[0-9]{1,14}+(?: [0-9]{1,14}+)*+")

OnBad = Callable[[InputError], object]


@dataclass(frozen=True)
class Batch:
    """Consecutive squares of one order, with their values as written, before any base is subtracted."""

    locations: list[str]  # the location of each square, for messages
    values: np.ndarray  # of shape (k, n, n)
    empty: np.ndarray  # a mask of the empty cells, of the same shape
    from_one: np.ndarray | None = None  # a mask of the squares whose symbols are known to start at 1
    is_renamed: bool = False  # its symbols were letters or words, and are now numbers from 0
    columns: pa.Table | None = None  # the other columns of a table, with a row for each square

    def with_zeros_as_holes(self) -> "Batch":
        """Returns a batch in which 0 is an empty cell in each partial square of the symbols 1 to n."""
        found = have_zeros_as_gaps(self.values, self.empty) & (not self.is_renamed)  # the letter a is never empty
        return replace(self, empty=self.empty | (found[:, None, None] & (self.values == 0)), from_one=found)

    def slice(self, start: int, end: int) -> "Batch":
        span, from_one = slice(start, end), None if self.from_one is None else self.from_one[start:end]
        return Batch(self.locations[span], self.values[span], self.empty[span], from_one, self.is_renamed)

    def bases(self, base: int | None) -> np.ndarray:
        """Returns each square's lowest symbol: `base` if given, or else 1 if n appears and 0 does not, or else 0."""
        if base is not None:
            return np.full(len(self.values), base)
        has_n, has_0 = (((self.values == value) & ~self.empty).any(axis=(1, 2)) for value in (self.values.shape[1], 0))
        return np.asarray((has_n & ~has_0) | (False if self.from_one is None else self.from_one), int)

    def symbols(self, base: int | None) -> np.ndarray:
        """Returns the squares with symbols from 0, and EMPTY in each cell that is empty or holds −1."""
        order, bases = self.values.shape[1], self.bases(base)
        symbols, empty = self.values - bases[:, None, None], self.empty | (self.values == EMPTY)
        if (outside := ~empty & ((symbols < 0) | (symbols >= order))).any():
            k, r, c = np.argwhere(outside)[0]
            raise InputError(
                f"{self.locations[k]}: cell ({r}, {c}) holds {self.values[k, r, c]}, "
                f"but a seed of order {order} has the symbols {bases[k]} to {order - 1 + bases[k]}"
            )
        return np.where(empty, EMPTY, symbols)


def _in_digits(square: RawSquare) -> list[RawSquare]:
    """Returns a square as numbers or base-36 digits, or two squares if each cell holds a pair."""
    location, cells, error, _ = square
    if error or (isinstance(cells, list) and _NUMBERS.fullmatch(" ".join(cells))):
        return [square]
    text = (cells.lower() if cells.isupper() else cells) if isinstance(cells, str) else ""
    if "0" in text and is_square_string(text):
        return [RawSquare(location, text)]
    if all(PAIR_SEPARATOR in (parse_cell(cell) or "") for cell in cells):
        halves = zip(*(cell.split(PAIR_SEPARATOR) for cell in cells), strict=True)
        return [with_numbers(RawSquare(location, list(half))) for half in halves]
    return [with_numbers(square)]


def _batch(squares: list[RawSquare]) -> Batch:
    locations, order = [square.location for square in squares], isqrt(len(squares[0].cells))
    if isinstance(squares[0].cells, str):
        packed = "".join(str(square.cells) for square in squares).encode()
        values = from_characters(np.frombuffer(packed, np.uint8), order)
        return Batch(locations, values.clip(0).astype(np.int64), values == EMPTY)
    text = " ".join(chain.from_iterable(square.cells for square in squares))
    values = np.fromstring(text.replace(HOLE, "0"), np.int64, sep=" ").reshape(-1, order, order)
    empty = np.array(text.split()) == HOLE if HOLE in text else np.zeros(values.size, bool)
    return Batch(
        locations, values, mark_minus_ones_empty(values, empty.reshape(values.shape)), None, squares[0].is_renamed
    )


def in_batches(raw: Iterable[RawSquare], on_bad: OnBad | None = None) -> Iterator[Batch]:
    """Groups consecutive squares of one order. A bad square is passed to `on_bad`, or else raises InputError."""
    ready = chain.from_iterable(map(_in_digits, raw))
    for (cells, _, _), squares in groupby(ready, lambda each: (len(each.cells), type(each.cells), each.is_renamed)):
        while cells and (chunk := list(islice(squares, 1 + _BATCH_CELLS // cells))):
            yield _batch(chunk)
        for bad in squares:
            error = InputError(f"{bad.location}: {bad.error}")
            if on_bad is None:
                raise error
            on_bad(error)


def batches_of_array(squares: np.ndarray, prefix: str) -> Iterator[Batch]:
    """Yields the squares of an array of the shape (k, n, n), without loading it all. `prefix` names its file."""
    size = 1 + _BATCH_CELLS // max(squares.shape[1] ** 2, 1)
    for first in range(0, len(squares), size):
        try:
            values, empty = as_squares_with_gaps(np.array(squares[first : first + size]))
        except InputError as error:
            raise InputError(f"{prefix}from square {first + 1}: {error}") from None
        yield Batch([f"{prefix}square {first + 1 + k}" for k in range(len(values))], values, empty)


def is_square_string(text: str) -> bool:
    """Returns whether this is a square in the notation of the Python API: a base-36 digit or a dot for each cell."""
    order = isqrt(len(text))  # the highest symbol, if they start at 1
    return order * order == len(text) > 0 and not text.strip(_DIGITS[: order + 2])


def batches_of_strings(strings: Iterable[str]) -> Iterator[Batch]:
    squares = [RawSquare(f"square {number}", text) for number, text in enumerate(strings, 1)]
    for location, text, _, _ in (square for square in squares if not is_square_string(str(square.cells))):
        raise InputError(f"{location}: {text[:40]!r} is not a square: write its n² cells row by row, one digit each")
    return in_batches(squares)
