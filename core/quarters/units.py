"""Deals a pattern's shards out into units of about equal cost.

Stored runs rest on every number here, so none may change with the kernels: they are a plan, and no measurement.

The shards of a pattern: one from each orbit under the permutations of like boxes, the half-turn and the mirror.

Measures what a unit costs, by timing one of its shards, or a part of a large one.
"""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from time import thread_time
from typing import NamedTuple

import numpy as np

from ..stats import shuffled
from ..steps import Steps, as_part, finish
from .board import DIGIT_BITS, SUMS_OF, Board
from .counter import Shard, ShardCounter, Side, turns_of, whole_shard
from .fillings import box_permutations, orbit_sums


class Shards(NamedTuple):
    """Each field has an entry for each shard. They ascend by their second side, and then by their middle."""

    second: np.ndarray  # the sums of the larger side
    middle: np.ndarray
    weight: np.ndarray  # the shards that it stands for
    second_bands: np.ndarray
    first_bands: np.ndarray
    splits: np.ndarray


def moved_sums(board: Board, sums: np.ndarray, boxes: tuple[int, ...], mirror: bool = False) -> np.ndarray:
    """Takes box i to `boxes[i]`. The mirror exchanges the two columns of each row box."""
    image = np.zeros_like(sums)
    for column in range(board.order):
        side, box = divmod(column, board.boxes)
        to = boxes[box] + board.boxes * (side ^ (mirror and box >= board.pattern))
        image |= ((sums >> (DIGIT_BITS * column)) & 15) << (DIGIT_BITS * to)
    return image


def _all_sides(board: Board) -> tuple[np.ndarray, np.ndarray]:
    """Lists the sums that lower bands can have, ascending, and the number of bands with each."""
    sums, bands = np.zeros(1, np.int64), np.ones(1, np.int64)
    for rows in board.lower_rows[1:]:
        sums, places = np.unique(np.add.outer(sums, SUMS_OF[rows]).ravel(), return_inverse=True)
        bands = np.bincount(places, bands.repeat(len(rows))).astype(np.int64)
    return sums, bands


def _turned_middle(board: Board, middles: np.ndarray) -> np.ndarray:
    return np.asarray(2 * board.ones - board.turned(middles))


def _mirror_weights(board: Board, middles: np.ndarray) -> np.ndarray:
    """In pattern 2 the mirror mixes the bands, but it still maps all the shards of one middle to all those of another.

    So the greater middle counts twice, and the lesser not at all.
    """
    if board.pattern < 2:
        return np.ones_like(middles)
    views = (middles, _turned_middle(board, middles))
    own, mirrored = (
        np.max([moved_sums(board, view, boxes, mirror) for view in views for boxes in box_permutations(board)], axis=0)
        for mirror in (False, True)
    )
    return np.asarray(1 + np.sign(own - mirrored))


def shards_of(board: Board) -> Shards:
    """Of each orbit it takes the greatest shard among those whose second side is the larger."""
    sides, bands = _all_sides(board)
    rows = board.lower_rows[0]
    middles, splits = np.unique(np.add.outer(SUMS_OF[board.opposite(rows)], SUMS_OF[rows]), return_counts=True)
    moves = [(boxes, mirror) for boxes in box_permutations(board) for mirror in {False, board.pattern < 2}]
    side_images = np.array([moved_sums(board, sides, *move) for move in moves])
    middle_images = np.array([np.searchsorted(middles, moved_sums(board, middles, *move)) for move in moves])
    greatest_sides, mirror_weights = np.flatnonzero(side_images.max(axis=0) == sides), _mirror_weights(board, middles)

    # From here on, sides and middles go by their places in those lists.
    found = []
    for place in np.flatnonzero(mirror_weights):
        wanted = board.first_sums(sides[greatest_sides], middles[place])
        firsts = np.searchsorted(sides, wanted).clip(max=len(sides) - 1)
        kept = (sides[firsts] == wanted) & (bands[firsts] <= bands[greatest_sides])
        found.append([greatest_sides[kept], firsts[kept], np.full(np.count_nonzero(kept), place)])
    second, first, middle = np.concatenate(found, axis=1)

    own, fixing = sides[second] * len(middles) + middle, np.zeros(len(second), np.int64)
    is_greatest, can_turn = np.ones(len(second), np.bool_), np.flatnonzero(bands[first] == bands[second])
    turned = np.searchsorted(middles, _turned_middle(board, middles))[middle[can_turn]]
    for side_image, middle_image in zip(side_images, middle_images, strict=True):
        for which, from_side, from_middle in ((slice(None), second, middle), (can_turn, first[can_turn], turned)):
            image = side_image[from_side] * len(middles) + middle_image[from_middle]
            is_greatest[which] &= image <= own[which]
            fixing[which] += image == own[which]

    kept = np.flatnonzero(is_greatest)[np.argsort(own[is_greatest])]
    second, first, middle = second[kept], first[kept], middle[kept]
    weights = 2 * len(moves) // fixing[kept] * mirror_weights[middle]
    return Shards(sides[second], middles[middle], weights, bands[second], bands[first], splits[middle])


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

    def count(self, counter: ShardCounter, unit: int, boxes: tuple[int, ...]) -> Steps[list[int]]:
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
            matrices = yield from as_part(counter.count(board, second, shards), spent / cost, piece.cost / cost)
            spent += piece.cost
            for weight, matrix in zip(self.shards.weight[piece.shards].tolist(), matrices, strict=True):
                total += weight * matrix
        return orbit_sums(board, total)


_MAX_BANDS, _MAX_SPLITS = 640, 10


def sample_seconds(units: Units, unit: int, counter: ShardCounter, rng: Random) -> float:
    """The shard is drawn by its share of the plan's guess at the unit's cost, and its time is scaled up by that."""
    board, pieces = units.board, units.pieces[unit]
    if not pieces:
        return 0.0
    [piece] = rng.choices(pieces, [piece.cost for piece in pieces])
    [number] = rng.choices(piece.shards, units.costs[piece.shards].tolist())
    sums = int(units.shards.second[number])
    first, splits = whole_shard(board, sums, int(units.shards.middle[number]))
    second = Side(sums, board.bands(sums)[piece.bands][:_MAX_BANDS])
    part = Shard(Side(first.sums, first.bands[:_MAX_BANDS]), rng.choice(turns_of(splits, _MAX_SPLITS)))
    began = thread_time()
    finish(counter.count(board, second, []))
    prepared = thread_time()
    finish(counter.count(board, second, [part]))
    for_the_side = (prepared - began) * len(piece.bands) / len(second.bands)
    for_the_shards = (
        (thread_time() - prepared) * piece.cost / cost_of(len(second.bands), len(part.first.bands), len(part.splits))
    )
    return float((for_the_side + for_the_shards) * sum(piece.cost for piece in pieces) / piece.cost)
