"""Deals a pattern's shards out into units of about equal cost.

Stored runs rest on every number here, so none may change with the kernels: they are a plan, and no measurement.
"""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..stats.shuffle import shuffled
from ..steps import Steps, as_part
from .board import Board
from .fillings import orbit_sums
from .shards import Shards, moved_sums, shards_of
from .workshop import Side, Workshop, whole_shard

_STRIP = 128  # a shard too large for one unit is cut at multiples of so many bands of its second side


class Piece(NamedTuple):
    """Consecutive shards with one second side, or one shard with only some of that side's bands."""

    cost: int
    shards: range
    bands: range


def cost_of(second_bands: np.ndarray | int, first_bands: np.ndarray | int, splits: np.ndarray | int) -> np.ndarray:
    return np.asarray((second_bands + 50) * (first_bands + 40) * (splits + 2) + 40_000)


def _strips(shard: int, cost: int, bands: int, most: int) -> Iterator[Piece]:
    steps = -(-bands // _STRIP)
    count = min(-(-cost // most), steps)
    for first, end in pairwise(min(steps * strip // count * _STRIP, bands) for strip in range(count + 1)):
        yield Piece(cost * (end - first) // bands, range(shard, shard + 1), range(first, end))


def _pieces(shards: Shards, costs: np.ndarray, most: int) -> Iterator[Piece]:
    """Each piece builds its second side's tables, so it takes as many of that side's shards as `most` allows."""
    spent = np.append(0, np.cumsum(costs))
    for first, side_end in pairwise(np.flatnonzero(np.diff(shards.second, prepend=-1, append=-1)).tolist()):
        bands = int(shards.second_bands[first])
        while first < side_end:
            end = min(int(np.searchsorted(spent, spent[first] + most, "right")) - 1, side_end)
            if end > first:
                yield Piece(int(spent[end] - spent[first]), range(first, end), range(bands))
            else:
                yield from _strips(first, int(costs[first]), bands, most)
            first = max(end, first + 1)


class Units:
    """The units of one pattern, in a pseudo-random sequence."""

    def __init__(self, board: Board, count: int) -> None:
        self.board, self.shards = board, shards_of(board)
        self.costs = cost_of(self.shards.second_bands, self.shards.first_bands, self.shards.splits)
        self.pieces: list[list[Piece]] = [[] for _ in range(count)]
        loads, numbers = [(0, place) for place in range(count)], shuffled(np.arange(count), count).tolist()
        pieces = _pieces(self.shards, self.costs, int(self.costs.sum()) // count + 1)
        for piece in sorted(pieces, key=lambda piece: -piece.cost):  # each goes to the unit with the least so far
            load, place = loads[0]
            self.pieces[numbers[place]].append(piece)
            heapq.heapreplace(loads, (load + piece.cost, place))

    def size_of(self, unit: int) -> tuple[int, int]:
        """Gives a unit's shards, of which one may be cut, and the footprints that they stand for."""
        shards, footprints = 0, 0
        for piece in self.pieces[unit]:
            own = slice(piece.shards.start, piece.shards.stop)
            per_band = self.shards.weight[own] * self.shards.first_bands[own] * self.shards.splits[own]
            shards, footprints = shards + len(piece.shards), footprints + int(per_band.sum()) * len(piece.bands)
        return shards, footprints

    def count(self, shop: Workshop, unit: int, boxes: tuple[int, ...]) -> Steps[list[int]]:
        """Returns a unit's weighted sum for each orbit of entries.

        It moves the boxes of each whole shard to `boxes` first, which leads by other paths to the same sums.
        """
        board = self.board
        total = np.zeros((len(board.derangements),) * 2, object)
        spent, cost = 0, sum(piece.cost for piece in self.pieces[unit])
        for piece in self.pieces[unit]:
            is_whole = len(piece.bands) == self.shards.second_bands[piece.shards.start]
            seconds, middles = (
                moved_sums(board, sums[piece.shards], boxes if is_whole else tuple(range(board.boxes))).tolist()
                for sums in (self.shards.second, self.shards.middle)
            )
            second = Side(seconds[0], board.bands(seconds[0])[piece.bands])
            shards = [whole_shard(board, second.sums, middle) for middle in middles]
            matrices = yield from as_part(shop.count(board, second, shards), spent / cost, piece.cost / cost)
            spent += piece.cost
            for weight, matrix in zip(self.shards.weight[piece.shards].tolist(), matrices, strict=True):
                total += weight * matrix
        return orbit_sums(board, total)
