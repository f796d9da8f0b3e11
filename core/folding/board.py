"""The board, folded by a group of moves."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .moves import Move, generated_group, moved_cells, normalizer

Trace = tuple[int, int]  # the folded diagonal cells of an option, ascending; the same one twice if it has only one


class CellOrbits(NamedTuple):
    """The orbits of off-diagonal cells that a transversal can contain, under that transversal's stabilizer."""

    lines: np.ndarray  # the lines of each, as bits
    cells: np.ndarray  # the folded cell that each lies in


class Anchor(NamedTuple):
    """The two diagonal cells of a transversal, or the centre alone. They determine its stabilizer."""

    lines: int
    orbits: CellOrbits


class Board:
    """The orbits of a group of moves on the cells and lines of the board. An orbit of lines is a **folded line**.

    Attributes:
        plain, diagonal: The lowest cell of each folded cell off the diagonals (a **plain** one), and on them.
        number: For each cell, the index of its folded cell in one of those two.
        folded_lines: The lowest line of each folded line. `folded_line_of` has the index of the one that a line is in.
        plain_counts, diagonal_counts: For each folded cell, its number of cells in each of those lowest lines.
    """

    def __init__(self, order: int, generators: Sequence[Move]) -> None:
        self.order, self.generators, self.group = order, generators, generated_group(order, generators)
        cells = np.arange(order * order)
        rows, columns = np.divmod(cells, order)
        self._lines = 1 << rows | 1 << (order + columns)
        self._images = moved_cells(np.array(self.group), cells)
        self._is_plain = (rows != columns) & (rows + columns != order - 1)
        lowest = self._images.min(axis=0)
        self.number = np.empty(len(cells), np.int64)
        self.plain, self.number[self._is_plain] = np.unique(lowest[self._is_plain], return_inverse=True)
        self.diagonal, self.number[~self._is_plain] = np.unique(lowest[~self._is_plain], return_inverse=True)
        self.folded_lines, self.folded_line_of = np.unique(np.min(self.group, axis=0), return_inverse=True)
        in_line = self._lines[:, None] >> self.folded_lines & 1
        self.plain_counts = (self.plain[:, None] == lowest) @ in_line
        self.diagonal_counts = (self.diagonal[:, None] == lowest) @ in_line
        self._diagonal_sizes: list[int] = np.bincount(self.number[~self._is_plain]).tolist()
        self._orbits: dict[bytes, CellOrbits] = {}

    @cached_property
    def normalizer(self) -> np.ndarray:
        return normalizer(self.order, self.generators, self.group)

    def symbols(self, trace: Trace) -> int:
        """Returns the number of transversals in an option with this trace."""
        cells = sum(self._diagonal_sizes[cell] for cell in set(trace))
        return (cells + 1) // 2  # each has two diagonal cells, or the centre

    def _orbits_under(self, stabilizer: np.ndarray) -> CellOrbits:
        """Returns the orbits for a transversal that the masked moves fix, and the others map to disjoint ones."""
        if stabilizer.tobytes() not in self._orbits:
            cells = np.arange(self.order**2)
            images, fixing = self._images[stabilizer], self._images == cells
            sizes = len(images) // fixing[stabilizer].sum(axis=0)
            lines = np.bitwise_or.reduce(self._lines[images])
            has_distinct_lines = (lines[:, None] >> np.arange(2 * self.order) & 1).sum(axis=1) == 2 * sizes
            is_least = images.min(axis=0) == cells
            usable = self._is_plain & has_distinct_lines & ~fixing[~stabilizer].any(axis=0) & is_least
            self._orbits[stabilizer.tobytes()] = CellOrbits(lines[usable], self.number[usable])
        return self._orbits[stabilizer.tobytes()]

    @cached_property
    def anchors(self) -> dict[Trace, list[Anchor]]:
        """One anchor of each orbit that a seed may hold, by trace."""
        order, images, lines = self.order, self._images.T.tolist(), self._lines.tolist()
        main, anti = [row * (order + 1) for row in range(order)], [(row + 1) * (order - 1) for row in range(order)]
        centre = set(main) & set(anti)
        pairs = [(x, y) for x in main for y in anti if not lines[x] & lines[y] and centre.isdisjoint((x, y))]
        anchors, seen = defaultdict(list), set[frozenset[int]]()
        for x, y in [*pairs, *zip(centre, centre, strict=True)]:
            orbit = [frozenset(image) for image in zip(images[x], images[y], strict=True)]
            if orbit[0] in seen or any(0 < len(image & orbit[0]) < len(image) for image in orbit):
                continue
            seen.update(orbit)
            orbits = self._orbits_under(np.array([image == orbit[0] for image in orbit]))
            used = lines[x] | lines[y]
            if used | np.bitwise_or.reduce(orbits.lines[orbits.lines & used == 0]) == (1 << 2 * order) - 1:
                low, high = sorted(self.number[[x, y]].tolist())
                anchors[low, high].append(Anchor(used, orbits))
        return dict(anchors)
