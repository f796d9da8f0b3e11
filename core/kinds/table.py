"""The table of kinds. Each kind is one `Kind` value, from which its test, its search and its help are derived.

`--help` imports this module, so it must not import Numba.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..squares.board import MAX_SEARCH_ORDER, are_orthogonal, may_be_renamings
from ..squares.symmetry import EVERY_VIEW, MIRRORED, PLAIN, TRANSPOSED

Reflection = Callable[[np.ndarray], np.ndarray]  # acts on the last two axes, and is its own inverse


def transpose(squares: np.ndarray) -> np.ndarray:
    return squares.swapaxes(-1, -2)


def mirror(squares: np.ndarray) -> np.ndarray:
    return squares[..., ::-1]


def flip(squares: np.ndarray) -> np.ndarray:
    return squares[..., ::-1, :]


def half_turn(squares: np.ndarray) -> np.ndarray:
    return flip(mirror(squares))


def anti_transpose(squares: np.ndarray) -> np.ndarray:
    return half_turn(transpose(squares))


def broken_diagonals(order: int) -> list[np.ndarray]:
    """Returns two (n, n) arrays, one for each direction, with the index of each cell's broken diagonal."""
    rows, columns = np.indices((order, order))
    return [(columns - rows) % order, (columns + rows) % order]


class Kind(NamedTuple):
    """One kind of seed.

    Attributes:
        help: One sentence that defines it.
        renamings: The reflections that fix the seed, up to renaming. With the identity, they must form a group.
        orthogonal_to: The reflections of the seed that it is orthogonal to.
        toroidal: Whether no broken diagonal may repeat a symbol, as in a Knut Vik design. Most moves do not keep that.
        views: The views, as `squares.symmetry` defines them, that preserve the kind.
        highest_order: The highest order that the search takes.
        highest_folded: The highest order that can be counted by folding, or 0 for a kind that is not **symmetric**.
    """

    help: str
    renamings: tuple[Reflection, ...] = ()
    orthogonal_to: tuple[Reflection, ...] = ()
    toroidal: bool = False
    views: tuple[int, ...] = EVERY_VIEW
    highest_order: int = MAX_SEARCH_ORDER
    highest_folded: int = 0

    @property
    def is_class_invariant(self) -> bool:
        return self.views == EVERY_VIEW and not self.toroidal

    def holds(self, squares: np.ndarray) -> np.ndarray:
        """Returns a mask of the Latin squares, of shape (k, n, n), that are of this kind."""
        passing = np.arange(len(squares))  # the indices of those that have passed every test so far
        for reflect in self.renamings:
            passing = passing[may_be_renamings(squares[passing], reflect(squares[passing]))]
        for reflect in self.orthogonal_to:
            passing = passing[are_orthogonal(squares[passing], reflect(squares[passing]))]
        for lines in broken_diagonals(squares.shape[1]) if self.toroidal else []:
            passing = passing[are_orthogonal(squares[passing], lines)]
        return np.isin(np.arange(len(squares)), passing)

    def may_hold(self, squares: np.ndarray) -> np.ndarray:
        """Returns a mask of the partial squares whose filled cells agree with the kind's renamings."""
        verdicts = [may_be_renamings(squares, reflect(squares)) for reflect in self.renamings]
        return np.all([np.ones(len(squares), bool), *verdicts], axis=0)


KINDS = {
    "self_orthogonal": Kind(
        "It is orthogonal to its transpose.", orthogonal_to=(transpose,), views=(PLAIN, TRANSPOSED)
    ),
    "doubly_self_orthogonal": Kind(
        "It is orthogonal to its reflections in both diagonals.", orthogonal_to=(transpose, anti_transpose)
    ),
    "horizontally_symmetric": Kind(
        "The left-right mirror only renames its symbols.",
        renamings=(mirror,),
        views=(PLAIN, MIRRORED),
        highest_folded=12,
    ),
    "doubly_symmetric": Kind(
        "The left-right and top-bottom mirrors both only rename its symbols.",
        renamings=(mirror, flip, half_turn),
        highest_folded=16,
    ),
    "centrally_symmetric": Kind("A half turn only renames its symbols.", renamings=(half_turn,), highest_folded=12),
    "pandiagonal": Kind("No broken diagonal repeats a symbol.", toroidal=True, highest_order=13),
}
