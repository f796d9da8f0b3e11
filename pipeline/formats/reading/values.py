"""Converts raw squares to batches of arrays.

It also reads square strings, the notation of the Python API: the cells row by row, one base-36 digit each, with a dot
for an empty cell.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, starmap
from math import isqrt
from typing import Any

import numpy as np
import pyarrow as pa

from magicseeds.core.squares.board import EMPTY, as_squares_with_gaps, have_zeros_as_gaps, with_minus_ones
from magicseeds.core.squares.notation import from_characters

from ...errors import InputError
from .cells import BLANK, HOLE
from .items import RawSquare, RawSquares, bad_square

_BATCH_CELLS = 200_000
_DIGITS = re.compile(r"[0-9a-z.]+")

OnBad = Callable[[InputError], object]


@dataclass(frozen=True)
class Batch:
    """Consecutive squares of one order, with their values as written, before any base is subtracted."""

    locations: list[str]  # the location of each square, for messages
    values: np.ndarray  # of shape (k, n, n)
    empty: np.ndarray  # a mask of the empty cells, of the same shape
    from_one: np.ndarray | None = None  # a mask of the squares whose symbols are known to start at 1
    is_renamed: bool = False  # its first square was written in letters or words
    columns: pa.Table | None = None  # the other columns of a table, with a row for each square

    def with_zeros_as_gaps(self) -> "Batch":
        """Returns a batch in which 0 is an empty cell in each partial square of the symbols 1 to n."""
        found = have_zeros_as_gaps(self.values, self.empty)
        return replace(self, empty=self.empty | (found[:, None, None] & (self.values == 0)), from_one=found)

    def part(self, start: int, end: int) -> "Batch":
        from_one = None if self.from_one is None else self.from_one[start:end]
        return Batch(
            self.locations[start:end],
            self.values[start:end],
            self.empty[start:end],
            from_one,
            self.is_renamed and not start,
        )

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


def _needs_no_conversion(cells: str | list[str]) -> bool:
    return "0" in cells if isinstance(cells, str) else "".join(cells).isdigit() and BLANK not in cells


def _letters_to_numbers(square: RawSquare) -> RawSquare:
    """Replaces letters with numbers. The letter a is 10, or 0 if the square has no digits."""
    where, cells, fault, _ = square
    if fault or _needs_no_conversion(cells):
        return square
    letters_from = 0 if any(cell[-1:].isdigit() and cell != "-1" for cell in cells) else 10
    numbers = {cell: int(cell, 36) - letters_from for cell in cells if cell.isalpha()}
    order = isqrt(len(cells))
    if bad_letter := next((letter for letter, number in numbers.items() if number > order), None):
        advice = f"if it is an empty cell, give `empty='{bad_letter}'`"
        return bad_square(where, f"the letter {bad_letter!r} is not a symbol of order {order}; {advice}")
    is_renamed = bool(letters_from and numbers)
    return RawSquare(where, [str(numbers.get(cell, cell or HOLE)) for cell in cells], None, is_renamed)


def _from_packed(locations: list[str], squares: list[str]) -> Batch:
    values = from_characters(np.frombuffer("".join(squares).encode(), np.uint8), isqrt(len(squares[0])))
    return Batch(locations, values.clip(0).astype(np.int64), values == EMPTY)


def _batch(squares: list[RawSquare]) -> Batch:
    locations, order = [square.where for square in squares], isqrt(len(squares[0].cells))
    if isinstance(squares[0].cells, str):
        return _from_packed(locations, [str(square.cells) for square in squares])
    text = " ".join(chain.from_iterable(square.cells for square in squares))
    values = np.fromstring(text.replace(HOLE, "0"), np.int64, sep=" ").reshape(-1, order, order)
    empty = np.array(text.split()) == HOLE if HOLE in text else np.zeros(values.size, bool)
    return Batch(locations, values, with_minus_ones(values, empty.reshape(values.shape)), None, squares[0].is_renamed)


def _batches(raw: Iterable[RawSquare], on_bad: OnBad | None) -> Iterator[Batch]:
    for (_, cells), squares in groupby(map(_letters_to_numbers, raw), lambda each: (type(each.cells), len(each.cells))):
        if cells == 0:
            for where, _, fault, _ in squares:
                error = InputError(f"{where}: {fault}")
                if on_bad is None:
                    raise error
                on_bad(error)
        else:
            while chunk := list(islice(squares, 1 + _BATCH_CELLS // cells)):
                yield _batch(chunk)


def in_batches(raw: Iterable[RawSquare | RawSquares], on_bad: OnBad | None = None) -> Iterator[Batch]:
    """Groups consecutive squares of one order. A bad square is passed to `on_bad`, or else raises InputError."""
    for item_type, group in groupby(raw, type):
        same: Any = group
        yield from starmap(_from_packed, same) if item_type is RawSquares else _batches(same, on_bad)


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
    order = isqrt(len(text))
    if order * order != len(text) or not _DIGITS.fullmatch(text):
        return False
    return max(text) == "." or int(max(text), 36) <= order  # symbols may start at 1


def _from_string(number: int, text: object) -> RawSquare:
    if not isinstance(text, str) or not is_square_string(text):
        raise InputError(
            f"square {number}: {str(text)[:40]!r} is not a square: write its n² cells row by row, one digit each"
        )
    return RawSquare(f"square {number}", text)


def batches_of_strings(strings: Iterable[object]) -> Iterator[Batch]:
    """Yields square strings in batches. Raises InputError for an item that is not one."""
    return in_batches(_from_string(number, text) for number, text in enumerate(strings, 1))
