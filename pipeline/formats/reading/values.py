"""Turns written squares into arrays, many at a time.

Reads squares from our own strings: their cells by rows, one base-36 digit each, with a dot for an empty cell.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, starmap
from math import isqrt
from typing import Any

import numpy as np

from magicseeds.core.squares.board import EMPTY, have_zeros_as_gaps, with_minus_ones
from magicseeds.core.squares.notation import from_characters

from ...errors import InputError
from .cells import BLANK, HOLE
from .items import ManyWritten, Written

_CELLS_IN_A_BATCH = 200_000

OnBad = Callable[[InputError], object]


@dataclass(frozen=True)
class Batch:
    """Consecutive squares of one order, with their numbers as written."""

    wheres: list[str]
    values: np.ndarray
    empty: np.ndarray
    from_one: np.ndarray | None = None  # the squares whose symbols are known to run from 1

    def with_zeros_as_gaps(self) -> "Batch":
        found = have_zeros_as_gaps(self.values, self.empty)
        return replace(self, empty=self.empty | (found[:, None, None] & (self.values == 0)), from_one=found)

    def part(self, start: int, end: int) -> "Batch":
        from_one = None if self.from_one is None else self.from_one[start:end]
        return Batch(self.wheres[start:end], self.values[start:end], self.empty[start:end], from_one)

    def bases(self, base: int | None) -> np.ndarray:
        """Finds each square's lowest symbol, in case it is Latin: 0, unless n appears and 0 does not."""
        if base is not None:
            return np.full(len(self.values), base)
        has_n, has_0 = (((self.values == value) & ~self.empty).any(axis=(1, 2)) for value in (self.values.shape[1], 0))
        return np.asarray((has_n & ~has_0) | (False if self.from_one is None else self.from_one), int)

    def symbols(self, base: int | None) -> np.ndarray:
        """Gives the squares with symbols from 0, and EMPTY in their empty cells. No symbol is −1, so that is one."""
        order, bases = self.values.shape[1], self.bases(base)
        symbols, empty = self.values - bases[:, None, None], self.empty | (self.values == EMPTY)
        if (outside := ~empty & ((symbols < 0) | (symbols >= order))).any():
            k, r, c = np.argwhere(outside)[0]
            raise InputError(
                f"{self.wheres[k]}: cell ({r}, {c}) holds {self.values[k, r, c]}, "
                f"but a seed of order {order} has the symbols {bases[k]} to {order - 1 + bases[k]}"
            )
        return np.where(empty, EMPTY, symbols)


def _is_plain(cells: str | list[str]) -> bool:
    return "0" in cells if isinstance(cells, str) else "".join(cells).isdigit() and BLANK not in cells


def _in_numbers(square: Written) -> Written:
    """Replaces letters by numbers. They follow the digits, or start from 0 in a square that has no digits."""
    where, cells, fault = square
    if fault or _is_plain(cells):
        return square
    letters_from = 0 if any(cell[-1:].isdigit() and cell != "-1" for cell in cells) else 10
    numbers = {cell: int(cell, 36) - letters_from for cell in cells if cell.isalpha()}
    order = isqrt(len(cells))
    if stranger := next((letter for letter, number in numbers.items() if number > order), None):
        advice = f"if it is an empty cell, give `empty='{stranger}'`"
        return Written(where, "", f"the letter {stranger!r} is no symbol of order {order}; {advice}")
    return Written(where, [str(numbers.get(cell, cell or HOLE)) for cell in cells])


def _from_packed(wheres: list[str], squares: list[str]) -> Batch:
    values = from_characters(np.frombuffer("".join(squares).encode(), np.uint8), isqrt(len(squares[0])))
    return Batch(wheres, values.clip(0).astype(np.int64), values == EMPTY)


def _batch(squares: list[Written]) -> Batch:
    wheres, order = [square.where for square in squares], isqrt(len(squares[0].cells))
    if isinstance(squares[0].cells, str):
        return _from_packed(wheres, [str(square.cells) for square in squares])
    text = " ".join(chain.from_iterable(square.cells for square in squares))
    values = np.fromstring(text.replace(HOLE, "0"), np.int64, sep=" ").reshape(-1, order, order)
    empty = np.array(text.split()) == HOLE if HOLE in text else np.zeros(values.size, bool)
    return Batch(wheres, values, with_minus_ones(values, empty.reshape(values.shape)))


def _gathered(written: Iterable[Written], on_bad: OnBad | None) -> Iterator[Batch]:
    for (_, cells), squares in groupby(map(_in_numbers, written), lambda each: (type(each.cells), len(each.cells))):
        if cells == 0:
            for where, _, fault in squares:
                error = InputError(f"{where}: {fault}")
                if on_bad is None:
                    raise error
                on_bad(error)
        else:
            while some := list(islice(squares, 1 + _CELLS_IN_A_BATCH // cells)):
                yield _batch(some)


def in_batches(written: Iterable[Written | ManyWritten], on_bad: OnBad | None = None) -> Iterator[Batch]:
    for sort, run in groupby(written, type):
        same: Any = run
        yield from starmap(_from_packed, same) if sort is ManyWritten else _gathered(same, on_bad)


_DIGITS = re.compile(r"[0-9a-z.]+")


def is_square_string(text: str) -> bool:
    order = isqrt(len(text))
    if order * order != len(text) or not _DIGITS.fullmatch(text):
        return False
    return max(text) == "." or int(max(text), 36) <= order  # symbols may run from 1


def _written(number: int, text: object) -> Written:
    if not isinstance(text, str) or not is_square_string(text):
        raise InputError(
            f"square {number}: {str(text)[:40]!r} is no square: a string has its n² cells by rows, one digit each"
        )
    return Written(f"square {number}", text)


def batches_of_strings(strings: Iterable[object]) -> Iterator[Batch]:
    return in_batches(_written(number, text) for number, text in enumerate(strings, 1))
