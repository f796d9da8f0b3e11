"""Moves as permutations of the board's **lines**: rows 0 to n − 1, and then the columns as n to 2n − 1."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations
from random import Random

import numpy as np

from ..kinds.table import KINDS
from ..squares.symmetry import EVERY_VIEW, MIRRORED, PLAIN, TRANSPOSED, line_moves, with_opposites

Move = tuple[int, ...]  # the line that each line goes to

MAX_LISTED_ORDER = 12  # above this, there are too many moves to list them all


def move_of(lines: Sequence[int], view: int = PLAIN) -> Move:
    """Returns the move that applies one permutation to the rows and the columns, and then takes a view."""
    order = len(lines)
    columns = [order - 1 - line for line in lines] if view & MIRRORED else lines
    if view & TRANSPOSED:
        return (*(order + row for row in lines), *columns)
    return (*lines, *(order + column for column in columns))


def parts_of(move: Move) -> tuple[list[int], int]:
    """Returns the permutation and the view that `move_of` makes into this move."""
    order = len(move) // 2
    is_mirrored = move[0] % order != move[order] % order
    return [line % order for line in move[:order]], is_mirrored * MIRRORED | (move[0] >= order) * TRANSPOSED


def move_name(move: Move) -> str:
    """Returns the permutations of the rows and of the columns in hexadecimal, with a T if the move transposes."""
    order = len(move) // 2
    digits = "".join(f"{line % order:x}" for line in move)
    return f"{digits[:order]} {digits[order:]}{' T' if move[0] >= order else ''}"


def compose(last: Move, first: Move) -> Move:
    return tuple(last[line] for line in first)


def random_conjugate(move: Move, rng: Random) -> Move:
    """Returns a move that fixes as many seeds, of any symmetric kind too, but folds the board differently."""
    order = len(move) // 2
    upper = [rng.choice((line, order - 1 - line)) for line in rng.sample(range(order // 2), order // 2)]
    by = move_of(with_opposites(order, upper))
    return compose(by, compose(move, tuple(np.argsort(by).tolist())))


def generated_group(order: int, generators: Iterable[Move]) -> list[Move]:
    """Returns the group that some moves generate, with the identity first."""
    generators, group = list(generators), [move_of(range(order))]
    for member in group:
        group.extend(sorted({compose(move, member) for move in generators}.difference(group)))
    return group


def kind_moves(order: int, kind: str | None) -> tuple[Move, ...]:
    """Returns the moves, except the identity, that fix every seed of a symmetric kind."""
    cells = np.arange(order * order).reshape(order, order)
    images = [reflect(cells) for reflect in (KINDS[kind].renamings if kind else ())]
    return tuple((*(image[:, 0] // order).tolist(), *(order + image[0] % order).tolist()) for image in images)


def moved_cells(moves: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Returns the image of each flat cell under each move, of shape (moves, cells)."""
    order = moves.shape[1] // 2
    one, other = moves[:, cells // order].astype(np.int16), moves[:, order + cells % order].astype(np.int16)
    return np.minimum(one, other) * order + np.maximum(one, other) - order


def may_fix_seeds(order: int, group: list[Move]) -> bool:
    """Returns False if a move fixes too many cells. They would form a subsquare, which has at most half the order."""
    cells = np.arange(order * order)
    fixed = (moved_cells(np.array(group), cells) == cells).sum(axis=1)
    return bool(np.all(fixed[1:] <= max(order, order * order // 4)))


@cache
def _listed_moves(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the moves and their inverses. Above MAX_LISTED_ORDER, only those that permute the upper lines."""
    if order <= MAX_LISTED_ORDER:
        lines, _ = line_moves(order)
    else:
        lines = np.array([with_opposites(order, [*upper]) for upper in permutations(range(order // 2))], np.uint8)
    plain = np.hstack([lines, order + lines])
    moves = np.vstack([np.array(move_of(range(order), view), np.uint8)[plain] for view in EVERY_VIEW])
    return moves, moves.argsort(axis=1).astype(np.uint8)


def normalizer(order: int, generators: Iterable[Move], group: list[Move]) -> np.ndarray:
    """Returns the listed moves that conjugate a group to itself. They permute the seeds that it fixes."""
    moves, inverses = _listed_moves(order)
    base = [*range(order // 2), order]  # the images of these lines determine a move
    digits = np.int64(2 * order) ** np.arange(len(base))
    members = np.array(group)[:, base] @ digits
    for generator in generators:
        conjugates = np.take_along_axis(moves, np.array(generator, np.uint8)[inverses[:, base]], axis=1)
        keeps = np.isin(conjugates @ digits, members)
        moves, inverses = moves[keeps], inverses[keeps]
    return moves
