"""Completes a partial Latin square so that it has a given group of symmetries.

A Latin square has each pair of points in one triple. So a symmetric one is an exact cover of the orbits of pairs by
orbits of triples, and the larger the group, the smaller the problem.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import helper, inline, kernel
from ..squares.board import EMPTY
from ..stats import random_below
from .cover import NO_ITEM, Cover, add_option, choose, clear, new_cover, remove, restart, solve
from .points import ROLE, image_of, triple_of

_NO_OPTION = -1
ALL_KEPT = 64


class Orbits(NamedTuple):
    """The exact cover problem of one group.

    Attributes:
        cover: Its items are the orbits of pairs, and its options the orbits of triples that repeat no pair.
        item_of: [point, point]: the item of a pair.
        item_sizes: The number of pairs in each item.
        option_of: [row, column, symbol]: the option of a triple, if its cell is the first of an item.
        triples: The row, the column and the symbol of one triple of each option.
    """

    cover: Cover
    item_of: np.ndarray
    item_sizes: np.ndarray
    option_of: np.ndarray
    triples: np.ndarray


def new_orbits(order: int) -> Orbits:
    return Orbits(
        cover=new_cover(order),
        item_of=np.empty((3 * ROLE, 3 * ROLE), np.int16),
        item_sizes=np.empty(3 * order**2, np.int64),
        option_of=np.empty((order, order, order), np.int32),
        triples=np.empty((order**3, 3), np.int8),
    )


@helper
def _add_item(orbits: Orbits, group: np.ndarray, one: int, other: int, item: int) -> None:
    orbits.item_sizes[item] = 0
    for symmetry in group:
        orbits.item_sizes[item] += orbits.item_of[symmetry[one], symmetry[other]] == NO_ITEM
        orbits.item_of[symmetry[one], symmetry[other]] = orbits.item_of[symmetry[other], symmetry[one]] = item


@inline
def _add_triple(orbits: Orbits, group: np.ndarray, row: int, column: int, symbol: int) -> None:
    """Makes an option of a triple's orbit, if that has each pair of its items just once."""
    p, q, r = triple = triple_of(row, column, symbol)
    a, b, c = as_int64(orbits.item_of[p, q]), as_int64(orbits.item_of[p, r]), as_int64(orbits.item_of[q, r])
    pairs = orbits.item_sizes[a] + orbits.item_sizes[b] * (b != a) + orbits.item_sizes[c] * (c != a and c != b)
    stabilizer = 0
    for symmetry in group:
        stabilizer += image_of(symmetry, triple) == (row, column, symbol)
    if pairs * stabilizer == 3 * len(group):
        orbits.option_of[row, column, symbol] = option = add_option(orbits.cover, (a, b, c, as_int64(NO_ITEM)))
        orbits.triples[option, 0], orbits.triples[option, 1], orbits.triples[option, 2] = row, column, symbol


@kernel
def set_group(orbits: Orbits, group: np.ndarray) -> None:
    """Builds the problem of a group, given as all its symmetries, uint8 of shape (k, 256)."""
    order, items = len(orbits.option_of), as_int64(0)
    orbits.item_of[:], orbits.option_of[:] = NO_ITEM, _NO_OPTION
    for first, second in ((0, ROLE), (0, 2 * ROLE), (ROLE, 2 * ROLE)):
        for one in range(first, first + order):
            for other in range(second, second + order):
                if orbits.item_of[one, other] == NO_ITEM:
                    _add_item(orbits, group, one, other, items)
                    items += 1
    clear(orbits.cover, items)
    item = 0  # they were numbered in this order, so this finds the first cell of each
    for row in range(order):
        for column in range(order):
            if orbits.item_of[row, ROLE + column] == item:
                item += 1
                for symbol in range(order):
                    _add_triple(orbits, group, row, column, symbol)


@kernel
def complete(
    orbits: Orbits, group: np.ndarray, given: np.ndarray, kept: int, stream: np.ndarray, limit: int, out: np.ndarray
) -> bool:
    """Draws a Latin square with the symmetries of a group, and returns whether it found one.

    Args:
        orbits: The problem, from `set_group`.
        group: Its group.
        given: A partial square with those symmetries, int8 of shape (n, n).
        kept: The chance that a given orbit is kept, in parts of ALL_KEPT. One of the others is forbidden, so that the
            result differs.
        stream: The random generator's state. It is advanced.
        limit: The most backtracks.
        out: Receives the square. It may be `given`.
    """
    cover, dropped, forbidden = orbits.cover, 0, as_int64(_NO_OPTION)
    restart(cover)
    for row in range(len(given)):
        for column in range(len(given)):
            if given[row, column] == EMPTY:
                continue
            option = as_int64(orbits.option_of[row, column, unsigned(given[row, column])])
            if option == _NO_OPTION or not cover.is_live[option]:
                continue
            if random_below(stream, ALL_KEPT) < kept:
                choose(cover, option)
            else:
                dropped += 1
                forbidden = forbidden if random_below(stream, dropped) else option
    if forbidden != _NO_OPTION and cover.is_live[forbidden]:
        remove(cover, forbidden)
    size = solve(cover, stream, limit)
    for option in cover.chosen[:size]:
        triple = triple_of(orbits.triples[option, 0], orbits.triples[option, 1], orbits.triples[option, 2])
        for symmetry in group:
            row, column, symbol = image_of(symmetry, triple)
            out[unsigned(row), unsigned(column)] = symbol
    return size > 0
