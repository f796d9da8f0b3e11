"""Builds orthogonal pairs of seeds, and the magic squares that they make, in about n² log n steps.

Two squares A and B are orthogonal if no two cells hold the same pair of symbols. If both are seeds with symbols from
0, then n·A + B + 1 is a magic square.

A move applied to both seeds of an orthogonal pair gives another such pair, so one seed's mates give all the pairs of
its main class.
"""

from collections.abc import Iterator
from itertools import product
from math import gcd, prod

import numpy as np

from ..errors import InputError
from ..kinds.table import KINDS
from ..squares.board import check_latin
from ..squares.symmetry import images, moves, normalize
from .starters import hole_order, stored_orders, stored_pair

NO_PAIR = (2, 3, 6)  # the orders without an orthogonal pair of seeds
_BATCH_PAIRS = 50_000


def magic_from(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns the magic square n·A + B + 1 of two seeds, as int64. Raises InputError if they are not orthogonal."""
    square = len(first) * first.astype(np.int64) + second + 1
    values, times = np.unique(square, return_counts=True)
    if times.max() > 1:
        one, other = map(tuple, np.argwhere(square == values[times.argmax()])[:2].tolist())
        raise InputError(f"the seeds are not orthogonal: cells {one} and {other} hold the same pair of symbols")
    return square


def check_pair(pair: np.ndarray) -> None:
    """Raises InputError with the reason unless two squares are orthogonal seeds."""
    for seed in pair:
        check_latin(seed, diagonals=True)
    magic_from(*pair)


def _prime_powers(number: int) -> dict[int, int]:
    """Returns the exponent of each prime that divides a number."""
    powers: dict[int, int] = {}
    for prime in range(2, number + 1):
        while number % prime == 0:
            powers[prime], number = powers.get(prime, 0) + 1, number // prime
    return powers


def _linear_seed(prime: int, power: int) -> np.ndarray:
    """Returns a seed of order prime**power that is orthogonal to its transpose.

    Its cells hold x·row + column in the ring GF(prime)[x] / (p), where the polynomial p has none of the roots 0, 1
    and −1. Then x, x + 1 and x − 1 are invertible, which makes it Latin, diagonal and self-orthogonal.
    """
    exponents = np.arange(power)
    low_coefficients = next(
        np.array(coefficients)
        for coefficients in product(range(prime), repeat=power)
        if all((root**power + np.dot(coefficients, root**exponents)) % prime for root in (0, 1, -1))
    )
    digits = np.arange(prime**power)[:, None] // prime**exponents % prime
    times_x = np.pad(digits[:, :-1], ((0, 0), (1, 0))) - digits[:, -1:] * low_coefficients
    return np.asarray(sum((times_x[:, k, None] + digits[:, k]) % prime * prime**k for k in range(power)))


def why_no_linear_pair(order: int) -> str | None:
    """Returns the reason why `self_orthogonal_seed` cannot build this order, or None if it can."""
    if order in NO_PAIR:
        return f"order {order} has no orthogonal pair of seeds"
    for prime in (2, 3):
        if _prime_powers(order).get(prime) == 1:
            return f"{prime} divides {order} and {prime**2} does not"
    return None


def _product(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Returns the direct product of two seeds, or of two pairs."""
    size = outer.shape[-1] * inner.shape[-1]
    blocks = outer[..., :, None, :, None] * inner.shape[-1] + inner[..., None, :, None, :]
    return np.asarray(blocks.reshape(*outer.shape[:-2], size, size))


def self_orthogonal_seed(order: int) -> np.ndarray:
    """Returns a seed that is orthogonal to its transpose: the product of a linear seed for each prime power."""
    if reason := why_no_linear_pair(order):
        raise InputError(reason)
    seed = np.zeros((1, 1), np.int64)
    for prime, power in _prime_powers(order).items():
        seed = _product(seed, _linear_seed(prime, power))
    return seed


def _stored_factors(order: int) -> list[int] | None:
    """Lists stored orders whose product leaves a factor that has a linear pair. Returns None if there are none."""
    if not why_no_linear_pair(order):
        return []
    for factor in stored_orders():
        if order % factor == 0 and (others := _stored_factors(order // factor)) is not None:
            return [factor, *others]
    return None


def why_no_pair(order: int) -> str | None:
    """Returns the reason why we cannot build an orthogonal pair of seeds of this order, or None if we can."""
    if order in NO_PAIR:
        return why_no_linear_pair(order)
    if _stored_factors(order) is None:
        return f"order {order} has orthogonal seeds, but magicseeds lacks a construction for them"
    return None


def _linear_pair(order: int) -> np.ndarray:
    seed = self_orthogonal_seed(order)
    return np.array([seed, seed.T])


def built_pair(order: int) -> np.ndarray:
    """Returns two orthogonal seeds, checked, as int64 of shape (2, n, n). Raises InputError if we cannot build them."""
    if (factors := _stored_factors(order)) is None:
        raise InputError(why_no_pair(order))
    pair = _linear_pair(order // prod(factors))
    for factor in factors:
        pair = _product(pair, stored_pair(factor, _linear_pair(hole_order(factor))))
    if factors:  # a linear pair is correct by construction, but a data file may be damaged
        check_pair(pair)
    return pair


def pandiagonal_pair(order: int) -> np.ndarray | None:
    """Returns two orthogonal pandiagonal seeds, or None. They exist only if 2 and 3 do not divide the order."""
    if gcd(order, 6) > 1:
        return None
    rows, columns = np.indices((order, order))
    return np.array([2 * rows + columns, rows + 2 * columns]) % order


def class_of(seed: np.ndarray, kind: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Returns the normalized seeds of a seed's main class, sorted and perhaps only of one kind, and a move to each."""
    every = images(seed)
    _, chosen = np.unique(every.reshape(len(every), -1).view(f"V{seed.size}").ravel(), return_index=True)
    if kind:
        chosen = chosen[KINDS[kind].holds(every[chosen])]
    return every[chosen], moves(len(seed))[chosen]


def moved_pairs(
    firsts: np.ndarray, to_firsts: np.ndarray, mates: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yields a main class's pairs in batches, given the result of `class_of` for a seed and some of its mates."""
    count, order, _ = mates.shape
    size = max(_BATCH_PAIRS // max(count, 1), 1)
    for start in range(0, len(firsts), size):
        seconds = mates.reshape(count, order * order)[:, to_firsts[start : start + size]].swapaxes(0, 1)
        yield firsts[start : start + size].repeat(count, axis=0), normalize(seconds.reshape(-1, order, order))
