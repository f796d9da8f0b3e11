"""Random Latin squares, from the Markov chain of Jacobson and Matthews, whose stationary distribution is uniform.

The chain's state is a cube of 0 and 1, by row, column and symbol, with one 1 in every line. Between two such **proper**
states it may pass through improper ones, which have one entry of −1 and two 1s in each line through it.

The cube is kept three times, with a bit mask of the nonzero entries of each line in one direction.
"""

from collections.abc import Iterator

import numpy as np

from ..compiler.bits import lowest_bit, unsigned
from ..compiler.jit import inline, kernel
from ..stats import new_stream, random_below

# These constants define stored blocks, so never retune them. They count proper states.
BURN_IN, STEPS_PER_ROW = 1000, 2

_SYMBOLS, _COLUMNS, _ROWS = range(3)


@inline
def _one_along(line: int, own: int, second: int) -> int:
    """Returns the position of the first or the second 1 in a line, whose entry `own` is 0 or −1.

    `line` is the mask of its nonzero entries, and `second` is 0 for the first 1, or 1 for the second.
    """
    ones = line & ~(1 << own)
    return lowest_bit(ones & ones - second)


@inline
def _toggle(lines: np.ndarray, a: int, a2: int, b: int, b2: int, entries: int) -> None:
    """Toggles the bits `entries` in the four lines at [a or a2, b or b2]."""
    for first in (a, a2):
        for second in (b, b2):
            lines[unsigned(first), unsigned(second)] ^= entries


@kernel
def _walk(cube: np.ndarray, stream: np.ndarray, steps: int, square: np.ndarray) -> None:
    """Advances the chain by `steps` proper states, and writes the last as a square.

    It counts only proper states, since stopping at the first one after a number of transitions would be biased.

    Args:
        cube: A proper state, int64 of shape (3, n, n): the masks of the symbols, columns and rows. It is advanced.
        stream: The random generator's state, from `new_stream`. It is advanced.
        steps: The number of proper states to reach.
        square: Receives the last one, int8 of shape (n, n).
    """
    order, symbols, columns, rows = len(square), cube[_SYMBOLS], cube[_COLUMNS], cube[_ROWS]
    row = column = symbol = 0
    is_proper = True
    while steps:
        while is_proper:
            row, column, symbol = random_below(stream, order), random_below(stream, order), random_below(stream, order)
            if symbols[row, column] != 1 << symbol:
                break
        seconds = 0 if is_proper else random_below(stream, 8)
        row2 = _one_along(rows[column, symbol], row, seconds & 1)
        column2 = _one_along(columns[row, symbol], column, seconds >> 1 & 1)
        symbol2 = _one_along(symbols[row, column], symbol, seconds >> 2)
        _toggle(symbols, row, row2, column, column2, 1 << symbol | 1 << symbol2)
        _toggle(columns, row, row2, symbol, symbol2, 1 << column | 1 << column2)
        _toggle(rows, column, column2, symbol, symbol2, 1 << row | 1 << row2)
        row, column, symbol = row2, column2, symbol2
        is_proper = symbols[row, column] >> symbol & 1 == 0
        steps -= is_proper
    for r in range(order):
        for c in range(order):
            square[r, c] = lowest_bit(symbols[r, c])


def random_latin_squares(order: int, random_seed: int) -> Iterator[np.ndarray]:
    """Yields random Latin squares of an order from 3, without end. Consecutive ones are similar."""
    first, second = np.indices((order, order))
    cube = 1 << np.stack([first + second, second - first, second - first]) % order  # the cyclic square
    stream, steps = new_stream(random_seed), BURN_IN
    while True:
        _walk(cube, stream, steps, square := np.empty((order, order), np.int8))
        steps = STEPS_PER_ROW * order
        yield square
