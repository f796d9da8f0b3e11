"""Classifies a square by its sums, exactly for integers of any size, in about n² log n steps.

A square is semi-magic if its rows and columns have one sum, and magic if both diagonals have it too. A magic square is
pandiagonal if every broken diagonal has that sum, and associative if all pairs of opposite cells add up alike.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ..errors import InputError
from ..integers import read_integers, whole_number, widened
from .board import EMPTY, first_cell
from .notation import read_digits

DIRECTIONS = ("rows", "columns", "main_diagonal", "anti_diagonal")


class Line(NamedTuple):
    """A row, a column or a diagonal, with its sum.

    Attributes:
        kind: Its direction: "rows", "columns", "main_diagonal" or "anti_diagonal".
        number: The index of the row or column, from 0. It is 0 for a diagonal.
        total: The sum of its entries.
    """

    kind: str
    number: int
    total: int

    def name(self) -> str:
        """Returns the line's name in words, such as "row 2"."""
        names = (f"row {self.number}", f"column {self.number}", "the main diagonal", "the anti-diagonal")
        return names[DIRECTIONS.index(self.kind)]


@dataclass(frozen=True)
class Sums:
    """The result of `check_sums`: which magic properties a square has, and which lines fail.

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


def are_magic(squares: np.ndarray) -> np.ndarray:
    """Returns a mask of the squares that hold 1 to n², with the magic constant as the sum of every line."""
    count, order, _ = squares.shape
    cells = np.ascontiguousarray(squares.transpose(1, 2, 0), np.int32)
    sums = np.vstack([cells.sum(axis=0), cells.sum(axis=1), cells.trace(), cells[::-1].trace()])
    is_normal = np.sort(squares.reshape(count, order * order), axis=1) == np.arange(1, order * order + 1)
    return np.asarray(is_normal.all(axis=1) & (sums == magic_constant(order)).all(axis=0))


def line_sums(square: np.ndarray) -> list[Line]:
    """Returns every row, then every column, then the two diagonals, each with its sum."""
    square = widened(square, addends=len(square))
    totals = (square.sum(axis=1), square.sum(axis=0), [square.trace()], [square[:, ::-1].trace()])
    return [
        Line(direction, number, int(total))
        for direction, sums in zip(DIRECTIONS, totals, strict=True)
        for number, total in enumerate(sums)
    ]


def broken_diagonal_sums(squares: np.ndarray) -> np.ndarray:
    """Adds up the broken diagonals of squares of shape (k, n, n), which must have been `widened`.

    Those that go down to the right come first, from the top left cell on. The others follow, from the top right.
    """
    rows = np.arange(squares.shape[1])
    columns = (rows[:, None] + rows) % len(rows)
    return np.hstack([side[:, rows, columns].sum(axis=2) for side in (squares, squares[:, :, ::-1])])


def opposite_sums(squares: np.ndarray) -> np.ndarray:
    """Adds each cell to the one opposite it through the centre. The squares must have been `widened`."""
    return np.asarray(squares + squares[:, ::-1, ::-1])


def block_sums(squares: np.ndarray) -> np.ndarray:
    """Adds up the 2×2 block that starts at each cell, around the edges too. The squares must have been `widened`."""
    pairs = squares + np.roll(squares, -1, axis=1)
    return np.asarray(pairs + np.roll(pairs, -1, axis=2))


def halfway_sums(squares: np.ndarray) -> np.ndarray:
    """Adds each cell to the one n/2 further along its broken diagonals. The squares must have been `widened`."""
    return np.asarray(squares + np.roll(squares, squares.shape[1] // 2, axis=(1, 2)))


def modes(totals: np.ndarray) -> np.ndarray:
    """Returns the mode of each row of a two-dimensional array. Of several modes it returns the least."""
    ascending, indices = np.sort(totals, axis=1), np.arange(totals.shape[1])
    starts_a_run = np.insert(ascending[:, 1:] != ascending[:, :-1], 0, True, axis=1)
    equals_before = indices - np.maximum.accumulate(np.where(starts_a_run, indices, 0), axis=1)
    return np.asarray(ascending[np.arange(len(totals)), equals_before.argmax(axis=1)])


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


def check_sums(square: npt.ArrayLike | str, target: int | None = None) -> Sums:
    """Adds up the lines of a square, and says whether it is magic, pandiagonal and so on.

    Args:
        square: n rows of n whole numbers of any size, as lists or an array, or a string as `to_string` writes it.
            Entries may repeat, and -1 is a number like any other.
        target: What each line should add up to. The default is the magic constant for a square of 1 to n², and
            for any other square the most frequent sum of its rows and columns.

    Returns:
        A `Sums`, with the target, the lines that miss it, and a flag for each magic property.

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
        totals = np.array([[line.total for line in lines[:-2]]], object)
        target = magic_constant(len(values)) if normal else modes(totals)[0]
    target = whole_number("target", target)
    failing = [line for line in lines if line.total != target]
    squares = widened(values[None], addends=max(len(values), 2))
    opposite = opposite_sums(squares)
    return Sums(
        target,
        failing,
        normal,
        semi_magic=not any(line.kind in ("rows", "columns") for line in failing),
        magic=not failing,
        pandiagonal=not failing and set(broken_diagonal_sums(squares)[0].tolist()) == {target},
        associative=not failing and bool((opposite == opposite.flat[0]).all()),
    )
