"""The check that a count carries: fillings of one class have equal counts, however they were computed."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from .board import board_of
from .fillings import classes_of, orbits_of


class ClassCount(NamedTuple):
    filling: str
    class_size: int
    counts: list[Fraction]  # one from each orbit of entries, and so from other shards or other products

    @property
    def agrees(self) -> bool:
        return len(set(self.counts)) == 1 and self.counts[0].denominator == 1


def class_counts(order: int, finished: dict[int, list[int]]) -> list[ClassCount]:
    """Takes the sums of the orbits of each finished pattern, and gives the classes that those reach, ascending."""
    counts = defaultdict(list)
    for pattern, sums in finished.items():
        board = board_of(order, pattern)
        for orbit, filling_class, total in zip(orbits_of(board), classes_of(board), sums, strict=True):
            counts[filling_class].append(Fraction(total, len(orbit.entries)))
    return [ClassCount(*filling_class, counts[filling_class]) for filling_class in sorted(counts)]
