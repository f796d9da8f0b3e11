"""The action of a case's symmetries on top sets, and the choice of one set from each orbit."""

import numpy as np

from ..compiler.jit import inline, kernel
from ..squares.bit_sets import SetAction, image_of, set_action
from .board import Board
from .cases import MAX_SIDE_CELLS, Case
from .moves import moved_cells
from .profiles import Ranking, Side

_SET_BYTES = MAX_SIDE_CELLS // 8


def symmetries_on(top: Side, board: Board, case: Case) -> SetAction:
    """Returns the distinct actions of a case's symmetries on the sets of its top."""
    bits = np.zeros((len(case.symmetries), MAX_SIDE_CELLS + 1), np.uint32)
    moved = board.number[moved_cells(case.symmetries, board.plain[top.cells])]
    bits[:, : len(top.cells)], bits[:, -1] = 1 << top.cells.searchsorted(moved), case.exchanges * top.all_cells
    actions = np.array(sorted(set(map(tuple, bits.tolist()))), np.uint32)
    return set_action(actions[:, :-1], actions[:, -1].copy())


@inline
def _counts(ranking: Ranking, cells: int) -> int:
    """Returns a set's packed number of cells in each of the board's `folded_lines`."""
    low, high = cells & (1 << ranking.low_bits) - 1, cells >> ranking.low_bits
    return int(ranking.low_counts[low] + ranking.high_counts[high])


@kernel
def choose_sets(symmetries: SetAction, ranking: Ranking, sets: np.ndarray, weights: np.ndarray) -> None:
    """Gives each set of a profile that is the lowest of its orbit there the orbit's size as its weight, and others 0.

    Args:
        symmetries, ranking: Those of the top.
        sets: The sets of the profile.
        weights: Receives the weight of each.
    """
    for number in range(len(sets)):
        weights[number] = 0  # the symmetries that fix the set, or -1 once it has a lower image
    for symmetry in range(len(symmetries.flips)):
        if _counts(ranking, image_of(symmetries, symmetry, sets[0], _SET_BYTES)) == _counts(ranking, sets[0]):
            for number in range(len(sets)):
                if weights[number] >= 0:
                    image = image_of(symmetries, symmetry, sets[number], _SET_BYTES)
                    weights[number] = -1 if image < sets[number] else weights[number] + (image == sets[number])
    for number in range(len(sets)):
        weights[number] = len(symmetries.flips) // weights[number] if weights[number] > 0 else 0
