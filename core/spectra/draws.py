"""The random choices of a search."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..stats import fill_with_fractions, new_stream

Item = TypeVar("Item")
_BATCH = 1024


class Draws:
    """One stream for the kernels and for Python, which takes its numbers in batches, since a kernel call is slow."""

    def __init__(self, random_seed: int) -> None:
        self.stream = new_stream(random_seed)
        self._fractions: list[float] = []

    def fractions(self, count: int) -> np.ndarray:
        fill_with_fractions(self.stream, fractions := np.empty(count))
        return fractions

    def below(self, bound: int) -> int:
        if not self._fractions:
            self._fractions = self.fractions(_BATCH).tolist()
        return int(self._fractions.pop() * bound)

    def one_in(self, times: int) -> bool:
        return self.below(times) == 0

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]
