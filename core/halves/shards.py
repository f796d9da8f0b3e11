"""Lists the shards. A shard is a colouring: the set of the fixed cells that the first half holds.

Shards that colour the cross alike make a family.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from .centre import centre_cells, kind_weights
from .geometry import Geometry, bits_of, geometry_of
from .moves import moves_of


class Family(NamedTuple):
    """The shards with one colouring of the cross, one from each orbit."""

    shards: np.ndarray
    weights: np.ndarray  # the size of each one's orbit, times the weight of its kind in an even order
    names: np.ndarray  # the least shard of each one's orbit


def _colour_line(colourings: np.ndarray, decided: int, line: int, share: int) -> np.ndarray:
    """Extends colourings in every way that gives the first half its share of a line."""
    lacking, open_bits = share - np.bitwise_count(colourings & line).astype(int), bits_of(line & ~decided)
    extended = [np.empty(0, np.int64)]
    for size in set(lacking[lacking >= 0].tolist()):
        choices = np.array([sum(1 << bit for bit in chosen) for chosen in combinations(open_bits, size)], np.int64)
        extended.append((colourings[lacking == size, None] | choices).ravel())
    return np.concatenate(extended)


def _colour_cross(board: Geometry, colourings: np.ndarray, decided: int, by_rows: bool) -> np.ndarray:
    """Extends colourings in every way over the cross's rows if `by_rows`, and else over its columns."""
    first = board.halves[0].symbols
    for i in board.cross:
        line = board.fixed_in(rows=(i,)) if by_rows else board.fixed_in(columns=(i,))
        colourings = _colour_line(colourings, decided, line, len(first) - (i in first))
    return colourings


@cache
def crosses_of(order: int) -> np.ndarray:
    """Returns one colouring of the cross from each orbit, ascending."""
    board, moves = geometry_of(order), moves_of(order)
    rows, cross = board.fixed_in(board.cross), board.fixed_in(board.cross, board.cross)
    centre = centre_cells(order)  # none, in an odd order
    # Thinning out the cross's rows first spares listing order 10's 15 million crosses.
    row_colourings = _colour_cross(board, np.array([centre]), centre, by_rows=True)
    row_colourings = np.unique((moves.images(row_colourings) & rows)[:, ~moves.transposes].min(axis=1))
    crosses = _colour_cross(board, row_colourings, rows, by_rows=False)
    return np.unique(moves._replace(flips=moves.flips & cross).least_images(crosses))


def family_of(order: int, cross: int) -> Family:
    """Returns the family of shards that have this colouring of the cross."""
    board, moves = geometry_of(order), moves_of(order)
    anti_diagonal = sum(1 << bit for (r, c), bit in board.fixed.items() if r + c == order - 1)
    decided = board.fixed_in(board.cross, board.cross)
    shards = _colour_line(np.array([cross], np.int64), decided, anti_diagonal, len(board.halves[0].symbols))
    images = moves.images(shards)
    names, firsts = np.unique(images.min(axis=1), return_index=True)
    fixing = (images == shards[:, None]).sum(axis=1)
    shards, orbits = shards[firsts], len(moves.flips) // fixing[firsts]
    if order % 2:
        return Family(shards, orbits, names)
    kinds = [
        (shards | kind, orbits * share.numerator // share.denominator, names | kind)  # order 8's orbits are all even
        for kind, share in kind_weights(order).items()
    ]
    return Family(*map(np.concatenate, zip(*kinds, strict=True)))


@cache
def all_shards(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the least shard of each orbit, ascending, and their weights. Order 10 has too many to hold."""
    families = [family_of(order, cross) for cross in crosses_of(order).tolist()]
    names = np.concatenate([family.names for family in families])
    return np.sort(names), np.concatenate([family.weights for family in families])[np.argsort(names)]
