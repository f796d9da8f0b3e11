"""Builds Latin squares with very few transversals, or very many, that need have no symmetry.

Give each point a **phase**, an angle, and each triple the sum of its three. A transversal has every point once, so the
phases of its triples add up to one **total**, the sum of all the points' phases. Now anneal a square until the phase of
each triple is near 0. If the total is half a turn, few sets of triples can reach it, so the square has few
transversals. If the total is 0, it has many. This is an approximate form of the proof that a cyclic table of even
order has none.

Angles, weights and temperatures are whole numbers, so that every machine takes the same steps.

Sources:
    The exact form is the Delta Lemma; see I. M. Wanless, "Transversals in Latin Squares: A Survey" (2011).
"""

import numpy as np

from ..chain.moves import cyclic_square, fill_cube, fill_square, make_move, propose_move
from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import kernel
from ..stats import random_below
from .draws import Draws

TURN = 4096
_ONE = 1024  # the weight of a triple whose phase is 0
_HOT, _COLD = 600, 100  # temperatures, in the same unit
_ROUNDS, _STEPS_PER_TRIPLE, _NUDGES = 3, 25, 5
_COSINES = np.rint(_ONE * np.cos(2 * np.pi / TURN * np.arange(TURN))).astype(np.int64)
_EXPONENTIAL = np.rint(-_ONE * np.log((np.arange(TURN) + 0.5) / TURN)).astype(np.int64)  # its quantiles, times _ONE


def annealing_cost(order: int) -> float:
    """Returns the nominal microseconds of `annealed_square`."""
    return 300 + _ROUNDS * _STEPS_PER_TRIPLE * order**3 / 75


@kernel
def _anneal(
    square: np.ndarray, weights: np.ndarray, cube: np.ndarray, stream: np.ndarray, exponential: np.ndarray
) -> None:
    """Replaces a square by the heaviest that a Metropolis walk of the moves of Jacobson and Matthews meets.

    Args:
        square: A Latin square, int8 of shape (n, n).
        weights: The weight of each triple, of shape (n, n, n).
        cube: Scratch space, int64 of shape (3, n, n).
        stream: The random generator's state. It is advanced.
        exponential: _EXPONENTIAL.
    """
    fill_cube(cube, square)
    steps, is_proper, improper, gain, best = _STEPS_PER_TRIPLE * weights.size, True, (0, 0, 0), 0, 0
    for step in range(steps):
        corner, opposite = propose_move(cube, stream, is_proper, improper)
        (row, column, symbol), (row2, column2, symbol2) = corner, opposite
        change = 0
        for r, c, sign in ((row, column, 1), (row2, column2, 1), (row, column2, -1), (row2, column, -1)):
            cell = weights[unsigned(r), unsigned(c)]
            change += sign * (cell[unsigned(symbol)] - cell[unsigned(symbol2)])
        temperature = _HOT - (_HOT - _COLD) * step // steps
        if change * _ONE >= -temperature * exponential[unsigned(random_below(stream, as_int64(TURN)))]:
            is_proper, improper, gain = make_move(cube, corner, opposite), opposite, gain + change
            if is_proper and gain > best:
                best = gain
                fill_square(square, cube)


def _first_phases(order: int, total: int, draws: Draws) -> np.ndarray:
    """Spreads each role's points evenly over a few equally spaced phases, and turns them all to give the total."""
    distinct = draws.choice(
        [order // 2, (order + 1) // 2, order // 2 + 1, order - 1, order + 1, 2 + draws.below(order)]
    )
    offsets = np.array([[draws.below(order)] for _ in range(3)])
    phases = (np.arange(order) * distinct + offsets) // order * TURN // distinct
    return np.asarray(phases + ((total - phases.sum() + TURN // 2) % TURN - TURN // 2) // phases.size)


def _nudged(phases: np.ndarray, square: np.ndarray) -> np.ndarray:
    """Takes a step of gradient descent that brings the triples' phases nearer to 0, and keeps the total."""
    sines = _COSINES[(phases[0][:, None] + phases[1] + phases[2][square] - TURN // 4) % TURN]
    by_symbol = np.take_along_axis(sines, square.argsort(axis=1), axis=1)
    gradient = np.stack([sines.sum(axis=1), sines.sum(axis=0), by_symbol.sum(axis=0)])
    steps = np.rint((gradient - gradient.sum() / gradient.size) * (0.11 * TURN / _ONE / len(square)))
    return np.asarray(phases - steps.astype(np.int64))


def annealed_square(order: int, few: bool, draws: Draws) -> np.ndarray:
    """Returns a random square that tends to have few transversals, or else many. It fits it and the phases in turn."""
    square, cube = cyclic_square(order), np.empty((3, order, order), np.int64)
    phases = _first_phases(order, TURN // 2 * few, draws)
    for _ in range(_ROUNDS):
        weights = _COSINES[(phases[0][:, None, None] + phases[1][:, None] + phases[2]) % TURN]
        _anneal(square, weights, cube, draws.stream, _EXPONENTIAL)
        for _ in range(_NUDGES):
            phases = _nudged(phases, square)
    return square
