"""Partial squares: their lines, the sequence in which a search fills them, and checks of one square or many.

A **partial square** is an int8 array with EMPTY in its open cells. A **prefix** is a partial square with the first open
cells of the search sequence filled in. A **flat cell** is the index row * n + column. The **ranks** of a square number
its distinct entries from 0 in ascending order, with −1 for an empty cell.

Arguments named `squares`, `values` or `empty` have the shape (k, n, n). `empty` is a mask of the empty cells.
"""

from collections.abc import Iterator
from functools import cache
from typing import TypeGuard

import numpy as np

from ..errors import InputError
from ..integers import INT64, read_integers

EMPTY = -1
MAX_SEARCH_ORDER = 12
_MASK_BITS = 64
_BATCH_CELLS = 1 << 20

Cell = tuple[int, int]


@cache
def search_sequence(order: int) -> tuple[Cell, ...]:
    """Returns the cells as a search fills them: the main diagonal, the anti-diagonal, then the rest by rows."""
    main = [(i, i) for i in range(order)]
    anti = [(i, order - 1 - i) for i in range(order)]
    return tuple(dict.fromkeys([*main, *anti, *((r, c) for r in range(order) for c in range(order))]))


def lines_of(order: int, diagonals: bool = True) -> Iterator[tuple[str, np.ndarray]]:
    """Yields the name and the flat cells of each row, then each column, then the two diagonals if asked for."""
    cells = np.arange(order * order).reshape(order, order)
    yield from ((f"row {r}", row) for r, row in enumerate(cells))
    yield from ((f"column {c}", column) for c, column in enumerate(cells.T))
    if diagonals:
        yield "the main diagonal", cells.diagonal()
        yield "the anti-diagonal", cells[:, ::-1].diagonal()


def empty_square(order: int) -> np.ndarray:
    """Returns a partial square whose cells are all open."""
    return np.full((order, order), EMPTY, np.int8)


def normalized_start(order: int) -> np.ndarray:
    """Returns the partial square whose completions are the normalized seeds."""
    square = empty_square(order)
    np.fill_diagonal(square, range(order))
    return square


def open_cells(square: np.ndarray) -> list[Cell]:
    """Returns the empty cells of a partial square, in the search sequence."""
    return [cell for cell in search_sequence(len(square)) if square[cell] == EMPTY]


@cache
def _peers(order: int, cell: Cell) -> np.ndarray:
    """Returns the flat cells of all the lines through a cell."""
    return np.concatenate([line for _, line in lines_of(order) if cell[0] * order + cell[1] in line])


def branch(squares: np.ndarray, cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """Fills one open cell of each square in every way, ascending. Returns the children and their parents' indices."""
    count, order, _ = squares.shape
    taken = np.zeros((count, order + 1), bool)  # EMPTY indexes the spare last column
    taken[np.arange(count)[:, None], squares.reshape(count, order * order)[:, _peers(order, cell)]] = True
    parents, values = np.nonzero(~taken[:, :order])
    children = squares[parents]
    children[:, cell[0], cell[1]] = values
    return children, parents


def split(square: np.ndarray) -> np.ndarray:
    """Returns the prefixes that are one cell longer than this one."""
    return branch(square[None], open_cells(square)[0])[0]


def first_cell(marked: np.ndarray) -> Cell | None:
    """Returns the first cell, by rows, that is true in a square of booleans, or None if there is none."""
    return divmod(int(marked.argmax()), len(marked)) if marked.any() else None


def find_clash(square: np.ndarray, diagonals: bool = True) -> str | None:
    """Returns a message that names the first two cells of one line with the same symbol, or None if there are none."""
    symbols = square.ravel()
    clashes = (
        _clash_in(name, cells.tolist(), symbols[cells].tolist()) for name, cells in lines_of(len(square), diagonals)
    )
    return next(filter(None, clashes), None)


def _clash_in(line_name: str, cells: list[int], symbols: list[int]) -> str | None:
    """Returns the message of `find_clash` for one line, given its flat cells and their symbols, or None."""
    seen: dict[int, int] = {}
    for cell, symbol in zip(cells, symbols, strict=True):
        if symbol != EMPTY and seen.setdefault(symbol, cell) != cell:
            return clash_message(len(cells), line_name, seen[symbol], cell)
    return None


def clash_message(order: int, line_name: str, first: int, second: int) -> str:
    both = f"{divmod(first, order)} and {divmod(second, order)}"
    return f"cells {both} hold the same symbol in {line_name} (rows and columns count from 0)"


def batch_size(order: int) -> int:
    """Returns how many squares to process at once, so that an int64 for each of their cells takes a few megabytes."""
    return max(_BATCH_CELLS // order**2, 1)


def are_latin(squares: np.ndarray, diagonals: bool) -> np.ndarray:
    """Returns a mask of the squares in which every line holds every symbol. It is all false past order 64.

    Their entries must fit in int8.
    """
    count, order, _ = squares.shape
    every_symbol, span, size = (1 << order) - 1, np.arange(order), batch_size(order)
    one, found = np.min_scalar_type(every_symbol).type(1), np.zeros(count, bool)
    for first in range(0, count if order <= _MASK_BITS else 0, size):
        cells = np.ascontiguousarray(squares[first : first + size].transpose(1, 2, 0), np.int8)  # for long vectors
        bits = one << cells.view(np.uint8)  # NumPy gives 0 for a shift past the width
        lines = [bits, bits.transpose(1, 0, 2)]
        if diagonals:
            lines += [bits[span, span, None], bits[span, span[::-1], None]]
        seen = np.concatenate([np.bitwise_or.reduce(group) for group in lines])
        found[first : first + size] = (seen == every_symbol).all(axis=0)
    return found


def ranks_of(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Returns the ranks of each square."""
    count, order, _ = values.shape
    flat, is_empty = values.reshape(count, order * order), empty.reshape(count, order * order)
    flat = np.where(is_empty, np.where(is_empty, flat.max(), flat).min(axis=1, keepdims=True), flat)
    ascending = np.sort(flat, axis=1)
    if (ascending[:, 1:] - 1 <= ascending[:, :-1]).all():  # fast path: no square has a gap between its entries
        return np.where(empty, -1, (flat - ascending[:, :1]).astype(np.int64).reshape(values.shape))
    sort_order = flat.argsort(axis=1)
    ranks = np.zeros(flat.shape, np.int64)
    np.put_along_axis(ranks, sort_order[:, 1:], np.cumsum(ascending[:, 1:] != ascending[:, :-1], axis=1), axis=1)
    return np.where(empty, -1, ranks.reshape(values.shape))


def lines_that_repeat(lines: np.ndarray) -> np.ndarray:
    """Returns a mask of the lines of ranks, along the last axis, that hold a rank twice."""
    ascending = np.sort(lines, axis=-1)
    return np.asarray(((ascending[..., 1:] == ascending[..., :-1]) & (ascending[..., 1:] >= 0)).any(axis=-1))


def repeat_in_rows_or_columns(ranks: np.ndarray) -> np.ndarray:
    """Returns a mask of the squares that hold a rank twice in a row or a column."""
    return np.asarray((lines_that_repeat(ranks) | lines_that_repeat(ranks.swapaxes(1, 2))).any(axis=1))


def are_partial_latin(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Returns a mask of the squares with at most n distinct entries, none of them twice in a row or a column."""
    ranks = ranks_of(values, empty)
    return np.asarray((ranks.max(axis=(1, 2)) < values.shape[1]) & ~repeat_in_rows_or_columns(ranks))


def are_full_latin(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Returns a mask of the squares that are Latin and have no empty cell."""
    return np.asarray(~empty.any(axis=(1, 2)) & are_partial_latin(values, empty))


def mark_minus_ones_empty(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Adds the cells that hold −1 to the mask `empty`, in each square whose other cells form a partial Latin square."""
    marked = empty | (values == -1)
    possible = np.flatnonzero((marked & ~empty).any(axis=(1, 2)) & (values.min(axis=(1, 2)) == -1))
    if len(possible):
        own = values[possible]
        chosen = possible[are_partial_latin(own, marked[possible]) & ~are_full_latin(own, empty[possible])]
        empty = empty.copy()
        empty[chosen] = marked[chosen]
    return empty


def have_zeros_as_gaps(values: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Returns a mask of the squares whose symbols are 1 to n, and whose zeros must therefore mark empty cells.

    Zero is a symbol in a square that has other empty cells, or that lacks n and has about one zero in each row.
    """
    order, zeros = values.shape[1], values == 0
    count, has_n = np.count_nonzero(zeros, axis=(1, 2)), values.max(axis=(1, 2)) == order
    found = np.where(has_n, count > 0, count >= 2 * order) & ~empty.any(axis=(1, 2))
    found &= (values.min(axis=(1, 2)) == 0) & (values.max(axis=(1, 2)) <= order)
    if found.any():
        found[found] = are_partial_latin(values[found], zeros[found]) & ~are_full_latin(values[found], empty[found])
    return np.asarray(found)


def is_integer_stack(rows: object) -> TypeGuard[np.ndarray]:
    """Returns whether this is an unmasked array of signed integers of shape (k, n, n), which needs no conversion."""
    return type(rows) is np.ndarray and rows.dtype.kind == "i" and rows.ndim == 3 and rows.shape[1] == rows.shape[2] > 0


def as_squares_with_gaps(rows: object) -> tuple[np.ndarray, np.ndarray]:
    """Returns what `as_squares` does, and a mask of the empty cells, of the same shape.

    A cell is empty if it is masked, NaN or None, or if it holds -1 and the rest is a partial Latin square.
    """
    values, missing = read_integers(rows, "the square")
    if values.ndim not in (2, 3) or not values.shape[-1] == values.shape[-2] > 0:
        raise InputError("a square must be n rows of n whole numbers, with -1 for an empty cell")
    if values.dtype != np.int64:
        raise InputError(f"the entries of a square must lie between {INT64.min} and {INT64.max}")
    shape = (-1, *values.shape[-2:])
    values, missing = values.reshape(shape), missing.reshape(shape)
    values[missing] = EMPTY
    return values, mark_minus_ones_empty(values, missing)


def as_squares(rows: object) -> np.ndarray:
    """Returns one square of whole numbers, or any number of one order, as a new int64 array of shape (k, n, n).

    Cells that are masked, NaN or None become EMPTY. It raises InputError for any other shape, for a fraction, and for
    a number that int64 cannot hold.
    """
    return as_squares_with_gaps(rows)[0]


def _check_symbols(square: np.ndarray) -> None:
    order = len(square)
    if cell := first_cell((square < EMPTY) | (square >= order)):
        raise InputError(f"cell {cell} holds {square[cell]}, but order {order} has symbols 0 to {order - 1}")


def check_latin(square: np.ndarray, diagonals: bool) -> None:
    """Raises InputError with the reason unless a square is Latin, and with `diagonals` also a seed."""
    _check_symbols(square)
    if cell := first_cell(square == EMPTY):
        raise InputError(f"cell {cell} is empty, but a full square is required")
    if clash := find_clash(square, diagonals):
        raise InputError(f"the square is {'no seed' if diagonals else 'not Latin'}: {clash}")


def possibly_not_latin(squares: np.ndarray, diagonals: bool) -> np.ndarray:
    """Returns the indices of the squares that may fail `check_latin`. It is much faster than checking each."""
    return np.flatnonzero(~are_latin(squares.clip(EMPTY, _MASK_BITS), diagonals))


def as_partial_square(rows: object, highest_order: int = MAX_SEARCH_ORDER) -> np.ndarray:
    """Checks that a search can start from these rows, and returns them as a partial square."""
    squares = as_squares(rows)
    if len(squares) != 1:
        raise InputError(f"a search starts from one square, not {len(squares)}")
    [square] = squares
    if len(square) > highest_order:
        raise InputError(f"the square has order {len(square)}, but the search takes orders 1 to {highest_order}")
    _check_symbols(square)
    if clash := find_clash(square):
        raise InputError(f"the square contradicts itself: {clash}")
    return np.ascontiguousarray(square, np.int8)


def _pairs_seen(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns a (k, n, n) mask of the pairs of symbols that share a cell. `second` may be a single square."""
    count, order, _ = first.shape
    size = order + 1  # EMPTY takes the spare first row and column
    seen = np.zeros(count * size * size, bool)
    seen[(np.arange(count)[:, None, None] * size + first + 1) * size + second + 1] = True
    return seen.reshape(count, size, size)[:, 1:, 1:]


def are_orthogonal(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns a mask of the pairs of squares, with symbols from 0, that are orthogonal."""
    return np.asarray(_pairs_seen(first, second).all(axis=(1, 2)))


def may_be_renamings(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns a mask of the pairs of squares that differ only by a renaming, in the cells that both have filled."""
    seen = _pairs_seen(first, second)
    pairs = np.count_nonzero(seen, axis=(1, 2))
    possible = pairs <= first.shape[1]  # most fail here, and the rest is slow
    for axis in (1, 2):
        possible[possible] = seen[possible].any(axis=axis).sum(axis=1) == pairs[possible]
    return np.asarray(possible)
