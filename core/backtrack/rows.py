"""The search kernel: it fills the diagonals cell by cell, then places a whole row at a time.

A candidate is packed into a word of 4-bit symbols. Each open row has a list of candidates, and the **depth** is the
number of rows placed. A listing places the rows from the top, which keeps the search sequence. A count places the row
with the shortest list first.
"""

import numpy as np

from ..compiler.bits import as_int64, has_zero_digit, lowest_bit, unsigned
from ..compiler.jit import helper, kernel, macro
from ..squares.board import EMPTY
from .bitsets import search_bitsets
from .cells import allowed, diagonal_cell, is_viable
from .workspace import CANDIDATES, LANES, POOL_SIZE, SYMBOL_BITS, Workspace

GAVE_UP = -1
_ONE_IN_EVERY_COLUMN = 0x111111111111111


@helper
def _list_candidates(w: Workspace, square: np.ndarray, r: int, c: int, taken: int, row: int, end: int) -> int:
    """Appends every way to finish a row to the pool, in ascending order, and returns the pool's new end.

    Args:
        w: The search's buffers.
        square: A partial square with full diagonals, int8 of shape (n, n).
        r: The row.
        c: The first column that is not yet packed into `row`.
        taken: A bit mask of the symbols that the row already uses.
        row: The packed symbols of the columns before `c`.
        end: The index of the pool's first free entry.
    """
    n = len(square)
    while c < n and square[r, c] != EMPTY:
        row |= as_int64(square[r, c]) << (SYMBOL_BITS * c)
        c += 1
    if c == n:
        w.pool[end] = row
        return end + 1
    symbols = ~(taken | w.used[n + c]) & ((1 << n) - 1)
    w.budget[0] -= 4
    while symbols and end < POOL_SIZE:
        symbol = lowest_bit(symbols)
        end = _list_candidates(w, square, r, c + 1, taken | (1 << symbol), row | (symbol << (SYMBOL_BITS * c)), end)
        symbols &= symbols - 1
    return end


@helper
def _filter_lists(w: Workspace, n: int, depth: int, chosen: int, row: int) -> bool:
    """Builds the next depth's lists from the candidates that fit a placed row. Returns False if a list is empty.

    Args:
        w: The search's buffers.
        n: The order.
        depth: The number of rows placed before this one.
        chosen: The index of the list that the row came from, which is dropped.
        row: The packed row that was placed.
    """
    bounds, pool = w.bounds[depth], w.pool
    ones = _ONE_IN_EVERY_COLUMN & ((1 << (SYMBOL_BITS * n)) - 1)
    end = w.bounds[depth + 1, 0] = bounds[n - depth]
    for k in range(n - depth):
        if k != chosen:
            begin = end
            for i in range(bounds[k], bounds[k + 1]):
                pool[unsigned(end)] = candidate = pool[unsigned(i)]
                end += not has_zero_digit(candidate ^ row, ones, SYMBOL_BITS)  # a zero is a repeat in that column
            if end == begin:
                return False
            w.bounds[depth + 1, k + (k < chosen)] = end
    return True


@helper
def _search_lists(w: Workspace, n: int, depth: int, listing: bool, out: np.ndarray) -> int:
    """Places each candidate of one list and recurses, until the lists are short enough for bitsets.

    It always returns 0, because Numba needs a return type for a recursive function.

    Args:
        w: The search's buffers.
        n: The order.
        depth: The number of rows placed.
        listing: Whether to write the seeds to `out`, or only count them.
        out: As in `search`.
    """
    bounds, lists = w.bounds[depth], n - depth
    chosen = too_long = as_int64(0)
    for k in range(lists):
        too_long += bounds[k + 1] - bounds[k] > CANDIDATES
        if not listing and bounds[k + 1] - bounds[k] < bounds[chosen + 1] - bounds[chosen]:
            chosen = k
    if lists <= LANES and too_long <= (0 if listing else 1):  # a count can leave out one row, which the others force
        search_bitsets(w, n, depth, listing, out)
        return 0
    size = bounds[lists] - bounds[0]
    if bounds[lists] + size >= POOL_SIZE:
        w.budget[0] = -1
    for i in range(bounds[chosen], bounds[chosen + 1]):
        w.budget[0] -= size
        if w.budget[0] < 0:
            break
        w.placed[depth] = w.pool[i]
        if _filter_lists(w, n, depth, chosen, w.pool[i]):
            _search_lists(w, n, depth + 1, listing, out)
    return 0


@macro
def _search_rows(w: Workspace, square: np.ndarray, listing: bool, out: np.ndarray) -> None:
    """Lists each row's candidates once the diagonals are full, and searches them. The arguments are as in `search`."""
    n, bounds, zero = len(square), w.bounds[0], as_int64(0)
    for r in range(n):
        bounds[r + 1] = _list_candidates(w, square, r, zero, w.used[r], zero, bounds[r])
        if bounds[r + 1] == POOL_SIZE:
            w.budget[0] = -1
        if w.budget[0] < 0 or bounds[r + 1] == bounds[r]:
            return
    _search_lists(w, n, zero, listing, out)


@helper
def _fill_diagonals(w: Workspace, square: np.ndarray, step: int, listing: bool, out: np.ndarray) -> int:
    """Fills the diagonals' open cells in every way, and searches the rows of each result. It always returns 0.

    `step` is the first step of `diagonal_cell` that may still be open. The other arguments are as in `search`.
    """
    n = len(square)
    w.budget[0] -= 4 * n * n
    if not is_viable(square, w.used):
        return 0
    while step < 2 * n and square[diagonal_cell(n, step)] != EMPTY:
        step += 1
    if step == 2 * n:
        _search_rows(w, square, listing, out)
        return 0
    r, c = diagonal_cell(n, step)
    symbols = allowed(w.used, n, r, c)
    while symbols and w.budget[0] >= 0:
        square[r, c] = lowest_bit(symbols)
        _fill_diagonals(w, square, step + 1, listing, out)
        symbols &= symbols - 1
    square[r, c] = EMPTY
    return 0


@kernel
def search(w: Workspace, square: np.ndarray, budget: int, listing: bool, out: np.ndarray) -> int:
    """Returns the number of a partial square's completions, or GAVE_UP if it runs out of budget or buffer space.

    Args:
        w: The search's buffers.
        square: A partial square, int8 of shape (n, n). Its diagonals are used as scratch space, and then restored.
        budget: The most steps that the call may take.
        listing: Whether to write the seeds to `out`, or only count them.
        out: The buffer for the seeds' cells: flat int8, n² entries for each seed, and SYMBOLS spare ones at the end. It
            may be empty for a count.
    """
    w.budget[0], w.found[0] = budget, 0
    _fill_diagonals(w, square, as_int64(0), listing, out)
    return w.found[0] if w.budget[0] >= 0 else GAVE_UP
