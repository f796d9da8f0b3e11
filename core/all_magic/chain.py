"""Draws magic squares uniformly, by a Markov chain on all the arrangements of 1 to n² (see docs/all-magic.md).

A line's **error** is its sum less the magic sum, and the **energy** E is the sum of the squared errors. Each step
proposes to swap k and k + 1, for each k in turn, and accepts with probability min(1, q^ΔE). So every arrangement can be
reached, and the magic squares, with E = 0, are equally likely. The chain gives every K-th **visit** to one of them.
Counting steps instead would favour the squares that follow a long absence.

The slowest thing to change is where the large numbers lie. So each square is given after a random move, and half the
time as its complement, which keeps the distribution and halves the steps that it needs.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import inline, kernel
from ..squares.symmetry import moves
from ..stats import new_stream, random_below, shuffled
from .query import Query


class Tuning(NamedTuple):
    percent: int  # q
    visits: int  # K
    seconds: float  # for one square, roughly


# These define the rows of stored samples, so never retune them.
TUNINGS = {
    1: Tuning(50, 1, 1e-7),
    3: Tuning(70, 10, 3e-6),
    4: Tuning(60, 100, 2e-4),
    5: Tuning(44, 24, 5e-4),
    6: Tuning(40, 16, 1e-3),
    7: Tuning(36, 20, 2e-3),
    8: Tuning(33, 28, 5e-3),
    9: Tuning(31, 26, 1e-2),
    10: Tuning(29, 30, 2e-2),
    11: Tuning(27, 36, 3e-2),
    12: Tuning(25, 56, 6e-2),
}
_BURN_IN = 4  # squares that are discarded
_MAX_RISE = 63  # a greater one is as likely as this
_SWEEPS_PER_CALL = 2**18
_LINES_OF_A_CELL = 4
_ENERGY, _VISITS = range(2)


class _Board(NamedTuple):
    """The constants of a chain.

    Attributes:
        lines: The lines through each cell, padded with a last line whose error is always 0.
        unshared: For two cells, the number of lines that hold just one of them.
        thresholds: For each rise of the energy, its probability times 2³².
        moves: The moves, as permutations of the flat cells.
        visits: K.
    """

    lines: np.ndarray
    unshared: np.ndarray
    thresholds: np.ndarray
    moves: np.ndarray
    visits: int


@cache
def _board(order: int) -> _Board:
    matrix, _ = Query(order).lines()
    lines = np.full((order * order, _LINES_OF_A_CELL), len(matrix), np.uint8)
    for cell, own in enumerate(matrix.T):
        lines[cell, : own.sum()] = np.flatnonzero(own)
    unshared = (matrix[:, :, None] != matrix[:, None, :]).sum(axis=0, dtype=np.uint8)
    thresholds = [max(int(2**32 * Fraction(TUNINGS[order].percent, 100) ** rise), 1) for rise in range(_MAX_RISE + 1)]
    return _Board(lines, unshared, np.array(thresholds), moves(order), TUNINGS[order].visits)


@inline
def _try_swap(board: _Board, cells: np.ndarray, errors: np.ndarray, stream: np.ndarray, index: int) -> int:
    """Proposes to swap the numbers `index` + 1 and `index` + 2, and returns the change of the energy."""
    lower, higher, slope = cells[unsigned(index)], cells[unsigned(index + 1)], 0
    for line in range(_LINES_OF_A_CELL):
        slope += errors[board.lines[lower, line]] - errors[board.lines[higher, line]]
    rise = 2 * slope + board.unshared[lower, higher]
    if random_below(stream, 2**32) >= board.thresholds[unsigned(min(max(rise, 0), _MAX_RISE))]:
        return 0
    for line in range(_LINES_OF_A_CELL):
        errors[board.lines[lower, line]] += 1
        errors[board.lines[higher, line]] -= 1
    cells[unsigned(index)], cells[unsigned(index + 1)], errors[-1] = higher, lower, 0
    return int(rise)


@kernel
def _walk(
    board: _Board, cells: np.ndarray, errors: np.ndarray, state: np.ndarray, stream: np.ndarray, out: np.ndarray
) -> int:
    """Runs the chain until `out` is full or it is time to pause, and returns the number of squares written.

    A visit is counted after each **sweep**, which proposes every swap once.

    Args:
        board: The chain's constants.
        cells: The cell of each number, uint8 of shape (n²,).
        errors: The error of each line.
        state: The energy, and the visits since the last square.
        stream: The random numbers.
        out: Receives the flat squares, int16 of shape (k, n²).
    """
    energy, size = state[_ENERGY], 0
    for _ in range(_SWEEPS_PER_CALL):
        for index in range(len(cells) - 1):
            energy += _try_swap(board, cells, errors, stream, index)
        state[_VISITS] += energy == 0
        if state[_VISITS] == board.visits:
            move, is_complemented = divmod(random_below(stream, 2 * len(board.moves)), 2)
            for index, cell in enumerate(cells):
                out[size, board.moves[move, cell]] = len(cells) - index if is_complemented else index + 1
            state[_VISITS], size = 0, size + 1
            if size == len(out):
                break
    state[_ENERGY] = energy
    return size


def random_squares(order: int, count: int, random_seed: int) -> Iterator[np.ndarray]:
    """Yields the first `count` squares of one chain in batches, which may be empty, as int16 of shape (k, n, n)."""
    size, (matrix, sums) = order * order, Query(order).lines()
    cells = shuffled(np.arange(size), size, random_seed).astype(np.uint8)
    errors = np.append(matrix[:, cells] @ np.arange(1, size + 1) - sums, 0)
    state, stream, done = np.array([errors @ errors, 0]), new_stream(random_seed), -_BURN_IN
    while done < count:
        out = np.empty((count - done, size), np.int16)
        found = _walk(_board(order), cells, errors, state, stream, out)
        yield out[max(-done, 0) : found].reshape(-1, order, order)
        done += found
