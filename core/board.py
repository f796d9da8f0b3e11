"""Partial squares, the search order, and its prefixes.

A partial square is an int8 array with EMPTY in its open cells. A prefix is a partial square with
the first open cells of the search order filled in.
"""

from functools import cache

import numpy as np

from .errors import InputError

EMPTY = -1
MAX_SEARCH_ORDER = 12

Cell = tuple[int, int]


@cache
def search_order(order: int) -> tuple[Cell, ...]:
    """The main diagonal, then the anti-diagonal from the top, then the other cells by rows."""
    main = [(i, i) for i in range(order)]
    anti = [(i, order - 1 - i) for i in range(order)]
    return tuple(dict.fromkeys([*main, *anti, *((r, c) for r in range(order) for c in range(order))]))


@cache
def lines(order: int) -> dict[str, tuple[Cell, ...]]:
    """The cells of each line by its name: rows, columns, then the two diagonals."""
    span = range(order)
    return {
        **{f"row {r}": tuple((r, c) for c in span) for r in span},
        **{f"column {c}": tuple((r, c) for r in span) for c in span},
        "the main diagonal": tuple((i, i) for i in span),
        "the anti-diagonal": tuple((i, order - 1 - i) for i in span),
    }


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
    for name, cells in list(lines(len(square)).items())[: None if diagonals else -2]:
        seen: dict[int, Cell] = {}
        for cell in cells:
            if square[cell] != EMPTY and (first := seen.setdefault(int(square[cell]), cell)) != cell:
                return f"cells {first} and {cell} hold the same symbol in {name} (rows and columns count from 0)"
    return None


def are_seeds(squares: np.ndarray) -> np.ndarray:
    """For each of some squares, of order 15 at most, whether every line holds every symbol."""
    order = squares.shape[1]
    bits = np.left_shift(np.uint16(1), np.ascontiguousarray(squares.transpose(1, 2, 0)).view(np.uint8))
    span = np.arange(order)
    every_line = [*bits, *bits.transpose(1, 0, 2), bits[span, span], bits[span, span[::-1]]]
    return np.all([np.bitwise_or.reduce(line) == (1 << order) - 1 for line in every_line], axis=0)


def as_partial_square(rows: object) -> np.ndarray:
    """Checks that a search can start from these rows, and returns them as a partial square."""
    try:
        square = np.asarray(rows)
    except ValueError:
        raise InputError("the rows of the square differ in length") from None
    if square.ndim != 2 or square.shape[0] != square.shape[1] or square.dtype.kind not in "iu":
        raise InputError("a square must be n rows of n whole numbers, with -1 for an empty cell")
    order = len(square)
    if not 1 <= order <= MAX_SEARCH_ORDER:
        raise InputError(f"the square has order {order}, but the search takes orders 1 to {MAX_SEARCH_ORDER}")
    for r, c in np.argwhere((square < EMPTY) | (square >= order))[:1]:
        raise InputError(f"cell ({r}, {c}) holds {square[r, c]}, but order {order} has symbols 0 to {order - 1}")
    if clash := find_clash(square):
        raise InputError(f"the square contradicts itself: {clash}")
    return np.ascontiguousarray(square, np.int8)


@cache
def _peers(order: int, cell: Cell) -> np.ndarray:
    shared = {peer for line in lines(order).values() if cell in line for peer in line}
    return np.array([r * order + c for r, c in shared])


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
