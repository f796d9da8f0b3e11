"""Builds a magic square of any order but 2 in about n² steps, by the classical method for that order."""

import numpy as np

from ..loubere.walk import Walk, start_above, walk_square
from ..squares.symmetry import EVERY_VIEW, MIRRORED, TRANSPOSED
from ..stats import mixed_seed
from .labellings import MAX_NUMBERED, Labellings

_L, _U, _X = range(3)
_LUX = np.array([[[4, 1], [2, 3]], [[1, 4], [2, 3]], [[1, 4], [3, 2]]])


def _loubere(order: int) -> np.ndarray:
    """Returns the square of an odd order that the Loubère walk makes."""
    return walk_square(Walk(order, *start_above(order), -1, 1, -2, 0))


def _complement(order: int) -> np.ndarray:
    """Returns a square of an order divisible by 4. It counts up by rows, but down on each 4×4 tile's diagonals."""
    counting = np.arange(1, order * order + 1).reshape(order, order)
    outer = np.isin(np.arange(order) % 4, (0, 3))
    return np.where(outer[:, None] == outer, order * order + 1 - counting, counting)


def _lux(order: int) -> np.ndarray:
    """Returns a square of twice an odd order by Conway's method: each cell of the odd square becomes a 2×2 tile."""
    half, middle = order // 2, order // 4
    letters = np.full((half, half), _X)
    letters[: middle + 1], letters[middle + 1] = _L, _U
    letters[middle, middle], letters[middle + 1, middle] = _U, _L
    tiles = 4 * (_loubere(half) - 1)[:, :, None, None] + _LUX[letters]
    return tiles.transpose(0, 2, 1, 3).reshape(order, order)


def classical_square(order: int) -> tuple[np.ndarray, str]:
    """Returns the classical magic square of an order, and the name of its method."""
    if order % 2:
        return _loubere(order), "loubere"
    return (_lux(order), "lux") if order % 4 else (_complement(order), "complement")


def rearranged(square: np.ndarray, random_seed: int) -> np.ndarray:
    """Applies one of the moves that keep both diagonals, and so keep a square magic. The random seed picks it."""
    rest, view = divmod(random_seed, len(EVERY_VIEW))
    labellings = Labellings(len(square), symmetric=True)
    if labellings.size < MAX_NUMBERED:
        [lines] = labellings.at(np.array([rest % labellings.size]))
    else:
        [lines] = labellings.drawn(1, mixed_seed(rest))
    moved = (square.T if view & TRANSPOSED else square)[lines][:, lines]
    return np.asarray(moved[:, ::-1] if view & MIRRORED else moved)
