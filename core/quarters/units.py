"""The plan of a pattern: lists its shards, distributes them among units of about equal cost, and counts a unit.

There is one shard from each orbit under the permutations of boxes that preserve the pattern, the half-turn and the
mirror. The constants and the cost formula of the plan define stored units, so never retune them.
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
from .counter import Shard, ShardCounter, Side, split_groups, whole_shard
from .fillings import box_permutations, orbit_sums

_STRIP = 128  # a shard too large for one unit is divided at multiples of this many bands of its second side

_SAMPLE_BANDS, _SAMPLE_SPLITS = 640, 10  # the most that `sample_seconds` times; not part of the plan


class Shards(NamedTuple):
    """The shards of a pattern, with an entry in each array, sorted by their second side and then by their middle."""

    second: np.ndarray  # the sums of the larger side
    middle: np.ndarray
    weight: np.ndarray  # the number of shards that it represents
    second_bands: np.ndarray
    first_bands: np.ndarray
    splits: np.ndarray


class Piece(NamedTuple):
    """Consecutive shards with one second side, or one shard with only some of that side's bands."""

    cost: int
    shards: range
    bands: range


def moved_sums(board: Board, sums: np.ndarray, boxes: tuple[int, ...], mirror: bool = False) -> np.ndarray:
    """Returns the sums with box i moved to `boxes[i]`. The mirror exchanges the two columns of each row box."""
    image = np.zeros_like(sums)
    for column in range(board.order):
        side, box = divmod(column, board.boxes)
        target = boxes[box] + board.boxes * (side ^ (mirror and box >= board.pattern))
        image |= ((sums >> (DIGIT_BITS * column)) & 15) << (DIGIT_BITS * target)
    return image


def _all_sides(board: Board) -> tuple[np.ndarray, np.ndarray]:
    """Lists the sums that lower bands can have, ascending, and the number of bands with each."""
    sums, bands = np.zeros(1, np.int64), np.ones(1, np.int64)
    for rows in board.lower_rows[1:]:
        sums, indices = np.unique(np.add.outer(sums, SUMS_OF[rows]).ravel(), return_inverse=True)
        bands = np.bincount(indices, bands.repeat(len(rows))).astype(np.int64)
    return sums, bands


def _turned_middle(board: Board, middles: np.ndarray) -> np.ndarray:
    """Returns the sums of the middle rows after the half-turn, which exchanges the halves."""
    return np.asarray(2 * board.ones - board.turned(middles))


def _mirror_weights(board: Board, middles: np.ndarray) -> np.ndarray:
    """Returns each middle's weight for the mirror, which is 1 except in pattern 2.

    There the mirror mixes the bands, but it still maps all the shards of one middle to all those of another. So the
    greater middle has weight 2 and the lesser 0. One that is its own image has weight 1.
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
    """Returns one shard of each orbit: the greatest among those whose second side is the larger."""
    sides, bands = _all_sides(board)
    rows = board.lower_rows[0]
    middles, splits = np.unique(np.add.outer(SUMS_OF[board.opposite(rows)], SUMS_OF[rows]), return_counts=True)
    moves = [(boxes, mirror) for boxes in box_permutations(board) for mirror in {False, board.pattern < 2}]
    side_images = np.array([moved_sums(board, sides, *move) for move in moves])
    middle_images = np.array([np.searchsorted(middles, moved_sums(board, middles, *move)) for move in moves])
    greatest_sides, mirror_weights = np.flatnonzero(side_images.max(axis=0) == sides), _mirror_weights(board, middles)

    # From here on, sides and middles are indices into those arrays.
    found = []
    for index in np.flatnonzero(mirror_weights):
        wanted = board.first_sums(sides[greatest_sides], middles[index])
        firsts = np.searchsorted(sides, wanted).clip(max=len(sides) - 1)
        kept = (sides[firsts] == wanted) & (bands[firsts] <= bands[greatest_sides])
        found.append([greatest_sides[kept], firsts[kept], np.full(np.count_nonzero(kept), index)])
    second, first, middle = np.concatenate(found, axis=1)

    own, stabilizer_sizes = sides[second] * len(middles) + middle, np.zeros(len(second), np.int64)
    is_greatest, can_turn = np.ones(len(second), np.bool_), np.flatnonzero(bands[first] == bands[second])
    turned = np.searchsorted(middles, _turned_middle(board, middles))[middle[can_turn]]
    for side_image, middle_image in zip(side_images, middle_images, strict=True):
        for which, from_side, from_middle in ((slice(None), second, middle), (can_turn, first[can_turn], turned)):
            image = side_image[from_side] * len(middles) + middle_image[from_middle]
            is_greatest[which] &= image <= own[which]
            stabilizer_sizes[which] += image == own[which]

    kept = np.flatnonzero(is_greatest)[np.argsort(own[is_greatest])]
    second, first, middle = second[kept], first[kept], middle[kept]
    weights = 2 * len(moves) // stabilizer_sizes[kept] * mirror_weights[middle]
    return Shards(sides[second], middles[middle], weights, bands[second], bands[first], splits[middle])


def cost_of(second_bands: np.ndarray | int, first_bands: np.ndarray | int, splits: np.ndarray | int) -> np.ndarray:
    """Returns the plan's estimate of a shard's cost, in arbitrary units."""
    return np.asarray((second_bands + 50) * (first_bands + 40) * (splits + 2) + 40_000)


def _strips(shard: int, cost: int, bands: int, max_cost: int) -> Iterator[Piece]:
    """Divides a shard that costs more than `max_cost` into pieces, by the bands of its second side."""
    steps = -(-bands // _STRIP)
    count = min(-(-cost // max_cost), steps)
    for first, end in pairwise(min(steps * strip // count * _STRIP, bands) for strip in range(count + 1)):
        yield Piece(cost * (end - first) // bands, range(shard, shard + 1), range(first, end))


def _pieces(shards: Shards, costs: np.ndarray, max_cost: int) -> Iterator[Piece]:
    """Yields the pieces. Each builds its second side's tables, so it takes as many shards as `max_cost` allows."""
    cumulative = np.append(0, np.cumsum(costs))
    for first, side_end in pairwise(np.flatnonzero(np.diff(shards.second, prepend=-1, append=-1)).tolist()):
        bands = int(shards.second_bands[first])
        while first < side_end:
            end = min(int(np.searchsorted(cumulative, cumulative[first] + max_cost, "right")) - 1, side_end)
            if end > first:
                yield Piece(int(cumulative[end] - cumulative[first]), range(first, end), range(bands))
            else:
                yield from _strips(first, int(costs[first]), bands, max_cost)
            first = max(end, first + 1)


class Units:
    """The units of one pattern, in a pseudo-random order."""

    def __init__(self, board: Board, count: int) -> None:
        self.board, self.shards = board, shards_of(board)
        self.costs = cost_of(self.shards.second_bands, self.shards.first_bands, self.shards.splits)
        self.pieces: list[list[Piece]] = [[] for _ in range(count)]
        loads, numbers = [(0, index) for index in range(count)], shuffled(np.arange(count), count).tolist()
        pieces = _pieces(self.shards, self.costs, int(self.costs.sum()) // count + 1)
        for piece in sorted(pieces, key=lambda piece: -piece.cost):  # each goes to the least loaded unit
            load, index = loads[0]
            self.pieces[numbers[index]].append(piece)
            heapq.heapreplace(loads, (load + piece.cost, index))

    def size_of(self, unit: int) -> tuple[int, int]:
        """Returns a unit's number of shards, including partial ones, and the weighted number of their footprints."""
        shards, footprints = 0, 0
        for piece in self.pieces[unit]:
            own = slice(piece.shards.start, piece.shards.stop)
            per_band = self.shards.weight[own] * self.shards.first_bands[own] * self.shards.splits[own]
            shards, footprints = shards + len(piece.shards), footprints + int(per_band.sum()) * len(piece.bands)
        return shards, footprints

    def count(self, counter: ShardCounter, unit: int, boxes: tuple[int, ...]) -> Steps[list[int]]:
        """Returns a unit's weighted sum for each orbit of entries.

        The permutation `boxes` is first applied to each whole shard. Any of `box_permutations` gives the same sums by a
        different computation, which is how a stored unit is verified.
        """
        board = self.board
        total = np.zeros((len(board.derangements),) * 2, object)
        cumulative, cost = 0, sum(piece.cost for piece in self.pieces[unit])
        for piece in self.pieces[unit]:
            is_whole = len(piece.bands) == self.shards.second_bands[piece.shards.start]
            second_sums, middles = (
                moved_sums(board, sums[piece.shards], boxes if is_whole else tuple(range(board.boxes))).tolist()
                for sums in (self.shards.second, self.shards.middle)
            )
            second = Side(second_sums[0], board.bands(second_sums[0])[piece.bands])
            shards = [whole_shard(board, second.sums, middle) for middle in middles]
            matrices = yield from as_part(counter.count(board, second, shards), cumulative / cost, piece.cost / cost)
            cumulative += piece.cost
            for weight, matrix in zip(self.shards.weight[piece.shards].tolist(), matrices, strict=True):
                total += weight * matrix
        return orbit_sums(board, total)


def sample_seconds(units: Units, unit: int, counter: ShardCounter, rng: Random) -> float:
    """Estimates the seconds that a unit takes, by timing one of its shards, or a part of a large one.

    The shard is drawn with probability proportional to its planned cost, and its time is scaled up to the unit's cost.
    """
    board, pieces = units.board, units.pieces[unit]
    if not pieces:
        return 0.0
    [piece] = rng.choices(pieces, [piece.cost for piece in pieces])
    [number] = rng.choices(piece.shards, units.costs[piece.shards].tolist())
    sums = int(units.shards.second[number])
    first, splits = whole_shard(board, sums, int(units.shards.middle[number]))
    second = Side(sums, board.bands(sums)[piece.bands][:_SAMPLE_BANDS])
    part = Shard(Side(first.sums, first.bands[:_SAMPLE_BANDS]), rng.choice(split_groups(splits, _SAMPLE_SPLITS)))
    began = thread_time()
    finish(counter.count(board, second, []))
    prepared = thread_time()
    finish(counter.count(board, second, [part]))
    side_seconds = (prepared - began) * len(piece.bands) / len(second.bands)
    shard_seconds = (
        (thread_time() - prepared) * piece.cost / cost_of(len(second.bands), len(part.first.bands), len(part.splits))
    )
    return float((side_seconds + shard_seconds) * sum(piece.cost for piece in pieces) / piece.cost)
