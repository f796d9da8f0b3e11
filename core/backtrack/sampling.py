"""Sequential importance sampling: draws completions of a partial square, each weighted by its inverse probability.

The diagonals are drawn cell by cell. Each row is then drawn uniformly from all that fit, which keeps the weights
close together. A dead end has weight 0, so the mean weight is an unbiased estimate of the count. One draw costs at most
about n² · 2^n steps.
"""

import numpy as np

from ..compiler.bits import lowest_bit, popcount, unsigned
from ..compiler.jit import helper, kernel, macro
from ..squares.board import EMPTY
from ..stats import fill_with_fractions, new_stream, random_below
from .cells import allowed, diagonal_cell, mark_symbols, toggle

MAX_DRAW_ORDER = 16  # a column's number must fit in four bits
_PILOT_TRIES = 16_384  # the draws from which `weight_cap` is estimated


@helper
def _nth_bit(bits: int, skip: int) -> int:
    """Returns the position of the set bit that has `skip` set bits below it."""
    for _ in range(skip):
        bits &= bits - 1
    return lowest_bit(bits)


@helper
def _draw_row(square: np.ndarray, r: int, used: np.ndarray, ways: np.ndarray, stream: np.ndarray) -> int:
    """Fills a row uniformly at random, and returns the number of ways to fill it.

    Args:
        square: A partial square, int8 of shape (n, n). The row is filled in place.
        r: The row.
        used: The bit mask of the symbols in each line, int64 of shape (2n + 2,). It is updated.
        ways: Scratch space for a count for each set of symbols, int64 of shape (2**n,).
        stream: The random generator's state, from `new_stream`. It is advanced.
    """
    n = len(square)
    missing = ~used[r] & ((1 << n) - 1)
    columns = size = 0  # the open columns, four bits each and at most 14; the last to be filled is lowest
    for c in range(n):
        if square[r, c] == EMPTY:
            columns, size = (columns << 4) | c, size + 1
    ways[0] = 1  # [a set of k symbols]: the ways to put them in the last k open cells
    symbols = -missing & missing
    while symbols:
        fitting, total = symbols & ~used[unsigned(n + ((columns >> (4 * popcount(symbols) - 4)) & 15))], 0
        while fitting:
            total += ways[unsigned(symbols ^ (fitting & -fitting))]
            fitting &= fitting - 1
        ways[unsigned(symbols)] = total
        symbols = (symbols - missing) & missing
    total = ways[missing]
    rank = random_below(stream, max(total, 1))
    for k in range(size if total else 0):
        c = (columns >> (4 * (size - 1 - k))) & 15
        fitting = missing & ~used[n + c]
        while rank >= ways[missing ^ (fitting & -fitting)]:
            rank -= ways[missing ^ (fitting & -fitting)]
            fitting &= fitting - 1
        square[r, c] = lowest_bit(fitting)
        toggle(used, n, r, c, fitting & -fitting)
        missing ^= fitting & -fitting
    return total


@macro
def _draw(square: np.ndarray, used: np.ndarray, ways: np.ndarray, stream: np.ndarray) -> float:
    """Completes one square in place, and returns its weight, or 0 at a dead end. See `_draw_all` for the buffers."""
    n, weight = len(square), 1.0
    mark_symbols(square, used)
    for step in range(2 * n):
        r, c = diagonal_cell(n, step)
        if square[r, c] == EMPTY:
            symbols = allowed(used, n, r, c)
            if symbols == 0:
                return 0.0
            weight *= popcount(symbols)
            square[r, c] = _nth_bit(symbols, random_below(stream, popcount(symbols)))
            toggle(used, n, r, c, 1 << square[r, c])
    for r in range(n):
        weight *= _draw_row(square, r, used, ways, stream)
        if weight == 0:
            break
    return weight


@kernel
def _draw_all(squares: np.ndarray, weights: np.ndarray, used: np.ndarray, ways: np.ndarray, stream: np.ndarray) -> None:
    """Completes each square at random.

    Args:
        squares: Partial squares, int8 of shape (k, n, n). They are filled in place.
        weights: Receives each square's weight, float64 of shape (k,).
        used: Scratch space for the lines' bit masks, int64 of shape (2n + 2,).
        ways: Scratch space for a count for each set of symbols, int64 of shape (2**n,).
        stream: The random generator's state, from `new_stream`. It is advanced.
    """
    for i in range(len(squares)):
        weights[i] = _draw(squares[i], used, ways, stream)


def draw_completions(square: np.ndarray, tries: int, random_seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the square and the weight of each try. A square of weight 0 is a dead end, and is left unfinished."""
    n = len(square)
    squares, weights = np.repeat(square[None], tries, axis=0), np.empty(tries)
    _draw_all(squares, weights, np.empty(2 * n + 2, np.int64), np.empty(1 << n, np.int64), new_stream(random_seed))
    return squares, weights


def draw_steps(square: np.ndarray) -> int:
    """Returns the most sets of symbols that one draw visits, which is proportional to its time."""
    is_diagonal = np.eye(len(square), dtype=bool)
    is_open = (square == EMPTY) & ~is_diagonal & ~is_diagonal[::-1]
    return int((1 << is_open.sum(axis=1)).sum())


def rough_count(square: np.ndarray, tries: int) -> int:
    """Estimates how many completions a square has. Plans depend on it, so it is the same on every machine."""
    return sum(map(int, draw_completions(square, tries, random_seed=0)[1].tolist())) // tries


def weight_cap(square: np.ndarray) -> float:
    """Returns a weight that about one finished draw in a thousand exceeds, or 0 if no draw finishes."""
    weights = np.sort(draw_completions(square, _PILOT_TRIES, random_seed=0)[1])[::-1]
    return float(weights[np.count_nonzero(weights) // 1000])


def draw_uniformly(square: np.ndarray, cap: float, tries: int, random_seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Draws completions almost uniformly, and returns them with their weights.

    This is rejection sampling: a draw is kept with probability weight / `cap`. Its weight is then 1, except for the
    few whose weight exceeded the cap.
    """
    squares, weights = draw_completions(square, tries, random_seed)
    thresholds = np.empty(tries)
    fill_with_fractions(new_stream(~random_seed), thresholds)
    kept = weights > cap * thresholds
    return squares[kept], np.maximum(weights[kept] / cap, 1)
