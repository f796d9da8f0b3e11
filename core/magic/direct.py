"""Builds associative and pandiagonal magic squares directly, at every order that has one (see docs/magic.md).

A square is n·A + B + 1 for two orthogonal **digit squares**, which need not be Latin. Under the labellings that are
given here, each line of either one has the mean sum.
"""

from math import gcd

import numpy as np

from ..stats import mixed_seed
from .labellings import MAX_NUMBERED, EveryChoice, Labellings, Wanted

# Signed ranks whose distances from the mean add up to 0, by their number modulo 4. Fours with the signs + − − + follow.
_FIRST_RANKS = ((), (1, 3, 4, -2, -6), (1, 2, 3, 5, -4, -6), (1, 2, -3))


def why_none_exists(order: int, wanted: Wanted) -> str | None:
    """Returns the reason why no magic square of 1 to n² has the wanted properties, or None if one has."""
    if order == 2:
        return "there is no magic square of order 2: two of its numbers would have to be equal"
    if order % 4 == 2 and any(wanted):
        cells = "the cells in its odd rows and odd columns" if wanted.pandiagonal else "each of its quarters"
        total = order * order * (order * order + 1) // 2
        reason = f"{cells} would have to add up to a quarter of {total:,}, which is not a whole number"
    elif order == 3 and wanted.pandiagonal:
        reason = "each of its cells would have to hold 5"
    elif order == 4 and all(wanted):
        reason = "its top left number would have to make 17 with each of the last two on that diagonal"
    else:
        return None
    return f"no magic square of order {order} is {wanted.in_words()}: {reason}"


def why_none_is_most_perfect(order: int, wanted: Wanted) -> str | None:
    """Returns the reason why no most-perfect square has the wanted properties, or None if one has."""
    if order % 4:
        return f"no magic square of order {order} is most-perfect: the order must be a multiple of 4"
    if wanted.associative:
        return "no most-perfect square is associative: a number's complement is n/2 along its diagonal"
    return None


def digit_squares(order: int, wanted: Wanted) -> np.ndarray:
    """Returns A and B, of shape (2, n, n), for an order that is odd or a multiple of 4."""
    lines, last = np.arange(order), order - 1
    if order % 2:
        twice_down = 2 * lines[:, None] - last
        return np.array([lines + twice_down, lines - twice_down]) % order
    if wanted.associative:
        top_row, is_complemented = lines, np.isin(lines % 4, (1, 2))
    else:  # any two cells that are n / 2 apart on a diagonal add up to n − 1
        top_row, is_complemented = np.where(lines < order // 2, lines, last + order // 2 - lines), lines % 2 == 1
    first = np.where(is_complemented[:, None], last - top_row, top_row)
    return np.array([first, first.T])


class BalancedLabellings:
    """Symmetric labellings that give the broken diagonals of `digit_squares` the mean sum.

    Such a diagonal holds only some of the symbols, each several times. That puts one linear condition on the names of
    the **bound** symbols, which share one set of names that meets it. The others take the rest in any symmetric way.
    """

    def __init__(self, order: int) -> None:
        half, self.order = order // 2, order
        self._signs = np.resize((1, 0, -1) if order % 2 else (1, 1, -1, -1), half)  # in that condition
        bound = int(np.count_nonzero(self._signs))
        ranks = list(_FIRST_RANKS[bound % 4])
        while len(ranks) < bound:
            rank = max(map(abs, ranks), default=0) + 1
            ranks += [rank, -rank - 1, -rank - 2, rank + 3]
        lower_names = half - np.abs(ranks)
        self._bound_names = np.where(np.greater(ranks, 0), lower_names, order - 1 - lower_names)
        rest = np.setdiff1d(np.arange(half), lower_names)
        self._free_names = np.concatenate([rest, order - 1 - rest[::-1]])
        self._bound, self._free = Labellings(bound), Labellings(len(self._free_names), symmetric=True)
        self.size = self._bound.size * self._free.size

    def _joined(self, bound: np.ndarray, free: np.ndarray) -> np.ndarray:
        lower = np.empty((len(bound), len(self._signs)), np.int16)
        lower[:, self._signs != 0] = self._bound_names[bound]
        lower[:, self._signs == 0] = self._free_names[free[:, : self._free.order // 2]]
        return Labellings(self.order, symmetric=True).mirrored(lower, self._signs < 0)

    def at(self, ranks: np.ndarray) -> np.ndarray:
        free, bound = np.divmod(ranks, min(self._bound.size, MAX_NUMBERED))
        return self._joined(self._bound.at(bound), self._free.at(free))

    def drawn(self, count: int, random_seed: int) -> np.ndarray:
        return self._joined(self._bound.drawn(count, random_seed), self._free.drawn(count, mixed_seed(random_seed)))


def direct_choices(order: int, wanted: Wanted) -> EveryChoice:
    """Returns the labellings under which the two `digit_squares`, in either order, make the wanted squares."""
    if gcd(order, 6) == 1:  # then the digit squares are pandiagonal seeds
        return EveryChoice(Labellings(order, symmetric=wanted.associative))
    if wanted.pandiagonal and (wanted.associative or order % 2):
        return EveryChoice(BalancedLabellings(order))
    return EveryChoice(Labellings(order, symmetric=True))
