"""Builds orthogonal pairs of seeds, and the magic squares that they make, in about n² log n steps.

Two squares A and B are orthogonal if no two cells hold the same pair of symbols. If both are seeds with symbols from
0, then n·A + B + 1 is a magic square.
"""

from itertools import product

import numpy as np

from ..errors import InputError

NO_PAIR = (2, 3, 6)


def are_orthogonal(first: np.ndarray, second: np.ndarray) -> bool:
    """Tells whether two squares with symbols from 0 are orthogonal."""
    return len(np.unique(len(first) * first.astype(np.int64) + second)) == first.size


def magic_from(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns the magic square n·A + B + 1 of two seeds, as int64. Raises InputError if they are not orthogonal."""
    square = len(first) * first.astype(np.int64) + second + 1
    values, times = np.unique(square, return_counts=True)
    if times.max() > 1:
        one, other = map(tuple, np.argwhere(square == values[times.argmax()])[:2].tolist())
        raise InputError(f"the seeds are not orthogonal: cells {one} and {other} hold the same pair of symbols")
    return square


def _prime_powers(number: int) -> dict[int, int]:
    """Returns the exponent of each prime that divides a number."""
    powers: dict[int, int] = {}
    for prime in range(2, number + 1):
        while number % prime == 0:
            powers[prime], number = powers.get(prime, 0) + 1, number // prime
    return powers


def _linear_seed(prime: int, power: int) -> np.ndarray:
    """Returns a seed of order prime**power that is orthogonal to its transpose.

    Its cells hold x·row + column, in the polynomials over a prime field modulo one that has none of the roots 0, 1
    and −1. Then x, x + 1 and x − 1 are units, which makes it Latin, diagonal, and orthogonal to its transpose.
    """
    places = np.arange(power)
    low_terms = next(
        np.array(terms)
        for terms in product(range(prime), repeat=power)
        if all((root**power + np.dot(terms, root**places)) % prime for root in (0, 1, -1))
    )
    digits = np.arange(prime**power)[:, None] // prime**places % prime
    times_x = np.pad(digits[:, :-1], ((0, 0), (1, 0))) - digits[:, -1:] * low_terms
    return np.asarray(sum((times_x[:, k, None] + digits[:, k]) % prime * prime**k for k in range(power)))


def why_no_pair(order: int) -> str | None:
    """Returns the reason why we cannot build an orthogonal pair of seeds of this order, or None if we can."""
    if order in NO_PAIR:
        return f"order {order} has no orthogonal pair of seeds"
    for prime in (2, 3):
        if _prime_powers(order).get(prime) == 1:
            return (
                f"order {order} has orthogonal seeds, but magicseeds has no way to build them, "
                f"since {prime} divides it and {prime**2} does not"
            )
    return None


def self_orthogonal_seed(order: int) -> np.ndarray:
    """Returns a seed that is orthogonal to its transpose, or raises InputError if we cannot build one.

    It is the product of a linear seed for each prime power in the order.
    """
    if reason := why_no_pair(order):
        raise InputError(reason)
    seed = np.zeros((1, 1), np.int64)
    for prime, power in _prime_powers(order).items():
        factor, size = _linear_seed(prime, power), len(seed) * prime**power
        seed = (seed[:, None, :, None] * len(factor) + factor[None, :, None, :]).reshape(size, size)
    return seed
