"""Estimates from random samples, with their standard errors."""

import sys
from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple


class Estimated(NamedTuple):
    """An estimate and its standard error."""

    value: float
    error: float


def from_sums(size: int, total: float, squares: float, scale: float = 1, population: float = inf) -> Estimated:
    """Estimates `scale` times the mean, from a sample's size, its sum and the sum of its squares.

    Give `population` if the sample was drawn without replacement from that many items. Sums that are Python ints are
    used exactly. For floats, a spread that the rounding of the sums can explain counts as none.
    """
    spread = size * squares - total * total
    rounding = 0 if isinstance(spread, int) else 2 * (size + 1) * sys.float_info.epsilon * size * squares
    variance = spread / (size * max(size - 1, 1)) if spread > rounding else 0
    return Estimated(scale * total / size, scale * sqrt(variance / size * (1 - size / population)))


def from_sample(values: Sequence[float], scale: float) -> Estimated:
    """Estimates `scale` times the mean of what the values were drawn from. Equal values give an error of exactly 0."""
    offsets = [value - values[0] for value in values]  # they have the same spread, and lose less to rounding
    _, error = from_sums(len(values), sum(offsets), sum(offset * offset for offset in offsets), scale)
    return Estimated(scale * sum(values) / len(values), error)


def largest_from(values: Sequence[float]) -> Estimated:
    """Estimates a population's largest value: the sample's largest, plus the gap between that and the next largest."""
    *_, second, first = sorted([*values[:1], *values])
    return Estimated(2 * first - second, first - second)
