"""Estimates from random samples, with their standard errors."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple


class Estimated(NamedTuple):
    value: float
    error: float


def from_sums(size: int, total: float, squares: float, scale: float = 1, population: float = inf) -> Estimated:
    """A multiple of the mean, from a sample's sum and sum of squares. A finite population is not drawn from twice."""
    variance = max(size * squares - total * total, 0) / (size * max(size - 1, 1))
    return Estimated(scale * total / size, scale * sqrt(variance / size * (1 - size / population)))


def from_sample(values: Sequence[float], scale: float) -> Estimated:
    return from_sums(len(values), sum(values), sum(value * value for value in values), scale)


def largest_from(values: Sequence[float]) -> Estimated:
    """The largest value there is. It lies about as far past the sample's largest as that lies past the next."""
    *_, second, first = sorted([*values[:1], *values])
    return Estimated(2 * first - second, first - second)
