"""The search kernel: fills the diagonals cell by cell, then places a whole row at a time.

A candidate row is one word of 4-bit symbols.
Listing takes the lists from the top, which keeps the search order. Counting takes the shortest first.
"""

import numpy as np

from ..compiler.bits import at, lowest_bit, variable
from ..compiler.jit import helper, kernel
from ..squares.board import EMPTY
from .bitsets import search_bitsets
from .cells import allowed, diagonal_cell, is_viable
from .workspace import CANDIDATES, LANES, POOL, SYMBOL_BITS, Workspace

GAVE_UP = -1
_ONE_IN_EVERY_COLUMN = 0x111111111111111


@helper
def _list_candidates(w: Workspace, square: np.ndarray, r: int, c: int, taken: int, row: int, end: int) -> int:
    """Appends to the pool every way to finish row r from column c, ascending. Returns the pool's new end."""
    n = len(square)
    while c < n and square[r, c] != EMPTY:
        row |= variable(square[r, c]) << SYMBOL_BITS * c
        c += 1
    if c == n:
        w.pool[end] = row
        return end + 1
    symbols = ~(taken | w.used[n + c]) & ((1 << n) - 1)
    w.fuel[0] -= 4
    while symbols and end < POOL:
        symbol = lowest_bit(symbols)
        end = _list_candidates(w, square, r, c + 1, taken | 1 << symbol, row | symbol << SYMBOL_BITS * c, end)
        symbols &= symbols - 1
    return end


@helper
def _filter_lists(w: Workspace, n: int, depth: int, chosen: int, row: int) -> bool:
    """Makes the next depth's lists of the candidates that fit a row. False if one comes out empty."""
    bounds, pool = w.bounds[depth], w.pool
    ones = _ONE_IN_EVERY_COLUMN & (1 << SYMBOL_BITS * n) - 1
    end = w.bounds[depth + 1, 0] = bounds[n - depth]
    for k in range(n - depth):
        if k != chosen:
            begin = end
            for i in range(bounds[k], bounds[k + 1]):
                pool[at(end)] = candidate = pool[at(i)]
                differs = candidate ^ row
                end += (differs - ones) & ~differs & ones << 3 == 0  # only a zero digit borrows
            if end == begin:
                return False
            w.bounds[depth + 1, k + (k < chosen)] = end
    return True


@helper
def _search_lists(w: Workspace, n: int, depth: int, out: np.ndarray) -> int:
    bounds, lists = w.bounds[depth], n - depth
    chosen = too_long = 0
    for k in range(lists):
        too_long += bounds[k + 1] - bounds[k] > CANDIDATES
        if len(out) == 0 and bounds[k + 1] - bounds[k] < bounds[chosen + 1] - bounds[chosen]:
            chosen = k
    if lists <= LANES and too_long <= (len(out) == 0):  # a count can leave one row out
        search_bitsets(w, n, depth, out)
        return 0
    size = bounds[lists] - bounds[0]
    if bounds[lists] + size >= POOL:
        w.fuel[0] = -1
    for i in range(bounds[chosen], bounds[chosen + 1]):
        w.fuel[0] -= size
        if w.fuel[0] < 0:
            break
        w.placed[depth] = w.pool[i]
        if _filter_lists(w, n, depth, chosen, w.pool[i]):
            _search_lists(w, n, depth + 1, out)
    return 0


@helper
def _search_rows(w: Workspace, square: np.ndarray, out: np.ndarray) -> None:
    n, bounds, zero = len(square), w.bounds[0], variable(0)
    for r in range(n):
        bounds[r + 1] = _list_candidates(w, square, r, zero, w.used[r], zero, bounds[r])
        if bounds[r + 1] == POOL:
            w.fuel[0] = -1
        if w.fuel[0] < 0 or bounds[r + 1] == bounds[r]:
            return
    _search_lists(w, n, zero, out)


@helper
def _fill_diagonals(w: Workspace, square: np.ndarray, step: int, out: np.ndarray) -> int:
    n = len(square)
    w.fuel[0] -= 4 * n * n
    if not is_viable(square, w.used):
        return 0
    while step < 2 * n and square[diagonal_cell(n, step)] != EMPTY:
        step += 1
    if step == 2 * n:
        _search_rows(w, square, out)
        return 0
    r, c = diagonal_cell(n, step)
    symbols = allowed(w.used, n, r, c)
    while symbols and w.fuel[0] >= 0:
        square[r, c] = lowest_bit(symbols)
        _fill_diagonals(w, square, step + 1, out)
        symbols &= symbols - 1
    square[r, c] = EMPTY
    return 0


@kernel
def search(w: Workspace, square: np.ndarray, fuel: int, out: np.ndarray) -> int:
    """Counts a partial square's completions, and writes their cells to `out` unless that is empty.

    Returns GAVE_UP if that takes more than `fuel` steps, or more room than the pool or `out` has.
    """
    w.fuel[0], w.found[0] = fuel, 0
    _fill_diagonals(w, square, variable(0), out)
    return w.found[0] if w.fuel[0] >= 0 else GAVE_UP
