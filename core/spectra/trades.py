"""The steps of a walk.

A **trade** replaces some triples of a Latin square by others that cover the same pairs of points. It is made together
with its images under a group, so that the square keeps those symmetries.
"""

from typing import NamedTuple

import numpy as np

from ..chain.moves import make_move, propose_move
from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import helper, inline
from ..stats import random_below
from .points import ROLE, Triple, image_of, third, triple_of

MAX_MOVES = 32
_OLD, _NEW = range(2)


class Trade(NamedTuple):
    """A square, and a trade in it.

    Attributes:
        cube: The square, as `chain.moves` holds it.
        triples: [old or new, k, point]: the triples that the trade takes out, and those that it puts in.
        moves: [k, corner, coordinate]: scratch space, for undoing the moves of Jacobson and Matthews.
    """

    cube: np.ndarray
    triples: np.ndarray
    moves: np.ndarray


def new_trade(order: int) -> Trade:
    triples = np.empty((2, max(2 * order, 4 * MAX_MOVES), 3), np.int64)
    return Trade(np.empty((3, order, order), np.int64), triples, np.empty((MAX_MOVES, 2, 3), np.int64))


@inline
def _put(row: np.ndarray, triple: Triple) -> None:
    row[0], row[1], row[2] = triple


@inline
def _get(row: np.ndarray) -> Triple:
    return row[0], row[1], row[2]


@helper
def draw_switch(trade: Trade, stream: np.ndarray, max_length: int) -> int:
    """Draws a cycle switch. Returns its number of triples, or 0 if the cycle is too long or takes two whole lines."""
    cube, triples, order = trade.cube, trade.triples, trade.cube.shape[1]
    role, index, other_index = random_below(stream, 3), random_below(stream, order), random_below(stream, order - 1)
    one, other = role * ROLE + index, role * ROLE + other_index + (other_index >= index)
    place = first = (role + 1) % 3 * ROLE + random_below(stream, order)
    for size in range(0, 2 * min(max_length, order - 2), 2):
        ones, others = third(cube, one, place), third(cube, other, place)
        _put(triples[_OLD, size], (one, place, ones))
        _put(triples[_OLD, size + 1], (other, place, others))
        _put(triples[_NEW, size], (one, place, others))
        _put(triples[_NEW, size + 1], (other, place, ones))
        place = third(cube, one, others)
        if place == first:
            return size + 2
    return 0


@inline
def _list_changes(trade: Trade, square: np.ndarray, moves: int) -> int:
    """Lists the cells of the first moves in which the cube differs from the square, some twice. Returns how many."""
    size = 0
    for move in trade.moves[:moves]:
        for row in (move[0, 0], move[1, 0]):
            for column in (move[0, 1], move[1, 1]):
                symbol = lowest_bit(trade.cube[0, unsigned(row), unsigned(column)])
                _put(trade.triples[_OLD, size], triple_of(row, column, square[row, column]))
                _put(trade.triples[_NEW, size], triple_of(row, column, symbol))
                size += symbol != square[row, column]
    return size


@helper
def draw_excursion(trade: Trade, square: np.ndarray, stream: np.ndarray, max_moves: int) -> int:
    """Draws what the moves of Jacobson and Matthews change until the square is proper again.

    Returns the trade's number of triples, or 0 if that takes too many moves. The cube is left as it was.
    """
    is_proper, opposite, made = True, (0, 0, 0), as_int64(0)
    while made < max_moves and not (made and is_proper):
        corner, opposite = propose_move(trade.cube, stream, is_proper, opposite)
        is_proper = make_move(trade.cube, corner, opposite)
        _put(trade.moves[made, 0], corner)
        _put(trade.moves[made, 1], opposite)
        made += 1
    size = _list_changes(trade, square, made) if is_proper else 0
    for move in trade.moves[:made]:
        make_move(trade.cube, _get(move[0]), _get(move[1]))  # a move toggles bits, so it undoes itself
    return size


@inline
def _has_images(square: np.ndarray, symmetry: np.ndarray, triples: np.ndarray) -> bool:
    for triple in triples:
        row, column, symbol = image_of(symmetry, _get(triple))
        if square[unsigned(row), unsigned(column)] != symbol:
            return False
    return True


@helper
def make_trade(trade: Trade, size: int, group: np.ndarray, square: np.ndarray) -> bool:
    """Makes a trade and its images in a square. Returns False, with some made, if two of them overlap."""
    old, new = trade.triples[_OLD, :size], trade.triples[_NEW, :size]
    for symmetry in group:
        if _has_images(square, symmetry, old):
            for triple in new:
                row, column, symbol = image_of(symmetry, _get(triple))
                square[unsigned(row), unsigned(column)] = symbol
        elif not _has_images(square, symmetry, new):
            return False
    return True


@inline
def _twist_block(block: np.ndarray, out: np.ndarray, role: int, sign: int, shift: int) -> None:
    """Applies x -> sign * x + shift to the rows, the columns or the symbols of a block."""
    size = len(block)
    for row in range(size):
        for column in range(size):
            if role == 0:
                out[(sign * row + shift) % size, column] = block[row, column]
            elif role == 1:
                out[row, (sign * column + shift) % size] = block[row, column]
            else:
                out[row, column] = block[row, column] // size * size + (sign * block[row, column] + shift) % size


@helper
def twist_blocks(square: np.ndarray, size: int, stream: np.ndarray, out: np.ndarray) -> None:
    """Reflects or shifts some blocks of a product (see `starts`) alike: one block, or a random subarray of them.

    Args:
        square: A product whose blocks have the order `size`.
        size: That order.
        stream: The random generator's state. It is advanced.
        out: A copy of the square, which receives the changed blocks.
    """
    blocks = len(square) // size
    rows, columns = 1 << random_below(stream, blocks), 1 << random_below(stream, blocks)
    rows |= random_below(stream, 1 << blocks) * (random_below(stream, 4) == 0)
    columns |= random_below(stream, 1 << blocks) * (random_below(stream, 4) == 0)
    role, sign = random_below(stream, 3), -1 if size > 2 and random_below(stream, 8) else 1
    shift = 1 + random_below(stream, size - 1) if sign == 1 or not random_below(stream, 8) else 0
    for top in range(0, len(square), size):
        for left in range(0, len(square), size):
            if rows >> top // size & columns >> left // size & 1:
                bottom, right = top + size, left + size
                _twist_block(square[top:bottom, left:right], out[top:bottom, left:right], role, sign, shift)


def neighbours(seed: np.ndarray) -> np.ndarray:
    """Returns the seeds that differ from one in just one intercalate, which has no cell on a diagonal."""
    diagonal = np.eye(len(seed), dtype=bool)
    is_free = ~(diagonal | diagonal[::-1])
    # Indexed by two rows and two columns: whether the cells at the first and the last corner match.
    match = (seed[:, None, :, None] == seed[None, :, None]) & is_free[:, None, :, None] & is_free[None, :, None]
    corners = np.argwhere(match & match.swapaxes(2, 3))
    top, bottom, left, right = corners[(corners[:, 0] < corners[:, 1]) & (corners[:, 2] < corners[:, 3])].T
    out, each = np.repeat(seed[None], len(top), axis=0), np.arange(len(top))
    for column in (left, right):
        out[each, top, column], out[each, bottom, column] = seed[bottom, column], seed[top, column]
    return out
