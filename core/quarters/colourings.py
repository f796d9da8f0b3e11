"""The ways for a half's symbols to fill one upper row, for each derangement.

Fields are given out by role, so that the middle rows look the same to every derangement. Field 0 is the symbol with
box 0's main-diagonal cell, and field 1 is the symbol with box 0's anti-diagonal cell.
"""

from functools import cache
from itertools import permutations
from math import factorial
from typing import NamedTuple

import numpy as np

from .board import Board
from .cuts import FIELD_BITS, MARK, MARKED_COLUMN


class Colourings(NamedTuple):
    cuts: np.ndarray  # [derangement, box − 1, place of the opposite row in `lower_rows`, way]
    counts: np.ndarray  # [derangement, box − 1, place]
    reserved: np.ndarray  # [derangement]: the column that a symbol keeps free for the lower band's diagonal cell
    wholes: np.ndarray  # [derangement]: less an upper and a middle cut, this leaves the lower band's cut


def bit_of(field: int, column: int) -> int:
    return 1 << (FIELD_BITS * field + column)


def row_cuts(board: Board, rows: np.ndarray) -> np.ndarray:
    """Gives every way to deal the cells of each row out to the symbols, as cuts of shape (rows, ways)."""
    columns = np.nonzero((rows[:, None] >> np.arange(board.order)) & 1)[1].reshape(len(rows), board.boxes)
    dealt = columns[:, np.array(list(permutations(range(board.boxes))))]
    return np.asarray((1 << (dealt + FIELD_BITS * np.arange(board.boxes))).sum(axis=2))


def middle_diagonals(board: Board) -> tuple[int, int]:
    """Gives the diagonal cells that a half has in the upper middle row, and in the lower one."""
    if board.pattern:
        return bit_of(0, 0), bit_of(1, 0)
    return bit_of(0, 0) | bit_of(1, board.boxes), 0


@cache
def colourings_of(board: Board) -> Colourings:
    boxes, derangements = board.boxes, board.derangements
    shape = (len(derangements), boxes - 1, max(map(len, board.lower_rows)))
    cuts, counts = np.zeros((*shape, factorial(boxes - 1)), np.int64), np.zeros(shape, np.int64)
    reserved = np.zeros(len(derangements), np.int64)
    every = [row_cuts(board, board.opposite(rows)) for rows in board.lower_rows]
    for number, derangement in enumerate(derangements):
        symbols = list(dict.fromkeys([0, derangement.index(0), *range(boxes)]))
        anti_field = [symbols.index(derangement.index(box)) for box in range(boxes)]
        if board.pattern > 1:
            reserved[number] = bit_of(anti_field[MARKED_COLUMN], MARKED_COLUMN)
        forbidden = sum(middle_diagonals(board)) | reserved[number]
        for box in range(1, boxes):
            needed = bit_of(symbols.index(box), box)
            if box >= board.pattern:
                needed |= bit_of(anti_field[box], boxes + box)
            good = (every[box] & (needed | forbidden)) == needed
            rows, ways = np.nonzero(good)
            cuts[number, box - 1, rows, good.cumsum(axis=1)[rows, ways] - 1] = every[box][rows, ways]
            counts[number, box - 1, : len(good)] = good.sum(axis=1)
    everything = sum(board.all_columns << (FIELD_BITS * field) for field in range(boxes))
    marks = (reserved >> MARKED_COLUMN) * MARK
    return Colourings(cuts, counts, reserved, (everything ^ reserved) | marks)
