"""The action of a case's symmetries on top sets, and the choice of one set from each orbit."""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import inline, kernel
from .board import Board
from .cases import MAX_SIDE_CELLS, Case
from .moves import moved_cells
from .profiles import Ranking, Side, subset_sums

NO_COLUMN = 2**32 - 1


class Symmetries(NamedTuple):
    """The distinct actions. A set's image is the exclusive or of `flips` and the images of its four bytes.

    A symmetry that exchanges the halves flips every bit, since the first half covers what the second does not.
    """

    by_byte: np.ndarray
    flips: np.ndarray

    def images(self, sets: np.ndarray) -> np.ndarray:
        """Returns a row for each symmetry, with the image of each set."""
        images = self.flips[:, None]
        for byte in range(4):
            images = images ^ self.by_byte[:, byte, sets >> 8 * byte & 0xFF]
        return images


def symmetries_on(top: Side, board: Board, case: Case) -> Symmetries:
    """Returns the action of a case's symmetries on the sets of its top."""
    bits = np.zeros((len(case.symmetries), MAX_SIDE_CELLS + 1), np.uint32)
    moved = board.number[moved_cells(case.symmetries, board.plain[top.cells])]
    bits[:, : len(top.cells)], bits[:, -1] = 1 << top.cells.searchsorted(moved), case.exchanges * top.all_cells
    actions = np.array(sorted(set(map(tuple, bits.tolist()))), np.uint32)
    return Symmetries(subset_sums(actions[:, :-1].reshape(-1, 4, 8)), actions[:, -1].copy())


@inline
def _image(symmetries: Symmetries, symmetry: int, cells: int) -> int:
    """Returns the image of a top set under the symmetry with this index."""
    image: int = symmetries.flips[symmetry]
    for byte in range(4):
        image ^= symmetries.by_byte[symmetry, byte, unsigned(cells >> 8 * byte & 0xFF)]
    return image


@inline
def _counts(ranking: Ranking, cells: int) -> int:
    """Returns a set's packed number of cells in a line of each band."""
    counts: int = (
        ranking.low_counts[cells & (1 << ranking.low_bits) - 1] + ranking.high_counts[cells >> ranking.low_bits]
    )
    return counts


@kernel
def choose_sets(
    symmetries: Symmetries,
    ranking: Ranking,
    sets: np.ndarray,
    share: int,
    shares: int,
    columns: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Gives a column to each set of a profile that is the lowest of its orbit there, and returns how many have one.

    Args:
        symmetries, ranking: Those of the top.
        sets: The sets of the profile.
        share, shares: Only every `shares`-th of those lowest sets gets a column, from the `share`-th on.
        columns: Receives the column of each set, or NO_COLUMN.
        weights: Receives the size of each column's orbit. It needs an entry for each set.
    """
    for number in range(len(sets)):
        weights[number] = 0  # the symmetries that fix the set, or -1 once it has a lower image
    for symmetry in range(len(symmetries.flips)):
        if _counts(ranking, _image(symmetries, symmetry, sets[0])) == _counts(ranking, sets[0]):
            for number in range(len(sets)):
                if weights[number] >= 0:
                    image = _image(symmetries, symmetry, sets[number])
                    weights[number] = -1 if image < sets[number] else weights[number] + (image == sets[number])
    lowest = chosen = 0
    for number in range(len(sets)):
        columns[number] = NO_COLUMN
        if weights[number] > 0:
            if lowest % shares == share:
                columns[number], weights[chosen] = chosen, len(symmetries.flips) // weights[number]
                chosen += 1
            lowest += 1
    return chosen
