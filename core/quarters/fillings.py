"""What the entries of a pattern's matrix mean: each is the number of seeds with one filling of the diagonals.

The check that a count carries: fillings of one class have equal counts, however they were computed.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..squares.fillings import anti_diagonal_images
from .board import Board, board_of


class Orbit(NamedTuple):
    """Entries that the plan's moves turn into one another. Only their sum comes out of a run."""

    entries: list[tuple[int, int]]  # each is a derangement of the first half, and one of the second
    share: int  # what each of their seeds adds to the count, for one choice of the column boxes


class FillingClass(NamedTuple):
    filling: str  # the least anti-diagonal of the class, from the top row
    size: int


def box_permutations(board: Board) -> list[tuple[int, ...]]:
    """Lists the permutations of like boxes that keep box 0, and so keep the middle rows."""
    fixed = max(board.pattern, 1)
    return [(*range(fixed), *others) for others in permutations(range(fixed, board.boxes))]


def _inverse(permutation: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(range(len(permutation)), key=permutation.__getitem__))


def _cycles(first: tuple[int, ...], second: tuple[int, ...]) -> int:
    """Counts the cycles that the two diagonals make of the symbols, by matching them in their boxes."""
    after, unseen, cycles = dict(zip(first, second, strict=True)), set(first), 0
    while unseen:
        box, cycles = unseen.pop(), cycles + 1
        while (box := after[box]) in unseen:
            unseen.remove(box)
    return cycles


@cache
def orbits_of(board: Board) -> list[Orbit]:
    """A permutation of boxes conjugates both derangements, the half-turn swaps them, and the mirror inverts both."""
    derangements = board.derangements
    number = {derangement: place for place, derangement in enumerate(derangements)}
    images = [
        [number[tuple(to[derangement[box]] for box in _inverse(to))] for derangement in view]
        for to in box_permutations(board)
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
    rows = matrix.tolist()
    return [sum(rows[first][second] for first, second in orbit.entries) for orbit in orbits_of(board)]


def share_of(board: Board, sums: list[int]) -> int:
    """A filling with c cycles is met under 2^c colourings, of the 2^k that the moves make of one."""
    return sum(orbit.share * total for orbit, total in zip(orbits_of(board), sums, strict=True))


def _anti_diagonal(board: Board, first: int, second: int) -> np.ndarray:
    last, symbols = board.order - 1, np.zeros(board.order, np.int64)
    for symbol, (own, other) in enumerate(zip(board.derangements[first], board.derangements[second], strict=True)):
        symbols[last - own if own < board.pattern else own] = symbol
        symbols[other if other < board.pattern else last - other] = last - symbol
    return symbols


@cache
def classes_of(board: Board) -> list[FillingClass]:
    """Gives the class of each orbit's fillings, under all the moves of a seed."""
    classes = []
    for orbit in orbits_of(board):
        images = anti_diagonal_images(_anti_diagonal(board, *orbit.entries[0]))
        keys = np.unique(images @ 10 ** np.arange(board.order)[::-1])
        classes.append(FillingClass(f"{keys[0]:0{board.order}d}", len(keys)))
    return classes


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
