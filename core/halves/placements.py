"""The joined symbol's transversals, cut into the upper and lower parts that the join pairs up."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .geometry import PART, PART_BITS, PART_ROWS, bits_of, geometry_of
from .transversals import transversals_of


class Placements(NamedTuple):
    """The parts of a symbol's transversals with one set of fixed cells, grouped by the upper part's columns."""

    starts: np.ndarray  # [side, group]
    bits: np.ndarray  # [side, part]: its cells, padded with the spare cell PART_BITS
    numbers: np.ndarray  # [side, part]


@lru_cache(maxsize=4096)
def placements_of(order: int, group: int) -> Placements:
    """Returns the upper and lower parts of one group of transversals."""
    board, ways = geometry_of(order), transversals_of(order)
    column_of = {bit: c for (_, c), bit in board.free.items()}
    by_columns: dict[frozenset[int], tuple[dict[int, int], dict[int, int]]] = {}
    span = slice(ways.start[group], ways.start[group + 1])
    for cells, numbers in zip(ways.cells[span].tolist(), ways.numbers[span].tolist(), strict=True):
        upper, lower = by_columns.setdefault(frozenset(column_of[bit] for bit in bits_of(cells & PART)), ({}, {}))
        upper[cells & PART], lower[cells >> PART_BITS] = numbers & PART, numbers >> PART_BITS
    starts = np.array([np.cumsum([0] + [len(sides[side]) for sides in by_columns.values()]) for side in range(2)])
    shape = (2, starts.max())
    placements = Placements(starts, np.full((*shape, PART_ROWS), PART_BITS, np.uint8), np.zeros(shape, np.int64))
    for side in range(2):
        for k, (cells, number) in enumerate(part for sides in by_columns.values() for part in sides[side].items()):
            placements.bits[side, k, : cells.bit_count()], placements.numbers[side, k] = bits_of(cells), number
    return placements
