"""Builds a magic square of any order but 2 in about n² steps, by the classical methods."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..loubere.walk import Walk, centred_start, walk_square
from ..squares.symmetry import EVERY_VIEW, MIRRORED, TRANSPOSED
from ..stats import mixed_seed
from .labellings import MAX_NUMBERED, Labellings

_L, _U, _X = range(3)
_LUX = np.array([[[4, 1], [2, 3]], [[1, 4], [2, 3]], [[1, 4], [3, 2]]])


# The step and the jump of each walk. From the centred start, each makes an associative square at every odd order.
_WALKS = {"loubere": ((-1, 1), (-2, 0)), "siamese": ((-1, 1), (1, 0)), "knight": ((-2, 1), (0, 2))}


def named_walk(method: str, order: int) -> Walk | None:
    """Returns the walk that a method takes at an odd order, or None if the method is not a walk."""
    if method not in _WALKS:
        return None
    step, jump = _WALKS[method]
    return Walk(order, *centred_start(order, *jump), *step, *jump)


def _walked(method: str, order: int) -> np.ndarray:
    walk = named_walk(method, order)
    assert walk is not None
    return walk_square(walk)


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
    tiles = 4 * (_walked("loubere", half) - 1)[:, :, None, None] + _LUX[letters]
    return tiles.transpose(0, 2, 1, 3).reshape(order, order)


def _strachey(order: int) -> np.ndarray:
    """Returns a square of twice an odd order: a Siamese square in each quarter, with cells swapped up and down."""
    half, middle = order // 2, order // 4
    is_swapped = np.zeros((half, order), bool)
    is_swapped[:, :middle] = is_swapped[:, order - middle + 1 :] = True
    is_swapped[middle, 0], is_swapped[middle, middle] = False, True
    upper, lower = np.repeat([0, 2], half), np.repeat([3, 1], half)  # the sequence in which the quarters are filled
    ranks = np.vstack([np.where(is_swapped, lower, upper), np.where(is_swapped, upper, lower)])
    return np.asarray(np.tile(_walked("siamese", half), (2, 2)) + half * half * ranks)


class Method(NamedTuple):
    """A classical method. It builds the orders that are congruent to one of its `remainders` modulo 4."""

    build: Callable[[int], np.ndarray]
    remainders: tuple[int, ...]
    in_words: str


CLASSICAL = {
    "loubere": Method(partial(_walked, "loubere"), (1, 3), "the Loubère walk, from above the centre"),
    "siamese": Method(partial(_walked, "siamese"), (1, 3), "the Siamese walk, from the middle of the top row"),
    "knight": Method(partial(_walked, "knight"), (1, 3), "the knight's walk, by 2 up and 1 right"),
    "lux": Method(_lux, (2,), "Conway's LUX method"),
    "strachey": Method(_strachey, (2,), "Strachey's method of four quarters"),
    "complement": Method(_complement, (0,), "complementing the diagonals of each 4×4 block"),
}


def methods_for(order: int) -> list[str]:
    """Returns the classical methods that build an order. The first is the default."""
    return [name for name, method in CLASSICAL.items() if order % 4 in method.remainders]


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
