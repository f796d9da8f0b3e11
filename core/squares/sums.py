"""Judges a square by its sums, exactly for integers of any size, in about n² log n steps.

A square is semi-magic if its rows and columns have one sum, and magic if both diagonals have it too. A magic square is
pandiagonal if every broken diagonal has that sum, and associative if all pairs of opposite cells add up alike.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ..errors import InputError
from ..integers import read_integers, whole_number, wide_enough
from .board import EMPTY, Cell, first_cell
from .notation import read_digits

LINE_KINDS = ("rows", "columns", "main_diagonal", "anti_diagonal")


class Line(NamedTuple):
    """A row, a column or a diagonal, with its sum."""

    kind: str  # one of LINE_KINDS
    number: int
    total: int

    def name(self) -> str:
        """Returns the line's name in words, such as "row 2"."""
        names = (f"row {self.number}", f"column {self.number}", "the main diagonal", "the anti-diagonal")
        return names[LINE_KINDS.index(self.kind)]


class BrokenDiagonal(NamedTuple):
    """A diagonal that starts in the top row and wraps round the side, with its sum."""

    column: int
    direction: str  # "right" or "left", as it goes down
    total: int


@dataclass(frozen=True)
class Sums:
    """What `check_sums` found out about a square.

    Attributes:
        target: What every line should add up to.
        failing: The rows, columns and diagonals that miss the target, each with its `kind`, `number` and `total`.
        normal: Whether the square holds each of 1 to n² once.
        semi_magic: Whether every row and column meets the target.
        magic: Whether both diagonals meet it too.
        pandiagonal: Whether it is magic, and every broken diagonal meets the target.
        associative: Whether it is magic, and all pairs of opposite cells add up alike.

    Example:
        >>> check_sums([[1, 2], [2, 1]]).failing[0]
        Line(kind='main_diagonal', number=0, total=2)
    """

    target: int
    failing: list[Line]
    normal: bool
    semi_magic: bool
    magic: bool
    pandiagonal: bool
    associative: bool


def magic_constant(order: int) -> int:
    """Returns the sum of each line of a magic square that holds 1 to n²."""
    return order * (order * order + 1) // 2


def line_sums(square: np.ndarray) -> list[Line]:
    """Returns every row, then every column, then the two diagonals, each with its sum."""
    square = wide_enough(square, terms=len(square))
    totals = (square.sum(axis=1), square.sum(axis=0), [square.trace()], [square[:, ::-1].trace()])
    return [
        Line(kind, number, int(total))
        for kind, sums in zip(LINE_KINDS, totals, strict=True)
        for number, total in enumerate(sums)
    ]


def first_failing_diagonal(square: np.ndarray, target: int) -> BrokenDiagonal | None:
    """Returns the first broken diagonal that misses the target, or None if all meet it."""
    order, square = len(square), wide_enough(square, terms=len(square))
    for side, direction in ((square, "right"), (square[:, ::-1], "left")):
        for k in range(order):
            if (total := int(side.trace(k)) + int(side.trace(k - order))) != target:
                return BrokenDiagonal(k if direction == "right" else order - 1 - k, direction, total)
    return None


def opposite_sums(square: np.ndarray) -> np.ndarray:
    """Returns the sum of each cell and the cell opposite to it through the centre."""
    square = wide_enough(square, terms=2)
    return square + square[::-1, ::-1]


def first_failing_pair(square: np.ndarray) -> Cell | None:
    """Returns the first cell that does not add up with its opposite as the corners do, or None if all do."""
    sums = opposite_sums(square)
    return first_cell(sums != sums[0, 0])


def _full_square(square: object) -> np.ndarray:
    """Returns the exact entries of one square that has no empty cell, or raises InputError."""
    if isinstance(square, str):
        values = read_digits(square)
        empty = values == EMPTY
    else:
        values, empty = read_integers(square, "the square")
    if values.ndim != 2 or not values.shape[0] == values.shape[1] > 0:
        raise InputError(f"`square` must be n rows of n whole numbers, but it has the shape {values.shape}")
    if cell := first_cell(empty):
        raise InputError(f"cell {cell} is empty, but only a full square has sums")
    return values


def _commonest_total(lines: list[Line]) -> int:
    """Returns the sum that most of these lines have. Of several such sums it returns the least."""
    times = Counter(line.total for line in lines)
    return min(times, key=lambda total: (-times[total], total))


def check_sums(square: npt.ArrayLike | str, target: int | None = None) -> Sums:
    """Adds up the lines of a square, and says which kinds of magic it has.

    Args:
        square: n rows of n whole numbers of any size, as lists or an array, or a string as `to_string` writes it.
            Entries may repeat, and -1 is a number like any other.
        target: What each line should add up to. The default is the magic constant for a square of 1 to n², and
            for any other square the commonest sum of its rows and columns.

    Returns:
        A `Sums`, with the target, the lines that miss it, and a flag for each kind of magic.

    Raises:
        InputError: If it is not one square, a cell is empty, or an entry or the target is not a whole number.

    Example:
        >>> sums = check_sums([[8, 1, 6], [3, 5, 7], [4, 9, 2]])
        >>> sums.target, sums.magic, sums.pandiagonal
        (15, True, False)
    """
    values = _full_square(square)
    lines = line_sums(values)
    normal = np.array_equal(np.sort(values, axis=None), np.arange(1, values.size + 1))
    if target is None:
        target = magic_constant(len(values)) if normal else _commonest_total(lines[:-2])
    target = whole_number("target", target)
    failing = [line for line in lines if line.total != target]
    return Sums(
        target,
        failing,
        normal,
        semi_magic=not any(line.kind in ("rows", "columns") for line in failing),
        magic=not failing,
        pandiagonal=not failing and first_failing_diagonal(values, target) is None,
        associative=not failing and first_failing_pair(values) is None,
    )
