"""Finds the **guide** of a search by cells: a square that is magic, or nearly so.

The search tries the numbers nearest to the guide's first. In any plain order of the numbers, the first lines of a large
square leave sums that the last lines cannot have, and the search would never get back to them.
"""

import numpy as np

from ..magic.direct import digit_squares, direct_choices
from ..magic.labellings import relabelled
from ..stats import shuffled
from .query import Query, are_normalized, orientations

_SWAPS_PER_CELL = 50
_TABU_SWAPS = 4  # a cell that is swapped stays for at least this many
_NEVER = 2**40


def _tabu_search(square: np.ndarray, lines: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Fills a flat partial square so that the squared errors of its lines are small. Each step takes the best swap."""
    cells, unused = np.flatnonzero(square == 0), np.setdiff1d(np.arange(1, len(square) + 1), square)
    numbers, matrix = unused[shuffled(np.arange(len(cells)), len(cells))], lines[:, cells]
    shared = matrix.T @ matrix
    unshared = shared.diagonal()[:, None] + shared.diagonal() - 2 * shared
    best, least_cost, tabu_until = square.copy(), _NEVER, np.zeros(len(cells), np.int64)
    for step in range(_SWAPS_PER_CELL * len(cells)):
        errors = matrix @ numbers + lines @ square - sums
        if (cost := errors @ errors) < least_cost:
            best[cells], least_cost = numbers, cost
        if cost == 0:
            break
        slopes, gains = errors @ matrix, numbers - numbers[:, None]
        changes = gains * (2 * (slopes[:, None] - slopes) + gains * unshared)
        changes[(gains <= 0) | (tabu_until[:, None] > step) | (tabu_until > step)] = _NEVER
        pair = list(divmod(int(changes.argmin()), len(cells)))
        numbers[pair], tabu_until[pair] = numbers[pair[::-1]], step + _TABU_SWAPS + step % 3
    return best


def guide_for(query: Query) -> np.ndarray:
    """Returns a flat guide. The query's kind must exist at its order."""
    order, wanted = query.order, query.wanted()
    if any(wanted) and not query.given:
        first, second = relabelled(digit_squares(order, wanted), direct_choices(order, wanted), 0)
        guide = order * first + second + 1
    else:
        guide = _tabu_search(query.start(), *query.lines()).reshape(order, order)
    if not query.given:
        [guide] = (every := orientations(guide[None]))[are_normalized(every)]
    return np.asarray(guide.ravel(), np.int16)
