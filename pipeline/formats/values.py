"""Turns written squares into arrays, many at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from math import isqrt

import numpy as np

from magicseeds.core.squares.board import EMPTY
from magicseeds.core.squares.notation import from_characters

from ..errors import InputError
from .lines import BLANK, HOLE
from .squares import Written, read_squares

_CELLS_IN_A_BATCH = 200_000


@dataclass(frozen=True)
class Batch:
    """Consecutive squares of one order, with their numbers as written."""

    wheres: list[str]
    values: np.ndarray
    empty: np.ndarray

    def bases(self, base: int | None) -> np.ndarray:
        """Finds each square's lowest symbol, in case it is Latin: 0, unless n appears and 0 does not."""
        has_n, has_0 = (((self.values == value) & ~self.empty).any(axis=(1, 2)) for value in (self.values.shape[1], 0))
        return (has_n & ~has_0).astype(int) if base is None else np.full(len(self.values), base)

    def symbols(self, base: int | None) -> np.ndarray:
        """Gives the squares with symbols from 0, and EMPTY in their empty cells."""
        order, bases = self.values.shape[1], self.bases(base)
        symbols = self.values - bases[:, None, None]
        outside = np.argwhere(~self.empty & ((symbols < 0) | (symbols >= order)))
        if len(outside):
            k, r, c = outside[0]
            raise InputError(
                f"{self.wheres[k]}: cell ({r}, {c}) holds {self.values[k, r, c]}, "
                f"but a seed of order {order} has the symbols {bases[k]} to {order - 1 + bases[k]}"
            )
        return np.where(self.empty, EMPTY, symbols)


def _numbers(square: Written) -> tuple[list[int], list[bool]]:
    where, cells = square
    if "".join(cells).isdigit() and BLANK not in list(cells):
        return list(map(int, cells)), [False] * len(cells)
    letters_from = 0 if any(cell[-1:].isdigit() and cell != "-1" for cell in cells) else 10
    numbers = [
        0 if cell in (HOLE, BLANK) else int(cell, 36) - letters_from if cell.isalpha() else int(cell) for cell in cells
    ]
    order = isqrt(len(cells))
    for cell, number in zip(cells, numbers, strict=True):
        if cell.isalpha() and number > order:
            raise InputError(f"{where}: the letter {cell!r} is no symbol of order {order}; an empty cell is . or -1")
    holes = (HOLE, BLANK, "-1") if min(numbers) == -1 else (HOLE, BLANK)
    return numbers, [cell in holes for cell in cells]


def _batch(squares: list[Written]) -> Batch:
    wheres, order = [square.where for square in squares], isqrt(len(squares[0].cells))
    packed = [cells for _, cells in squares if isinstance(cells, str) and "0" in cells]
    if len(packed) == len(squares):
        values = from_characters(np.frombuffer("".join(packed).encode(), np.uint8), order)
        return Batch(wheres, values.clip(0).astype(np.int64), values == EMPTY)
    numbers, empty = (np.reshape(column, (-1, order, order)) for column in zip(*map(_numbers, squares), strict=True))
    return Batch(wheres, numbers, empty)


def in_batches(written: Iterable[Written]) -> Iterator[Batch]:
    for cells, squares in groupby(written, lambda square: len(square.cells)):
        while some := list(islice(squares, 1 + _CELLS_IN_A_BATCH // cells)):
            yield _batch(some)


def read_batches(source: str) -> Iterator[Batch]:
    """Streams the squares of a file, or of standard input for "-"."""
    return in_batches(read_squares(source))
