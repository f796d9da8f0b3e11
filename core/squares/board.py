"""Partial squares, the search order, and its prefixes.

A partial square is an int8 array with EMPTY in its open cells. A prefix is a partial square with
the first open cells of the search order filled in.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from ..errors import InputError

EMPTY = -1
MAX_SEARCH_ORDER = 12

Cell = tuple[int, int]


@cache
def search_order(order: int) -> tuple[Cell, ...]:
    """The main diagonal, then the anti-diagonal from the top, then the other cells by rows."""
    main = [(i, i) for i in range(order)]
    anti = [(i, order - 1 - i) for i in range(order)]
    return tuple(dict.fromkeys([*main, *anti, *((r, c) for r in range(order) for c in range(order))]))


def _lines(order: int) -> Iterator[tuple[str, np.ndarray]]:
    """The name and flat cells of each line: rows, columns, then the two diagonals."""
    cells = np.arange(order * order).reshape(order, order)
    yield from ((f"row {r}", row) for r, row in enumerate(cells))
    yield from ((f"column {c}", column) for c, column in enumerate(cells.T))
    yield "the main diagonal", cells.diagonal()
    yield "the anti-diagonal", cells[:, ::-1].diagonal()


def empty_square(order: int) -> np.ndarray:
    return np.full((order, order), EMPTY, np.int8)


def normalized_start(order: int) -> np.ndarray:
    """The partial square whose completions are the normalized seeds."""
    square = empty_square(order)
    np.fill_diagonal(square, range(order))
    return square


def open_cells(square: np.ndarray) -> list[Cell]:
    return [cell for cell in search_order(len(square)) if square[cell] == EMPTY]


def find_clash(square: np.ndarray, diagonals: bool = True) -> str | None:
    """Names the first two cells of one line that hold the same symbol."""
    order, symbols = len(square), square.ravel()
    for name, cells in islice(_lines(order), 2 * order + 2 * diagonals):
        seen: dict[int, int] = {}
        for cell, symbol in zip(cells.tolist(), symbols[cells].tolist(), strict=True):
            if symbol != EMPTY and seen.setdefault(symbol, cell) != cell:
                both = f"{divmod(seen[symbol], order)} and {divmod(cell, order)}"
                return f"cells {both} hold the same symbol in {name} (rows and columns count from 0)"
    return None


def are_latin(squares: np.ndarray, diagonals: bool) -> np.ndarray:
    """For each of some squares, of order 15 at most, whether every line holds every symbol."""
    order = squares.shape[1]
    bits = np.left_shift(np.uint16(1), np.ascontiguousarray(squares.transpose(1, 2, 0), np.int8).view(np.uint8))
    span = np.arange(order)
    every_line = [*bits, *bits.transpose(1, 0, 2), *[bits[span, span], bits[span, span[::-1]]] * diagonals]
    return np.all([np.bitwise_or.reduce(line) == (1 << order) - 1 for line in every_line], axis=0)


def as_squares(rows: object) -> np.ndarray:
    """One square of whole numbers, or several of one order, as an array of shape (k, n, n)."""
    try:
        squares = np.asarray(rows)
    except ValueError:
        raise InputError("the rows of the square differ in length") from None
    if squares.ndim not in (2, 3) or not squares.shape[-1] == squares.shape[-2] > 0 or squares.dtype.kind not in "iu":
        raise InputError("a square must be n rows of n whole numbers, with -1 for an empty cell")
    return squares.reshape(-1, *squares.shape[-2:])


def _check_symbols(square: np.ndarray) -> None:
    order = len(square)
    for r, c in np.argwhere((square < EMPTY) | (square >= order))[:1]:
        raise InputError(f"cell ({r}, {c}) holds {square[r, c]}, but order {order} has symbols 0 to {order - 1}")


def check_latin(square: np.ndarray, diagonals: bool) -> None:
    _check_symbols(square)
    for r, c in np.argwhere(square == EMPTY)[:1]:
        raise InputError(f"cell ({r}, {c}) is empty, but this takes full squares")
    if clash := find_clash(square, diagonals):
        raise InputError(f"the square is {'no seed' if diagonals else 'not Latin'}: {clash}")


def suspects(squares: np.ndarray, diagonals: bool) -> np.ndarray:
    """The places of the squares that may fail `check_latin`, found quickly."""
    if squares.shape[1] > 15:
        return np.arange(len(squares))
    return np.flatnonzero(~are_latin(squares.clip(None, 15), diagonals) | (squares < 0).any(axis=(1, 2)))


def as_partial_square(rows: object) -> np.ndarray:
    """Checks that a search can start from these rows, and returns them as a partial square."""
    squares = as_squares(rows)
    if len(squares) != 1:
        raise InputError(f"a search starts from one square, not {len(squares)}")
    [square] = squares
    if len(square) > MAX_SEARCH_ORDER:
        raise InputError(f"the square has order {len(square)}, but the search takes orders 1 to {MAX_SEARCH_ORDER}")
    _check_symbols(square)
    if clash := find_clash(square):
        raise InputError(f"the square contradicts itself: {clash}")
    return np.ascontiguousarray(square, np.int8)


@cache
def _peers(order: int, cell: Cell) -> np.ndarray:
    return np.concatenate([line for _, line in _lines(order) if cell[0] * order + cell[1] in line])


def branch(squares: np.ndarray, cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """Fills one open cell of each square in every way, values ascending. Also gives each child's parent."""
    count, order, _ = squares.shape
    taken = np.zeros((count, order + 1), bool)  # EMPTY indexes the spare last column
    taken[np.arange(count)[:, None], squares.reshape(count, order * order)[:, _peers(order, cell)]] = True
    parents, values = np.nonzero(~taken[:, :order])
    children = squares[parents]
    children[:, cell[0], cell[1]] = values
    return children, parents


def split(square: np.ndarray) -> np.ndarray:
    """The prefixes that are one cell longer."""
    return branch(square[None], open_cells(square)[0])[0]
