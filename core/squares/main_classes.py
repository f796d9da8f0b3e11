"""Finds the main class of a seed: the normalized seeds that the moves of `symmetry.py` turn it into.

The least image is the canonical form. The class's size is the number of moves divided by the number that give that
image. One seed costs a comparison for each of the 4 · 2^m · m! moves, m = n // 2. Most end within a few cells.
"""

from collections.abc import Generator
from functools import cache, lru_cache
from math import factorial
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import helper, inline, kernel
from .fillings import anti_diagonals, stabilizer_mask
from .symmetry import EVERY_VIEW, line_moves

_MOVES_PER_CALL = 40_000_000
_BATCH_INVARIANTS = 500


class Moves(NamedTuple):
    """Some moves, numbered as in `symmetry.moves`. Each takes one of four views of a seed, and permutes its lines."""

    views: np.ndarray  # bit 0 mirrors, and bit 1 transposes
    lines: np.ndarray  # [move, line of the image]: where it comes from
    names: np.ndarray  # the inverse of that, which renames a normalized view's symbols


@cache
def _all_moves(order: int) -> Moves:
    lines, names = line_moves(order)
    return Moves(np.array(EVERY_VIEW, np.uint8).repeat(len(lines)), np.tile(lines, (4, 1)), np.tile(names, (4, 1)))


@lru_cache(maxsize=64)
def _stabilizer(anti: tuple[int, ...], views: tuple[int, ...]) -> Moves:
    """Returns the moves with these views that fix the filling with this anti-diagonal."""
    every = _all_moves(len(anti))
    fixing = stabilizer_mask(np.array(anti)) & np.isin(every.views, views)
    return Moves(*(column[fixing] for column in every))


@helper
def _write_views(seed: np.ndarray, views: np.ndarray, names: np.ndarray) -> None:
    """Writes a seed's four views, each normalized.

    Args:
        seed: The seed, of shape (n, n).
        views: Receives the seed, its mirror image and their transposes, in the first four of its (n, n) arrays.
        names: Scratch space of shape (n,).
    """
    n = len(seed)
    for mirrored in range(2):
        for i in range(n):
            names[seed[i, n - 1 - i if mirrored else i]] = i
        for r in range(n):
            for c in range(n):
                symbol = names[unsigned(seed[r, n - 1 - c if mirrored else c])]
                views[mirrored, r, c] = views[2 + mirrored, c, r] = symbol


@inline
def _compare(view: np.ndarray, lines: np.ndarray, names: np.ndarray, least: np.ndarray) -> int:
    """Compares one image with `least`, row by row. The result is negative if it is less, and 0 if they are equal.

    Args:
        view: A normalized view of the seed, of shape (n, n).
        lines: The move's permutation of rows and columns, of shape (n,).
        names: The inverse of `lines`, which renames the symbols.
        least: The least image so far, of shape (n, n).
    """
    for r in range(len(least)):
        for c in range(0 if r else 1, len(least)):
            symbol = names[view[lines[r], lines[c]]]
            if symbol != least[r, c]:
                return symbol - least[r, c]
    return 0


@kernel
def _find_least(
    moves: Moves, seeds: np.ndarray, stop_if_not_least: bool, views: np.ndarray, least: np.ndarray, ties: np.ndarray
) -> None:
    """Finds each seed's least image, and the number of moves that give it.

    Args:
        moves: The moves to try. The first must be the identity.
        seeds: The seeds, int8 of shape (k, n, n).
        stop_if_not_least: Whether to stop at the first image that is less than the seed itself, and give that seed 0
            ties.
        views: Scratch space, uint8 of shape (5, n, n).
        least: Receives the least images, of shape (k, n, n).
        ties: Receives the number of moves that give each least image, int64 of shape (k,).
    """
    n = seeds.shape[1]
    for i in range(len(seeds)):
        _write_views(seeds[i], views, views[4, 0])
        best = least[i]
        for move in range(len(moves.views)):
            view, lines, names = views[moves.views[move]], moves.lines[move], moves.names[move]
            difference = _compare(view, lines, names, best) if move else -1
            ties[i] = 0 if difference < 0 else ties[i] + (difference == 0)
            if difference < 0:
                if stop_if_not_least and move:
                    break
                ties[i] = 1
                for r in range(n):
                    for c in range(n):
                        best[r, c] = names[view[lines[r], lines[c]]]


def _least_images(
    seeds: np.ndarray, moves: Moves, stop_if_not_least: bool
) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns the two arrays that `_find_least` fills. It yields after each batch of seeds."""
    seeds = np.ascontiguousarray(seeds)
    least, ties, views = np.empty_like(seeds), np.empty(len(seeds), np.int64), np.empty((5, *seeds.shape[1:]), np.uint8)
    size = _MOVES_PER_CALL // len(moves.views)
    for batch in (slice(first, first + size) for first in range(0, len(seeds), size)):
        _find_least(moves, seeds[batch], stop_if_not_least, views, least[batch], ties[batch])
        yield
    return least, ties


def move_count(order: int) -> int:
    """Returns the number of moves of an order."""
    return 4 * 2 ** (order // 2) * factorial(order // 2)


def main_classes(seeds: np.ndarray) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns the least normalized seed of each seed's main class, and the number of normalized seeds in that class."""
    least, ties = yield from _least_images(seeds, _all_moves(seeds.shape[1]), stop_if_not_least=False)
    return least, move_count(seeds.shape[1]) // ties


def representatives(
    seeds: np.ndarray, views: tuple[int, ...] = EVERY_VIEW
) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns the seeds that represent their classes under the moves with these views, and the classes' sizes.

    The seeds must be normalized, and share one filling. One represents its class if no other with that filling is less.
    """
    count, order, _ = seeds.shape
    if count == 0:
        return seeds, np.empty(0, np.int64)
    moves = _stabilizer(tuple(anti_diagonals(seeds[0]).tolist()), views)
    _, ties = yield from _least_images(seeds, moves, stop_if_not_least=True)
    return seeds[ties > 0], len(views) * len(line_moves(order)[0]) // ties[ties > 0]


def cycle_invariants(squares: np.ndarray) -> np.ndarray:
    """Returns a number for each Latin square that its isotopes and conjugates share, and few other squares do.

    Any two rows, columns or symbols differ by a permutation. It is a sum over those, of a hash of their numbers of
    2-cycles and 3-cycles. It defines the stored blocks of `graph`, so never change it.
    """
    count, order, _ = squares.shape
    (ones, others), places, keys = np.triu_indices(order, 1), np.arange(order), np.zeros(count, np.uint64)
    for first in range(0, count, _BATCH_INVARIANTS):
        rows = squares[first : first + _BATCH_INVARIANTS]
        for lines in (rows, rows.transpose(0, 2, 1), rows.argsort(axis=2).transpose(0, 2, 1)):
            once = np.take_along_axis(lines.argsort(axis=2)[:, ones], lines[:, others], axis=2)
            twice = np.take_along_axis(once, once, axis=2)
            thrice = np.take_along_axis(once, twice, axis=2)
            cycles = (twice == places).sum(axis=2) + 16 * (thrice == places).sum(axis=2)
            keys[first : first + len(rows)] += ((cycles + 1).astype(np.uint64) ** 7).sum(axis=1)
    return keys
