"""The board, folded by a group of moves."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .moves import Move, generated_group, moved_cells, normalizer

Trace = tuple[int, int]  # the folded diagonal cells of an option, ascending; the same one twice if it has only one


class Pieces(NamedTuple):
    """The orbits of plain cells that a transversal can hold, under the moves that keep that transversal."""

    lines: np.ndarray  # the lines of each, as bits
    cells: np.ndarray  # the folded cell that each lies in


class Start(NamedTuple):
    """The two diagonal cells of a transversal, or the centre alone. They determine which moves must keep it."""

    lines: int
    pieces: Pieces


class Board:
    """The orbits of a group of moves on the cells and lines of the board. An orbit of lines is a **band**.

    Attributes:
        plain, diagonal: The lowest cell of each folded cell off the diagonals, and on them.
        number: For each cell, the index of its folded cell in one of those two.
        bands: The lowest line of each band. `band_of` has the index of each line's band.
        plain_counts, diagonal_counts: A row for each folded cell, with its number of cells in one line of each band.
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
        self.bands, self.band_of = np.unique(np.min(self.group, axis=0), return_inverse=True)
        in_band = self._lines[:, None] >> self.bands & 1
        self.plain_counts = (self.plain[:, None] == lowest) @ in_band
        self.diagonal_counts = (self.diagonal[:, None] == lowest) @ in_band
        self._diagonal_sizes: list[int] = np.bincount(self.number[~self._is_plain]).tolist()
        self._pieces: dict[bytes, Pieces] = {}

    @cached_property
    def normalizer(self) -> np.ndarray:
        return normalizer(self.order, self.generators, self.group)

    def symbols(self, trace: Trace) -> int:
        """Returns the number of transversals in an option with this trace."""
        cells = sum(self._diagonal_sizes[cell] for cell in set(trace))
        return (cells + 1) // 2  # each has two diagonal cells, or the centre

    def _pieces_under(self, keeping: np.ndarray) -> Pieces:
        """Returns the pieces for a transversal that the masked moves keep, and the others map to disjoint ones."""
        if keeping.tobytes() not in self._pieces:
            cells = np.arange(self.order**2)
            images, fixing = self._images[keeping], self._images == cells
            sizes = len(images) // fixing[keeping].sum(axis=0)
            lines = np.bitwise_or.reduce(self._lines[images])
            has_distinct_lines = (lines[:, None] >> np.arange(2 * self.order) & 1).sum(axis=1) == 2 * sizes
            usable = self._is_plain & has_distinct_lines & ~fixing[~keeping].any(axis=0) & (images.min(axis=0) == cells)
            self._pieces[keeping.tobytes()] = Pieces(lines[usable], self.number[usable])
        return self._pieces[keeping.tobytes()]

    @cached_property
    def starts(self) -> dict[Trace, list[Start]]:
        """One start of each orbit that a seed may hold, by trace."""
        order, images, lines = self.order, self._images.T.tolist(), self._lines.tolist()
        main, anti = [row * (order + 1) for row in range(order)], [(row + 1) * (order - 1) for row in range(order)]
        centre = set(main) & set(anti)
        pairs = [(x, y) for x in main for y in anti if not lines[x] & lines[y] and centre.isdisjoint((x, y))]
        starts, seen = defaultdict(list), set[frozenset[int]]()
        for x, y in [*pairs, *zip(centre, centre, strict=True)]:
            orbit = [frozenset(image) for image in zip(images[x], images[y], strict=True)]
            if orbit[0] in seen or any(0 < len(image & orbit[0]) < len(image) for image in orbit):
                continue
            seen.update(orbit)
            pieces = self._pieces_under(np.array([image == orbit[0] for image in orbit]))
            used = lines[x] | lines[y]
            if used | np.bitwise_or.reduce(pieces.lines[pieces.lines & used == 0]) == (1 << 2 * order) - 1:
                low, high = sorted(self.number[[x, y]].tolist())
                starts[low, high].append(Start(used, pieces))
        return dict(starts)
