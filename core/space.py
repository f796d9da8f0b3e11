"""A search space: which seeds a count or a listing is about, and how to search for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from .backtrack import sampling, search
from .squares import symmetry
from .squares.board import empty_square, normalized_start
from .squares.fillings import filling_classes
from .squares.notation import search_square


@dataclass(frozen=True)
class SearchSpace:
    """It owns the start of the search, the moves that keep the space, and the kernel that searches it."""

    order: int
    given: str | None = None  # a partial square that every seed completes
    all_labellings: bool = False  # without this or `given`, the seeds are the normalized ones
    use_symmetry: bool = True  # whether a count may search one start for each class under the moves

    @property
    def is_whole(self) -> bool:
        """Whether it is all the normalized seeds of its order, with every move at hand."""
        return self.use_symmetry and self.given is None and not self.all_labellings

    def start(self) -> np.ndarray:
        """The partial square whose completions are the seeds."""
        if self.given:
            return search_square(self.given)
        return empty_square(self.order) if self.all_labellings else normalized_start(self.order)

    def weighted_starts(self) -> tuple[np.ndarray, np.ndarray]:
        """Partial squares and their weights. The sum of weight × completions is the number of seeds."""
        if self.is_whole:
            return filling_classes(self.order)
        return self.start()[None], np.ones(1, np.int64)

    def random_image(self, prefix: np.ndarray, rng: Random) -> np.ndarray:
        """Another partial square with as many completions as this one."""
        return symmetry.random_image(prefix, rng)

    def rough_count(self, prefix: np.ndarray, tries: int) -> int:
        return sampling.rough_count(prefix, tries)

    def count_in_steps(self, prefix: np.ndarray) -> Iterator[int]:
        return search.count_in_steps(prefix)

    def list_in_steps(self, prefixes: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        return search.list_in_steps(prefixes)
