"""The shards of a pattern: one from each orbit under the permutations of like boxes, the half-turn and the mirror."""

from typing import NamedTuple

import numpy as np

from .board import DIGIT_BITS, SUMS_OF, Board
from .fillings import box_permutations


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
