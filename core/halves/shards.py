"""Lists the shards, one from each orbit under the moves that preserve the split into halves.

A shard is a **colouring**: the set of the fixed cells that the first half holds. In an even order it also has the bit
of its case. Shards are listed by their colouring of the cross.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..compiler.jit import kernel
from ..squares.bit_sets import SetAction, image_of, set_action
from ..squares.symmetry import line_permutations
from .geometry import CASE_BITS, Geometry, bits_of, case_weights, centre_cells, geometry_of

_SHARD_BYTES = 6  # order 10 has 42 fixed cells, and two bits for the case


class Moves(NamedTuple):
    """The moves of one order that preserve the split into halves. The first is the identity."""

    symbols: np.ndarray  # [move, symbol]: where a symbol goes, and its row and column with it
    transposes: np.ndarray
    swaps: np.ndarray  # whether it exchanges the halves
    free: np.ndarray  # [move, free bit]: where that cell goes
    fixed: SetAction  # on the sets of fixed cells. A shard keeps the bit of its case.

    def images(self, shards: int | np.ndarray) -> np.ndarray:
        """Returns the image of each shard under each move, which is the last axis."""
        return self.fixed.images(shards)


class CrossShards(NamedTuple):
    """The shards with one colouring of the cross, one from each orbit."""

    shards: np.ndarray
    weights: np.ndarray  # the size of each one's orbit, times the weight of its case in an even order
    names: np.ndarray  # the least shard of each one's orbit


@kernel
def _find_least_images(action: SetAction, colourings: np.ndarray, least: np.ndarray) -> None:
    """Writes the least image of each colouring to `least`, without holding all the images at once."""
    for i, colouring in enumerate(colourings):
        best = colouring
        for move in range(len(action.flips)):
            best = min(best, image_of(action, move, colouring, _SHARD_BYTES))
        least[i] = best


@cache
def moves_of(order: int) -> Moves:
    """Returns the moves that keep an order's two halves, or in an odd order exchange them."""
    board = geometry_of(order)
    first, second = (set(half.symbols) for half in board.halves)
    allowed = (first, second) if order % 2 else (first,)  # in an even order the first half keeps the centre
    kept = [
        (permutation, transpose)
        for permutation in line_permutations(order)
        if {permutation[symbol] for symbol in first} in allowed and permutation[board.cross[0]] in board.cross
        for transpose in (False, True)
    ]
    free = np.zeros((len(kept), len(board.numbers)), np.int64)
    fixed = np.tile(CASE_BITS & 1 << np.arange(8 * _SHARD_BYTES), (len(kept), 1))
    for move, (permutation, transpose) in enumerate(kept):
        for (r, c), bit in (board.free | board.fixed).items():
            image = (permutation[c], permutation[r]) if transpose else (permutation[r], permutation[c])
            if image in board.free:
                free[move, bit] = board.free[image]
            else:
                fixed[move, bit] = 1 << board.fixed[image]
    symbols, transposes = (np.array(column) for column in zip(*kept, strict=True))
    swaps = np.isin(symbols[:, 0], list(second))
    by_byte, flips = set_action(fixed, swaps * board.all_fixed)
    # Every use goes through all the moves for one set, so they are adjacent in memory.
    return Moves(symbols, transposes, swaps, free, SetAction(np.asfortranarray(by_byte), flips))


def _colour_line(colourings: np.ndarray, decided: int, line: int, quota: int) -> np.ndarray:
    """Extends colourings in every way that gives the first half `quota` cells of a line. `decided` cells are kept."""
    missing, open_bits = quota - np.bitwise_count(colourings & line).astype(int), bits_of(line & ~decided)
    extended = [np.empty(0, np.int64)]
    for size in set(missing[missing >= 0].tolist()):
        choices = np.array([sum(1 << bit for bit in chosen) for chosen in combinations(open_bits, size)], np.int64)
        extended.append((colourings[missing == size, None] | choices).ravel())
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
    # Reducing the cross's rows by symmetry first avoids listing order 10's 15 million crosses.
    row_colourings = _colour_cross(board, np.array([centre]), centre, by_rows=True)
    row_colourings = np.unique((moves.images(row_colourings) & rows)[:, ~moves.transposes].min(axis=1))
    crosses = _colour_cross(board, row_colourings, rows, by_rows=False)
    _find_least_images(moves.fixed._replace(flips=moves.fixed.flips & cross), crosses, least := np.empty_like(crosses))
    return np.unique(least)


def shards_with_cross(order: int, cross: int) -> CrossShards:
    """Returns the shards that have this colouring of the cross."""
    board, moves = geometry_of(order), moves_of(order)
    anti_diagonal = sum(1 << bit for (r, c), bit in board.fixed.items() if r + c == order - 1)
    decided = board.fixed_in(board.cross, board.cross)
    shards = _colour_line(np.array([cross], np.int64), decided, anti_diagonal, len(board.halves[0].symbols))
    images = moves.images(shards)
    names, firsts = np.unique(images.min(axis=1), return_index=True)
    stabilizer_sizes = (images == shards[:, None]).sum(axis=1)
    shards, orbits = shards[firsts], len(moves.swaps) // stabilizer_sizes[firsts]
    if order % 2:
        return CrossShards(shards, orbits, names)
    cases = [
        (shards | case, orbits * weight.numerator // weight.denominator, names | case)  # order 8's orbits are all even
        for case, weight in case_weights(order).items()
    ]
    return CrossShards(*map(np.concatenate, zip(*cases, strict=True)))


@cache
def all_shards(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the least shard of each orbit, ascending, and their weights. Order 10 has too many to hold."""
    by_cross = [shards_with_cross(order, cross) for cross in crosses_of(order).tolist()]
    _, weights, names = map(np.concatenate, zip(*by_cross, strict=True))
    return np.sort(names), weights[np.argsort(names)]
