"""Turns a pattern's matrix into counts. Each entry is the number of seeds with one filling of the diagonals.

Fillings of one class have equal counts, and most classes are reached by several orbits of entries. Comparing those
gives a count its built-in check.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..squares.fillings import anti_diagonal_images, filling_keys
from .board import Board, board_of


class Orbit(NamedTuple):
    """Entries of the matrix that the plan's moves map to one another. A run computes only their sum."""

    entries: list[tuple[int, int]]  # each is a derangement of the first half, and one of the second
    weight: int  # what each of their seeds adds to the count, for one choice of the column boxes


class FillingClass(NamedTuple):
    """A class of fillings that the moves of a seed map to one another."""

    filling: str  # the least anti-diagonal of the class, from the top row
    size: int


class ClassCount(NamedTuple):
    """The counts that were computed for one class of fillings."""

    filling: str
    class_size: int
    counts: list[Fraction]  # one from each orbit of entries, and so computed from different shards or products

    @property
    def agrees(self) -> bool:
        """Whether all the counts are the same integer."""
        return len(set(self.counts)) == 1 and self.counts[0].denominator == 1


def box_permutations(board: Board) -> list[tuple[int, ...]]:
    """Lists the permutations of boxes that preserve the pattern and fix box 0, and so the middle rows."""
    fixed = max(board.pattern, 1)
    return [(*range(fixed), *others) for others in permutations(range(fixed, board.boxes))]


def _inverse(permutation: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(range(len(permutation)), key=permutation.__getitem__))


def _cycles(first: tuple[int, ...], second: tuple[int, ...]) -> int:
    """Returns c(d, e): the number of cycles in which the two diagonals link the symbols."""
    successor, unseen, cycles = dict(zip(first, second, strict=True)), set(first), 0
    while unseen:
        box, cycles = unseen.pop(), cycles + 1
        while (box := successor[box]) in unseen:
            unseen.remove(box)
    return cycles


@cache
def orbits_of(board: Board) -> list[Orbit]:
    """Returns the orbits of the matrix's entries under the plan's moves.

    A permutation of boxes conjugates both derangements, the half-turn swaps them, and the mirror inverts both.
    """
    derangements = board.derangements
    index_by_derangement = {derangement: index for index, derangement in enumerate(derangements)}
    images = [
        [
            index_by_derangement[tuple(permutation[derangement[box]] for box in _inverse(permutation))]
            for derangement in view
        ]
        for permutation in box_permutations(board)
        for view in (derangements, [_inverse(derangement) for derangement in derangements])
    ]
    orbits, seen = [], set()
    for first, second in np.ndindex(len(derangements), len(derangements)):
        if (first, second) not in seen:
            moved = {(image[first], image[second]) for image in images}
            entries = sorted(moved | {(other, one) for one, other in moved})
            seen.update(entries)
            orbits.append(Orbit(entries, 2 ** (board.boxes - _cycles(derangements[first], derangements[second]))))
    return orbits


def orbit_sums(board: Board, matrix: np.ndarray) -> list[int]:
    """Returns the sum of the matrix's entries in each orbit."""
    rows = matrix.tolist()
    return [sum(rows[first][second] for first, second in orbit.entries) for orbit in orbits_of(board)]


def contribution_of(board: Board, sums: list[int]) -> int:
    """Returns Σ 2^(k − c) · M[d, e], from the sum of each orbit.

    A filling with c cycles has 2^c colourings, and each colouring counted stands for 2^k by the half-turns of boxes.
    """
    return sum(orbit.weight * total for orbit, total in zip(orbits_of(board), sums, strict=True))


def _anti_diagonal(board: Board, first: int, second: int) -> np.ndarray:
    """Returns the anti-diagonal, from the top row, of the filling for the entry M[first, second]."""
    last, symbols = board.order - 1, np.zeros(board.order, np.int64)
    for symbol, (own, other) in enumerate(zip(board.derangements[first], board.derangements[second], strict=True)):
        symbols[last - own if own < board.pattern else own] = symbol
        symbols[other if other < board.pattern else last - other] = last - symbol
    return symbols


@cache
def classes_of(board: Board) -> list[FillingClass]:
    """Returns the class of each orbit's fillings, under all the moves of a seed."""
    classes = []
    for orbit in orbits_of(board):
        images = anti_diagonal_images(_anti_diagonal(board, *orbit.entries[0]))
        keys = filling_keys(images)
        classes.append(FillingClass("".join(map(str, images[keys.argmin()])), len(np.unique(keys))))
    return classes


def class_counts(order: int, finished: dict[int, list[int]]) -> list[ClassCount]:
    """Returns the counts of the classes that the finished patterns reach, ascending, from each one's orbit sums."""
    counts = defaultdict(list)
    for pattern, sums in finished.items():
        board = board_of(order, pattern)
        for orbit, filling_class, total in zip(orbits_of(board), classes_of(board), sums, strict=True):
            counts[filling_class].append(Fraction(total, len(orbit.entries)))
    return [ClassCount(*filling_class, counts[filling_class]) for filling_class in sorted(counts)]
