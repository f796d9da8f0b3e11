"""The kinds. Each is one small value, from which its test and its search both follow."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..partitions.options import Rule, rule_of
from ..squares.board import MAX_SEARCH_ORDER, are_orthogonal, may_be_renamings
from ..squares.symmetry import EVERY_VIEW, MIRRORED, PLAIN, TRANSPOSED

Reflection = Callable[[np.ndarray], np.ndarray]  # of the last two axes; each undoes itself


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
    """Numbers each cell by its broken diagonal, for each of the two directions."""
    rows, columns = np.indices((order, order))
    return [(columns - rows) % order, (columns + rows) % order]


class Kind(NamedTuple):
    help: str
    renamings: tuple[Reflection, ...] = ()  # these only rename its symbols; with the identity they are a group
    orthogonal_to: tuple[Reflection, ...] = ()
    on_a_torus: bool = False  # no broken diagonal repeats a symbol; most moves of lines do not keep that
    views: tuple[int, ...] = EVERY_VIEW  # the views that keep it
    highest_order: int = MAX_SEARCH_ORDER

    @property
    def is_kept_by_every_move(self) -> bool:
        return self.views == EVERY_VIEW and not self.on_a_torus

    def holds(self, squares: np.ndarray) -> np.ndarray:
        """Tells which of some Latin squares, of shape (k, n, n), are of this kind."""
        places = np.arange(len(squares))  # of those that have passed every test so far
        for reflect in self.renamings:
            places = places[may_be_renamings(squares[places], reflect(squares[places]))]
        for reflect in self.orthogonal_to:
            places = places[are_orthogonal(squares[places], reflect(squares[places]))]
        for lines in broken_diagonals(squares.shape[1]) if self.on_a_torus else []:
            places = places[are_orthogonal(squares[places], lines)]
        return np.isin(np.arange(len(squares)), places)

    def may_hold(self, squares: np.ndarray) -> np.ndarray:
        """Tells which partial squares have the kind's symmetry so far."""
        verdicts = [may_be_renamings(squares, reflect(squares)) for reflect in self.renamings]
        return np.all([np.ones(len(squares), bool), *verdicts], axis=0)

    def rule(self, order: int) -> Rule:
        cells = np.arange(order * order).reshape(order, order)
        return rule_of(
            order, *([reflect(cells) for reflect in group] for group in (self.renamings, self.orthogonal_to))
        )


KINDS = {
    "self_orthogonal": Kind(
        "It is orthogonal to its transpose.", orthogonal_to=(transpose,), views=(PLAIN, TRANSPOSED)
    ),
    "doubly_self_orthogonal": Kind(
        "It is orthogonal to its reflections in both diagonals.", orthogonal_to=(transpose, anti_transpose)
    ),
    "horizontally_symmetric": Kind(
        "The left-right mirror only renames its symbols.", renamings=(mirror,), views=(PLAIN, MIRRORED)
    ),
    "doubly_symmetric": Kind(
        "The left-right and top-bottom mirrors both only rename its symbols.", renamings=(mirror, flip, half_turn)
    ),
    "centrally_symmetric": Kind("A half turn only renames its symbols.", renamings=(half_turn,)),
    "pandiagonal": Kind("No broken diagonal repeats a symbol.", on_a_torus=True, highest_order=13),
}
