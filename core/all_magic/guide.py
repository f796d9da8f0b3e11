"""Finds the **guide** of a search by cells: a square that is magic, or nearly so.

The search tries the numbers nearest to the guide's first. In any plain order of the numbers, the first lines of a large
square leave sums that the last lines cannot have, and the search would never get back to them.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.jit import inline, kernel
from ..magic.direct import digit_squares, direct_choices
from ..magic.labellings import relabelled
from ..stats import new_stream, random_below, shuffled
from .query import Query, are_normalized, orientations

# The guide orders a search's squares, so never retune these.
_MAX_PAIRS = 10**9  # that are compared in all: about a second
_MIN_TENURE, _MAX_TENURE = 2, 6  # the swaps for which a swapped cell is tabu
_NEVER = 2**40


class _Tabu(NamedTuple):
    """The state of a tabu search over k cells. Its cost is the sum of the squared errors of the lines.

    Attributes:
        numbers, best: The numbers in those cells now, and when the cost was least.
        slopes: For each cell, the sum of the errors of its lines.
        shared: For two cells, the number of lines that hold both.
        tabu_until: For each cell, the step from which it may be swapped again.
    """

    numbers: np.ndarray
    best: np.ndarray
    slopes: np.ndarray
    shared: np.ndarray
    tabu_until: np.ndarray


@inline
def _best_swap(tabu: _Tabu, step: int) -> tuple[int, int, int]:
    """Returns the least change of the cost that a swap can make, and its two cells."""
    least, first, second = _NEVER, 0, 0
    for one in range(len(tabu.numbers)):
        for other in range(one if tabu.tabu_until[one] <= step else 0):
            gain = tabu.numbers[other] - tabu.numbers[one]
            unshared = tabu.shared[one, one] + tabu.shared[other, other] - 2 * tabu.shared[one, other]
            change = gain * (2 * (tabu.slopes[one] - tabu.slopes[other]) + gain * unshared)
            if change < least and tabu.tabu_until[other] <= step:
                least, first, second = change, one, other
    return least, first, second


@kernel
def _descend(tabu: _Tabu, cost: int, steps: int, stream: np.ndarray) -> None:
    """Makes the best swap that is not tabu, until the cost is 0 or the steps run out. `cost` is the present one."""
    least = cost
    for step in range(steps):
        change, one, other = _best_swap(tabu, step)
        if least == 0 or change == _NEVER:
            return
        gain, cost = tabu.numbers[other] - tabu.numbers[one], cost + change
        tabu.numbers[one], tabu.numbers[other] = tabu.numbers[other], tabu.numbers[one]
        tabu.tabu_until[one] = step + _MIN_TENURE + random_below(stream, _MAX_TENURE - _MIN_TENURE + 1)
        tabu.tabu_until[other] = tabu.tabu_until[one]
        for cell, number in enumerate(tabu.numbers):
            tabu.slopes[cell] += gain * (tabu.shared[one, cell] - tabu.shared[other, cell])
            if cost < least:
                tabu.best[cell] = number
        least = min(least, cost)


def _nearly_magic(square: np.ndarray, lines: np.ndarray, sums: np.ndarray, free_cells: int) -> np.ndarray:
    """Fills a flat partial square by a tabu search, which is short if a search by cells would be."""
    cells, filled = np.flatnonzero(square == 0), square.astype(np.int64)
    filled[cells] = np.setdiff1d(np.arange(1, len(square) + 1), square)[shuffled(np.arange(len(cells)), len(cells))]
    matrix, errors = lines[:, cells], lines @ filled - sums
    tabu = _Tabu(filled[cells], filled[cells], errors @ matrix, matrix.T @ matrix, np.zeros_like(cells))
    _descend(tabu, errors @ errors, min(3**free_cells, _MAX_PAIRS // (1 + len(cells) ** 2 // 2)), new_stream(0))
    filled[cells] = tabu.best
    return filled


def guide_for(query: Query, free_cells: int) -> np.ndarray:
    """Returns a flat guide for a search with that many free cells. The query's kind must exist at its order."""
    order, wanted = query.order, query.wanted()
    if any(wanted) and not query.given:
        first, second = relabelled(digit_squares(order, wanted), direct_choices(order, wanted), 0)
        guide = order * first + second + 1
    else:
        guide = _nearly_magic(query.start(), *query.lines(), free_cells).reshape(order, order)
    if not query.given:
        [guide] = (every := orientations(guide[None]))[are_normalized(every)]
    return np.asarray(guide.ravel(), np.int16)
